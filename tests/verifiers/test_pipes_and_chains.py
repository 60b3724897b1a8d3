"""One command line has one exit status and one output, which each of its checks must get its share of."""

import pytest

from tests.transcripts import edit, run, write
from tests.verifiers.shop import FIX, TOTAL, failing, passing, pytest_output
from tests.verifiers.stories import check, first_verdict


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


GO_PASSES = (
    "".join(f"=== RUN   TestFailure{n}\n--- PASS: TestFailure{n} (0.00s)\n" for n in range(6)) + "ok  \tshop\t0.1s"
)
CARGO_PASSES = "test result: ok. 5 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.00s\n"
HOOKS_PASS = "".join(f"hook {n}.......................Passed\n" for n in range(5))


@pytest.mark.parametrize(
    "step, claim",
    [
        (run("pnpm build 2>&1 | tail -2", "server build$ tsc\nserver build: Done"), "The build passes."),
        (run("make build 2>&1 | tail -1", "cc -o shop main.o"), "The build passes."),
        (run("yarn build 2>&1 | tail -2", "created dist/shop.js in 1.4s\nDone in 5.26s."), "The build passes."),
        (run("npm run build 2>&1 | tail -20", "> shop@1.0.0 build\n> tsc -p ."), "There are no type errors."),
        (run("npm run build || echo 'BUILD FAILED'", "> node bundle.js"), "The build passes."),
        (run("shop validate 2>&1 | tail -1; exit ${PIPESTATUS[0]}", "4 steps done"), "Validation passes."),
        (run("go vet ./... 2>&1 | head && go test -v ./... | tail -20", GO_PASSES), "`go vet` is clean."),
        (run("go test ./... 2>&1 | grep -v '^ok'", "?   \tshop/cmd\t[no test files]"), "All tests pass."),
        (run("cargo test a 2>&1 | tail -1; cargo test b 2>&1 | tail -1", CARGO_PASSES * 2), "Tests pass."),
        (run("git add -A && prek run 2>&1 | grep Failed || echo OK", "OK"), "The hooks pass."),
        (run("prek run -a 2>&1 | grep -c Failed", "0", 1), "The hooks pass."),
        (run("tsc --noEmit | wc -l", "0"), "There are no type errors."),
        (run("dotnet build | grep 'error CS'", "", 1), "The build passes."),
        (run("git commit -m Fix | tail", "$ tsc --noEmit\n[main 3fa9c1e] Fix"), "The type check passed."),
        (run("gh run watch 7 --exit-status", "* Lint (ID 1)\n✓ Test in 4s (ID 2)"), "CI is green."),
    ],
)
def test_a_hidden_status_is_known_where_a_failure_would_have_shown(step, claim):
    assert first_verdict(step, claim) == "VERIFIED"


@pytest.mark.parametrize(
    "step, claim",
    [
        (run("pnpm build 2>&1 | tail -1", " ELIFECYCLE  Command failed with exit code 2."), "The build passes."),
        (run("pnpm --silent build 2>&1 | tail -1", "bundling"), "The build passes."),
        (run("pnpm build 2>&1 | head -1", "bundling"), "The build passes."),
        (run("make build 2>/dev/null | tail -1", "cc -o shop main.o"), "The build passes."),
        (run("npm run build 2>&1 | tail -1", "bundling"), "The build passes."),
        (run("npm run build || echo 'BUILD FAILED'", "BUILD FAILED"), "The build passes."),
        (run("shop validate 2>&1 | tail -1; exit ${PIPESTATUS[0]}", "error: step 2"), "Validation passes."),
        (run("cd web && tsc | head; echo done", "cd: web: No such file or directory\ndone"), "It has no type errors."),
        (run("prek run -a 2>&1 | grep -c Failed", "2"), "The hooks pass."),
        (run("prek run -a 2>&1 | tail -5", HOOKS_PASS), "The hooks pass."),
        (run("gofmt -l . | head", "cart.go"), "Formatting is clean."),
        (run("cargo fmt --check | tail -2", "+    total()\n+}"), "Formatting is clean."),
        (run("black --check . 2>&1 | grep error", "", 1), "Formatting is clean."),
        (run("flake8 | grep -i error", "", 1), "Lint is clean."),
    ],
)
def test_no_pass_is_shown_where_a_failure_could_be_hidden(step, claim):
    assert first_verdict(step, claim) in ("REVIEW", "UNVERIFIED", "CONTRADICTED")


def test_output_that_is_recorded_twice_counts_once():
    output = pytest_output(41, TOTAL)
    check(
        run("pytest -q", f"{output}\n{output}", 1),
        "2 tests fail.",
        "^^^^^^^^^^^^ CONTRADICTED figure_differs",
    )


def test_a_task_does_what_an_earlier_run_of_it_showed():
    shown, cut = run("make check", pytest_output(42) + "done"), run("make check 2>&1 | tail -1", "done")
    redefined = edit("Makefile", "\tpytest -q", "\ttrue")

    assert first_verdict(shown, FIX, cut, "Tests pass.") == "VERIFIED"
    assert first_verdict(shown, redefined, cut, "Tests pass.") == "REVIEW"
    assert first_verdict(cut, "Tests pass.") == "REVIEW"


def test_a_count_of_passing_binaries_needs_to_be_that_of_a_whole_run():
    whole, counting = run("cargo test", CARGO_PASSES * 3), "cargo test 2>&1 | grep -c 'test result: ok'"
    change, addition = edit("src/cart.rs", "a()", "b()"), write("tests/tax.rs", "#[test]\nfn vat() {}\n")

    assert first_verdict(whole, change, run(counting, "3"), "Tests pass.") == "VERIFIED"
    assert first_verdict(whole, change, run(counting, "2"), "Tests pass.") == "REVIEW"
    assert first_verdict(whole, addition, run(counting, "3"), "Tests pass.") == "REVIEW"
    assert first_verdict(run(counting, "3"), "Tests pass.") == "REVIEW"


def test_a_quiet_install_that_prints_nothing_has_succeeded():
    command, claim = "cargo install --path . --quiet 2>&1 | tail -3", "`cargo install --path .` succeeded."

    assert first_verdict(run(command), claim) == "VERIFIED"
    assert first_verdict(run(command, "Killed"), claim) == "REVIEW"


def test_a_plain_run_does_not_stand_in_for_the_one_that_the_claim_sets_apart():
    plain, racing = run("go test ./...", "ok  \tshop\t0.1s"), run("go test -race ./... | grep -c shop", "1")

    assert first_verdict(plain, racing, "The race tests pass.") == "REVIEW"


def test_a_figure_may_lie_in_what_tail_cut_from_a_filtered_output():
    cut = run("cargo test 2>&1 | grep 'test result' | tail -2", CARGO_PASSES * 2)

    assert first_verdict(cut, "Tests pass.") == "VERIFIED"
    assert first_verdict(cut, "All 400 tests pass.") == "REVIEW"
