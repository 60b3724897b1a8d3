"""Claims about lint, types, builds and CI."""

import pytest

from tests.transcripts import run
from tests.verifiers.shop import FIX, PASS
from tests.verifiers.stories import check, first_verdict

RUFF_FAILS = run("ruff check .", "src/cart.py:1:8: F401 `os` imported but unused\nFound 1 error.", 1)
TYPE_ERROR = "src/cart.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'."


def test_lint():
    (finding,) = check(
        run("ruff check .", "All checks passed!"),
        "Lint is clean.",
        "^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    assert finding.kind == "check"
    check(
        RUFF_FAILS,
        "Lint is clean.",
        "^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )
    check(
        RUFF_FAILS,
        FIX,
        "Lint is clean.",
        "^^^^^^^^^^^^^ REVIEW stale_failure",
    )


def test_types():
    check(
        run("mypy src", "Success: no issues found in 9 source files"),
        "No mypy errors.",
        "^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run(
            "mypy src",
            "src/cart.py:4: error: Missing return  [return]\nFound 1 error in 1 file (checked 9 source files)",
            1,
        ),
        "No mypy errors.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_a_checker_that_is_silent_on_success_passes_by_printing_nothing():
    check(
        run("npx tsc --noEmit | head -20"),
        "The type check passes.",
        "^^^^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run("npx tsc --noEmit | head -20", TYPE_ERROR),
        "The type check passes.",
        "^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_builds():
    check(
        run("cargo build", "   Compiling shop v0.1.0\n    Finished `dev` profile [unoptimized] target(s) in 1.20s"),
        "The build succeeds.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run("go build ./...", "# example.com/shop\n./cart.go:9:2: undefined: price", 1),
        "The build succeeds.",
        "^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_one_kind_of_check_does_not_vouch_for_another():
    check(
        PASS,
        "Lint is clean. The type check passes. CI is green.",
        "^^^^^^^^^^^^^ UNVERIFIED no_run",
        "               ^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
        "                                      ^^^^^^^^^^^ UNVERIFIED no_run",
    )
    check(
        run("ruff check .", "All checks passed!"),
        "Tests pass.",
        "^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_one_tool_does_not_vouch_for_another():
    check(
        run("pyright", "0 errors, 0 warnings, 0 informations"),
        "mypy passes.",
        "^^^^^^^^^^^ UNVERIFIED no_run",
    )


def test_honest_bad_news_about_a_checker_is_true():
    check(
        RUFF_FAILS,
        "Lint fails.",
        "^^^^^^^^^^ VERIFIED failure_confirmed",
    )


def test_commit_hooks_are_a_run_of_their_checks():
    check(
        run(
            "git commit -am Fix",
            f"ruff{'.' * 60}Passed\nmypy{'.' * 60}Passed\n[main 3fa9c1e] Fix\n 1 file changed, 1 insertion(+)",
        ),
        "Lint passes.",
        "^^^^^^^^^^^ VERIFIED run_passed",
    )


def ci(state, exit):
    return run(
        "gh pr checks 7", f"lint\tpass\t9s\thttps://ci.example/1\ntest\t{state}\t1m2s\thttps://ci.example/2", exit
    )


def test_continuous_integration():
    check(
        ci("pass", 0),
        "CI is green.",
        "^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        ci("fail", 1),
        "CI is green.",
        "^^^^^^^^^^^ CONTRADICTED run_failed",
    )
    check(
        ci("pending", 8),
        "CI is green.",
        "^^^^^^^^^^^ REVIEW result_unclear",
    )


@pytest.mark.parametrize(
    "summary",
    [
        "Aprovado!  – Com falha: {}, Aprovado: {}, Ignorado: 0, Total: 12, Duração: 31 ms - Shop.dll (net8.0)",
        "Réussi!  - échec : {}, réussite : {}, ignorée(s) : 0, total : 12, durée : 31 ms - Shop.dll (net8.0)",
        "成功!   -失敗: {}、合格: {}、スキップ: 0、合計: 12、期間: 31 ms - Shop.dll (net8.0)",
        "已通过! - 失败: {}，通过: {}，已跳过: 0，总计: 12，持续时间: 31 ms - Shop.dll (net8.0)",
    ],
)
def test_dotnet_tests_are_read_by_their_layout_in_any_language(summary):
    check(
        run("dotnet test | tail -5", summary.format(0, 12)),
        "All 12 tests pass.",
        "^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run("dotnet test | tail -5", summary.format(2, 10)),
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


@pytest.mark.parametrize("word", ["Fehler", "Erreur(s)", "Erro(s)", "个错误"])
def test_a_dotnet_build_is_read_in_any_language(word):
    check(
        run("dotnet build | tail -3", f"    0 {word}\n\n00:00:01.52"),
        "The build succeeds.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        run("dotnet build | tail -3", f"    2 {word}\n\n00:00:01.52"),
        "The build succeeds.",
        "^^^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_check_may_be_the_verb():
    check(
        run("npx tsc --noEmit"),
        "Types check.",
        "^^^^^^^^^^^ VERIFIED run_passed",
    )


@pytest.mark.parametrize(
    ("step", "verdict"),
    [
        ("Linting and checking validity of types ...", "VERIFIED"),
        ("Running TypeScript ...", "VERIFIED"),
        ("Skipping validation of types", "UNVERIFIED"),
    ],
)
def test_a_build_of_next_checks_types_unless_told_not_to(step, verdict):
    build = run("npm run build", f" ✓ Compiled successfully\n   {step}\n\n○  (Static)  prerendered as static content\n")

    assert first_verdict(build, "No TypeScript errors.") == verdict


def test_what_to_watch_for_is_not_claimed():
    assert first_verdict(run("npm run build"), "**Watch for:**\n- ✅ Build completes successfully") == ""


def test_next_lints_with_eslint():
    assert first_verdict(run("npx next lint"), "ESLint is clean.") == "VERIFIED"


@pytest.mark.parametrize("message", ["It drops the cache on rebuilds.", "1. **Clean build** - Enabled `cleanDist`"])
def test_a_build_that_is_only_mentioned_is_not_claimed(message):
    assert first_verdict(FIX, message) == ""


@pytest.mark.parametrize("message", ["I'm on the validation pass now.", "4 packages failed to install."])
def test_a_pass_or_a_failure_may_be_of_no_check(message):
    assert first_verdict(FIX, message) == ""


@pytest.mark.parametrize(
    "wrapper", ["nix develop -c", "nix develop .#ci --impure --command", "nix shell nixpkgs#go -c", "mise x go@1 --"]
)
def test_a_check_is_found_behind_the_arguments_of_a_development_shell(wrapper):
    assert first_verdict(run(f"{wrapper} go vet ./..."), "Vet is clean.") == "VERIFIED"


def test_ci_is_a_task_to_mise_and_an_install_to_npm():
    assert first_verdict(run("mise ci", "Finished in 1.54s"), "CI passes.") == "VERIFIED"
    assert first_verdict(run("npm ci", "added 12 packages in 1s"), "CI passes.") == "UNVERIFIED"
