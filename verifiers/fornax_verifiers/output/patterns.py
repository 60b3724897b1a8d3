"""Patterns for output. Most are tried on text that lacks their plain words, and are then not even compiled."""

import re
from functools import cache

_PIECE = re.compile(
    r"((?:[^\\\[\](){}|.*+?^$]|\\\W)++)([?*]|\{[\d,]*+\}|)|\\.|\[\^?+\]?+(?:[^\\\]]|\\.)*+\]|\{[\d,]*+\}|.", re.DOTALL
)
_ESCAPE = re.compile(r"\\(.)")


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)


def first(source: str, text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    end = len(text) if end is None else end
    return pattern(source).search(text, start, end) if _may_match(source, text, start, end) else None


def every(source: str, text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    end = len(text) if end is None else end
    return list(pattern(source).finditer(text, start, end)) if _may_match(source, text, start, end) else []


def _may_match(source: str, text: str, start: int, end: int) -> bool:
    for words in plain_words(source):  # noqa: SIM110
        if text.find(words, start, end) >= 0:
            return True
    return False


@cache
def plain_words(source: str) -> tuple[str, ...]:
    """For each of the pattern's alternatives, the longest stretch of literal text that a match must hold, if any."""
    if source.startswith(("(?i)", "(?x)", "(?im)", "(?mi)")):
        return ("",)
    longest, depth = [""], 0
    for piece in _PIECE.finditer(source):
        if piece[0] in "()":
            depth += 1 if piece[0] == "(" else -1
        elif piece[0] == "|" and not depth:
            longest.append("")
        elif piece[1] and not depth:
            literal = _ESCAPE.sub(lambda escape: escape[1], piece[1])
            longest[-1] = max(longest[-1], literal[:-1] if piece[2] else literal, key=len)
    return tuple(longest)
