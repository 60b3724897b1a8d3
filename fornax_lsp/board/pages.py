"""Markdown about a finding: its hover, its page of evidence, and the documentation of its reason."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.finding_state import Shown, Standing
from fornax_lsp.board.markdown import code, escape, fenced
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.view import when
from fornax_lsp.board.wording import DISMISSED, freshness_note, quoted, shown_path
from fornax_lsp.store import Result
from fornax_verifiers.model.doubts import Evidence
from fornax_verifiers.model.findings import Basis, Finding
from fornax_verifiers.model.reasons import REASONS

EVIDENCE_IN_HOVER = 2
STALE_REASON = "stale"
STALE_PAGE = """\
A file that this finding depends on, or another source file in the scope of its run, differs now from what was checked.
The verdict was right for the files as they were, and may be wrong for the files as they are.

Run the check again to settle it. Undoing the edit brings the verdict back."""


def hover(standing: Standing) -> str:
    finding = standing.finding
    blocks = [f"{_title(standing)} · {escape(quoted(finding))}", *_verdicts(standing)]
    for piece in finding.evidence[:EVIDENCE_IN_HOVER]:
        blocks += _evidence(piece)
    blocks += [f"**Experiment:** {_result_line(shown)}" for shown in standing.results if not shown.result.verdict]
    return "\n\n".join([*blocks, _provenance(standing)])


def evidence_page(standing: Standing, results: Sequence[Result]) -> str:
    """`results` are the finding's own from the store, which hold their reports."""
    finding, thread = standing.finding, standing.thread
    blocks = [f"# {escape(quoted(finding, 200))}", _title(standing), *_verdicts(standing)]
    reports = {result.slot: result.report for result in results}
    for shown in reversed(standing.results):
        title = "Re-run" if shown.result.verdict else "Experiment"
        blocks += [
            f"## {title}{when(shown.result.began, ' · ')}",
            _result_line(shown),
            reports.get(shown.result.slot, ""),
        ]
    blocks.append("## Evidence")
    for piece in finding.evidence:
        blocks += [*_evidence(piece), f"Line {piece.origin.line} of {code(piece.origin.source or thread.path)}"]
    if not finding.evidence:
        blocks.append("Nothing in the transcript bears on this claim.")
    if files := dict.fromkeys(shown_path(standing, thread.resolve(each.path)) for each in finding.depends_on):
        blocks += ["## Depends on", "\n".join(f"- {code(path)}" for path in files)]
    blocks += ["## About this verdict", REASONS.get(finding.reason, ""), _provenance(standing)]
    return "\n\n".join(filter(None, (block.strip("\n") for block in blocks))) + "\n"


def reason_page(reason: str) -> str:
    explanation = STALE_PAGE if reason == STALE_REASON else REASONS.get(reason, "This reason is not documented.")
    return f"# {code(reason)}\n\n{explanation}\n"


def _title(standing: Standing) -> str:
    return f"**{MARKS[standing.code]} {standing.code.capitalize()}**"


def _verdicts(standing: Standing) -> list[str]:
    finding, note = standing.finding, escape(freshness_note(standing))
    if finding.basis is Basis.REPRODUCED:
        verdicts = [_verdict("Re-run by Fornax", finding), _verdict("In the transcript", standing.recorded)]
    else:
        verdicts = [_verdict("When it was said", finding) if standing.changed else escape(finding.rationale)]
    blocks = [note, *verdicts] if standing.changed else [*verdicts, note]
    return list(filter(None, [*blocks, DISMISSED * standing.dismissed]))


def _verdict(source: str, finding: Finding) -> str:
    return f"{source}, {finding.verdict.lower()}: {escape(finding.rationale)}"


def _evidence(piece: Evidence) -> list[str]:
    return [escape(piece.summary), fenced(piece.excerpt)] if piece.excerpt.strip() else [escape(piece.summary)]


def _result_line(shown: Shown) -> str:
    stale = " The files have changed since." if shown.stale else ""
    return escape(shown.result.summary or shown.result.headline) + stale


def _provenance(standing: Standing) -> str:
    finding = standing.finding
    said = f"Said by {escape(standing.thread.session.agent)}{when(finding.origin.time, ' on ')}"
    return f"{said} · {finding.basis} · {code(finding.reason)}"
