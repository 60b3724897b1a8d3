"""The parts of a pattern.

A part's `steps` give where it can begin if it is to end at one of some positions. `walk` then follows the one path
that the pattern prefers, to collect what it captures.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fornax_verifiers.claims.matcher.positions import Features, Positions
from fornax_verifiers.claims.matcher.steps import EITHER, LOOK, PEEK, REPEAT, STRETCH, TOKEN, Step, starts

UNBOUNDED = 1000


class Mark:
    """The tokens that a named part of a pattern took."""

    __slots__ = ("end", "inner", "name", "start")

    def __init__(self, name: str, start: int, end: int, inner: Sequence[Mark] = ()) -> None:
        self.name, self.start, self.end, self.inner = name, start, end, inner


class Node:
    """By itself, it takes no token and matches everywhere."""

    needs: tuple[Leaf, ...] = ()  # A sentence can match only if it has each of these kinds of token.
    needed = 0  # The same, as their bits.
    steps: Sequence[Step] = ()
    last_steps: Sequence[Step] = ()  # The steps if it may end anywhere, when its optional tail decides nothing.
    opening = 0  # The kinds of which its first token is one, if it takes any.
    may_be_empty = True

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        """Goes from a position that its steps gave to one of `ends`."""
        return at

    def starts(self, ends: int, sentence: Positions) -> int:
        return starts(self.last_steps if ends == sentence.everywhere else self.steps, ends, sentence)

    def can_begin(self, at: int, ends: int, sentence: Positions) -> bool:
        if self.needed & sentence.absent or not (self.may_be_empty or self.opening & sentence.met[at]):
            return False
        return bool(starts(self.last_steps if ends == sentence.everywhere else self.steps, ends, sentence) >> at & 1)


class Leaf(Node):
    """One token with any of these features. If most sentences have one, that tells little."""

    may_be_empty = False

    def __init__(self, kind: int, features: Features, unless: Features, *, is_common: bool) -> None:
        self.kind, self.features, self.unless, self.opening = kind, features, unless, 1 << kind
        self.steps = self.last_steps = [(TOKEN, kind, None)]
        self.needs, self.needed, self.is_common = (self,), self.opening, is_common

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        return at - 1


class Series(Node):
    def __init__(self, parts: Sequence[Node]) -> None:
        self.parts: list[Node] = []
        needs: list[Leaf] = []
        steps: list[Step] = []
        needed = 0
        for part in parts:
            self.parts += part.parts if isinstance(part, Series) else [part]
            if part.last_steps:
                self.last_steps = [*part.last_steps, *steps]
            steps[:0] = part.steps
            if part.needs:
                needs += part.needs
                needed |= part.needed
            if self.may_be_empty:
                self.opening, self.may_be_empty = self.opening | part.opening, part.may_be_empty
        self.needs, self.needed, self.steps = tuple(dict.fromkeys(needs)), needed, steps

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        goals, everywhere = [ends], sentence.everywhere
        for part in self.parts[:0:-1]:
            if steps := part.last_steps if ends == everywhere else part.steps:
                ends = starts(steps, ends, sentence)
            goals.append(ends)
        for part in self.parts:
            at = part.walk(at, goals.pop(), sentence, marks)
        return at


class Choice(Node):
    """The first option that lets the rest of the pattern match."""

    def __init__(self, options: Sequence[Node], leaf_of: Callable[[Features], Leaf]) -> None:
        self._preferred, self._last = options[:-1], options[-1]
        self.steps = [(EITHER, [(option.needed, option.steps) for option in options], self)]
        self.may_be_empty, is_optional = False, False
        for option in options:
            self.opening |= option.opening
            self.may_be_empty |= option.may_be_empty
            is_optional |= not option.last_steps
        self.last_steps = () if is_optional else self.steps
        if all(option.needs for option in options):
            # Whichever option matches, the sentence has one of its needs: so each such pick makes a need.
            each = [_three_of(option.needs) for option in options]
            mixed = (leaf_of(first.union(*others)) for first, *others in zip(*each, strict=True))
            shared = set(options[0].needs).intersection(*[option.needs for option in options[1:]])
            self.needs = tuple(dict.fromkeys([*(leaf for leaf in options[0].needs if leaf in shared), *mixed]))
            for leaf in self.needs:
                self.needed |= leaf.opening

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        for option in self._preferred:
            if option.can_begin(at, ends, sentence):
                return option.walk(at, ends, sentence, marks)
        return self._last.walk(at, ends, sentence, marks)


class Repeat(Node):
    """As many times as the rest of the pattern allows, up to `most`. The part must take a token."""

    def __init__(self, part: Node, most: int) -> None:
        self.part, self.most, self.opening = part, most, part.opening
        self.steps = [(REPEAT, (part.needed, part.steps), most)]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        part = self.part
        if part.needed & sentence.absent or not (part.may_be_empty or part.opening & sentence.met[at]):
            return at
        reach, new = [ends], ends  # The starts for no repetition, for at most one, and so on while they grow.
        while len(reach) < self.most and (new := part.starts(new, sentence) & ~reach[-1]):
            reach.append(reach[-1] | new)
        for left in range(self.most - 1, -1, -1):
            goal = reach[min(left, len(reach) - 1)]
            if not part.can_begin(at, goal, sentence):
                break
            at = part.walk(at, goal, sentence, marks)
        return at


class Stretch(Node):
    """A repetition of one kind of token."""

    def __init__(self, leaf: Leaf, most: int) -> None:
        self.kind, self.most, self.opening = leaf.kind, most, leaf.opening
        self.steps = [(STRETCH, leaf.kind, None if most == UNBOUNDED else most)]

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        if not self.opening & sentence.met[at]:
            return at
        furthest = max((~sentence[self.kind] & (1 << at) - 1).bit_length(), at - self.most)
        ends &= -1 << furthest
        return (ends & -ends).bit_length() - 1


class Look(Node):
    """Takes nothing, and asks for what follows or, if `is_behind`, for the token before."""

    def __init__(self, part: Node, *, is_behind: bool, wanted: bool) -> None:
        self.part, self.is_behind, self.wanted = part, is_behind, wanted
        if wanted:
            self.needs, self.needed = part.needs, part.needed
        operation, what = (PEEK, part.kind) if isinstance(part, Leaf) else (LOOK, part)
        self.steps = self.last_steps = [(operation, what, (is_behind, wanted))]


class Capture(Node):
    def __init__(self, name: str, part: Node) -> None:
        self.name, self.part, self.needs, self.needed = name, part, part.needs, part.needed
        self.steps, self.last_steps = part.steps, part.last_steps
        self.opening, self.may_be_empty = part.opening, part.may_be_empty

    def walk(self, at: int, ends: int, sentence: Positions, marks: list[Mark]) -> int:
        inner: list[Mark] = []
        end = self.part.walk(at, ends, sentence, inner)
        marks.append(Mark(self.name, sentence.size - at, sentence.size - end, inner))
        return end


NOTHING = Node()


def _three_of(needs: tuple[Leaf, ...]) -> tuple[Features, Features, Features]:
    """The two narrowest and the widest. Every pick from the options' needs would be too many to index."""
    if len(needs) == 1:
        return (needs[0].features,) * 3
    ranked = sorted([leaf.features for leaf in needs if not leaf.is_common], key=len) or [needs[0].features]
    return ranked[0], ranked[len(ranked) > 1], ranked[-1]


def find_all(pattern: Node, sentence: Positions) -> list[Mark]:
    """The matches from left to right, each after the one before or, if it has a `[`...`]`, after that part."""
    found: list[Mark] = []
    left = starts(pattern.last_steps, sentence.everywhere, sentence)
    while left:
        at = left.bit_length() - 1
        marks: list[Mark] = []
        start, end = sentence.size - at, sentence.size - pattern.walk(at, sentence.everywhere, sentence, marks)
        found.append(Mark("", start, end, marks))
        for mark in reversed(marks):
            end = mark.start if mark.name == "]" else end
        left &= sentence.everywhere >> max(start + 1, end)
    return found
