"""A block to sentences."""

from __future__ import annotations

import re

LONGEST = 1500  # Longer runs are data, and are cut so that no reader takes more than linear time.
# A stop inside code, a quotation or a word ends nothing.
SENTENCE = re.compile(
    r'(?=[\s\S])(?:[^.!?`"“。]++|`[^`]{1,400}`|["“][^"“”\n]{1,400}["”]|[.!?]++(?![\s*_)]|$)|[`"“])*+[.!?。]*+'
)


def sentences_in(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = [match.span() for match in SENTENCE.finditer(text, start, end)]
    if end - start <= LONGEST:
        return spans
    return [(at, min(at + LONGEST, last)) for first, last in spans for at in range(first, last, LONGEST)]
