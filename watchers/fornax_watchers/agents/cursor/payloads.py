"""Cursor's hook payloads. One act may fire two hooks, of which each knows a part and only one has the call's id."""

import re

from fornax_verifiers.model.events import Command, EditKind, FileEdit, Session, State
from fornax_watchers.adapters.base import Recent
from fornax_watchers.adapters.fields import Record, string
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.cursor import tools
from fornax_watchers.hook_fields import TOOL_EVENTS, event_of

Act = Command | FileEdit

_OWN_EVENTS = {"afterShellExecution": "Shell", "afterFileEdit": "Edit"}
_EXIT = re.compile(r"(?i)exit code:? (-?\d{1,10})")


class CursorPayloads(Payloads):
    tool_events = (*TOOL_EVENTS, *_OWN_EVENTS)

    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.unpaired: Recent[tuple[bool, str], Act] = Recent(32)  # By the kind of hook, and the command or path.
        self.seen: Recent[str, None] = Recent(256)

    def feed(self, record: Record) -> None:
        """With our hook in Claude Code's settings and in Cursor's, each call is reported twice."""
        call = event_of(record) in TOOL_EVENTS and string(record.get("tool_use_id"))
        if call and call not in self.seen:
            self.seen.put(call, None)
        elif call:
            return
        super().feed(record)

    def counts_on(self, line: bytes) -> bool:
        return b'"afterAgentResponse"' in line

    def asked(self, payload: Record, text: str) -> None:
        self.unpaired.clear()
        self.prompt(text)

    def other_event(self, event: str, payload: Record) -> None:
        if event == "afterAgentResponse":
            self.prose("", string(payload.get("text")))
        elif not event.startswith("before") and event not in ("afterAgentThought", "afterMCPExecution"):
            super().other_event(event, payload)

    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        event, origin = event_of(payload), self.here()
        is_own = event in _OWN_EVENTS
        arguments, result = (
            (payload, payload.get("output")) if is_own else (payload.get("tool_input"), payload.get("tool_output"))
        )
        acts = tools.requested(origin, call, _OWN_EVENTS.get(event, tool), arguments, self.cwd)
        if not acts:
            self.events.append(tools.other_result(origin, call, tool, arguments, string(result)))
        for act in acts:
            failed = event.endswith("Failure")
            if isinstance(act, FileEdit):
                # A change to a part of a file is reported as a write of all of it too.
                kind = EditKind.MODIFY if tool == "Write" else act.kind
                self._tell(act._replace(landed=not failed, kind=kind), is_own)
            else:
                self._tell(_failed(act, payload) if failed else tools.with_result(act, result), is_own)

    def _tell(self, act: Act, is_own: bool) -> None:
        subject = act.text if isinstance(act, Command) else act.path
        twin = self.unpaired.pop((not is_own, subject), None)
        if twin is None:
            self.unpaired.put((is_own, subject), act)
        else:
            own, general = (act, twin) if is_own else (twin, act)
            act = _joined(own, general)._replace(origin=act.origin, call=twin.call)
        self.events.append(act)


def _failed(command: Command, payload: Record) -> Command:
    message, why = string(payload.get("error_message")), payload.get("failure_type")
    if why == "permission_denied":
        return command._replace(state=State.REFUSED, output=message)
    if why == "timeout" or payload.get("is_interrupt") is True:
        return command._replace(state=State.INTERRUPTED, output=message)
    code = _EXIT.search(message, 0, 100)
    return command._replace(state=State.FINISHED, output=message, exit_code=int(code[1]) if code else 1, truncated=True)


def _joined(own: Act, general: Act) -> Act:
    """The general hook knows how a command ended. The other has its whole output, and an edit's exact change."""
    if isinstance(own, Command) and isinstance(general, Command):
        return general._replace(output=own.output or general.output, truncated=own.truncated and general.truncated)
    return own._replace(after=general.after) if isinstance(own, FileEdit) and isinstance(general, FileEdit) else own
