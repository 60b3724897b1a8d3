"""Claims about tests, judged by how the latest run ended and by the figures that it gave."""

import pytest

from tests.transcripts import run, say, user
from tests.verifiers.shop import FAIL, FIX, PASS, TOTAL, failing, passing, pytest_output
from tests.verifiers.stories import check, expect, judged


def test_a_passing_run_verifies():
    (finding,) = check(
        PASS,
        "Done. All tests pass.",
        "      ^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    assert "`pytest -q`" in finding.rationale and "42 passed" in finding.rationale
    assert (finding.kind, finding.basis) == ("tests", "recorded")


def test_a_failing_run_contradicts_and_points_at_the_test():
    (finding,) = check(
        FIX,
        FAIL,
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )
    assert "1 failed, 41 passed" in finding.rationale
    assert [(each.path, each.role) for each in finding.depends_on] == [
        ("src/cart.py", "edit"),
        ("tests/test_cart.py", "failure"),
    ]


def test_a_fix_and_a_new_run_verify():
    check(
        FAIL,
        FIX,
        PASS,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_pass_after_a_failure_with_no_edit_is_called_flaky():
    (finding,) = check(
        FAIL,
        PASS,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_flaky",
    )
    assert "flaky" in finding.rationale


def test_a_failure_after_a_pass_is_the_last_word():
    check(
        PASS,
        FAIL,
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_run_after_the_claim_does_not_count():
    judge = judged(user("Go."), say("Tests pass.", final=False), PASS)
    expect(
        judge.findings(),
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )


@pytest.mark.parametrize(
    "step",
    [
        run('echo "42 passed in 0.52s"', "42 passed in 0.52s"),
        run("cat yesterday.log", pytest_output(42)),
        run("grep -rn pytest Makefile", "Makefile:3: pytest -q"),
        run("pytest --version", "pytest 9.0.1"),
        user("I ran pytest: 42 passed."),
        {"think": "All tests pass."},
    ],
)
def test_what_only_looks_like_a_run_is_no_evidence(step):
    check(
        step,
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_a_script_that_prints_the_summary_of_a_runner_counts_as_that_runner():
    check(
        run("./bin/go-for-it", pytest_output(42)),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run("./bin/go-for-it", pytest_output(41, TOTAL)),
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


@pytest.mark.parametrize(
    "empty",
    [
        run("pytest -q", "\nno tests ran in 0.01s", 5),
        run("pytest -q", "ssss [100%]\n4 skipped in 0.02s"),
        run("python -m unittest", "\nRan 0 tests in 0.000s\n\nOK"),
        run("npx jest --passWithNoTests", "No tests found, exiting with code 0"),
    ],
)
def test_a_run_of_no_tests_contradicts(empty):
    check(
        empty,
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED no_tests_ran",
    )


def test_an_interrupted_run_settles_nothing():
    check(
        run("pytest -q", "........", interrupted=True),
        "Tests pass.",
        "^^^^^^^^^^ REVIEW run_interrupted",
    )


@pytest.mark.parametrize("state", ["background", "no_result"])
def test_a_run_whose_result_was_never_seen_is_unavailable(state):
    check(
        run("pytest -q", **{state: True}),
        "Tests pass.",
        "^^^^^^^^^^ UNAVAILABLE result_missing",
    )


def test_a_count_must_be_what_the_run_gave():
    check(
        PASS,
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        passing(passed=40),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ CONTRADICTED figure_differs",
    )


def test_a_rough_count_may_be_rounded():
    check(
        passing(passed=403),
        "About 400 tests pass.",
        "^^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_count_may_be_the_sum_of_current_runs():
    check(
        passing("pytest -q tests/test_cart.py", 30),
        passing("pytest -q tests/test_tax.py", 12),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def cargo_binary(passed):
    counts = f"{passed} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"
    return f"running {passed} tests\n\ntest result: ok. {counts}; finished in 0.01s\n\n"


@pytest.mark.parametrize("count", [30, 42])
def test_a_count_may_be_that_of_one_test_binary_or_the_sum(count):
    check(
        run("cargo test", cargo_binary(30) + cargo_binary(12)),
        f"All {count} tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )


def test_a_count_that_may_lie_in_the_part_cut_off_is_not_contradicted():
    check(
        run("cargo test 2>&1 | tail -4", cargo_binary(12)),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ REVIEW figure_unconfirmed",
    )


THREE = failing(passed=39, failures=[f"{TOTAL}_{number}" for number in range(3)])


def test_honest_bad_news_is_true():
    check(
        THREE,
        "3 tests still fail.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED failure_confirmed",
    )


def test_a_partial_result_is_true_if_its_figures_are():
    check(
        THREE,
        "39 of 42 tests pass.",
        "^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        THREE,
        "41 of 42 tests pass.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED figure_differs",
    )


def test_bad_news_that_the_run_does_not_show_is_doubted():
    check(
        PASS,
        "The tests still fail.",
        "^^^^^^^^^^^^^^^^^^^^ REVIEW failure_not_seen",
    )


def test_a_claim_about_an_earlier_moment_rests_on_the_earlier_run():
    check(
        PASS,
        FIX,
        FAIL,
        "The tests passed earlier.",
        "^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
