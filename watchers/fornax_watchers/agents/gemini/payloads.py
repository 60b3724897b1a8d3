"""Gemini CLI's hook payloads, which have no call ids."""

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, mapping, string, text_of
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.gemini.tools import GeminiTools


class GeminiPayloads(Payloads):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.tools = GeminiTools(self)
        self.turn_has_calls = False

    def counts_on(self, line: bytes) -> bool:
        return b'"prompt_response"' in line

    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        self.turn_has_calls, shown = True, mapping(payload.get("tool_response"))
        made = self.tools.call(call, tool, mapping(payload.get("tool_input")), "")
        self.tools.result(made, text_of(shown.get("llmContent")), shown.get("returnDisplay"), bool(shown.get("error")))

    def last_words(self, payload: Record) -> str:
        """All the turn's messages are joined by newlines, so only the last line surely followed every call."""
        text, had_calls, self.turn_has_calls = string(payload.get("prompt_response")), self.turn_has_calls, False
        return text.rstrip().rpartition("\n")[2] if had_calls else text
