"""Decides which files differ now from what a claim, a re-run or an experiment was made on."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from fornax_lsp.board.fingerprints import ABSENT, Fingerprints
from fornax_lsp.board.thread_facts import AgentEdit
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import is_source, is_within, relative

MOST_CHANGES = 100  # Enough to show; the newest are the ones found.


class Footing(NamedTuple):
    """The files that something rests on, and when."""

    scope: str  # The folder whose source files count, or "".
    moment: float  # By this disk's clock, not the transcript's.
    origin: Origin | None = None  # The same in the record. None for what we ran ourselves, just after a scan.
    files: frozenset[str] = frozenset()  # These count wherever they lie.
    waits: bool = True  # What an agent is changing counts only once its turn has ended.
    weighed: frozenset[str] = frozenset()  # The verdict allows for its agent's changes to these, up to `said`.
    said: Footing | None = None


class Work(NamedTuple):
    """A turn in progress. Until it ends, what changes on disk in its worktree is taken to be the agent's doing."""

    root: str
    since: float
    last_act: Origin
    edits: Mapping[str, AgentEdit]


class Present:
    """The working trees as they are, and as they were."""

    def __init__(self, fingerprints: Fingerprints) -> None:
        self.fingerprints = fingerprints
        self.work: dict[object, Work] = {}
        self.edits: dict[str, AgentEdit] = {}  # Of turns that have ended.
        self._by_scope: dict[str, list[AgentEdit]] = {}  # So that a package's run does not walk every other's edits.
        self._unsorted: set[str] = set()

    def set_work(self, worker: object, work: Work | None) -> None:
        if work:
            self.work[worker] = work
        else:
            self.work.pop(worker, None)

    def add_edits(self, edits: Iterable[AgentEdit]) -> None:
        for edit in edits:
            earlier = self.edits.get(edit.path)
            self.edits[edit.path] = earlier.merged(edit) if earlier else edit
            for scope, listed in self._by_scope.items():
                if _in_scope(edit.path, scope):
                    listed.append(edit)
                    self._unsorted.add(scope)

    def changed(self, footing: Footing, most: int = MOST_CHANGES) -> tuple[str, ...]:
        """The newest first."""
        return tuple(islice((path for path in self._suspects(footing) if self.differs(footing, path)), most))

    def differs(self, footing: Footing, path: str) -> bool:
        if path not in footing.files and not _in_scope(path, footing.scope):
            return False
        history, edit = self.fingerprints.files.get(path), self.edit_of(path, waits=footing.waits)
        said = footing.said if any(is_within(path, each) for each in footing.weighed) else None
        if said and not (history and history.saved_between(footing.moment, said.moment)):
            footing = footing._replace(moment=said.moment, origin=said.origin)
        is_later = bool(edit and footing.origin and edit.origin > footing.origin)
        if history is None:
            # A scratch file that came and went leaves no trace. Any other removal would have been fingerprinted.
            is_scratch = edit and footing.origin and edit.removes and footing.origin < edit.first < edit.origin
            return is_later and not is_scratch
        then = history.at(footing.moment)
        if edit and footing.origin and edit.first < footing.origin and history.is_presumed_at(footing.moment):
            then = None  # Git cannot tell what an agent had made of the file by then.
        if is_later and (then is None or history.versions[-1].since <= footing.moment):
            return True  # The disk shows nothing of that time, so the record is all that we have.
        now = history.latest(self._cutoff(footing, path))
        if then is None and now == ABSENT and (edit is None or edit.removes):
            return False
        return now != then

    def edit_of(self, path: str, *, waits: bool) -> AgentEdit | None:
        edit = self.edits.get(path)
        for work in () if waits else self.work.values():
            if pending := work.edits.get(path):
                edit = edit.merged(pending) if edit else pending
        return edit

    def edits_in(self, scope: str) -> Iterator[AgentEdit]:
        """Those of turns in progress, and then the others, newest first. A file may come twice."""
        return chain(self._pending(), self._ended(scope))

    def state_of(self, path: str) -> object:
        """A value that changes whenever the file is known to."""
        history, edit = self.fingerprints.files.get(path), self.edit_of(path, waits=False)
        return history.versions[-1].digest if history else edit and edit.origin.time

    def _pending(self) -> Iterator[AgentEdit]:
        return (edit for work in self.work.values() for edit in work.edits.values())

    def _ended(self, scope: str) -> Iterator[AgentEdit]:
        if scope not in self._by_scope:
            self._by_scope[scope] = [edit for edit in self.edits.values() if _in_scope(edit.path, scope)]
            self._unsorted.add(scope)
        if scope in self._unsorted:
            self._unsorted.remove(scope)
            self._by_scope[scope].sort()
        return reversed(self._by_scope[scope])

    def _suspects(self, footing: Footing) -> Iterator[str]:
        origin, met = footing.origin, set[str]()
        later = takewhile(lambda edit: origin is not None and edit.origin > origin, self._ended(footing.scope))
        recorded = (edit.path for edit in chain(() if footing.waits else self._pending(), later))
        for path in chain(self.fingerprints.changed_after(footing.moment), recorded, sorted(footing.files)):
            if path not in met:
                met.add(path)
                yield path

    def _cutoff(self, footing: Footing, path: str) -> float:
        starts = [
            work.since
            for work in (self.work.values() if footing.waits else ())
            if is_within(path, work.root)
            and (work.last_act > footing.origin if footing.origin else work.last_act.time > footing.moment)
            and linked_worktree(os.path.dirname(path)) == linked_worktree(work.root)
        ]
        return max(min(starts), footing.moment) if starts else math.inf


def _in_scope(path: str, scope: str) -> bool:
    # Most pairs fail this, and would only crowd the others out of the cache.
    return bool(scope) and (path.startswith(scope) or scope.startswith(path)) and _is_source_of(path, scope)


@lru_cache(maxsize=8192)
def _is_source_of(path: str, scope: str) -> bool:
    if is_within(scope, path):  # A folder stands for files unknown, as after a merge.
        return linked_worktree(path) == linked_worktree(scope)
    return (
        is_within(path, scope)
        and is_source(relative(path, scope))
        and linked_worktree(os.path.dirname(path)) == linked_worktree(scope)
    )


@lru_cache(maxsize=4096)
def linked_worktree(folder: str) -> str:
    """The linked worktree that holds this folder, or "". One may lie inside the main tree, yet is no part of it."""
    marker = os.path.join(folder, ".git")
    try:
        if os.path.isdir(marker):
            return ""
        with open(marker, "rb") as file:
            if b"/worktrees/" in file.read(4096):  # A submodule has such a file too, which leads to /modules/.
                return folder
    except (OSError, ValueError):
        pass
    parent = os.path.dirname(folder)
    return linked_worktree(parent) if parent != folder else ""
