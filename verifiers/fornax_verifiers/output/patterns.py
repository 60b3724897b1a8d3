"""Searches with the patterns for output. Each is compiled when it is first needed, since most never are."""

import re
import sys
from functools import cache


@cache
def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)


def first(source: str, text: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    return pattern(source).search(text, start, sys.maxsize if end is None else end)


def every(source: str, text: str, start: int = 0, end: int | None = None) -> list[re.Match[str]]:
    return list(pattern(source).finditer(text, start, sys.maxsize if end is None else end))
