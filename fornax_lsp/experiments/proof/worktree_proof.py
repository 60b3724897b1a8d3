"""The proof of a whole worktree, which needs no claim: by which suite, against which commit, and how it is kept."""

from __future__ import annotations

from typing import NamedTuple

from fornax_lsp import store
from fornax_lsp.board.board import Board
from fornax_lsp.board.proofs import PROOF_SLOT, is_settled
from fornax_lsp.board.review import item_id
from fornax_lsp.experiments.offers import Action
from fornax_lsp.experiments.proof.question import of_worktree
from fornax_lsp.experiments.questions import Question
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.whole_suite import Suite, suites
from fornax_verifiers.model.report import Purpose


class WorktreeProof(NamedTuple):
    """The editor runs it as it does a finding's errand."""

    suite: Suite
    base: str  # Empty without a commit.

    @classmethod
    def of(cls, board: Board, root: str) -> WorktreeProof | None:
        """None if no command is known that runs its tests."""
        suite = next((each for each in suites(board, root) if each.check.purpose is Purpose.TESTS), None)
        return cls(suite, board.trees.scans[root].branch.base) if suite else None

    @property
    def action(self) -> Action:
        return Action.PROVE

    @property
    def finding(self) -> str:
        return self.suite.finding

    def slot(self, _: Question) -> str:
        return PROOF_SLOT

    def identity(self, _: Question) -> str:
        return item_id(self.finding, PROOF_SLOT)

    def question(self) -> Question:
        return of_worktree(self.suite.question(), self.base)._replace(claim=self.finding)

    def keep(self, board: Board, result: Result, began: float) -> None:
        if is_settled(result.record.changes):
            said = result.outcome.headline, result.outcome.text
            board.record(store.Result(self.finding, PROOF_SLOT, began, *said, outcome=result.as_json()))
