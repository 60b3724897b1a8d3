"""`fornax review --prove`: the proof of all that differs from the branch's base, by the whole suite."""

from __future__ import annotations

from fornax_lsp.board.board import Board
from fornax_lsp.board.proofs import PROOF_SLOT, is_settled
from fornax_lsp.board.review import tree_key
from fornax_lsp.cli.experiment import terminal_control
from fornax_lsp.cli.terminal import warn
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.proof.question import of_worktree
from fornax_lsp.experiments.whole_suite import NONE_KNOWN, suites
from fornax_lsp.store import Result
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.text import one_line

NO_BASE = "there is no commit to compare with. `fornax experiment run --finding ID --prove` needs none."


def prove_worktree(board: Board, root: str) -> list[dict[str, str]]:
    """How the attempt ended, if one could be made. What came to no result is named on stderr too."""
    suite = next((each for each in suites(board, root) if each.check.purpose is Purpose.TESTS), None)
    base = board.trees.scans[root].branch.base
    if not (suite and base):
        warn(f"nothing was proven: {NO_BASE if suite else NONE_KNOWN}")
        return []
    with terminal_control() as control:
        began = board.mark(tree_key(root))
        result = conduct(of_worktree(suite.question(), base), Grants.configured(), control)
    outcome = result.outcome
    if is_settled(result.record.changes):
        board.record(
            Result(tree_key(root), PROOF_SLOT, began, outcome.headline, outcome.text, outcome=result.as_json())
        )
    if control.cancelled.is_set():
        raise KeyboardInterrupt
    if outcome.name is not Ending.COMPLETED:
        warn(f"the proof gave no result ({outcome.name}). {outcome.text}")
    board.scan(root)  # Somebody may have gone on editing meanwhile.
    return [{"command": one_line(suite.check.command, 200), "outcome": outcome.name.value, "summary": outcome.text}]
