"""Listing folders that may be missing, unreadable or changing."""

from __future__ import annotations

import os
from collections.abc import Iterator

from fornax_watchers.decoding import decode_text

_NEVER_ENTERED = frozenset({".git", "node_modules", ".venv", "__pycache__", "tool-results", "tool-outputs"})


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


def stamp(path: str) -> tuple[int, int, int] | None:
    """A value that changes when the file does. None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)
