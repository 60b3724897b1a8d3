"""An edit as passages of text before and after, whichever tool or command made it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from fornax_verifiers.bends.assertions import Assertion, assertions_in
from fornax_verifiers.bends.shell_edits import pairs_of_a_script
from fornax_verifiers.bends.tokens import without_comments
from fornax_verifiers.lazy import lazy
from fornax_verifiers.ledger.edits import file_after
from fornax_verifiers.ledger.facts import Edit
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import EditKind

CONTEXT = 12  # Lines on either side: enough to complete the statement that was changed.
MOST_PASSAGES = 40


class Line(NamedTuple):
    at: int  # Within its passage, from 0.
    text: str


class Difference(NamedTuple):
    """Lines that were taken out, and those that were put in their place."""

    removed: tuple[Line, ...]
    added: tuple[Line, ...]
    at: int  # Within the new passage.


@dataclass(frozen=True)
class Change:
    """One passage of a file, with as much around it as the record shows."""

    edit: Edit
    name: str
    old: str
    new: str
    line: int = 0  # Of the passage's first line, from 1; 0 if unknown.
    above: str = ""  # The file up to the passage.
    below: str = ""

    @lazy
    def old_code(self) -> str:
        return without_comments(self.old, self.name)

    @lazy
    def new_code(self) -> str:
        return without_comments(self.new, self.name)

    @lazy
    def differences(self) -> list[Difference]:
        """Of the text with its comments. Indentation and blank lines do not count."""
        return _differences(self.old, self.new)

    @lazy
    def code_differences(self) -> list[Difference]:
        return _differences(self.old_code, self.new_code)

    @lazy
    def old_assertions(self) -> list[Assertion]:
        return assertions_in(self.old_code, self.name)

    @lazy
    def new_assertions(self) -> list[Assertion]:
        return assertions_in(self.new_code, self.name)

    @property
    def is_blind(self) -> bool:
        """It wrote the whole file, and nothing shows what was there."""
        return not self.old and self.edit.text.written is not None

    def old_place(self, at: int) -> int:
        """About where a line of the new passage lies in the old."""
        earlier = (each for each in self.code_differences if each.at < at)
        return at + sum(len(each.removed) - sum(line.at < at for line in each.added) for each in earlier)

    @lazy
    def removed(self) -> list[Line]:
        return [line for each in self.code_differences for line in each.removed]

    @lazy
    def added(self) -> list[Line]:
        return [line for each in self.code_differences for line in each.added]


def text_of(lines: Iterable[Line]) -> str:
    return "\n".join([line.text for line in lines])


def changes_of(edits: Sequence[Edit], scene: Scene) -> list[Change]:
    """What these edits, oldest first, did together. One that reworks an earlier one's lines is folded into it."""
    changes: list[Change] = []
    contents: dict[str, str] = {}
    for edit in edits:
        if edit.by.startswith(("git checkout", "git restore")):
            changes = [each for each in changes if each.edit.path != edit.path]
            contents[edit.path] = ""
            continue
        known = edit.text.before or contents.get(edit.path)
        content = (content_before(edit, scene) if known is None else known).replace("\r\n", "\n")
        for old, new, line in list(_passages(edit, content))[:MOST_PASSAGES]:
            if not _fold(changes, edit, old, new):
                changes.append(_in_context(Change(edit, scene.name(edit.path), old, new, line), content))
            content = content.replace(old, new, 1) if old else content
        contents[edit.path] = edit.text.written or content
    return [each for each in changes if each.old != each.new]


def content_before(edit: Edit, scene: Scene) -> str:
    """The file as it was last read or written, with the edits since then; "" if the record does not show it."""
    shown = (text for text in scene.records if text.paths == (edit.path,) and text.origin < edit.start[0])
    read = next((text for text in shown if text.label == edit.path or text.label.startswith("cat ")), None)
    content, since = read.text if read else "", list[Edit]()
    for earlier in scene.edits:
        if read and earlier.origin < read.origin:
            break
        if earlier.path == edit.path and earlier.landed and earlier.start < edit.start:
            if (after := file_after(earlier)) is not None:
                content = after
                break
            since.append(earlier)
    for earlier in reversed(since) if content else ():
        for old, new, _ in list(_passages(earlier, content)):
            content = content.replace(old, new, 1) if old else content
    return content


def _passages(edit: Edit, content: str) -> Iterator[tuple[str, str, int]]:
    text = edit.text
    if text.hunks:
        for hunk in text.hunks:
            old, new = ("\n".join([line[1:] for line in hunk.lines if line[:1] != other]) for other in "+-")
            yield old, new, hunk.new_start
    elif text.replacements:
        yield from ((old.replace("\r\n", "\n"), new.replace("\r\n", "\n"), 0) for old, new in text.replacements)
    elif text.written is not None or edit.kind is EditKind.DELETE:
        yield content, (text.written or "").replace("\r\n", "\n"), 1
    elif text.added:
        last = "\n".join(content.rstrip("\n").split("\n")[-CONTEXT:])
        yield last, f"{last}\n{text.added}" if last else text.added, 0
    elif text.script:
        yield from ((old, new, 0) for old, new in pairs_of_a_script(text.script, edit.path, content))


def _fold(changes: list[Change], edit: Edit, old: str, new: str) -> bool:
    """Whether the passage only reworks lines that an earlier edit wrote, whose change then takes it in."""
    earlier = [at for at, each in enumerate(changes) if each.edit.path == edit.path and each.edit is not edit]
    differences = _differences(old, new) if earlier else []
    if len(differences) != 1 or not differences[0].removed:
        return False
    removed, added = text_of(differences[0].removed), text_of(differences[0].added)
    for at in reversed(earlier):
        change = changes[at]
        if removed in change.new and removed not in change.old:
            changes[at] = replace(change, new=change.new.replace(removed, added, 1))
            return True
    return False


def _in_context(change: Change, content: str) -> Change:
    start = content.find(change.old) if change.old.strip() else -1
    if start < 0 or (change.line > 1 and content.count(change.old) > 1):
        return change
    above, below = content[:start].rsplit("\n", CONTEXT), content[start + len(change.old) :].split("\n", CONTEXT)
    lead, tail, count = "\n".join(above[-CONTEXT:]), "\n".join(below[:CONTEXT]), content.count("\n", 0, start) + 1
    line = max(change.line - min(count, CONTEXT) + 1, 1) if change.line > 1 else max(count - CONTEXT, 0) + 1
    old, new = (lead + each + tail for each in (change.old, change.new))
    return Change(change.edit, change.name, old, new, line, "\n".join(above[:-CONTEXT]), "\n".join(below[CONTEXT:]))


@lru_cache(maxsize=64)
def _differences(old: str, new: str) -> list[Difference]:
    before, after = ([each for each in enumerate(text.split("\n")) if each[1].strip()] for text in (old, new))
    one, other = ([text.strip() for _, text in lines] for lines in (before, after))
    # Most of a passage is context, which need not be searched.
    lead = _common_length(one, other)
    tail = _common_length(one[lead:][::-1], other[lead:][::-1])
    matcher = SequenceMatcher(None, one[lead : len(one) - tail], other[lead : len(other) - tail])
    before, following = before[lead:], after[lead:] + after[-1:] + [(0, "")]
    return [
        Difference(_lines(before[start:end]), _lines(following[first:last]), following[first][0])
        for tag, start, end, first, last in matcher.get_opcodes()
        if tag != "equal"
    ]


def _lines(numbered: list[tuple[int, str]]) -> tuple[Line, ...]:
    return tuple(map(Line._make, numbered))


def _common_length(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))
