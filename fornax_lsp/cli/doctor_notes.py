"""The lines of the doctor's report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from fornax_lsp.cli.terminal import paint, safe, say

_COLOURS = {"✓": "green", "·": "dim", "!": "yellow"}


class Note(NamedTuple):
    mark: str
    text: str
    advice: str


def fine(text: str) -> Note:
    return Note("✓", text, "")


def absent(text: str, advice: str = "") -> Note:
    """Something is missing, and may well stay so."""
    return Note("·", text, advice)


def gap(text: str, advice: str = "") -> Note:
    return Note("!", text, advice)


def print_section(title: str, notes: Iterable[Note]) -> int:
    """Returns the number of gaps."""
    print("\n" + paint(title, "bold"))
    marks = []
    for mark, text, advice in notes:
        marks.append(mark)
        say(safe(text), indent=4, lead=paint(f"  {mark} ", _COLOURS[mark]))
        if advice:
            say(safe(advice), "dim", indent=6, lead=paint("    → ", "dim"))
    return marks.count("!")
