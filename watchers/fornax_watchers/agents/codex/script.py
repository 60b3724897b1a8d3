"""Codex's code mode: the tool calls in a JavaScript `exec` script, and the results in what it printed.

The script is never evaluated. Only literal arguments, and names bound to a literal string, are understood.
"""

import json
import re
from typing import NamedTuple

from fornax_watchers.adapters.fields import Record, string
from fornax_watchers.agents.codex.output import Result, ended, result_from_object

# An unclosed string or comment runs to the end, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""//[^\n]*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?|`(?:[^`\\]++|\\.)*+`?"""
    r"|[\w$]++|\S",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "0": "\0", "\n": ""}
_RESULT_START = re.compile(r'\{\s{0,8}"(?:chunk_id|exit_code|session_id|output|wall_time_seconds)":')
_STATUS_LABEL = re.compile(r"([A-Za-z_]{2,20}[=: ]{1,3})\$\{[\w\[\]]{1,40}\.exit_code\}")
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
    status_label: str  # What it prints before an exit status, if it does so in just one place: "exit=".
    status_leads: bool  # It prints the status before the output.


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
    outputs, labels = len(re.findall(r"\.output\b(?![.\[])", source)), list(_STATUS_LABEL.finditer(source))
    label = labels[0] if len(labels) == outputs == 1 else None
    leads = bool(label and label.start() < source.index(".output"))
    return Script(calls, outputs, branches, ".session_id" in source, label[1] if label else "", leads)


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


def labelled_results(script: Script, text: str) -> list[Result]:
    """The outputs that a script printed in turn, each before or after its status."""
    if not script.status_label or script.branches:
        return []
    # A status that comes first heads its output, and what else stands on that line is no part of either.
    lead = r"^[^\n]{0,60}?" if script.status_leads else ""
    pieces = re.split(rf"(?m){lead}{re.escape(script.status_label)}(-?\d{{1,10}})[^\w\n]{{0,8}}$\n?", text)
    outputs = pieces[2::2] if script.status_leads else pieces[:-1:2]
    return [ended(output, int(status)) for output, status in zip(outputs, pieces[1::2], strict=True)]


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
