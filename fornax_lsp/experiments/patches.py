"""Takes a recorded edit back out of today's text, or says that it cannot. Lines here end in LF alone."""

from __future__ import annotations

import contextlib
import difflib
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fornax_verifiers.model.events import FileEdit, Hunk

CONTEXT = 3


class Conflict(Exception):
    """What the edit wrote is no longer there, or is there more than once."""


class Block(NamedTuple):
    """One run of changed lines, with the unchanged ones around it."""

    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]
    start: int | None  # Where `new` began just after the edit, from 0.


def is_recorded(edit: FileEdit) -> bool:
    """Whether the record tells what a modified file held before."""
    return bool(edit.hunks or edit.replacements) or (edit.before is not None and edit.after is not None)


def unpatch(text: str, edit: FileEdit) -> str:
    """The text without this edit, and with every other change kept. Raises `Conflict`."""
    for attempt in _attempts(text, edit):
        with contextlib.suppress(Conflict):
            return attempt()
    raise Conflict


def _attempts(text: str, edit: FileEdit) -> Iterator[Callable[[], str]]:
    """The ways that the record allows, the most exact first."""
    if edit.before is not None and (after := text_after(edit)) is not None:
        before = lf(edit.before)
        yield lambda: before if text == after else _reverse(text, _hunks_between(before, after))
    lines = [line for hunk in edit.hunks for line in hunk.lines]
    # Some agents record a patch with two spaces for each leading tab.
    untabbed = text.count("\n\t") > text.count("\n  ") and not any(line[1:2] == "\t" for line in lines)
    if untabbed and edit.replacements:
        yield lambda: _unreplace(text, edit.replacements)
    if edit.hunks:
        yield lambda: _reverse(text, [_retabbed(hunk) for hunk in edit.hunks] if untabbed else edit.hunks)
    if untabbed and edit.hunks:
        yield lambda: _reverse(text, edit.hunks)
    # The exact strings have no context to guard them, so they do not overrule a patch that has.
    if edit.replacements and all(line[:1] != " " for line in lines):
        yield lambda: _unreplace(text, edit.replacements)


def text_after(edit: FileEdit) -> str | None:
    """The whole file just after the edit, where the record is enough to tell."""
    text = edit.before and lf(edit.before)
    if edit.after is not None or text is None or not edit.replacements:
        return edit.after and lf(edit.after)
    for old, new in edit.replacements:
        # An edit tool may take the line ending along with what it removes.
        if not new or text.count(lf(old)) != 1:
            return None
        text = text.replace(lf(old), lf(new))
    return text


def side(hunks: Sequence[Hunk], mark: str) -> str:
    """The text that a patch adds ("+") or removes ("-")."""
    return "".join(line[1:] + "\n" for hunk in hunks for line in hunk.lines if line[:1] == mark)


def lf(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _retabbed(hunk: Hunk) -> Hunk:
    indent = re.compile(r"(?<=^.)(?:  )+")
    return hunk._replace(lines=tuple(indent.sub(lambda run: "\t" * (len(run[0]) // 2), line) for line in hunk.lines))


def _unreplace(text: str, replacements: Sequence[tuple[str, str]]) -> str:
    for old, new in reversed(replacements):
        if not (written := lf(new)) or text.count(written) != 1:
            raise Conflict
        text = text.replace(written, lf(old))
    return text


def _reverse(text: str, hunks: Sequence[Hunk]) -> str:
    lines = text.split("\n")
    places = sorted(((_find(block, lines), block) for hunk in hunks for block in _blocks(hunk)), key=lambda at: -at[0])
    end = len(lines)
    for start, block in places:
        if start + len(block.new) > end:
            raise Conflict
        lines[start : start + len(block.new)] = block.old
        end = start
    return "\n".join(lines)


def _find(block: Block, lines: list[str]) -> int:
    """The one place that fits the block best. Some of its context may have changed since, but not all."""
    size = len(block.new)
    if lines == [""] and not (block.above or block.new or block.below):
        return 0  # The edit emptied the file.
    fits = {at: _fit(block, lines, at) for at in range(len(lines) - size + 1) if lines[at : at + size] == block.new}
    context = sum(1 for line in (*block.above, *block.below) if line.strip())
    # Lines that were only removed leave nothing but their context to go by.
    needed = min(context, 1) if any(map(str.strip, block.new)) else max(context, 1)
    best = max([needed, *fits.values()])
    places = [at for at, fit in fits.items() if fit == best]
    if len(places) == 1:
        return places[0]
    if block.start in places and best == context:
        return block.start
    raise Conflict


def _fit(block: Block, lines: list[str], at: int) -> int:
    """How many lines of context, going outwards until one differs, match there. Blank ones count for nothing."""
    above = zip(reversed(block.above), reversed(lines[max(at - len(block.above), 0) : at]), strict=False)
    below = zip(block.below, lines[at + len(block.new) : at + len(block.new) + len(block.below)], strict=False)
    runs = (itertools.takewhile(lambda pair: pair[0] == pair[1], pairs) for pairs in (above, below))
    return sum(1 for run in runs for line, _ in run if line.strip())


def _blocks(hunk: Hunk) -> Iterator[Block]:
    marked = [line.removesuffix("\r") or " " for line in hunk.lines if line[:1] != "\\"]
    new_side = [line[1:] for line in marked if line[0] != "-"]
    at = 0
    for changed, group in itertools.groupby(marked, key=lambda line: line[0] != " "):
        run = list(group)
        old, new = ([line[1:] for line in run if line[0] != mark] for mark in "+-")
        if changed:
            above, below = new_side[max(at - CONTEXT, 0) : at], new_side[at + len(new) : at + len(new) + CONTEXT]
            yield Block(above, old, new, below, hunk.new_start - 1 + at if hunk.new_start else None)
        at += len(new)


def _hunks_between(before: str, after: str) -> list[Hunk]:
    old, new = before.split("\n"), after.split("\n")
    hunks = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        lines: list[str] = []
        for tag, old_from, old_to, new_from, new_to in group:
            lines += [(" " if tag == "equal" else "-") + line for line in old[old_from:old_to]]
            lines += ["+" + line for line in new[new_from:new_to] if tag != "equal"]
        hunks.append(Hunk(tuple(lines), group[0][1] + 1, group[0][3] + 1))
    return hunks
