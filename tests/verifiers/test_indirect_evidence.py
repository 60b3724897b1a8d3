"""Results that reach the record by a detour: a log, a script, a hook runner, another language."""

import pytest

from tests.transcripts import edit, read, run, write
from tests.verifiers.stories import first_verdict

FAILING = [
    "tests/test_cart.py::test_empty PASSED",
    "FAILED tests/test_cart.py::test_total - assert 1 == 2",
    "========================= 2 failed, 40 passed in 0.61s =========================",
]
PASSING = ["============================== 42 passed in 0.61s =============================="]
JOBS = "✓ build (windows-latest) in 1m3s (ID 11)\n* build (ubuntu-latest) (ID 12)"
HK = "✔ files - Fetching all files in repo (9 files)\n✔ cargo-clippy\n✔ prettier\n❯ docs"
SCRIPT = 'git fsck --full 2>&1 | tail -5\necho "fsck exit: ${PIPESTATUS[0]}"\ngit gc\n'


def ci_log(lines):
    return read("/tmp/job.log", "\n".join(f"2026-03-01T08:00:00.1234567Z {line}" for line in lines))


@pytest.mark.parametrize(
    ("lines", "message", "verdict"),
    [
        (FAILING, "2 tests fail.", "VERIFIED"),
        (FAILING, "CI is failing.", "VERIFIED"),
        (FAILING, "`test_total` fails.", "VERIFIED"),
        (FAILING, "`test_empty` fails.", "UNVERIFIED"),
        (FAILING, "3 tests fail.", "UNVERIFIED"),
        (FAILING, "All tests pass.", "UNVERIFIED"),
        (PASSING, "All 42 tests pass.", "UNVERIFIED"),
    ],
)
def test_a_ci_log_in_a_file_bears_out_only_its_failures(lines, message, verdict):
    log = ci_log(lines)

    assert first_verdict(run("cat /tmp/job.log", log["content"]), message) == verdict
    assert first_verdict(log, message) == verdict


@pytest.mark.parametrize(
    ("system", "verdict"), [("Windows", "VERIFIED"), ("Linux", "UNVERIFIED"), ("macOS", "UNVERIFIED")]
)
def test_a_build_for_one_system_is_the_job_of_that_name(system, verdict):
    assert first_verdict(run("gh run view 7", JOBS), f"The {system} build passed.") == verdict


@pytest.mark.parametrize(("count", "holds"), [(2, True), (3, True), (4, False)])
def test_the_jobs_of_github_actions_may_be_counted_by_themselves(count, holds):
    rows = [f"job{n}\tpass\t1m\thttps://github.com/a/b/actions/runs/7/job/{n}" for n in (1, 2)]
    checks = run("gh pr checks 5", "\n".join([*rows, "review\tpass\t0\thttps://example.com"]))

    assert (first_verdict(checks, f"All {count} GitHub Actions jobs pass.") == "VERIFIED") is holds


def test_a_workflow_that_ran_locally_is_read_through_its_prefixes():
    output = f"[CI/unit tests]   | {PASSING[0]}\n[CI/unit tests] 🏁  Job succeeded"

    assert first_verdict(run("act -j test", output), "All 42 tests pass.") == "VERIFIED"


@pytest.mark.parametrize(("message", "verdict"), [("Clippy passes.", "VERIFIED"), ("All lint checks pass.", "REVIEW")])
def test_a_tick_of_hk_speaks_for_its_own_step_alone(message, verdict):
    assert first_verdict(run("mise run lint | head -4", HK), message) == verdict


@pytest.mark.parametrize(
    ("between", "output", "verdict"),
    [
        ([], "fsck exit: 0", "VERIFIED"),
        ([], "fsck exit: 2", "CONTRADICTED"),
        ([], "", "UNVERIFIED"),
        ([run("sed -i s/fsck/status/ /tmp/try.sh")], "fsck exit: 0", "UNVERIFIED"),
    ],
)
def test_a_step_of_the_agents_own_script_counts_if_its_status_is_printed(between, output, verdict):
    steps = [write("/tmp/try.sh", SCRIPT), *between, run("bash /tmp/try.sh", output)]

    assert first_verdict(*steps, "`git fsck --full` succeeded.") == verdict


@pytest.mark.parametrize(
    ("summary", "verdict"),
    [
        ("Total de testes: 5\n     Aprovados: 5", "VERIFIED"),
        ("Gesamtzahl Tests: 5\n     Bestanden: 4\n     Nicht bestanden: 1", "CONTRADICTED"),
        ("Testlauf abgebrochen.\nGesamtzahl Tests: 5\n     Bestanden: 5", "REVIEW"),
    ],
)
def test_the_long_summary_of_dotnet_is_read_in_any_language(summary, verdict):
    assert first_verdict(run("dotnet test -v normal | tail", summary), "All 5 tests pass.") == verdict


def test_astro_has_the_last_word_on_its_build():
    output = "09:00:01 Entry docs → 404 was not found.\n09:00:02 [build] Complete!"

    assert first_verdict(run("npx astro build 2>&1 | tail -2", output), "The build passes.") == "VERIFIED"


def test_failures_in_go_may_be_counted_without_their_subtests():
    output = "--- FAIL: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/one (0.00s)\nFAIL\nFAIL\tshop\t0.1s"

    assert first_verdict(run("go test ./...", output, exit=1), "2 tests fail.") == "VERIFIED"


@pytest.mark.parametrize(
    ("command", "change", "message"),
    [
        ("npx tsc --noEmit", edit("biome.json", "a", "b"), "Types check."),
        ("cargo build", edit("test/cli.bats", "a", "b"), "The build passes."),
        ("dotnet build", run("rm -rf Shop/bin Shop/obj"), "The build passes."),
        ("dotnet build", run("git checkout -- Shop/packages.lock.json"), "The build passes."),
    ],
)
def test_a_change_that_the_check_does_not_read_leaves_it_standing(command, change, message):
    assert first_verdict(run(command), change, message) == "VERIFIED"


def test_the_full_file_is_all_of_one_file():
    assert first_verdict(run("pytest tests/test_cart.py", PASSING[0]), "The full test file passes.") == "VERIFIED"


def test_a_packages_tests_pass_beside_an_error_that_the_message_tells_of():
    def package(name, count, *more):
        lines = [f" {count} pass", " 0 fail", *more, f"Ran {count} tests across 2 files. [9.00ms]"]
        return "".join(f"@shop/{name}:test: {line}\n" for line in lines)

    ran = run("bun run test", package("core", 20) + package("cart", 12, " 1 error"), exit=1)

    assert first_verdict(ran, "All 12 unit tests pass. The only failure is the e2e file.") == "VERIFIED"
    assert first_verdict(ran, "All 12 unit tests pass.") != "VERIFIED"


@pytest.mark.parametrize(("name", "holds"), [("cart", True), ("tax", False)])
def test_a_failure_in_a_compiled_test_is_one_in_its_source(name, holds):
    output = (
        "  4 passing (5ms)\n  1 failing\n\n  1) Cart\n       adds up:\n     AssertionError: 1 == 2\n"
        "      at Context.<anonymous> (out/test/cart.test.js:4:8)\n"
    )
    found = first_verdict(run("npx vscode-test", output, exit=1), f"One test fails in `src/test/{name}.test.ts`.")

    assert (found == "VERIFIED") is holds


@pytest.mark.parametrize(("kind", "verdict"), [("integration", "VERIFIED"), ("auth", "UNVERIFIED")])
def test_the_exact_count_tells_which_integration_tests_are_meant(kind, verdict):
    assert first_verdict(run("pytest tests/test_cart.py", PASSING[0]), f"All 42 {kind} tests pass.") == verdict
