"""A pattern as flat lists of steps, and the two loops that take them.

`starts` goes from a pattern's end to its start. Each step turns the positions where a part may end into those where it
can begin, so the pattern is tried at all positions at once, and nothing backtracks. It leaves a trail of what it found.
`walk` follows that trail forwards, along the one path that the pattern prefers, to collect what it captures.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from fornax_verifiers.claims.matcher.positions import DIGITS, Positions

Step = tuple[int, Any, Any]  # One of the operations below, with its two arguments.
# An entry for each step that leaves a choice, the first of the pattern last. Of a stretch, its ends; of options, where
# each can begin, with its moves and its own trail; of a repetition, where it can begin and how far each time reaches.
Trail = list[Any]

TOKEN: Final = 0  # A kind.
PEEK: Final = 1  # A kind; and whether it is looked for behind, and whether it is wanted.
STRETCH: Final = 2  # A kind, and the most tokens of it.
EITHER: Final = 3  # The options, and whether none of them will do too.
LOOK: Final = 4  # As for `PEEK`, but with any node in place of the kind.
REPEAT: Final = 5  # A node, and the most times.
SHARED: Final = 6  # A node that several patterns may ask about.
# Only a walk takes these.
FLAG: Final = 7  # Its name.
OPEN: Final = 8  # The name of a capture.
CLOSE: Final = 9

UNBOUNDED: Final = 1000


class Mark:
    """The tokens that a named part of a pattern took."""

    __slots__ = ("end", "inner", "name", "start")

    def __init__(self, name: str, start: int, end: int, inner: Sequence[Mark] = ()) -> None:
        """`inner` are all the marks within it, at any depth."""
        self.name = name
        self.start = start
        self.end = end
        self.inner = inner


def starts(steps: Sequence[Step], ends: int, sentence: Positions, trail: Trail) -> int:
    known = sentence.known
    found: Any
    inner: Trail
    for operation, what, how in steps:
        if operation <= STRETCH:
            if (tokens := known.get(what)) is None:
                column = sentence.table[what >> 3 :: sentence.width]
                tokens = known[what] = int(column.translate(DIGITS[what & 7]), 2)
            if operation == TOKEN:
                ends = (ends & tokens) << 1
            elif operation == PEEK:
                found = ends & (tokens if how[0] else tokens << 1)
                ends = found if how[1] else ends ^ found
            else:
                trail.append(ends)
                if how == UNBOUNDED:  # The carry of an addition runs through them all.
                    ends |= (ends & tokens) + tokens ^ tokens
                    continue
                new = ends
                while how and (new := (new & tokens) << 1 & ~ends):
                    ends |= new
                    how -= 1
        elif operation == EITHER:
            found, absent, ways = ends if how else 0, sentence.absent, []
            for option in what:
                if not option.needed & absent and (begins := starts(option.steps, ends, sentence, inner := [])):
                    found |= begins
                    ways.append((begins, option.moves, inner))
            trail.append(ways)
            ends = found
        elif operation == LOOK:
            if (found := known.get(what)) is None:
                found = 0 if what.needed & sentence.absent else sentence.everywhere
                found = known[what] = found and starts(what.steps[what.spare :], found, sentence, [])
            found = ends & found >> how[0]
            ends = found if how[1] else ends ^ found
        elif operation == REPEAT:
            if what.needed & sentence.absent:
                trail.append((0, None))
                continue
            reach, begins, new = [ends], 0, ends  # It reaches with no repetition, with at most one, and so on.
            while how and new:
                begins |= (new := starts(what.steps, new, sentence, []))
                if new := new & ~ends:
                    reach.append(ends := ends | new)
                how -= 1
            trail.append((begins, reach))
        else:
            if (answer := known.get(key := (what, ends))) is None:
                answer = known[key] = starts(what.steps, ends, sentence, inner := []), inner
            ends, inner = answer
            trail += inner
        if not ends:
            break
    return ends


def walk(moves: Sequence[Step], trail: Trail, at: int, sentence: Positions, marks: list[Mark]) -> int:
    """Goes from a position that `starts` gave to one of its ends. Each mark comes before those within it."""
    entry = len(trail)
    opened: list[int] = []
    for operation, what, how in moves:
        if operation == TOKEN:
            at -= 1
        elif operation == EITHER:
            entry -= 1
            for begins, option, inner in trail[entry]:
                if begins >> at & 1:
                    at = walk(option, inner, at, sentence, marks)
                    break
        elif operation == STRETCH:
            entry -= 1
            if at and (tokens := sentence.known[what]) >> at - 1 & 1:
                ends = trail[entry] & -1 << max((~tokens & (1 << at) - 1).bit_length(), at - how)
                at = (ends & -ends).bit_length() - 1
        elif operation == REPEAT:
            entry -= 1
            # Each time, it must end where the repetitions that are left can reach the rest of the pattern.
            (begins, reach), ends = trail[entry], 0
            while how and begins >> at & 1:
                how -= 1
                if ends != (ends := reach[min(how, len(reach) - 1)]):
                    begins = starts(what.steps, ends, sentence, inner := [])
                if begins >> at & 1:
                    at = walk(what.moves, inner, at, sentence, marks)
        elif operation == CLOSE:
            mark = marks[first := opened.pop()]
            mark.end, mark.inner = sentence.size - at, marks[first + 1 :]
        else:
            if operation == OPEN:
                opened.append(len(marks))
            marks.append(Mark(what, sentence.size - at, sentence.size - at))
    return at
