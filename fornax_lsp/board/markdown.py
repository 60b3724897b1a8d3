"""Puts recorded text into Markdown as text: it can become no link, image or HTML, and it holds no secret or escape.

People mostly read a view as source, so only what could come alive is escaped, and code is left as it is.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from fornax_verifiers.redaction import MASK, redact, secret_spans
from fornax_verifiers.text import plain

# One character of whatever could start a tag, an image, a link's target or definition, a bare address or a fence.
LIVE = (
    r"<(?=[A-Za-z/!?]|[^\s<>]{1,64}@|$)|(?<=!)\[|(?<=\])[(:]|:(?=//)|(?<=[wW]{3})\.(?=\w)|~(?=~~)"
    r"|(?<=\w)@(?=[A-Za-z][\w-]{0,63}\.[A-Za-z])"
)
IN_PROSE = re.compile(rf"{LIVE}|\\(?=[\\<(:@.\[~`])")
IN_PHRASE = re.compile(rf"{LIVE}|[\\*|]|(?<![^\W_])_|_(?![^\W_])|^[#>]|[\]!]$|&(?=#?\w{{1,32}};)")
FENCE = re.compile(r"([ \t]*+)(`{3,}+(?=[^`]*+$)|~{3,}+)(.*)")
LANGUAGE = re.compile(r"[\w +#.,=\t-]*")
# As `escape` leaves it: a path with an extension, and perhaps a line or a test.
FILE_NAME = r"(?:[\w./@+-]|\\_)+\.[A-Za-z]\w*(?::\d+(?:[-–]\d+)?|(?:::(?:\w|\\_)+)+)?"
CODE_SPAN = r"(?<![`\\])(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)"
BACKTICKS = re.compile("`+")
REDRAWS = re.compile(r"[\x1b\x9b]|\r(?!\r*$)")  # With one of these, the end of a line decides what its start shows.
PIECES = re.compile(r"[^\r\n]{0,200}\r*\n|[^\r\n]{200}")

Position = tuple[int, int]  # A line and a column, from 0.


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Rewritten(NamedTuple):
    """A text after some edits, which still knows where the old text's characters went."""

    text: str
    edits: tuple[Edit, ...]
    shifts: tuple[int, ...]  # How far the text has moved before each edit, and after the last.

    def offset(self, old: int, *, is_end: bool) -> int:
        index = bisect_left(self.edits, old, key=lambda edit: edit.start)
        if index and (around := self.edits[index - 1]).end > old:
            return around.end + self.shifts[index] if is_end else around.start + self.shifts[index - 1]
        return old + self.shifts[index]


class Passage:
    """Several lines of an agent's or a user's own Markdown, made harmless."""

    def __init__(self, recorded: str) -> None:
        self._recorded, shown = recorded, plain(recorded)
        self._is_plain = shown == recorded
        self._redacted = _rewrite(shown, (Edit(start, end, MASK) for start, end in secret_spans(shown)))
        self._escaped = _rewrite(self._redacted.text, _passage_edits(self._redacted.text))
        self.text = self._escaped.text
        self._places: dict[tuple[int, int], tuple[Position, Position]] = {}

    def place(self, start: int, end: int) -> tuple[Position, Position]:
        """The same as `span`, in lines and columns."""
        if (start, end) not in self._places:
            first, last = self.span(start, end)
            self._places[start, end] = self._position(first), self._position(max(first, last))
        return self._places[start, end]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where those characters of the recorded text are in `text`."""
        return self._offset(start, is_end=False), self._offset(end, is_end=True)

    def _offset(self, offset: int, *, is_end: bool) -> int:
        if not self._is_plain:
            recorded, shown = self._stretches
            index = bisect_right(recorded, offset) - 1
            # The stop stands for the character here: without it, a carriage return just before would not count.
            offset = shown[index] + len(plain(self._recorded[recorded[index] : offset] + ".")) - 1
        offset = self._escaped.offset(self._redacted.offset(offset, is_end=is_end), is_end=is_end)
        return min(offset, len(self.text))

    def _position(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset) - 1
        return line, offset - self._line_starts[line]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def _stretches(self) -> tuple[list[int], list[int]]:
        """Where each piece that is made plain by itself starts, before and after. A claim then costs only its own."""
        pieces = [
            piece
            for line in self._recorded.split("\n")
            for piece in ([line + "\n"] if REDRAWS.search(line) else PIECES.findall(line + "\n"))
        ]
        return [0, *accumulate(map(len, pieces))], [0, *accumulate(len(plain(piece)) for piece in pieces)]


def escape(text: str) -> str:
    """A phrase for the inside of a line. Its code spans stay code."""
    line = _folded(text)
    return _rewrite(line, _line_edits(line, 0, IN_PHRASE)).text


def code(text: str) -> str:
    line = _folded(text)
    if not line or ("|" in line and re.search(LIVE, line)):  # In a table, the bar would end the code early.
        return escape(line)
    ticks = "`" * (_longest_ticks(line) + 1)
    padding = " " if "`" in line else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def fenced(text: str, language: str = "text") -> str:
    """A block of code. It must start its line, outside any list or quotation."""
    shown = redact(plain(text)).strip("\n")
    ticks = "`" * max(3, _longest_ticks(shown) + 1)
    return f"{ticks}{language}\n{shown}\n{ticks}"


def link(words: str, target: str) -> str:
    """`words` are Markdown already, and `target` is a URI of our own making."""
    return f"[{words}]({target.replace('(', '%28').replace(')', '%29')})"


def link_names(markdown: str, names: Iterable[str], target_of: Callable[[str], str | None]) -> str:
    """Links each code span, file name and one of `names` that has a target. Blocks of code stay as they are."""
    spelled = [re.escape(escape(name)) for name in sorted(names, key=len, reverse=True)]
    candidate = re.compile(rf"{CODE_SPAN}|(?<![\w./@+\\-])(?:{'|'.join([*spelled, FILE_NAME])})(?!\w)")

    def linked(match: re.Match[str]) -> str:
        name = match["code"].strip() if match["code"] else re.sub(r"\\(.)", r"\1", match[0])
        would_be_image = match.string.endswith("!", 0, match.start())
        target = None if would_be_image else target_of(name)
        return link(match[0], target) if target else match[0]

    lines, fence = [], ""
    for line in markdown.split("\n"):
        if marker := FENCE.match(line):
            fence = "" if fence and marker[2].startswith(fence) else fence or marker[2]
        lines.append(line if fence or marker else candidate.sub(linked, line))
    return "\n".join(lines)


def _passage_edits(text: str) -> Iterator[Edit]:
    """Fences move to the margin, where every renderer agrees on what they enclose, and are always closed."""
    fence, start = "", 0
    for line in text.split("\n"):
        marker = FENCE.match(line)
        if marker and (not fence or (marker[2].startswith(fence) and not marker[3].strip(" \t"))):
            fence = "" if fence else marker[2]
            yield Edit(start, start + len(marker[1]), "")
            # Above `|-|-|`, a renderer takes even a fence's first line for the head of a table. So only a name stays.
            if fence and not LANGUAGE.fullmatch(marker[3]):
                yield Edit(start + marker.start(3), start + marker.start(3), "\n")
                if FENCE.match(marker[3]):  # On a line of its own, it could close the fence.
                    yield Edit(start + marker.start(3), start + marker.start(3), "·")
        elif not fence:
            yield from _line_edits(line, start, IN_PROSE)
        start += len(line) + 1
    if fence:
        yield Edit(len(text), len(text), "\n" + fence)


def _line_edits(line: str, start: int, live: re.Pattern[str]) -> list[Edit]:
    spans = _code_spans(line)
    places = {match.start() for match in live.finditer(line)}
    if spans is None:
        places.update(index for index, character in enumerate(line) if character == "`")
    elif any("|" in line[first:last] for first, last in spans):
        # A table would cut this code at the bar, so it protects nothing. Code that needs no protection stays legible.
        if not re.search(LIVE, line):
            places = _outside(places, spans)
    else:
        places = _outside(places, spans)
    return [Edit(start + at, start + at + 1, "&lt;" if line[at] == "<" else "\\" + line[at]) for at in sorted(places)]


def _outside(places: set[int], spans: list[tuple[int, int]]) -> set[int]:
    return places.difference(*(range(first, last) for first, last in spans)) if places else places


def _code_spans(line: str) -> list[tuple[int, int]] | None:
    """None if a backtick is left over or escaped, since renderers could then pair the others differently."""
    if "\\`" in line:
        return None
    spans, opener = [], None
    for run in BACKTICKS.finditer(line):
        if opener is None:
            opener = run
        elif run[0] == opener[0]:
            spans.append((opener.start(), run.end()))
            opener = None
    return None if opener else spans


def _rewrite(text: str, edits: Iterable[Edit]) -> Rewritten:
    made, pieces, shifts, done = tuple(edits), [], [0], 0
    for edit in made:
        pieces += [text[done : edit.start], edit.text]
        shifts.append(shifts[-1] + len(edit.text) - (edit.end - edit.start))
        done = edit.end
    return Rewritten("".join([*pieces, text[done:]]), made, tuple(shifts))


def _folded(text: str) -> str:
    return " ".join(redact(plain(text)).split())


def _longest_ticks(text: str) -> int:
    return max(map(len, BACKTICKS.findall(text)), default=0)
