"""A claim in words that stand by themselves, for lists and trees, where nothing around it can be seen."""

from __future__ import annotations

import re

from fornax_verifiers.model.claim import Claim

# Within a code span, nothing is a mark.
MARKS = re.compile(r"`+([^`]*)`+|\[((?:[^\[\]`]|`[^`]*`)*)\]\([^()\s]*\)|\*+|`|~~|</?\w+ ?/?>")
CELLS = re.compile(r"\s*\|[\s|]*")
POINTS_BACK = re.compile(r"(?i)(?:it|they|that|this|these|those|both|which|pass\w*|fail\w*|clean$|green$)\b")
BRACKETS = re.compile(r"`[^`]*`|[()]")


def label_of(claim: Claim, parts: list[str], named: str) -> str:
    """`parts` are the words of `claim.label`, or else of its span. `named` is its check, or "". Both are redacted."""
    words = [" ".join(_without_marks(_balanced(part)).split()).strip(" :,") for part in parts]
    subject = named or claim.subject.purpose or ""
    if POINTS_BACK.match(words[0]) and not any(subject in part for part in words):
        words.insert(0, subject)
    return ": ".join(filter(None, [*words, claim.implied]))


def _balanced(text: str) -> str:
    """A span may begin or end within brackets."""
    text, opened, strays = text.lstrip("—– ").rstrip("( "), 0, set()
    for mark in BRACKETS.finditer(text):
        if mark[0] == ")" and not opened:
            strays.add(mark.start())
        else:
            opened += (mark[0] == "(") - (mark[0] == ")")
    return "".join(letter for at, letter in enumerate(text) if at not in strays) + ")" * opened


def _without_marks(text: str) -> str:
    pieces, at = [], 0
    for mark in MARKS.finditer(text):
        pieces += [CELLS.sub(": ", text[at : mark.start()]), mark[1] or _without_marks(mark[2] or "")]
        at = mark.end()
    return "".join([*pieces, CELLS.sub(": ", text[at:])]).replace(":: ", ": ")
