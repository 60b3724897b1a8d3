"""The steps of a Copilot chat, as `document.py` lays them out."""

from fornax_verifiers.model.events import Command, DelegateSeen, EditKind, FileEdit, FileRead, Session, State
from fornax_watchers.adapters.base import Adapter
from fornax_watchers.adapters.fields import Record, integer, mapping, mappings, optional_string, seconds, string
from fornax_watchers.agents.copilot_chat import tools

# Few steps have a time, and their lines are in no order, so each is set this much after the one before it.
_TICK = 1e-5
_DECLINED = (0, 5)  # Denied, skipped.
_CTRL_C = 130
_SILENT_PARTS = frozenset({
    "prepareToolInvocation", "undoStop", "codeblockUri", "progressMessage", "progressTask", "progressTaskSerialized",
    "mcpServersStarting", "elicitation", "elicitationSerialized", "confirmation", "warning", "command", "treeData",
    "extensions", "hook", "pullRequest", "questionCarousel", "multiDiffData", "disabledClaudeHooks",
    "clearToPreviousToolInvocation",
})  # fmt: skip


class CopilotChat(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.steps = 0
        self.requested: dict[str, FileEdit] = {}  # By path. A later part shows that the editor took it.

    def feed(self, record: Record) -> None:
        self.steps += 1
        self.time += _TICK
        self.move_to(record.get("time"))
        if record["step"] == "prompt":
            self.requested.clear()
            self.prompt(string(record["text"]))
        elif record["step"] == "prose":
            self.prose(record["key"], record["text"])
        elif record["step"] == "end":
            self.end_turn()
        else:
            self._part(record["part"], record["call"])

    def _part(self, part: Record, call: Record) -> None:
        kind = string(part.get("kind"))
        if kind == "toolInvocationSerialized":
            self._tool(part, mapping(call.get("arguments")), string(call.get("output")))
        elif kind in ("textEditGroup", "notebookEditGroup"):
            if path := tools.path_of(part.get("uri"), self.cwd):
                self.events.append(self._landed(path, EditKind.MODIFY))
        elif kind == "workspaceEdit":
            for change in mappings(part.get("edits")):
                old, new = (tools.path_of(change.get(name), self.cwd) for name in ("oldResource", "newResource"))
                how = EditKind.RENAME if old and new else EditKind.CREATE if new else EditKind.DELETE
                if old or new:
                    self.events.append(self._landed(new or old, how)._replace(moved_from=old if new else ""))
        elif kind not in _SILENT_PARTS:
            self.pass_over(kind)

    def _landed(self, path: str, kind: EditKind) -> FileEdit:
        edit = FileEdit(self.here(), f"step {self.steps}", path, kind, True)
        return self.requested.pop(path, edit)._replace(origin=edit.origin, landed=True)

    def _tool(self, part: Record, arguments: Record, output: str) -> None:
        call, tool = string(part.get("toolCallId")) or f"step {self.steps}", string(part.get("toolId"))
        details, answer = mapping(part.get("toolSpecificData")), part.get("isConfirmed")
        declined = answer is False or mapping(answer).get("type") in _DECLINED
        failed = declined or bool(part.get("resultError") or mapping(part.get("resultDetails")).get("isError"))
        if delegation := self.delegates.pop(string(part.get("subAgentInvocationId")), None):
            self.events.append(DelegateSeen(delegation.origin, delegation.key))
        if details.get("kind") == "terminal" or "commandLine" in details:
            self._command(call, details, output, declined)
        elif tools.edits_files(tool):
            for edit in tools.requested_edits(self.here(), call, arguments, self.cwd) or self._named_edits(call, part):
                self.events.append(edit._replace(landed=False if failed else None))
                self.requested |= {} if failed else {edit.path: edit}
        elif tools.plain_name(tool) == "runsubagent":
            self.delegate(call, string(details.get("description")))
        elif tools.plain_name(tool) == "readfile" and output and not failed:
            self.events.append(FileRead(self.here(), call, tools.path_of(arguments.get("filePath"), self.cwd), output))
        elif not declined:
            self.events.append(tools.other_result(self.here(), call, tool, arguments, output)._replace(failed=failed))

    def _named_edits(self, call: str, part: Record) -> list[FileEdit]:
        """Without its arguments, only the call's caption tells which files it was for."""
        addresses = mapping(mapping(part.get("invocationMessage")).get("uris")).values()
        kind = EditKind.CREATE if tools.plain_name(string(part.get("toolId"))) == "createfile" else EditKind.MODIFY
        return [FileEdit(self.here(), call, tools.path_of(address, self.cwd), kind, None) for address in addresses]

    def _command(self, call: str, details: Record, told_to_model: str, declined: bool) -> None:
        line, ending = mapping(details.get("commandLine")), mapping(details.get("terminalCommandState"))
        text = string(line.get("userEdited") or line.get("original") or details.get("command"))
        began, lasted = seconds(ending.get("timestamp")), integer(ending.get("duration")) or 0
        self.move_to(began)
        started = self.here()
        self.move_to(began and began + lasted / 1000)
        shown = mapping(details.get("terminalCommandOutput"))
        kept = optional_string(shown.get("text"))
        output, code = told_to_model if kept is None else tools.terminal_text(kept), integer(ending.get("exitCode"))
        if declined:
            state = State.REFUSED
        elif code is not None:
            state = State.INTERRUPTED if code == _CTRL_C else State.FINISHED
        elif details.get("isBackground") or details.get("didContinueInBackground"):
            state = State.BACKGROUND
        else:
            state = State.FINISHED if output else State.PENDING
        truncated = kept is None or shown.get("truncated") is True
        cwd = tools.path_of(details.get("cwd"), self.cwd) or self.cwd
        self.events.append(Command(self.here(), call, started, text, cwd, state, output, code, truncated))
