"""Hook payloads, as the spool keeps them or as an agent sent them, one a line. Each agent adds its own tools."""

from __future__ import annotations

from fornax_verifiers.model.events import Command, Event, FileEdit, State
from fornax_verifiers.redaction import MASK
from fornax_watchers.adapters.base import Adapter, Unreadable
from fornax_watchers.adapters.fields import Record, integer, mapping, resolve, string
from fornax_watchers.hook_fields import (
    FEEDBACK_OPENING,
    PROMPT_EVENTS,
    SPOOL_VERSION,
    STOP_EVENTS,
    TOOL_EVENTS,
    event_of,
)

_SILENT_EVENTS = (
    "pretooluse",
    "beforetool",
    "sessionstart",
    "sessionend",
    "subagentstart",
    "subagentstop",
    "precompact",
)


class Payloads(Adapter):
    tool_events: tuple[str, ...] = TOOL_EVENTS

    def feed(self, record: Record) -> None:
        event, envelope = string(event_of(record)), mapping(record.get("fornax"))
        if (integer(envelope.get("version")) or 0) > SPOOL_VERSION:
            raise Unreadable("written by a newer version of Fornax")
        self.move_to(envelope.get("received") or record.get("timestamp"))
        if event in self.tool_events:
            first = len(self.events)
            self._tool_event(record)
            self.events[first:] = [_without_redacted_text(told) for told in self.events[first:] if _has_result(told)]
        elif event in PROMPT_EVENTS:
            if not record.get("agent_id") and not (text := string(record.get("prompt"))).startswith(FEEDBACK_OPENING):
                self.asked(record, text)
        elif event in STOP_EVENTS:
            if not record.get("agent_id"):
                self.turn_open = True
                self.prose("", self.last_words(record))
                self.end_turn()
        else:
            self.other_event(event, record)

    def counts_on(self, line: bytes) -> bool:
        return b'"last_assistant_message"' in line

    def delegate_files(self) -> list[str]:
        return []  # A sub-agent's calls fire the same hooks.

    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        raise NotImplementedError

    def asked(self, payload: Record, text: str) -> None:
        self.prompt(text)

    def last_words(self, payload: Record) -> str:
        return string(payload.get("last_assistant_message"))

    def other_event(self, event: str, payload: Record) -> None:
        if event.lower() not in _SILENT_EVENTS:
            self.pass_over(event or "(no hook_event_name)")

    def _tool_event(self, payload: Record) -> None:
        call = string(payload.get("tool_use_id"))
        if self.source and not call:
            return  # It could not be told from the transcript's account of the same call.
        # The payload's directory is the one after the call.
        after = resolve(payload.get("cwd"), self.cwd)
        if "cd " not in string(mapping(payload.get("tool_input")).get("command")):
            self.cwd = after
        self.tool_used(call or f"{self.session_id}:{self.line}", string(payload.get("tool_name")), payload)
        self.cwd = after


def _has_result(event: Event) -> bool:
    if isinstance(event, Command):
        return event.state is not State.PENDING
    return not isinstance(event, FileEdit) or event.landed is not None


def _without_redacted_text(event: Event) -> Event:
    """What an edit offers may be written to a file, so it must be exactly what the file held."""
    if not isinstance(event, FileEdit):
        return event
    return event._replace(
        before=None if MASK in (event.before or "") else event.before,
        after=None if MASK in (event.after or "") else event.after,
        hunks=() if any(MASK in line for hunk in event.hunks for line in hunk.lines) else event.hunks,
        replacements=() if any(MASK in text for pair in event.replacements for text in pair) else event.replacements,
    )
