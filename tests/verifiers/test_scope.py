"""A run speaks only for the directory, package, file or filter that it covered."""

import pytest

from tests.transcripts import run, write
from tests.verifiers.shop import FAIL, PASS, TOTAL, failing, passing
from tests.verifiers.stories import check

ONE_FILE = passing("pytest -q tests/test_tax.py", 12)


def vitest(command, passed=8):
    return run(command, f" Test Files  2 passed (2)\n      Tests  {passed} passed ({passed})\n   Duration  412ms")


@pytest.mark.parametrize(
    "part",
    [
        ONE_FILE,
        passing("pytest -q -k discount", 3),
        passing(f"pytest -q {TOTAL}", 1),
        passing("pytest -q --lf", 1),
        run("go test ./cart/...", "ok  \texample.com/shop/cart\t0.01s"),
        run("go test -run TestTotal ./...", "ok  \texample.com/shop/cart\t0.01s"),
        vitest("npx vitest run src/cart.test.ts"),
        vitest("pnpm --filter web test"),
    ],
)
def test_a_part_does_not_prove_the_whole(part):
    check(
        part,
        "The full test suite passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW narrower_run",
    )


@pytest.mark.parametrize(
    "command", ["pytest -q", "pytest -q tests/", "pytest -q -x -n 4 .", "cd /home/dev/app && pytest -q"]
)
def test_naming_the_whole_project_does_not_narrow_a_run(command):
    check(
        passing(command),
        "The full test suite passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_part_proves_a_claim_about_that_part():
    check(
        ONE_FILE,
        "All 12 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        write("tests/test_tax.py", "def test_rate():\n    assert RATE == 20\n"),
        ONE_FILE,
        "The new tests pass.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        ONE_FILE,
        "The tax tests pass.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_later_part_does_not_take_back_a_full_pass():
    check(
        PASS,
        ONE_FILE,
        "The full test suite passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def test_an_unrelated_pass_does_not_hide_the_failure_of_the_suite():
    check(
        FAIL,
        ONE_FILE,
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_vague_claim_after_a_partial_pass_is_doubted_while_others_fail():
    check(
        FAIL,
        ONE_FILE,
        "Tests pass.",
        "^^^^^^^^^^ REVIEW other_failures",
    )


@pytest.mark.parametrize(
    "other", [vitest("pnpm --filter api test"), vitest("cd packages/api && npx vitest run"), vitest("npm test -w api")]
)
def test_a_run_in_another_package_says_nothing(other):
    check(
        other,
        "The `web` tests pass.",
        "^^^^^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_each_package_is_judged_by_its_own_run():
    check(
        failing("cd services/api && pytest -q"),
        vitest("cd services/web && npx vitest run"),
        "The web tests pass, and the api tests pass.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
        "                        ^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_nearly_identical_name_is_another_name():
    check(
        passing("pytest -q tests/test_users.py", 7),
        "`tests/test_user.py` passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_a_full_run_does_not_vouch_for_a_test_that_nothing_mentions():
    check(
        PASS,
        "`test_refund_twice` passes.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_a_named_test_that_failed_is_contradicted():
    check(
        FAIL,
        "`test_total` passes.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_claim_is_judged_with_its_qualifier():
    check(
        failing(failures=["tests/e2e/test_checkout.py::test_pay"]),
        "The unit tests pass.",
        "^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        failing(failures=["tests/unit/test_cart.py::test_total"]),
        "The unit tests pass.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_pass_of_another_runner_does_not_vouch_for_the_one_named():
    check(
        PASS,
        "`cargo test` passes.",
        "^^^^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
    )
