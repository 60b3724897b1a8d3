"""Follows a code-mode script from its call to its last output, and gives each of its acts a result."""

import re
import shlex
from typing import NamedTuple

from fornax_verifiers.model.events import Command, State, ToolResult
from fornax_watchers.adapters.base import OUTPUT_LIMIT, Recent
from fornax_watchers.adapters.fields import identifier, mapping, string
from fornax_watchers.agents.codex.acts import Acts
from fornax_watchers.agents.codex.output import Result, ended, read_result, shell_source
from fornax_watchers.agents.codex.script import (
    Script,
    ScriptCall,
    cut_result,
    labelled_results,
    printed_results,
    read_script,
)
from fornax_watchers.agents.codex.tools import SHELL_TOOLS, is_opaque

_HEADER = re.compile(
    r"Script (\w+)(?: with cell ID (\w+))?[^\n]*\n(?:Wall time (\d+(?:\.\d+)?)[^\n]*\n)?(?:Output:\n*)?"
)
_PATCH_FAILED = re.compile(r"apply_patch verification failed|patch rejected")
_SESSION = r"(?im)^\W{0,2}session[ _]?(?:id)?\W{1,3}(\d{1,9})\W{0,3}\Z"
_DEFAULT_WAIT = 10.0  # Seconds after which `exec_command` returns, whether or not the command has ended.


class Cell(NamedTuple):
    call: str
    script: Script
    runs: list[str]  # The commands that it starts or polls, in order.
    patches: list[str]
    others: list[str]  # The names of the other tools that it calls, and of calls that could not be understood.
    wait: float
    printed: str = ""
    elapsed: float = 0.0
    has_yielded: bool = False  # It ran on between two waits, for a time that `elapsed` lacks.


class Cells:
    def __init__(self, acts: Acts) -> None:
        self.acts = acts
        self.running: Recent[str, Cell] = Recent(32)  # By the id that `wait` takes.
        self.last_unfinished = ""  # A command that may have outlived its script, under an id that was not printed.
        self.only_unfinished: Recent[str, None] = Recent(128)  # Their output lacks only what a poll will bring.

    def start(self, call: str, source: str) -> Cell:
        script = read_script(source)
        cell = Cell(call, script, [], [], [], _shortest_wait(script.calls))
        for index, (tool, argument) in enumerate(script.calls):
            key, fields = f"{call}#{index}" if index else call, mapping(argument)
            if tool in SHELL_TOOLS and (text := shell_source(fields.get("cmd") or fields.get("command"))):
                if self.acts.call_shell(key, text, fields.get("workdir")):
                    cell.runs.append(key)
            elif tool == "write_stdin":
                polled = self.acts.write_to(identifier(fields.get("session_id")), string(fields.get("chars")))
                cell.runs.append(polled or self.last_unfinished)
            elif tool == "apply_patch" and isinstance(argument, str):
                self.acts.call_patch(key, argument, self.acts.adapter.cwd)
            else:
                cell.others.append(tool)
            if key in self.acts.patches:
                cell.patches.append(key)
        if pending := [command for command in self._open_commands(cell) if command.state is State.PENDING]:
            self.acts.adapter.events.append(_as_one(pending))
        return cell

    def output(self, cell: Cell, text: str) -> None:
        header = _HEADER.match(text)
        if not header:
            self._unfinished(cell, read_result(text))
            return
        printed = (cell.printed + text[header.end() :])[-OUTPUT_LIMIT:]
        cell = cell._replace(printed=printed, elapsed=cell.elapsed + float(header[3] or 0))
        if header[1] == "running":
            self.running.put(header[2] or "", cell._replace(has_yielded=True))
            return
        if header[1] not in ("completed", "failed"):
            self._unfinished(cell, Result(State.INTERRUPTED, printed))
            return
        error = printed.rpartition("Script error:\n")[2] if header[1] == "failed" else ""
        self._refuse_what_never_ran(cell, error)
        self._finish_patches(cell, header[1] == "completed")
        self._finish_runs(cell, header[1] == "completed")
        if cell.others:
            opaque = any(map(is_opaque, cell.others))
            output = "" if cell.runs else printed
            event = ToolResult(self.acts.adapter.here(), cell.call, cell.others[0], "", output, opaque)
            self.acts.adapter.events.append(event._replace(failed=header[1] == "failed"))

    def _refuse_what_never_ran(self, cell: Cell, error: str) -> None:
        """A call that throws ends the script, but the error does not say which call it was."""
        commands = self._open_commands(cell)
        patches = [self.acts.patches[key][0].origin for key in cell.patches if self.acts.patches.get(key)]
        refused = read_result(error).state is State.REFUSED
        if patches and _PATCH_FAILED.match(error):
            commands = [command for command in commands if command.origin > patches[-1]]
        elif not error.startswith("SyntaxError") and not (refused and len(commands) + len(patches) == 1):
            return
        self._unfinished(cell._replace(runs=[command.call for command in commands]), Result(State.REFUSED, error))

    def _finish_patches(self, cell: Cell, completed: bool) -> None:
        for key in cell.patches:
            certain = completed and not cell.script.branches
            self.acts.tell_patch_result(key, False if _PATCH_FAILED.search(cell.printed) else certain or None)

    def _finish_runs(self, cell: Cell, completed: bool) -> None:
        commands = self._open_commands(cell)
        if not commands:
            return
        shown = ended(cell.printed, None)
        results = printed_results(shown.output) or (labelled_results(cell.script, shown.output) if completed else [])
        if not results and len(cell.runs) == 1 and (cut := cut_result(shown.output)):
            results = [cut]
        if len(results) == len(cell.runs):
            for key, result in zip(cell.runs, results, strict=True):
                self.acts.tell_result(key, result._replace(truncated=result.truncated or shown.truncated))
            return
        # Only text was printed, so there is no exit status, and no telling whose output is whose.
        commands = [command for command in commands if command.call not in self.acts.ended_calls]
        if commands:
            whole = completed and cell.script.outputs_printed >= len(cell.runs) and not cell.script.branches
            self._tell_text(cell, commands, shown._replace(truncated=shown.truncated or not whole))

    def _tell_text(self, cell: Cell, commands: list[Command], shown: Result) -> None:
        """A command runs on if its wait ran out, or if the script printed the id by which to poll it."""
        command = _as_one(commands)
        session = re.search(_SESSION, shown.output[-60:]) if cell.script.prints_sessions else None
        may_run_on = cell.elapsed >= cell.wait or session is not None
        if session and len(cell.runs) == 1:
            shown = shown._replace(output=shown.output.rstrip().rpartition("\n")[0], process=session[1])
        lost_nothing = not command.truncated or command.call in self.only_unfinished
        may_be_early = cell.has_yielded and not cell.script.prints_sessions and command.truncated
        self.only_unfinished.pop(command.call, None)
        is_followed = shown.process or command.call in self.acts.processes.values()
        if (may_run_on or may_be_early) and is_followed and lost_nothing and not shown.truncated:
            self.only_unfinished.put(command.call, None)
        for each in commands:
            del self.acts.commands[each.call]
        self.acts.commands.put(command.call, command._replace(truncated=may_be_early or not lost_nothing))
        state = State.BACKGROUND if may_run_on and not shown.output.strip() else State.FINISHED
        self.acts.tell_result(command.call, shown._replace(state=state, truncated=shown.truncated or may_run_on))
        self.last_unfinished = command.call if may_run_on else self.last_unfinished

    def _unfinished(self, cell: Cell, result: Result) -> None:
        for command in self._open_commands(cell):
            if command.state is State.PENDING:
                self.acts.tell_result(command.call, result)
        for key in cell.patches:
            self.acts.tell_patch_result(key, False if result.state is State.REFUSED else None)

    def _open_commands(self, cell: Cell) -> list[Command]:
        known = (self.acts.commands[key] for key in dict.fromkeys(cell.runs) if key in self.acts.commands)
        return [command for command in known if command.state is not State.REFUSED]


def _as_one(commands: list[Command]) -> Command:
    """Commands that share one output, as the script that would have printed it."""
    first = commands[0]
    lines = (c.text if c.cwd == first.cwd else f"(cd {shlex.quote(c.cwd)} && {c.text}\n)" for c in commands)
    return first._replace(text="\n".join(lines))


def _shortest_wait(calls: list[ScriptCall]) -> float:
    given = (string(mapping(call.argument).get("yield_time_ms")) for call in calls)
    return min((float(wait) / 1000 if wait.isdecimal() else _DEFAULT_WAIT for wait in given), default=_DEFAULT_WAIT)
