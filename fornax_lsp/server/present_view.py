"""A conversation's view with the present added: what is still open from turns that it has dropped, and re-runs."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.markdown import escape
from fornax_lsp.board.receipt import receipt_footer
from fornax_lsp.board.view import Span, when
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Basis, Finding, Turn, Verdict
from fornax_verifiers.text import one_line

MOST_EARLIER = 50


class PresentView:
    """`alarms` are the conversation's findings that have attention."""

    def __init__(self, board: Board, thread: Thread, alarms: Sequence[Standing]) -> None:
        self.recorded = view = thread.view()
        self._claims: dict[str, Span] = {}
        self._calls: dict[Origin, Span] = {}
        self.lines = view.lines[:1]
        earlier = [standing.recorded for standing in alarms if view.claim(standing.recorded) is None][:MOST_EARLIER]
        if earlier:
            self.lines += ["", "## Still open from earlier turns"]
            for finding in sorted(earlier, key=lambda finding: (finding.origin, finding.span)):
                self._add(finding)
        self._shift = len(self.lines) - 1
        self.lines += view.lines[1:]
        for line, turn in view.receipts.items():
            standings = list(filter(None, (board.standing(finding.id, thread) for finding in turn.findings)))
            if any(standing.finding.basis is Basis.REPRODUCED for standing in standings):
                self.lines[line + self._shift] = f"**Receipt, re-run:** {receipt_footer(turn_now(turn, standings))}."
        self.claims = [*self._claims, *view.claims]
        self.text = view.text if self.lines == view.lines else "\n".join(self.lines)

    def claim(self, finding: Finding) -> Span | None:
        return self._claims.get(finding.id) or self._shifted(self.recorded.claim(finding))

    def call(self, origin: Origin) -> Span | None:
        return self._shifted(self.recorded.call(origin)) or self._calls.get(origin)

    def _add(self, finding: Finding) -> None:
        self.lines.append("")
        for piece in finding.evidence[:1]:
            self._calls[piece.origin] = self._add_line("- ", piece.summary)
            self.lines.append("")
        self._claims[finding.id] = self._add_line(f"*Said{when(finding.origin.time, ' on ')}:* ", finding.text)

    def _add_line(self, lead: str, words: str) -> Span:
        self.lines.append(lead + escape(one_line(words, 400)))
        return Span(len(self.lines) - 1, len(lead), len(self.lines) - 1, len(self.lines[-1]))

    def _shifted(self, span: Span | None) -> Span | None:
        return span and span._replace(line=span.line + self._shift, end_line=span.end_line + self._shift)


def turn_now(turn: Turn, standings: Sequence[Standing]) -> Turn:
    """With the verdicts of its re-runs. A re-run that passes on the files as they are has checked its changes."""
    findings = {standing.finding.id: standing.finding for standing in standings}
    is_checked = any(
        standing.finding.basis is Basis.REPRODUCED and standing.code == Verdict.VERIFIED and not standing.failing
        for standing in standings
    )
    now = tuple(findings.get(finding.id, finding) for finding in turn.findings)
    return turn._replace(findings=now, unchecked=() if is_checked else turn.unchecked)
