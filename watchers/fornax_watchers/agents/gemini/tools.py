"""What Gemini CLI's tool calls and results mean. Transcripts and hook payloads hold the same texts."""

import re
from typing import NamedTuple

from fornax_verifiers.model.events import Command, EditKind, FileEdit, FileRead, State, ToolResult
from fornax_watchers.adapters.base import Adapter, Recent
from fornax_watchers.adapters.diffs import unified_hunks
from fornax_watchers.adapters.fields import Record, identifier, main_argument, mapping, optional_string, resolve, string

AGENT_TOOLS = frozenset({"invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist"})
_TALKING_TOOLS = AGENT_TOOLS | {"complete_task", "write_todos", "save_memory", "ask_user", "activate_skill"}
_READING_TOOLS = frozenset({
    "read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content", "web_fetch",
    "google_web_search", "read_background_output", "list_background_processes", "enter_plan_mode", "exit_plan_mode",
})  # fmt: skip

_FOOTER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_OUTPUT = re.compile(r"^(?:Output|Stdout): ", re.MULTILINE)
_BACKGROUND = re.compile(r"Command (?:moved to|is running in) (?:the )?background[^\n]{0,10}PID: (\d+)")
_CANCELLED = re.compile(r"Command was (?:automatically )?cancelled[^\n]*\n?")


class Call(NamedTuple):
    id: str
    tool: str
    arguments: Record
    told: Command | FileEdit | None


class GeminiTools:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.background: Recent[str, Command] = Recent(32)

    def call(self, call: str, tool: str, arguments: Record, message: str) -> Call:
        origin, cwd = self.adapter.here(), self.adapter.cwd
        told: Command | FileEdit | None = None
        if tool == "run_shell_command" and (text := string(arguments.get("command"))):
            cwd = resolve(arguments.get("dir_path") or arguments.get("directory"), cwd)
            told = Command(origin, call, origin, text, cwd, State.PENDING, message=message)
        elif tool in ("replace", "write_file") and string(arguments.get("file_path")):
            told = FileEdit(origin, call, resolve(arguments["file_path"], cwd), EditKind.MODIFY, None)
            if old := string(arguments.get("old_string")):
                told = told._replace(replacements=((old, string(arguments.get("new_string"))),))
            else:
                after = optional_string(arguments.get("content", arguments.get("new_string")))
                told = told._replace(kind=EditKind.CREATE, after=after)
        if told:
            self.adapter.events.append(told)
        return Call(call, tool, {} if told else arguments, told)

    def result(self, call: Call, text: str, display: object, failed: bool) -> None:
        """`text` is what the model was shown, and `display` what the user was."""
        origin, events = self.adapter.here(), self.adapter.events
        text = text.replace("<untrusted_context>\n", "", 1).removesuffix("\n</untrusted_context>")
        if isinstance(call.told, Command):
            command = _finished(call.told._replace(origin=origin), text, string(display), failed)
            if background := _BACKGROUND.match(text):
                self.background.put(background[1], command)
            events.append(command)
        elif isinstance(call.told, FileEdit):
            edit = call.told._replace(origin=origin, landed=not failed)
            events.append(edit if failed else _landed(edit, text, mapping(display)))
        elif call.tool == "read_file" and not failed:
            path = resolve(call.arguments.get("file_path") or call.arguments.get("absolute_path"), self.adapter.cwd)
            events.append(FileRead(origin, call.id, path, text))
        elif (
            call.tool == "read_background_output" and (pid := identifier(call.arguments.get("pid"))) in self.background
        ):
            # The log does not say whether the command has ended.
            title, _, output = text.partition("\n")
            if not failed:
                whole = title.startswith("Full Log Output")
                events.append(self.background[pid]._replace(origin=origin, output=output, truncated=not whole))
        else:
            talks = call.tool in _TALKING_TOOLS
            opaque = not talks and call.tool not in _READING_TOOLS
            summary = main_argument(call.arguments)
            events.append(ToolResult(origin, call.id, call.tool, summary, "" if talks else text, opaque, failed))


def _finished(command: Command, text: str, display: str, failed: bool) -> Command:
    if _BACKGROUND.match(text):
        return command._replace(state=State.BACKGROUND)
    if cancelled := _CANCELLED.match(text):
        return command._replace(state=State.INTERRUPTED, output=text[cancelled.end() :])
    start = _OUTPUT.search(text)
    if not start:
        if failed:  # A call that was cancelled may have been running, unless the user declined it.
            stopped = "[Operation Cancelled]" in text and not re.search("did not allow|denied", text)
            return command._replace(state=State.INTERRUPTED if stopped else State.REFUSED, output=text)
        return command._replace(state=State.FINISHED, output=text or display)
    lines, footer = text[start.end() :].rsplit("\n", 6), dict[str, str]()
    while len(lines) > 1 and (field := _FOOTER.fullmatch(lines[-1])) and field[1] not in footer:
        if field[1] == "Error" and field[2] != "(none)":
            break  # It is far more often the command's own last line.
        footer[field[1]] = field[2].strip()
        lines.pop()
    output, truncated = "\n".join(lines), text.startswith("Output too large")
    if truncated and len(display) > len(output):
        output, truncated = display, False
    command = command._replace(output="" if output == "(empty)" else output, truncated=truncated)
    if footer.get("Signal", "(none)") not in ("(none)", "0"):
        return command._replace(state=State.INTERRUPTED)
    code = footer.get("Exit Code", "1" if failed else "0")  # It is given only when it is not 0.
    return command._replace(state=State.FINISHED, exit_code=int(code) if re.fullmatch(r"-?\d{1,10}", code) else None)


def _landed(edit: FileEdit, text: str, display: Record) -> FileEdit:
    before = optional_string(display.get("originalContent"))
    overwrote = bool(before) or text.startswith("Successfully overwrote")
    kind = EditKind.MODIFY if overwrote else edit.kind
    return edit._replace(
        kind=kind,
        before=before if kind is EditKind.MODIFY else None,
        after=optional_string(display.get("newContent", edit.after)),
        hunks=unified_hunks(string(display.get("fileDiff"))),
    )
