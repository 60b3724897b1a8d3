"""The findings of every conversation, indexed so that no question about one file costs a walk over all of them."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from operator import attrgetter

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import Footing
from fornax_lsp.board.thread_facts import Judged
from fornax_verifiers.model.findings import Finding

ORIGIN = attrgetter("judged.finding.origin")


@dataclass(slots=True, eq=False)
class Entry:
    thread: Thread
    judged: Judged
    footing: Footing | None = None  # None if no edit can make it stale.
    witnessed: bool = False
    standing: Standing | None = None  # None until it is worked out, and again whenever it may have changed.

    @property
    def finding(self) -> Finding:
        return self.judged.finding

    @property
    def is_open(self) -> bool:
        """It is about a worktree of ours, and its own conversation has not superseded it."""
        return bool(self.thread.root) and not self.judged.superseded


class InOrder:
    """Entries in the order of their claims. History arrives in any order, so it is sorted only when it is read."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._is_sorted = True

    def add(self, entry: Entry) -> None:
        if self._is_sorted and self._entries:
            self._is_sorted = ORIGIN(self._entries[-1]) <= ORIGIN(entry)
        self._entries.append(entry)

    def remove(self, entry: Entry) -> None:
        entries = self.all()
        del entries[entries.index(entry, bisect_left(entries, ORIGIN(entry), key=ORIGIN))]

    def all(self) -> list[Entry]:
        if not self._is_sorted:
            self._entries.sort(key=ORIGIN)
            self._is_sorted = True
        return self._entries


class Entries:
    def __init__(self) -> None:
        self.by_thread: dict[Thread, dict[str, Entry]] = {}
        self.twins: dict[str, list[Entry]] = {}
        self._open: dict[str | None, InOrder] = defaultdict(InOrder)  # By each file that they depend on, and all.

    def put(self, entry: Entry) -> None:
        self.by_thread[entry.thread][entry.finding.id] = entry
        self.twins.setdefault(entry.judged.twin, []).append(entry)
        for path in (None, *entry.judged.files) if entry.is_open else ():
            self._open[path].add(entry)

    def remove(self, entry: Entry) -> None:
        del self.by_thread[entry.thread][entry.finding.id]
        (twins := self.twins[entry.judged.twin]).remove(entry)
        if not twins:
            del self.twins[entry.judged.twin]
        for path in (None, *entry.judged.files) if entry.is_open else ():
            self._open[path].remove(entry)

    def holds(self, entry: Entry) -> bool:
        return self.by_thread.get(entry.thread, {}).get(entry.finding.id) is entry

    def find(self, finding: str) -> Entry | None:
        copies = (entries[finding] for entries in self.by_thread.values() if finding in entries)
        return max(copies, key=lambda entry: entry.thread.modified, default=None)

    def newest(self, since: float, path: str | None = None) -> Iterator[Entry]:
        """The open ones: all, or those that depend on that file."""
        listed = self._open[path].all() if path in self._open else []
        return takewhile(lambda entry: entry.judged.finding.origin.time >= since, reversed(listed))
