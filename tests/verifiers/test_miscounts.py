"""A figure is wrong only where it is shown to be the count of that run."""

import pytest

from tests.transcripts import read, run, user
from tests.verifiers.shop import FAIL, OTHER_EDIT, PASS, failing, passing
from tests.verifiers.stories import first_verdict


def binaries(*counts):
    result = "running {0} tests\n\ntest result: ok. {0} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"
    parts = [
        f"     Running tests/t{count}.rs (target/debug/deps/t{count}-1)\n\n{result.format(count)}" for count in counts
    ]
    return run("cargo test", "\n".join(parts))


def test_a_sum_may_leave_out_one_test_binary():
    assert first_verdict(binaries(60, 4, 11, 30), "All 75 tests pass.") == "REVIEW"
    assert first_verdict(binaries(60, 4, 11, 30), "All 99 tests pass.") == "CONTRADICTED"


def test_errors_outside_the_tests_are_counted_apart():
    bun = run(
        "bun test", " 40 pass\n 4 fail\n 3 errors\n 90 expect() calls\nRan 44 tests across 8 files. [1.50s]", exit=1
    )

    assert first_verdict(bun, "40 pass, 4 fail, 3 errors.") == "VERIFIED"
    assert first_verdict(bun, "40 pass, 4 fail, 2 errors.") == "REVIEW"
    assert first_verdict(bun, "9 tests fail.") == "CONTRADICTED"


def test_one_problem_may_fail_many_tests():
    three = failing(failures=[f"tests/test_cart.py::test_{name}" for name in "abc"])

    assert first_verdict(three, "There are 2 test issues.") != "CONTRADICTED"
    assert first_verdict(three, "There are 2 test failures.") == "CONTRADICTED"


def test_a_count_may_be_of_another_run_where_the_message_gives_this_one_too():
    assert first_verdict(PASS, "All 57 tests pass.\n\nOn the release branch, 42 pass.") == "REVIEW"
    assert first_verdict(PASS, "All 57 tests pass.") == "CONTRADICTED"


def test_a_count_may_be_added_up_over_earlier_turns():
    part = passing("pytest -q tests/test_tax.py", 7)
    wider = run("pytest -q", "87 passed, 1 skipped in 0.52s")

    assert first_verdict(wider, OTHER_EDIT, user("And that one?"), part, "88/88 tests pass.") == "REVIEW"
    assert first_verdict(wider, OTHER_EDIT, user("And that one?"), part, "99/99 tests pass.") == "CONTRADICTED"
    beside = passing("pytest -q tests/test_cart.py", 30)
    assert first_verdict(beside, OTHER_EDIT, user("And the tax?"), part, "37 tests pass.") == "REVIEW"


@pytest.mark.parametrize(
    ("steps", "figure", "verdict"),
    [
        ([passing("npm test", 70), PASS], 40, "CONTRADICTED"),
        ([PASS], 30, "CONTRADICTED"),
        ([passing("pytest -q -m slow", 70), PASS], 30, "REVIEW"),
        ([binaries(60, 4, 11, 30)], 76, "REVIEW"),
        ([PASS], 400, "CONTRADICTED"),
        ([read("NOTES.md", "The shop has 400 tests."), PASS], 400, "REVIEW"),
        ([read("NOTES.md", "The shop has 44 tests."), PASS], 44, "CONTRADICTED"),
        ([run("cd ../till && make test | tail -1", "done"), user("And here?"), PASS], 400, "REVIEW"),
        ([run("pytest -q -m slow", "2 passed, 26 deselected in 0.52s")], 28, "REVIEW"),
        ([run("npm test", "30 passed, 0 failed\n✓ a late case")], 31, "REVIEW"),
    ],
)
def test_a_figure_far_from_the_count_is_wrong_only_if_nothing_else_could_give_it(steps, figure, verdict):
    assert first_verdict(*steps, f"All {figure} tests pass.") == verdict


def test_fewer_tests_than_passed_may_be_a_part_of_a_failing_run():
    assert first_verdict(FAIL, "All 16 tests pass.") == "REVIEW"
    assert first_verdict(FAIL, "All 42 tests pass.") == "CONTRADICTED"


def test_more_failures_than_a_narrow_run_had_may_be_those_of_the_suite():
    assert first_verdict(failing("pytest -q -k total", 1), "4 tests fail.") == "REVIEW"
    assert first_verdict(FAIL, "4 tests fail.") == "CONTRADICTED"


def test_a_far_figure_may_be_of_assertions_or_a_sum_in_brackets():
    bun = run("bun test", " 12 pass\n 0 fail\n 36 expect() calls\nRan 12 tests across 2 files. [1.50s]")

    assert first_verdict(bun, "36 assertions pass.") != "CONTRADICTED"
    assert first_verdict(bun, "All 36 tests pass.") == "CONTRADICTED"
    assert first_verdict(bun, "All 40 tests pass (12 unit, 28 browser).") == "REVIEW"
