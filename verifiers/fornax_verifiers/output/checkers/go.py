"""Go's compiler, vet, formatter and linters."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.output.checkers.checker import Checker, checker_report, place
from fornax_verifiers.output.report import Counts, Purpose, Report
from fornax_verifiers.output.results import N, diagnostic, distinct
from fornax_verifiers.output.runners.go import COMPILE_ERROR
from fornax_verifiers.output.scan import Passage, Reader, pattern

_LINTER = r" \((?P<rule>[a-z][a-zA-Z\d_]++|[A-Z]{1,2}\d{4})\)$"


def read_go_build(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """The compiler and vet print the same, and `go test` prints both."""
    whole = Passage(text)
    hinted = [hint for hint in hints if hint in ("go build", "go vet")]
    if not hinted and (
        whole.has("[build failed]", "[setup failed]", "=== Errors") or not whole.first(r"^# [\w\[]\S*+$")
    ):
        return
    found = [match for match in whole.every(COMPILE_ERROR) if not pattern(_LINTER).search(match[0])]
    # Errors under "# pkg [pkg.test]" are in the build of the tests, which `go build` does not make.
    if not found or (whole.has(".test]\n") and "go vet" not in hinted and whole.has("[build failed]")):
        return
    is_vet = hinted == ["go vet"] or whole.has("\nvet: ", "\n# [") or text.startswith("vet: ")
    tool, purpose = ("go vet", Purpose.LINT) if is_vet else ("go build", Purpose.BUILD)
    errors = distinct(map(diagnostic, found))
    yield checker_report(tool, purpose, False, Counts(failed=len(errors)), errors, found[-1].span(), closed=False)


_CHECKERS = (
    Checker(
        "golangci-lint",
        Purpose.LINT,
        (" issues.", " issues:", ".go:"),
        findings=(place("go") + r"(?P<message>.+) \((?P<rule>[a-z][a-z\d_]++)\)$",),
        closings=(r"^0 issues\.$", rf"^(?P<errors>{N}) issues?:(?=\n\* )"),
        # `grep -n` prints the same but for the column.
        unless=r"\A(?![\s\S]*?(?:^\d++ issues?[.:]$|\.go:\d++:\d++: ))",
        rivals=("go build", "go vet"),
        noun="issue",
    ),
    Checker(
        "staticcheck",
        Purpose.LINT,
        (" (SA", " (ST", " (S1", " (U1"),
        findings=(place("go") + r"(?P<message>.+) \((?P<rule>[A-Z]{1,2}\d{4})\)$",),
    ),
    Checker(
        "gofmt",
        Purpose.FORMAT,
        (),
        findings=(r"^(?:diff (?:-u )?\S++ )?(?P<path>[^\s:]++(?<=\.go))$",),
        needs_hint=True,
        noun="unformatted file",
    ),
)

READERS = (Reader(read_go_build, (".go:",)), *(checker.reader() for checker in _CHECKERS))
