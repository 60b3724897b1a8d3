"""Keeps what was derived from a transcript, so that one which has not changed is not judged again.

An entry is redacted data, and holds only while the transcript's files, the project's settings and our own code are the
same. Any entry may be deleted at any time.
"""

from __future__ import annotations

import hashlib
import os
import time
import zlib
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

import fornax_lsp
import fornax_verifiers
import fornax_watchers
from fornax_lsp.board.thread_facts import AgentEdit, Judged, Recorded
from fornax_lsp.board.view import View
from fornax_lsp.project_settings import load_project
from fornax_lsp.state_paths import state_folder, state_path
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.events import Session
from fornax_verifiers.model.findings import Bend, Turn
from fornax_verifiers.redaction import redact
from fornax_watchers.discovery import Found
from fornax_watchers.folders import stamp
from fornax_watchers.transcripts import Problem

FOLDER = "cache"
KEEP_SECONDS = 30 * 86400
FILE_CLOCK_LAG = 0.02  # A file's time may be this much earlier than the write.

Part = TypeVar("Part")


class Outline(NamedTuple):
    """What every command needs of a conversation."""

    session: Session
    title: str
    problems: list[Problem]
    notices: tuple[str, ...]
    standing: list[Judged]
    superseded_twins: list[str]
    runs: list[Recorded]
    edits: list[AgentEdit]
    bends: list[Bend]


class Cached(NamedTuple):
    """The parts after the outline are decoded only if somebody looks at the conversation."""

    files: list[str]
    key: str
    outline: msgspec.Raw
    superseded: msgspec.Raw
    view: msgspec.Raw
    turns: msgspec.Raw


def recall(found: Found) -> tuple[Outline, Cached] | None:
    try:
        with open(state_path(FOLDER, _name(found)), "rb") as file:
            cached = decode(file.read(), Cached)
        return (decode(cached.outline, Outline), cached) if cached.key == _key(found, cached) else None
    except (OSError, ValueError):
        return None


def remember(
    found: Found, files: list[str], began: float, outline: Outline, rest: tuple[list[Judged], View, list[Turn]]
) -> None:
    """Nothing is kept if one of the transcript's `files` has changed since its reading `began`, or the disk refuses."""
    superseded, view, turns = rest
    with suppress(OSError, ValueError, OverflowError):
        # A view is redacted as it is made, and a second pass could move its claims.
        view = view._replace(text="", receipts={line: _redacted(turn) for line, turn in view.receipts.items()})
        parts = (_redacted(outline), _redacted(superseded), view, _redacted(turns))
        cached = Cached(files, "", *(msgspec.Raw(msgspec.msgpack.encode(part)) for part in parts))
        cached = cached._replace(key=_key(found, cached))
        if all(each is None or each[0] / 1e9 < began - FILE_CLOCK_LAG for each in map(stamp, files)):
            path = os.path.join(state_folder(FOLDER), _name(found))
            draft = f"{path}.{os.getpid()}"
            with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(msgspec.msgpack.encode(cached))
            os.replace(draft, path)


def decode(part: bytes | msgspec.Raw, shape: type[Part]) -> Part:
    """Raises `ValueError`."""
    decoded: Part = _decoder(shape).decode(part)  # type: ignore[arg-type]
    return decoded


def view_of(cached: Cached) -> View:
    view = decode(cached.view, View)
    return view._replace(text="\n".join(view.lines))


def prune() -> None:
    with suppress(OSError):
        for entry in os.scandir(state_path(FOLDER)):
            if entry.stat().st_mtime < time.time() - KEEP_SECONDS:
                os.remove(entry.path)


@cache
def _decoder(shape: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(shape)


def _name(found: Found) -> str:
    return hashlib.sha256(ascii((found.path, found.worktree)).encode()).hexdigest()[:32]


def _key(found: Found, cached: Cached) -> str:
    """The parts count too, so that a damaged entry is a miss now, and no fault when it is decoded later."""
    sums = list(map(zlib.crc32, (cached.outline, cached.superseded, cached.view, cached.turns)))
    sources = (_code_version(), found.modified, list(map(stamp, cached.files)), _settings(found.cwd, int(time.time())))
    return hashlib.sha256(ascii((sources, sums)).encode()).hexdigest()


@lru_cache(maxsize=64)
def _settings(cwd: str, _second: int) -> str:
    """The conversations of one project share one look at its settings."""
    return ascii(load_project(cwd))


@cache
def _code_version() -> str:
    """Changes with every upgrade or edit of our code, which a version number would not. A view shows local times."""
    folders = [Path(package.__path__[0]) for package in (fornax_lsp, fornax_verifiers, fornax_watchers)]
    stamps = [
        stamp(str(source))
        for folder in folders
        for source in sorted(folder.rglob("*"))
        if source.suffix in (".py", ".patterns")
    ]
    return hashlib.sha256(ascii((stamps, time.tzname)).encode()).hexdigest()


def _redacted(value: Any) -> Any:
    """Every string is searched, so that a field which the verifiers add later cannot leak."""
    if type(value) is str:
        return _redact(value)
    if isinstance(value, Claim):
        return None  # Its words are cut from their sentence, where a secret could no longer be recognised.
    return list(map(_redacted, value)) if isinstance(value, tuple | list | frozenset) else value


_redact = lru_cache(maxsize=4096)(redact)
