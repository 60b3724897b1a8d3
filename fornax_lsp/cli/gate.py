"""What `--gate` sends back to the agent when a turn ends, and the guard that keeps it from doing so for ever."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import STALE, listed
from fornax_lsp.board.review import Reason
from fornax_lsp.board.reviewer import bend_id
from fornax_lsp.board.tree_scan import path_in
from fornax_lsp.cli.state_files import file_name
from fornax_verifiers.model.findings import Turn, Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.text import one_line

# Gemini records feedback as if the user had typed it, and its adapter knows ours by the first two words.
_OPENING = "Fornax checked what you reported against this conversation's record."
_CLOSING = "Fix the work and run the check again, or correct your statement, before you finish."
_STALE_REASONS = ("stale_pass", "stale_failure")
_STATES = {Verdict.CONTRADICTED: "contradicted", Verdict.UNVERIFIED: "not backed by any run"}
_ROUNDS_PER_TURN = 2
_MOST_POINTS = 8


class _Point(NamedTuple):
    key: str  # An agent that repeats its claim makes a new finding, so claims are known by their words.
    text: str


def feedback(board: Board, thread: Thread, turn: Turn, conversation_key: object) -> str:
    """Each point is made once, and an agent that rewords its claim runs out of rounds.

    This does not rely on the agent's own loop guard. What cannot be noted as told is not told.
    """
    standings = list(filter(None, (board.standing(finding.id, thread) for finding in turn.findings)))
    points = [*map(_on_claim, filter(lambda each: each.attention, standings)), *_on_bends(board, thread, turn)]
    points += _on_closing(board, thread, turn, standings)
    this_turn, store = (conversation_key, turn.start.line, turn.prompt), board.store
    new = [point.text for point in points if store.first_time(file_name(this_turn, point.key))]
    if new and any(store.first_time(file_name(this_turn, count)) for count in range(_ROUNDS_PER_TURN)):
        return "\n".join([_OPENING, *(f"- {text}" for text in new[-_MOST_POINTS:]), _CLOSING])
    return ""


def _on_claim(standing: Standing) -> _Point:
    finding = standing.finding
    state = "stale" if finding.reason in _STALE_REASONS else _STATES.get(finding.verdict, "in doubt")
    return _Point(finding.text, f'"{one_line(finding.text, 200)}" is {state}: {one_line(finding.rationale, 600)}')


def _on_bends(board: Board, thread: Thread, turn: Turn) -> Iterator[_Point]:
    still_open = {item.id for item in board.review(thread.root).open} if thread.root else None
    for bend in thread.bends:
        id = bend_id(thread.root, bend)
        if bend.origin > turn.start and not bend.excused and (still_open is None or id in still_open):
            ask = "Undo that and fix the fault, or tell the user what you changed and why."
            yield _Point(id, f"A check passed only after you changed it: {one_line(bend.what, 300)}. {ask}")


def _on_closing(board: Board, thread: Thread, turn: Turn, standings: list[Standing]) -> Iterator[_Point]:
    """Only for what this agent changed in this turn: it cannot answer for the user's files."""
    if not turn.claims_success or any(each.dismissed and each.finding.attention for each in standings):
        return
    tested = [each.check.started for each in thread.runs if each.check.purpose is Purpose.TESTS]
    changes = thread.conversation().judge.changes(after=max([turn.start, *tested]))
    edited = {thread.resolve(change.path) for change in changes if change.source}
    if thread.root:
        items = (item for item in board.review(thread.root).open if item.reason is Reason.UNCHECKED_CHANGE)
        names = [item.path for item in items if path_in(thread.root, item.path) in edited]
    else:
        names = [name for name in turn.unchecked if thread.resolve(name) in edited]
    if names:
        passes = (each.finding for each in standings if each.stands and each.code == STALE)
        stale = "".join(f'"{one_line(finding.text, 200)}" is stale. ' for finding in list(passes)[-1:])
        files = listed(names, one_line, 5)
        ask = "Run them, or say that the change is untested."
        yield _Point("closing", f"{stale}You report success, but no tests have run since you changed {files}. {ask}")
