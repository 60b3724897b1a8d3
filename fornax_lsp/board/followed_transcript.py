"""One conversation as the board follows it: what was read, and when it reached us."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache

from fornax_lsp.board import thread_cache
from fornax_lsp.board.freshness import Work
from fornax_lsp.board.recent_turns import LONGEST_SUBJECT, Recent
from fornax_lsp.board.thread_cache import Cached, Outline
from fornax_lsp.board.thread_facts import AgentEdit, Judged, Recorded
from fornax_lsp.board.view import View, render_view
from fornax_lsp.pipeline import Conversation, Step
from fornax_verifiers.judge import Judge
from fornax_verifiers.model.events import Command, EditKind, Event, FileEdit, Origin, Prompt, Prose, State, TurnEnd
from fornax_verifiers.model.findings import Bend, Check, Finding, Turn
from fornax_verifiers.text import one_line
from fornax_watchers.discovery import Found
from fornax_watchers.folders import real_path

ABANDONED_AFTER = 600.0  # An agent that was killed never ends its turn.
LONGEST_LAG = 30.0  # A record that is older when its transcript first appears was not seen as it happened.
RECORD_LAG = 1.0  # An agent may write a file a moment before the record of its prompt.
ARRIVALS_KEPT = 500
BEGINNING = Origin(0.0, "", 0)


@dataclass
class News:
    """What a transcript has brought since the board last asked."""

    reset: bool = False  # Every earlier finding that is not among these is gone.
    judged: list[Judged] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)
    superseded_twins: list[str] = field(default_factory=list)  # Of the findings that stay in the cache.
    runs: list[Recorded] = field(default_factory=list)
    edits: list[AgentEdit] = field(default_factory=list)  # Those of turns that have ended.
    editing: set[str] = field(default_factory=set)  # Files that the agent is changing as we watch.
    may_have_written: bool = False  # A command, an edit or a turn ended as we watched.


@dataclass
class Reading:
    """One pass over a transcript. It starts over when the file is truncated or replaced."""

    recent: Recent = field(default_factory=Recent)
    title: str = ""
    is_following: bool = False  # It has reached the end, so whatever comes now is written as we watch.
    is_witnessed: bool = False  # Some of it was.
    turn_open: bool = False
    turn_start: Origin = BEGINNING
    last_act: Origin = BEGINNING
    arrivals: dict[Origin, float] = field(default_factory=dict)
    unreported: set[str] = field(default_factory=set)
    turns: list[Turn] = field(default_factory=list)
    new_prompts: int = 0
    new_from: Origin | None = None  # Turns and changes from here on have not been collected.
    has_run: bool = False  # There is a command among them.
    bends: dict[object, Bend] = field(default_factory=dict)
    edits: dict[str, AgentEdit] = field(default_factory=dict)  # They wait for their turn to end.


class Thread:
    """Raises `NotATranscript` or `OSError`. Its `root` is "" if it belongs to no workspace."""

    def __init__(
        self, found: Found, watching_since: float, *, may_recall: bool = True, last_bytes: int | None = None
    ) -> None:
        self.path, self.real_path, self.modified = found.path, real_path(found.path), found.modified
        self.root = found.worktree and real_path(found.worktree)
        self.runs: list[Recorded] = []  # The last of each check.
        self._found, self._watching_since, self._began = found, watching_since, time.time()
        self._reading, self._news = Reading(), News(reset=True)
        self._view: View | None = None
        self._real_paths: dict[str, str] = {}
        self._conversation: Conversation | None = None
        self._cached: Cached | None = None
        self._cached_turns: list[Turn] | None = None
        self._has_stopped = False
        self._withholds = False  # Its superseded findings are still only in the cache.
        if recalled := may_recall and thread_cache.recall(found):
            outline, self._cached = recalled
            self.session, self.problems, self.notices = outline.session, outline.problems, outline.notices
            self._reading.title, self.runs, self._withholds = outline.title, outline.runs, True
            self._news = News(True, outline.standing, set(), outline.superseded_twins, outline.runs, outline.edits)
            self._reading.bends = dict(enumerate(outline.bends))
        else:
            self._conversation = Conversation(found.path, last_bytes=last_bytes)
            self.session, self.problems, self.notices = self._conversation.transcript.session, [], ()

    @property
    def is_cached(self) -> bool:
        """All that is known of it comes from the cache, which lacks what a re-run needs."""
        return self._cached is not None and self._conversation is None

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

    def end_turn(self) -> None:
        """The agent has stopped, though its transcript may not say so yet."""
        self._collect()
        self._has_stopped = True

    def remember(self) -> None:
        """Put its first reading in the cache, unless the agent is still at work and will outdate it at once."""
        self._collect()
        reading, judged = self._reading, self._news.judged
        if self._conversation and not (self.working or reading.is_witnessed):
            standing, superseded = ([each for each in judged if each.superseded is flag] for flag in (False, True))
            twins, edits = [each.twin for each in superseded], [*self._news.edits, *reading.edits.values()]
            outline = Outline(
                self.session, self.title, self.problems, self.notices, standing, twins, self.runs, edits, self.bends
            )
            files = self._conversation.transcript.files()
            thread_cache.remember(self._found, files, self._began, outline, (superseded, self.view(), self.turns()))

    def news(self) -> News:
        self._collect()
        news, reading, self._news = self._news, self._reading, News()
        ended = [path for path, edit in reading.edits.items() if not self.working or edit.origin < reading.turn_start]
        news.edits += [reading.edits.pop(path) for path in ended]
        return news

    def withheld(self) -> list[Judged]:
        """Once, the superseded findings that `news` left in the cache."""
        withholds, self._withholds = self._withholds, False
        return thread_cache.decode(self._cached.superseded, list[Judged]) if self._cached and withholds else []

    @property
    def title(self) -> str:
        return self._reading.title

    @property
    def bends(self) -> list[Bend]:
        return list(self._reading.bends.values())

    @property
    def working(self) -> bool:
        reading = self._reading
        last = self.modified if reading.is_witnessed else min(self.modified, reading.last_act.time)
        return reading.turn_open and not self._has_stopped and time.time() - last < ABANDONED_AFTER

    def work(self) -> Work | None:
        reading = self._reading
        began = min(reading.turn_start.time, self.modified) - RECORD_LAG
        return Work(self.root, began, reading.last_act, reading.edits) if self.working and self.root else None

    def arrival_of(self, origin: Origin) -> float | None:
        """When we saw that result or message arrive, if we were watching."""
        return self._reading.arrivals.get(origin)

    def turns(self) -> list[Turn]:
        """The recent ones."""
        if self._cached and self._cached_turns is None:
            self._cached_turns = thread_cache.decode(self._cached.turns, list[Turn])
        return self._cached_turns or self._reading.turns

    def view(self) -> View:
        if self._view is None and self._cached:
            self._view = thread_cache.view_of(self._cached)
        self._view = self._view or render_view(self.session, self._reading.recent, self.turns())
        return self._view

    def conversation(self) -> Conversation:
        if self._conversation is None:
            conversation = Conversation(self.path)
            conversation.catch_up()
            return conversation
        return self._conversation

    @property
    def judge(self) -> Judge | None:
        """None while it rests, or comes from the cache."""
        return self._conversation.judge if self._conversation else None

    def rest(self) -> None:
        """Give up the ledger, which is most of the memory. The transcript is read again if it ever grows."""
        self._conversation = None

    def resolve(self, path: str) -> str:
        """The real file that a finding or a record names."""
        if path not in self._real_paths:
            joined = os.path.join(self.session.cwd or self.root, os.path.expanduser(path.replace("\0", "")))
            self._real_paths[path] = real_path(joined)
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
                reading.new_prompts += 1
                reading.title = reading.title or one_line(event.text[:LONGEST_SUBJECT], 80)
            if not isinstance(event, Prose | TurnEnd):
                reading.last_act = max(reading.last_act, origin)
            reading.has_run |= isinstance(event, Command)
            is_new = min(origin.time, self.modified) > self._watching_since and now - origin.time < LONGEST_LAG
            if reading.is_following or is_new:
                self._witness(event, now)
            began = event.started if isinstance(event, Command) else origin
            reading.new_from = min(reading.new_from or began, began)

    def _witness(self, event: Event, now: float) -> None:
        arrivals, self._reading.is_witnessed = self._reading.arrivals, True
        has_ended = isinstance(event, Command) and event.state is not State.PENDING
        self._news.may_have_written |= has_ended or isinstance(event, FileEdit | TurnEnd)
        if isinstance(event, FileEdit):
            self._news.editing.add(self.resolve(event.path))
        elif isinstance(event, Prose) or has_ended:
            arrivals.setdefault(event.origin, now)
            if len(arrivals) > ARRIVALS_KEPT:
                del arrivals[next(iter(arrivals))]

    def _collect(self) -> None:
        """Add to the news what the judge has made of the events since the last call."""
        if self._conversation is None:
            return
        reading, judge = self._reading, self._conversation.judge
        self.problems, self.notices = self._conversation.transcript.problems, self._conversation.notices
        findings = list(filter(None, map(judge.finding, reading.unreported)))
        reading.unreported, reading.turn_open = set(), judge.turn_open
        weighed = cache(lambda ran, said: self._changed_between(judge, ran, said))
        self._news.judged += [self._judged(finding, judge, weighed) for finding in findings]
        reading.recent.note(findings)
        if reading.has_run or self._news.reset:
            self.runs = self._news.runs = [Recorded(check, self._scope_of(check)) for check in judge.checks()]
        if start := reading.new_from:
            self._collect_edits(judge, start)
            self._collect_turns(judge, start)
        if start or findings or self._cached:
            self._view = None
        reading.new_from, reading.new_prompts, reading.has_run = None, 0, False
        self._cached, self._cached_turns = None, None

    def _collect_turns(self, judge: Judge, start: Origin) -> None:
        """A receipt costs something to make, and those of the turns before `start` cannot have changed."""
        reading, wanted = self._reading, self._reading.recent.turns()
        touched = 1 + sum(turn.start > start for turn in reading.turns) + reading.new_prompts
        fresh = judge.turns(last=min(touched, wanted))
        kept = [turn for turn in reading.turns if fresh and turn.number < fresh[0].number]
        reading.turns = [*kept, *fresh][-wanted:]
        reading.bends |= {(bend.origin, bend.what): bend for bend in judge.bent_checks(last=touched)}

    def _collect_edits(self, judge: Judge, start: Origin) -> None:
        reading = self._reading
        for change in judge.changes(after=start._replace(part=start.part - 1)):
            if change.source:
                path, removes = self.resolve(change.path), change.kind is EditKind.DELETE
                edit = AgentEdit(change.origin, path, self.modified, change.origin, removes)
                earlier = reading.edits.get(path)
                if earlier and earlier.origin < reading.turn_start:
                    self._news.edits.append(earlier)
                reading.edits[path] = earlier.merged(edit) if earlier else edit

    def _judged(self, finding: Finding, judge: Judge, weighed: Callable[[Origin, Origin], frozenset[str]]) -> Judged:
        superseded, check = judge.is_superseded(finding.id), finding.check
        # A fork copies the prose with its key, under another conversation's id.
        identity = (self.root, finding.prose, finding.span, finding.text, finding.kind.value, finding.verdict.value)
        return Judged(
            finding,
            superseded,
            hashlib.sha256(ascii(identity).encode()).hexdigest()[:24],
            frozenset(self.resolve(dependency.path) for dependency in finding.depends_on if self.root),
            self._scope_of(check) if check else "",
            weighed(check.finished, finding.origin) if check and not superseded else frozenset(),
        )

    def _changed_between(self, judge: Judge, ran: Origin, said: Origin) -> frozenset[str]:
        return frozenset(self.resolve(change.path) for change in judge.changes(after=ran) if change.origin < said)

    def _scope_of(self, check: Check) -> str:
        """Never more than the conversation's own worktree."""
        scope = self.resolve(check.scope or ".")
        return self.root if self.root.startswith(os.path.join(scope, "")) else scope
