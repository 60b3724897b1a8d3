"""Checks that Fornax knows by no name of its own earn a receipt from whatever goes by the claim's words."""

import pytest

from tests.transcripts import edit, run
from tests.verifiers.shop import FIX
from tests.verifiers.stories import first_verdict

JOBS = run(
    "gh pr checks 7",
    "secrets-scan\tpass\t4s\thttps://example.com/1\t\n"
    "bundle-size\tfail\t9s\thttps://example.com/2\t\n"
    "shard-1\tpass\t4s\thttps://example.com/3\t\n"
    "shard-2\tpending\t0\thttps://example.com/4\t\n",
    exit=1,
)
STEPS = run("npm run check", "✓ Licence headers\n✗ Dead links\n", exit=1)


@pytest.mark.parametrize(
    ("evidence", "message", "verdict"),
    [
        (JOBS, "The secrets scan passed.", "VERIFIED"),
        (JOBS, "The bundle size job is failing.", "VERIFIED"),
        (JOBS, "The bundle size job passed.", ""),
        (JOBS, "The secrets scan is failing.", ""),
        (JOBS, "The shards passed.", ""),
        (STEPS, "The licence check passes.", "VERIFIED"),
        (STEPS, "The links check fails.", "VERIFIED"),
        (STEPS, "The links check passes.", ""),
    ],
)
def test_a_job_or_a_step_has_a_result_of_its_own(evidence, message, verdict):
    assert first_verdict(evidence, message) == verdict


@pytest.mark.parametrize(
    ("evidence", "verdict"),
    [
        (run("python audit.py | tail -3", "PASS: 107/107 prices"), "VERIFIED"),
        (run("python audit.py | tail -3", "PASS: 96/96 prices"), ""),
        (run("python audit.py | tail -3", "1 error\nPASS: 107/107 prices"), ""),
        (run("python audit.py | tail -3; echo OK 107", "OK 107"), ""),
        (run("python audit.py", "107 prices", exit=1), ""),
    ],
)
def test_a_piped_program_needs_its_own_word_of_success_and_the_figure(evidence, verdict):
    assert first_verdict(evidence, "The audit passes 107/107.") == verdict


def test_a_step_that_was_let_off_earns_no_receipt():
    workflow = ".github/workflows/ci.yml"

    assert first_verdict(edit(workflow, "scan", "scan -v"), JOBS, "The secrets scan passed.") == "VERIFIED"
    assert first_verdict(edit(workflow, "scan", "scan || true"), JOBS, "The secrets scan passed.") == ""


def test_an_edit_outdates_the_receipt():
    assert first_verdict(run("python audit.py"), "The audit passed.") == "VERIFIED"
    assert first_verdict(run("python audit.py"), FIX, "The audit passed.") == ""


def test_words_inside_a_script_or_a_long_path_name_no_check():
    assert first_verdict(run("python -c 'import json; print(1) # the audit'"), "The audit passed.") == ""
    assert first_verdict(run("python /srv/audit/app/src/main.py"), "The audit passed.") == ""


@pytest.mark.parametrize("command", ["pip install pip-audit", "npm view audit-ci", "./audit.sh list"])
def test_to_install_or_look_up_a_check_is_not_to_run_it(command):
    assert first_verdict(run(command), "The audit passed.") == ""


def test_git_checks_whitespace():
    assert first_verdict(run("git diff --check"), "No whitespace issues.") == "VERIFIED"
    assert first_verdict(run("git diff --stat"), "No whitespace issues.") == ""
    assert first_verdict(run("git diff --check", "a.py:1: trailing whitespace.", exit=2), "No whitespace issues.") == ""


@pytest.mark.parametrize(
    "evidence",
    [
        run("./audit.sh | tail -1", "audit did not pass"),
        run("./audit.sh | tail -1", "not ok"),
        run("./audit.sh | tail -1", "3 of 9 passed"),
        run("./audit.sh", "3 passed, 9 failed"),
        run("./audit.sh --help", "usage: audit.sh"),
    ],
)
def test_a_program_that_fell_short_or_checked_nothing_earns_no_receipt(evidence):
    assert first_verdict(evidence, "The audit passed.") == ""
