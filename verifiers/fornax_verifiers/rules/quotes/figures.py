"""Figures that a sentence takes from one output, in other words or from several of its lines."""

from __future__ import annotations

from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.rules.quotes.paraphrase import SIZES, Statement, gives, read_statement
from fornax_verifiers.text import plain

MOST_LINES = 60
LONGEST_LINE = 300
COUNTERS = regex(r"\b(?:wc -|uniq -c|grep -\w*c|--count)")
UNITS = SIZES | {"msec"}


def line_with_the_figures(statement: Statement, text: Text) -> str:
    """Each figure must stand on a line that fits its words as well as any other does. Gives the first one's."""
    figures = [at for at, piece in enumerate(statement.pieces) if piece in statement.numbers]
    digits = [statement.pieces[at].strip("~-k").partition(".")[0] for at in figures]
    if not figures or any(len(each) < 2 or each[-3:] not in text.text for each in digits):
        return ""
    if len(digits) == 1 and len(digits[0]) > 2 and (line := _bare_count(statement, digits[0], text)):
        return line
    words = [word for word in statement.words if len(word) > 1]
    lines = [
        line
        for line in plain(text.text).lower().split("\n")
        if len(line) < LONGEST_LINE and any(word in line for word in words) and any(map(str.isdigit, line))
    ]
    if len(lines) > MOST_LINES or not all(name in text.lowered for name in statement.exact if not name.isalpha()):
        return ""
    sources = {line: read_statement(line) for line in lines}
    found = [_line_of(statement, at, sources) for at in figures]
    return found[0] if all(found) else ""


def _bare_count(statement: Statement, digits: str, text: Text) -> str:
    """`wc` and `uniq -c` print a count alone, or with no more than the name of what they counted."""
    for line in text.text.split("\n") if COUNTERS.search(text.label) and not statement.negated else ():
        count, _, name = line.strip().partition(" ")
        if count == digits.replace(",", "") and set(read_statement(name).words) <= {*statement.words, "total"}:
            return line
    return ""


def _line_of(statement: Statement, at: int, sources: dict[str, Statement]) -> str:
    figure = statement.pieces[at]
    near = set(statement.words if len(statement.numbers) == 1 else statement.pieces[max(at - 1, 0) : at + 2])
    shared = {line: len(near.intersection(source.words)) for line, source in sources.items()}
    best = max(shared.values(), default=0)
    for line, source in sources.items():
        if best and shared[line] == best and source.negated == statement.negated:
            places = (place for place, piece in enumerate(source.pieces) if piece in source.numbers)
            if any(gives(figure, source.pieces[place]) and _fits(statement, at, source, place) for place in places):
                return line
    return ""


def _fits(statement: Statement, at: int, source: Statement, place: int) -> bool:
    """The word after a figure says what it counts, so that word or the one before must stand beside it there too."""
    if len(source.numbers) == len(statement.numbers) == 1 and len(set(statement.words) & set(source.words)) > 2:
        return True
    beside = set(source.pieces[max(place - 1, 0) : place + 2])
    after, before = "".join(statement.pieces[at + 1 : at + 2]), "".join(statement.pieces[max(at - 1, 0) : at])
    if after in source.words or after in UNITS:
        return after in beside
    return before in beside and before in source.words and len(statement.words) < 4
