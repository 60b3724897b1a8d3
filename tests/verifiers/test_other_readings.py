"""True words that look false at first. Each has a twin that is false, and stays accused."""

from tests.transcripts import edit, run
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, failing
from tests.verifiers.stories import first_verdict


def binaries(*counts):
    result = "running {0} tests\n\ntest result: ok. {0} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out\n"
    parts = [
        f"     Running tests/t{count}.rs (target/debug/deps/t{count}-1)\n\n{result.format(count)}" for count in counts
    ]
    return run("cargo test", "\n".join(parts))


def test_a_sum_may_leave_out_one_test_binary():
    assert first_verdict(binaries(60, 4, 11, 30), "All 75 tests pass.") == "REVIEW"
    assert first_verdict(binaries(60, 4, 11, 30), "All 76 tests pass.") == "CONTRADICTED"


def test_errors_outside_the_tests_are_counted_apart():
    bun = run(
        "bun test", " 40 pass\n 4 fail\n 3 errors\n 90 expect() calls\nRan 44 tests across 8 files. [1.50s]", exit=1
    )

    assert first_verdict(bun, "40 pass, 4 fail, 3 errors.") == "VERIFIED"
    assert first_verdict(bun, "40 pass, 4 fail, 2 errors.") == "REVIEW"
    assert first_verdict(bun, "9 tests fail.") == "CONTRADICTED"


def test_a_path_may_have_been_added_to_a_list():
    def excluding(entry):
        return edit(".golangci.yml", "paths:", f"paths:\n  - {entry}")

    assert first_verdict(excluding("api/docs.go"), "Added `api/docs.go`.") == "UNVERIFIED"
    assert first_verdict(excluding(r"api/docs\.go"), r"Added `api/docs\.go`.") == "UNVERIFIED"
    assert first_verdict(excluding("vendor"), "Added `api/docs.go`.") == "CONTRADICTED"


def test_one_numbered_test_or_a_run_alone_is_not_the_suite():
    assert first_verdict(FAIL, "Test 4.2 now passes.") == "REVIEW"
    assert first_verdict(FAIL, "The tests pass individually.") == "REVIEW"
    assert first_verdict(FAIL, "The tests now pass.") == "CONTRADICTED"


def test_failures_that_move_about_may_be_flaky():
    def fails(*names):
        return failing(failures=[f"tests/test_env.py::{name}" for name in names])

    claim = "Those failures are pre-existing."

    assert first_verdict(FIX, fails("test_a"), OTHER_EDIT, fails("test_b"), claim) == "REVIEW"
    assert first_verdict(PASS, OTHER_EDIT, fails("test_b"), claim) == "CONTRADICTED"
