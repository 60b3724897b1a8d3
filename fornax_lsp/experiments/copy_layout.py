"""What a copy of the tree holds: the source in full, the dependencies by reference, and no cache that could lie."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection
from dataclasses import dataclass, field

from fornax_lsp.experiments import git
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.copy_entries import Entries, File, Folder, Link, children
from fornax_lsp.experiments.dependency_links import is_dependency_folder, mirror
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.paths import is_within, relative

# Results of earlier runs, which a tool would replay instead of reading the reverted file.
CACHES = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".turbo", ".nx", ".eslintcache"})
# Their tools install the project into them at each run, which through a mirror would reach the original.
REINSTALLED = frozenset({".tox", ".nox"})
BULKY_FILES, BULKY_BYTES = 1000, 50 << 20
LARGEST_COPY = 4 << 30


@dataclass
class Layout:
    entries: Entries = field(default_factory=dict)
    shared: list[str] = field(default_factory=list)  # Not copied: mounted by the sandbox, or else mirrored.
    outside: list[str] = field(default_factory=list)  # Where links leave the tree.


def survey(tree: Tree, copy: str, varied: Collection[str], control: Control, *, mounts: bool) -> Layout:
    """With `mounts`, a sandbox will put the copy at the tree's own path, and mount what is shared into it."""
    walk = _Survey(tree, copy, varied, control, mounts)
    walk.folder(tree.root, "", ignored=False)
    return walk.layout


class _Survey:
    def __init__(self, tree: Tree, copy: str, varied: Collection[str], control: Control, mounts: bool) -> None:
        self.layout = Layout()
        self._tree, self._copy, self._varied, self._control, self._mounts = tree, copy, varied, control, mounts
        self._ignored = git.ignored(tree.root)
        self._bytes = 0

    def folder(self, source: str, path: str, *, ignored: bool) -> None:
        self._control.check()
        for entry in children(source):
            inside = posixpath.join(path, entry.name)
            if entry.name in CACHES or (entry.name in REINSTALLED and not self._mounts):
                continue
            if entry.name == ".git":
                if self._mounts:
                    self._share(entry.path, inside)
            elif entry.is_symlink():
                self._link(entry.path, inside)
            elif entry.is_dir():
                self._subfolder(entry.path, inside, ignored=ignored or inside in self._ignored)
            elif entry.is_file():
                self._file(entry.path, inside, ignored=ignored or inside in self._ignored)

    def _subfolder(self, source: str, path: str, *, ignored: bool) -> None:
        if _is_cargo_target(source) or self._holds_copies(source):
            return
        needed = any(is_within(varied, path) for varied in self._varied)
        if not needed and (is_dependency_folder(source, ignored) or (self._mounts and ignored and _is_bulky(source))):
            self._share(source, path)
        else:
            self.layout.entries[path] = Folder()
            self.folder(source, path, ignored=ignored)

    def _holds_copies(self, source: str) -> bool:
        """The staging folder may lie in the tree, as when the tree is the home folder."""
        return is_within(self._copy, source) and source.count("/") >= self._copy.count("/") - 2

    def _file(self, source: str, path: str, *, ignored: bool) -> None:
        try:
            size = os.path.getsize(source)
        except FileNotFoundError:
            return
        if self._mounts and ignored and size > BULKY_BYTES and path not in self._varied:
            self._share(source, path)
            return
        self.layout.entries[path] = File(source)
        self._bytes += size
        if self._bytes > LARGEST_COPY:
            advice = "Let git ignore its data" if self._mounts else "Only bubblewrap need not copy its data"
            raise Halt(Ending.UNSUPPORTED, f"The tree holds more than {LARGEST_COPY >> 30} GB to copy. {advice}.")

    def _share(self, source: str, path: str) -> None:
        self.layout.shared.append(path)
        if not self._mounts:
            self.layout.entries |= mirror(source, path, self._tree, self._copy)
        elif os.path.isdir(source):
            self.layout.entries[path] = Folder()

    def _link(self, source: str, path: str) -> None:
        target, root = os.path.realpath(source), self._tree.root
        if self._mounts:
            self.layout.entries[path] = Link(os.readlink(source))
            if not is_within(target, root):
                self.layout.outside.append(target)
        elif is_within(target, root):
            self.layout.entries[path] = Link(os.path.normpath(os.path.join(self._copy, relative(target, root))))
        # Nothing would stop a write through a link that leaves the tree, so its target is copied where that can be.
        elif os.path.isfile(target):
            self._file(target, path, ignored=False)
        elif is_dependency_folder(target, ignored=True, name=posixpath.basename(path)):
            self._share(target, path)
        elif os.path.isdir(target) and is_within(source, root) and not (is_within(root, target) or _is_bulky(target)):
            self._subfolder(target, path, ignored=False)
        elif os.path.exists(target):
            self.layout.entries[path] = Link(target)


def _is_cargo_target(folder: str) -> bool:
    """Cargo trusts modification times, so it gets a target folder of its own."""
    return os.path.basename(folder) == "target" and os.path.isfile(os.path.join(os.path.dirname(folder), "Cargo.toml"))


def _is_bulky(folder: str) -> bool:
    files = size = 0
    waiting = [folder]
    while waiting:
        for entry in children(waiting.pop()):
            files += 1
            if entry.is_dir(follow_symlinks=False):
                waiting.append(entry.path)
            else:
                size += entry.stat(follow_symlinks=False).st_size
            if files > BULKY_FILES or size > BULKY_BYTES:
                return True
    return False
