"""Go's compiler, vet, formatter and linters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Purpose, Report
from fornax_verifiers.output.checkers.checker import Checker, checker_report, place
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import N, diagnostic, distinct
from fornax_verifiers.output.runners.go import COMPILE_ERROR
from fornax_verifiers.output.scan import Passage, Reader

_LINTER = r" \((?P<rule>[a-z][a-zA-Z\d_]++|[A-Z]{1,2}\d{4})\)$"
_ONLY_VET = (
    r" format %|^call of |arg list ends|(?:passes|copies) lock|^unreachable code|^struct field|^self-assignment"
    r"|^result of |cancel function|unkeyed fields|^loop variable|formatting directive|^non-constant format"
)


def read_go_build(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """The compiler and vet print the same, and `go test` prints both."""
    whole = Passage(text)
    hinted = [hint for hint in hints if hint in ("go build", "go vet")]
    if not hinted and (
        "go test" in hints
        or whole.has("[build failed]", "[setup failed]", "=== Errors")
        or not whole.first(r"^# [\w\[]\S*+$")
    ):
        return
    found = [match for match in whole.every(COMPILE_ERROR) if not pattern(_LINTER).search(match[0])]
    # Errors under "# pkg [pkg.test]" are in the build of the tests, which `go build` does not make.
    if not found or (whole.has(".test]\n") and "go vet" not in hinted and "go test" in hints):
        return
    is_vet = (
        hinted == ["go vet"]
        or whole.first(r"^(?:vet: |# \[)")
        or all(match["path"].endswith("_test.go") or pattern(_ONLY_VET).search(match["message"]) for match in found)
    )
    tool, purpose = ("go vet", Purpose.LINT) if is_vet else ("go build", Purpose.BUILD)
    errors = distinct(map(diagnostic, found))
    yield checker_report(tool, purpose, False, Counts(failed=len(errors)), errors, found[-1].span(), closed=False)


def read_gofmt(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """Other commands print bare file names too. They are gofmt's at the top, or under a heading that names it."""
    files = Passage(text).above(r"^(diff (?:-u )?\S++ )?(?P<path>[^\s:]++(?<=\.go))$")
    if files:
        first, above = files[0]
        heading = text[above.start : above.end].rstrip().rpartition("\n")[2]
        is_own = bool(first[1]) or not heading or "fmt" in heading
        failures = distinct(diagnostic(match) for match, _ in files) if is_own else ()
        yield checker_report(
            "gofmt",
            Purpose.FORMAT,
            False if is_own else None,
            Counts(failed=len(failures)),
            failures,
            first.span(),
            closed=False,
            noun="unformatted file",
        )


_CHECKERS = (
    Checker(
        "golangci-lint",
        Purpose.LINT,
        ("0 issues.", "issues:", "issue:", "….go:… (…", "level=error"),
        findings=(place("go") + r"(?P<message>.+) \((?P<rule>[a-z][a-z\d_]++)\)$",),
        closings=(
            r"^0 issues\.$",
            r'^(?P<failed>level=error msg="Running error).*',
            rf"^(?P<errors>{N}) issues?:(?=\n\* )",
        ),
        # `grep -n` prints the same but for the column.
        requires=r"\.go:\d++:\d++: ",
        rivals=("go build", "go vet"),
        noun="issue",
    ),
    Checker(
        "staticcheck",
        Purpose.LINT,
        ("….go:… (S…", "….go:… (U1…", "….go:… (QF…"),
        findings=(place("go") + r"(?P<message>.+) \((?P<rule>[A-Z]{1,2}\d{4})\)$",),
    ),
)

READERS = (
    Reader(read_go_build, ("….go:…",)),
    Reader(read_gofmt, (), ("gofmt", "gofumpt", "goimports")),
    *(checker.reader() for checker in _CHECKERS),
)
