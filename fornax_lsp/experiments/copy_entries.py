"""The things that a copy is made of."""

from __future__ import annotations

import os
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Folder:
    pass


@dataclass(frozen=True, slots=True)
class File:
    source: str  # The original, whose mode and modification time the copy keeps.


@dataclass(frozen=True, slots=True)
class Content:
    data: bytes
    mode: int = 0o644


@dataclass(frozen=True, slots=True)
class Link:
    target: str


Entry = Folder | File | Content | Link
Entries = dict[str, Entry]  # By path from the root. A folder comes before what it holds.


def children(folder: str) -> list[os.DirEntry[str]]:
    """A folder that has gone or is closed to us is empty, as it would be for the check."""
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
