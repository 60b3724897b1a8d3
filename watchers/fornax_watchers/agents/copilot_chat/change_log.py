"""Replays the log in which VS Code keeps a chat: a snapshot of a document, then one change a line."""

from typing import Any, NamedTuple

from fornax_watchers.adapters.fields import Record, integer, mapping, mappings
from fornax_watchers.json_lines import parse_line

WRITTEN_AT = "fornax line"  # Added to each request and each part of a response: the line that last wrote it.
_SNAPSHOT, _SET, _PUSH, _DELETE = range(4)


class Replayed(NamedTuple):
    document: Record
    faults: list[tuple[int, str]]  # By line.


def replay(data: bytes) -> Replayed:
    """A last line that is not whole is still being written."""
    document: Record = {}
    faults = []
    lines = data.split(b"\n")
    for number, raw in enumerate(lines, 1):
        change = parse_line(raw)
        if isinstance(change, dict):
            try:
                document = _changed(document, change, number)
            except (LookupError, TypeError, AttributeError):
                faults.append((number, "a change that does not fit the chat so far"))
        elif change and number < len(lines):
            faults.append((number, change))
    return Replayed(document, faults)


def _changed(document: Record, change: Record, line: int) -> Record:
    kind, value = change["kind"], change.get("v")
    if kind == _SNAPSHOT:
        _mark(mapping(value).get("requests"), line)
        return mapping(value)
    *above, last = change["k"]
    holder: Any = document
    for key in above:
        holder = holder[key]
    if change["k"][0] == "requests":
        _mark([value] if isinstance(value, dict) and isinstance(last, int) else value, line)
    if kind == _SET:
        holder[last] = value
    elif kind == _PUSH:
        earlier = holder.get(last) or [] if isinstance(holder, dict) else holder[last]
        holder[last] = earlier[: integer(change.get("i"))] + (value or [])
    elif kind == _DELETE:
        holder[last] = None
    else:
        raise LookupError(kind)
    return document


def _mark(items: object, line: int) -> None:
    for item in mappings(items):
        item[WRITTEN_AT] = line
        _mark(item.get("response"), line)
