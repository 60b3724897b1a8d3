"""The result of a Codex shell call, in each of the forms that it has had."""

import re
import shlex
from typing import NamedTuple

from fornax_verifiers.model.events import State
from fornax_watchers.adapters.fields import Record, embedded, identifier, integer, mapping, string, strings

_HEADER_END = re.compile(r"^Output:\r?(?:\n|\Z)", re.MULTILINE)
_HEADER_START = ("Chunk ID:", "Exit code:", "Wall time", "Command:", "Process ")
_EXIT = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})\r?$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_CUT_HEADER = re.compile(r"(?:Warning: truncated output .*\n)?Total output lines: \d+\n\n?")
_CUT = re.compile(r"(?:tokens|chars) truncated…|\[\.\.\. omitted \d|output truncated (?:to fit|for persistence)")
_DENIED = re.compile(r"failed in sandbox[^\n]{0,120}?exit code: (-?\d{1,10}), stdout: ")
_STOPPED = re.compile(r"aborted(?: by user|$)|[^\n]{0,80}command timed out")
_NEVER_RAN = re.compile(
    r"failed to parse function arguments|(?:exec_command|write_stdin) failed|execution error|unsupported call"
    r"|(?:exec command |patch )?rejected|approval policy|[^\n]{0,200}(?:rejected by user|blocked by \w+ hook)"
)
_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})


class Result(NamedTuple):
    state: State
    output: str = ""
    exit_code: int | None = None
    truncated: bool = False
    process: str = ""  # The id under which a running command is polled.


def read_result(text: str) -> Result:
    if "metadata" in (record := embedded(text)) or "chunk_id" in record:
        return result_from_object(record)
    header_end = _HEADER_END.search(text) if text.startswith(_HEADER_START) else None
    if header_end:
        header = text[: header_end.start()]
        code, running = _EXIT.search(header), _RUNNING.search(header)
        result = ended(text[header_end.end() :], int(code[1]) if code else None)
        result = result._replace(truncated=result.truncated or "Total output lines:" in header)
        return result._replace(state=State.BACKGROUND, process=running[1]) if running else result
    if denied := _DENIED.match(text):
        return ended("\n".join(text[denied.end() :].rsplit(", stderr: ", 1)), int(denied[1]))
    if _STOPPED.match(text) or (text.startswith("Wall time") and "aborted by user" in text):
        return Result(State.INTERRUPTED)
    if text.startswith("failed in sandbox"):
        return ended(text.partition(": ")[2], 1)
    if "SandboxDenied" in text[:200]:
        return Result(State.FINISHED, text, 1)
    return Result(State.REFUSED, text) if _NEVER_RAN.match(text) else ended(text, None)


def result_from_object(record: Record) -> Result:
    code = integer(mapping(record.get("metadata", record)).get("exit_code"))
    result = ended(string(record.get("output")), code)
    process = identifier(record.get("session_id"))
    return result._replace(state=State.BACKGROUND, process=process) if process and code is None else result


def ended(output: str, exit_code: int | None) -> Result:
    if header := _CUT_HEADER.match(output):
        output = output[header.end() :]
    truncated = bool(header) or (("truncated" in output or "omitted" in output) and bool(_CUT.search(output)))
    if exit_code == -1 or (exit_code == 124 and "command timed out" in output[:200] + output[-200:]):
        return Result(State.INTERRUPTED, output, None, truncated)
    return Result(State.FINISHED, output, exit_code, truncated)


def shell_source(command: object) -> str:
    """A command, given as a string or as an argv, as shell source."""
    if isinstance(command, str):
        return string(command)
    argv = strings(command)
    if len(argv) == 3 and argv[0].rpartition("/")[2] in _SHELLS and argv[1] in ("-c", "-lc"):
        return argv[2]
    return shlex.join(argv)
