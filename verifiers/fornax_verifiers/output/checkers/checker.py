"""A checker is described by the lines that it prints, and one reader serves them all."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_verifiers.model.report import Counts, Failure, Purpose, Report
from fornax_verifiers.output.results import N, diagnostic, distinct, plural
from fornax_verifiers.output.scan import Match, Passage, Reader

# The start of most diagnostics: "src/a.c:3:5: ". The column is optional.
_PLACE = r"^(?P<path>(?:[A-Z]:)?[^\s:][^\n:]{0,400}+)(?:%s):(?P<line>" + N + r")(?::\d++)?: "


class Checker(NamedTuple):
    """Patterns for a tool's output.

    A finding may have the groups `path`, `line`, `rule`, `message` and `warning`, which matches only if it is one.
    A closing line may have `errors` and `warnings`, which are counts, and `failed`. It is a pass if neither `errors`
    nor `failed` says otherwise.
    """

    tool: str
    purpose: Purpose
    cues: tuple[str, ...]
    findings: tuple[str, ...] = ()
    closings: tuple[str, ...] = ()
    file_heading: str = ""  # For tools that name a file once, above its findings.
    shared_closing: str = ""  # A closing line that other tools print too: it needs a finding above it, or a hint.
    # Findings with no closing line below them may be another tool's. Without a hint, these decide.
    rivals: tuple[str, ...] = ()  # Tools that take them if hinted.
    unless: str = ""  # A line that shows a rival.
    requires: str = ""  # A line that shows this tool.
    runner: str = ""  # The test runner that builds with it first, and so fails with it.
    noun: str = "error"

    def reader(self) -> Reader:
        return Reader(self.read, self.cues, (self.tool,))

    def read(self, text: str, hints: Sequence[str]) -> Iterator[Report]:
        for report in self._runs(Passage(text), hints):
            yield report
            if report.ok is False and self.runner in hints and (report.closed or self.tool not in hints):
                yield broken_tests(self.runner, report)

    def _runs(self, whole: Passage, hints: Sequence[str]) -> Iterator[Report]:
        is_hinted = self.tool in hints
        shows_rival = bool(self.unless and whole.first(self.unless))
        has_rival = shows_rival or any(rival in hints for rival in self.rivals)
        sources = filter(None, (*self.closings, "" if shows_rival else self.shared_closing))
        start = 0
        for closing in sorted(
            (match for source in sources for match in whole.every(source)), key=lambda match: match.start()
        ):
            if closing.start() < start:
                continue
            # A closing line may itself say where the error is.
            found = self._found(Passage(whole.text, start, closing.end()))
            if closing.re.pattern != self.shared_closing or found or (is_hinted and not has_rival):
                yield self._report(found, closing)
            start = closing.end()
        is_own = is_hinted or not (has_rival or (self.requires and not whole.first(self.requires)))
        if is_own and (found := self._found(Passage(whole.text, start))):
            yield self._report(found, None)

    def _found(self, passage: Passage) -> list[tuple[Match, Failure]]:
        if not self.file_heading:
            return [(match, diagnostic(match)) for source in self.findings for match in passage.every(source)]
        files = [("", passage.until(self.file_heading))]
        files += [(heading[1], below) for heading, below in passage.under(self.file_heading)]
        return [
            (match, diagnostic(match)._replace(path=path))
            for path, below in files
            for source in self.findings
            for match in below.every(source)
        ]

    def _report(self, found: list[tuple[Match, Failure]], closing: Match | None) -> Report:
        errors = distinct(failure for match, failure in found if not match.groupdict().get("warning"))
        warnings = distinct(failure for match, failure in found if match.groupdict().get("warning"))
        said = closing.groupdict() if closing else {}
        failed = bool(said.get("failed") or int(said.get("errors") or 0)) if closing else bool(errors)
        if closing and errors and said.get("errors", "") is None and closing.end() >= len(closing.string) - 1:
            failed = True  # The count of errors follows this line, and was cut off.
        counts = Counts(
            failed=int(said.get("errors") or len(errors) * failed), warnings=int(said.get("warnings") or len(warnings))
        )
        return checker_report(
            self.tool,
            self.purpose,
            False if failed else True if closing else None,
            counts,
            errors if failed else (),
            closing.span() if closing else max(match.span() for match, _ in found),
            closed=closing is not None,
            noun=self.noun,
        )


def checker_report(
    tool: str,
    purpose: Purpose,
    ok: bool | None,
    counts: Counts,
    failures: tuple[Failure, ...],
    span: tuple[int, int],
    *,
    closed: bool = True,
    noun: str = "error",
) -> Report:
    figures = [plural(number, word) for number, word in ((counts.failed, noun), (counts.warnings, "warning")) if number]
    if ok is False and not counts.failed:
        figures.insert(0, "failed")
    summary = ", ".join(figures) or ("no problems" if ok else "no summary seen")
    return Report(tool, purpose, ok, summary, counts, failures=failures, closed=closed, span=span)


def broken_tests(runner: str, build: Report) -> Report:
    summary = f"the tests did not compile ({build.summary})"
    return build._replace(tool=runner, purpose=Purpose.TESTS, summary=summary, counts=None, broken=True)


def place(*extensions: str) -> str:
    """The start of a diagnostic in a file of one of these kinds, which tells compilers with one format apart."""
    return _PLACE % "|".join(rf"(?<=\.{extension})" for extension in extensions)
