"""One conversation as the board follows it: what was read, and when it reached us."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fornax_lsp.board.freshness import AgentEdit, Work
from fornax_lsp.board.recent_turns import LONGEST_SUBJECT, Recent
from fornax_lsp.board.view import View
from fornax_lsp.pipeline import Conversation, Step
from fornax_verifiers.judge import Judge
from fornax_verifiers.model.events import Command, Event, FileEdit, Origin, Prompt, Prose, State, TurnEnd
from fornax_verifiers.model.findings import Finding, Turn
from fornax_verifiers.text import one_line
from fornax_watchers.discovery import Found

ABANDONED_AFTER = 600.0  # An agent that was killed never ends its turn.
LONGEST_LAG = 30.0  # A record that is older when its transcript first appears was not seen as it happened.
RECORD_LAG = 1.0  # An agent may write a file a moment before the record of its prompt.
ARRIVALS_KEPT = 500
BEGINNING = Origin(0.0, "", 0)


class Judged(NamedTuple):
    finding: Finding
    superseded: bool
    closing: bool  # It is in its turn's last message.
    witnessed: float | None  # When we saw its evidence arrive, if we were watching.


@dataclass
class News:
    """What a transcript has brought since the board last asked."""

    reset: bool = False  # Every earlier finding that is not among these is gone.
    judged: list[Judged] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)
    edits: list[AgentEdit] = field(default_factory=list)  # Those of turns that have ended.
    editing: set[str] = field(default_factory=set)  # Files that the agent is about to change.
    is_witnessed: bool = False  # It holds a result or a message that arrived as we watched.


@dataclass
class Reading:
    """One pass over a transcript. It starts over when the file is truncated or replaced."""

    recent: Recent = field(default_factory=Recent)
    title: str = ""
    is_following: bool = False  # It has reached the end, so whatever comes now is written as we watch.
    turn_open: bool = False
    turn_start: Origin = BEGINNING
    last_act: Origin = BEGINNING
    arrivals: dict[Origin, float] = field(default_factory=dict)
    unreported: set[str] = field(default_factory=set)
    unsettled: set[str] = field(default_factory=set)  # Claims whose message is the last only so far.
    last_message: list[Prose] = field(default_factory=list)  # Of the last turn so far, block by block.
    closing: set[str] = field(default_factory=set)  # The keys of the last messages of earlier turns.
    turns: list[Turn] = field(default_factory=list)
    new_prompts: int = 0
    new_from: Origin | None = None  # Turns and changes from here on have not been collected.
    edits: dict[tuple[Origin, str], AgentEdit] = field(default_factory=dict)  # They wait for their turn to end.


class Thread:
    """Raises `NotATranscript` or `OSError`. Its `root` is "" if it belongs to no workspace."""

    def __init__(self, found: Found, watching_since: float) -> None:
        self.path, self.real_path, self.modified = found.path, os.path.realpath(found.path), found.modified
        self.root = found.worktree and os.path.realpath(found.worktree)
        self._watching_since = watching_since
        self._conversation: Conversation | None = Conversation(found.path)
        self.session, self.problems = self._conversation.transcript.session, self._conversation.transcript.problems
        self._reading, self._news = Reading(), News(reset=True)
        self._view: View | None = None
        self._real_paths: dict[str, str] = {}

    def read(self, modified: float, *, final: bool = False) -> Iterator[None]:
        """Read what is new, in small steps."""
        self.modified = max(self.modified, modified)
        if self._conversation is None:
            self._conversation, self._reading, self._news = Conversation(self.path), Reading(), News(reset=True)
        for step in self._conversation.advance(final=final):
            self.session = self._conversation.transcript.session
            self._take(step)
            yield
        self._reading.is_following = True

    def news(self) -> News:
        news, reading, self._news = self._news, self._reading, News()
        if self._conversation:
            judge, self.problems = self._conversation.judge, self._conversation.transcript.problems
            findings = list(filter(None, map(judge.finding, reading.unreported | reading.unsettled)))
            reading.unreported, reading.unsettled, reading.turn_open = set(), set(), judge.turn_open
            news.judged = [self._judged(finding, judge) for finding in findings]
            reading.recent.note(findings)
            if start := reading.new_from:
                self._collect_edits(judge, start)
                self._collect_turns(judge, start)
            reading.new_from, reading.new_prompts, self._view = None, 0, None
        ended = [key for key in reading.edits if not self.working or key[0] < reading.turn_start]
        news.edits = [reading.edits.pop(key) for key in ended]
        return news

    @property
    def title(self) -> str:
        return self._reading.title

    @property
    def working(self) -> bool:
        return self._reading.turn_open and time.time() - self.modified < ABANDONED_AFTER

    def work(self) -> Work | None:
        began = min(self._reading.turn_start.time, self.modified) - RECORD_LAG
        return Work(self.root, began, self._reading.last_act) if self.working and self.root else None

    def turns(self) -> list[Turn]:
        """The recent ones."""
        return self._reading.turns

    def view(self) -> View:
        self._view = self._view or View(self.session, self._reading.recent, self.turns())
        return self._view

    def conversation(self) -> Conversation:
        if self._conversation is None:
            conversation = Conversation(self.path)
            conversation.catch_up()
            return conversation
        return self._conversation

    def rest(self) -> None:
        """Give up the ledger, which is most of the memory. The transcript is read again if it ever grows."""
        self._conversation = None

    def resolve(self, path: str) -> str:
        """The real file that a finding or a record names."""
        if path not in self._real_paths:
            joined = os.path.join(self.session.cwd or self.root, os.path.expanduser(path.replace("\0", "")))
            self._real_paths[path] = os.path.realpath(joined)
        return self._real_paths[path]

    def _take(self, step: Step) -> None:
        if step.reset:
            self._reading, self._news, self._real_paths = Reading(), News(reset=True), {}
        reading, now = self._reading, time.time()
        if reading.is_following:
            self.modified = max(self.modified, now)  # A sub-agent's file may be all that grows.
        reading.recent.add(step.events)
        reading.unreported.update(finding.id for finding in step.update.changed)
        self._news.removed.update(step.update.removed)
        for event in step.events:
            origin = event.origin
            if isinstance(event, Prompt):
                reading.turn_start = max(reading.turn_start, origin)
                reading.closing.update(block.key for block in reading.last_message)
                reading.last_message, reading.new_prompts = [], reading.new_prompts + 1
                reading.title = reading.title or one_line(event.text[:LONGEST_SUBJECT], 80)
            if isinstance(event, Prose):
                same = [block for block in reading.last_message if event.message and block.message == event.message]
                reading.last_message = [*same, event]
            elif not isinstance(event, TurnEnd):
                reading.last_act = max(reading.last_act, origin)
            is_new = min(origin.time, self.modified) > self._watching_since and now - origin.time < LONGEST_LAG
            if reading.is_following or is_new:
                self._witness(event, now)
            began = event.started if isinstance(event, Command) else origin
            reading.new_from = min(reading.new_from or began, began)

    def _witness(self, event: Event, now: float) -> None:
        arrivals = self._reading.arrivals
        if isinstance(event, FileEdit) and event.landed is None:
            self._news.editing.add(self.resolve(event.path))
        elif isinstance(event, Prose) or (isinstance(event, Command) and event.state is not State.PENDING):
            self._news.is_witnessed = True
            arrivals.setdefault(event.origin, now)
            if len(arrivals) > ARRIVALS_KEPT:
                del arrivals[next(iter(arrivals))]

    def _collect_turns(self, judge: Judge, start: Origin) -> None:
        """A receipt costs something to make, and those of the turns before `start` cannot have changed."""
        reading, wanted = self._reading, self._reading.recent.turns()
        touched = 1 + sum(turn.start > start for turn in reading.turns) + reading.new_prompts
        fresh = judge.turns(last=min(touched, wanted))
        kept = [turn for turn in reading.turns if fresh and turn.number < fresh[0].number]
        reading.turns = [*kept, *fresh][-wanted:]

    def _collect_edits(self, judge: Judge, start: Origin) -> None:
        reading, now = self._reading, time.time()
        for change in judge.changes(after=start._replace(part=start.part - 1)):
            if change.source:
                happened = now if self.modified > self._watching_since else min(change.origin.time, now)
                edit = AgentEdit(change.origin, self.resolve(change.path), happened)
                reading.edits.setdefault((edit.origin, edit.path), edit)

    def _judged(self, finding: Finding, judge: Judge) -> Judged:
        reading, superseded = self._reading, judge.is_superseded(finding.id)
        closing = finding.prose in reading.closing
        if any(block.key == finding.prose for block in reading.last_message):
            reading.unsettled.add(finding.id)
            # If the agent has gone on working, more will be said.
            closing = not reading.turn_open or reading.last_act < finding.origin
        witnessed = reading.arrivals.get(finding.check.finished if finding.check else finding.origin)
        return Judged(finding, superseded, closing, witnessed)
