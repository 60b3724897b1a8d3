"""The user's tree, which is only ever read, and the names by which it is known."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from fornax_lsp.experiments.control import check_current
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_verifiers.paths import is_within, relative

_QUOTING = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|(['"])""", re.DOTALL)


class Tree(NamedTuple):
    root: str  # Its real path.
    aliases: tuple[str, ...] = ()  # Other paths that lead to it through symbolic links.

    @classmethod
    def at(cls, root: str, *reached_by: str) -> Tree:
        """`reached_by` are paths in the tree, as someone spelled them."""
        real = os.path.realpath(root)
        spelled = {folder for path in (root, *reached_by) for folder in upwards(os.path.abspath(path))}
        return cls(real, tuple(sorted(path for path in spelled - {real} if os.path.realpath(path) == real)))

    def find(self, path: str) -> str | None:
        """The path from the root with every link followed, or None if it leaves the tree or enters a repository."""
        check_current()
        real = os.path.realpath(os.path.join(self.root, path))
        inside = relative(real, self.root)
        return inside if is_within(real, self.root) and ".git" not in inside.lower().split("/") else None

    def locate(self, path: str) -> str:
        """As `find`, but a path that leaves the tree blocks the experiment."""
        if (inside := self.find(path)) is None:
            raise Halt(Ending.BLOCKED, f"The path {path} leaves the tree {self.root}, so nothing was staged.")
        return inside

    def read(self, path: str) -> bytes | None:
        """None if there is no such file."""
        check_current()
        file = Path(self.root, path)
        if file.exists() and not file.is_file():
            raise Halt(Ending.UNSUPPORTED, f"{path} is not a regular file, so it cannot be reverted.")
        return file.read_bytes() if file.exists() else None

    def may_have_changed(self, path: str, time: float) -> bool:
        """Whether the file was written after that time, or is gone."""
        try:
            return os.lstat(os.path.join(self.root, path)).st_ctime > time
        except OSError:
            return True

    def moved(self, text: str, place: str) -> str:
        """The text with every mention of the tree leading to `place` instead."""
        return _replace_paths(text, (self.root, *self.aliases), lambda _: place)

    def moved_in_shell(self, command: str, place: str) -> str:
        """As `moved`, for shell source, where the new path must be quoted to suit its surroundings."""

        def quoted(match: re.Match[str]) -> str:
            opened = next((token[1] for token in _QUOTING.finditer(command, 0, match.start()) if token[1]), "")
            word = shlex.quote(place)
            return word if word == place else f"{opened}{word}{opened}"

        names = [name for name in (self.root, *self.aliases) if name != place]
        return _replace_paths(command, (*names, *(name.replace(" ", "\\ ") for name in names)), quoted)


def _replace_paths(text: str, names: tuple[str, ...], by: Callable[[re.Match[str]], str]) -> str:
    spellings = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    # An option may be joined to its path, as in -I/path.
    return re.sub(rf"(?:(?<![\w.-])|(?<=\s-\w))(?:{spellings})(?![\w.+@-])", by, text) if names else text


def upwards(folder: str, top: str = "") -> Iterator[str]:
    """The folder and those above it, as far as `top`."""
    yield folder
    while folder not in (top, parent := os.path.dirname(folder)):
        yield (folder := parent)


def leaves_any_tree(path: str) -> bool:
    """What can be told of a path without a tree to look at."""
    return os.path.isabs(path) or os.path.normpath(path).split("/")[0] == ".."
