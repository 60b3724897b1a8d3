"""A conversation as one stream of events, drawn from all its files."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from typing import NamedTuple

from fornax_verifiers.model.events import DelegateSeen, Event
from fornax_watchers.agents import AGENTS, owner_of
from fornax_watchers.detect_format import TRANSCRIPT_SUFFIXES, heads_in
from fornax_watchers.folders import files_under, stamp
from fornax_watchers.heads import Head, NotATranscript, Shape
from fornax_watchers.hook_fields import spool_name
from fornax_watchers.merge_hook_events import PayloadMerge
from fornax_watchers.sources import Problem, Source

__all__ = ["Batch", "NotATranscript", "Problem", "Transcript", "open_transcript", "transcripts_in"]

_BATCH_EVENTS = 500


class Batch(NamedTuple):
    events: list[Event]
    reset: bool  # Forget all earlier batches, and look at `Transcript.session` again.


def open_transcript(path: str, *, spool: str | None = None, last_bytes: int | None = None) -> Transcript:
    """Raises `NotATranscript`. Payloads in the `spool` folder are merged in.

    With `last_bytes`, only that much of each file of lines is told, under the same line numbers and keys.
    """
    return Transcript(path, head_of(path), spool, last_bytes)


def transcripts_in(path: str) -> list[str]:
    """The conversations in a folder or a database, less the sub-agents of those. Any other path is given back."""
    is_folder = os.path.isdir(path)
    files = [file for file in files_under(path) if file.endswith(TRANSCRIPT_SUFFIXES)] if is_folder else [path]
    heads: dict[str, Head] = {}
    present = set(files)
    for file in (file for file in files if owner_of(file) not in present):
        try:
            heads |= heads_in(file)
        except NotATranscript:
            continue
    best: dict[str, int] = {}
    for head in heads.values():
        best[head.session.id] = max(head.worth, best.get(head.session.id, 0))
    found = [
        address
        for address, head in heads.items()
        if head.worth == best[head.session.id] and best.get(head.parent, -1) < head.worth
    ]
    return found if found or is_folder else [path]


def head_of(address: str) -> Head:
    """A database without a session's id stands for its latest conversation."""
    file, _, wanted = (address, "", "") if os.path.lexists(address) else address.rpartition("#")
    heads = heads_in(file if os.path.isfile(file) else address)
    for head in heads.values():
        if (head.session.id == wanted) if wanted else (len(heads) == 1 or not head.parent):
            return head
    raise NotATranscript(f"it holds no conversation {wanted}".rstrip())


class Transcript:
    """It holds no open file between two batches."""

    def __init__(self, path: str, head: Head, spool: str | None, last_bytes: int | None = None) -> None:
        self.path = path
        self._spool, self._last_bytes = spool, last_bytes
        self._start(head)

    def _start(self, head: Head) -> None:
        self.session = head.session
        self._head = head
        self._main = AGENTS[head.session.agent].open(self.path, head, False)
        self.is_cut = self._last_bytes is not None and self._main.skip_to_last(self._last_bytes)
        self._cut_at = self._main.adapter.time
        self._sources = {self.path: self._main}
        self._delegate_names: set[str] = set()  # Of the sub-agents whose transcripts are being read.
        self._merge = PayloadMerge()
        self._spool_file = self._name_spool_file()
        self._void = False  # The file no longer holds a transcript.

    @property
    def problems(self) -> list[Problem]:
        found = (problem for source in self._sources.values() for problem in source.problems)
        return sorted(found, key=lambda problem: (problem.path, problem.line))

    @property
    def unknown_types(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for source in self._sources.values():
            for kind, count in source.adapter.unknown_types.items():
                counts[kind] = counts.get(kind, 0) + count
        return counts

    def files(self) -> list[str]:
        """All whose change, or coming, could add to what has been read."""
        return [*self._sources, *filter(None, [self._spool_file])]

    def read(self, *, final: bool = False) -> Iterator[Batch]:
        """What is new. If this is the `final` read, a half-written last line is reported instead of awaited."""
        try:
            reset = self._restart_if_replaced()
        except OSError:
            return  # Deleted, or unreadable for now.
        if reset:
            yield Batch([], True)
        if self._void:
            return
        for source in self._sources.values():
            source.adapter.read_side_files()
        active = [source for source in self._sources.values() if source.adapter.events or source.has_more(final)]
        active += self._open_other_files(list(self._sources.values()))
        while active:
            if events := self._step(active, final):
                yield Batch(events, False)

    def _step(self, active: list[Source], final: bool) -> list[Event]:
        """Read on in whichever file lags behind, so that evidence seldom arrives after a claim that it precedes."""
        events: list[Event] = []
        touched: dict[str, Source] = {}
        while active and len(events) < _BATCH_EVENTS:
            active.sort(key=lambda source: source.adapter.time)
            source = touched[active[0].adapter.path] = active[0]
            until = active[1].adapter.time if len(active) > 1 else math.inf
            try:
                at_end = source.read(until, final)
            except OSError as error:
                at_end = True
                if final:
                    source.report(source.adapter.line + 1, f"cannot be read: {error.strerror or error}")
            taken = source.take()
            overtook = source.adapter.time > until
            if overtook:
                source.adapter.events = [event for event in taken if event.origin.time > until]
                taken = [event for event in taken if event.origin.time <= until]
            events += self._merge.add(taken, source.adapter.path == self._spool_file) if self._spool else taken
            if at_end and not source.adapter.events:
                active.remove(source)
            elif not overtook:
                break  # It read as much as one step allows.
        for source in touched.values():
            if source is not self._main:
                self._delegate_names.update(source.adapter.names())
        active += self._open_other_files([source for source in touched.values() if source.adapter.delegates])
        return events + self._match_delegates()

    def _open_other_files(self, parents: list[Source]) -> list[Source]:
        addresses = [address for parent in parents for address in parent.delegates()]
        if stamp(self._spool_file):
            addresses.append(self._spool_file)
        opened = []
        for address in addresses:
            if address in self._sources or (self.is_cut and _ended_before(address, self._cut_at)):
                continue
            try:
                head = head_of(address)
            except NotATranscript:
                continue
            if head.settled and (head.session.id != self.session.id or head.shape is Shape.PAYLOADS):
                source = self._sources[address] = AGENTS[head.session.agent].open(address, head, True)
                if self._last_bytes is not None:
                    source.skip_to_last(self._last_bytes)
                self._delegate_names.update(source.adapter.names())
                opened.append(source)
        return opened

    def _match_delegates(self) -> list[Event]:
        """A sub-agent counts as seen from the moment of its delegation, whichever file was read first."""
        seen: list[Event] = []
        for source in self._sources.values():
            awaited = source.adapter.delegates
            if awaited and (found := {awaited[name] for name in self._delegate_names if name in awaited}):
                for name in [name for name, delegation in awaited.items() if delegation in found]:
                    del awaited[name]
                seen += [DelegateSeen(delegation.origin, delegation.key) for delegation in sorted(found)]
        return seen

    def _restart_if_replaced(self) -> bool:
        replaced = self._main.is_replaced() or any(map(_is_lost, list(self._sources.values())[1:]))
        if not replaced and self._head.settled and self._main.adapter.line:
            return False
        try:
            head = head_of(self.path)
        except NotATranscript:
            if replaced:
                self._start(self._head)
            self._void = not self._main.adapter.line
            return replaced
        self._void = False
        if not replaced and head[:2] == self._head[:2]:
            self._head = head
            return False
        self._start(head)
        return True

    def _name_spool_file(self) -> str:
        if not (
            self._spool and AGENTS[self.session.agent].payloads_join_transcript and self._head.shape is Shape.LINES
        ):
            return ""
        return os.path.join(self._spool, spool_name(self.session.agent, self.session.id))


def _ended_before(path: str, time: float) -> bool:
    try:
        return os.path.getmtime(path) < time
    except OSError:
        return False


def _is_lost(source: Source) -> bool:
    try:
        return source.is_replaced()
    except FileNotFoundError:
        return True
    except OSError:
        return False
