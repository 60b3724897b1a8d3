"""The parts that words play in a claim."""

from __future__ import annotations

from typing import ClassVar


class Tag:
    """No Enum, whose members take five times as long to look up in Python 3.11: the readers do little else."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"Tag.{self.name}"

    WORD: ClassVar[Tag]
    NUMBER: ClassVar[Tag]
    RATIO: ClassVar[Tag]
    PERCENT: ClassVar[Tag]
    CODE: ClassVar[Tag]  # A code span that is none of the next four.
    COMMAND: ClassVar[Tag]
    PATH: ClassVar[Tag]
    TEST_NAME: ClassVar[Tag]
    HASH: ClassVar[Tag]
    QUOTE: ClassVar[Tag]
    LINK: ClassVar[Tag]
    STOP: ClassVar[Tag]  # Ends a sentence.
    BREAK: ClassVar[Tag]  # Starts a clause with a mood of its own.
    LABEL: ClassVar[Tag]  # Stands between a label and what is said of it.
    JOIN: ClassVar[Tag]
    CLOSE: ClassVar[Tag]
    CHECK: ClassVar[Tag]  # A noun for a check.
    TOOL: ClassVar[Tag]
    RUN: ClassVar[Tag]  # A noun that may follow one: "the test run".
    GROUP: ClassVar[Tag]
    PROBLEM: ClassVar[Tag]
    WARNING: ClassVar[Tag]
    SKIP: ClassVar[Tag]
    GOOD: ClassVar[Tag]
    FINE: ClassVar[Tag]  # Good news, but said of many things besides checks.
    BAD: ClassVar[Tag]
    TICK: ClassVar[Tag]
    CROSS: ClassVar[Tag]
    DOES: ClassVar[Tag]  # A verb that names the check and its success at once.
    BE: ClassVar[Tag]
    REPORTS: ClassVar[Tag]
    ADVERB: ClassVar[Tag]
    NOT: ClassVar[Tag]
    NO: ClassVar[Tag]
    ALL: ClassVar[Tag]
    WHOLE: ClassVar[Tag]
    ROUGHLY: ClassVar[Tag]
    THE: ClassVar[Tag]
    PRONOUN: ClassVar[Tag]
    SELF: ClassVar[Tag]
    PLACE: ClassVar[Tag]  # A preposition.
    WITH: ClassVar[Tag]
    OPENER: ClassVar[Tag]  # What follows it is a statement of its own.
    LIKEWISE: ClassVar[Tag]
    EXCEPT: ClassVar[Tag]
    PLAN: ClassVar[Tag]
    HEDGE: ClassVar[Tag]
    IF: ClassVar[Tag]
    HEARSAY: ClassVar[Tag]


for _name in Tag.__annotations__:
    setattr(Tag, _name, Tag(_name))
