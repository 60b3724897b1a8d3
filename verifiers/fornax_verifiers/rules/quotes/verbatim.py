"""Finds a quotation in a text. Spacing, case and the kind of quotation mark may differ, and an ellipsis skips words.

It is matched word by word, since compiling a pattern for each quotation would cost far more than the search.
"""

from __future__ import annotations

import re

QUOTATION_MARKS = "'\"`‘’“”"
WORD = re.compile(rf"[^\s{QUOTATION_MARKS}]+")
BETWEEN_WORDS = re.compile(rf"[\s{QUOTATION_MARKS}]{{1,40}}")
GOES_ON = re.compile(r"\w|[.,]\d")
LONGEST_SKIP = 200
MOST_TRIES = 2000

Pieces = list[list[str]]  # The words between its ellipses, in lower case.


def pieces_of(quote: str) -> Pieces:
    parts = quote.lower().strip().rstrip(".,").replace("...", "…").split("…")
    return [words for part in parts if (words := WORD.findall(part))]


def find_quote(pieces: Pieces, lowered: str) -> tuple[int, int] | None:
    first, start = pieces[0][0].rstrip(":") or ":", -1
    for _ in range(MOST_TRIES):
        start = lowered.find(first, start + 1)
        if start < 0:
            break
        within_a_word = start and (lowered[start - 1].isalnum() or lowered[start - 1] == "_")
        if not within_a_word and (end := _end(pieces, lowered, start)):
            return start, end
    return None


def _end(pieces: Pieces, text: str, at: int) -> int:
    """Where the quotation ends if it starts there, or 0. After an ellipsis it goes on at the first place that fits."""
    for words in pieces:
        places = [at] if words is pieces[0] else _places(words[0].rstrip(":"), text, at)
        ends = (end for place in places if (end := _end_of_words(words, text, place)))
        is_open = words is pieces[-1] and words[-1][-1].isalnum()
        if not (at := next((end for end in ends if not (is_open and GOES_ON.match(text, end))), 0)):
            break
    return at


def _places(word: str, text: str, start: int) -> list[int]:
    line = text[start : start + LONGEST_SKIP + len(word)].partition("\n")[0]
    return [start + at for at in range(len(line)) if line.startswith(word, at)] if word in line else []


def _end_of_words(words: list[str], text: str, at: int) -> int:
    for index, word in enumerate(words):
        if index:
            if not (gap := BETWEEN_WORDS.match(text, at)):
                return 0
            at = gap.end()
        if text.startswith(word, at):
            at += len(word)
        elif word[-1] == ":" and text.startswith(word[:-1] + '":', at):  # A key in JSON.
            at += len(word) + 1
        else:
            return 0
    return at
