"""The findings of every conversation, indexed so that no question about one file costs a walk over all of them."""

from __future__ import annotations

import hashlib
from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Judged, Thread
from fornax_lsp.board.freshness import Footing
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Check, Finding


@dataclass(slots=True, eq=False)
class Entry:
    thread: Thread
    judged: Judged
    twin: str  # The same for the copies of one claim in a conversation and its forks.
    files: frozenset[str] = frozenset()  # Where it is shown.
    footing: Footing | None = None  # None if no edit can make it stale.
    witnessed: bool = False
    cached: tuple[int, Standing] | None = None

    @property
    def finding(self) -> Finding:
        return self.judged.finding


class Entries:
    def __init__(self) -> None:
        self.by_thread: dict[Thread, dict[str, Entry]] = {}
        self.twins: dict[str, list[Entry]] = {}
        # These hold no superseded entry, and are in the order of the claims.
        self._open: list[Entry] = []
        self._by_file: dict[str, list[Entry]] = {}
        self._runs: dict[object, dict[Thread, float]] = {}

    def put(self, entry: Entry) -> None:
        self.remove(entry.thread, entry.finding.id)
        self.by_thread[entry.thread][entry.finding.id] = entry
        self.twins.setdefault(entry.twin, []).append(entry)
        if (check := entry.finding.check) and check.ok is not None:
            for subject in [_tool_of(check), *([_command_of(check)] if check.ok else [])]:
                runs = self._runs.setdefault((entry.thread.root, subject), {})
                runs[entry.thread] = max(runs.get(entry.thread, 0.0), check.started.time)
        if _is_open(entry):
            for listed in [self._open, *(self._by_file.setdefault(path, []) for path in entry.files)]:
                insort(listed, entry, key=_origin)

    def remove(self, thread: Thread, finding: str) -> None:
        entry = self.by_thread[thread].pop(finding, None)
        if entry is None:
            return
        self.twins[entry.twin].remove(entry)
        if not self.twins[entry.twin]:
            del self.twins[entry.twin]
        if _is_open(entry):
            for listed in [self._open, *(self._by_file[path] for path in entry.files)]:
                del listed[listed.index(entry, bisect_left(listed, _origin(entry), key=_origin))]
            for path in entry.files:
                if not self._by_file[path]:
                    del self._by_file[path]

    def forget_runs(self, thread: Thread) -> None:
        self._runs = {subject: runs for subject, runs in self._runs.items() if runs.pop(thread, None) is None or runs}

    def find(self, finding: str) -> Entry | None:
        copies = (entries[finding] for entries in self.by_thread.values() if finding in entries)
        return max(copies, key=lambda entry: entry.thread.modified, default=None)

    def newest(self, since: float, path: str | None = None) -> Iterator[Entry]:
        """Those that their own conversation has not superseded: all, or the ones that depend on that file."""
        listed = self._open if path is None else self._by_file.get(path, [])
        return takewhile(lambda entry: entry.finding.origin.time >= since, reversed(listed))

    def is_overtaken(self, entry: Entry, *, stale: bool) -> bool:
        """Whether another conversation in that worktree has since answered the same question."""
        check = entry.finding.check
        if check is None or (check.ok and not stale):
            return False
        # A failure gives way only to a pass of the same command.
        subject = _tool_of(check) if stale and check.ok is not False else _command_of(check)
        runs = self._runs.get((entry.thread.root, subject), {})
        return any(thread is not entry.thread and ran > entry.finding.origin.time for thread, ran in runs.items())


def twin_key(thread: Thread, finding: Finding) -> str:
    """A fork copies the prose with its key, under another conversation's id."""
    identity = (thread.root, finding.prose, finding.span, finding.text, finding.kind.value, finding.verdict.value)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:24]


def _is_open(entry: Entry) -> bool:
    return bool(entry.thread.root) and not entry.judged.superseded


def _origin(entry: Entry) -> Origin:
    return entry.finding.origin


def _tool_of(check: Check) -> object:
    return check.scope, check.tool, check.purpose


def _command_of(check: Check) -> object:
    return check.cwd, check.command
