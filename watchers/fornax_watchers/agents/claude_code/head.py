"""Which conversation a Claude Code file holds."""

from collections.abc import Iterator
from itertools import chain

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, resolve, string
from fornax_watchers.heads import ALL_BUT_COMPLETENESS, Head, Shape, id_or_name
from fornax_watchers.json_files import MOST_FIRST_LINES


def read_head(path: str, first: Record, rest: Iterator[Record]) -> Head:
    count = 0
    for count, record in enumerate(chain([first], rest), 1):  # noqa: B007
        is_message = record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)
        cwd = resolve(record.get("cwd"))
        if "sessionId" not in record and (record.get("subtype") == "init" or "parent_tool_use_id" in record):
            # The stream of a resumed conversation lacks its start, and does not say so.
            session = Session("claude-code", id_or_name(record.get("session_id"), path), cwd, ALL_BUT_COMPLETENESS)
            return Head(session, Shape.STREAM)
        if is_message or ("cwd" in record and "sessionId" in record):
            conversation = id_or_name(record.get("sessionId"), path)
            if record.get("isSidechain") is True and (agent := string(record.get("agentId"))):
                return Head(Session("claude-code", f"{conversation}.{agent}", cwd), Shape.LINES, conversation)
            return Head(Session("claude-code", conversation, cwd), Shape.LINES)
    return Head(Session("claude-code", id_or_name("", path), ""), Shape.LINES, settled=count >= MOST_FIRST_LINES // 2)
