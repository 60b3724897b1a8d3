"""A checker is described by the lines that it prints, and one reader serves them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_verifiers.output.report import Counts, Failure, Purpose, Report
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
    needs_hint: bool = False  # Nothing that it prints tells it from other tools.
    rivals: tuple[str, ...] = ()  # Tools that print the same, and take the output if they are hinted and this is not.
    unless: str = ""  # A line that shows such a rival.
    noun: str = "error"

    def reader(self) -> Reader:
        return Reader(self.read, () if self.needs_hint else self.cues, (self.tool,))

    def read(self, text: str, hints: Sequence[str]) -> Iterator[Report]:
        whole = Passage(text)
        is_hinted = self.tool in hints
        if not text or (
            not is_hinted and (set(self.rivals) & set(hints) or (self.unless and whole.first(self.unless)))
        ):
            return
        closings = [
            match for source in (*self.closings, self.shared_closing) if source for match in whole.every(source)
        ]
        start = 0
        for closing in sorted(closings, key=lambda match: match.start()):
            if closing.start() < start:
                continue
            found = self._found(Passage(text, start, closing.start()))
            if closing.re.pattern != self.shared_closing or found or (is_hinted and not set(self.rivals) & set(hints)):
                yield self._report(found, closing)
            start = closing.end()
        if found := self._found(Passage(text, start)):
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


def place(*extensions: str) -> str:
    """The start of a diagnostic in a file of one of these kinds, which tells compilers with one format apart."""
    return _PLACE % "|".join(rf"(?<=\.{extension})" for extension in extensions)
