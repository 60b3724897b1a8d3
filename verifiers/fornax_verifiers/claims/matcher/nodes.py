"""The parts of a pattern, and how each one matches.

A set of positions in a sentence is one integer, with a bit for each, counted from the sentence's end. So a part is
tried at all positions at once, and nothing backtracks: `starts` gives where a part can begin if it is to end at one of
`ends`, and `walk` then follows the one path that the pattern prefers, to collect what it captures.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

Features = frozenset[str]
Needs = tuple[Features, ...]
UNBOUNDED = 1000


class Mark:
    """The tokens that a named part of a pattern took."""

    __slots__ = ("end", "inner", "name", "start")

    def __init__(self, name: str, start: int, end: int, inner: Sequence[Mark] = ()) -> None:
        self.name, self.start, self.end, self.inner = name, start, end, inner


class Positions(dict["Leaf", int]):
    """Where each kind of token ends in one sentence."""

    def __init__(self, tokens: Sequence[Iterable[str]]) -> None:
        self.size, self.everywhere = len(tokens), (2 << len(tokens)) - 1
        self.known: dict[tuple[Node, int], int] = {}
        self._of_feature: dict[str, int] = {}
        where, bit = self._of_feature, 1
        for features in reversed(tokens):
            for feature in features:
                where[feature] = where[feature] | bit if feature in where else bit
            bit <<= 1
        self.present = frozenset(where)

    def __missing__(self, leaf: Leaf) -> int:
        found = 0
        for feature in leaf.features & self.present:
            found |= self._of_feature[feature]
        self[leaf] = found = found & ~self[leaf.unless] if found and leaf.unless else found
        return found


class Node:
    """By itself, it takes no token and matches everywhere."""

    needs: Needs = ()  # A sentence can match only if it has a feature from each of these.
    is_optional = True  # It matches at every position, if only by taking nothing.

    def starts(self, ends: int, sentence: Positions) -> int:
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        """Goes from a position that `starts` gave to one of `ends`."""
        return at


class Leaf(Node):
    """One token with any of these features. If nearly every sentence has one, that tells nothing."""

    is_optional = False

    def __init__(self, features: Features, unless: Leaf | None = None, *, is_common: bool = False) -> None:
        self.features, self.unless = features, unless
        self.needs = () if is_common else (features,)

    def starts(self, ends: int, sentence: Positions) -> int:
        return (ends & sentence[self]) << 1

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        return at - 1


class Series(Node):
    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts, self._backwards = parts, [part for part in reversed(parts) if not is_a_flag(part)]
        self.needs = tuple({features: None for part in parts for features in part.needs})
        optional = next((at for at, part in enumerate(self._backwards) if not part.is_optional), None)
        self.is_optional = optional is None
        self._required = self._backwards[optional or 0 :]

    def starts(self, ends: int, sentence: Positions) -> int:
        for features in self.needs:
            if features.isdisjoint(sentence.present):
                return 0
        for part in self._required if ends == sentence.everywhere else self._backwards:
            if not (ends := part.starts(ends, sentence)):
                break
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        goals = [ends]
        for part in self.parts[:0:-1]:
            goals.append(
                ends := ends if part.is_optional and ends == sentence.everywhere else part.starts(ends, sentence)
            )
        for part in self.parts:
            at = part.walk(at, goals.pop(), sentence, marks)
        return at


class Choice(Node):
    """The first option that lets the rest of the pattern match."""

    def __init__(self, options: Sequence[Node]) -> None:
        self.options = options
        self.is_optional = any(option.is_optional for option in options)
        each = [option.needs for option in options]
        if all(each):
            shared = set(each[0]).intersection(*each[1:])
            ranked = [sorted(needs, key=len) for needs in each]
            mixed = (frozenset[str]().union(*[needs[rank] for needs in ranked]) for rank in (0, -1))
            self.needs = tuple(dict.fromkeys([*(features for features in each[0] if features in shared), *mixed]))

    def starts(self, ends: int, sentence: Positions) -> int:
        for features in self.needs:
            if features.isdisjoint(sentence.present):
                return 0
        found = 0
        for option in self.options:
            found |= option.starts(ends, sentence)
        return found

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        for option in self.options[:-1]:
            if option.starts(ends, sentence) >> at & 1:
                return option.walk(at, ends, sentence, marks)
        return self.options[-1].walk(at, ends, sentence, marks)


class Repeat(Node):
    """As many times as the rest of the pattern allows, up to `most`. The part must take a token."""

    def __init__(self, part: Node, most: int) -> None:
        self.part, self.most = part, most

    def starts(self, ends: int, sentence: Positions) -> int:
        new, left = ends, self.most
        while left and (new := self.part.starts(new, sentence) & ~ends):
            ends |= new
            left -= 1
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        reach, new = [ends], ends  # The starts for no repetition, for at most one, and so on while they grow.
        while len(reach) < self.most and (new := self.part.starts(new, sentence) & ~reach[-1]):
            reach.append(reach[-1] | new)
        for left in range(self.most - 1, -1, -1):
            goal = reach[min(left, len(reach) - 1)]
            if not self.part.starts(goal, sentence) >> at & 1:
                break
            at = self.part.walk(at, goal, sentence, marks)
        return at


class Stretch(Node):
    """A repetition of one kind of token, which the carry of an addition runs through in one step."""

    def __init__(self, leaf: Leaf, most: int) -> None:
        self.leaf, self.most = leaf, most

    def starts(self, ends: int, sentence: Positions) -> int:
        tokens = sentence[self.leaf]
        if self.most == UNBOUNDED:
            return ((ends & tokens) + tokens ^ tokens) | ends
        new, left = ends, self.most
        while left and (new := (new & tokens) << 1 & ~ends):
            ends |= new
            left -= 1
        return ends

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        furthest = max((~sentence[self.leaf] & (1 << at) - 1).bit_length(), at - self.most)
        ends &= -1 << furthest
        return (ends & -ends).bit_length() - 1


class Look(Node):
    """Takes nothing, and asks for what follows or, if `is_behind`, for the token before."""

    is_optional = False

    def __init__(self, part: Node, *, is_behind: bool, wanted: bool) -> None:
        self.part, self.is_behind, self.wanted = part, is_behind, wanted
        self.needs = part.needs if wanted else ()

    def starts(self, ends: int, sentence: Positions) -> int:
        found = self.part.starts(sentence.everywhere, sentence) >> self.is_behind
        return ends & found if self.wanted else ends & ~found


class Capture(Node):
    def __init__(self, name: str, part: Node) -> None:
        self.name, self.part, self.needs, self.is_optional = name, part, part.needs, part.is_optional
        self.starts = part.starts  # type: ignore[method-assign]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        inner: list[Mark] = []
        end = self.part.walk(at, ends, sentence, inner)
        marks.append(Mark(self.name, sentence.size - at, sentence.size - end, inner))
        return end


class Shared(Node):
    """A part that several patterns use, and that is worked out once for each sentence."""

    def __init__(self, part: Node) -> None:
        self.part, self.needs, self.is_optional = part, part.needs, part.is_optional
        self.walk = part.walk  # type: ignore[method-assign]

    def starts(self, ends: int, sentence: Positions) -> int:
        found = sentence.known.get((self, ends))
        if found is None:
            found = sentence.known[self, ends] = self.part.starts(ends, sentence)
        return found


NOTHING = Node()


def is_a_flag(node: Node) -> bool:
    return isinstance(node, Capture) and node.part is NOTHING


def find_all(pattern: Node, sentence: Positions) -> list[Mark]:
    """The matches from left to right, each after the one before or, if it has a `[`...`]`, after that part."""
    found: list[Mark] = []
    starts = pattern.starts(sentence.everywhere, sentence)
    while starts:
        at, marks = starts.bit_length() - 1, list[Mark]()
        start, end = sentence.size - at, sentence.size - pattern.walk(at, sentence.everywhere, sentence, marks)
        found.append(Mark("", start, end, marks))
        starts &= sentence.everywhere >> max(start + 1, next((mark.start for mark in marks if mark.name == "]"), end))
    return found
