"""Decides whether a conversation belongs to a workspace, from the layout of git's files and without running git."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from fornax_verifiers.paths import is_within
from fornax_watchers.folders import real_path, small_text


class Checkout(NamedTuple):
    root: str
    repository: str  # The git folder that all the repository's worktrees share.


class Workspaces:
    def __init__(self, folders: Sequence[str]) -> None:
        self.folders = {real: checkout_of(real) for real in map(real_path, folders)}
        self._bound: dict[str, str] = {}

    def worktree_of(self, cwd: str) -> str:
        """The root that a conversation in `cwd` binds to, or "" if it belongs to none of the workspaces."""
        if cwd not in self._bound:
            self._bound[cwd] = self._bind(real_path(cwd)) if os.path.isabs(cwd) and "\0" not in cwd else ""
        return self._bound[cwd]

    def starting_folders(self) -> list[str]:
        """Where an agent is most likely started: each workspace, and the root of its checkout."""
        return list(dict.fromkeys([*self.folders, *(own.root for own in self.folders.values() if own)]))

    def _bind(self, cwd: str) -> str:
        checkout = checkout_of(cwd)
        for folder, own in self.folders.items():
            if is_within(cwd, folder):
                return checkout.root if checkout else folder
            if checkout and own and checkout.repository == own.repository:
                twin = checkout.root + folder[len(own.root) :]  # The workspace's place in that worktree.
                if is_within(cwd, twin) or is_within(twin, cwd):
                    return checkout.root
        return ""


def checkout_of(folder: str) -> Checkout | None:
    while not os.path.exists(marker := os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    if os.path.isfile(marker):
        marker = os.path.join(folder, _first_line(marker).removeprefix("gitdir:").strip() or ".git")
    return Checkout(folder, real_path(os.path.join(marker, _first_line(os.path.join(marker, "commondir")))))


def _first_line(path: str) -> str:
    return small_text(path).partition("\n")[0].replace("\0", "").strip()
