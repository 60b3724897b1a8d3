"""The parts of a pattern, and how each one matches.

A set of positions in a sentence is one integer, with a bit for each. So a part is tried at all positions at once, and
nothing backtracks: `starts` gives where a part can begin if it is to end at one of `ends`, and `walk` then follows
the one path that the pattern prefers, to collect what it captures.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

Features = frozenset[str]
MOST_NEEDS = 3


class Mark(NamedTuple):
    """What a named part of a pattern took."""

    name: str
    start: int
    end: int
    inner: Sequence[Mark] = ()


class Positions(dict["Leaf", int]):
    """Where each kind of token stands in one sentence."""

    def __init__(self, tokens: Sequence[Iterable[str]]) -> None:
        self.everywhere = (2 << len(tokens)) - 1
        self.known: dict[tuple[Node, int], int] = {}
        self.of_feature: dict[str, int] = {}
        where, bit = self.of_feature, 1
        for features in tokens:
            for feature in features:
                where[feature] = where.get(feature, 0) | bit
            bit <<= 1
        self._present = frozenset(where)

    def __missing__(self, leaf: Leaf) -> int:
        found = 0
        for feature in leaf.features & self._present:
            found |= self.of_feature[feature]
        self[leaf] = found = found & ~self[leaf.unless] if found and leaf.unless else found
        return found


class Node:
    """By itself, it matches nothing at all, everywhere."""

    def starts(self, ends: int, sentence: Positions) -> int:
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        """Goes from a position that `starts` gave to one of `ends`."""
        return at

    def needs(self, common: Features) -> list[Features]:
        """A sentence can match only if it has a feature from each of these."""
        return []


class Leaf(Node):
    """One token with any of these features."""

    def __init__(self, features: Features, unless: Leaf | None = None) -> None:
        self.features, self.unless = features, unless

    def starts(self, ends: int, sentence: Positions) -> int:
        return ends >> 1 & sentence[self]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        return at + 1

    def needs(self, common: Features) -> list[Features]:
        return [self.features] if common.isdisjoint(self.features) else []


class Series(Node):
    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts, self._backwards = parts, parts[::-1]

    def starts(self, ends: int, sentence: Positions) -> int:
        for part in self._backwards:
            if not (ends := part.starts(ends, sentence)):
                break
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        goals = [ends]
        for part in self._backwards[:-1]:
            goals.append(part.starts(goals[-1], sentence))
        for part in self.parts:
            at = part.walk(at, goals.pop(), sentence, marks)
        return at

    def needs(self, common: Features) -> list[Features]:
        return [features for part in self.parts for features in part.needs(common)]


class Choice(Node):
    """The first option that lets the rest of the pattern match."""

    def __init__(self, options: Sequence[Node]) -> None:
        self.options = options

    def starts(self, ends: int, sentence: Positions) -> int:
        found = 0
        for option in self.options:
            found |= option.starts(ends, sentence)
        return found

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        for option in self.options:
            if option.starts(ends, sentence) >> at & 1:
                break
        return option.walk(at, ends, sentence, marks)

    def needs(self, common: Features) -> list[Features]:
        each = [option.needs(common) for option in reversed(self.options)]
        if not all(each):
            return []
        ranks = range(min(MOST_NEEDS, max(map(len, each))))
        return [frozenset[str]().union(*[needs[rank % len(needs)] for needs in each]) for rank in ranks]


class Repeat(Node):
    """As many times as the rest of the pattern allows, up to `most`. The part must take a token."""

    def __init__(self, part: Node, most: int) -> None:
        self.part, self.most = part, most

    def starts(self, ends: int, sentence: Positions) -> int:
        return self._reach(ends, sentence)[-1]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        reach = self._reach(ends, sentence)
        for left in range(self.most - 1, -1, -1):
            goal = reach[min(left, len(reach) - 1)]
            if not self.part.starts(goal, sentence) >> at & 1:
                break
            at = self.part.walk(at, goal, sentence, marks)
        return at

    def _reach(self, ends: int, sentence: Positions) -> list[int]:
        """The starts for at most no repetition, at most one, and so on while they grow."""
        reach, new = [ends], ends
        while len(reach) <= self.most and (new := self.part.starts(new, sentence) & ~ends):
            reach.append(ends := ends | new)
        return reach


class Ahead(Node):
    def __init__(self, part: Node, *, wanted: bool) -> None:
        self.part, self.wanted = part, wanted

    def starts(self, ends: int, sentence: Positions) -> int:
        found = self.part.starts(sentence.everywhere, sentence)
        return ends & found if self.wanted else ends & ~found

    def needs(self, common: Features) -> list[Features]:
        return self.part.needs(common) if self.wanted else []


class Behind(Ahead):
    """Looks at the token before."""

    def starts(self, ends: int, sentence: Positions) -> int:
        found = self.part.starts(sentence.everywhere, sentence) << 1
        return ends & found if self.wanted else ends & ~found


class Capture(Node):
    def __init__(self, name: str, part: Node) -> None:
        self.name, self.part = name, part
        self.starts = part.starts  # type: ignore[method-assign]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        inner: list[Mark] = []
        end = self.part.walk(at, ends, sentence, inner)
        marks.append(Mark(self.name, at, end, inner))
        return end

    def needs(self, common: Features) -> list[Features]:
        return self.part.needs(common)


class Shared(Node):
    """A part that several patterns use, and that is worked out once for each sentence."""

    def __init__(self, part: Node, common: Features) -> None:
        self.part, self._common = part, common
        self.walk = part.walk  # type: ignore[method-assign]

    def starts(self, ends: int, sentence: Positions) -> int:
        found = sentence.known.get((self, ends))
        if found is None:
            found = sentence.known[self, ends] = self.part.starts(ends, sentence)
        return found

    def needs(self, common: Features) -> list[Features]:
        return self._needs

    @cached_property
    def _needs(self) -> list[Features]:
        return self.part.needs(self._common)


def find_all(pattern: Node, sentence: Positions) -> list[Mark]:
    """The matches from left to right, each after the one before or, if it has a `[`...`]`, after that part."""
    found: list[Mark] = []
    starts = pattern.starts(sentence.everywhere, sentence)
    while starts:
        at, marks = (starts & -starts).bit_length() - 1, list[Mark]()
        end = pattern.walk(at, sentence.everywhere, sentence, marks)
        found.append(Mark("", at, end, marks))
        starts &= -1 << max(at + 1, next((mark.start for mark in marks if mark.name == "]"), end))
    return found
