"""Copilot CLI's log of events. A sub-agent's events stand among its parent's."""

import os

from fornax_verifiers.model.events import DelegateSeen, Gap, Session
from fornax_watchers.adapters.base import LOST_START, Adapter, Unreadable
from fornax_watchers.adapters.fields import Record, identifier, integer, mapping, resolve, string
from fornax_watchers.agents.copilot.tools import CopilotTools, Outcome
from fornax_watchers.copilot_events import is_of_sub_agent
from fornax_watchers.heads import Head, Shape, id_or_name

# Of these families, the events that are not read below tell of no act.
_QUIET_FAMILIES = frozenset({
    "session", "assistant", "system", "hook", "permission", "subagent", "skill", "mcp", "tool_search", "external_tool",
    "human_response",
})  # fmt: skip


def read_head(path: str, first: Record) -> Head:
    data = mapping(first.get("data"))
    named_after = os.path.dirname(os.path.abspath(path)) if os.path.basename(path) == "events.jsonl" else path
    cwd = resolve(mapping(data.get("context")).get("cwd"))
    session = Session("copilot", id_or_name(data.get("sessionId"), named_after), cwd)
    # VS Code writes such a log for its hooks, beside the chat itself. It has other tools, and none of their results.
    return Head(session._replace(capabilities=frozenset()) if "vscodeVersion" in data else session, Shape.LINES)


class Copilot(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.tools = CopilotTools(self)
        self.started = False
        self.feedback = ""  # What a stop hook has just said, which comes back as if the user had typed it.

    def feed(self, record: Record) -> None:
        kind, data = string(record.get("type")), mapping(record.get("data"))
        self.move_to(record.get("timestamp"))
        if not self.started and kind != "session.start":
            self.events.append(Gap(self.here(), LOST_START))
        self.started = True
        if kind in ("tool.execution_start", "tool.user_requested", "tool.execution_complete"):
            self._tool(kind, data)
        elif kind == "subagent.started":
            if delegation := self.delegates.pop(string(data.get("toolCallId")), None):
                self.events.append(DelegateSeen(delegation.origin, delegation.key))
        elif kind == "system.notification":
            notice = mapping(data.get("kind"))
            if notice.get("type") == "shell_completed":
                self.tools.shell_ended(identifier(notice.get("shellId")), integer(notice.get("exitCode")))
        elif kind.partition(".")[0] not in _QUIET_FAMILIES and kind not in ("user.message", "abort"):
            self.pass_over(kind or "(no type)")
        elif not is_of_sub_agent(record):
            self._conversation(kind, string(record.get("id")) or f"{self.session_id}:{self.line}", data)

    def _tool(self, kind: str, data: Record) -> None:
        if not (call := string(data.get("toolCallId"))):
            raise Unreadable(f"this {kind} record names no call")
        if kind != "tool.execution_complete":
            self.tools.call(call, string(data.get("toolName")), data.get("arguments"))
            return
        result, error = mapping(data.get("result")), mapping(data.get("error"))
        text, failed = string(result.get("content") or error.get("message")), data.get("success") is False
        code = integer(mapping(data.get("shellExecution")).get("exitCode"))
        refused = error.get("code") in ("denied", "rejected")
        self.tools.result(call, Outcome(text, failed, refused, code, string(result.get("detailedContent"))))

    def _conversation(self, kind: str, key: str, data: Record) -> None:
        text = string(data.get("content"))
        if kind == "assistant.message":
            self.prose(key, text)
            if text.strip() and not data.get("toolRequests"):
                self.end_turn()  # `assistant.turn_end` only closes one call of the model.
        elif kind == "user.message":
            is_typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
            if is_typed and text != self.feedback:
                self.prompt(text)
            self.feedback = ""
        elif kind == "session.task_complete":
            self.prose(key, string(data.get("summary")))
            self.end_turn()
        elif kind == "hook.end" and data.get("hookType") == "agentStop":
            self.feedback = string(mapping(data.get("output")).get("reason")) or self.feedback
        elif kind in ("session.resume", "session.context_changed"):
            self.cwd = resolve(mapping(data.get("context", data)).get("cwd"), self.cwd)
        elif kind in ("abort", "session.error", "session.shutdown"):
            self.end_turn()
