"""Cursor, the editor and its CLI."""

from __future__ import annotations

import json
import os
import re

from fornax_watchers.agent import Agent, editor_data, located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source
    from fornax_watchers.worktrees import Workspaces


class CursorAgent(Agent):
    name = "cursor"
    title = "Cursor"
    shows = "commands, output and edits, where the editor's database or the hooks hold them"
    cannot_show = (
        "that an act never happened",
        "an exit status that Cursor left out",
        "without its database or hooks, any result",
    )
    database_table = "cursorDiskKV"
    hook_events = (
        *("beforeSubmitPrompt", "postToolUse", "postToolUseFailure", "afterShellExecution", "afterFileEdit"),
        *("afterAgentResponse", "stop"),
    )
    hooks_add = "the results that its CLI's transcripts lack"
    hooks_are_grouped = False
    records_every_act = False
    transcript_is_ready_at_stop = False

    def places(self) -> list[str]:
        return [located("", "~/.cursor", "projects"), *self.databases()]

    def databases(self) -> list[str]:
        return [editor_data("Cursor", "globalStorage", "state.vscdb")]

    def folders(self, workspaces: Workspaces) -> list[str]:
        """Other tools keep their data in a project's folder too, so only its transcripts are watched."""
        from fornax_watchers.folders import names_in

        projects, keys = self.places()[0], set(map(self.project_key, workspaces.starting_folders()))
        names = keys | {name for name in names_in(projects) if self.project_key(name) in keys}
        return [os.path.join(projects, name, "agent-transcripts") for name in sorted(names)]

    def project_key(self, folder: str) -> str:
        """Cursor names a project's folder much like this, so the key of that name is the key of the project."""
        return re.sub(r"^[A-Z]-", lambda drive: drive[0].lower(), re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-"))

    def settings_file(self) -> str:
        return located("", "~/.cursor", "hooks.json")

    def sent(self, payload: Record) -> bool:
        """It can also run the hooks that it finds in Claude Code's settings."""
        return "cursor_version" in payload or payload.keys() >= {"conversation_id", "workspace_roots"}

    def stop_reply(self, message: str, feedback: str) -> str:
        """It has no way to show the user a message."""
        return json.dumps({"followup_message": feedback}) if feedback else ""

    def recognises(self, record: Record) -> bool:
        is_message = record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict)
        return is_message and "type" not in record

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.cursor.transcript import read_head

        return read_head(path, self.project_key)

    def heads_in_database(self, file: str) -> dict[str, Head]:
        from fornax_watchers.agents.cursor.database import conversations_in

        return conversations_in(file)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.cursor.payloads import CursorPayloads
        from fornax_watchers.agents.cursor.transcript import CursorTranscript
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import line_source

        if head.shape is Shape.DATABASE:
            from fornax_watchers.agents.cursor.bubbles import CursorBubbles
            from fornax_watchers.agents.cursor.database import DatabaseSource

            return DatabaseSource(CursorBubbles(path, head.session, delegated))
        adapter = CursorPayloads if head.shape is Shape.PAYLOADS else CursorTranscript
        return line_source(adapter(path, head.session, delegated))


AGENT = CursorAgent()
