"""GitHub Copilot CLI."""

from __future__ import annotations

import json

from fornax_watchers.agent import Agent, located, transcript_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source


_EVENT_FAMILIES = ("session.", "user.", "assistant.", "tool.")


class CopilotAgent(Agent):
    name = "copilot"
    title = "Copilot CLI"
    cannot_show = (
        "all but the start of a very long output",
        "a background command's output, until the agent reads it",
    )
    hook_events = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")
    hooks_are_grouped = False

    def places(self) -> list[str]:
        return [located("COPILOT_HOME", "~/.copilot", "session-state")]

    def settings_file(self) -> str:
        return located("COPILOT_HOME", "~/.copilot", "hooks", "fornax.json")

    def sent(self, payload: Record) -> bool:
        """Only its stops name the transcript. Its other payloads have a time, and none of the others' ids."""
        foreign = {"transcript_path", "tool_use_id", "tool_response", "turn_id", "conversation_id", "hookEventName"}
        is_plain = "timestamp" in payload and not payload.keys() & foreign
        has_own_event = payload.get("hook_event_name") in (
            *self.hook_events,
            "PreToolUse",
            "SessionStart",
            "SessionEnd",
        )
        return (is_plain and has_own_event) or transcript_named(payload).endswith("/events.jsonl")

    def last_message(self, payload: Record) -> str:
        from fornax_watchers.agents.copilot.payloads import awaited_last_message

        return awaited_last_message(payload)

    def stop_reply(self, message: str, feedback: str) -> str:
        """It shows no `systemMessage`, but it does show a line of progress."""
        shown = json.dumps({"type": "progress", "message": message}) if message else ""
        return "\n".join(filter(None, (shown, super().stop_reply("", feedback))))

    def recognises(self, record: Record) -> bool:
        kind = record.get("type")
        return isinstance(kind, str) and kind.startswith(_EVENT_FAMILIES) and isinstance(record.get("data"), dict)

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.copilot.adapter import read_head

        return read_head(path, first)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.copilot.adapter import Copilot
        from fornax_watchers.agents.copilot.payloads import CopilotPayloads
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import line_source

        adapter = CopilotPayloads if head.shape is Shape.PAYLOADS else Copilot
        return line_source(adapter(path, head.session, delegated))


AGENT = CopilotAgent()
