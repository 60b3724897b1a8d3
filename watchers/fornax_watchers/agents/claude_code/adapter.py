"""Claude Code transcripts, from 1.0 on: messages, and tool calls paired with their results."""

import os
import re
from typing import Any, NamedTuple

from fornax_verifiers.model.events import (
    Command,
    DelegateSeen,
    Event,
    FileEdit,
    FileRead,
    Gap,
    Origin,
    Session,
    State,
    ToolResult,
)
from fornax_watchers.adapters.base import LOST_CALL, LOST_START, Adapter, Recent, Unreadable
from fornax_watchers.adapters.fields import (
    Record,
    integer,
    main_argument,
    mapping,
    mappings,
    resolve,
    string,
    tagged,
    text_of,
)
from fornax_watchers.agents.claude_code import tools
from fornax_watchers.agents.claude_code.background import BackgroundTasks, SpilledOutputs
from fornax_watchers.agents.claude_code.files import side_folder, spawning_call, subagent_files, workflow_run
from fornax_watchers.agents.claude_code.records import SILENT_TYPES, is_a_summary, typed_words
from fornax_watchers.agents.claude_code.tools import Outcome

_AGENT_ID = re.compile(r"\bagentId: ([\w-]+)")
_TEAMMATE = re.compile(r'<teammate-message teammate_id="([^"]{1,100})"')
_REMEMBERED_RECORDS = 2048
_POLL_TOOLS = ("TaskOutput", "BashOutput", "AgentOutputTool")
_STOP_TOOLS = ("TaskStop", "KillShell", "KillBash")


class Call(NamedTuple):
    tool: str
    arguments: Record
    message: str
    origin: Origin
    told: Command | FileEdit | None


class ClaudeCode(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.calls: Recent[str, Call] = Recent(256)
        self.early_results: Recent[str, tuple[float, Outcome]] = Recent(32)  # Some are written before their call.
        self.records_seen: set[str] = set()
        self.records_seen_earlier: set[str] = set()  # So that memory does not grow with the transcript.
        self.tasks = BackgroundTasks()
        self.spills = SpilledOutputs(os.path.join(side_folder(path), "tool-results"))
        self.users_command: Command | None = None
        self.branch = ""
        self.started = False
        self.has_main_chain = False

    def feed(self, record: Record) -> None:
        kind: Any = record.get("type")
        if not self.started and (kind in ("user", "assistant") or "parentUuid" in record):
            self._start(record)
        if kind in ("assistant", "user"):
            self._message(kind, record)
        elif kind == "attachment":
            attachment = mapping(record.get("attachment"))
            if attachment.get("type") == "queued_command":
                self.queued(record, text_of(attachment.get("prompt")))
        elif kind == "queue-operation":
            self.queued(record, text_of(record.get("content")))
        elif kind == "system":
            if record.get("subtype") in ("turn_duration", "stop_hook_summary") and not record.get("isSidechain"):
                self.move_to(record.get("timestamp"))
                self.end_turn()
        elif kind == "progress":
            if agent := mapping(record.get("data")).get("agentId"):
                self.name_delegate(string(record.get("parentToolUseID")), string(agent))
        elif not (isinstance(kind, str) and kind in SILENT_TYPES):
            self.pass_over(string(kind) or "(no type)")

    def delegate_files(self) -> list[str]:
        return subagent_files(self.path, list(self.awaited_delegates()))

    def names(self) -> list[str]:
        agent = os.path.basename(self.path).removeprefix("agent-").removesuffix(".jsonl")
        return [agent, spawning_call(self.path), workflow_run(self.path)]

    def read_side_files(self) -> None:
        self.events += self.spills.arrived()

    def _start(self, record: Record) -> None:
        self.started = True
        text = text_of(mapping(record.get("message")).get("content"))
        compacted = record.get("subtype") == "compact_boundary" or is_a_summary(record, text)
        if compacted or string(record.get("parentUuid")):
            self.move_to(record.get("timestamp"))
            self.events.append(Gap(self.here(), LOST_START))

    def _message(self, role: str, record: Record) -> None:
        message = mapping(record.get("message"))
        content = message.get("content")
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else mappings(content)
        if not blocks and content != [] and "toolUseResult" not in record:
            raise Unreadable(f"this {role} record has no content")
        uuid, timestamp = record.get("uuid"), record.get("timestamp")
        if not isinstance(timestamp, str):
            timestamp = ""
        if isinstance(uuid, str) and uuid and timestamp:
            seen, key = self.records_seen, uuid + timestamp
            if key in seen or key in self.records_seen_earlier:
                return
            seen.add(key)
            if len(seen) == _REMEMBERED_RECORDS:
                self.records_seen, self.records_seen_earlier = set(), seen
        self.move_to(timestamp)
        if (cwd := record.get("cwd")) and cwd != self.cwd:
            self.cwd = resolve(cwd, self.cwd)
        if (branch := record.get("gitBranch")) != self.branch:
            self.branch = string(branch)
        # A sub-agent's own file is all sidechain, and names the agent. Any other sidechain is an inline sub-agent.
        if sidechain := record.get("isSidechain"):
            inline = sidechain is True and (self.has_main_chain or "agentId" not in record)
        else:
            inline, self.has_main_chain = False, True
        if role == "assistant":
            self._assistant(record, message, blocks, inline)
        else:
            self._user(record, blocks, inline)

    def _assistant(self, record: Record, message: Record, blocks: list[Record], inline: bool) -> None:
        if len(blocks) == 1 and blocks[0].get("type") == "thinking":
            return
        response = string(message.get("id") or record.get("uuid")) or f"line {self.line}"
        calls = says = False
        for index, block in enumerate(blocks):
            kind = block.get("type")
            if kind == "tool_use":
                calls, self.turn_open = True, self.turn_open or not inline
                self.call(block, response)
            elif kind == "text" and not inline:
                says = True
                synthetic = message.get("model") == "<synthetic>" or record.get("isApiErrorMessage")
                if not (synthetic or record.get("isCompactSummary")):
                    uuid = string(record.get("uuid"))
                    self._give_up_on_early_results()
                    self.prose(uuid and f"{uuid}:{index}", string(block.get("text")), response)
        if says and not calls and message.get("stop_reason") in ("end_turn", "stop_sequence", "refusal"):
            self.end_turn()

    def _user(self, record: Record, blocks: list[Record], inline: bool) -> None:
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if not results and "toolUseResult" in record and self.calls:
            results = [{"tool_use_id": next(reversed(self.calls))}]
        for block in results:
            content, failed = block.get("content"), block.get("is_error")
            details = record.get("toolUseResult", content) if len(results) == 1 else content
            text = text_of(content) or string(details).removeprefix("Error: ")
            outcome = Outcome(text, mapping(details), _flag(failed), string(record.get("version")))
            self.result(string(block.get("tool_use_id")), outcome)
        if results:
            return
        text = text_of(blocks)
        if inline:
            self.inline_task(text)
        elif text.startswith("<task-notification>"):
            self.queued(record, text)
        elif text.startswith("<teammate-message"):
            for teammate in dict.fromkeys(_TEAMMATE.findall(text)):
                self.delegate_reported(teammate)
        elif text.startswith(("<bash-input>", "<bash-stdout>", "<bash-stderr>")):
            self._users_shell(text)
        elif text.startswith("[Request interrupted"):
            self.end_turn()
        else:
            self.prompt(typed_words(record, text))

    def call(self, block: Record, message: str) -> None:
        call, tool = string(block.get("id")) or f"{self.session_id}:{self.line}:{self.part}", string(block.get("name"))
        arguments, origin = mapping(block.get("input")), self.here()
        told: Command | FileEdit | None = None
        if tool in tools.SHELL_TOOLS and (text := string(arguments.get("command"))):
            told = Command(origin, call, origin, text, self.cwd, State.PENDING, message=message, branch=self.branch)
        elif tool in tools.EDIT_TOOLS and string(arguments.get("file_path") or arguments.get("notebook_path")):
            told = tools.requested_edit(origin, call, tool, arguments, self.cwd, self.branch)
        elif tool in tools.AGENT_TOOLS:
            self.delegate(call, main_argument(arguments))
        elif tool not in tools.TRANSPARENT_TOOLS:
            self.await_opaque(call, tool)
        self._tell(told)
        self.calls.put(call, Call(tool, {} if told else arguments, message, origin, told))
        if call in self.early_results:
            self.result(call, self.early_results.pop(call)[1])

    def result(self, key: str, outcome: Outcome) -> None:
        call = self.calls.pop(key, None)
        if call is None:
            self.early_results.put(key, (self.time, outcome))
        elif isinstance(call.told, Command):
            self._command_result(tools.finish_command(call.told, outcome, self.here()), outcome)
            self._start_queued_commands(call)
        elif isinstance(call.told, FileEdit):
            self.events.append(tools.finish_edit(call.told, outcome, self.here()))
            self._start_queued_commands(call)
        elif call.tool == "Read" and not outcome.is_error:
            path, content = resolve(call.arguments.get("file_path"), self.cwd), tools.read_content(outcome)
            self.events.append(FileRead(self.here(), key, path, content))
            if path.endswith(".output"):
                whole = not (call.arguments.get("offset") or call.arguments.get("limit"))
                self._tell(self.tasks.file_read(self.here(), path, content, whole))
        else:
            self._other_result(key, call, outcome)

    def _command_result(self, command: Command, outcome: Outcome) -> None:
        if command.state is State.BACKGROUND:
            self.tasks.commands.put(tools.background_task(outcome), command)
        elif command.truncated and (name := tools.persisted_file(outcome)):
            command = self.spills.expect(name, command, integer(outcome.details.get("persistedOutputSize")) or 0)
        self.events.append(command)
        if self.tasks.commands:
            self._tell(self.tasks.shell_read(self.here(), command))

    def _start_queued_commands(self, finished: Call) -> None:
        """The calls of one response are recorded together but run in turn, each where the last one left off."""
        for key, call in self.calls.items():
            if call.message == finished.message and call.origin > finished.origin and isinstance(call.told, Command):
                self.calls[key] = call._replace(told=call.told._replace(started=self.here(), cwd=self.cwd))

    def _other_result(self, key: str, call: Call, outcome: Outcome) -> None:
        arguments, output = call.arguments, outcome.text
        self.unanswered.pop(key, None)
        refused = bool(outcome.is_error) and tools.was_refused(output)
        task = string(arguments.get("task_id") or arguments.get("bash_id") or arguments.get("shell_id"))
        opaque = not refused and (call.tool not in tools.TRANSPARENT_TOOLS or outcome.details.get("status") == "forked")
        if call.tool in tools.AGENT_TOOLS:
            named = _AGENT_ID.findall(output[-1000:]) or [""]
            self.name_delegate(key, string(outcome.details.get("agentId") or outcome.details.get("runId")) or named[-1])
            if refused and output.startswith("<tool_use_error>"):
                self.events.append(DelegateSeen(call.origin, key))  # It never started, so nothing is missing.
            output, opaque = "", False
        elif call.tool in _POLL_TOOLS:
            self._tell(self.tasks.polled(self.here(), task, outcome))
            if task in self.delegations or "agent" in tagged(output[:500], "task_type"):
                self.delegate_reported(task)
            output = ""  # It is the task's output, or a sub-agent's report.
        elif call.tool in _STOP_TOOLS and not outcome.is_error:
            self._tell(self.tasks.stopped(self.here(), task))
        elif call.tool in tools.ECHOING_TOOLS:
            output = ""
        summary = main_argument(arguments)
        self.events.append(ToolResult(self.here(), key, call.tool, summary, output, opaque, bool(outcome.is_error)))

    def _give_up_on_early_results(self) -> None:
        if self.early_results and all(time < self.time or not time for time, _ in self.early_results.values()):
            self.early_results.clear()
            self.events.append(Gap(self.here(), LOST_CALL))

    def queued(self, record: Record, text: str) -> None:
        if text.startswith("<task-notification>"):
            self.move_to(record.get("timestamp"))
            for notification in text.split("<task-notification>")[1:]:
                fields = ("task-id", "tool-use-id", "status", "summary")
                self.task_ended(*(tagged(notification, name) for name in fields))

    def task_ended(self, task: str, call: str, status: str, summary: str) -> None:
        self._tell(self.tasks.ended(self.here(), task, status, summary))
        if call in self.delegations:
            self.delegate_reported(call)
        elif task in self.delegations or summary.startswith("Agent "):
            self.delegate_reported(task)

    def inline_task(self, prompt: str) -> None:
        for key, call in self.calls.items():
            if call.arguments.get("prompt") == prompt and self.delegates.pop(key, None):
                self.events.append(DelegateSeen(call.origin, key))
                return

    def _users_shell(self, text: str) -> None:
        """A command typed after `!`. Its exit status is not recorded."""
        parts = {name: _unescaped(tagged(text, f"bash-{name}")) for name in ("input", "stdout", "stderr")}
        if parts["input"]:
            origin, call = self.here(), f"{self.session_id}:{self.line}"
            self.users_command = Command(origin, call, origin, parts["input"], self.cwd, State.PENDING)
            self.events.append(self.users_command)
        if self.users_command and ("<bash-stdout>" in text or "<bash-stderr>" in text):
            command = self.users_command._replace(branch=self.branch)
            self.events.append(tools.finish_command(command, Outcome("", parts, None), self.here()))
            self.users_command = None

    def _tell(self, event: Event | None) -> None:
        if event:
            self.events.append(event)


def _flag(value: object) -> bool | None:
    return value if isinstance(value, bool) else None


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
