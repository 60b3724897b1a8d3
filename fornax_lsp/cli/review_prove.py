"""`fornax review --prove`: the proof of all that differs from the branch's base, by the whole suite."""

from __future__ import annotations

from fornax_lsp.board.board import Board
from fornax_lsp.cli.experiment import terminal_control
from fornax_lsp.cli.terminal import warn
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.proof.worktree_proof import WorktreeProof
from fornax_lsp.experiments.whole_suite import NONE_KNOWN
from fornax_verifiers.text import one_line

NO_BASE = "there is no commit to compare with. `fornax experiment run --finding ID --prove` needs none."


def prove_worktree(board: Board, root: str) -> list[dict[str, str]]:
    """How the attempt ended, if one could be made. What came to no result is named on stderr too."""
    proof = WorktreeProof.of(board, root)
    if not (proof and proof.base):
        warn(f"nothing was proven: {NO_BASE if proof else NONE_KNOWN}")
        return []
    with terminal_control() as control:
        began = board.mark(proof.finding)
        result = conduct(proof.question(), Grants.configured(), control)
    proof.keep(board, result, began)
    outcome = result.outcome
    if control.cancelled.is_set():
        raise KeyboardInterrupt
    if outcome.name is not Ending.COMPLETED:
        warn(f"the proof gave no result ({outcome.name}). {outcome.text}")
    board.scan(root)  # Somebody may have gone on editing meanwhile.
    return [
        {"command": one_line(proof.suite.check.command, 200), "outcome": outcome.name.value, "summary": outcome.text}
    ]
