"""Finds a claim's own words among the JSON strings of a raw transcript, whichever agent wrote it."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from fornax_lsp.board.view import Span
from fornax_verifiers.model.findings import Finding
from fornax_verifiers.redaction import MASK
from fornax_verifiers.text import plain

STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")
WORD = re.compile(r"[A-Za-z0-9]+")
SHIFT = 20  # How far the user's own edits may have moved a record.


class Quoted(NamedTuple):
    """A JSON string in a line."""

    start: int  # After its quotation mark.
    text: str
    is_text: bool  # Its key says so.
    escapes: list[int]  # The characters of `text` that are written as escapes.
    extra: list[int]  # How much longer the written form is before each of them, and in all.


def claim_in_records(lines: list[str], finding: Finding) -> Span | None:
    """In a file with one record a line."""
    expected = finding.origin.line - 1
    if expected >= len(lines) or (not lines[expected] and expected == len(lines) - 1):
        return None  # The editor's copy is older than the claim.
    nearby = range(max(expected - SHIFT, 0), min(expected + SHIFT + 1, len(lines)))
    for number in sorted(nearby, key=lambda number: abs(number - expected)):
        # A record may repeat the words in a thought or a tool's argument, but prose is called text.
        spans = list(_matches(lines[number], number, finding))
        if spans:
            return max(spans, key=lambda match: (match[0], match[1]))[2]
    return None


def claim_in_document(lines: list[str], finding: Finding, earlier: int) -> Span | None:
    """In a single JSON document, after so many claims in the same words."""
    spans = (span for number, line in enumerate(lines) for exact, _, span in _matches(line, number, finding) if exact)
    return next(islice(spans, earlier, None), None)


def _matches(line: str, number: int, finding: Finding) -> Iterator[tuple[bool, bool, Span]]:
    """Each with whether the words stand at the finding's own offset, and whether the string is named as text."""
    words = finding.text.partition(MASK)[0]
    needle = max(WORD.findall(words), key=len, default="")
    for string in _strings(line) if needle in line else ():
        if needle not in (text := string.text):
            continue
        start, end = finding.span
        exact = end <= len(text) and (text.startswith(words, start) or plain(text[start:end]).startswith(words))
        if not exact:
            start = text.find(words) if words else -1
            end = start + len(words)
        if start >= 0:
            first, last = (
                string.start + offset + string.extra[bisect_left(string.escapes, offset)] for offset in (start, end)
            )
            yield exact, string.is_text, Span(number, first, number, last)


@lru_cache(maxsize=64)
def _strings(line: str) -> list[Quoted]:
    """Decoded once, however many claims the line holds."""
    strings = []
    for string in STRING.finditer(line):
        try:
            text = json.loads(string[0], strict=False)
        except ValueError:
            continue
        escapes, extra = [], [0]
        for escape in ESCAPE.finditer(string[0]):
            escapes.append(escape.start() - 1 - extra[-1])
            extra.append(extra[-1] + len(escape[0]) - 1)
        is_text = line[max(string.start() - 12, 0) : string.start()].rstrip(": ").endswith('"text"')
        strings.append(Quoted(string.start() + 1, text, is_text, escapes, extra))
    return strings
