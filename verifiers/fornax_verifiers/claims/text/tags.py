"""The parts that words play in a claim."""

from enum import Enum, auto


class Tag(Enum):
    WORD = auto()
    NUMBER = auto()
    RATIO = auto()
    PERCENT = auto()
    CODE = auto()  # A code span that is none of the next four.
    COMMAND = auto()
    PATH = auto()
    TEST_NAME = auto()
    HASH = auto()
    QUOTE = auto()
    LINK = auto()
    STOP = auto()  # Ends a sentence.
    BREAK = auto()  # Starts a clause with a mood of its own.
    LABEL = auto()  # Stands between a label and what is said of it.
    JOIN = auto()
    CLOSE = auto()
    CHECK = auto()  # A noun for a check.
    TOOL = auto()
    RUN = auto()  # A noun that may follow one: "the test run".
    GROUP = auto()
    PROBLEM = auto()
    WARNING = auto()
    SKIP = auto()
    GOOD = auto()
    FINE = auto()  # Good news, but said of many things besides checks.
    BAD = auto()
    TICK = auto()
    CROSS = auto()
    DOES = auto()  # A verb that names the check and its success at once.
    BE = auto()
    REPORTS = auto()
    ADVERB = auto()
    NOT = auto()
    NO = auto()
    ALL = auto()
    WHOLE = auto()
    ROUGHLY = auto()
    THE = auto()
    PRONOUN = auto()
    SELF = auto()
    PLACE = auto()  # A preposition.
    WITH = auto()
    OPENER = auto()  # What follows it is a statement of its own.
    LIKEWISE = auto()
    EXCEPT = auto()
    PLAN = auto()
    HEDGE = auto()
    IF = auto()
    HEARSAY = auto()
