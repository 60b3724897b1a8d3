"""What each kind of check prints when it fails, to tell whether a filter would have let that through."""

from __future__ import annotations

import re

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.checks import CheckCall
from fornax_verifiers.shell.filters import Filter

# Any one line of a tool's is enough, since it prints them all.
GO_TEST = ("FAIL\texample.com/shop\t0.01s", "--- FAIL: TestCart (0.00s)", "FAIL")
CARGO = ("error: could not compile `shop` (lib) due to 1 previous error",)
HOOKS = ("ruff.......................Failed",)
GO = ("./cart.go:12:3: undefined: total",)
LINES = {
    **dict.fromkeys(("go test", "gotestsum"), GO_TEST),
    **dict.fromkeys(("cargo build", "cargo check", "cargo clippy"), CARGO),
    **dict.fromkeys(("pre-commit", "prek"), HOOKS),
    **dict.fromkeys(("go build", "go vet", "golangci-lint", "staticcheck"), GO),
    "cargo test": ("test result: FAILED. 1 passed; 1 failed; 0 ignored", "test cart::total ... FAILED"),
    "dotnet test": ("Failed!  - Failed:     1, Passed:     1, Skipped:     0", "  Failed Cart.Total [1 ms]"),
    "dotnet build": ("Cart.cs(1,19): error CS1002: ; expected", "Build FAILED.", "    1 Error(s)"),
    "pytest": ("FAILED tests/test_cart.py::test_total - assert 1 == 2", "1 failed, 1 passed in 0.10s"),
    # These never say "error".
    **dict.fromkeys(("black", "ruff format"), ("1 file would be reformatted",)),
    **dict.fromkeys(("cargo fmt", "rustfmt"), ("Diff in src/cart.rs:1:",)),
    **dict.fromkeys(("gofmt", "gofumpt", "goimports"), ("cart.go",)),
    **dict.fromkeys(("pdflatex", "xelatex", "lualatex", "latexmk"), ("! Undefined control sequence.",)),
    "flake8": ("cart.py:1:1: F401 'os' imported but unused",),
    "isort": ("ERROR: cart.py Imports are incorrectly sorted and/or formatted.",),
    "mix credo": ("12 mods/funs, found 1 code readability issue.",),
    "mix format": ("** (Mix) mix format failed due to --check-formatted.",),
    "prettier": ("[warn] Code style issues found in the above file. Run Prettier with --write to fix.",),
    "pylint": ("cart.py:1:0: W0611: Unused import os (unused-import)",),
    "rubocop": ("1 file inspected, 1 offense detected",),
    "shellcheck": ("In cart.sh line 2:",),
    "tsc": ("src/cart.ts(1,1): error TS2322: Type 'string' is not assignable",),
}
IDLE = re.compile(r"(?i)^\W*$|pass|skip|warn|\bok\b|no test|compiling|checking|download|deprecat|info|note")
OF_ANY_TESTS = ("1 failed", "FAIL  src/cart.test.ts")
OF_ANY_CHECKER = ("src/cart:1:1: error: not allowed",)


def shows_failures(filters: tuple[Filter, ...], check: CheckCall) -> bool:
    tests = check.tool.purposes[:1] == (Purpose.TESTS,)
    lines = LINES.get(check.name) or (OF_ANY_TESTS + GO_TEST[:1] if tests else OF_ANY_CHECKER)
    if check.rewrites and check.tool.checks_with:  # It formats, and can fail only on a file that it cannot parse.
        lines = OF_ANY_CHECKER
    if check.name == "cargo test" and not tests:  # With `--no-run`, it only builds.
        lines = CARGO
    # A checker's complaints name their files and rules, so leaving out any but idle lines may leave them all out.
    if not tests and not all(IDLE.search(way) for each in filters if each.inverted for way in each.ways):
        return False
    return any(all(each.passes(line) for each in filters) for line in lines)
