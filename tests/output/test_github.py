"""These outputs were written from gh's documentation, since it cannot run without GitHub."""

import json

import pytest

from tests.output.samples import only, results

URL = "https://example.com/runs/1"
RUN = """{} main CI · 4411
Triggered via push about 2 minutes ago

JOBS
✓ lint in 12s (ID 1)
{} test (3.12){} (ID 2)
  ✓ Set up job
"""


def jobs(report):
    return {part.name: part.ok for part in report.parts}


def rollup(status, conclusion):
    return {
        "state": "OPEN",
        "reviews": [{"state": "PENDING"}],
        "statusCheckRollup": [
            {"context": "lint", "state": "SUCCESS"},
            {"name": "test (3.12)", "status": status, "conclusion": conclusion},
        ],
    }


@pytest.mark.parametrize(
    ("text", "ok"),
    [
        (f"lint\tpass\t12s\t{URL}\t\ntest (3.12)\tpass\t1m2s\t{URL}\t\n", True),
        (f"lint\tpass\t12s\t{URL}\t\ntest (3.12)\tfail\t1m2s\t{URL}\t\n", False),
        (f"lint\tpass\t12s\t{URL}\t\ntest (3.12)\tpending\t0\t{URL}\t\n", None),
        (f"✓  lint         12s   {URL}\nX  test (3.12)  1m2s  {URL}\n", False),
        (RUN.format("✓", "✓", " in 1m2s"), True),
        (RUN.format("X", "X", " in 1m2s"), False),
        (RUN.format("*", "*", ""), None),
        (json.dumps(rollup("COMPLETED", "SUCCESS")), True),
        (json.dumps(rollup("COMPLETED", "FAILURE"), indent=2), False),
        (json.dumps(rollup("IN_PROGRESS", "")), None),
        (json.dumps(rollup("COMPLETED", "CANCELLED")), None),
        ("lint: SUCCESS\ntest (3.12): COMPLETED FAILURE\n", False),
        ("lint: SUCCESS\ntest (3.12): IN_PROGRESS\n", None),
    ],
)
def test_each_job_is_a_part_and_an_unfinished_one_leaves_the_result_open(text, ok):
    report = only(text, "gh")

    assert (report.purpose, report.ok, report.closed) == ("ci", ok, ok is not None)
    assert jobs(report) == {"lint": True, "test (3.12)": ok}


def test_a_skipped_job_does_not_hold_the_result_back():
    assert only(f"lint\tpass\t12s\t{URL}\ndeploy\tskipping\t0\t{URL}\n").ok is True


def test_the_last_table_of_a_watch_stands():
    assert only(RUN.format("*", "*", "") + RUN.format("✓", "✓", " in 1m2s")).ok is True


def test_a_run_is_not_green_just_because_the_jobs_so_far_are():
    assert only(RUN.format("*", "✓", " in 1m2s")).ok is None


def test_a_finished_run_needs_no_jobs():
    assert only("Run CI (4411) has already completed with 'failure'\n").ok is False


def test_only_the_newest_commit_in_a_list_of_runs_counts():
    text = (
        "completed\tsuccess\tFix total\tCI\tmain\tpush\t3\t1m\t2026-01-05T10:09:00Z\n"
        "completed\tfailure\tAdd total\tCI\tmain\tpush\t2\t1m\t2026-01-05T10:00:00Z\n"
        "completed\tfailure\tAdd total\tDocs\tmain\tpush\t1\t1m\t2026-01-05T10:00:00Z\n"
    )

    assert jobs(only(text)) == {"CI": True}


def test_two_runs_of_a_workflow_that_disagree_settle_nothing():
    runs = [{"name": "CI", "conclusion": "success"}, {"name": "CI", "conclusion": "failure"}]

    assert only(json.dumps(runs)).ok is None


def test_words_alone_are_not_ci_results():
    assert results("upload: SUCCESS\n") == []
