"""Follows a place from one version of a text to another."""

from __future__ import annotations

from difflib import SequenceMatcher
from functools import cached_property

from fornax_lsp.board.view import Span

LARGEST_COMPARISON = 1500  # Lines. The cost of a comparison can grow with their square.
PINS_KEPT = 1000


class Alignment:
    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new
        shorter = min(len(old), len(new))
        self._head = shorter if old is new else next((n for n in range(shorter) if old[n] != new[n]), shorter)
        rest = shorter - self._head
        self._tail = next((n for n in range(rest) if old[-1 - n] != new[-1 - n]), rest)

    def line(self, old: int) -> int:
        """Where that line went, or what took its place."""
        return max(0, min(self._follow(old), len(self._new) - 1))

    def words(self, span: Span) -> Span | None:
        """Where those very words went, or None if they are gone."""
        line = self._follow(span.line)
        count = span.end_line - span.line + 1
        old, new = self._old[span.line : span.end_line + 1], self._new[line : line + count]
        if old == new:
            return span._replace(line=line, end_line=line + count - 1)
        if count > 1 or not new or not old:
            return None
        words = old[0][span.column : span.end_column]
        starts = new[0].rfind(words, 0, span.end_column), new[0].find(words, span.column)
        start = min((at for at in starts if at >= 0), key=lambda at: abs(at - span.column), default=None)
        return None if start is None else Span(line, start, line, start + len(words))

    def _follow(self, old: int) -> int:
        if old < self._head:
            return old
        if old >= len(self._old) - self._tail:
            return old + len(self._new) - len(self._old)
        if self._changes is None:
            same = nearest_line(self._new, self._old[old], old)
            return old if same is None else same
        inner = old - self._head
        kind, first, _, start, end = next(change for change in self._changes if change[1] <= inner < change[2])
        offset = inner - first
        if kind == "replace":
            offset = self._most_alike(self._old[old], self._new[self._head + start : self._head + end], offset)
        return self._head + start + min(offset, max(end - start - 1, 0))

    @cached_property
    def _changes(self) -> list[tuple[str, int, int, int, int]] | None:
        old, new = (lines[self._head : len(lines) - self._tail] for lines in (self._old, self._new))
        if max(len(old), len(new)) > LARGEST_COMPARISON:
            return None
        return list(SequenceMatcher(None, old, new).get_opcodes())

    @staticmethod
    def _most_alike(line: str, candidates: list[str], expected: int) -> int:
        words = set(line.split())
        return max(range(len(candidates)), key=lambda n: (len(words & set(candidates[n].split())), -abs(n - expected)))


class Pins:
    """Remembers the text in which each line of a source file was first pointed at, to follow it from there."""

    def __init__(self) -> None:
        self._pins: dict[object, tuple[list[str], int]] = {}
        self._last: tuple[list[str], list[str], Alignment] | None = None

    def follow(self, key: object, line: int, anchor: str, on_disk: list[str], shown: list[str]) -> int:
        """`line` counts from 1, or is 0 if unknown. `anchor` is text that the line held, or ""."""
        pin = self._pins.pop(key, None)
        if pin is None:
            expected = max(0, min(line, len(on_disk)) - 1)
            found = nearest_line(on_disk, anchor, expected) if anchor.strip() else None
            pin = on_disk, expected if found is None else found
        self._pins[key] = pin
        if len(self._pins) > PINS_KEPT:
            del self._pins[next(iter(self._pins))]
        if not (self._last and self._last[0] is pin[0] and self._last[1] is shown):
            self._last = pin[0], shown, Alignment(pin[0], shown)
        followed = self._last[2].line(pin[1])
        # The pin may have been set while the file did not yet hold the edit.
        if anchor.strip() and anchor.strip() not in pin[0][pin[1]]:
            found = nearest_line(shown, anchor, followed)
            return followed if found is None else found
        return followed


def nearest_line(lines: list[str], text: str, expected: int) -> int | None:
    """The line nearest to the one expected that is this text, or failing that holds it."""
    text = text.strip()
    holding = [number for number, line in enumerate(lines) if text in line]
    return min(holding, key=lambda n: (n != expected and lines[n].strip() != text, abs(n - expected)), default=None)


def whole_lines(lines: list[str], first: int, count: int = 1) -> Span:
    """Without the indentation."""
    last = min(first + max(count, 1), len(lines)) - 1
    return Span(
        first, len(lines[first]) - len(lines[first].lstrip()) if lines[first].strip() else 0, last, len(lines[last])
    )
