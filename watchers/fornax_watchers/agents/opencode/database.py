"""opencode's live SQLite database, opened read-only. Its rows are updated in place."""

import sqlite3
from typing import Any, NamedTuple
from zlib import crc32

from fornax_verifiers.model.events import Command, Event, FileEdit, Prose, Session
from fornax_watchers.adapters.base import Adapter
from fornax_watchers.adapters.fields import Record, mapping, resolve, seconds, string
from fornax_watchers.agents.opencode.adapter import is_over
from fornax_watchers.heads import Head, Shape
from fornax_watchers.json_lines import parse_line
from fornax_watchers.sources import STEP_MESSAGES, Source
from fornax_watchers.sqlite_files import connect

_VERSIONS = """
    SELECT message.id, message.time_updated, count(part.id), max(part.time_updated)
    FROM message LEFT JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? GROUP BY message.id ORDER BY message.time_created, message.id
"""


class Told(NamedTuple):
    """How a message stood when it was last read."""

    version: tuple[Any, ...]  # A row of `_VERSIONS`.
    digests: frozenset[int]  # Of its events.
    settled: bool


def sessions_in(file: str) -> dict[str, Head]:
    with connect(file) as database:
        query = "SELECT id, parent_id, directory, time_updated FROM session ORDER BY time_updated DESC, id"
        rows = database.execute(query).fetchall()
    return {
        f"{file}#{session}": Head(
            Session("opencode", string(session), resolve(directory)),
            Shape.DATABASE,
            string(parent),
            modified=seconds(updated),
        )
        for session, parent, directory, updated in rows
    }


class DatabaseSource(Source):
    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.file = adapter.path.removesuffix(f"#{adapter.session_id}")
        self.told: list[Told] = []
        self.unread: list[tuple[int, tuple[Any, ...]]] | None = None  # Messages to read, the last first.
        self.children: list[str] = []

    def delegates(self) -> list[str]:
        return [f"{self.file}#{child}" for child in self.children]

    def is_replaced(self) -> bool:
        """Undoing a turn removes messages and parts."""
        with connect(self.file) as database:
            versions = self._plan(database)
        return len(versions) < len(self.told) or any(
            now[0] != told.version[0] or now[2] < told.version[2]
            for now, told in zip(versions, self.told, strict=False)
        )

    def read(self, until: float, final: bool) -> bool:
        with connect(self.file) as database:
            if self.unread is None:
                self._plan(database)
            unread, awaited = self.unread or [], len(self.adapter.delegates)
            for _ in range(min(STEP_MESSAGES, len(unread))):
                self._read_message(database, *unread[-1])
                unread.pop()
                if self.must_pause(until, awaited):
                    break
        return not unread

    def _plan(self, database: sqlite3.Connection) -> list[tuple[Any, ...]]:
        session = [self.adapter.session_id]
        versions = database.execute(_VERSIONS, session).fetchall()
        self.children = [row[0] for row in database.execute("SELECT id FROM session WHERE parent_id = ?", session)]
        self.unread = [
            (index, version)
            for index, version in reversed(list(enumerate(versions)))
            if index >= len(self.told) or version != self.told[index].version or not self.told[index].settled
        ]
        return versions

    def _read_message(self, database: sqlite3.Connection, index: int, version: tuple[Any, ...]) -> None:
        key = [version[0]]
        rows = database.execute("SELECT id, CAST(data AS BLOB), time_created FROM message WHERE id = ?", key).fetchall()
        rows += database.execute("SELECT id, CAST(data AS BLOB), 0 FROM part WHERE message_id = ? ORDER BY id", key)
        decoded = [(name, parse_line(data or b"") or "empty") for name, data, _ in rows]
        records = [record | {"id": name} for name, record in decoded if isinstance(record, dict)]
        faults = [record for _, record in decoded if isinstance(record, str)]
        info = {"time": {"created": rows[0][2]}} | records[0] if records else {}

        held, problems = self.take(), len(self.problems)
        self.feed(index + 1, {"info": info, "parts": records[1:]})
        if faults:
            self.report(index + 1, f"a part of this message is {faults[0]}")
        events = {_digest(event): event for event in self.take()}
        before = self.told[index].digests if index < len(self.told) else frozenset()
        self.adapter.events = held + [event for digest, event in events.items() if digest not in before]
        self.problems[problems:] = [p for p in self.problems[problems:] if p not in self.problems[:problems]]
        self.told[index : index + 1] = [Told(version, before | events.keys(), _is_settled(info, records[1:]))]


def _digest(event: Event) -> int:
    """Of what may be told again, the content counts. Anything else is told once for its place."""
    revisable = isinstance(event, Prose | Command | FileEdit)
    return crc32(repr(event if revisable else (type(event).__name__, event.origin.part)).encode())


def _is_settled(info: Record, parts: list[Record]) -> bool:
    """Two updates may fall in one millisecond, so a message that is still in progress is read whatever its times."""
    running = any(mapping(part.get("state")).get("status") in ("pending", "running") for part in parts)
    return not running and (info.get("role") == "user" or is_over(info))
