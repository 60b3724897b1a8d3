"""Claude Code."""

from __future__ import annotations

import os

from fornax_watchers.agent import Agent, located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source


_PRELUDE = {"summary": "leafUuid", "file-history-snapshot": "snapshot", "api-request-route": "provider"}


class ClaudeCodeAgent(Agent):
    name = "claude-code"
    title = "Claude Code"
    cannot_show = (
        "the end of a very long failing output",
        "a background command's output, until the agent reads it",
        "the earlier content of a large file that was edited",
    )
    hook_events = ("UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")
    hooks_add = "a large file's earlier content, and a receipt at the end of each turn"
    payloads_join_transcript = True

    def places(self) -> list[str]:
        return [located("CLAUDE_CONFIG_DIR", "~/.claude", "projects")]

    def settings_file(self) -> str:
        return located("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json")

    def owner_of(self, path: str) -> str:
        folder = path.rpartition(os.sep)[0]
        conversation, in_workflow, _ = folder.rpartition(os.sep.join(["", "subagents", "workflows", ""]))
        if not in_workflow:
            conversation, _, name = folder.rpartition(os.sep)
            if name not in ("subagents", "tool-results"):
                return ""
        return conversation + ".jsonl"

    def recognises(self, record: Record) -> bool:
        kind = record.get("type")
        return isinstance(kind, str) and (
            (kind in ("user", "assistant") and isinstance(record.get("message"), dict))
            or (kind == "system" and "session_id" in record)
            or (bool(kind) and "sessionId" in record)
            or _PRELUDE.get(kind) in record
        )

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.claude_code.head import read_head

        return read_head(path, first, rest)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.claude_code.adapter import ClaudeCode
        from fornax_watchers.agents.claude_code.payloads import ClaudePayloads
        from fornax_watchers.agents.claude_code.stream import ClaudeStream
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import line_source

        adapter = {Shape.PAYLOADS: ClaudePayloads, Shape.STREAM: ClaudeStream}.get(head.shape, ClaudeCode)
        return line_source(adapter(path, head.session, delegated))


AGENT = ClaudeCodeAgent()
