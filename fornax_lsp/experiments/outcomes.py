"""How an experiment can end."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Ending(StrEnum):
    COMPLETED = "completed"
    INCONCLUSIVE = "inconclusive"  # It was tried, and any answer would be a guess.
    BLOCKED = "blocked"  # It is not allowed.
    UNSUPPORTED = "unsupported"  # It cannot be done here.
    FAILED = "failed"  # The machine let it down: a missing tool, a full disk.


class Relation(StrEnum):
    """How the result bears on the hypothesis that the check depends on the reverted files."""

    SUPPORTS = "supports"
    CONTRADICTS = "contradicts"
    NEUTRAL = "neutral"


class Culprit(NamedTuple):
    """A hunk whose undoing flips the result."""

    path: str  # Absolute.
    line: int  # From 1, in today's file.
    end_line: int
    diff: str  # Redacted.


class Outcome(NamedTuple):
    name: Ending
    text: str  # The summary, or the reason why there is none.
    headline: str = ""  # A few words for a lens.
    relation: Relation = Relation.NEUTRAL
    culprits: tuple[Culprit, ...] = ()


class Halt(Exception):
    """Ends an experiment early, from any depth, with an outcome other than an answer."""

    def __init__(self, ending: Ending, reason: str) -> None:
        super().__init__(reason)
        self.outcome = Outcome(ending, reason)


def inconclusive(reason: str) -> Halt:
    return Halt(Ending.INCONCLUSIVE, reason)


def listed(names: list[str], limit: int = 3) -> str:
    """The first few names, for a sentence."""
    rest = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {rest:,} more" if rest > 0 else "")
