"""The parts of a pattern: the steps that each comes to, and the kinds of token that it cannot do without."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import starmap
from operator import and_

from fornax_verifiers.claims.matcher.positions import Features, Positions
from fornax_verifiers.claims.matcher.steps import (
    CLOSE,
    EITHER,
    FLAG,
    LOOK,
    OPEN,
    PEEK,
    REPEAT,
    SHARED,
    STRETCH,
    TOKEN,
    Mark,
    Step,
    Trail,
    starts,
    walk,
)


class Node:
    __slots__ = ("moves", "needed", "needs", "spare", "steps")

    def __init__(
        self, steps: Sequence[Step], moves: Sequence[Step], spare: int, needs: Sequence[Leaf] = (), needed: int = 0
    ) -> None:
        self.steps = steps  # From its end to its start.
        self.moves = moves  # Those of a walk, from its start to its end.
        self.spare = spare  # How many steps its optional tail has. They decide nothing if it may end anywhere.
        self.needs = needs  # A sentence can match only if it has each of these kinds of token.
        self.needed = needed  # The same, as their bits.


class Leaf(Node):
    """One token with any of these features. If most sentences have one, that tells little."""

    __slots__ = ("features", "is_common", "kind", "unless")

    def __init__(self, kind: int, features: Features, unless: Features, *, is_common: bool) -> None:
        self.kind, self.features, self.unless, self.is_common = kind, features, unless, is_common
        self.steps = self.moves = ((TOKEN, kind, None),)
        self.spare, self.needs, self.needed = 0, (self,), 1 << kind


class Look(Node):
    """Takes nothing, and asks for what follows or, if `is_behind`, for the token before."""

    __slots__ = ("is_behind", "part", "wanted")

    def __init__(self, part: Node, *, is_behind: bool, wanted: bool) -> None:
        self.part, self.is_behind, self.wanted = part, is_behind, wanted
        operation, what = (PEEK, part.kind) if isinstance(part, Leaf) else (LOOK, part)
        self.steps, self.moves, self.spare = ((operation, what, (is_behind, wanted)),), (), 0
        self.needs, self.needed = (part.needs, part.needed) if wanted else ((), 0)


def series(parts: Sequence[Node]) -> Node:
    steps: list[Step] = []
    moves: list[Step] = []
    needs: list[Leaf] = []
    spare = needed = 0
    for part in parts:
        steps[:0] = part.steps
        moves += part.moves
        spare = part.spare + spare if part.spare == len(part.steps) else part.spare
        if part.needs:
            needs += part.needs
            needed |= part.needed
    return Node(steps, moves, spare, tuple(dict.fromkeys(needs)), needed)


def choice(options: Sequence[Node], leaf_of: Callable[[Features], Leaf]) -> Node:
    """The first option that lets the rest of the pattern match."""
    steps = ((EITHER, [each for option in options for each in _options_of(option)], False),)
    node = Node(steps, steps, 0)
    has_needs = True
    for option in options:
        node.spare |= option.spare == len(option.steps)
        has_needs &= bool(option.needs)
    if has_needs:
        # Whichever option matches, the sentence has one of its needs: so each such pick makes a need.
        common = reduce(and_, [option.needed for option in options])
        picks = dict.fromkeys(starmap(frozenset().union, zip(*map(_three_of, options), strict=True)))
        needs = [leaf for leaf in options[0].needs if leaf.needed & common] if common else []
        node.needs = tuple(dict.fromkeys([*needs, *map(leaf_of, picks)]))
        for leaf in node.needs:
            node.needed |= leaf.needed
    return node


def repeat(part: Node, most: int) -> Node:
    """As many times as the rest of the pattern allows, up to `most`. To come twice, the part must take a token."""
    step: Step = (REPEAT, part, most)
    if isinstance(part, Leaf):
        step = STRETCH, part.kind, most
    elif most == 1:
        step = EITHER, _options_of(part), True
    return Node((step,), (step,), 1)


def capture(name: str, part: Node) -> Node:
    moves = [(OPEN, name, None), *part.moves, (CLOSE, None, None)]
    return Node(part.steps, moves, part.spare, part.needs, part.needed)


def flag(name: str) -> Node:
    return Node((), ((FLAG, name, None),), 0)


def shared(part: Node) -> Node:
    """A named part is worked out once for all the patterns that ask the same of it, if it is worth remembering."""
    tail, head = part.steps[: part.spare], part.steps[part.spare :]
    if not any(operation in (EITHER, REPEAT) for operation, _, _ in head):
        return part
    return Node((*tail, (SHARED, Node(head, (), 0), None)), part.moves, part.spare, part.needs, part.needed)


def _options_of(part: Node) -> Sequence[Node]:
    """A choice within a choice takes no step of its own."""
    is_a_choice = part.steps is part.moves and part.steps[0][0] == EITHER and not part.steps[0][2]
    return part.steps[0][1] if is_a_choice else (part,)


def _three_of(option: Node) -> tuple[Features, Features, Features]:
    """The two narrowest and the widest. Every pick from the options' needs would be too many to index."""
    if len(needs := option.needs) == 1:
        return (needs[0].features,) * 3
    ranked = sorted([leaf.features for leaf in needs if not leaf.is_common], key=len) or [needs[0].features]
    return ranked[0], ranked[len(ranked) > 1], ranked[-1]


def find_all(pattern: Node, sentence: Positions) -> list[Mark]:
    """The matches from left to right, each after the one before or, if it has a `[`...`]`, after that part."""
    found: list[Mark] = []
    trail: Trail = []
    left = starts(pattern.steps[pattern.spare :], sentence.everywhere, sentence, trail)
    if left and pattern.spare:
        head, trail = trail, []
        starts(pattern.steps[: pattern.spare], sentence.everywhere, sentence, trail)
        trail += head
    while left:
        at = left.bit_length() - 1
        marks: list[Mark] = []
        start, end = sentence.size - at, sentence.size - walk(pattern.moves, trail, at, sentence, marks)
        found.append(Mark("", start, end, marks))
        for mark in marks:
            if mark.name == "]":
                end = mark.start
                break
        left &= sentence.everywhere >> max(start + 1, end)
    return found
