"""`fornax review --run`: the widest known checks, one after another in the sandbox."""

from __future__ import annotations

from fornax_lsp.board.board import Board
from fornax_lsp.board.review import tree_key
from fornax_lsp.cli.experiment import terminal_control
from fornax_lsp.cli.terminal import warn
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.whole_suite import NONE_KNOWN, keep_run, suites
from fornax_verifiers.text import one_line


def run_suites(board: Board, root: str, grants: Grants | None = None) -> list[dict[str, str]]:
    """How each attempt ended. One that came to no result is named on stderr too."""
    grants, attempts = grants or Grants.configured(), []
    if not (chosen := suites(board, root, other_checks=True)):
        warn(f"nothing was run: {NONE_KNOWN}")
    for suite in chosen:
        command = one_line(suite.check.command, 200)
        with terminal_control() as control:
            began = board.mark(tree_key(root))
            result = conduct(suite.question(), grants, control)
        if control.cancelled.is_set():
            raise KeyboardInterrupt
        outcome = keep_run(board, result, began).outcome
        attempts.append({"command": command, "outcome": outcome.name.value, "summary": outcome.text})
        if outcome.name is not Ending.COMPLETED:
            warn(f"`{command}` settled nothing ({outcome.name}). {outcome.text}")
        if outcome.name is Ending.BLOCKED:
            break
    board.scan(root)  # Somebody may have gone on editing meanwhile.
    return attempts
