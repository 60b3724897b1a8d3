"""Gemini CLI."""

from __future__ import annotations

import os

from fornax_watchers.agent import Agent, located, transcript_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source


class GeminiAgent(Agent):
    name = "gemini"
    title = "Gemini CLI"
    cannot_show = ("a background command's exit status", "which message is a turn's last")
    hook_events = ("BeforeAgent", "AfterTool", "AfterAgent")
    settings_allow_comments = True

    def places(self) -> list[str]:
        """The second is where it keeps them under its macOS sandbox."""
        return [located("GEMINI_CLI_HOME", "~", *above, ".gemini", "tmp") for above in ([], [".cache"])]

    def settings_file(self) -> str:
        return located("GEMINI_CLI_HOME", "~", ".gemini", "settings.json")

    def project_key(self, folder: str) -> str:
        import hashlib

        return hashlib.sha256(os.fsencode(folder)).hexdigest()

    def sent(self, payload: Record) -> bool:
        own_event = payload.get("hook_event_name") in (*self.hook_events, "BeforeTool")
        return own_event or "/chats/session-" in transcript_named(payload)

    def recognises(self, record: Record) -> bool:
        is_header = "sessionId" in record and ("projectHash" in record or isinstance(record.get("messages"), list))
        return is_header or record.get("type") == "gemini" or "$set" in record

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.gemini.files import read_head

        return read_head(path, first, rest)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.gemini.adapter import Gemini
        from fornax_watchers.agents.gemini.payloads import GeminiPayloads
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import DocumentSource, line_source

        adapter = (GeminiPayloads if head.shape is Shape.PAYLOADS else Gemini)(path, head.session, delegated)
        return DocumentSource(adapter) if head.shape is Shape.DOCUMENT else line_source(adapter)


AGENT = GeminiAgent()
