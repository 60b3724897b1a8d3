"""What Copilot CLI's tool calls and results mean. Its log and its hook payloads hold the same texts."""

import re
from typing import NamedTuple

from fornax_verifiers.model.events import Command, EditKind, FileEdit, FileRead, Gap, State, ToolResult
from fornax_watchers.adapters.base import LOST_CALL, Adapter, Recent, with_more_output
from fornax_watchers.adapters.diffs import patch_edits, text_edit, unified_hunks
from fornax_watchers.adapters.fields import Record, embedded, identifier, main_argument, resolve, string

_SHELLS = ("bash", "powershell")
_POLLS = frozenset(f"{verb}_{shell}" for verb in ("read", "write", "stop") for shell in _SHELLS)
# What these return is the agent's own prose or another agent's, which is no evidence.
_TALKING_TOOLS = frozenset({
    "task", "read_agent", "write_agent", "list_agents", "report_intent", "update_todo", "ask_user", "skill", "sql",
    "session_store_sql", "store_memory", "task_complete", "exit_plan_mode",
})  # fmt: skip
_READING_TOOLS = frozenset({
    "view", "grep", "rg", "glob", "web_fetch", "web_search", "lsp", "list_bash", "list_powershell",
    "fetch_copilot_cli_documentation",
})  # fmt: skip

_FOOTER = re.compile(r"(?:^|\n)<((?:detached )?command |shellId: |exited with )([^\n]*)>\s*\Z")
_EXIT = re.compile(r"with exit code (-?\d{1,10})$")
_SHELL_ID = re.compile(r"(?:shellId|\bid): ([^\s>.]+)")
_SPILLED = re.compile(r"Output too large to read at once(?:.*?\nPreview[^\n]*\n)?", re.DOTALL)
_LINE_NUMBER = re.compile(r"^\d+\. ?", re.MULTILINE)


class Outcome(NamedTuple):
    text: str
    failed: bool  # The tool did. A command that exits with an error is a success of the tool.
    refused: bool = False
    exit_code: int | None = None
    diff: str = ""


class Call(NamedTuple):
    tool: str
    arguments: Record
    command: Command | None = None
    edits: tuple[FileEdit, ...] = ()


class CopilotTools:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.calls: Recent[str, Call] = Recent(256)
        self.running: Recent[str, Command] = Recent(64)  # By the id of its shell.

    def call(self, key: str, tool: str, given: object) -> None:
        adapter, arguments = self.adapter, embedded(given)
        origin, path = adapter.here(), resolve(arguments.get("path"), adapter.cwd)
        if key in self.calls:
            return  # A command that the user types is both requested and started.
        if tool == "str_replace_editor":
            tool = "view" if arguments.get("command") == "view" else "edit"
        call = Call(tool, arguments)
        if tool in _SHELLS and (text := string(arguments.get("command"))):
            call = call._replace(command=Command(origin, key, origin, text, adapter.cwd, State.PENDING))
        elif tool in ("create", "edit") and string(arguments.get("path")):
            old, new, content = (arguments.get(name) for name in ("old_str", "new_str", "file_text"))
            call = Call(tool, {}, edits=(text_edit(origin, key, path, old, new, content),))
        elif tool in ("apply_patch", "edit") and (patch := string(arguments.get("input", given))):
            call = Call(tool, {}, edits=tuple(patch_edits(patch, origin, key, adapter.cwd)))
        elif tool == "task":
            adapter.delegate(key, main_argument(arguments))
        elif _is_opaque(tool):
            adapter.await_opaque(key, tool)
        adapter.events += [call.command] if call.command else call.edits
        self.calls.put(key, call)

    def result(self, key: str, outcome: Outcome) -> None:
        adapter, call = self.adapter, self.calls.pop(key, None)
        origin = adapter.here()
        adapter.unanswered.pop(key, None)
        if call is None:
            adapter.events.append(Gap(origin, LOST_CALL))
        elif call.command:
            self._tell(call.command, outcome, _shell_of(call.arguments))
        elif call.edits:
            hunks = (
                unified_hunks(outcome.diff) if len(call.edits) == 1 and call.edits[0].kind is EditKind.MODIFY else ()
            )
            landed = not outcome.failed
            adapter.events += [e._replace(origin=origin, landed=landed, hunks=hunks or e.hunks) for e in call.edits]
        elif call.tool in _POLLS and (shell := _shell_of(call.arguments)) in self.running and not outcome.failed:
            self._tell(self.running[shell], outcome, shell)
        elif call.tool == "view" and not outcome.failed:
            content = _LINE_NUMBER.sub("", outcome.text) if _LINE_NUMBER.match(outcome.text) else outcome.text
            adapter.events.append(FileRead(origin, key, resolve(call.arguments.get("path"), adapter.cwd), content))
        else:
            output, opaque = "" if call.tool in _TALKING_TOOLS else outcome.text, _is_opaque(call.tool)
            summary = main_argument(call.arguments)
            adapter.events.append(ToolResult(origin, key, call.tool, summary, output, opaque, outcome.failed))

    def shell_ended(self, shell: str, exit_code: int | None) -> None:
        """What it printed last is not recorded until the agent reads it."""
        if (command := self.running.get(shell)) and command.state is State.BACKGROUND:
            ended = command._replace(origin=self.adapter.here(), state=State.FINISHED, exit_code=exit_code)
            self.running[shell] = ended._replace(truncated=True)
            self.adapter.events.append(self.running[shell])

    def _tell(self, earlier: Command, outcome: Outcome, shell: str) -> None:
        command = _with_outcome(earlier, outcome)._replace(origin=self.adapter.here())
        if command.state is State.BACKGROUND:
            named = _SHELL_ID.search(outcome.text.rstrip().rpartition("\n")[2])
            self.running.put(named[1] if named else shell, command)
        else:
            self.running.pop(shell, None)
        self.adapter.events.append(command)


def _with_outcome(command: Command, outcome: Outcome) -> Command:
    text, code = outcome.text, outcome.exit_code
    footer = _FOOTER.search(text, max(0, len(text) - 1000))
    if outcome.failed and not footer and code is None:
        return command._replace(state=State.REFUSED if outcome.refused else State.INTERRUPTED, output=text)
    output, state = text[: footer.start()] if footer else text, State.FINISHED
    if footer and code is None:
        if ending := _EXIT.search(footer[2]):
            code = int(ending[1])
        else:
            state = State.BACKGROUND if re.search("still running|background", footer[2]) else State.INTERRUPTED
    if footer and footer[1].startswith("detached"):
        output = output.removeprefix("Output:\n")
    spilled = _SPILLED.match(output)
    output = output[spilled.end() :] if spilled else output
    command = command._replace(state=state, exit_code=code, truncated=bool(spilled))
    # Reading a running command gives all of its output so far, or in earlier versions only what is new.
    if output.startswith(command.output):
        return command._replace(output=output)
    return with_more_output(command, output and "\n" + output)


def _shell_of(arguments: Record) -> str:
    return identifier(arguments.get("shellId", arguments.get("sessionId")))


def _is_opaque(tool: str) -> bool:
    return tool not in _TALKING_TOOLS and tool not in _READING_TOOLS and not (tool in _POLLS and "write" not in tool)
