"""One finding in a terminal. Every command shows it the same way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime

from fornax_lsp.board.receipt import MARKS, STALE
from fornax_lsp.cli.terminal import paint, say, shown_path
from fornax_verifiers.model.findings import Finding, Verdict
from fornax_verifiers.text import one_line
from fornax_watchers.transcripts import Problem

COLOURS: dict[str, str] = {
    Verdict.CONTRADICTED: "red",
    Verdict.REVIEW: "yellow",
    Verdict.UNVERIFIED: "blue",
    STALE: "cyan",
    Verdict.UNAVAILABLE: "dim",
    Verdict.VERIFIED: "green",
}
_MARGIN = 16  # The longest badge and two spaces.
_FLAG = "  ← needs attention"  # In words too, since a pipe has no colour.
_PROBLEMS_SHOWN = 5
_NO_TIME = "(no time recorded)"


def print_finding(finding: Finding, code: str = "", *, notes: Iterable[str] = (), footer: Iterable[str] = ()) -> None:
    """`code` is what it stands as now, if that is not its verdict."""
    code = code or finding.verdict
    weight = ["bold"] if finding.attention else []
    colour = COLOURS[code] if finding.attention or code in (Verdict.VERIFIED, STALE) else "dim"
    lead = paint(f"{MARKS[code]} {code}".ljust(_MARGIN), *weight, colour)
    say(f"“{one_line(finding.text, 300)}”{_FLAG * finding.attention}", *weight, indent=_MARGIN, lead=lead)
    for sentence in filter(None, (finding.rationale, *notes)):
        say(one_line(sentence, 1000), indent=_MARGIN)
    # The rationale of a true claim is its whole receipt.
    for evidence in finding.evidence if finding.verdict is not Verdict.VERIFIED else ():
        say(
            f"{place(evidence.origin.line, evidence.origin.source)}: {one_line(evidence.summary)}",
            "dim",
            indent=_MARGIN,
        )
    for failure in [each for each in finding.depends_on if each.note and code == Verdict.CONTRADICTED][:3]:
        location = shown_path(failure.path) + (f":{failure.line}" if failure.line else "")
        say(f"{location}: {one_line(failure.note)}", "dim", indent=_MARGIN)
    for line in footer:
        say(line, "dim", indent=_MARGIN)


def print_heading(agent: str, path: str) -> None:
    print(paint(shown_path(path), "bold"), paint(f"· {agent}", "dim"))


def print_problems(problems: Sequence[Problem]) -> None:
    lead = paint("unreadable".ljust(_MARGIN), "yellow")
    for problem in problems[:_PROBLEMS_SHOWN]:
        say(f"{place(problem.line, problem.path)}: {one_line(problem.message, 300)}", indent=_MARGIN, lead=lead)
    if len(problems) > _PROBLEMS_SHOWN:
        say(f"and {len(problems) - _PROBLEMS_SHOWN:,} more; `check --format json` lists them", "dim", indent=_MARGIN)


def place(line: int, other_file: str = "") -> str:
    return f"{shown_path(other_file)}:{line}" if other_file else f"line {line}"


def local_time(seconds: float) -> str:
    try:
        return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M:%S") if seconds else _NO_TIME
    except (OverflowError, OSError, ValueError):
        return _NO_TIME
