"""Codex rollouts, from the bare items of the first versions to code mode."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fornax_verifiers.model.events import DelegateSeen, Gap, Session, State, ToolResult
from fornax_watchers.adapters.base import LOST_CALL, LOST_START, Adapter, Recent, Unreadable
from fornax_watchers.adapters.fields import (
    Record,
    embedded,
    identifier,
    integer,
    main_argument,
    mapping,
    resolve,
    seconds,
    string,
    tagged,
    text_of,
)
from fornax_watchers.agents.codex.acts import Acts
from fornax_watchers.agents.codex.cells import Cell, Cells
from fornax_watchers.agents.codex.files import child_rollouts
from fornax_watchers.agents.codex.output import read_result, shell_source
from fornax_watchers.agents.codex.tools import SHELL_TOOLS, SILENT_TYPES, TALKING_TOOLS, is_opaque

_INJECTED = re.compile(r"\s*(?:<[a-z]+[_ ][^<>]*>|<skill>|# AGENTS\.md|Warning: )")
_TALK = re.compile(rb'"type": ?"(?:\w*[mM]essage|task_\w+|turn_\w+|item_completed)"')
# In a conversation that was imported from another agent, these stand for its calls, and tell little of them.
_IMPORTED_CALL = re.compile(r"(?s)\[(external_agent_tool_(?:call|result))\b.*?(?:\[/\1\]|\Z)")
_PATCHED = "Success. Updated the following files"


class Call(NamedTuple):
    tool: str
    summary: str = ""
    command: str = ""  # The call whose command this one starts or polls.
    cell: Cell | None = None


class Codex(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.acts = Acts(self)
        self.cells = Cells(self.acts)
        self.calls: Recent[str, Call] = Recent(256)
        self.unrepeated: Recent[tuple[bool, str], int] = Recent(64)  # Texts seen in one of their two forms so far.
        self.header: Record | None = None
        self.records = 0
        self.replaying = False
        self.has_history = False
        self.turn_has_prose = False
        self.turn_has_calls = False
        self.marks_turns = False  # Early versions record neither a turn's bounds nor a message's phase.
        self.last_said = ("", "")  # Its key and its text.

    def feed(self, record: Record) -> None:
        self.records += 1
        kind, payload = string(record.get("type")), mapping(record.get("payload", record))
        wrapped = kind in ("event_msg", "response_item")
        subtype = string(payload.get("type")) if wrapped else kind or string(record.get("record_type"))
        if self.records <= 2 and self._opening(record, kind, payload):
            return
        if subtype in SILENT_TYPES or (self.replaying and self._is_replayed(record, payload)):
            return
        if wrapped and not subtype:
            raise Unreadable(f"this {kind} record has no payload")
        self.move_to(record.get("timestamp"))
        if kind in ("session_meta", "turn_context"):
            self._context(payload)
        elif kind == "compacted":
            if not self.has_history:
                self.events.append(Gap(self.here(), LOST_START))
        elif kind == "event_msg":
            self._event(subtype, payload)
        else:
            self.has_history = True
            self._response_item(subtype, payload)

    def counts_on(self, line: bytes) -> bool:
        return bool(_TALK.search(line, 0, 400))

    def delegate_files(self) -> list[str]:
        wanted = self.awaited_delegates()
        return child_rollouts(self.path, wanted) if wanted else []

    def _opening(self, record: Record, kind: str, payload: Record) -> bool:
        """Learn from the first two records where the history begins. True if there is no more to this one."""
        self.move_to(record.get("timestamp"))
        if self.records == 1:
            is_header = kind == "session_meta" or (not kind and "id" in record)
            if is_header:
                self.header = {name: payload.get(name) for name in ("timestamp", "source")}
                # After a revert or a fork, what came before lies in another rollout. Following `history_base` would
                # not make the trace whole, since the turns that were taken back have still changed the files.
                self.header["continues"] = bool(payload.get("forked_from_id") or payload.get("history_base"))
                self.header |= {"start": payload.get("subagent_history_start_ordinal"), "time": self.time}
                self._context(payload)
            else:
                self.events.append(Gap(self.here(), LOST_START))
            return is_header
        if self.header:
            inherits = kind == "session_meta" and payload.get("id") != self.session_id
            self.replaying = isinstance(self.header["source"], dict) and bool(inherits or self.header["start"])
            if not self.source and (self.replaying or (self.header["continues"] and not inherits)):
                self.events.append(Gap(self.here(), LOST_START))
        return False

    def _is_replayed(self, record: Record, payload: Record) -> bool:
        """A sub-agent's rollout may open with a copy of its parent's history, which must not count twice."""
        header = self.header or {}
        start, ordinal = integer(header["start"]), integer(record.get("ordinal"))
        if start is not None and ordinal is not None:
            self.replaying = ordinal < start
        else:
            # Older versions write the copy in one burst. Their ids, of turns and of threads, sort by time.
            own_turn = payload.get("type") == "task_started" and string(payload.get("turn_id")) >= self.session_id
            self.replaying = not own_turn and seconds(record.get("timestamp")) < header["time"] + 1
        return self.replaying

    def _context(self, payload: Record) -> None:
        self.cwd = resolve(payload.get("cwd"), self.cwd)
        if "git" in payload:
            self.acts.branch = string(mapping(payload["git"]).get("branch"))

    def _event(self, kind: str, event: Record) -> None:
        if kind == "item_completed":
            event = mapping(event.get("item"))
            kind = string(event.get("type"))
        call = string(event.get("call_id") or event.get("event_id") or event.get("id"))
        if kind in ("agent_message", "AgentMessage"):
            self._say(call, text_of(event.get("message", event.get("content"))), as_event=True)
        elif kind in ("user_message", "UserMessage"):
            self._ask(text_of(event.get("message", event.get("content"))), as_event=True)
        elif kind in ("exec_command_end", "CommandExecution"):
            self.acts.command_ended(call or f"{self.session_id}:{self.line}", event)
        elif kind in ("patch_apply_end", "FileChange"):
            self.acts.patch_ended(call or f"{self.session_id}:{self.line}", event)
        elif kind in ("collab_agent_spawn_end", "sub_agent_activity", "SubAgentActivity"):
            self.name_delegate(call, string(event.get("new_thread_id") or event.get("agent_thread_id")))
        elif kind == "task_started":
            self.turn_has_prose, self.marks_turns = False, True
        elif kind in ("task_complete", "turn_aborted"):
            if not self.turn_has_prose:
                self._say("", string(event.get("last_agent_message")), as_event=True)
            self.end_turn()
            self.acts.branch, self.marks_turns = "", True
        elif kind not in SILENT_TYPES:
            self.pass_over(f"event_msg/{kind}")

    def _response_item(self, kind: str, item: Record) -> None:
        if kind == "message":
            text = text_of(item.get("content"))
            if item.get("role") == "assistant":
                self._say(string(item.get("id")), text, as_event=False)
                self.marks_turns |= bool(item.get("phase"))
                if item.get("phase") == "final_answer" or (self.turn_has_calls and not self.marks_turns):
                    self.end_turn()
            elif item.get("role") == "user":
                self._ask(text, as_event=False)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            self.turn_open = self.turn_has_calls = True
            self._call(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            output = item.get("output")
            self._output(string(item.get("call_id")), text_of(mapping(output).get("content", output)))
        elif kind == "agent_message":
            self._reports_of([string(item.get("author"))])
        else:
            self.pass_over(kind or "(no type)")

    def _say(self, key: str, text: str, as_event: bool) -> None:
        if text.startswith('{"author":') and "recipient" in (letter := embedded(text)):
            self._reports_of([string(letter.get("author"))])  # Another agent's message, filed as this one's own.
            return
        text, imported = _IMPORTED_CALL.subn("", text)
        if imported:
            self.events.append(Gap(self.here(), "a call of the agent that this was imported from is not recorded"))
        # The event may leave out the machine text that the message holds.
        words = text.partition("<oai-mem-citation>")[0].partition("<proposed_plan>")[0]
        if not text.strip():
            return
        if not self._is_repeat("said " + words.strip(), as_event):
            self.turn_has_prose, self.last_said = True, (self.prose(key, text), text.strip())
        elif text.strip() != self.last_said[1] and words.strip() == self.last_said[1]:
            self.prose(self.last_said[0], text)  # The fuller record is the one that findings point to.

    def _ask(self, text: str, as_event: bool) -> None:
        if not as_event and _INJECTED.match(text):
            self.cwd = self.cwd or resolve(tagged(text, "cwd"))
            notice = embedded(tagged(text, "subagent_notification"))
            self._reports_of([string(notice.get("agent_path") or notice.get("agent_id"))])
            return
        words = re.sub(r"</?image[^<>]*>", "", text).strip()
        if not self._is_repeat("asked " + words, as_event):
            self.unrepeated.clear()
            self._is_repeat("asked " + words, as_event)
            self.turn_has_prose = self.turn_has_calls = False
            self.prompt(words)

    def _reports_of(self, agents: Iterable[str]) -> None:
        """A sub-agent hears from its parent and its siblings in the same way, so only its own count."""
        for agent in agents:
            if agent in self.delegations:
                self.delegate_reported(agent)

    def _is_repeat(self, words: str, as_event: bool) -> bool:
        """Most messages are written twice, as an event and as an item, in either order."""
        if self.unrepeated.get((not as_event, words)):
            self.unrepeated[not as_event, words] -= 1
            return True
        self.unrepeated.put((as_event, words), self.unrepeated.get((as_event, words), 0) + 1)
        return False

    def _call(self, item: Record) -> None:
        key, tool = string(item.get("call_id")), string(item.get("name", "local_shell"))
        arguments = embedded(item.get("arguments", item.get("action")))
        call = Call(tool, main_argument(arguments))
        source = string(item.get("input", arguments.get("input")))
        if key in self.acts.ended_calls:
            call = call._replace(command=key)
        elif tool in SHELL_TOOLS and (text := shell_source(arguments.get("cmd") or arguments.get("command"))):
            argv = arguments.get("command")
            if isinstance(argv, list) and argv[0] in ("apply_patch", "applypatch"):
                self.acts.call_patch(key, string(argv[-1]), resolve(arguments.get("workdir"), self.cwd))
            elif command := self.acts.call_shell(key, text, arguments.get("workdir")):
                self.events.append(command)
            call = call._replace(command=key)
        elif tool == "apply_patch":
            self.acts.call_patch(key, source, self.cwd)
            call = call._replace(command=key)
        elif tool == "write_stdin":
            process = identifier(arguments.get("session_id"))
            call = call._replace(command=self.acts.write_to(process, string(arguments.get("chars"))))
        elif tool == "exec":
            call = call._replace(cell=self.cells.start(key, source))
        elif tool == "wait" and "cell_id" in arguments:
            call = call._replace(cell=self.cells.running.pop(identifier(arguments["cell_id"]), None))
        elif tool == "spawn_agent":
            self.delegate(key, string(arguments.get("task_name") or arguments.get("agent_type")))
        if not call.command and any(map(is_opaque, call.cell.others if call.cell else [tool])):
            self.await_opaque(key, tool)
        self.calls.put(key, call)

    def _output(self, key: str, text: str) -> None:
        call = self.calls.pop(key, None)
        self.unanswered.pop(key, None)
        if call is None:
            self.events.append(Gap(self.here(), LOST_CALL))
        elif call.cell:
            self.cells.output(call.cell, text)
        elif call.command:
            result = read_result(text)
            if key in self.acts.patches:
                unsettled = result.state in (State.INTERRUPTED, State.BACKGROUND)
                landed = _PATCHED in result.output or (result.exit_code == 0 and key not in self.acts.commands)
                self.acts.tell_patch_result(key, landed or (None if unsettled else False))
            self.acts.tell_result(call.command, result)
        else:
            if call.tool == "spawn_agent":
                self.name_delegate(key, string(embedded(text).get("agent_id")))
                if "spawn failed" in text[:40] and (delegation := self.delegates.pop(key, None)):
                    self.events.append(DelegateSeen(delegation.origin, key))  # It never started.
                if (task := string(embedded(text).get("task_name"))) and key in self.delegations:
                    self.delegations.put(task, self.delegations[key])
            elif call.tool in ("wait", "wait_agent"):
                self._reports_of(mapping(embedded(text).get("status")))
            output = "" if call.tool in TALKING_TOOLS else text
            self.events.append(ToolResult(self.here(), key, call.tool, call.summary, output, is_opaque(call.tool)))
