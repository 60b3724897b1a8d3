import pytest

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.output.read import read_reports
from tests.output.samples import only, output, results

APP = "/home/dev/app/"

# Sample: tool and purpose; the first error's rule, file and line.
FAILING = {
    "ruff-fail": ("ruff", "lint", "F401", "bad.py", 1),
    "ruff-concise-fail": ("ruff", "lint", "F401", "bad.py", 1),
    "ruff-format-fail": ("ruff format", "format", "", "bad.py", 5),
    "black-fail": ("black", "format", "", "bad.py", 0),
    "isort-fail": ("isort", "format", "", APP + "bad.py", 0),
    "flake8-fail": ("flake8", "lint", "F401", "bad.py", 1),
    "pylint-fail": ("pylint", "lint", "C0114", "bad.py", 1),
    "mypy-fail": ("mypy", "types", "return-value", "bad.py", 5),
    "pyright-fail": ("pyright", "types", "", APP + "bad.py", 5),
    "ty-fail": ("ty", "types", "invalid-explicit-return", "bad.py", 5),
    "tsc-fail": ("tsc", "types", "TS2322", "bad.ts", 1),
    "tsc-pretty": ("tsc", "types", "TS2322", "bad.ts", 1),
    "eslint-fail": ("eslint", "lint", "no-debugger", APP + "bad.js", 1),
    "biome-fail": ("biome", "lint", "lint/suspicious/noDebugger", "bad.js", 1),
    "oxlint-fail": ("oxlint", "lint", "eslint(no-debugger)", "bad.js", 1),
    "prettier-fail": ("prettier", "format", "", "bad.js", 0),
    "next-fail": ("next build", "build", "", "app/page.tsx", 4),
    "esbuild-fail": ("esbuild", "build", "", "broken.js", 1),
    "webpack-fail": ("webpack", "build", "", "broken.js", 1),
    "cargo-build-fail": ("cargo build", "build", "E0425", "src/lib.rs", 2),
    "cargo-clippy-fail": ("cargo clippy", "lint", "", "src/lib.rs", 2),
    "cargo-fmt-fail": ("cargo fmt", "format", "", APP + "tests/crash.rs", 1),
    "go-build-fail": ("go build", "build", "", "cart/cart.go", 3),
    "go-vet-fail": ("go vet", "lint", "", "cmd/main.go", 5),
    "golangci-lint-fail": ("golangci-lint", "lint", "errcheck", "cmd/main.go", 5),
    "staticcheck-fail": ("staticcheck", "lint", "U1000", "cart/cart.go", 5),
    "gcc-fail": ("cc", "build", "", "t.c", 1),
    "cmake-fail": ("cc", "build", "", APP + "t.c", 1),
    "javac-fail": ("javac", "build", "", "src/main/java/Cart.java", 1),
    "mvn-broken": ("mvn", "build", "", APP + "src/main/java/Cart.java", 1),
    "gradle-broken": ("gradle", "build", "", APP + "src/main/java/Cart.java", 1),
    "dotnet-build-fail": ("dotnet build", "build", "CS0103", APP + "Class1.cs", 1),
    "dotnet-terminal-fail": ("dotnet build", "build", "CS0103", APP + "Class1.cs", 1),
    "dotnet-format-fail": ("dotnet format", "format", "WHITESPACE", APP + "Class1.cs", 1),
    "swift-build-fail": ("swift build", "build", "", APP + "Sources/Cart.swift", 3),
    "swiftlint-fail": ("swiftlint", "lint", "force_cast", APP + "Cart.swift", 3),
    "mix-compile-fail": ("mix compile", "build", "", "lib/b.ex", 1),
    "credo-fail": ("mix credo", "lint", "R", "lib/cart.ex", 1),
    "dialyzer-fail": ("mix dialyzer", "types", "no_return", "lib/cart.ex", 4),
    "rubocop-fail": ("rubocop", "lint", "Lint/UselessAssignment", "bad.rb", 1),
    "phpstan-fail": ("phpstan", "types", "", "Cart.php", 9),
    "shellcheck-fail": ("shellcheck", "lint", "SC2086", "a.sh", 2),
}


@pytest.mark.parametrize("name", FAILING)
def test_a_failing_check_is_known_by_its_shape_and_places_its_error(name):
    report = only(output(name))

    assert report.ok is False
    assert (report.tool, report.purpose, *report.failures[0][:3]) == FAILING[name]


@pytest.mark.parametrize("name", ["eslint-warnings", "cargo-clippy-warnings", "dotnet-build-pass"])
def test_warnings_are_counted_and_do_not_fail_a_check(name):
    report = only(output(name))

    assert (report.ok, report.counts.warnings, report.failures) == (True, 1, ())


def test_warnings_over_the_limit_do():
    assert only(output("eslint-too-many")).ok is False


def test_warnings_with_no_closing_line_are_no_result():
    assert only("t.c:1:5: warning: unused variable 'a' [-Wunused-variable]\n").ok is None


def test_compiled_successfully_is_not_the_end_of_a_next_build():
    assert results(" ✓ Compiled successfully\n   Linting and checking validity of types ...\n", "next build") == []


def test_hints_tell_cargo_commands_apart_in_their_order():
    text = output("cargo-build-pass") + output("cargo-build-fail")

    assert results(text, "cargo clippy", "cargo build") == [("cargo clippy", True), ("cargo build", False)]
    assert results(text, "cargo build", "cargo clippy") == [("cargo build", True), ("cargo clippy", False)]


@pytest.mark.parametrize("echo", ["", "$ ", "[lint] $ "])
def test_a_command_that_a_task_runner_echoes_tells_them_apart_too(echo):
    assert only(f"{echo}cargo clippy --all-targets\n" + output("cargo-build-pass")).tool == "cargo clippy"


def test_hints_tell_ruff_from_ty():
    assert results(output("ruff-pass") + output("ty-pass"), "ruff", "ty") == [("ruff", True), ("ty", True)]
    assert results(output("ruff-fail") + output("ty-pass"), "ruff", "ty") == [("ruff", False), ("ty", True)]
    assert results(output("ty-fail") + output("ruff-pass"), "ty", "ruff") == [("ty", False), ("ruff", True)]


def test_a_line_that_several_tools_print_needs_a_hint():
    assert results("Found 2 errors.\n") == []
    assert results("Found 2 errors.\n", "ruff") == [("ruff", False)]


def test_a_hint_for_one_tool_does_not_hide_another():
    assert results(output("golangci-lint-fail"), "go build") == [("golangci-lint", False)]


def test_bare_file_names_are_gofmt_only_where_it_could_have_printed_them():
    assert results(output("gofmt-fail")) == []
    assert results(output("gofmt-fail"), "gofmt") == [("gofmt", False)]
    assert results("=== changed ===\ncart/cart.go\n", "gofmt") == [("gofmt", None)]


@pytest.mark.parametrize(
    ("name", "hooks"),
    [
        ("pre-commit-fail", {"ruff check": False, "compile": True, "eslint": None}),
        ("prek-fail", {"ruff check": False, "compile": True, "eslint": None}),
        ("lefthook-fail", {"types": True, "lint": False}),
        ("lefthook-old", {"types": True, "lint": False}),
        ("hk-fail", {"prettier": True, "cargo-clippy": False}),
    ],
)
def test_each_hook_is_a_part(name, hooks):
    (report,) = [report for report in read_reports(output(name)) if report.parts]

    assert {part.name: part.ok for part in report.parts} == hooks


@pytest.mark.parametrize("name", ["pre-commit-fail", "prek-fail", "lefthook-fail"])
def test_what_a_hook_printed_is_read_too(name):
    assert ("ruff", False) in results(output(name))


def test_hooks_that_were_all_skipped_checked_nothing():
    assert only("eslint...............................................(no files to check)Skipped\n").ok is None


def test_turbo_reports_each_task_beside_the_tools_that_it_ran():
    reports = read_reports(output("turbo-fail"))

    assert {(report.tool, report.label, report.ok) for report in reports} == {
        ("mocha", "@app/api:test", True),
        ("mocha", "@app/web:test", False),
        ("turbo", "", False),
    }


def test_a_task_that_fails_says_nothing_of_tasks_of_another_kind():
    text = "web:build: done\nweb:lint: bad\n\n Tasks:    1 successful, 2 total\nFailed:    web#lint\n"

    assert [(report.purpose, report.ok) for report in read_reports(text)] == [("build", None), ("lint", False)]


def test_turbo_summary_alone_takes_its_purpose_from_the_command():
    text = " Tasks:    7 successful, 7 total\n"

    assert results(text) == []
    assert only(text, "turbo", Purpose.TYPES)[:3] == ("turbo", Purpose.TYPES, True)


def test_a_remark_between_cargo_commands_does_not_rename_the_next():
    text = output("cargo-build-pass") + "cargo clippy is clean\n" + output("cargo-build-fail")

    assert results(text, "cargo clippy", "cargo build") == [("cargo clippy", True), ("cargo build", False)]


def test_a_build_that_fails_after_the_tests_is_not_theirs():
    text = "test result: ok. 4 passed; 0 failed\n" + output("cargo-build-fail")

    assert results(text, "cargo test", "cargo build") == [("cargo test", True), ("cargo build", False)]
