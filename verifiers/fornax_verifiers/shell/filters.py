"""Which lines a `grep` lets through, as far as plain words in its pattern show. The pattern itself is never run."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

SEARCHES = frozenset({"grep", "egrep", "rg", "findstr"})
VALUED = frozenset("-A -B -C -m -g -t --max-count --context --after-context --before-context --color".split())
GROUP = re.compile(r"\(([^()]*)\)")
WILDCARD = re.compile(r"\.[*+]|\\s[*+]?| [*+]|(?:\[0-9\]|\\d)[*+]?")
SPECIAL = re.compile(r"(?<!\\)[\[\]{}*+?()$]|\\[a-zA-Z]")
MOST_WAYS = 64


class Filter(NamedTuple):
    ways: tuple[str, ...]  # The alternatives of its pattern.
    inverted: bool = False
    ignores_case: bool = False

    def passes(self, line: str) -> bool:
        """True only if the line surely gets through."""
        hits = [_matches(way, line.lower() if self.ignores_case else line) for way in self.ways]
        return all(hit is False for hit in hits) if self.inverted else any(hits)

    def may_pass(self, line: str) -> bool:
        hits = [_matches(way, line.lower() if self.ignores_case else line) for way in self.ways]
        return not any(hits) if self.inverted else any(hit is not False for hit in hits)


def read_filter(words: list[str], *, counted_none: bool = False) -> Filter | None:
    """None if it prints something else than whole lines, such as their number, unless that was 0."""
    flags, patterns, operands = "", list[str](), list[str]()
    rest = iter(words[1:])
    for word in rest:
        if word in ("-e", "--regexp"):
            patterns.append(next(rest, ""))
        elif word in VALUED:
            next(rest, "")
        elif word.startswith("--"):
            flags += {"--invert-match": "v", "--ignore-case": "i", "--count": "c", "--quiet": "q"}.get(word, "")
        elif word[:1] == "-" and word[1:].isalnum():
            flags += word[1:]
        else:
            operands.append(word)
    patterns = patterns or operands[:1]
    if not patterns or not {"o", "q", "l"}.isdisjoint(flags) or ("c" in flags and not counted_none):
        return None
    is_extended = "E" in flags or "P" in flags or words[0] in ("egrep", "rg")
    ways = [way for each in patterns for way in (_ways(each) if is_extended else each.split("\\|"))]
    return Filter(tuple(way.lower() if "i" in flags else way for way in ways), "v" in flags, "i" in flags)


def _ways(pattern: str) -> list[str]:
    """`^(error|warning)` is `^error` and `^warning`."""
    ways = [pattern[:500]]
    while len(ways) < MOST_WAYS and (at := next((at for at, way in enumerate(ways) if GROUP.search(way)), -1)) >= 0:
        before, choices, after = GROUP.split(ways[at], maxsplit=1)
        ways[at : at + 1] = [before + choice + after for choice in choices.split("|")]
    return list(dict.fromkeys(piece for way in ways for piece in way.split("|")))


def _matches(way: str, line: str) -> bool | None:
    """None if it takes more than plain words and wildcards to tell."""
    if (pieces := _plain_pieces(way)) is None:
        return None
    at = 0
    for index, piece in enumerate(pieces):
        found = line.find(piece, at)
        if found < 0 or (found and not index and way[:1] == "^"):
            return False
        at = found + len(piece)
    return True


@lru_cache(maxsize=256)
def _plain_pieces(way: str) -> list[str] | None:
    pieces = WILDCARD.split(way.removeprefix("^"))
    return None if any(map(SPECIAL.search, pieces)) else [each.replace("\\", "") for each in pieces]
