"""Searches in an output, and its division into the runs of one tool."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fornax_verifiers.model.report import Report
from fornax_verifiers.output import patterns

Match = re.Match[str]


class Reader(NamedTuple):
    """Reads one tool's output. Most outputs hold none of its cues, and so never cost a pattern's compilation."""

    read: Callable[[str, Sequence[str]], Iterable[Report]]
    cues: tuple[str, ...]  # See `cues.Index`.
    hints: tuple[str, ...] = ()  # Tools whose name on the command line serves as a cue.
    reads_prefixes: bool = False  # It is given the text as it is, and not each label's lines apart.


class Passage:
    """A stretch of an output. Matches keep their positions in the whole text."""

    def __init__(self, text: str, start: int = 0, end: int | None = None) -> None:
        self.text = text
        self.start = start
        self.end = len(text) if end is None else end

    def has(self, *cues: str) -> bool:
        return any(self.text.find(cue, self.start, self.end) >= 0 for cue in cues)

    def first(self, source: str) -> Match | None:
        return patterns.pattern(source).search(self.text, self.start, self.end)

    def every(self, source: str) -> list[Match]:
        return list(patterns.pattern(source).finditer(self.text, self.start, self.end))

    def value(self, source: str) -> str:
        """What the pattern's group holds at its first match, or nothing."""
        match = self.first(source)
        return match[match.lastindex or 0].strip() if match else ""

    def first_line(self) -> str:
        return self.value(r"\S.*")

    def until(self, source: str) -> Passage:
        match = self.first(source)
        return Passage(self.text, self.start, match.start() if match else self.end)

    def under(self, heading: str) -> list[tuple[Match, Passage]]:
        """Each heading, with what follows it up to the next."""
        headings = self.every(heading)
        ends = [match.start() for match in headings[1:]] + [self.end]
        return [(match, Passage(self.text, match.end(), end)) for match, end in zip(headings, ends, strict=False)]

    def above(self, footing: str) -> list[tuple[Match, Passage]]:
        """Each footing, with what precedes it back to the one before."""
        footings = self.every(footing)
        starts = [self.start] + [match.end() for match in footings]
        return [(match, Passage(self.text, at, match.start())) for match, at in zip(footings, starts, strict=False)]


class Run(Passage):
    """The output of one run, as far as it can be seen."""

    def __init__(self, passage: Passage, closing: Match | None, marks: Sequence[Match]) -> None:
        super().__init__(passage.text, passage.start, passage.end)
        self.closing = closing
        self.span = (closing or marks[-1]).span()
        self.captured = ((marks[0].start(), closing.start()),) if closing and marks else ()
        self.after = Passage(self.text, self.end)  # Some tools report a missed coverage gate below their summary.


def runs_of(text: str, *, closing: str, mark: str, opening: str = "", has_recap: bool = False) -> list[Run]:
    """Divides a text at a tool's closing and opening lines.

    A stretch with no closing line is a run only if it holds a mark, which is a line that no other tool prints.
    A tool that `has_recap` repeats marks below its closing line, where they are no new run.
    """
    every_opening = patterns.every(opening, text) if opening else []
    if len(every_opening) > 1:
        # Tests of developer tools start the same runner again, and its whole output appears inside their own.
        text = blanked(text, _nested_spans(every_opening, patterns.every(closing, text)))
    if opening:
        mark = f"{opening}|{mark}"
    runs = []
    start = 0
    for end in [*patterns.every(closing, text), None]:
        stop = end.end() if end else len(text)
        openings = patterns.every(opening, text, start, stop) if every_opening else []
        for left, right in pairwise([start, *(match.start() for match in openings), stop]):
            passage = Passage(text, left, right)
            own_end = end if right == stop else None
            marks = [passage.first(mark)] if own_end else passage.every(mark)[-1:]
            is_recap = has_recap and start > 0 and not (opening and passage.first(opening))
            if own_end or (marks and not is_recap):
                runs.append(Run(passage, own_end, [match for match in marks if match]))
        start = stop
    for run, following in pairwise(runs):
        run.after.end = following.span[0]
    return runs


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with these stretches, which come in order, made unreadable. All positions stay as they are."""
    pieces = []
    position = 0
    for start, end in spans:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _nested_spans(openings: list[Match], closings: list[Match]) -> Iterator[tuple[int, int]]:
    edges = sorted([(match.start(), True) for match in openings] + [(match.end(), False) for match in closings])
    open_runs: list[int] = []
    whole: list[tuple[int, int, list[tuple[int, int]]]] = []
    for position, opens in edges:
        if opens:
            open_runs.append(position)
        elif open_runs:
            start = open_runs.pop()
            inner = []
            while whole and whole[-1][0] > start:
                inner.append(whole.pop()[:2])
            whole.append((start, position, inner[::-1]))
    for _, _, inner in whole:
        yield from inner
