"""GitHub Copilot chat in VS Code."""

from __future__ import annotations

import json
import os

from fornax_watchers.agent import Agent, editor_data, transcript_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source
    from fornax_watchers.worktrees import Workspaces


class CopilotChatAgent(Agent):
    name = "copilot-chat"
    title = "Copilot chat in VS Code"
    cannot_show = (
        "that an act never happened",
        "an exit status that the terminal did not report",
        "all of a long output",
        "a turn that VS Code has not saved yet",
    )
    records_every_act = False
    hooks_note = "VS Code runs Claude Code's hooks, so `fornax install claude-code` adds the receipt and the gate here."
    transcript_is_ready_at_stop = False

    def places(self) -> list[str]:
        return [editor_data(editor, "workspaceStorage") for editor in ("Code", "Code - Insiders", "VSCodium")]

    def folders(self, workspaces: Workspaces) -> list[str]:
        """Every extension keeps its data in these places too, so they are too large to watch whole."""
        from fornax_watchers.agents.copilot_chat.storage import chat_folders

        return [folder for place in self.places() for folder in chat_folders(place, workspaces)]

    def owner_of(self, path: str) -> str:
        """When VS Code turned a document into a log, it left the document."""
        is_document = path.endswith(".json") and os.path.dirname(path).endswith("chatSessions")
        return path + "l" if is_document and os.path.exists(path + "l") else ""

    def sent(self, payload: Record) -> bool:
        """It runs the hooks that it finds in Claude Code's settings."""
        return (
            "/github.copilot-chat/" in transcript_named(payload).lower()
            or "hookEventName" in payload
            or "__vscode-" in str(payload.get("tool_use_id"))
        )

    def last_message(self, payload: Record) -> str:
        from fornax_watchers.copilot_events import closing_words, last_events

        return closing_words(last_events(transcript_named(payload)))

    def stop_reply(self, message: str, feedback: str) -> str:
        """Versions differ in where they look for the decision."""
        reply = super().stop_reply(message, feedback)
        nested = {"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": feedback}}
        return json.dumps(json.loads(reply) | nested) if feedback else reply

    def recognises(self, record: Record) -> bool:
        document = record.get("v") if record.get("kind") == 0 else record
        return (
            isinstance(document, dict)
            and isinstance(document.get("requests"), list)
            and bool(document.keys() & {"sessionId", "responderUsername", "creationDate"})
        )

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.copilot_chat.storage import read_head

        return read_head(path, first)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.copilot_chat.adapter import CopilotChat
        from fornax_watchers.agents.copilot_chat.document import ChatSource
        from fornax_watchers.agents.copilot_chat.payloads import ChatPayloads
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import line_source

        if head.shape is Shape.PAYLOADS:
            return line_source(ChatPayloads(path, head.session, delegated))
        return ChatSource(CopilotChat(path, head.session, delegated))


AGENT = CopilotChatAgent()
