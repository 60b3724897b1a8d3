"""Cursor's tools, under the names that its transcripts, its hooks and its database give them."""

from fornax_verifiers.model.events import Command, EditKind, FileEdit, Origin, State, ToolResult
from fornax_watchers.adapters.diffs import patch_edits, text_edit
from fornax_watchers.adapters.fields import Record, embedded, integer, main_argument, mappings, resolve, string

READ_TOOLS = ("Read", "ReadFile", "read_file", "read_file_v2")
AGENT_TOOLS = ("Task", "task", "task_v2")
_SHELL_TOOLS = ("Shell", "Bash", "run_terminal_cmd", "run_terminal_command_v2")
_DELETE_TOOLS = ("Delete", "delete_file")
_EDIT_TOOLS = frozenset({
    "Write", "Edit", "StrReplace", "MultiEdit", "ApplyPatch", "EditNotebook", "write", "search_replace", "edit_file",
    "edit_file_v2", "apply_patch", *_DELETE_TOOLS,
})  # fmt: skip
_TALKING_TOOLS = frozenset({
    "TodoWrite", "todo_write", "todo_read", "update_todos", "read_todos", "update_current_step", "CreatePlan",
    "create_plan", "AskQuestion", "ask_question", "SwitchMode", "switch_mode", *AGENT_TOOLS,
})  # fmt: skip
_READING_TOOLS = frozenset({
    "Grep", "Glob", "LS", "SemanticSearch", "ReadLints", "WebSearch", "WebFetch", "grep", "grep_search", "list_dir",
    "list_dir_v2", "ripgrep_raw_search", "glob_file_search", "codebase_search", "semantic_search_full", "read_lints",
    "web_search", "web_fetch", "fetch_rules", *READ_TOOLS,
})  # fmt: skip
_PATHS = ("path", "file_path", "relativeWorkspacePath", "targetFile", "target_file")
_RESULT_FIELDS = {"output", "stdout", "exitCode", "exitCodeV2", "rejected", "notInterrupted"}


def path_in(arguments: Record, cwd: str) -> str:
    return next((resolve(arguments[name], cwd) for name in _PATHS if string(arguments.get(name))), "")


def requested(origin: Origin, call: str, tool: str, given: object, cwd: str) -> list[Command | FileEdit]:
    """The acts that a call asks for, without a result. None for any other tool."""
    arguments = embedded(given)
    if tool in _SHELL_TOOLS and (text := string(arguments.get("command"))):
        cwd = resolve(arguments.get("working_directory") or arguments.get("cwd"), cwd)
        return [Command(origin, call, origin, text, cwd, State.PENDING)]
    if tool not in _EDIT_TOOLS:
        return []
    path, patched = (
        path_in(arguments, cwd),
        patch_edits(string(arguments.get("patch") if arguments else given), origin, call, cwd),
    )
    if patched or not path:
        return [*patched]
    if tool in _DELETE_TOOLS:
        return [FileEdit(origin, call, path, EditKind.DELETE, None)]
    changes = mappings(arguments.get("edits")) or [arguments]
    content, first = arguments.get("contents", arguments.get("content")), changes[0]
    edit = text_edit(origin, call, path, first.get("old_string"), first.get("new_string"), content)
    pairs = tuple((string(change.get("old_string")), string(change.get("new_string"))) for change in changes)
    # Text that replaces nothing has no known place, and the other replacements are not the whole change.
    return [edit._replace(replacements=pairs if all(old for old, _ in pairs) else ())]


def with_result(command: Command, given: object) -> Command:
    """A result is bare text, or an object that may lack the exit status."""
    result = embedded(given)
    if not result.keys() & _RESULT_FIELDS:
        return command._replace(state=State.FINISHED, output=string(given), truncated=not isinstance(given, str))
    output = "\n".join(filter(None, (string(result.get(name)) for name in ("output", "stdout", "stderr"))))
    code, state = integer(result.get("exitCodeV2", result.get("exitCode"))), State.FINISHED
    if result.get("rejected") is True:
        state, code = State.REFUSED, None
    elif result.get("isRunningInBackground") is True:
        state, code = State.BACKGROUND, None
    elif result.get("notInterrupted") is False:
        state, code = State.INTERRUPTED, None
    return command._replace(state=state, output=output, exit_code=code)


def other_result(origin: Origin, call: str, tool: str, arguments: object, output: str) -> ToolResult:
    talks = tool in _TALKING_TOOLS
    opaque = not talks and tool not in _READING_TOOLS
    return ToolResult(origin, call, tool, main_argument(embedded(arguments)), "" if talks else output, opaque)
