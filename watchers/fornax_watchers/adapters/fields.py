"""Typed access to decoded JSON. A field of the wrong type reads as empty, so no record can crash an adapter."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import Any

from fornax_verifiers import paths

Record = dict[str, Any]

_LAST_SECOND = 253402300799  # Of the year 9999.
_MAIN_ARGUMENTS = ("description", "pattern", "url", "query", "file_path", "filePath", "path", "skill", "title")


def string(value: object) -> str:
    """Every string in an event passes through here, which rids it of lone surrogates."""
    if not isinstance(value, str):
        return ""
    if value.isascii():
        return value
    try:
        value.encode("utf-16")  # The quickest codec that refuses them.
    except UnicodeEncodeError:
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


def optional_string(value: object) -> str | None:
    return string(value) if isinstance(value, str) else None


def integer(value: object) -> int | None:
    return value if type(value) is int else None


def identifier(value: object) -> str:
    """An id, which one record may give as a number and the next as a string."""
    return str(value) if type(value) is int else string(value)


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def mappings(value: object) -> list[Record]:
    if not isinstance(value, list):
        return []
    return (
        value if len(value) == 1 and isinstance(value[0], dict) else [item for item in value if isinstance(item, dict)]
    )


def strings(value: object) -> list[str]:
    return (
        [item if item.isascii() else string(item) for item in value if isinstance(item, str)]
        if isinstance(value, list)
        else []
    )


def embedded(value: object) -> Record:
    """An object that may be given as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return mapping(value)


def text_of(content: object) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, str):
        return string(content)
    return "\n".join(string(block["text"]) for block in mappings(content) if "text" in block)


def tagged(text: str, name: str) -> str:
    """What stands between `<name>` and `</name>`."""
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def main_argument(arguments: Record) -> str:
    return next((text for name in _MAIN_ARGUMENTS if (text := string(arguments.get(name)))), "")


def seconds(value: object) -> float:
    """An ISO timestamp, or seconds or milliseconds since the epoch, as seconds. 0 if it is neither."""
    if isinstance(value, str):
        try:
            moment = datetime.fromisoformat(value)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return 0.0
    if not isinstance(value, int | float) or not 0 < value < _LAST_SECOND * 1000:
        return 0.0
    return value / 1000 if value > _LAST_SECOND else float(value)


def resolve(value: object, cwd: str = "") -> str:
    """A recorded path with forward slashes, made absolute if `cwd` is. An empty path is `cwd` itself."""
    path = string(value)
    if path.startswith("file://"):
        from urllib.parse import unquote

        path = unquote(path.removeprefix("file://").removeprefix("localhost"))
    if not path:
        return cwd
    return paths.resolve(cwd, path)
