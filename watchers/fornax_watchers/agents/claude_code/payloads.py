"""Claude Code's hook payloads, which hold calls and results in the shape of its transcripts."""

from fornax_watchers.adapters.fields import Record, mapping, string, text_of
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.claude_code.adapter import ClaudeCode
from fornax_watchers.agents.claude_code.records import typed_words
from fornax_watchers.agents.claude_code.tools import Outcome


class ClaudePayloads(Payloads, ClaudeCode):
    def asked(self, payload: Record, text: str) -> None:
        if text.startswith("<task-notification>"):
            self.queued(payload, text)
        else:
            self.prompt(typed_words({}, text))

    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        self.call({"id": call, "name": tool, "input": payload.get("tool_input")}, "")
        self.result(call, _outcome(payload))


def _outcome(payload: Record) -> Outcome:
    if payload.get("hook_event_name") != "PostToolUseFailure":
        response = payload.get("tool_response")
        details = mapping(response)
        return Outcome(text_of(details.get("content", details.get("result", response))), details, False)
    interruption = "[Request interrupted]\n" if payload.get("is_interrupt") is True else ""
    return Outcome(interruption + string(payload.get("error")), {}, True)
