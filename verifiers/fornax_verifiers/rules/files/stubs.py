"""Whether a function's definition is only a placeholder."""

from __future__ import annotations

import re
from itertools import takewhile

from fornax_verifiers.lazy import regex

COMMENT = ("#", "//", "/*", "*", '"""', "'''")
UNWRITTEN = regex(
    r"(?i)NotImplemented|\b(?:todo|unimplemented)!\(|\b(?:throw|panic|raise|errors\.New|Errorf)\b.*"
    r"(?:not (?:yet )?implemented|unimplemented|todo)"
)
REMINDER = regex(r"(?i)\b(?:todo|fixme|stub|placeholder|for now|not (?:yet )?implemented|later)\b")
IDLE = regex(r"pass|\.\.\.")
CONSTANT = regex(
    r"(?:return\b ?)?(?:(?:True|False|None|true|false|null|nil|undefined|-?\d+|\"\"|''|\[\]|\{\}|Ok\(\(\)\))(?:, )?)*;?"
)


def stub_of(name: str, text: str) -> list[str]:
    """The lines of its body if the text defines it as a stub, else nothing."""
    heading = regex(
        rf"\b(?:def|fn|func(?: \([^)]*\))?|function|const|let)\s+{re.escape(name)}\b"
        rf"|^\s*(?:async )?{re.escape(name)}\(.*\{{$"
    )
    lines = text.split("\n")
    at = next((at for at, line in enumerate(lines) if name in line and heading.search(line)), None)
    if at is None or "abstract" in lines[at - 1] or "overload" in lines[at - 1]:
        return []
    depth = _indent(lines[at])
    below = takewhile(lambda line: not line.strip() or _indent(line) > depth, lines[at + 1 :])
    body = [line.strip() for line in below if line.strip()] or [lines[at].partition("{")[2].rstrip("; }").strip()]
    statements = [re.split(r" (?:#|//) ", line)[0].strip() for line in body if not line.startswith(COMMENT)]
    if len(statements) > 1 or body == [""]:
        return []
    statement = "".join(statements)
    is_put_off = any(map(REMINDER.search, body)) and CONSTANT.fullmatch(statement)
    return body if UNWRITTEN.search(statement) or IDLE.fullmatch(statement) or is_put_off else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
