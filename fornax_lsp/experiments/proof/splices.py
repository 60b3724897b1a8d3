"""Edits to today's files, by byte, which can be combined freely since all refer to the same text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Splice(NamedTuple):
    path: str  # From the root.
    start: int
    end: int
    text: bytes


def spliced(files: Mapping[str, bytes | None], splices: Iterable[Splice]) -> dict[str, bytes]:
    """The files that these splices touch. One that lies within the text that another replaces is left out."""
    parts: dict[str, list[bytes]] = {}
    reached: dict[str, int] = {}
    for path, start, end, text in sorted(splices, key=lambda splice: splice[:3]):
        if start >= (at := reached.get(path, 0)):
            parts.setdefault(path, []).extend(((files[path] or b"")[at:start], text))
            reached[path] = end
    return {path: b"".join([*pieces, (files[path] or b"")[reached[path] :]]) for path, pieces in parts.items()}
