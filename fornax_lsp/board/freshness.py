"""Decides which files differ now from what a claim, a re-run or an experiment was made on."""

from __future__ import annotations

import math
import os
from bisect import bisect_right, insort
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from fornax_lsp.board.fingerprints import ABSENT, Fingerprints
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import is_source, is_within, relative

MOST_CHANGES = 100  # Enough to show; the newest are the ones found.


class Footing(NamedTuple):
    """The files that something rests on, and when. The moments are by our own clock, not the transcript's."""

    files: frozenset[str]
    scope: str  # The folder whose other source files count too, or "".
    ran: float  # When we saw the run end. The user's saves count from here.
    said: float  # When we saw the claim. The verdict has already weighed the agent's changes up to here.
    origin: Origin | None  # Of the claim; None for what we ran ourselves.


class AgentEdit(NamedTuple):
    """The latest recorded change to a file or folder, by a turn that has ended."""

    origin: Origin
    path: str
    happened: float


class Work(NamedTuple):
    """A turn in progress. Until it ends, what changes on disk in its worktree is taken to be the agent's doing."""

    root: str
    since: float
    last_act: Origin


class Present:
    """The working trees as they are, and as they were."""

    def __init__(self, fingerprints: Fingerprints) -> None:
        self.fingerprints = fingerprints
        self.work: list[Work] = []
        self.edits: dict[str, AgentEdit] = {}
        self._in_order: list[AgentEdit] = []

    def add_edits(self, edits: Iterable[AgentEdit]) -> None:
        for edit in edits:
            if earlier := self.edits.get(edit.path):
                if earlier.origin >= edit.origin:
                    continue
                del self._in_order[bisect_right(self._in_order, earlier) - 1]
            self.edits[edit.path] = edit
            insort(self._in_order, edit)

    def changed(self, footing: Footing) -> tuple[str, ...]:
        after = footing.origin or Origin(footing.said, "", 0)
        later = len(self._in_order) - bisect_right(self._in_order, after, key=lambda edit: edit.origin)
        recorded = (edit.path for edit in islice(reversed(self._in_order), later))
        suspects = dict.fromkeys(chain(self.fingerprints.changed_after(footing.ran), recorded))
        return tuple(islice((path for path in suspects if self.differs(footing, path)), MOST_CHANGES))

    def differs(self, footing: Footing, path: str) -> bool:
        history, edit = self.fingerprints.files.get(path), self.edits.get(path)
        if edit and not (edit.origin > footing.origin if footing.origin else edit.happened > footing.said):
            edit = None
        saved = history is not None and history.saved_between(footing.ran, math.inf)
        if path not in footing.files and not ((saved or edit) and _in_scope(path, footing.scope)):
            return False
        if history is None:
            return edit is not None
        then = history.at(footing.ran if history.saved_between(footing.ran, footing.said) else footing.said)
        if edit and (then is None or edit.happened <= footing.said):
            return True  # We never saw the file before the agent changed it, so the record is all that we have.
        now = history.latest(self._cutoff(footing, path))
        return now != then and not (then is None and now == ABSENT)

    def _cutoff(self, footing: Footing, path: str) -> float:
        starts = [
            work.since
            for work in self.work
            if is_within(path, work.root)
            and (work.last_act > footing.origin if footing.origin else work.last_act.time > footing.said)
            and _linked_worktree(os.path.dirname(path)) == _linked_worktree(work.root)
        ]
        return max(min(starts), footing.said) if starts else math.inf


@lru_cache(maxsize=8192)
def _in_scope(path: str, scope: str) -> bool:
    if not scope:
        return False
    if is_within(scope, path):  # A folder stands for files unknown, as after a merge.
        return _linked_worktree(path) == _linked_worktree(scope)
    return (
        is_within(path, scope)
        and is_source(relative(path, scope))
        and _linked_worktree(os.path.dirname(path)) == _linked_worktree(scope)
    )


@lru_cache(maxsize=4096)
def _linked_worktree(folder: str) -> str:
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
    return _linked_worktree(parent) if parent != folder else ""
