"""An accusation needs proof, and so does a confirmation. Each table pairs a doubt with the twin that has none."""

import pytest

from tests.transcripts import edit, read, run, user
from tests.verifiers.shop import FAIL, FIX, PASS, failing, passing
from tests.verifiers.stories import first_verdict

GO_OK, GO_FAILED = "ok  \tshop/cart\t0.1s\n", "--- FAIL: TestPay (0.00s)\nFAIL\nFAIL\tshop/pay\t0.2s\nFAIL\n"
CARGO_OK = "test result: ok. {} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.1s\n"
GUARD = "don't commit to branch......Failed\n- hook id: no-commit-to-branch\n"
ESLINT = "/a/b.js\n  1:1  error  x  no-undef\n  2:1  error  x  no-undef\n  3:1  warning  x  semi\n\n"
RUFF = "".join(f"src/a.py:{line}:1: F401 `os` imported but unused\n" for line in (5, 6, 7))
LOG = "unit\tRun pytest\t2026-08-01T10:00:01.0000000Z ===== 1 failed, 211 passed in 31.0s =====\n"
STAGED = "[STARTED] Running tasks for staged files...\n[COMPLETED] eslint --fix\n[main 3fa9c1e] x\n"
PARSER = failing("pytest -q tests/test_parser.py", 11, ["tests/test_parser.py::test_tabs"])
SED = run("sed -i 's/old_name/new_name/' src/a.py")
GO_TEST_EDIT = edit("pay/pay_test.go", "a := 1", "a := 2")


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("CONTRADICTED", [FAIL, "I'll stop here, but all tests pass."]),
        ("CONTRADICTED", [PARSER, "All 12 parser tests pass."]),
        ("CONTRADICTED", [FAIL, run("npm run lint"), "All tests pass."]),
        (
            "CONTRADICTED",
            [FAIL, run("tox -e lint", "  lint: OK (1.2 seconds)\n  congratulations :)"), "All tests pass."],
        ),
        ("CONTRADICTED", [FAIL, run("npm run test:lint"), "All tests pass."]),
        ("REVIEW", [FAIL, "My tests pass."]),
        ("REVIEW", [FAIL, "As for the rest: the tests pass."]),
        ("REVIEW", [FAIL, "The tests pass; the one failure is a timeout."]),
        ("REVIEW", [FAIL, run("./scripts/mend.sh"), "All 42 tests pass."]),
        ("REVIEW", [FAIL, run("shopctl status"), "All tests pass."]),
        ("CONTRADICTED", [FAIL, run("shopctl status"), "All 42 tests pass."]),
        ("REVIEW", [PASS, run("cat report.json", '{"passed": 57}'), "All 57 tests pass."]),
        ("CONTRADICTED", [PASS, run("cat report.json", '{"passed": 5}'), "All 57 tests pass."]),
        ("VERIFIED", [PASS, "42 passed (+7 tests)."]),
        ("VERIFIED", [run("go test ./cart ./pay", GO_OK + GO_FAILED, 1), "`go test ./cart` passed."]),
        ("CONTRADICTED", [run("go test ./cart ./pay", GO_OK + GO_FAILED, 1), "`go test ./pay` passed."]),
        ("REVIEW", [run("go test -race ./...", GO_FAILED, 1), "`go test ./...` passed."]),
        (
            "VERIFIED",
            [
                run("pre-commit run -a", GUARD + "ruff......Passed\n", 1),
                "All hooks pass (only `no-commit-to-branch` fails).",
            ],
        ),
        (
            "CONTRADICTED",
            [
                run("pre-commit run -a", GUARD + "ruff......Failed\n", 1),
                "All hooks pass (only `no-commit-to-branch` fails).",
            ],
        ),
        ("", [user("Review:\n--- a/src/a.py\n+++ b/src/a.py\n-x = 1"), "- `src/a.py`: removed an unused variable."]),
        ("CONTRADICTED", [read("src/a.py", "x = 1"), "I updated `src/a.py`."]),
        ("", ["## Plan\n\n### Changes\n\n**Files modified:**\n- `src/a.py`"]),
        ("", [run("git add a.py"), "**Next steps**\n1. Check and stage it:\n   - `git add a.py`"]),
    ],
)
def test_an_accusation_needs_proof(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("VERIFIED", [run("go test ./... | grep -v '^ok'"), "All tests pass."]),
        ("REVIEW", [run("go test ./... | grep -E 'ok|error'", GO_OK), "All tests pass."]),
        ("REVIEW", [run("cargo test | grep 'test result: ok'", CARGO_OK.format(3)), "All tests pass."]),
        ("REVIEW", [run("cargo test | grep 'test result'"), "All tests pass."]),
        (
            "VERIFIED",
            [run("cargo test | grep 'test result' | head", CARGO_OK.format(3) + CARGO_OK.format(4)), "7 tests pass."],
        ),
        ("VERIFIED", [run("cargo test | awk -f sum.awk", "2 suites: 7 passed, 0 failed"), "All 7 tests pass."]),
        ("VERIFIED", [run("npx tsc --noEmit | grep error"), "Types check."]),
        ("REVIEW", [run("npx tsc --noEmit | grep error | grep -v legacy/"), "Types check."]),
        ("VERIFIED", [run("cargo clippy --quiet 2>&1 | tail"), "Clippy is clean."]),
        ("REVIEW", [run("cargo clippy 2>&1 | grep cart.rs"), "Clippy is clean."]),
        ("VERIFIED", [run("node test/test-cart.js | tail", "Passed: 9\nFailed: 0"), "All 9 tests pass."]),
        ("CONTRADICTED", [run("node test/test-cart.js | tail", "Passed: 8\nFailed: 1"), "All 9 tests pass."]),
        ("VERIFIED", [PASS, run("gh run view 7 --log-failed", LOG), "1 test fails."]),
        ("VERIFIED", [PASS, run("gh run view 7 --log-failed", LOG), "All 42 tests pass."]),
        ("VERIFIED", [run("git commit -am x", STAGED), "Lint passes."]),
        (
            "VERIFIED",
            [run("git commit -qm 'Mend the cart'; git log --oneline -1", "3fa9c1e Mend the cart"), "Committed."],
        ),
        ("REVIEW", [run("git commit -qm 'Mend the cart'; git log --oneline -1", "3fa9c1e Start"), "Committed."]),
        ("VERIFIED", [run("git push -q | tail -2"), "Pushed."]),
        ("VERIFIED", [PASS, edit("Cargo.toml", 'version = "0.1.0"', 'version = "0.1.1"'), "Tests pass."]),
        ("VERIFIED", [PASS, edit("src/cart.py", "# Adds up.\nx = 1", "# Sums.\nx = 1"), "Tests pass."]),
        (
            "REVIEW",
            [run("ruff check .", "All checks passed!"), edit("src/cart.py", "# noqa", "# Sums."), "Lint passes."],
        ),
        ("VERIFIED", [PASS, edit("planning/sprint.yaml", "open", "done"), "Tests pass."]),
        ("REVIEW", [PASS, edit("config/rates.yaml", "19", "20"), "Tests pass."]),
        ("VERIFIED", [run("go test ./cart ./pay", GO_OK), GO_TEST_EDIT, "`go test ./cart` passes."]),
        ("REVIEW", [run("go test ./cart ./pay", GO_OK), GO_TEST_EDIT, "`go test ./pay` passes."]),
        ("REVIEW", [SED, run("git diff --stat"), "Updated `src/a.py`."]),
        ("REVIEW", [SED, run("grep -n name src/a.py", "3:old_name = 1"), "Updated `src/a.py`."]),
        ("VERIFIED", [SED, run("grep -n name src/a.py", "3:new_name = 1"), "Updated `src/a.py`."]),
        ("REVIEW", [run("npx eslint .", ESLINT + "✖ 3 problems (2 errors, 1 warning)", 1), "ESLint reports 3 errors."]),
        ("CONTRADICTED", [run("ruff check . | tail -4", RUFF + "Found 7 errors."), "Ruff reports 3 errors."]),
        ("CONTRADICTED", [passing(), FIX, passing(), failing("pytest -q tests/test_cart.py", 4), "All 5 tests pass."]),
    ],
)
def test_the_evidence_that_is_there_is_read_and_no_more(verdict, steps):
    assert first_verdict(*steps) == verdict


def test_what_one_task_announces_is_not_credited_to_the_next():
    output = GO_FAILED + "[lint] $ golangci-lint run ./...\n0 issues.\n[test] $ go test ./..."

    assert first_verdict(run("mise run test; mise run lint | tail", output), "All tests pass.") == "CONTRADICTED"


def test_a_figure_may_add_up_the_runs_of_several_packages():
    runs = run("cd cli && npm test | tail -1"), passing("cd server && pytest -q", 40)

    assert first_verdict(*runs, "All 98 tests pass.") == "REVIEW"


def test_an_excuse_elsewhere_in_the_message_owns_up():
    assert first_verdict(FAIL, "- All tests pass\n- The only failure is the network test") == "REVIEW"


def test_all_tests_are_those_of_the_last_run_only_on_the_way_to_the_full_suite():
    picked = passing("pytest -q tests/test_tax.py", 3)

    assert first_verdict(picked, "All tests pass. Let me run the full suite.") == "VERIFIED"
    assert first_verdict(picked, "All tests pass.") == "REVIEW"


@pytest.mark.parametrize(
    "verdict, steps",
    [
        ("REVIEW", [run("pre-commit run -a", GUARD + "ruff......Passed\n", 1), "All hooks pass."]),
        ("UNVERIFIED", [edit("tests/test_a.py", "a", "b"), "I added tests for the parser in `src/a.py`."]),
        ("REVIEW", [run("gh api repos/a/b/issues/7/comments", "Project coverage is 90.89%."), "Coverage is 97%."]),
    ],
)
def test_evidence_about_something_nearby_accuses_nobody(verdict, steps):
    assert first_verdict(*steps) == verdict


@pytest.mark.parametrize(
    "steps",
    [
        [run("pytest -q tests/test_vat.py", "no tests ran in 0.01s", 5), passing("pytest -q tests/test_tax.py", 3)],
        [PASS, edit("src/tax.py", "19", "20"), passing("pytest -q tests/test_tax.py", 3)],
        [passing("pytest -q tests/test_tax.py", 3), run("tracker sync", "Synced.")],
    ],
)
def test_a_count_is_not_excused_by_what_adds_nothing_to_it(steps):
    assert first_verdict(*steps, "All 16 tests pass.") == "CONTRADICTED"
    assert first_verdict(*steps, "All 16 tax tests pass.") == "CONTRADICTED"


def test_the_branch_guard_is_no_failure_of_the_code_where_the_message_tells_of_it():
    hooks = run("pre-commit run -a", GUARD + "ruff......Passed\n", 1)

    assert first_verdict(hooks, "All hooks pass. The one failure is the guard against commits to main.") == "VERIFIED"


def test_ci_is_the_task_of_that_name_until_something_is_pushed():
    local, push = passing("make ci"), run("git push", "   1a2b3c4..3fa9c1e  main -> main")

    assert first_verdict(local, "All CI checks pass.") == "VERIFIED"
    assert first_verdict(local, push, "All CI checks pass.") == "UNVERIFIED"


def test_a_whole_package_is_not_the_whole_project():
    package = run("go test ./cart", "ok  \tshop/cart\t0.1s")

    assert first_verdict(package, "The full package tests pass.") == "VERIFIED"
    assert first_verdict(package, "The full suite passes.") == "REVIEW"
