"""Which conversation a Codex file holds."""

from collections.abc import Iterator
from itertools import chain, islice

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, mapping, resolve, string, tagged, text_of
from fornax_watchers.heads import ALL_BUT_COMPLETENESS, Head, Shape, id_or_name

_MOST_RECORDS = 50


def read_head(path: str, first: Record, rest: Iterator[Record]) -> Head:
    if "." in string(first.get("type")):
        # A stream leaves out a patch that did not match, a command that looks denied, and all before a resume.
        return Head(Session("codex", id_or_name(first.get("thread_id"), path), "", ALL_BUT_COMPLETENESS), Shape.STREAM)
    header = mapping(first.get("payload", first)) if first.get("type") in ("session_meta", None) else {}
    spawn = mapping(mapping(mapping(header.get("source")).get("subagent")).get("thread_spawn"))
    parent = string(spawn.get("parent_thread_id") or header.get("parent_thread_id"))
    session, count = Session("codex", id_or_name(header.get("id"), path), ""), 0
    for count, record in enumerate(islice(chain([first], rest), _MOST_RECORDS), 1):  # noqa: B007
        payload = mapping(record.get("payload", record))
        if cwd := resolve(payload.get("cwd") or tagged(text_of(payload.get("content")), "cwd")):
            return Head(session._replace(cwd=cwd), Shape.LINES, parent)
    return Head(session, Shape.LINES, parent, settled=count == _MOST_RECORDS)
