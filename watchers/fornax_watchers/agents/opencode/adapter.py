"""opencode conversations, as messages of the form `{info, parts}`, from an export or from the database.

A message in the database is fed again as it changes, so its events take their places from the message alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.model.events import (
    Command,
    Delegation,
    EditKind,
    Event,
    FileEdit,
    FileRead,
    Origin,
    Prompt,
    Prose,
    Session,
    State,
    ToolResult,
    TurnEnd,
)
from fornax_watchers.adapters.base import Adapter, Unreadable
from fornax_watchers.adapters.diffs import patch_edits, unified_hunks
from fornax_watchers.adapters.fields import (
    Record,
    integer,
    main_argument,
    mapping,
    mappings,
    optional_string,
    resolve,
    seconds,
    string,
    tagged,
)
from fornax_watchers.heads import Head, Shape, id_or_name

_SILENT_PARTS = ("step-start", "step-finish", "reasoning", "patch", "snapshot", "file", "compaction", "agent", "retry")
_TALKING_TOOLS = ("task", "todowrite", "todoread", "question", "skill", "invalid")
_READING_TOOLS = ("read", "glob", "grep", "list", "webfetch", "websearch", "codesearch", "lsp")
_CUT = re.compile(r"\.\.\.output truncated\.\.\.\n+(?:Full output saved to: .*\n+)?")
_REFUSED = re.compile(r"rejected permission|rule which prevents|invalid arguments")
_NOTES = ("<shell_metadata>", "<bash_metadata>")
_LINE_NUMBER = re.compile(r"^\d+[:|] ?", re.MULTILINE)
_LAST_PART = 1 << 30


def export_head(path: str, info: Record) -> Head:
    session = Session("opencode", id_or_name(info.get("id"), path), resolve(info.get("directory")))
    return Head(session, Shape.DOCUMENT, string(info.get("parentID")))


class Opencode(Adapter):
    def feed(self, record: Record) -> None:
        info = mapping(record.get("info"))
        if info.get("role") not in ("user", "assistant") or not isinstance(record.get("parts"), list):
            raise Unreadable("this message has no role or no parts")
        start = Origin(seconds(mapping(info.get("time")).get("created")) or self.time, self.source, self.line)
        parts = mappings(record["parts"])
        if info["role"] == "user":
            text = "\n".join(filter(None, map(_text, parts)))
            events: list[Event] = [Prompt(start, text)] if text else []
        else:
            events = sorted(self._response(start, info, parts), key=lambda event: event.origin)
        self.time = max(self.time, start.time, *(event.origin.time for event in events))
        self.events += [e for e in events if not (self.source and isinstance(e, Prompt | Prose | TurnEnd))]

    def _response(self, origin: Origin, info: Record, parts: list[Record]) -> Iterator[Event]:
        message = string(info.get("id")) or f"{self.session_id}:{self.line}"
        cwd = resolve(mapping(info.get("path")).get("cwd"), self.cwd)
        over = is_over(info)
        last = origin.time
        for index, part in enumerate(parts):
            kind, key = string(part.get("type")), string(part.get("id")) or f"{message}:{index}"
            times = mapping(part.get("time") or mapping(part.get("state")).get("time"))
            origin = origin._replace(time=max(origin.time, seconds(times.get("start"))), part=2 * index)
            end = origin._replace(time=max(origin.time, seconds(times.get("end"))), part=2 * index + 1)
            last = max(last, end.time)
            if kind == "tool":
                yield from self._tool(origin, end, string(part.get("callID")) or key, part, cwd, message)
            elif kind == "text":
                # Half a sentence may mean the opposite of the whole, so text waits until it has been streamed.
                streaming = "start" in times and "end" not in times and not over
                if (text := _text(part)) and not streaming and info.get("summary") is not True:
                    yield Prose(origin, key, text, message)
            elif kind not in _SILENT_PARTS:
                self.pass_over(kind or "(no type)")
        if over and (info.get("error") or info.get("finish") in ("stop", "length")) and info.get("summary") is not True:
            yield TurnEnd(origin._replace(time=last, part=_LAST_PART))

    def _tool(self, start: Origin, end: Origin, call: str, part: Record, cwd: str, message: str) -> Iterator[Event]:
        tool, state = string(part.get("tool")), mapping(part.get("state"))
        arguments, metadata = mapping(state.get("input")), mapping(state.get("metadata"))
        failed, done = state.get("status") == "error", state.get("status") in ("completed", "error")
        output = string(state.get("output") or state.get("error"))
        if tool in ("bash", "shell") and (text := string(arguments.get("command"))):
            cwd = resolve(arguments.get("workdir"), cwd)
            command = Command(start, call, start, text, cwd, State.PENDING, message=message)
            yield _finished(command._replace(origin=end), output, metadata, failed) if done else command
        elif tool in ("edit", "multiedit", "write", "apply_patch", "patch"):
            for edit in _edits(end if done else start, call, arguments, metadata, cwd):
                yield edit._replace(landed=not failed if done else None)
        elif tool == "task" and arguments:
            delegation = Delegation(start, call, main_argument(arguments))
            if child := string(metadata.get("sessionId")):
                self.delegates.put(child, delegation)
            yield delegation
        elif tool == "read" and done and not failed:
            shown = tagged(output, "content") or tagged(output, "file") or output
            content = string(mapping(metadata.get("display")).get("text")) or _LINE_NUMBER.sub("", shown)
            yield FileRead(end, call, resolve(arguments.get("filePath"), cwd), content)
        elif done:
            talks = tool in _TALKING_TOOLS
            opaque = not talks and tool not in _READING_TOOLS
            yield ToolResult(end, call, tool, main_argument(arguments), "" if talks else output, opaque, failed)


def is_over(info: Record) -> bool:
    """Whether the model has finished this response."""
    return bool(mapping(info.get("time")).get("completed") or info.get("finish") or info.get("error"))


def _text(part: Record) -> str:
    text = string(part.get("text")) if part.get("type") == "text" and not part.get("synthetic") else ""
    return text if text.strip() else ""


def _finished(command: Command, output: str, metadata: Record, failed: bool) -> Command:
    if failed:
        if _REFUSED.search(output):
            return command._replace(state=State.REFUSED, output=output)
        return command._replace(state=State.INTERRUPTED, output=string(metadata.get("output")))
    if cut := _CUT.match(output):
        output = output[cut.end() :]
    for note in _NOTES:
        if output.rstrip().endswith(note.replace("<", "</")):
            output = output.rpartition(note)[0].removesuffix("\n\n")
    return command._replace(
        state=State.INTERRUPTED if metadata.get("exit", 0) is None else State.FINISHED,
        output="" if output == "(no output)" else output,
        exit_code=integer(metadata.get("exit")),
        truncated=bool(cut) or metadata.get("truncated") is True,
    )


def _edits(origin: Origin, call: str, arguments: Record, metadata: Record, cwd: str) -> list[FileEdit]:
    """The diff in the metadata gives line numbers, but may have lost its indentation. The call's own text is exact."""
    if patch := string(arguments.get("patchText")):
        return patch_edits(patch, origin, call, cwd)
    if not string(arguments.get("filePath")):
        return []
    edit = FileEdit(origin, call, resolve(arguments["filePath"], cwd), EditKind.MODIFY, None)
    changes = [change for change in mappings(arguments.get("edits")) or [arguments] if change.get("oldString")]
    if not changes:
        after = optional_string(arguments.get("content", arguments.get("newString")))
        return [edit._replace(kind=EditKind.MODIFY if metadata.get("exists") else EditKind.CREATE, after=after)]
    pairs = tuple((string(change["oldString"]), string(change.get("newString"))) for change in changes)
    whole = mapping(metadata.get("filediff"))
    before, after = optional_string(whole.get("before")), optional_string(whole.get("after"))
    hunks = unified_hunks(string(metadata.get("diff")))
    return [edit._replace(replacements=pairs, hunks=hunks, before=before, after=after)]
