"""Shows a proof's answers as they arrive, until its stored result takes their place."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from fornax_lsp.board.proof_index import Proof
from fornax_lsp.board.proofs import ProvenChange
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.questions import Question
from fornax_lsp.server.interfaces import Host


class ArrivingProof:
    """Any experiment may run within it. Only a proof has changes to show."""

    def __init__(self, host: Host, question: Question) -> None:
        self._host, self._root, self._finding = host, question.setting.tree.root, question.claim
        self._has_shown = self._is_over = False

    def __enter__(self) -> ArrivingProof:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over = True
        proofs = self._host.board.proofs
        shown = proofs.files()
        if self._has_shown and proofs.end(self._root, self._finding):
            self._host.refresh_files(shown | proofs.files())

    def watch(self, control: Control, began: float) -> None:
        loop = asyncio.get_running_loop()

        def from_thread(changes: Sequence[ProvenChange]) -> None:
            loop.call_soon_threadsafe(self._show, Proof(self._root, self._finding, began, tuple(changes)))

        control.on_changes = from_thread

    def _show(self, proof: Proof) -> None:
        if not self._is_over:
            self._has_shown, proofs = True, self._host.board.proofs
            shown = proofs.files()
            proofs.show_under_way(proof)
            self._host.refresh_files(shown | proofs.files())
