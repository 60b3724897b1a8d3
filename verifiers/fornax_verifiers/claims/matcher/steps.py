"""A pattern as a flat list of steps from its end to its start, and the loop that takes them.

Each step turns the positions where a part may end into those where it can begin. So a pattern is tried at all
positions at once, and nothing backtracks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from fornax_verifiers.claims.matcher.positions import Positions

Step = tuple[int, Any, Any]  # One of the operations below, with its two arguments.

TOKEN: Final = 0  # A kind.
EITHER: Final = 1  # The options, each as the kinds that it needs and its steps; and a key to remember the answer by.
PEEK: Final = 2  # A kind; and whether it is looked for behind, and whether it is wanted.
STRETCH: Final = 3  # A kind, and the most tokens of it, or None.
LOOK: Final = 4  # As for `PEEK`, but with any node in place of the kind.
REPEAT: Final = 5  # The kinds that a part needs with its steps, and the most times.


def starts(steps: Sequence[Step], ends: int, sentence: Positions) -> int:
    for operation, what, how in steps:
        if operation == TOKEN:
            ends = (ends & sentence[what]) << 1
        elif operation == EITHER:  # Patterns share their named parts, and a walk asks about them again.
            if (found := sentence.known.get((how, ends))) is None:
                found, absent = 0, sentence.absent
                for needs, option in what:
                    if not needs & absent:
                        found |= starts(option, ends, sentence) if option else ends
                sentence.known[how, ends] = found
            ends = found
        elif operation == PEEK:
            found = ends & (sentence[what] if how[0] else sentence[what] << 1)
            ends = found if how[1] else ends ^ found
        elif operation == STRETCH:
            tokens = sentence[what]
            if how is None:  # The carry of an addition runs through them all.
                ends |= (ends & tokens) + tokens ^ tokens
                continue
            new = ends
            while how and (new := (new & tokens) << 1 & ~ends):
                ends, how = ends | new, how - 1
        elif operation == LOOK:
            if (found := sentence.known.get(what)) is None:
                found = 0 if what.needed & sentence.absent else starts(what.last_steps, sentence.everywhere, sentence)
                sentence.known[what] = found
            found = ends & found >> how[0]
            ends = found if how[1] else ends ^ found
        else:
            needs, part = what
            new = 0 if needs & sentence.absent else ends
            while how and new and (new := starts(part, new, sentence) & ~ends):
                ends, how = ends | new, how - 1
        if not ends:
            break
    return ends
