"""Markdown about a finding: its hover, its page of evidence, and the documentation of its reason."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fornax_lsp.board.finding_state import Shown, Standing
from fornax_lsp.board.markdown import code, escape, fenced, link
from fornax_lsp.board.proofs import PROOF_SLOT
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.view import when
from fornax_lsp.board.wording import DISMISSED, freshness_note, quoted
from fornax_lsp.server.actions import UNTRUSTED
from fornax_lsp.server.links import Links, href
from fornax_lsp.server.marks import Marker, Place
from fornax_lsp.store import Result
from fornax_verifiers.model.doubts import Evidence
from fornax_verifiers.model.findings import Basis, Finding, Role
from fornax_verifiers.model.reasons import REASONS

EVIDENCE_IN_HOVER, PLACES_IN_HOVER = 2, 5
STALE_REASON = "stale"
STALE_PAGE = """\
A file that this finding depends on, or another source file in the scope of its run, differs now from what was checked.
The verdict was right for the files as they were, and may be wrong for the files as they are.

Run the check again to settle it. Undoing the edit brings the verdict back."""


def hover(standing: Standing, marker: Marker, *, trusted: bool) -> str:
    finding, places = standing.finding, marker.places(standing)
    links = _links(standing, marker, places, ())
    blocks = [f"{_title(standing)} · {escape(quoted(finding))}", *map(links.add_to, _verdicts(standing))]
    for role, title in ((Role.FAILURE, "Failing"), (Role.EDIT, "Edited")):
        if listed := [_place(place) for place in places if place.role is role]:
            rest = [f"{len(listed) - PLACES_IN_HOVER} more"] * (len(listed) > PLACES_IN_HOVER)
            blocks.append(f"{title}: {', '.join([*listed[:PLACES_IN_HOVER], *rest])}")
    experiments = [shown for shown in standing.results if not shown.result.is_rerun]
    blocks += [links.add_to(f"**Experiment:** {_result_line(shown)}") for shown in experiments]
    for piece in finding.evidence[:EVIDENCE_IN_HOVER]:
        blocks += [links.add_to(escape(piece.summary)), _excerpt(piece)]
    return _joined([*blocks, UNTRUSTED * bool(finding.check and not trusted), _provenance(standing)])


def evidence_page(
    standing: Standing, marker: Marker, results: Sequence[Result], diff_uri: Callable[[Result, str], str | None]
) -> str:
    """`results` are the finding's own from the store, which hold their reports and diffs."""
    finding, places = standing.finding, marker.places(standing)
    links = _links(standing, marker, places, results)
    said = link("in the conversation", href(marker.claim(standing)))
    blocks = [f"# {escape(quoted(finding, 200))}", f"{_title(standing)} · {said}"]
    blocks += map(links.add_to, _verdicts(standing))
    failures = [place for place in places if place.role is Role.FAILURE]
    blocks.append("\n".join(f"- {_place(place)} {links.add_to(escape(place.note))}" for place in failures))
    stored = {result.slot: result for result in results}
    for shown in reversed(standing.results):
        result = stored.get(shown.result.slot, shown.result)
        diffs = [link(code(diff.path), uri) for diff in result.diffs if (uri := diff_uri(result, diff.path))]
        blocks += [
            f"## {result_name(result)}{when(result.began, ' · ')}",
            links.add_to(_result_line(shown)),
            f"Open the diff of {', '.join(diffs)}." * bool(diffs),
            links.add_to(result.report),
        ]
    blocks.append("## Evidence in the transcript")
    for piece in standing.recorded.evidence:
        recorded = link(f"line {piece.origin.line}", href(marker.evidence(standing.thread, piece.origin, raw=True)))
        blocks += [f"{links.add_to(escape(piece.summary))} ({recorded})", _excerpt(piece)]
    if not standing.recorded.evidence:
        blocks.append("Nothing in the transcript bears on this claim.")
    if edits := [place for place in places if place.role is not Role.FAILURE]:
        blocks += ["## The agent's edits", "\n".join(f"- {_place(place)}" for place in edits)]
    blocks += ["## About this verdict", REASONS.get(finding.reason, ""), _provenance(standing)]
    return _joined(blocks) + "\n"


def reason_page(reason: str) -> str:
    explanation = STALE_PAGE if reason == STALE_REASON else REASONS.get(reason, "This reason is not documented.")
    return f"# {code(reason)}\n\n{explanation}\n"


def result_name(result: Result) -> str:
    return "Re-run" if result.is_rerun else "Proof" if result.slot == PROOF_SLOT else "Experiment"


def _links(standing: Standing, marker: Marker, places: Sequence[Place], results: Sequence[Result]) -> Links:
    thread, check = standing.thread, standing.finding.check
    known = {
        failure.name: marker.line(failure.path, failure, failure.line)
        for result in results or [shown.result for shown in standing.results]
        for failure in result.failures
        if failure.name and failure.path
    }
    for failure in check.failures if check else ():
        named = (place for place in places if failure.name and f"{place.note}: ".startswith(f"{failure.name}: "))
        if (place := next(named, None)) and place.location:
            known[failure.name] = place.location
    return Links(marker.documents, thread.root, [check.cwd if check else "", thread.session.cwd], known)


def _place(place: Place) -> str:
    return link(code(place.label), href(place.location)) if place.location else code(place.label)


def _title(standing: Standing) -> str:
    """A verdict that is history has no mark, which would speak of the present."""
    if standing.stands:
        return f"**{MARKS[standing.code]} {standing.code.capitalize()}**"
    return f"**{'Dismissed' if standing.dismissed else 'Superseded'}**, {standing.finding.verdict.lower()} at the time"


def _verdicts(standing: Standing) -> list[str]:
    finding, note = standing.finding, escape(freshness_note(standing))
    if finding.basis is Basis.REPRODUCED:
        verdicts = [_verdict("Run by Fornax", finding), _verdict("In the transcript", standing.recorded)]
    else:
        verdicts = [_verdict("When it was said", finding) if standing.changed else escape(finding.rationale)]
    blocks = [note, *verdicts] if standing.changed else [*verdicts, note]
    return [*blocks, DISMISSED * standing.dismissed]


def _verdict(source: str, finding: Finding) -> str:
    return f"{source}, {finding.verdict.lower()}: {escape(finding.rationale)}"


def _excerpt(piece: Evidence) -> str:
    return fenced(piece.excerpt) if piece.excerpt.strip() else ""


def _result_line(shown: Shown) -> str:
    stale = " **The files have changed since.**" if shown.stale else ""
    return escape(shown.result.summary or shown.result.headline) + stale


def _provenance(standing: Standing) -> str:
    finding = standing.finding
    said = f"Said by {escape(standing.thread.session.agent)}{when(finding.origin.time, ' on ')}"
    return f"{said} · {finding.basis} · {code(finding.reason)}"


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, (block.strip("\n") for block in blocks)))
