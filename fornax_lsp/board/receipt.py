"""The receipt for a turn, in the words that the view, the command line and the stop hook share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType

from fornax_lsp.board.markdown import code, escape
from fornax_verifiers.model.findings import Finding, Turn, Verdict
from fornax_verifiers.text import one_line

STALE = "STALE"
# From worst to best.
MARKS: dict[str, str] = {
    Verdict.CONTRADICTED: "✕",
    Verdict.REVIEW: "!",
    Verdict.UNVERIFIED: "?",
    STALE: "↻",
    Verdict.UNAVAILABLE: "—",
    Verdict.VERIFIED: "✓",
}
UNCHECKED = "Changed since the last passing check"
WEAKENED = "Checks changed"
AS_RECORDED: Mapping[str, str] = MappingProxyType({})
NAMES_SHOWN = 8


def receipt_line(turn: Turn, codes: Mapping[str, str] = AS_RECORDED) -> str:
    """One line, or "" if there is nothing to say. `codes` overrides recorded verdicts, by the finding's id."""
    parts = [tally(shown for shown, _ in _claims(turn, codes))]
    if turn.unchecked:
        what = one_line(turn.unchecked[0]) if len(turn.unchecked) == 1 else f"{len(turn.unchecked)} source files"
        parts.append(f"{what} changed since the last passing check")
    if turn.weakened:
        parts.append(f"{WEAKENED.lower()}: {listed(turn.weakened, one_line, 2)}")
    return " · ".join(filter(None, parts))


def receipt_text(turn: Turn, codes: Mapping[str, str] = AS_RECORDED) -> list[str]:
    claims = [f"{MARKS[shown]} {shown.lower()}: {one_line(claim.text)}" for shown, claim in _claims(turn, codes)]
    return claims + _notes(turn, one_line, one_line)


def receipt_markdown(turn: Turn, codes: Mapping[str, str] = AS_RECORDED) -> str:
    """A list that fits a pull request."""
    claims = [
        f"{MARKS[shown]} **{shown.capitalize()}**: “{escape(claim.text)}” — {escape(claim.rationale)}"
        for shown, claim in _claims(turn, codes)
    ]
    return "\n".join(f"- {item}" for item in claims + _notes(turn, code, escape))


def receipt_footer(turn: Turn) -> str:
    """Markdown for the end of a turn whose claims stand just above, so it only counts them."""
    parts = [tally(finding.verdict for finding in turn.findings), *_notes(turn, code, escape)]
    return ". ".join(filter(None, parts))


def tally(codes: Iterable[str]) -> str:
    counts = Counter(codes)
    return ", ".join(count_of(shown, counts[shown]) for shown in MARKS if counts[shown])


def count_of(shown: str, count: int) -> str:
    return f"{count} {'to review' if shown == Verdict.REVIEW else shown.lower()}"


def listed(names: Sequence[str], show: Callable[[str], str], most: int = NAMES_SHOWN) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(show, names[:most])) + more


def _claims(turn: Turn, codes: Mapping[str, str]) -> list[tuple[str, Finding]]:
    claims = [(codes.get(finding.id, finding.verdict), finding) for finding in turn.findings]
    return sorted(claims, key=lambda claim: list(MARKS).index(claim[0]))


def _notes(turn: Turn, show_path: Callable[[str], str], show_test: Callable[[str], str]) -> list[str]:
    notes = ((UNCHECKED, turn.unchecked, show_path), (WEAKENED, turn.weakened, show_test))
    return [f"{title}: {listed(names, show)}" for title, names, show in notes if names]
