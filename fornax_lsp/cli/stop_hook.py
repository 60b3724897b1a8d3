"""What the hook says when a turn ends: the review's answer to the user, and with the gate, its faults to the agent."""

from __future__ import annotations

import os
import time
from contextlib import closing

from fornax_lsp.board.board import Board
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import listed, receipt_line
from fornax_lsp.board.review import Reason, Review
from fornax_lsp.board.review_report import review_line
from fornax_lsp.cli.gate import feedback
from fornax_lsp.cli.last_turn import read_last_turn
from fornax_lsp.cli.load_board import read_worktree
from fornax_lsp.cli.terminal import counted
from fornax_lsp.store import Store
from fornax_verifiers.model.findings import Turn
from fornax_watchers.hook_setup import stop_reply
from fornax_watchers.spool import HookCall

_SECONDS_FOR_OTHERS = 1.5  # For conversations that are not in the cache yet. What is read by then goes into it.


def answer_stop(call: HookCall, *, gate: bool, seconds: float) -> str:
    path = call.transcript_path if os.path.isfile(call.transcript_path) else call.spool_file
    thread = read_last_turn(path, seconds)
    if thread is None or not thread.turns() or not _has_news(thread, turn := thread.turns()[-1]):
        return ""
    with closing(Store(patience=1.0)) as store:
        board = Board(store)
        board.absorb(thread)
        if thread.root:
            unread = read_worktree(board, thread.root, deadline=time.monotonic() + _SECONDS_FOR_OTHERS)
            line = _line(board.review(thread.root), unread)
        else:  # The agent's folder is not on this machine, so the record of the turn is all that there is.
            line = receipt_line(turn)
        conversation = (call.transcript_path, call.session_id)
        reason = feedback(board, thread, turn, conversation) if gate and not call.loop_active else ""
    return stop_reply(call.agent, message=line and f"Fornax: {line}", feedback=reason)


def _has_news(thread: Thread, turn: Turn) -> bool:
    """After small talk the answer is the one that the user has already seen."""
    has_checked = any(each.check.finished > turn.start for each in thread.runs)
    changes = thread.conversation().judge.changes(after=turn.start)
    return bool(turn.findings) or has_checked or any(change.source for change in changes)


def _line(review: Review, unread: int) -> str:
    if unread and review.ready:
        return f"Nothing is open so far, with {counted(unread, 'conversation')} still unread. See `fornax review`."
    files = [item.path for item in review.open if item.reason in (Reason.UNCHECKED_CHANGE, Reason.NARROW_CHECK)]
    named = f" ({listed(files, str, 2)})" if files else ""
    return review_line(review) + named + ("" if review.ready else ". See `fornax review`.")
