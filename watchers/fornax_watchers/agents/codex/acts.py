"""Codex's commands and patches, each told under one id however many records speak of it.

A call, its output, later polls and an end event may all describe one command. The end event has the best account.
"""

from __future__ import annotations

import re

from fornax_verifiers.model.events import Command, EditKind, FileEdit, Origin, State
from fornax_watchers.adapters.base import Adapter, Recent, with_more_output
from fornax_watchers.adapters.diffs import patch_edits, unified_hunks
from fornax_watchers.adapters.fields import Record, identifier, integer, mapping, optional_string, resolve, string
from fornax_watchers.agents.codex.output import Result, ended, shell_source

_PATCH_IN_SHELL = re.compile(
    r"(?:\A|[\n;&] *)(?:cd ([^\s;&]+) && )?apply_?patch\s[^\n]{0,40}?\n?(?=\*\*\* Begin Patch)"
)
_AFTER_PATCH = re.compile(r"\*\*\* End Patch\s*(?:[\"']|\w+)?")


class Acts:
    def __init__(self, adapter: Adapter) -> None:
        self.adapter = adapter
        self.branch = ""  # Named only when a conversation starts or resumes, so forgotten once it may have changed.
        self.commands: Recent[str, Command] = Recent(128)  # Those of which more may be told.
        self.processes: Recent[str, str] = Recent(128)  # The call that started each process that can be polled.
        self.patches: Recent[str, list[FileEdit]] = Recent(64)  # Those without a result.
        self.patch_calls: Recent[str, Origin] = Recent(64)
        self.ended_calls: Recent[str, None] = Recent(128)
        self.cancelled: Recent[str, None] = Recent(16)

    def new_command(self, call: str, text: str, workdir: object = None) -> Command:
        origin, cwd = self.adapter.here(), resolve(workdir, self.adapter.cwd)
        command = Command(origin, call, origin, text, cwd, State.PENDING, branch=self.branch)
        self.commands.put(call, command)
        if self.branch and re.search(r"\b(?:checkout|switch|branch -[mM])\b", text):
            self.branch = ""
        return command

    def call_shell(self, call: str, text: str, workdir: object) -> Command | None:
        """A shell call, which may be a patch and nothing else."""
        if "*** Begin Patch" in text and (start := _PATCH_IN_SHELL.search(text)):
            cwd = resolve((start[1] or "").strip("\"'"), resolve(workdir, self.adapter.cwd))
            patch = text[start.end() :]
            for piece in patch.split("*** Begin Patch")[1:]:
                self.call_patch(call, piece, cwd)
            if start.start() == 0 and not _AFTER_PATCH.split(patch)[-1].strip():
                return None
        return self.new_command(call, text, workdir)

    def call_patch(self, call: str, patch: str, cwd: str) -> None:
        self.patch_calls.put(call, self.adapter.here())
        edits = patch_edits(patch, self.patch_calls[call], call, cwd, self.branch)
        self.patches.put(call, self.patches.get(call, []) + edits)
        self.adapter.events += edits

    def write_to(self, process: str, characters: str) -> str:
        """The call that started the process."""
        call = self.processes.get(process, "")
        if "\x03" in characters or characters == "\\u0003":
            self.cancelled.put(call, None)
        return call

    def tell_result(self, call: str, result: Result) -> None:
        """What a call or a poll returned: the output since the last time, and the state now."""
        if result.process:
            self.processes.put(result.process, call)
        command = self.commands.get(call)
        if command is None or (result.state is State.REFUSED and command.state is not State.PENDING):
            return
        command = with_more_output(command, result.output)
        self._tell(command, result._replace(output=command.output, truncated=command.truncated or result.truncated))
        if result.exit_code is not None and not self.commands[call].truncated:
            del self.commands[call]
            self.ended_calls.put(call, None)

    def tell_patch_result(self, call: str, landed: bool | None) -> None:
        if landed is not None and call in self.patches:
            self._tell_edits([edit._replace(landed=landed) for edit in self.patches.pop(call)])

    def command_ended(self, call: str, item: Record) -> None:
        """An `exec_command_end` event or a `CommandExecution` item."""
        text = shell_source(item.get("command"))
        if call not in self.commands:
            if call in self.patches or call in self.ended_calls:
                return
            call = self._match(item, text) or self.new_command(call, text).call
        output = optional_string(item.get("aggregated_output"))
        if output is None:
            output = string(item.get("stdout")) + string(item.get("stderr"))
        command = self.commands[call]
        result = ended(output or command.output, integer(item.get("exit_code")))
        if item.get("status") == "declined":
            result = Result(State.REFUSED, output)
        self._tell(command._replace(cwd=resolve(item.get("cwd"), command.cwd)), result)
        if output or result.state is State.REFUSED:  # Some versions leave the output to the call's own result.
            del self.commands[call]
        self.ended_calls.put(call, None)

    def patch_ended(self, call: str, item: Record) -> None:
        """A `patch_apply_end` event or a `FileChange` item. Unlike the patch, it gives line numbers."""
        landed = item.get("success", item.get("status") == "completed") is True
        edits = [self._change(path, mapping(change), landed) for path, change in mapping(item.get("changes")).items()]
        paths = {edit.path for edit in edits}
        if call not in self.patches and call.startswith("exec-"):
            call = next((key for key, asked in self.patches.items() if paths & {e.path for e in asked}), call)
        others = [edit._replace(landed=landed) for edit in self.patches.pop(call, []) if edit.path not in paths]
        self._tell_edits([edit._replace(call=call) for edit in edits] + others)
        self.ended_calls.put(call, None)

    def _match(self, item: Record, text: str) -> str:
        """In code mode an item's id matches no call, so go by its process, or else by its text."""
        call = self.processes.get(identifier(item.get("process_id")), "")
        if call in self.commands and call not in self.ended_calls:
            return call
        cwd = resolve(item.get("cwd"))
        open_commands = [c for c in self.commands.values() if c.exit_code is None and c.call not in self.ended_calls]
        candidates = [c for c in open_commands if c.text == text]
        best = min(candidates, key=lambda c: (c.state is not State.PENDING, c.cwd != cwd), default=None)
        return best.call if best else ""

    def _change(self, path: str, change: Record, landed: bool) -> FileEdit:
        cwd, content = self.adapter.cwd, optional_string(change.get("content"))
        edit = FileEdit(self.adapter.here(), "", resolve(path, cwd), EditKind.MODIFY, landed, branch=self.branch)
        if change.get("type") == "add":
            return edit._replace(kind=EditKind.CREATE, after=content)
        if change.get("type") == "delete":
            return edit._replace(kind=EditKind.DELETE, before=content)
        if moved_to := string(change.get("move_path")):
            edit = edit._replace(kind=EditKind.RENAME, path=resolve(moved_to, cwd), moved_from=edit.path)
        diff = string(change.get("unified_diff")).partition("\n\nMoved to: ")[0]
        return edit._replace(hunks=unified_hunks(diff))

    def _tell(self, command: Command, result: Result) -> None:
        state = result.state
        if command.call in self.cancelled and state is State.FINISHED:
            state = State.INTERRUPTED
        told = command._replace(
            state=state, output=result.output, exit_code=result.exit_code, truncated=result.truncated
        )
        if told != self.commands[told.call]:
            self.commands[told.call] = told = told._replace(origin=self.adapter.here())
            self.adapter.events.append(told)

    def _tell_edits(self, edits: list[FileEdit]) -> None:
        if not edits:
            return
        self.adapter.events += [edit._replace(origin=self.adapter.here()) for edit in edits]
        # A command that was called after the patch, in the same response or script, waited for it.
        called = self.patch_calls.get(edits[0].call)
        for call, command in self.commands.items():
            if called and command.state is State.PENDING and command.origin > called:
                self.commands[call] = command._replace(started=self.adapter.here())
