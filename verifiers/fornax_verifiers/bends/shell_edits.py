"""What `sed`, `perl`, a patch or an inline script did to a file, as far as its own words show."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from fornax_verifiers.lazy import regex
from fornax_verifiers.paths import ends_with

Pair = tuple[str, str]  # The text that was there, and the text that took its place.

ADDRESS = r"(?:\d+|\$|/(?:[^/\\\n]|\\.)*+/)"
SED_COMMAND = regex(
    rf"[\s;{{}}]*+(?P<first>{ADDRESS})?(?:,(?P<last>\+?{ADDRESS}))?[\s{{]*+"
    r"(?:s(?P<mark>[^\w\s\\])(?P<old>(?:(?!(?P=mark))[^\\]|\\.)*+)(?P=mark)(?P<new>(?:(?!(?P=mark))[^\\]|\\.)*+)"
    r"(?P=mark)\w*|(?P<verb>[aic])\\?\n?(?P<text>.*)|d)",
    re.DOTALL,
)
LITERAL = r"""[rb]?(?:\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
BINDING = regex(rf"\b(\w+) ?= ?({LITERAL})")
REPLACEMENT = regex(rf"\b(?:replace(?:All)?|re\.sub)\(\s*({LITERAL}|\w+)\s*,\s*({LITERAL}|\w+)")
FILE_NAME = regex(r"""['"]([\w./@-]{1,200}\.[a-zA-Z]{1,5})['"]""")
PATCHED_FILE = regex(r"(?m)^(?:\+\+\+ (?:b/)?|\*\*\* (?:Update|Add) File: )(\S+).*\n")


def pairs_of_a_script(script: tuple[str, ...], path: str, content: str) -> list[Pair]:
    """`content` is the file as last seen, or "". It gives the lines that a command only points to."""
    *words, stdin = script
    program = "".join(words[:1])
    if program in ("sed", "perl"):
        flagged = [word for flag, word in pairwise(words) if re.fullmatch(r"-\w*e|--expression", flag)]
        programs = flagged or [word for word in words[1:] if word and word[0] != "-"][:1]
        return [pair for each in programs for pair in _of_sed(each, content.split("\n"))]
    if program in ("git", "patch", "apply_patch"):
        return list(_of_a_patch(stdin, path))
    return list(_of_inline_code(stdin or words[-1], path)) if program in ("python", "node", "ruby") else []


def _of_sed(program: str, lines: list[str]) -> Iterator[Pair]:
    at = 0
    while command := SED_COMMAND.match(program, at):
        at = command.end()
        addressed = _addressed(command["first"] or "", command["last"] or "", lines)
        if command["mark"]:
            old = _as_text(command["old"])
            new = re.sub(r"\\(.)|&|\$[&1]", partial(_inserted, matched=old), command["new"])
            if old:
                yield old, new
            else:  # It matches the start or the end of each addressed line.
                ends = command["old"] == "$"
                yield addressed, "\n".join(line + new if ends else new + line for line in addressed.split("\n"))
        else:
            text = (command["text"] or "").replace("\\n", "\n")
            verb = command["verb"]
            yield addressed, f"{addressed}\n{text}" if verb == "a" else f"{text}\n{addressed}" if verb == "i" else text


def _inserted(match: re.Match[str], matched: str) -> str:
    escaped = match[1] or "0"
    return (matched if escaped == "0" else "") if escaped.isdigit() else {"n": "\n", "t": "\t"}.get(escaped, escaped)


def _addressed(first: str, last: str, lines: list[str]) -> str:
    start = _line_at(first, lines, 0)
    if start is None:
        return _as_text(first[1:-1]) if first[:1] == "/" else ""
    end = start + int(last) if last[1:].isdigit() and last[0] == "+" else _line_at(last, lines, start + 1)
    return "\n".join(lines[start : (end or start) + 1])


def _line_at(address: str, lines: list[str], start: int) -> int | None:
    if address.isdigit():
        return int(address) - 1 if 0 < int(address) <= len(lines) and any(lines) else None
    wanted = _as_text(address[1:-1])
    if address == "/^$/":
        return next((at for at in range(start, len(lines)) if not lines[at]), len(lines) - 1)
    return next((at for at in range(start, len(lines)) if wanted in lines[at]), None) if wanted else None


def _as_text(pattern: str) -> str:
    """The plain text that a pattern holds. A transcript's pattern is never run, since it could take for ever."""
    bare = re.sub(r"^\^|(?<!\\)\$$|\\b|\\\((?:\\s| )\*\\\)|(?<!\\)\.[*+]\??", "", pattern)
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], re.sub(r"\\s[*+]| \*", " ", bare))


def _of_a_patch(patch: str, path: str) -> Iterator[Pair]:
    _, *sections = PATCHED_FILE.split(patch)
    for name, body in zip(sections[::2], sections[1::2], strict=True):
        for hunk in re.split(r"(?m)^@@.*\n", body) if ends_with(path, name.removeprefix("./")) else ():
            lines = [line for line in hunk.split("\n") if line[:1] in " +-" and not line.startswith("--- ")]
            old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")
            yield old, new


def _of_inline_code(code: str, path: str) -> Iterator[Pair]:
    """Each replacement is taken to be in the file that was named last before it."""
    for call in REPLACEMENT.finditer(code):
        names = FILE_NAME.findall(code, 0, call.start()) or FILE_NAME.findall(code)[:1]
        bound: dict[str, str] = dict(BINDING.findall(code, 0, call.start()))
        old, new = bound.get(call[1]) or str(call[1]), bound.get(call[2]) or str(call[2])
        if names and ends_with(path, names[-1].removeprefix("./")) and old[-1] in "'\"`" and new[-1] in "'\"`":
            yield _as_text(_value(old)) if call[0].startswith("re.") else _value(old), _value(new)


def _value(literal: str) -> str:
    quoted = literal.lstrip("rb")
    width = 3 if quoted[:3] in ('"""', "'''") else 1
    text = quoted[width:-width]
    escapes = {"n": "\n", "t": "\t"}
    return text if literal[0] == "r" else re.sub(r"""\\([nt'"\\])""", lambda each: escapes.get(each[1], each[1]), text)
