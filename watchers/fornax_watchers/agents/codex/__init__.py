"""Codex."""

from __future__ import annotations

from fornax_watchers.agent import Agent, located, transcript_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source


_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")


class CodexAgent(Agent):
    name = "codex"
    title = "Codex"
    cannot_show = (
        "in older versions of code mode, an exit status that the script did not print",
        "the earlier content of a file that a patch overwrote",
    )
    hook_events = ("UserPromptSubmit", "PostToolUse", "Stop")
    hooks_note = "Codex silently skips a hook that you have not trusted: start Codex, then review and trust this one."
    payloads_join_transcript = True

    def places(self) -> list[str]:
        return [located("CODEX_HOME", "~/.codex", name) for name in ("sessions", "archived_sessions")]

    def settings_file(self) -> str:
        return located("CODEX_HOME", "~/.codex", "hooks.json")

    def sent(self, payload: Record) -> bool:
        return "turn_id" in payload or "/rollout-" in transcript_named(payload)

    def recognises(self, record: Record) -> bool:
        kind = record.get("type")
        return (
            (kind in _ROWS and isinstance(record.get("payload"), dict))
            or kind in ("thread.started", "turn.started", "item.started", "item.completed")
            or "record_type" in record
            or (not kind and record.keys() >= {"id", "timestamp", "instructions"})
        )

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.codex.head import read_head

        return read_head(path, first, rest)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.codex.adapter import Codex
        from fornax_watchers.agents.codex.payloads import CodexPayloads
        from fornax_watchers.agents.codex.stream import CodexStream
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import line_source

        adapter = {Shape.PAYLOADS: CodexPayloads, Shape.STREAM: CodexStream}.get(head.shape, Codex)
        return line_source(adapter(path, head.session, delegated))


AGENT = CodexAgent()
