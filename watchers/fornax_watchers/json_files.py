"""Reads JSON files from their start: a whole document, or lines that may be compressed."""

import io
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress

from fornax_watchers.adapters.fields import Record, mapping
from fornax_watchers.decoding import decode_text
from fornax_watchers.heads import NotATranscript
from fornax_watchers.json_lines import LINE_LIMIT, parse_line

DOCUMENT_LIMIT = 256 << 20
MOST_FIRST_LINES = 500


def load_document(path: str) -> Record:
    """A transcript that is one JSON document. Raises `NotATranscript` or `OSError`."""
    data = read_whole(path)
    try:
        return mapping(json.loads(decode_text(data)))
    except json.JSONDecodeError as error:
        advice = "; JSON lines must be saved as UTF-8" if b"\0" in data[:4] else ""
        raise NotATranscript(f"it is not valid JSON (line {error.lineno}){advice}") from error
    except (ValueError, RecursionError) as error:
        raise NotATranscript("it is nested too deeply, or holds a number that is too long") from error


def read_whole(path: str) -> bytes:
    if os.path.getsize(path) > DOCUMENT_LIMIT:
        raise NotATranscript(f"it is a single JSON document of more than {DOCUMENT_LIMIT >> 20} MiB")
    with open(path, "rb") as file:
        return file.read()


def first_records(path: str) -> Iterator[Record]:
    """Those of the first lines. Raises `OSError`."""
    with open(path, "rb") as file:
        lines = unpacked_lines(file) if is_compressed(path) else iter(lambda: file.readline(LINE_LIMIT + 1), b"")
        size = 0
        for _, raw in zip(range(MOST_FIRST_LINES), lines, strict=False):
            if (size := size + len(raw)) > 4 * LINE_LIMIT:
                return
            if isinstance(record := parse_line(raw), dict):
                yield record


def is_compressed(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(4) == b"\x28\xb5\x2f\xfd"
    return False


def unpacked_lines(packed: io.BufferedIOBase) -> Iterator[bytes]:
    """The lines of a Zstandard file; of one that is too long, only the start. Raises `OSError`."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        file = zstd.ZstdFile(packed)
        while raw := file.readline(LINE_LIMIT + 1):
            yield raw
            while raw and not raw.endswith(b"\n"):
                raw = file.readline(1 << 20)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(f"its compressed data is damaged or cut short ({error})") from error
