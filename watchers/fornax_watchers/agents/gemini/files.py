"""What the place of a Gemini CLI conversation tells: its project, and its sub-agents."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, embedded, mapping, mappings, resolve, string, strings, text_of
from fornax_watchers.folders import names_in, small_text
from fornax_watchers.heads import Head, Shape, id_or_name

_MOST_MESSAGES = 50
_IN_CONTEXT = re.compile(r"Workspace Directories:\**\n +- (.+)|currently working in the directory: (.+)")
_IN_DESCRIPTION = re.compile(r"\[current working directory ([^\]\n]{1,1000})\]")


def read_head(path: str, header: Record, rest: Iterator[Record]) -> Head:
    is_document = isinstance(header.get("messages"), list)
    cwd, settled = _project_directory(path, header, iter(mappings(header["messages"])) if is_document else rest)
    parent = string(os.path.basename(os.path.dirname(path))) if header.get("kind") == "subagent" else ""
    session = Session("gemini", id_or_name(header.get("sessionId"), path), cwd)
    return Head(
        session, Shape.DOCUMENT if is_document else Shape.LINES, parent, settled, string(header.get("projectHash"))
    )


def _project_directory(path: str, header: Record, messages: Iterator[Record]) -> tuple[str, bool]:
    """The directory, which no field records, and whether later messages are of no more help."""
    if cwd := next(iter(strings(header.get("directories"))), "") or _registered(os.path.abspath(path)):
        return resolve(cwd), True
    read = list(islice(messages, _MOST_MESSAGES))
    cwd = next(filter(None, map(_mentioned, read)), "")
    return resolve(cwd), bool(cwd) or len(read) == _MOST_MESSAGES


def subagent_files(path: str, session_id: str) -> list[str]:
    if not re.fullmatch(r"[\w-]+", session_id):
        return []
    folder = os.path.join(os.path.dirname(path), session_id)
    return [os.path.join(folder, name) for name in names_in(folder) if name.endswith((".jsonl", ".json"))]


def _registered(path: str) -> str:
    project, found, _ = path.rpartition(f"{os.sep}chats{os.sep}")
    if not found:
        return ""
    if root := small_text(os.path.join(project, ".project_root")).strip():
        return root
    registry = embedded(small_text(os.path.join(project, os.pardir, os.pardir, "projects.json")))
    names = mapping(registry.get("projects"))
    return next((directory for directory, name in names.items() if name == os.path.basename(project)), "")


def _mentioned(message: Record) -> str:
    if message.get("type") == "user" and (context := _IN_CONTEXT.search(text_of(message.get("content")))):
        return context[1] or context[2]
    for call in mappings(message.get("toolCalls")):
        if described := _IN_DESCRIPTION.search(string(call.get("description"))):
            return described[1]
        given = resolve(mapping(call.get("args")).get("file_path"))
        whole = resolve(mapping(call.get("resultDisplay")).get("filePath"))
        if given and whole.endswith("/" + given):
            return whole.removesuffix("/" + given)
    return ""
