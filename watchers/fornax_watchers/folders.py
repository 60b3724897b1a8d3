"""Looking at folders and files that may be missing, unreadable or changing."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from fornax_verifiers.paths import may_be_within
from fornax_watchers.decoding import decode_text

_NEVER_ENTERED = frozenset({".git", "node_modules", ".venv", "__pycache__", "tool-results", "tool-outputs"})

Stamp = tuple[int, int, int]  # When a file was written, in nanoseconds; its size; its inode.


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder or "."))
    except (OSError, ValueError):
        return []


def files_under(folder: str) -> Iterator[str]:
    """Every file in a tree, in a fixed order, but for dependency folders and spilled output."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _NEVER_ENTERED)
        for name in sorted(names):
            yield os.path.join(parent, name)


def small_text(path: str) -> str:
    """The start of a regular file, or "" if there is none."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return decode_text(file.read(1 << 20))
    except OSError:
        return ""


def stamp(path: str) -> Stamp | None:
    """A value that changes when the file does. None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def real_path(path: str) -> str:
    """The one name by which we know a file, however it was reached."""
    real = os.path.realpath(path)
    # Windows corrects the case by itself. macOS ignores it, and answers in whichever it was asked.
    return as_listed(real) if sys.platform == "darwin" else real


def as_listed(path: str) -> str:
    """With each part that exists spelled as its folder lists it."""
    folder, name = os.path.split(path)
    if not name:
        return path
    path = os.path.join(folder := as_listed(folder), name)
    if os.path.lexists(path) and name not in (names := names_in(folder)):
        return os.path.join(folder, next((each for each in names if may_be_within(each, name)), name))
    return path
