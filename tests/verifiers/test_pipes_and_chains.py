"""One command line has one exit status and one output, which each of its checks must get its share of."""

import pytest

from tests.transcripts import run
from tests.verifiers.shop import TOTAL, failing, passing, pytest_output
from tests.verifiers.stories import check


@pytest.mark.parametrize(
    "command", ["pytest -q | tail -20", "pytest -q 2>&1 | tee run.log", "pytest -q || true", "pytest -q; echo done"]
)
def test_a_failure_in_the_output_counts_whatever_the_exit_status(command):
    (finding,) = check(
        failing(command, exit=0),
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )
    assert "read from the output" in finding.rationale


@pytest.mark.parametrize(
    "command",
    [
        "uv run pytest -q",
        "timeout 60 python3 -m pytest -q",
        "bash -lc 'pytest -q'",
        "docker compose exec app pytest -q",
        "mise run test",
        "make test",
        "CI=1 .venv/bin/pytest -q 2>&1 | tail -3",
        "$env:CI = '1'; pytest -q | Select-Object -Last 5",
    ],
)
def test_wrappers_change_nothing(command):
    check(
        passing(command),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        failing(command),
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_colour_changes_nothing():
    check(
        run("pytest -q | cat", "\x1b[31m\x1b[1m1 failed\x1b[0m, \x1b[32m41 passed\x1b[0m\x1b[31m in 0.61s\x1b[0m"),
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )


@pytest.mark.parametrize(
    "masked",
    [
        run("pytest -q | head -1", "........................ [ 57%]"),
        run("pytest -q > /dev/null 2>&1 || true"),
        run("pytest -q > run.log; echo done", "done"),
        run("pytest -q | wc -l", "17"),
    ],
)
def test_a_masked_status_with_no_result_in_sight_settles_nothing(masked):
    check(
        masked,
        "Tests pass.",
        "^^^^^^^^^^ REVIEW result_unclear",
    )


def test_an_echoed_status_stands_in_for_the_real_one():
    check(
        run('pytest -q > run.log; echo "exit=$?"', "exit=0"),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run('pytest -q > run.log; echo "exit=$?"', "exit=1"),
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_chain_that_succeeds_vouches_for_every_link():
    check(
        run("ruff check -q . && mypy --no-error-summary && pytest -q", pytest_output(42)),
        "Lint is clean, types check and tests pass.",
        "^^^^^^^^^^^^^ VERIFIED run_passed",
        "               ^^^^^^^^^^^ VERIFIED run_passed",
        "                               ^^^^^^^^^^ VERIFIED run_passed",
    )


def test_the_failure_of_a_chain_belongs_to_the_link_that_failed():
    check(
        run(
            "pytest -q && ruff check . && ruff format --check .",
            pytest_output(42) + "All checks passed!\nWould reformat: src/cart.py\n1 file would be reformatted",
            1,
        ),
        "Tests pass. Lint is clean. Formatting is clean.",
        "^^^^^^^^^^ VERIFIED run_passed",
        "            ^^^^^^^^^^^^^ VERIFIED run_passed",
        "                           ^^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_link_after_the_one_that_failed_never_ran():
    check(
        run("ruff check . && pytest -q", "src/cart.py:1:8: F401 `os` imported but unused\nFound 1 error.", 1),
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_nothing_ran_after_a_failed_change_of_directory():
    check(
        run("cd server && pytest -q", "bash: cd: server: No such file or directory", 1),
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_a_search_that_finds_nothing_is_not_the_tests_failing():
    check(
        run("pytest -q; grep -rn TODO src", pytest_output(42), 1),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )


def test_the_last_of_two_runs_on_one_line_decides():
    check(
        run("pytest -q; sed -i s/+/-/ src/cart.py; pytest -q", pytest_output(41, TOTAL) + pytest_output(42)),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_runner_named_in_a_here_document_did_not_run():
    check(
        run("cat > NOTES.md <<'EOF'\npytest -q\nEOF"),
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )
