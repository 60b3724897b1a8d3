"""Searches with the patterns for output, guided by the plain words that a match must hold.

`re` tries a pattern that starts with `^` at every character, and is slow to compile one. Here it is tried only on the
lines that hold its words, and where there are none it is not even compiled.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_LITERAL = r"((?:[^\\\[\](){}|.*+?^$]|\\\W)++)([?*]|\{[\d,]*+\}|)"
_PIECE = re.compile(_LITERAL + r"|\\.|\[\^?+\]?+(?:[^\\\]]|\\.)*+\]|\{[\d,]*+\}|.", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)")
_MAY_MATCH_A_NEWLINE = re.compile(r"\[\^(?!.*\\[ns])|(?!\[\^).*(?:\\[nsWDx0]|\n)", re.DOTALL)
_SHORTEST_GUIDE = 3  # Shorter words stand on too many lines.


class Guide(NamedTuple):
    words: tuple[str, ...]  # Every match holds one of them.
    on_first_line: bool  # And it starts at the start of a line, which holds that one.


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)


def first(source: str, text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    return next(_matches(source, text, start, len(text) if end is None else end), None)


def every(source: str, text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    return list(_matches(source, text, start, len(text) if end is None else end))


def _matches(source: str, text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    words, on_first_line = guide(source)
    if on_first_line:
        lines = [line for each in words for line in _lines_with(each, text, start, end)]
        return _at(lines, pattern(source), text, end) if lines else iter(())
    for each in words:
        if text.find(each, start, end) >= 0:
            return pattern(source).finditer(text, start, end)
    return iter(())


def _lines_with(words: str, text: str, start: int, end: int) -> Iterator[int]:
    at = text.find(words, start, end)
    while at >= 0:
        yield text.rfind("\n", start, at) + 1 or start
        following = text.find("\n", at, end)
        at = text.find(words, following, end) if following >= 0 else -1


def _at(starts: list[int], compiled: re.Pattern[str], text: str, end: int) -> Iterator[re.Match[str]]:
    reached = 0
    for start in sorted(starts):
        if start >= reached and (match := compiled.match(text, start, end)):
            reached = match.end()
            yield match


@cache
def guide(source: str) -> Guide:
    """From each of the pattern's alternatives, its longest stretch of literal text outside any group."""
    if re.match(r"\(\?[aimsx]+\)", source):
        return Guide(("",), False)
    words, placed = [""], [False]
    depth, on_first_line = 0, source[:1] == "^"
    for piece in _PIECE.finditer(source):
        text = piece[0]
        if text in "()":
            depth += 1 if text == "(" else -1
        elif text == "|" and not depth:
            words, placed, on_first_line = [*words, ""], [*placed, False], source.startswith("^", piece.end())
        elif _MAY_MATCH_A_NEWLINE.match(text):
            on_first_line = False
        elif piece[1] and not depth:
            literal = _ESCAPE.sub(lambda escape: escape[1], piece[1])
            literal = literal[:-1] if piece[2] else literal
            if len(literal) > len(words[-1]):
                words[-1], placed[-1] = literal, on_first_line and len(literal) >= _SHORTEST_GUIDE
    return Guide(tuple(words), all(placed))
