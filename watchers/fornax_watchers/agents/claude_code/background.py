"""Claude Code commands whose result comes after the call has returned: background tasks and spilled output."""

from __future__ import annotations

import os
import re
import stat

from fornax_verifiers.model.events import Command, Origin, State
from fornax_watchers.adapters.base import OUTPUT_LIMIT, Recent, with_more_output
from fornax_watchers.adapters.fields import integer, mapping, string, tagged
from fornax_watchers.agents.claude_code.tools import Outcome, both_streams
from fornax_watchers.decoding import decode_text

_STATES = {
    "completed": State.FINISHED,
    "failed": State.FINISHED,
    "killed": State.INTERRUPTED,
    "stopped": State.INTERRUPTED,
}
_SUMMARY_CODE = re.compile(r"exit code (-?\d{1,10})\)?$")
_FILE_CODE = re.compile(r"\[exited with code (-?\d{1,10})\]\s*\Z")
_OUTPUT_FILE = re.compile(r"[/\\]([\w-]{1,64})\.output\b")
_VIEWERS = frozenset({"cat", "tail", "head", "grep", "rg", "sed", "sleep", "echo", "wc", "true"})


class BackgroundTasks:
    """Each method gives the task's command again if it learnt something about it."""

    def __init__(self) -> None:
        self.commands: Recent[str, Command] = Recent(64)

    def ended(self, origin: Origin, task: str, status: str, summary: str) -> Command | None:
        code = _SUMMARY_CODE.search(summary)
        command = self.commands.get(task)
        if not command or command.state is not State.BACKGROUND or status not in _STATES:
            return None
        # What it printed last has not been recorded.
        ended = _with_status(command, status, int(code[1]) if code else None)._replace(truncated=True)
        return self._tell(task, origin, ended)

    def polled(self, origin: Origin, task: str, outcome: Outcome) -> Command | None:
        """`TaskOutput` gives all the output so far, and the older `BashOutput` only what is new."""
        command = self.commands.get(task)
        if not command or outcome.is_error:
            return None
        text, details = outcome.text, mapping(outcome.details.get("task")) or outcome.details
        code = integer(details.get("exitCode"))
        if code is None and re.fullmatch(r"-?\d{1,10}", shown := tagged(text, "exit_code")):
            code = int(shown)
        if "output" in details or "<output>" in text:
            output = string(details.get("output")) or tagged(text, "output")
            command = command._replace(output=output, truncated=output.startswith("[Truncated"))
        else:
            more = both_streams(details or {name: tagged(text, name) for name in ("stdout", "stderr")})
            command = with_more_output(command._replace(truncated=False), more and more + "\n")
        status = string(details.get("status")) or tagged(text, "status")
        return self._tell(task, origin, _with_status(command, status, code))

    def stopped(self, origin: Origin, task: str) -> Command | None:
        command = self.commands.get(task)
        if not command or command.state is not State.BACKGROUND:
            return None
        return self._tell(task, origin, command._replace(state=State.INTERRUPTED))

    def file_read(self, origin: Origin, path: str, content: str, whole: bool) -> Command | None:
        """The agent looked at some or all of a file, which may be a task's output."""
        task = path.rpartition("/")[2].removesuffix(".output")
        command = self.commands.get(task)
        if not command:
            return None
        if ending := _FILE_CODE.search(content, max(0, len(content) - 100)):
            command = _with_status(command, "completed", int(ending[1]))
            content = content[: ending.start()]
        # Two excerpts may overlap, and a summary seen twice would be counted twice.
        if whole or (content not in command.output and (command.truncated or command.state is State.BACKGROUND)):
            command = command._replace(output=content, truncated=not whole)
        return self._tell(task, origin, command)

    def shell_read(self, origin: Origin, reader: Command) -> Command | None:
        """The same, by `cat`, `tail` or the like."""
        tasks = set(_OUTPUT_FILE.findall(reader.text)) if ".output" in reader.text else set()
        if len(tasks) != 1 or reader.exit_code != 0 or not (programs := _programs(reader.text)) <= _VIEWERS:
            return None
        whole = programs <= {"cat", "sleep", "echo"} and not reader.truncated
        return self.file_read(origin, tasks.pop(), reader.output, whole) if programs else None

    def _tell(self, task: str, origin: Origin, command: Command) -> Command | None:
        if command == self.commands[task]:
            return None
        self.commands[task] = command = command._replace(origin=origin)
        return command


def _with_status(command: Command, status: str, code: int | None) -> Command:
    state = _STATES.get(status)
    if state is State.FINISHED:
        known = command.exit_code if code is None else code
        return command._replace(state=state, exit_code=1 if known is None and status == "failed" else known)
    return command._replace(state=state) if state else command


def _programs(source: str) -> set[str]:
    """The first word of each command in a short, flat script; none for any other."""
    if len(source) > 2000 or "$(" in source or "`" in source:
        return set()
    import shlex  # Few transcripts come this way, and start-up time counts.

    lexer = shlex.shlex(source.replace("\n", " ; "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return set()
    return {word for before, word in zip([";", *words], words, strict=False) if before in (";", "&&", "||", "|", "&")}


class SpilledOutputs:
    """Outputs that were too large for their record. The file may reach the disk after the record does."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.awaited: Recent[str, tuple[Command, int, int]] = Recent(32)  # With the size promised and the size seen.

    def expect(self, name: str, command: Command, size: int) -> Command:
        """The command with as much of its output as there is now."""
        if not re.fullmatch(r"\w[\w.-]{0,200}", name):
            return command
        path = os.path.join(self.folder, name)
        self.awaited.put(path, (command, size, 0))
        return self._load(path) or command

    def arrived(self) -> list[Command]:
        return [command for path in list(self.awaited) if (command := self._load(path))]

    def _load(self, path: str) -> Command | None:
        command, promised, seen = self.awaited[path]
        try:
            status = os.lstat(path)
            size = status.st_size
            if size == seen or not stat.S_ISREG(status.st_mode) or os.path.islink(self.folder):
                return None
            with open(path, "rb") as file:
                data = file.read(size if size <= OUTPUT_LIMIT else OUTPUT_LIMIT // 4)
                if size > OUTPUT_LIMIT:
                    file.seek(size - OUTPUT_LIMIT // 2)
                    data += b"\n" + file.read(OUTPUT_LIMIT // 2)
        except OSError:
            return None
        self.awaited[path] = (command, promised, size)
        if 0 < promised <= size:
            del self.awaited[path]
        output = decode_text(data)
        if len(output) < len(command.output):
            return None
        return command._replace(output=output, truncated=not promised <= size <= OUTPUT_LIMIT)
