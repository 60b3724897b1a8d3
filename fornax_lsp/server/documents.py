"""The editor's copies of documents, and the translation between its terms and ours.

We name a file by its real path and a virtual document by its URI. Lines are split here, because pygls also splits
them at characters that editors do not.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from urllib.parse import quote, unquote

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from fornax_lsp.board.view import Span
from fornax_verifiers.paths import is_within
from fornax_watchers.decoding import decode_text
from fornax_watchers.folders import real_path

SCHEME = "fornax"
LARGEST_SOURCE = 4 << 20
DRIVE = re.compile(r"file:///([A-Za-z])(:|%3[Aa])")  # Neovim writes `C:`, and VS Code `c%3A`.
LINE_END = re.compile(r"\r\n?|\n")


@dataclass
class Copy:
    uri: str
    text: str
    places: dict[object, Span | None] = field(default_factory=dict)  # What has already been found in this text.
    is_typed_in: bool = False  # Since it was opened or saved.
    is_overdue: bool = False  # The file has moved on, and the editor is in no hurry to reload it.

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)


class Documents:
    def __init__(self) -> None:
        self.open: dict[str, Copy] = {}
        self.workspaces: list[str] = []
        self.root_uri = ""
        self.codec = PositionCodec()

    def put(self, uri: str, text: str, *, is_typed_in: bool = False) -> str:
        name = name_of(uri)
        self.open[name] = Copy(uri, text, is_typed_in=is_typed_in)
        return name

    def unsaved(self, folder: str) -> list[str]:
        typed_in = (name for name, copy in self.open.items() if copy.is_typed_in and is_within(name, folder))
        return [name for name in typed_in if self.open[name].lines != lines_on_disk(name)]

    def uri(self, name: str) -> str:
        """As the editor spells it, which may be through a symbolic link."""
        if copy := self.open.get(name):
            return copy.uri
        if name.startswith(f"{SCHEME}:"):
            return f"{SCHEME}:{quote(name.partition(':')[2])}"
        for workspace in self.workspaces:
            if is_within(name, real := _real_folder(workspace)):
                name = os.path.join(workspace, name[len(real) :].lstrip(os.sep))
                break
        uri = from_fs_path(name) or name
        if (theirs := DRIVE.match(self.root_uri)) and (ours := DRIVE.match(uri)):
            letter = ours[1].upper() if theirs[1].isupper() else ours[1].lower()
            return f"file:///{letter}{theirs[2]}{uri[ours.end() :]}"
        return uri

    def location(self, name: str, line: int = 0) -> types.Location:
        start = types.Position(line=line, character=0)
        return types.Location(uri=self.uri(name), range=types.Range(start=start, end=start))

    def lines(self, name: str) -> list[str] | None:
        return self.open[name].lines if name in self.open else lines_on_disk(name)

    def range(self, span: Span, lines: list[str]) -> types.Range:
        def position(line: int, column: int) -> types.Position:
            text = lines[line] if line < len(lines) else ""
            places, extra = _wide_characters(text, self.codec)
            return types.Position(line, min(column, len(text)) + extra[bisect_left(places, column)])

        return types.Range(start=position(span.line, span.column), end=position(span.end_line, span.end_column))


@lru_cache(maxsize=16)
def _wide_characters(line: str, codec: PositionCodec) -> tuple[list[int], list[int]]:
    """Where they stand, and how many more units the editor counts before each. One line may hold a thousand claims."""
    wide = [] if line.isascii() else list(re.finditer(r"[^\0-\x7f]", line))
    return [each.start() for each in wide], [0, *accumulate(codec.client_num_units(each[0]) - 1 for each in wide)]


def name_of(uri: str) -> str:
    if uri.startswith(f"{SCHEME}:"):
        return f"{SCHEME}:/{unquote(uri.partition(':')[2]).lstrip('/')}"
    path = to_fs_path(uri)
    return real_path(path) if path and "\0" not in path else uri


def split_lines(text: str) -> list[str]:
    return LINE_END.split(text) if "\r" in text else text.split("\n")


def lines_on_disk(path: str) -> list[str] | None:
    """None if it is no file. An unchanged file gives the very same list."""
    try:
        status = os.stat(path)
        return (
            _read_lines(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))
            if os.path.isfile(path)
            else None
        )
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=64)
def _read_lines(path: str, signature: tuple[int, ...]) -> list[str]:
    with open(path, "rb") as file:
        return split_lines(decode_text(file.read(LARGEST_SOURCE)))


@lru_cache(maxsize=64)
def _real_folder(folder: str) -> str:
    return real_path(folder)
