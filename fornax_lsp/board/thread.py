"""One conversation as the board follows it: what was read, and when it reached us."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from fornax_lsp.board.freshness import AgentEdit, Work
from fornax_lsp.board.recent import TURNS, Recent
from fornax_lsp.board.view import View
from fornax_lsp.pipeline import Conversation, Step
from fornax_verifiers.events import Command, FileEdit, Origin, Prompt, Prose, State, TurnEnd
from fornax_verifiers.findings import Finding, Turn, Verdict
from fornax_watchers.discovery import Found

ABANDONED_AFTER = 600.0  # An agent that was killed never ends its turn.
LONGEST_LAG = 30.0  # A record that is older when its transcript first appears was not seen as it happened.
RECORD_LAG = 1.0  # An agent may write a file a moment before the record of its prompt.
ARRIVALS_KEPT = 500


class Judged(NamedTuple):
    finding: Finding
    superseded: bool
    closing: bool  # It is in its turn's last message. Worked out only where that decides the severity.
    witnessed: float | None  # When we saw its evidence arrive, if we were watching.


class News(NamedTuple):
    """What a transcript has brought since the board last asked."""

    judged: list[Judged]
    removed: set[str]
    reset: bool  # Every earlier finding that is not among these is gone.
    edits: list[AgentEdit]
    editing: set[str]  # Files that the agent is about to change.
    saw_run: bool


class Thread:
    """Raises `NotATranscript` or `OSError`."""

    def __init__(self, found: Found, watching_since: float) -> None:
        self.path, self.root, self.modified = found.path, found.worktree and os.path.realpath(found.worktree), 0.0
        self.is_caught_up = False
        self._watching_since = watching_since
        self._conversation: Conversation | None = Conversation(found.path)
        self.session = self._conversation.transcript.session
        self.problems = self._conversation.transcript.problems
        self._turns: list[Turn] | None = None
        self._view: View | None = None
        self._real_paths: dict[str, str] = {}
        self._start_over()

    def read(self, modified: float, *, final: bool = False) -> Iterator[None]:
        """Read what is new, in small steps."""
        self.modified = max(self.modified, modified)
        if self._conversation is None:
            self._conversation = Conversation(self.path)
            self._start_over()
        for step in self._conversation.advance(final=final):
            self._take(step, self._conversation)
            yield
        self.is_caught_up = self._is_following = True

    def news(self) -> News:
        judged: list[Judged] = []
        if self._conversation:
            judge = self._conversation.judge
            self.session, self.problems = self._conversation.transcript.session, self._conversation.transcript.problems
            self._turn_open, self._turns, self._view = judge.turn_open, None, None
            findings = list(filter(None, map(judge.finding, self._changed | self._unsettled)))
            self._unsettled = set()
            judged = [self._judged(finding, self._conversation) for finding in findings]
            self._recent.note([piece for finding in findings for piece in finding.evidence])
        news = News(judged, self._removed, self._was_reset, self._ended_edits(), self._editing, self._saw_run)
        self._changed, self._removed, self._editing, self._was_reset, self._saw_run = set(), set(), set(), False, False
        return news

    @property
    def working(self) -> bool:
        return self._turn_open and time.time() - self.modified < ABANDONED_AFTER

    def work(self) -> Work | None:
        if not (self.working and self.root and self._last_act):
            return None
        began = min(self._turn_start.time, self.modified) if self._turn_start else 0.0
        return Work(self.root, began - RECORD_LAG, self._last_act)

    def turns(self) -> list[Turn]:
        if self._turns is None:
            self._turns = self.conversation().judge.turns(last=2 * TURNS)
        return self._turns

    def view(self) -> View:
        self._view = self._view or View(self.session, self._recent, self.turns())
        return self._view

    def conversation(self) -> Conversation:
        if self._conversation is None:
            conversation = Conversation(self.path)
            conversation.catch_up()
            return conversation
        return self._conversation

    def rest(self) -> None:
        """Give up the ledger, which is most of the memory. The transcript is read again if it ever grows."""
        self.turns()
        self._conversation = None

    def resolve(self, path: str) -> str:
        """The real file that a finding or a record names."""
        if path not in self._real_paths:
            joined = os.path.join(self.session.cwd or self.root, os.path.expanduser(path.replace("\0", "")))
            self._real_paths[path] = os.path.realpath(joined)
        return self._real_paths[path]

    def _start_over(self) -> None:
        self._recent = Recent()
        self._changed: set[str] = set()
        self._removed: set[str] = set()
        self._unsettled: set[str] = set()  # Claims whose message is the last only so far.
        self._editing: set[str] = set()
        self._edits: dict[tuple[Origin, str], AgentEdit] = {}
        self._arrivals: dict[Origin, float] = {}
        self._turn_start: Origin | None = None
        self._last_act: Origin | None = None
        self._unread_from: Origin | None = None  # The earliest event whose changes have not been collected.
        self._is_following = self._was_following = False  # Whatever comes now is being written as we watch.
        self._was_reset, self._turn_open, self._saw_run = True, False, False

    def _take(self, step: Step, conversation: Conversation) -> None:
        if step.reset:
            self._start_over()
        self.session, now = conversation.transcript.session, time.time()
        self._recent.add(step.events)
        self._changed.update(finding.id for finding in step.update.changed)
        self._removed.update(step.update.removed)
        for event in step.events:
            if isinstance(event, Prompt):
                self._turn_start = event.origin
            if not isinstance(event, Prose | TurnEnd):
                self._last_act = max(self._last_act or event.origin, event.origin)
            if self._is_witnessed(event.origin, now):
                self._witness(event, now)
            began = event.started if isinstance(event, Command) else event.origin
            self._unread_from = min(self._unread_from or began, began)

    def _ended_edits(self) -> list[AgentEdit]:
        """The agent's changes wait until their turn has ended."""
        if self._conversation and (start := self._unread_from):
            now = time.time()
            for change in self._conversation.judge.changes(after=start._replace(part=start.part - 1)):
                if change.source:
                    happened = now if self._was_following else min(change.origin.time, now)
                    edit = AgentEdit(change.origin, self.resolve(change.path), happened)
                    self._edits.setdefault((edit.origin, edit.path), edit)
        self._unread_from, self._was_following = None, self._is_following
        open_from = (self._turn_start or Origin(0.0, "", 0)) if self.working else None
        return [self._edits.pop(key) for key in list(self._edits) if open_from is None or key[0] < open_from]

    def _is_witnessed(self, origin: Origin, now: float) -> bool:
        is_new = min(origin.time, self.modified) > self._watching_since and now - origin.time < LONGEST_LAG
        return self._is_following or is_new

    def _witness(self, event: object, now: float) -> None:
        if isinstance(event, FileEdit) and event.landed is None:
            self._editing.add(self.resolve(event.path))
        elif isinstance(event, Prose) or (isinstance(event, Command) and event.state is not State.PENDING):
            self._saw_run = True
            self._arrivals.setdefault(event.origin, now)
            if len(self._arrivals) > ARRIVALS_KEPT:
                del self._arrivals[next(iter(self._arrivals))]

    def _judged(self, finding: Finding, conversation: Conversation) -> Judged:
        superseded, closing = conversation.judge.is_superseded(finding.id), False
        if finding.verdict is Verdict.UNVERIFIED and not superseded:
            turn = conversation.judge.turn_of(finding.origin)
            is_open = not turn.ended and (self._turn_start is None or self._turn_start < finding.origin)
            goes_on = is_open and self._last_act is not None and self._last_act > finding.origin
            closing = turn.last_message == finding.prose and not goes_on
            if is_open and turn.last_message == finding.prose:
                self._unsettled.add(finding.id)
        witnessed = self._arrivals.get(finding.check.finished if finding.check else finding.origin)
        return Judged(finding, superseded, closing, witnessed)
