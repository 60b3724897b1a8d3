"""Copilot CLI's hook payloads, which have no call ids and give its tools the names of Claude Code's."""

import time

from fornax_verifiers.model.events import DelegateSeen, Session
from fornax_watchers.adapters.fields import Record, mapping, seconds, string
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.copilot.tools import CopilotTools, Outcome
from fornax_watchers.copilot_events import closing_words, last_events

_OWN_NAMES = {
    "Bash": "bash", "Read": "view", "Write": "create", "Edit": "edit", "Grep": "grep", "Glob": "glob", "Agent": "task",
    "WebFetch": "web_fetch", "WebSearch": "web_search", "AskUserQuestion": "ask_user", "TodoWrite": "update_todo",
}  # fmt: skip
_LONGEST_WAIT = 2.0


class CopilotPayloads(Payloads):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.tools = CopilotTools(self)

    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        self.tools.call(call, _OWN_NAMES.get(tool, tool), payload.get("tool_input"))
        text = string(mapping(payload.get("tool_result")).get("text_result_for_llm") or payload.get("error"))
        self.tools.result(call, Outcome(text, failed="error" in payload))
        if delegation := self.delegates.pop(call, None):
            self.events.append(DelegateSeen(delegation.origin, call))  # Its calls fire the same hooks.


def awaited_last_message(payload: Record) -> str:
    """The stop hook is called a few tenths of a second before the turn's last events reach the disk."""
    path, stopped = string(payload.get("transcript_path")), seconds(payload.get("timestamp"))
    deadline = min(stopped, time.time()) + _LONGEST_WAIT
    while True:
        events = last_events(path)
        if events and seconds(events[0].get("timestamp")) >= stopped:
            return closing_words(events)
        if time.time() > deadline:
            return ""
        time.sleep(0.03)
