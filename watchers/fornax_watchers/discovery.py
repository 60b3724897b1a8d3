"""Finds the transcripts of some workspaces among all that the agents keep, and keeps that list up to date."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fornax_verifiers.paths import is_within
from fornax_watchers.active_files import ActiveFiles
from fornax_watchers.agents import AGENTS, owner_of
from fornax_watchers.detect_format import TRANSCRIPT_SUFFIXES, heads_in
from fornax_watchers.folders import Stamp, files_under, stamp
from fornax_watchers.heads import FULL_WORTH, Head, NotATranscript
from fornax_watchers.worktrees import Workspaces

_LIVE_SESSIONS = 10  # When a database changes, so many of its latest conversations may be what changed.
# A commit shows only some time after its log is written, and with no event. So look again at these ages of the log.
_SETTLING = (0.05, 0.2, 1.0, 5.0)


class Found(NamedTuple):
    path: str  # For `open_transcript`.
    agent: str
    cwd: str
    worktree: str  # The real path of the git worktree that it binds to, or outside git of the workspace.
    modified: float


class Scope(NamedTuple):
    workspaces: Sequence[str]
    extra_folders: Sequence[str] = ()
    max_age: float | None = None  # In seconds.
    spool: str | None = None

    def roots(self) -> list[str]:
        """The folders and databases to look in."""
        workspaces = Workspaces(self.workspaces)
        given = [*self.extra_folders, *filter(None, [self.spool])]
        own = [root for agent in AGENTS.values() for root in (*agent.folders(workspaces), *agent.databases())]
        return own + [os.path.abspath(os.path.expanduser(root)) for root in given]

    def folders(self) -> dict[str, bool]:
        """The folders to watch, each with whether to do so recursively."""
        roots, databases = self.roots(), [file for agent in AGENTS.values() for file in agent.databases()]
        files = [root for root in roots if root in databases or os.path.isfile(root)]
        trees = [root for root in roots if root not in files]
        return dict.fromkeys(map(os.path.dirname, files), False) | dict.fromkeys(trees, True)


def find_transcripts(
    workspaces: Sequence[str],
    *,
    extra_folders: Sequence[str] = (),
    max_age: float | None = None,
    spool: str | None = None,
) -> list[Found]:
    """Newest first."""
    scope = Scope(workspaces, extra_folders, max_age, spool)
    found = (news for news in Catalogue(scope).sweep(scope) if isinstance(news, Found))
    return sorted(found, key=lambda transcript: -transcript.modified)


# A file's stamp, that of its write-ahead log, and when to look at that log again.
Seen = tuple[Stamp, Stamp | None, float | None]


class Catalogue:
    """What is known of every file. Its news is a `Found` that is new or changed, or the path of one that is gone."""

    def __init__(self, scope: Scope) -> None:
        self.active = ActiveFiles()
        self._stamps: dict[str, Seen | None] = {}
        self._heads: dict[str, dict[str, Head]] = {}  # By file, then by address.
        self._conversations: dict[str, dict[str, Head]] = {}  # By id, then by address.
        self._listed: dict[str, Head] = {}
        self.databases: dict[str, float] = {}  # Each that has a log, with the time at which to look again, or 0.
        self._roots: list[str] = []
        self._set_scope(scope)

    def sweep(self, scope: Scope) -> Iterator[Found | str]:
        if scope != self._scope:
            self._stamps = dict.fromkeys(self._stamps)
        self._set_scope(scope)
        files = (file for root in self._roots for file in (files_under(root) if os.path.isdir(root) else [root]))
        return self._refresh({*files, *self._stamps}, trust_stamps=True)

    def update(self, paths: Iterable[str]) -> Iterator[Found | str]:
        files = {path.removesuffix("-wal") for path in paths}
        if any(file.endswith(".db") and file not in self._roots for file in files):
            self._roots = self._scope.roots()  # It may be an agent's new database.
        for path in list(files):
            if not os.path.isfile(path):  # A folder, or something that is gone and may have been one.
                files.update(files_under(path), (file for file in self._stamps if file.startswith(path + os.sep)))
        return self._refresh(files, trust_stamps=False)

    def _set_scope(self, scope: Scope) -> None:
        self._scope, self._roots, self._workspaces = scope, scope.roots(), Workspaces(scope.workspaces)

    def _refresh(self, files: set[str], trust_stamps: bool) -> Iterator[Found | str]:
        owners: list[str] = []
        changed: list[tuple[float, str]] = []
        for file in files:
            now, modified = self._stamp(file)
            # Opening a database can itself raise an event.
            if now and (trust_stamps or file in self.databases) and now == self._stamps.get(file):
                continue
            if now:
                self._stamps[file] = now
            else:
                self._stamps.pop(file, None)
            if owner := owner_of(file):
                owners += [owner] if now or not trust_stamps else []
                self._note_activity(file)
            elif (now and file.endswith(TRANSCRIPT_SUFFIXES)) or file in self._heads or (now and file in self._roots):
                changed.append((modified, file))
        told: set[str] = set()
        dependents: list[tuple[str, Head]] = []
        for _, file in sorted(changed, reverse=True):
            heads = self._reread(file)
            self._note_activity(file)
            for address, head in heads:
                if head is None:
                    yield from self._unlist(address)
                elif head.parent or head.worth < FULL_WORTH:
                    dependents.append((address, head))  # What it belongs to may be older, and so still unread.
                else:
                    yield from self._tell(address, head, told)
        for address, head in dependents:
            yield from self._tell(*self._owner(address, head), told)
        for owner in owners:
            if owner in self._listed:
                yield from self._tell(owner, self._listed[owner], told)
        for address, head in list(self._listed.items()) if told else ():
            if self._owner(address, head)[0] != address:
                yield from self._unlist(address)

    def _stamp(self, file: str) -> tuple[Seen | None, float]:
        """None for a file that is missing, too old or not in a place that we look at."""
        is_root = file in self._roots
        own = stamp(file) if is_root or any(is_within(file, root) for root in self._roots) else None
        log = stamp(file + "-wal") if own and (is_root or file.endswith((".db", ".vscdb"))) else None
        modified = max(own or (0,), log or (0,))[0] / 1e9
        self.databases.pop(file, None)
        if log:
            self.databases[file] = next((modified + age for age in _SETTLING if modified + age > time.time()), 0)
        return ((own, log, self.databases.get(file)) if own and not self._is_too_old(modified) else None), modified

    def _note_activity(self, file: str) -> None:
        """A file of lines that says nothing yet may turn out to be ours, and so may a database's next conversation."""
        own, log, _ = self._stamps.get(file) or (None, None, None)
        heads = self._heads.get(file)
        may_be_ours = log or (any(map(self._is_ours, heads.values())) if heads else file.endswith(".jsonl"))
        self.active.note(file, own if may_be_ours else None)
        self.active.note(file + "-wal", log)

    def _is_too_old(self, modified: float) -> bool:
        return self._scope.max_age is not None and modified < time.time() - self._scope.max_age

    def _reread(self, file: str) -> list[tuple[str, Head | None]]:
        """The conversations in the file that may have changed, with None for each that it no longer holds."""
        before = self._heads.pop(file, {})
        try:
            heads = heads_in(file) if file in self._stamps else {}
        except NotATranscript:
            # A database may be locked, a document half written, and a transcript emptied to be filled again.
            heads = before
        heads = {address: head for address, head in heads.items() if not self._is_too_old(head.modified or time.time())}
        if heads:
            self._heads[file] = heads
        for address, head in before.items():
            records = self._conversations[head.session.id]
            del records[address]
            if not records:
                del self._conversations[head.session.id]
        for address, head in heads.items():
            self._conversations.setdefault(head.session.id, {})[address] = head
        live = [
            (address, head)
            for rank, (address, head) in enumerate(heads.items())
            if rank < _LIVE_SESSIONS or head != before.get(address) or (address in self._listed) != self._is_ours(head)
        ]
        return [*((address, None) for address in before.keys() - heads.keys()), *live]

    def _owner(self, address: str, head: Head) -> tuple[str, Head]:
        """The parent of a sub-agent's file, or a fuller record of its conversation, or else that file itself."""
        for _ in range(10):
            least = head.worth if head.parent else head.worth + 1
            records = self._conversations.get(head.parent or head.session.id, {}).items()
            better = [record for record in records if record[1].worth >= least and self._directory(record[1])]
            if not better:
                break
            address, head = max(reversed(better), key=lambda record: record[1].worth)
        return address, head

    def _tell(self, address: str, head: Head, told: set[str]) -> Iterator[Found | str]:
        if not self._is_ours(head):
            yield from self._unlist(address)
        elif address not in told:
            told.add(address)
            self._listed[address] = head
            cwd, modified = self._directory(head), head.modified or self._stamp(address)[1]
            yield Found(address, head.session.agent, cwd, self._workspaces.worktree_of(cwd), modified)

    def _unlist(self, address: str) -> Iterator[str]:
        if self._listed.pop(address, None):
            yield address

    def _is_ours(self, head: Head) -> bool:
        return bool(self._workspaces.worktree_of(self._directory(head)))

    def _directory(self, head: Head) -> str:
        if head.session.cwd or not head.project_key:
            return head.session.cwd
        folders = self._workspaces.starting_folders()
        return next((name for name in folders if AGENTS[head.session.agent].project_key(name) == head.project_key), "")
