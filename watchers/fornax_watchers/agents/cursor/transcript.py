"""Cursor's transcripts, which hold prose and calls, but no result, id or time. Alone they can settle no claim."""

import os
from collections.abc import Callable

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.base import Adapter
from fornax_watchers.adapters.fields import Record, mapping, mappings, string, tagged, text_of
from fornax_watchers.agents.cursor import tools
from fornax_watchers.heads import Head, Shape, id_or_name
from fornax_watchers.hook_fields import FEEDBACK_OPENING

_HIDDEN_THOUGHT = "[REDACTED]"


def read_head(path: str, project_key: Callable[[str], str]) -> Head:
    project, found, below = os.path.abspath(path).rpartition(f"{os.sep}agent-transcripts{os.sep}")
    parent = below.partition(os.sep)[0] if found and f"{os.sep}subagents{os.sep}" in below else ""
    session = Session("cursor", id_or_name("", path), "", frozenset())
    return Head(session, Shape.LINES, string(parent), project_key=project_key(os.path.basename(project)))


class CursorTranscript(Adapter):
    def feed(self, record: Record) -> None:
        content = mapping(record.get("message")).get("content")
        if record.get("role") == "user":
            text = text_of(content)
            if not (typed := tagged(text, "user_query") or text).startswith(FEEDBACK_OPENING):
                self.prompt(typed)
        elif record.get("role") == "assistant":
            self.prose(f"line {self.line}", text_of(content).removesuffix(_HIDDEN_THOUGHT).rstrip())
            calls = [block for block in mappings(content) if block.get("type") == "tool_use"]
            for index, block in enumerate(calls):
                self._call(f"{self.line}:{index}", string(block.get("name")), block.get("input"))
            if not calls:
                self.end_turn()  # Not every version writes `turn_ended`.
        elif record.get("type") == "turn_ended":
            self.end_turn()
        else:
            self.pass_over(string(record.get("type") or record.get("role")) or "(no role)")

    def _call(self, call: str, tool: str, arguments: object) -> None:
        origin, self.turn_open = self.here(), True
        acts = tools.requested(origin, call, tool, arguments, self.cwd)
        self.events += acts or [tools.other_result(origin, call, tool, arguments, "")]
