"""The end of an event log, as both Copilot CLI and Copilot chat write one. Their stop hooks name it."""

import os

from fornax_watchers.adapters.fields import Record, mapping, string
from fornax_watchers.json_lines import parse_line

_TAIL_BYTES = 1 << 20


def last_events(path: str) -> list[Record]:
    """The latest first."""
    try:
        if not os.path.isfile(path):
            return []
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            lines = file.readlines()
    except OSError:
        return []
    return [record for record in map(parse_line, reversed(lines)) if isinstance(record, dict)]


def closing_words(latest_first: list[Record]) -> str:
    """The agent's last message, if no call or prompt has followed it."""
    for event in latest_first:
        kind, data = string(event.get("type")), mapping(event.get("data"))
        if not is_of_sub_agent(event) and kind in ("assistant.message", "user.message", "tool.execution_complete"):
            return string(data.get("content")) if kind == "assistant.message" and not data.get("toolRequests") else ""
    return ""


def is_of_sub_agent(event: Record) -> bool:
    return bool(event.get("agentId") or mapping(event.get("data")).get("parentToolCallId"))
