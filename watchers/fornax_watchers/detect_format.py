"""Tells from its content whose transcript a file is, and which conversations it holds."""

import os
import re
import stat
from collections.abc import Iterator
from itertools import islice

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, resolve, strings
from fornax_watchers.agents import AGENTS, sender_of
from fornax_watchers.heads import ALL_BUT_COMPLETENESS, Head, NotATranscript, Shape, id_or_name
from fornax_watchers.hook_fields import conversation_of, event_of
from fornax_watchers.json_files import first_records, load_document

TRANSCRIPT_SUFFIXES = (".jsonl", ".jsonl.zst", ".ndjson", ".json", ".db", ".vscdb")
_MOST_FOREIGN_LINES = 50


def heads_in(path: str) -> dict[str, Head]:
    """Each conversation in a file, by its address. Raises `NotATranscript`."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise NotATranscript("it is a folder" if os.path.isdir(path) else "it is not a regular file")
        with open(path, "rb") as file:
            start = file.read(1 << 12)
        if start.startswith(b"SQLite format 3\0"):
            return _database_heads(path)
        if not start:
            raise NotATranscript("it is empty")
        if re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*\n\s*"|\xff\xfe|\xfe\xff', start):
            return {path: _document_head(path)}
        return {path: _lines_head(path, start)}
    except (OSError, ValueError) as error:
        raise NotATranscript(f"it cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _database_heads(path: str) -> dict[str, Head]:
    from fornax_watchers.sqlite_files import connect, tables_in

    with connect(path) as database:
        tables = tables_in(database)
    for agent in AGENTS.values():
        if agent.database_table in tables:
            return agent.heads_in_database(path)
    keepers = " or ".join(agent.title for agent in AGENTS.values() if agent.database_table)
    raise NotATranscript(f"it is a database, but not one of {keepers}")


def _document_head(path: str) -> Head:
    head = _recognised(path, load_document(path), iter(()))
    if head is None or head.shape is not Shape.DOCUMENT:
        raise NotATranscript("it is JSON, but neither an agent's conversation nor an export of one")
    return head


def _lines_head(path: str, start: bytes) -> Head:
    records = first_records(path)
    for record in islice(records, _MOST_FOREIGN_LINES):
        if event_of(record):
            return _payloads_head(path, record)
        if head := _recognised(path, record, records):
            return head
    if re.match(rb"\s*\[\s*\{", start):
        raise NotATranscript("it is a JSON array, and a transcript has one record a line")
    if re.search(rb"\}\r\{", start):
        raise NotATranscript("its lines end in a bare carriage return")
    raise NotATranscript(f"it holds no record of a known agent ({', '.join(a.title for a in AGENTS.values())})")


def _recognised(path: str, record: Record, rest: Iterator[Record]) -> Head | None:
    return next((agent.head(path, record, rest) for agent in AGENTS.values() if agent.recognises(record)), None)


def _payloads_head(path: str, first: Record) -> Head:
    """Hooks do not fire for every call, and may have been installed midway."""
    cwd = resolve(next(iter(strings(first.get("workspace_roots"))), first.get("cwd")))
    session = Session(sender_of(first).name, id_or_name(conversation_of(first), path), cwd, ALL_BUT_COMPLETENESS)
    return Head(session, Shape.PAYLOADS)
