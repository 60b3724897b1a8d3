"""Places a proof's changes in a source file: for the gutter, for a hover, and as a quiet diagnostic on a gap."""

from __future__ import annotations

from typing import Any, NamedTuple

from lsprotocol import types

from fornax_lsp.board.board import Board
from fornax_lsp.board.proof_index import StandingChange
from fornax_lsp.board.proof_text import explanation, gap_message, reply
from fornax_lsp.server.actions import DISMISS, command
from fornax_lsp.server.alignment import whole_lines
from fornax_lsp.server.diagnostics import SOURCE
from fornax_lsp.server.documents import Documents

UNTESTED = "UNTESTED"
STALE_NOTE = "*Files have changed since this proof.*"


class ProofMark(NamedTuple):
    standing: StandingChange
    range: types.Range
    first_line: types.Range


class ProofMarks:
    def __init__(self, board: Board, documents: Documents) -> None:
        self._proofs, self._documents = board.proofs, documents

    def marks(self, path: str) -> list[ProofMark]:
        """Against the editor's copy, if it has one."""
        lines = self._documents.lines(path) if path in self._proofs.files() else None
        if not lines:
            return []

        def span(first: int, last: int) -> types.Range:
            return self._documents.range(whole_lines(lines, first - 1, last - first + 1), lines)

        return [
            ProofMark(each, span(each.change.line, each.change.end_line), span(each.change.line, each.change.line))
            for each in self._proofs.in_file(path, lines)
        ]

    def diagnostics(self, path: str) -> list[types.Diagnostic]:
        return [
            types.Diagnostic(
                range=mark.first_line,
                message=gap_message(mark.standing.change),
                severity=types.DiagnosticSeverity.Information,
                code=UNTESTED,
                source=SOURCE,
                data={"id": mark.standing.id},
            )
            for mark in self.marks(path)
            if mark.standing.is_gap and not mark.standing.dismissed
        ]

    def hover(self, path: str, line: int) -> ProofMark | None:
        """Only on a change's first line: the rest of a new function belongs to the language's own server."""
        return next((mark for mark in self.marks(path) if mark.range.start.line == line), None)

    def actions(self, path: str, asked: types.Range) -> list[types.Command]:
        """For the gap on those lines. A client adds its own action for the reply."""
        within = (
            m for m in self.marks(path) if m.range.start.line <= asked.end.line and asked.start.line <= m.range.end.line
        )
        gaps = [mark.standing for mark in within if mark.standing.is_gap and not mark.standing.dismissed]
        return [command("Dismiss this untested change", DISMISS, finding=gap.id) for gap in gaps[:1]]

    def as_json(self, path: str) -> list[dict[str, Any]]:
        return [
            {"id": each.id, "range": span, "state": each.change.state, "stale": each.stale, "tests": each.change.tests}
            for each, span, _ in self.marks(path)
        ]

    def reply_to(self, id: str) -> str:
        """The request for the missing tests, if that is a proof's finding or one of its changes. Otherwise empty."""
        for proof in self._proofs.latest():
            changes = self._proofs.on_disk(proof.root)
            if id == proof.finding or any(each.id == id for each in changes):
                return reply([each.change for each in changes if not (each.stale or each.dismissed)])
        return ""

    def knows(self, id: object) -> bool:
        return any(each.id == id for proof in self._proofs.latest() for each in self._proofs.on_disk(proof.root))


def hover_text(mark: ProofMark) -> str:
    return "\n\n".join([explanation(mark.standing.change), *[STALE_NOTE] * mark.standing.stale])
