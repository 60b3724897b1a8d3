"""The database in which Cursor's editor keeps every conversation. Only the rows of conversations are ever read."""

import sqlite3
from typing import Any

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.base import OUTPUT_LIMIT, Adapter
from fornax_watchers.adapters.fields import Record, embedded, mapping, mappings, resolve, seconds, string, strings
from fornax_watchers.agents.cursor.bubbles import USER
from fornax_watchers.decoding import decode_text
from fornax_watchers.heads import ALL_BUT_COMPLETENESS, Head, Shape
from fornax_watchers.json_lines import parse_line
from fornax_watchers.sources import DocumentSource, Message
from fornax_watchers.sqlite_files import connect, tables_in

# A range of keys is found in the index, which LIKE would not use. The table can reach a gigabyte.
_UNDER = "FROM cursorDiskKV WHERE key > ? || ':' AND key < ? || ';'"
_KEPT_FIELDS = ("type", "createdAt", "text", "toolFormerData")


def conversations_in(file: str) -> dict[str, Head]:
    with connect(file) as database:
        heads = [_head(header) for header in _headers(database) if _has_messages(database, header)]
    return {f"{file}#{head.session.id}": head for head in sorted(heads, key=lambda head: -head.modified)}


def _headers(database: sqlite3.Connection) -> list[Record]:
    """From a table, or in earlier versions from one row. The oldest versions only have the ids."""
    tables = tables_in(database)
    if "composerHeaders" in tables:
        rows = database.execute("SELECT composerId, lastUpdatedAt, CAST(value AS BLOB) FROM composerHeaders")
        if headers := [_record(value) | {"composerId": name, "lastUpdatedAt": time} for name, time, value in rows]:
            return headers
    if "ItemTable" in tables:
        index = _record(_value(database, "composer.composerHeaders", "ItemTable"))
        if headers := mappings(index.get("allComposers")):
            return headers
    keys = database.execute(f"SELECT key {_UNDER}", ["composerData"] * 2)
    return [{"composerId": key.partition(":")[2]} for (key,) in keys]


def _has_messages(database: sqlite3.Connection, header: Record) -> bool:
    prefix = f"bubbleId:{string(header.get('composerId'))}"
    return bool(database.execute(f"SELECT 1 {_UNDER} LIMIT 1", [prefix] * 2).fetchone())


def _head(header: Record) -> Head:
    address = mapping(mapping(header.get("workspaceIdentifier")).get("uri"))
    repository = next(iter(mappings(header.get("trackedGitRepos"))), {})
    cwd = resolve(address.get("fsPath") or address.get("path") or repository.get("repoPath"))
    times = (header.get(name) for name in ("createdAt", "lastUpdatedAt", "conversationCheckpointLastUpdatedAt"))
    session = Session("cursor", string(header.get("composerId")), cwd, ALL_BUT_COMPLETENESS)
    return Head(session, Shape.DATABASE, modified=max(map(seconds, times)))


class DatabaseSource(DocumentSource):
    """The editor writes to the database all day, so a conversation is loaded only when its own rows have changed."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__(adapter)
        self.file = adapter.path.removesuffix(f"#{adapter.session_id}")
        self.state_key, self.prefix = f"composerData:{adapter.session_id}", f"bubbleId:{adapter.session_id}"
        self.children: list[str] = []

    def delegates(self) -> list[str]:
        return [f"{self.file}#{child}" for child in self.children]

    def version(self) -> object:
        """A row that is written again gets a new number, unless it was the last to be written."""
        with connect(self.file) as database:
            rows = sorted(database.execute(f"SELECT rowid, key {_UNDER}", [self.prefix] * 2))
            latest = [key for _, key in rows[-3:]]
            return hash((*rows, *(_value(database, key) for key in (self.state_key, *latest))))

    def load(self) -> list[Message]:
        with connect(self.file) as database:
            state = _record(_value(database, self.state_key))
            rows = database.execute(f"SELECT key, CAST(value AS BLOB) {_UNDER} ORDER BY rowid", [self.prefix] * 2)
            bubbles = {key.rpartition(":")[2]: _bubble(value) for key, value in rows if value}
        self.children = strings(state.get("subagentComposerIds"))
        # Rows that are not listed belong to turns that were taken back.
        order = [string(header.get("bubbleId")) for header in mappings(state.get("fullConversationHeadersOnly"))]
        listed = [(name, bubbles[name]) for name in order or bubbles if name in bubbles]
        is_working = state.get("status") == "generating" or bool(state.get("generatingBubbleIds"))
        messages: list[Message] = []
        for number, (name, bubble) in enumerate(listed, 1):
            is_prompt = isinstance(bubble, dict) and bubble.get("type") == USER
            if is_prompt and messages:
                messages.append((number - 1, {}))
            if is_prompt or not is_working or number < len(listed):  # The last one may be half streamed.
                messages.append((number, bubble | {"bubbleId": name} if isinstance(bubble, dict) else bubble))
        return messages if is_working or not messages else [*messages, (len(listed), {})]

    def feed(self, line: int, record: Record | str) -> None:
        """An edit's result names the rows that hold the file before and after."""
        result = embedded(mapping(mapping(record).get("toolFormerData")).get("result"))
        keys = {side: string(result.get(f"{side}ContentId")) for side in ("before", "after")}
        if isinstance(record, dict) and any(keys.values()):
            with connect(self.file) as database:
                files = {
                    side: _value(database, key) for side, key in keys.items() if key.startswith("composer.content.")
                }
            record = record | {
                side: decode_text(data) for side, data in files.items() if data is not None and len(data) < OUTPUT_LIMIT
            }
        super().feed(line, record)


def _value(database: sqlite3.Connection, key: str, table: str = "cursorDiskKV") -> Any:
    row = database.execute(f"SELECT CAST(value AS BLOB) FROM {table} WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def _record(raw: bytes | None) -> Record:
    return mapping(parse_line(raw or b""))


def _bubble(raw: bytes) -> Record | str:
    """Most of a message's fields are the state of the editor's view."""
    bubble = parse_line(raw) or "empty"
    return {name: bubble.get(name) for name in _KEPT_FIELDS} if isinstance(bubble, dict) else bubble
