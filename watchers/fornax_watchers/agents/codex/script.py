"""Codex's code mode: the tool calls in a JavaScript `exec` script, and the results in what it printed.

The script is never evaluated. Only literal arguments, and names bound to a literal string, are understood.
"""

import json
import re
from typing import NamedTuple

from fornax_watchers.adapters.fields import Record, string
from fornax_watchers.agents.codex.output import Result, result_from_object

# An unclosed string or comment runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
    r"|[\w$]++|\S",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "0": "\0", "\n": ""}
_RESULT_START = re.compile(r'\{\s{0,8}"(?:chunk_id|exit_code|session_id|output|wall_time_seconds)":')
_BRANCHING = frozenset({"if", "for", "while", "switch", "catch", "function"})
_MOST_CALLS = 200


class ScriptCall(NamedTuple):
    tool: str
    argument: Record | str | None  # None if only running the script would tell.


class Script(NamedTuple):
    calls: list[ScriptCall]
    outputs_printed: int  # How often it prints a result's `.output` as it is.
    branches: bool  # A call may have been made several times, or never.
    prints_sessions: bool  # It reads the id of a process that runs on.


def read_script(source: str) -> Script:
    tokens = [token for token in _TOKEN.findall(source) if not token.startswith(("//", "/*"))] + [""] * 4
    constants: dict[str, str] = {}
    calls: list[ScriptCall] = []
    branched = branches = False
    for index, token in enumerate(tokens[:-4]):
        if token == "=" and tokens[index + 2] not in ("+", "."):
            constants.pop(tokens[index - 1], None)
            if tokens[index - 1] != "+" and (value := _literal(tokens[index + 1])) is not None:
                constants[tokens[index - 1]] = value
        elif token in _BRANCHING or token == "?":
            branched = True
        elif token == "tools" and tokens[index + 1] == "." and tokens[index + 3] == "(":
            branches = branches or branched
            argument = _argument(tokens, index + 4, constants) if len(calls) < _MOST_CALLS else None
            calls.append(ScriptCall(string(tokens[index + 2]), argument))
    return Script(calls, len(re.findall(r"\.output\b(?![.\[])", source)), branches, ".session_id" in source)


def printed_results(text: str) -> list[Result]:
    """The whole result objects that a script printed, in order."""
    results = []
    position = 0
    while start := _RESULT_START.search(text, position):
        try:
            record, position = json.JSONDecoder().raw_decode(text, start.start())
        except (ValueError, RecursionError):
            break
        if "output" in record and record.keys() & {"chunk_id", "exit_code", "session_id"}:
            results.append(result_from_object(record))
    return results


def cut_result(text: str) -> Result | None:
    """One result object whose middle the agent dropped, so that it is no longer JSON."""
    head, found, rest = text.partition('"output":"')
    if not found or not _RESULT_START.match(head) or not (results := printed_results(head + '"output":""}')):
        return None
    return results[0]._replace(output=_unescape(rest.rstrip().removesuffix('"}')), truncated=True)


def _argument(tokens: list[str], index: int, constants: dict[str, str]) -> Record | str | None:
    if tokens[index] != "{":
        return _value(tokens, index, constants)
    fields: Record = {}
    depth = 0
    for at in range(index, min(index + 500, len(tokens) - 3)):
        token = tokens[at]
        depth += (token in ("{", "[", "(")) - (token in ("}", "]", ")"))
        if depth == 0:
            break
        if depth == 1 and token in ("{", ","):
            name = tokens[at + 1]
            fields[name.strip("\"'")] = _value(tokens, at + 3 if tokens[at + 2] == ":" else at + 1, constants)
    return fields


def _value(tokens: list[str], index: int, constants: dict[str, str]) -> str | None:
    token = tokens[index]
    if tokens[index + 1 : index + 2] not in ([","], ["}"], [")"]):
        return None
    return token if token.isdecimal() else constants.get(token) or _literal(token)


def _literal(token: str) -> str | None:
    if len(token) < 2 or token[0] not in "\"'`" or (token[0] == "`" and re.search(r"(?<!\\)\$\{", token)):
        return None
    return _unescape(token[1:-1])


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return _ESCAPED.get(escape[3], escape[3]) if escape[3] else chr(int(escape[1] or escape[2], 16))

    return string(_ESCAPE.sub(character, text))
