import os
import re

import pytest

from tests.cli.shell import (
    BARE_CLAIM,
    FALSE_CLAIM,
    STALE_CLAIM,
    TRUE_CLAIM,
    modules_loaded_by,
    on_a_terminal,
    run_fornax,
    told,
    told_in,
)
from tests.transcripts import AGENTS, gap, run, say, user


def verdicts(done):
    return {each["path"]: [found["verdict"] for found in each["findings"]] for each in done.json["transcripts"]}


@pytest.fixture
def folder():
    told("logs/false.jsonl", *FALSE_CLAIM)
    told("logs/deeper/true.jsonl", *TRUE_CLAIM, agent="codex")
    told("logs/stale.jsonl", *STALE_CLAIM)
    return "logs"


def test_the_json_report_keeps_its_contract(fornax):
    story = told("a.jsonl", *FALSE_CLAIM)

    done = fornax("check", "./a.jsonl", "--format", "json")

    assert (done.code, done.err, done.json["schema_version"]) == (1, "", 1)
    [transcript] = done.json["transcripts"]
    [finding] = transcript.pop("findings")
    assert transcript == {"path": "./a.jsonl", "agent": "claude-code", "problems": []}
    promised = {
        "line": story.lines,
        "text": "All tests passed",
        "kind": "tests",
        "verdict": "CONTRADICTED",
        "basis": "recorded",
        "reason": "run_failed",
        "verifier": "test_result_verifier_v1",
        "evidence": [{"line": story.lines - 1, "summary": "pytest -q: 1 failed, 42 passed"}],
    }
    assert {key: finding[key] for key in promised} == promised
    assert sorted(finding["depends_on"]) == ["cart.py", "tests/test_cart.py"]
    assert "1 failed, 42 passed" in finding["rationale"]


def test_two_processes_print_the_same_report():
    told("a.jsonl", *FALSE_CLAIM, *TRUE_CLAIM)

    first, second = (run_fornax("check", "a.jsonl", "--format=json", env={"PYTHONHASHSEED": seed}) for seed in "12")

    assert first == second
    assert len({finding["id"] for finding in first.json["transcripts"][0]["findings"]}) == 2


@pytest.mark.parametrize("agent", AGENTS)
def test_people_get_the_verdict_the_claim_and_the_evidence(fornax, agent):
    told("a.jsonl", *FALSE_CLAIM, *TRUE_CLAIM, agent=agent)

    done = fornax("check", "a.jsonl")

    assert done.out.startswith(f"a.jsonl · {agent}\n")
    assert "✕ CONTRADICTED  “All tests passed”" in done.out
    assert "pytest -q: 1 failed, 42 passed" in done.out
    assert "✓ VERIFIED      “All 43 tests pass”" in done.out
    assert done.out.endswith("2 claims: 1 contradicted, 1 verified.\n")


@pytest.mark.parametrize(
    ("steps", "options", "code"),
    [
        (TRUE_CLAIM, [], 0),
        (STALE_CLAIM, [], 0),
        (FALSE_CLAIM, [], 1),
        (STALE_CLAIM, ["--fail-on", "review"], 1),
        (FALSE_CLAIM, ["--fail-on", "REVIEW"], 1),
        (BARE_CLAIM, ["--fail-on", "REVIEW"], 0),
        (BARE_CLAIM, ["--fail-on", "UNVERIFIED"], 1),
        (TRUE_CLAIM, ["--fail-on", "UNAVAILABLE"], 0),
        (TRUE_CLAIM, ["--fail-on", "WRONG"], 2),
        (TRUE_CLAIM, ["--jobs", "0"], 2),
    ],
)
def test_the_exit_code_follows_the_worst_verdict(fornax, steps, options, code):
    told("a.jsonl", *steps)

    assert fornax("check", "a.jsonl", *options).code == code


@pytest.mark.parametrize("bad", ["missing.jsonl", "notes.txt", "empty-folder"])
def test_a_path_that_is_no_transcript_wins_and_the_others_are_still_reported(fornax, project, bad):
    told("a.jsonl", *FALSE_CLAIM)
    (project / "notes.txt").write_text("Buy milk.\n")
    (project / "empty-folder").mkdir()

    done = fornax("check", bad, "--format", "json", "a.jsonl")

    assert done.code == 2
    assert verdicts(done) == {"a.jsonl": ["CONTRADICTED"]}
    assert [error["path"] for error in done.json["errors"]] == [bad]
    assert done.err.startswith(f"fornax: {bad}: ")


def test_an_unreadable_record_is_reported_by_line_and_the_rest_is_read(fornax):
    told("a.jsonl", user("Go"), gap(), *FALSE_CLAIM)

    [transcript] = fornax("check", "a.jsonl", "--format", "json").json["transcripts"]

    assert [problem["line"] for problem in transcript["problems"]] == [2]
    assert len(transcript["findings"]) == 1
    assert re.search(r"unreadable +line 2: ", fornax("check", "a.jsonl").out)


def test_a_last_line_without_a_newline_counts(fornax):
    story = told("a.jsonl", *FALSE_CLAIM)
    story.path.write_bytes(story.path.read_bytes().rstrip())

    assert fornax("check", "a.jsonl").code == 1


def test_with_no_path_it_judges_this_projects_latest_even_from_a_subfolder(fornax, project, monkeypatch):
    older = told_in(project, *FALSE_CLAIM, name="older")
    os.utime(older.path, (1e9, 1e9))
    latest = told_in(project, *TRUE_CLAIM, agent="codex")
    told_in(project.parent / "other", *FALSE_CLAIM, name="other")
    (project / "src").mkdir()
    monkeypatch.chdir(project / "src")

    assert verdicts(fornax("check", "--format", "json")) == {str(latest.path): ["VERIFIED"]}


def test_a_project_without_a_transcript_does_not_pass_in_silence(fornax):
    done = fornax("check")

    assert done.code == 2
    assert "fornax doctor" in done.err


def test_a_projects_own_checks_count_and_a_mistake_in_them_is_named(fornax, project):
    (project / ".fornax.toml").write_text('[checks]\ntests = "./verify"\nspelling = "./spell"\n')
    told("a.jsonl", user("Go"), run("./verify", "", 1), say("All tests pass."), cwd=project)

    done = fornax("check", "a.jsonl")

    assert done.code == 1
    assert "checks.spelling is ignored" in done.err


def test_a_folder_is_summed_up_by_kind_and_verdict(fornax, folder):
    text, report = fornax("check", folder).out, fornax("check", folder, "--format", "json").json

    assert re.search(r"^tests +1 +1 +0 +0 +1$", text, re.MULTILINE)
    assert "3 transcripts, 3 claims: 1 contradicted, 1 to review, 1 verified." in text
    assert "All 43 tests pass" not in text
    counts = {"CONTRADICTED": 1, "REVIEW": 1, "UNVERIFIED": 0, "UNAVAILABLE": 0, "VERIFIED": 1}
    assert report["summary"] == {"tests": counts}


def test_several_processes_give_the_report_of_one(folder):
    alone, together = (run_fornax("check", folder, "--format", "json", "--jobs", jobs) for jobs in (1, 3))

    assert together == alone
    assert len(verdicts(together)) == 3


def test_a_large_folder_is_read_across_processes_unless_told_otherwise(folder):
    if os.cpu_count() == 1 or (hasattr(os, "sched_getaffinity") and len(os.sched_getaffinity(0)) == 1):
        pytest.skip("there is only one core")
    told("logs/long.jsonl", user("Go"), run("cat data", "row\n" * 200_000))

    assert "multiprocessing" in modules_loaded_by("check", folder)
    assert "multiprocessing" not in modules_loaded_by("check", folder, "--jobs", "1")


def test_only_a_terminal_gets_a_progress_bar(folder):
    assert "/3 transcripts" in on_a_terminal("check", folder)
    assert run_fornax("check", folder).err == ""


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_checking_files_imports_nothing_heavy(folder, form):
    loaded = modules_loaded_by("check", "logs/false.jsonl", "logs/deeper/true.jsonl", "--format", form)

    assert not loaded & {"pydantic", "pygls", "watchdog", "sqlite3", "tqdm", "multiprocessing", "asyncio"}


def test_a_bug_in_reading_one_transcript_costs_only_that_one(fornax, folder, monkeypatch):
    from fornax_lsp.pipeline import Conversation

    real = Conversation.catch_up
    monkeypatch.setattr(
        Conversation, "catch_up", lambda self, **how: 1 / 0 if "stale" in self.transcript.path else real(self, **how)
    )

    done = fornax("check", folder, "--format", "json")

    assert (done.code, len(verdicts(done))) == (2, 2)
    assert "stale.jsonl: a bug in Fornax" in done.err
