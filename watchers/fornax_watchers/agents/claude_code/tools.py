"""What Claude Code's tool calls and results mean. Transcripts and hook payloads hold them in the same shape."""

import re
from typing import NamedTuple

from fornax_verifiers.model.events import Command, EditKind, FileEdit, Hunk, Origin, State
from fornax_watchers.adapters.fields import (
    Record,
    integer,
    mapping,
    mappings,
    optional_string,
    resolve,
    string,
    strings,
)

SHELL_TOOLS = frozenset({"Bash", "PowerShell"})
EDIT_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})
AGENT_TOOLS = frozenset({"Task", "Agent", "Workflow"})
# These can neither run a command nor change a project file.
TRANSPARENT_TOOLS = frozenset({
    "Read", "Grep", "Glob", "LS", "LSP", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch", "Skill", "SlashCommand",
    "AskUserQuestion", "SendUserFile", "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet",
    "EnterPlanMode", "ExitPlanMode", "exit_plan_mode", "TeamCreate", "TeamDelete", "CronList", "ListMcpResourcesTool",
    "ReadMcpResourceTool", "TaskOutput", "BashOutput", "AgentOutputTool", "TaskStop", "KillShell", "KillBash",
})  # fmt: skip
# These answer with the agent's own words, or another agent's, which are no evidence.
ECHOING_TOOLS = frozenset({
    "TodoWrite", "TodoRead", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "ExitPlanMode", "AskUserQuestion",
    "SendMessage", "Skill",
})  # fmt: skip

_EXIT = re.compile(r"Exit code (-?\d{1,10})\n?")
_STOPPED = re.compile(r"(?:\[Request interrupted|Command (?:timed out|was aborted|was interrupted)).*\n?")
_REFUSED = re.compile(
    r"<tool_use_error>|The user (?:doesn't want|rejected|declined)|User (?:rejected|denied)|Claude requested permission"
    r"|Permission (?:to use|for this)|PreToolUse|Hook \w+:|(?:Blocked|Denied) by|Blocked:|Tool permission|Cancelled:"
    r"|InputValidationError|This (?:Bash )?command (?:requires|contains|uses)"
    r"|[^\n]{0,300}?(?:operation blocked by hook|requires? (?:manual |explicit )?approval|was blocked\. For security)"
)
_CUT = re.compile(r"\[\d+ (?:characters|lines) truncated\]")
_BACKGROUND = re.compile(r"(?:^|\n)Command [^\n]{0,80}background[^\n]{0,20}ID: ([\w-]+)")
_PERSISTED = re.compile(r"<persisted-output>\n[^\n]*? saved to: ([^\n]+)\n+(?:Preview[^\n]*\n)?")
_LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.MULTILINE)


class Outcome(NamedTuple):
    """A tool's result. Sub-agents' transcripts have no `details`, so all that matters is read from `text` too."""

    text: str  # What the model was shown.
    details: Record
    is_error: bool | None  # None where the record does not say.
    version: str = ""  # Of Claude Code.


def finish_command(command: Command, outcome: Outcome, origin: Origin) -> Command:
    text, details = outcome.text, outcome.details
    if outcome.is_error or (outcome.is_error is None and not details and _EXIT.match(text)):
        return _failed_command(command._replace(origin=origin), text, outcome.version)
    output = both_streams(details) if "stdout" in details else _shown_output(text)
    truncated = bool(persisted_file(outcome)) or _is_cut(output)
    state, code = State.FINISHED, None
    if details.get("interrupted") is True:
        state = State.INTERRUPTED
    elif background_task(outcome):
        state, output = State.BACKGROUND, both_streams(details)
    elif details.get("returnCodeInterpretation"):
        code = 1
    elif outcome.is_error is False and not details.get("hiddenRunFailure"):
        code = 0
    _, call, started, source, cwd, *_, message, branch = command
    return Command(origin, call, started, source, cwd, state, output, code, truncated, message, branch)


def _failed_command(command: Command, text: str, version: str) -> Command:
    code = 1  # The oldest versions record a failure without its code.
    if header := _EXIT.match(text):
        code, text = int(header[1]), text[header.end() :]
    elif was_refused(text) or _is_some_refusal(text, version):
        return command._replace(state=State.REFUSED, output=text)
    if stopped := _STOPPED.match(text):
        return command._replace(state=State.INTERRUPTED, output=text[stopped.end() :], truncated=_is_cut(text))
    if _STOPPED.match(text, text.rfind("\n") + 1):
        return command._replace(state=State.INTERRUPTED, output=text, truncated=_is_cut(text))
    truncated = _is_cut(text) or text.startswith("<persisted-output>")
    return command._replace(state=State.FINISHED, output=_shown_output(text), exit_code=code, truncated=truncated)


def was_refused(text: str) -> bool:
    return bool(_REFUSED.match(text))


def _is_some_refusal(text: str, version: str) -> bool:
    """A hook may refuse in any words. From 2.1 on, a command that ran and failed has its exit code instead."""
    numbers = [int(number) for number in re.findall(r"\d{1,6}", version)]
    return numbers >= [2, 1] and not _STOPPED.search(text) and not re.search(r"(?i)fail|error|\d passed", text)


def both_streams(details: Record) -> str:
    output, errors = string(details.get("stdout")), string(details.get("stderr"))
    return "\n".join(filter(None, (output, _without_notes(errors)))) if errors else output


def _shown_output(text: str) -> str:
    if preview := _PERSISTED.match(text):
        return text[preview.end() :].removesuffix("</persisted-output>").removesuffix("...\n")
    return "" if text == "(Bash completed with no output)" else _without_notes(text)


def _without_notes(text: str) -> str:
    start = text.rfind("\n") + 1
    return text[:start].rstrip("\n") if text.startswith("Shell cwd was reset to ", start) else text


def _is_cut(output: str) -> bool:
    return " truncated]" in output and bool(_CUT.search(output))


def background_task(outcome: Outcome) -> str:
    if "stdout" in outcome.details:
        return string(outcome.details.get("backgroundTaskId"))
    notice = _BACKGROUND.search(outcome.text[-2000:])
    return notice[1] if notice and not outcome.is_error else ""


def persisted_file(outcome: Outcome) -> str:
    """The bare name of the file that holds the whole output. The folder that the record names is not trusted."""
    notice = _PERSISTED.match(outcome.text)
    path = string(outcome.details.get("persistedOutputPath")) or (notice[1] if notice else "")
    return resolve(path.strip()).rpartition("/")[2] if path else ""


def requested_edit(origin: Origin, call: str, tool: str, arguments: Record, cwd: str, branch: str = "") -> FileEdit:
    path = resolve(arguments.get("file_path") or arguments.get("notebook_path"), cwd)
    if tool == "Write":
        after = optional_string(arguments.get("content"))
        return FileEdit(origin, call, path, EditKind.CREATE, None, after=after, branch=branch)
    changes = mappings(arguments.get("edits")) or [arguments]
    pairs = tuple((string(c.get("old_string")), string(c["new_string"])) for c in changes if "new_string" in c)
    if len(pairs) == 1 and not pairs[0][0]:
        return FileEdit(origin, call, path, EditKind.CREATE, None, after=pairs[0][1], branch=branch)
    return FileEdit(origin, call, path, EditKind.MODIFY, None, replacements=pairs, branch=branch)


def finish_edit(edit: FileEdit, outcome: Outcome, origin: Origin) -> FileEdit:
    if outcome.is_error or outcome.text.startswith("<tool_use_error>"):
        return edit._replace(origin=origin, landed=False)
    details = outcome.details
    hunks = tuple(
        Hunk(
            tuple([line.removesuffix("\r") for line in strings(hunk.get("lines")) if line[:1] in (" ", "-", "+")]),
            integer(hunk.get("oldStart")) or 0,
            integer(hunk.get("newStart")) or 0,
        )
        for hunk in mappings(details.get("structuredPatch"))
    )
    before = optional_string(details.get("originalFile", details.get("originalFileContents")))
    kind, pairs, after = edit.kind, edit.replacements, edit.after
    if kind is EditKind.CREATE:
        # The user may have altered the content in the approval dialog.
        after = string(details["content"]) if "content" in details else after
        if details.get("type") == "update" or (not details and outcome.text.startswith("The file ")):
            kind = EditKind.MODIFY
        else:
            before = None
    elif "oldString" in details and "newString" in details:
        pairs = ((string(details["oldString"]), string(details["newString"])),)
    return FileEdit(origin, edit.call, edit.path, kind, True, hunks, pairs, before, after, branch=edit.branch)


def read_content(outcome: Outcome) -> str:
    content = optional_string(mapping(outcome.details.get("file")).get("content"))
    return _LINE_NUMBER.sub("", outcome.text.partition("\n<system-reminder>")[0]) if content is None else content
