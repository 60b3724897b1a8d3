"""Whether a line of output says what a sentence says of it: the same names, figures and polarity, in one statement."""

import re
from enum import Enum
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from Stemmer import Stemmer

NUMBER = re.compile(r"(?<![\w.])-?(?:\d{1,3}(?:[,_  ]\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?(?![\d])")
PIECE = re.compile(
    r"[~≈]?(?:(?<![\w)])-)?\d(?:[\d,]|\.\d)*+k?(?![\w.-]\w\w\w)|[A-Za-z][\w]*+(?:[./-]\w++)*+|\d[\w.-]*+"
)
WHOLE_NUMBER = re.compile(r"[~≈]?-?\d[\d,]{0,20}(?:\.\d{1,9})?k?")
SMALL_WORDS = frozenset(
    "a an the that of in on at to for by with from as is are was were be been has have had it its there and or total"
    " only just now also all s got being did does do which this up out again still can could".split()
)
ROUGH_WORDS = frozenset("about around roughly approximately nearly almost some".split())
NEGATIONS = frozenset("not no never cannot t unable without".split())
SPELLINGS = {
    **dict.fromkeys(("timed", "timeouts"), "timeout"),
    **{word: word[:-1] for word in ("isn", "wasn", "aren", "doesn", "didn", "hasn")},
    "couldn": "could",
}
# Durations are compared in milliseconds.
DURATION = re.compile(
    r"([0-9](?<![\w.].)[0-9]{0,11}(?:\.\d{1,6})?) ?(ms|milliseconds?|s|secs?|seconds?|min|mins|minutes?)\b"
)
STEMMER = Stemmer("english", 0)
SIZES = frozenset("b byt kb mb gb tb kib mib gib".split())  # As stems.
MILLISECONDS = {"ms": 1, "mil": 1, "s": 1000, "sec": 1000, "min": 60_000}


class Likeness(Enum):
    SAME = "same"
    OTHER_FIGURE = "other figure"
    UNLIKE = "unlike"


class Statement(NamedTuple):
    pieces: tuple[str, ...]  # Stems, names and numbers, in order. A rough number starts with "~".
    negated: bool
    exact: frozenset[str]  # If asked for: its names and its verbs, for which no other word will do.
    numbers: list[str]  # These two divide its pieces between them.
    words: list[str]

    @property
    def key(self) -> str:
        """Its longest word, by which to find candidate lines quickly."""
        return max((word for word in self.words if word not in ("msec", "timeout")), key=len, default="")


@lru_cache(maxsize=256)
def read_statement(text: str, *, with_names: bool = False) -> Statement:
    pieces: list[str] = []
    exact: set[str] = set()
    negated = rough = False
    proper = {word.lower() for word in re.findall(r"(?<=[ `])[A-Z]\w+|(?<=`)\w+", text)} if with_names else ()
    text = DURATION.sub(
        lambda match: f"{float(match[1]) * MILLISECONDS[match[2][:3]]:.6f}".rstrip("0").rstrip(".") + " msec",
        text.lower(),
    )
    for piece in PIECE.findall(text):
        if _is_number(piece):
            pieces.append("~" * (rough or piece[0] in "~≈") + piece.lstrip("~≈").rstrip(","))
        elif piece in NEGATIONS:
            negated = True
        elif (word := SPELLINGS.get(piece, piece)) not in SMALL_WORDS and word not in ROUGH_WORDS:
            pieces.append(_stem(word))
            if with_names and (not word.isalpha() or word.endswith("ed") or word in proper):
                exact.add(pieces[-1])
        rough = piece in ROUGH_WORDS
    numbers, words = list(filter(_is_number, pieces)), list(filterfalse(_is_number, pieces))
    return Statement(tuple(pieces), negated, frozenset(exact), numbers, words)


def likeness(claimed: Statement, line: str) -> Likeness:
    source = read_statement(line)
    if not set(claimed.words) <= set(source.words) or claimed.negated != source.negated:
        return Likeness.UNLIKE
    if not claimed.numbers:
        return Likeness.SAME if len(claimed.words) > 1 else Likeness.UNLIKE
    # "Imported 8,849 rows, rejected 12" holds two statements, and each figure belongs to its own.
    clauses = [read_statement(clause) for clause in re.split(r"[,;|/] | (?=[\w.]{1,40}=)", line)]
    for at, number in enumerate(claimed.pieces):
        if not _is_number(number):
            continue
        beside = {piece for piece in claimed.pieces[max(0, at - 1) : at + 3] if not _is_number(piece)}
        if len(claimed.numbers) > 1:
            beside = set(
                claimed.pieces[at + 1 : at + 2] if _is_number(claimed.pieces[0]) else claimed.pieces[at - 1 : at]
            )
        best = max(len(beside.intersection(clause.words)) for clause in clauses)
        fitting = [clause for clause in clauses if len(beside.intersection(clause.words)) == best]
        if len(fitting) > 1 and len(beside) > 1:  # "12 rows rejected": the verb decides, not the unit.
            fitting = [clause for clause in fitting if claimed.words[-1] in clause.words] or fitting
        if not any(gives(number, "; ".join(clause.numbers).replace("~", "")) for clause in fitting):
            return Likeness.OTHER_FIGURE if any(clause.numbers for clause in fitting) else Likeness.UNLIKE
    return Likeness.SAME


def gives(number: str, text: str, *, rounded: bool = False) -> bool:
    """Whether the text holds that number, give or take separators and the rounding that the number states."""
    digits = number.strip("~%+k").replace(",", "")
    scale = 1000 if number.endswith("k") else 1
    value = float(digits) * scale
    step = 10.0 ** -len(digits.partition(".")[2]) * scale
    slack = step / 2 if rounded or "." in digits or scale > 1 else 0
    if number.startswith("~"):
        zeros = len(digits) - len(digits.rstrip("0")) if "." not in digits else 0
        slack = max(step, min(10.0**zeros * scale / 2, value / 10))
    return any(abs(float(re.sub(r"[^\d.-]", "", found)) - value) <= slack for found in NUMBER.findall(text))


@lru_cache(maxsize=1024)
def _is_number(piece: str) -> bool:
    return not piece[0].isalpha() and bool(WHOLE_NUMBER.fullmatch(piece))


@lru_cache(maxsize=1024)
def _stem(word: str) -> str:
    """A name stays whole, so that `user_id` is not `user_ids`."""
    if not word.isalpha() or len(word) < 4:
        return word
    # The stemmer writes "copi" for "copy" and keeps the "e" of "time", and a stem must stand in each form of its word.
    return re.sub(r"(?<=...)[ie]$", "", STEMMER.stemWord(word))
