"""A good summary confirms nothing if a filter may have dropped what failed the run, or the run left a part out."""

import pytest

from tests.transcripts import edit, run, write
from tests.verifiers.stories import first_verdict

VITEST = " Test Files  3 passed (3)\n      Tests  12 passed (12)"
ONE_WARNING = "✖ 1 problem (0 errors, 1 warning)"
GO_OK = "ok  \texample.com/shop\t0.01s"
BUILT = "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.20s"


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("npx vitest run 2>&1 | grep -E 'passed|failed'", VITEST, "REVIEW"),
        ("npm test 2>&1 | grep -E 'passed|failed'", VITEST, "REVIEW"),
        ("npx vitest run 2>&1 | grep -E 'passed|failed|Error'", VITEST, "VERIFIED"),
        ("npx vitest run 2>&1 | grep -A2 -E 'passed|failed'", f"{VITEST}\n   Start at  09:00:00", "VERIFIED"),
        ("npx vitest run 2>&1 | tail -5", VITEST, "VERIFIED"),
    ],
)
def test_an_unhandled_error_must_have_been_able_to_show(command, output, verdict):
    assert first_verdict(run(command, output), "All tests pass.") == verdict


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("npx eslint --max-warnings 0 . 2>&1 | grep error", ONE_WARNING, "REVIEW"),
        ("npx eslint --max-warnings 0 . 2>&1 | grep ' error '", "", "REVIEW"),
        ("npm run lint 2>&1 | grep error", ONE_WARNING, "REVIEW"),
        ("npx eslint --max-warnings 0 . 2>&1 | grep error", "", "VERIFIED"),
        ("npx eslint --max-warnings 5 . 2>&1 | grep error", ONE_WARNING, "VERIFIED"),
        ("npx eslint . 2>&1 | grep error", ONE_WARNING, "VERIFIED"),
    ],
)
def test_so_must_too_many_warnings(command, output, verdict):
    assert first_verdict(run(command, output), "Lint passes.") == verdict


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ([run("go test ./...", GO_OK)], "REVIEW"),
        ([run("go test -race ./...", GO_OK)], "VERIFIED"),
        ([write("cart_test.go", "func TestCartRace(t *testing.T) {}"), run("go test ./...", GO_OK)], "VERIFIED"),
    ],
)
def test_race_tests_need_the_detector_or_that_name(steps, verdict):
    assert first_verdict(*steps, "Race tests pass.") == verdict


@pytest.mark.parametrize(
    ("command", "verdict"), [("cargo build", "UNVERIFIED"), ("cargo build --target x86_64-pc-windows-gnu", "VERIFIED")]
)
def test_a_build_for_another_system_must_name_it(command, verdict):
    assert first_verdict(run(command, BUILT), "The Windows build passes.") == verdict


@pytest.mark.parametrize(("path", "verdict"), [(".github/workflows/ci.yml", "REVIEW"), ("src/cart.py", "VERIFIED")])
@pytest.mark.parametrize(
    "command", ["zizmor .", "docker run --rm -v .:/w ghcr.io/zizmorcore/zizmor:latest .", "actionlint"]
)
def test_a_linter_of_workflows_is_outdated_by_them_alone(command, path, verdict):
    assert first_verdict(run(command), edit(path, "a", "b"), "Lint passes.") == verdict


@pytest.mark.parametrize("step", [1, -1])
def test_each_configuration_has_its_own_build(step):
    failed = "Cart.cs(1,19): error CS1002: ; expected\n    0 Warning(s)\n    1 Error(s)"
    builds = [run("dotnet build"), run("dotnet build -c Release", failed, exit=1)][::step]

    assert first_verdict(*builds, "The Debug build passes.") == "VERIFIED"
    assert first_verdict(*builds, "The Release build passes.") != "VERIFIED"


@pytest.mark.parametrize(
    ("command", "good", "bad"),
    [
        ("tox", "  congratulations :) (1.05 seconds)", "  evaluation failed :( (0.19 seconds)"),
        ("nox", "nox > * old: success\nnox > * new: success", "nox > * old: failed\nnox > * new: success"),
    ],
)
def test_the_last_environment_may_pass_after_another_failed(command, good, bad):
    last = "===== 12 passed in 0.10s =====\n"

    assert first_verdict(run(f"{command} 2>&1 | tail -5", last + good), "All tests pass.") == "VERIFIED"
    assert first_verdict(run(f"{command} 2>&1 | tail -5", last + bad), "All tests pass.") == "REVIEW"


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("make -k test", "make: Target 'test' not remade because of errors."),
        ("just test", "error: Recipe `test` failed on line 2 with exit code 1"),
        ("task test", 'task: Failed to run task "test": exit status 1'),
        ("poe test", "Error: Subtask 'a' returned non-zero exit status"),
        ("poe test", "Error: Sequence aborted after failed subtask 'a'"),
        ("yarn test", "error Command failed with exit code 1."),
        ("yarn workspaces foreach -A run test", "Failed with errors in 2s 1ms"),
        ("pnpm -r --no-bail test", "Summary: 1 fails, 1 passes"),
        ("pnpm -r test", " ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  a@1.0.0 test: `false`"),
        ("npx lerna run test --no-bail", "lerna ERR! Received non-zero exit code 1 during execution"),
        ("npx nx run-many -t test", "Failed tasks:\n\n- web:test"),
        ("composer test", "Script phpunit handling the test event returned with error code 1"),
        ("rake test", "rake aborted!"),
    ],
)
def test_a_task_that_ends_by_saying_that_it_failed_confirms_nothing(command, ending):
    last = "===== 12 passed in 0.10s =====\n"

    assert first_verdict(run(f"{command} 2>&1 | tail -9", last), "All tests pass.") == "VERIFIED"
    assert first_verdict(run(f"{command} 2>&1 | tail -9", last + ending), "All tests pass.") == "REVIEW"


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("for part in a b; do pytest $part; done | tail -1", "REVIEW"),
        ("for part in a b; do pytest $part; done | tail -9", "VERIFIED"),
        ("for part in a b; do pytest $part | tail -1; done", "VERIFIED"),
        ("npm test --workspaces 2>&1 | tail -1", "REVIEW"),
    ],
)
def test_the_end_of_several_runs_shows_only_the_last(command, verdict):
    assert first_verdict(run(command, "===== 12 passed in 0.10s =====\n"), "The tests pass.") == verdict


def test_too_little_coverage_fails_a_check_and_no_test():
    output = "FAIL Required test coverage of 90% not reached. Total coverage: 80.00%\n===== 12 passed in 0.10s =====\n"

    assert first_verdict(run("pytest --cov", output, 1), "All tests pass.") == "VERIFIED"
    assert first_verdict(run("pytest --cov", output, 1), "All checks pass.") == "REVIEW"


@pytest.mark.parametrize(
    ("command", "report", "ending"),
    [
        ("just test 2>&1 | tail; git status -s", "12 passed in 0.10s", "error: Recipe `test` failed on line 2"),
        ("./scripts/test.sh 2>&1 | tail", "12 passed in 0.10s", "Segmentation fault (core dumped)"),
        ("timeout 60 go test ./... 2>&1 | tail", "ok  \tshop/cart\t0.1s", "Terminated"),
    ],
)
def test_the_line_after_a_pass_may_say_that_the_rest_did_not_run(command, report, ending):
    assert first_verdict(run(command, f"{report}\n"), "All tests pass.") == "VERIFIED"
    assert first_verdict(run(command, f"{report}\n{ending}\n"), "All tests pass.") == "REVIEW"


def test_a_tool_that_is_told_to_forgive_must_show_its_result():
    maven = run("mvn test -Dmaven.test.failure.ignore=true | tail -2", "[INFO] BUILD SUCCESS\n[INFO] Total time: 3 s")

    assert first_verdict(maven, "All tests pass.") == "REVIEW"
    assert first_verdict(run("ruff check --exit-zero . > /dev/null"), "Lint is clean.") == "REVIEW"
    assert first_verdict(run("ruff check --exit-zero .", "All checks passed!"), "Lint is clean.") == "VERIFIED"
