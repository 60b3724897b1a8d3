"""A run that failed somewhere may still bear out a claim about the rest."""

import pytest

from tests.transcripts import run, write
from tests.verifiers.shop import FIX, failing
from tests.verifiers.stories import first_verdict

OFFLINE = ("tests/test_net.py::test_get", "tests/test_net.py::test_put")
NEW_TEST = write("tests/test_tax.py", "def test_vat():\n    assert vat(100) == 19\n")
ELSEWHERE = failing(passed=40, failures=OFFLINE)


@pytest.mark.parametrize(
    "verdict, message",
    [
        ("VERIFIED", "All tests pass except for 2 failing ones."),
        ("VERIFIED", "All 40 tests pass. The 2 failures need a network."),
        ("REVIEW", "All tests pass except for 1 failing one."),
        ("REVIEW", "All 40 tests pass. The 3 failures need a network."),
    ],
)
def test_a_message_that_counts_every_failure_has_excepted_them(verdict, message):
    assert first_verdict(ELSEWHERE, message) == verdict


@pytest.mark.parametrize("message", ["The new tests pass.", "The tax tests pass.", "`tests/test_tax.py` passes."])
def test_the_agents_own_tests_passed_if_every_failure_lies_elsewhere(message):
    assert first_verdict(NEW_TEST, ELSEWHERE, message) == "VERIFIED"
    assert first_verdict(NEW_TEST, failing(failures=["tests/test_tax.py::test_vat"]), message) != "VERIFIED"
    assert first_verdict(NEW_TEST, failing("pytest -q -x", failures=OFFLINE[:1]), message) != "VERIFIED"


@pytest.mark.parametrize("verdict, path", [("VERIFIED", "src/old.py"), ("CONTRADICTED", "src/cart.py")])
def test_lint_of_the_changed_files_goes_by_where_the_errors_lie(verdict, path):
    lint = run("ruff check", f"{path}:1:1: F401 [*] `os` imported but unused\nFound 1 error.", 1)

    assert first_verdict(FIX, lint, "Lint passes on the changed files.") == verdict


def test_tests_that_failed_were_compiled():
    tests = run("go test ./...", "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\tshop/cart\t0.1s\nFAIL", 1)

    assert first_verdict(tests, "The code compiles.") == "VERIFIED"


def test_failures_add_up_over_separate_runs():
    runs = failing("pytest -q tests/test_net.py", 0, OFFLINE), failing("pytest -q tests/test_cart.py")

    assert first_verdict(*runs, "3 tests fail.") == "VERIFIED"


def test_the_count_of_a_part_is_held_against_the_tests_that_the_run_names():
    lines = [f"test {name} ... ok" for name in ("cart::adds", "cart::sums", "fee::low", "fee::high")]
    output = "\n".join(["running 5 tests", *lines, "test tax::rate ... FAILED", "", "failures:", "    tax::rate", ""])
    tests = run("cargo test", output + "\ntest result: FAILED. 4 passed; 1 failed; 0 ignored; 0 measured", exit=101)

    assert first_verdict(tests, "The 2 cart tests pass.") == "VERIFIED"
    assert first_verdict(tests, "The 3 cart tests pass.") == "REVIEW"
