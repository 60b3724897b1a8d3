"""Gemini CLI conversations: the messages of one document, or lines on which each message is written as it grows."""

from __future__ import annotations

from fornax_verifiers.model.events import Command, Session
from fornax_watchers.adapters.base import Adapter, Recent
from fornax_watchers.adapters.fields import Record, main_argument, mapping, mappings, string, text_of
from fornax_watchers.agents.gemini.files import subagent_files
from fornax_watchers.agents.gemini.tools import AGENT_TOOLS, Call, GeminiTools
from fornax_watchers.hook_fields import FEEDBACK_OPENING

_INJECTED = ("<session_context>", "This is the Gemini CLI.", FEEDBACK_OPENING, "System: Please continue")
_ENDED = ("success", "error", "cancelled")


class Gemini(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.tools = GeminiTools(self)
        self.texts: Recent[str, str] = Recent(256)
        self.open_calls: Recent[str, Call] = Recent(128)
        self.results: Recent[str, tuple[Call, int]] = Recent(256)  # With the result's length, in case it is revised.

    def feed(self, record: Record) -> None:
        kind = string(record.get("type"))
        if kind not in ("user", "gemini"):
            # A `$patch` only gives the messages that we have read another form.
            known = record.keys() & {"$set", "$patch", "sessionId"} or kind in ("info", "error", "warning")
            if not known:
                self.pass_over(kind or string(next(iter(record), ""))[:40])
            return
        self.move_to(record.get("timestamp"))
        message, content = string(record.get("id")) or f"{self.session_id}:{self.line}", record.get("content")
        text = text_of([part for part in mappings(content) if not part.get("thought")] or content)
        before, calls = self.texts.get(message), mappings(record.get("toolCalls"))
        self.texts.put(message, text)
        if kind == "user":
            if before is None and not text.startswith(_INJECTED):
                self.prompt(text)
            return
        if text != before:
            self.prose(message, text, message)
            if text.strip() and not calls:
                self.end_turn()  # Nothing marks the last message. If calls follow, the turn goes on.
        for index, call in enumerate(calls):
            self._call(string(call.get("id")) or f"{message}:{index}", call, message)

    def delegate_files(self) -> list[str]:
        return subagent_files(self.path, self.session_id)

    def _call(self, key: str, record: Record, message: str) -> None:
        tool, arguments = string(record.get("name")), mapping(record.get("args"))
        response = mapping(
            mapping(next(iter(mappings(record.get("result"))), {}).get("functionResponse")).get("response")
        )
        text, status = string(response.get("output") or response.get("error")), record.get("status")
        if key in self.results:
            call, length = self.results[key]
            if length == len(text) or not call.told:
                return
        else:
            if key not in self.open_calls:
                self.open_calls.put(key, self.tools.call(key, tool, arguments, message))
                if tool in AGENT_TOOLS:
                    self.delegate(key, string(arguments.get("agent_name")) or main_argument(arguments))
            call = self.open_calls[key]
        self.name_delegate(key, string(record.get("agentId")))
        if status not in _ENDED:
            return
        self.open_calls.pop(key, None)
        self.results.put(key, (call._replace(arguments={}), len(text)))
        self.move_to(record.get("timestamp"))
        self.tools.result(call, text, record.get("resultDisplay"), failed=status != "success")
        for queued, other in self.open_calls.items():  # The calls of one message run in turn.
            if isinstance(other.told, Command) and call.told and other.told.origin > call.told.origin:
                self.open_calls[queued] = other._replace(told=other.told._replace(started=self.here()))
