"""Tells from its first records whose transcript a file is, and which conversation it holds."""

import json
import os
import re
import stat
from collections.abc import Iterator
from enum import Enum
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from fornax_verifiers.model.events import ALL_CAPABILITIES, Capability, Session
from fornax_watchers.adapters.fields import Record, mapping, mappings, resolve, string, tagged, text_of
from fornax_watchers.decoding import decode_text
from fornax_watchers.hook_fields import agent_of
from fornax_watchers.json_lines import LINE_LIMIT, parse_line

DOCUMENT_LIMIT = 256 << 20
# Hooks do not fire for every call, and may have been installed midway.
PAYLOAD_CAPABILITIES = ALL_CAPABILITIES - {Capability.COMPLETENESS}

_MOST_LINES = 500
_MOST_FOREIGN_LINES = 50
_CLAUDE_PRELUDE = {"summary": "leafUuid", "file-history-snapshot": "snapshot", "api-request-route": "provider"}
_CODEX_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


class NotATranscript(Exception):
    """The path holds no transcript that we can read. The message names the cause."""


class Shape(Enum):
    LINES = "lines"
    PAYLOADS = "payloads"
    DOCUMENT = "document"
    DATABASE = "database"


class Head(NamedTuple):
    session: Session
    shape: Shape
    parent: str = ""  # For a sub-agent, the id of the conversation that started it.
    settled: bool = True  # False while records that are yet to be written may say more.
    project_hash: str = ""  # All that an older Gemini CLI says of the directory: its SHA-256.
    modified: float = 0.0  # For a session of a database, whose file's time says nothing of it.


def identify(path: str) -> Head:
    """Raises `NotATranscript`. A database holds many conversations, so its head names none."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise NotATranscript("it is a folder" if os.path.isdir(path) else "it is not a regular file")
        with open(path, "rb") as file:
            start = file.read(1 << 12)
            file.seek(0)
            if start.startswith(b"SQLite format 3\0"):
                return Head(Session("opencode", "", ""), Shape.DATABASE)
            if not start:
                raise NotATranscript("it is empty")
            if re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*\n\s*"|\xff\xfe|\xfe\xff', start):
                return _document_head(path, load_document(path))
            return _lines_head(path, _first_records(file), start)
    except (OSError, ValueError) as error:
        raise NotATranscript(f"it cannot be read: {getattr(error, 'strerror', None) or error}") from error


def load_document(path: str) -> Record:
    """A transcript that is one JSON document. Raises `NotATranscript` or `OSError`."""
    if os.path.getsize(path) > DOCUMENT_LIMIT:
        raise NotATranscript(f"it is a single JSON document of more than {DOCUMENT_LIMIT >> 20} MiB")
    with open(path, "rb") as file:
        data = file.read()
    try:
        return mapping(json.loads(decode_text(data)))
    except json.JSONDecodeError as error:
        advice = "; JSON lines must be saved as UTF-8" if b"\0" in data[:4] else ""
        raise NotATranscript(f"it is not valid JSON (line {error.lineno}){advice}") from error
    except (ValueError, RecursionError) as error:
        raise NotATranscript("it is nested too deeply, or holds a number that is too long") from error


def _first_records(file: BinaryIO) -> Iterator[Record]:
    for _ in range(_MOST_LINES):
        raw = file.readline(LINE_LIMIT + 1)
        if not raw or file.tell() > 4 * LINE_LIMIT:
            return
        if isinstance(record := parse_line(raw), dict):
            yield record


def _lines_head(path: str, records: Iterator[Record], start: bytes) -> Head:
    for record in islice(records, _MOST_FOREIGN_LINES):
        kind = string(record.get("type"))
        if isinstance(record.get("messages"), list):
            return _document_head(path, record)
        if "hook_event_name" in record:
            session = Session(agent_of(record), _id(record, "session_id", path), resolve(record.get("cwd")))
            return Head(session._replace(capabilities=PAYLOAD_CAPABILITIES), Shape.PAYLOADS)
        if kind in _CODEX_ROWS and isinstance(record.get("payload"), dict):
            return _codex_head(path, record, records)
        if "record_type" in record or (not kind and record.keys() >= {"id", "timestamp", "instructions"}):
            return _codex_head(path, record, records)
        if kind == "gemini" or "$set" in record or record.keys() >= {"sessionId", "projectHash"}:
            return _gemini_head(path, record, Shape.LINES, records)
        if _is_claude_message(record) or (kind and "sessionId" in record) or _CLAUDE_PRELUDE.get(kind) in record:
            return _claude_head(path, chain([record], records))
    if re.match(rb"\s*\[\s*\{", start):
        raise NotATranscript("it is a JSON array, and a transcript has one record a line")
    if re.search(rb"\}\r\{", start):
        raise NotATranscript("its lines end in a bare carriage return")
    raise NotATranscript("it holds no record of Claude Code, Codex, opencode or Gemini CLI")


def _id(record: Record, name: str, path: str) -> str:
    return string(record.get(name)) or string(os.path.splitext(os.path.basename(path))[0])


def _is_claude_message(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def _claude_head(path: str, records: Iterator[Record]) -> Head:
    count = 0
    for count, record in enumerate(records, 1):  # noqa: B007
        if _is_claude_message(record) or ("cwd" in record and "sessionId" in record):
            conversation, cwd = _id(record, "sessionId", path), resolve(record.get("cwd"))
            if record.get("isSidechain") is True and (agent := string(record.get("agentId"))):
                return Head(Session("claude-code", f"{conversation}.{agent}", cwd), Shape.LINES, conversation)
            return Head(Session("claude-code", conversation, cwd), Shape.LINES)
    return Head(Session("claude-code", _id({}, "", path), ""), Shape.LINES, settled=count >= _MOST_LINES // 2)


def _codex_head(path: str, first: Record, rest: Iterator[Record]) -> Head:
    header = mapping(first.get("payload", first)) if first.get("type") in ("session_meta", None) else {}
    spawn = mapping(mapping(mapping(header.get("source")).get("subagent")).get("thread_spawn"))
    parent = string(spawn.get("parent_thread_id") or header.get("parent_thread_id"))
    session, count = Session("codex", _id(header, "id", path), ""), 0
    for count, record in enumerate(islice(chain([first], rest), _MOST_FOREIGN_LINES), 1):  # noqa: B007
        payload = mapping(record.get("payload", record))
        if cwd := resolve(payload.get("cwd") or tagged(text_of(payload.get("content")), "cwd")):
            return Head(session._replace(cwd=cwd), Shape.LINES, parent)
    return Head(session, Shape.LINES, parent, settled=count == _MOST_FOREIGN_LINES)


def _document_head(path: str, document: Record) -> Head:
    info, messages = mapping(document.get("info")), document.get("messages")
    if isinstance(messages, list) and "id" in info:
        session = Session("opencode", _id(info, "id", path), resolve(info.get("directory")))
        return Head(session, Shape.DOCUMENT, string(info.get("parentID")))
    if isinstance(messages, list) and "sessionId" in document:
        return _gemini_head(path, document, Shape.DOCUMENT, iter(mappings(messages)))
    raise NotATranscript("it is JSON, but neither an opencode export nor a Gemini CLI conversation")


def _gemini_head(path: str, header: Record, shape: Shape, messages: Iterator[Record]) -> Head:
    from fornax_watchers.adapters.gemini_files import project_directory

    cwd, settled = project_directory(path, header, messages)
    parent = string(os.path.basename(os.path.dirname(path))) if header.get("kind") == "subagent" else ""
    session = Session("gemini", _id(header, "sessionId", path), cwd)
    return Head(session, shape, parent, settled, string(header.get("projectHash")))
