"""Reads a growing file of JSON lines from where it left off, and notices when it is no longer the same file."""

from __future__ import annotations

import json
import os
from collections.abc import Generator, Iterator
from typing import BinaryIO
from zlib import crc32

import orjson

from fornax_watchers.adapters.fields import Record
from fornax_watchers.decoding import decode_text

LINE_LIMIT = 32 << 20
# A file that is deleted and made again usually gets the same inode, so its first and last bytes are compared too.
_HEAD = 128 << 10
_TAIL = 512


def parse_line(raw: bytes) -> Record | str | None:
    """The record, or what is wrong with it, or None for a blank line."""
    if len(raw) > LINE_LIMIT:
        return f"longer than the limit of {LINE_LIMIT >> 20} MiB"
    try:
        # orjson takes 8% off `fornax check`, which misses its target without it. It refuses a BOM, invalid UTF-8 and
        # the lone surrogates that Node writes, so the standard parser has the last word.
        record = orjson.loads(raw)
    except ValueError:
        text = decode_text(raw)
        try:
            record = json.loads(text)
        except ValueError:
            return "not valid JSON" if text.strip() else None
        except RecursionError:
            return "nested too deeply"
    return record if isinstance(record, dict) else "not a JSON object"


class LineTail:
    def __init__(self, path: str) -> None:
        self.path = path
        self.offset = 0
        self.line = 0  # The number of the last line that was read.
        self.inode = 0
        self.head = 0  # The checksum of what was read of the first bytes.
        self.tail = b""  # The last bytes that were read.
        self.unterminated = False  # The last line was read without its newline.
        self.oversized = False  # And it was refused for its length, whatever follows.

    def is_replaced(self) -> bool:
        """Whether what was read has been cut, rewritten or swapped since. Raises `OSError`."""
        if not self.offset:
            return False
        with open(self.path, "rb") as file:
            if os.fstat(file.fileno()).st_ino != self.inode or crc32(file.read(min(self.offset, _HEAD))) != self.head:
                return True
            file.seek(self.offset - len(self.tail))
            if file.read(len(self.tail)) != self.tail:
                return True
            return self.unterminated and not self.oversized and bool(file.readline(_TAIL).strip())

    def records(self, final: bool) -> Generator[Record | str, None, None]:
        """Each new record, or what is wrong with it; `line` is its number. Raises `OSError`.

        A last line without a newline is read if it is a whole record. If not it waits, unless this is the `final` read.
        """
        with open(self.path, "rb", buffering=1 << 16) as file:
            self.inode = os.fstat(file.fileno()).st_ino
            file.seek(self.offset)
            if self.unterminated and not self._finish_line(file):
                return
            while raw := file.readline(LINE_LIMIT + 1):
                if raw[-1] == 10:
                    if self.offset < _HEAD:
                        self._consume(raw)
                    else:
                        self.offset, self.tail = self.offset + len(raw), raw[-_TAIL:]
                    self.line += 1
                    if (record := parse_line(raw)) is not None:
                        yield record
                    continue
                yield from self._unterminated(raw, final)
                if not (self.unterminated and self._finish_line(file)):
                    return

    def lines_before(self, offset: int) -> Iterator[bytes]:
        """The whole lines that end by that offset, unparsed. They count as read. Raises `OSError`."""
        with open(self.path, "rb", buffering=1 << 16) as file:
            self.inode = os.fstat(file.fileno()).st_ino
            file.seek(self.offset)
            while (raw := file.readline(LINE_LIMIT + 1)).endswith(b"\n") and self.offset + len(raw) <= offset:
                self._consume(raw)
                self.line += 1
                yield raw

    def _unterminated(self, raw: bytes, final: bool) -> Iterator[Record | str]:
        oversized = len(raw) > LINE_LIMIT
        record = parse_line(raw) if final or oversized or raw.rstrip().endswith(b"}") else None
        if final or oversized or isinstance(record, dict):
            self._consume(raw)
            self.line += 1
            self.unterminated, self.oversized = True, oversized
            if record is not None:
                yield record

    def _finish_line(self, file: BinaryIO) -> bool:
        while rest := file.readline(1 << 20):
            if not self.oversized and rest.strip():
                return False
            self._consume(rest)
            if rest.endswith(b"\n"):
                self.unterminated = False
                return True
        return False

    def _consume(self, raw: bytes) -> None:
        if self.offset < _HEAD:
            self.head = crc32(raw[: _HEAD - self.offset], self.head)
        self.offset += len(raw)
        self.tail = raw[-_TAIL:]
