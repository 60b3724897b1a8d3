"""An edit tool's change, reduced to what verifiers need: where it is, what would undo it, and its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from zlib import crc32

from fornax_verifiers.ledger.facts import Account, Edit, EditText, Moment, Trifle
from fornax_verifiers.ledger.trifles import trifle_of
from fornax_verifiers.model.events import EditKind, FileEdit, Hunk
from fornax_verifiers.output.patterns import every
from fornax_verifiers.paths import resolve
from fornax_verifiers.shell.script import Call

TEST = (
    r"(?=[dfits#@\[])"  # Most places fail this, which is far quicker than failing each way.
    r"(?:\bdef test|\bfunc (?:Test|test)|#\[(?:\w+::)?test|\b(?:it|test|specify)(?:\.\w+)?[( ]['\"`]|@[Tt]est\b"
    r"|\[(?:Fact|Theory|Test|TestMethod)\b|function test)"
)
LONGEST_KEPT = 60_000
COMMENT = ("#", "//", "/*", "* ", "--")


def edit_fact(event: FileEdit, account: Account, start: Moment, root: str) -> tuple[Edit, str]:
    """The fact, and the text that the edit wrote."""
    path = resolve(root, event.path)
    edit = Edit(account, start, path, event.kind, event.landed)
    if not event.landed:
        return edit, ""
    removed, added = _difference(event)
    old, new = "\n".join(removed), "\n".join(added)
    edit.signature = (crc32(old.encode()), crc32(new.encode()))
    edit.anchor = next((line.strip()[:200] for line in added if len(line.strip()) > 3), "")
    edit.trifle = trifle_of(path, removed, added) if event.kind is EditKind.MODIFY else None
    if edit.trifle is Trifle.COMMENTS:  # A line that only moved is taken out and put in alike.
        pairs = (pair for pair in sides(event.hunks, event.replacements) if pair[0] != pair[1])
        edit.trifle = edit.trifle if all(trifle_of(path, *pair) for pair in pairs) else None
    edit.line = _first_changed_line(event)
    edit.text = _text_of(event, old, new)
    return edit, new


def text_of_a_call(call: Call, path: str, command: str) -> EditText:
    """What a step of the command line `command` wrote to that path, as far as its words and its input show."""
    words, stdin = call.words, call.step.stdin
    if len(stdin) + sum(map(len, words)) > LONGEST_KEPT:
        return EditText()
    script = (*words, stdin)
    if stdin and (call.program == "tee" or words == ["cat"]):
        content = stdin
    elif call.program in ("echo", "printf") and path in call.step.writes:
        content = " ".join(word for word in words[1:] if word not in ("-e", "-n")).replace("\\n", "\n")
    else:
        return EditText(script=script)
    appends = "-a" in words[1:2] or (">>" in command and re.search(rf">>\s*['\"]?{re.escape(path)}", command))
    return EditText(added=content, is_whole=True, written=None if appends else content)


def file_after(edit: Edit) -> str | None:
    """The whole file as the edit left it, where the record shows that."""
    text = edit.text
    if text.written is not None or text.before is None or not text.hunks:
        return text.written
    lines = text.before.replace("\r\n", "\n").split("\n")
    for hunk in reversed(text.hunks):
        if not hunk.old_start:
            return None
        end = hunk.old_start - 1 + sum(line[:1] != "+" for line in hunk.lines)
        lines[hunk.old_start - 1 : end] = [line[1:] for line in hunk.lines if line[:1] != "-"]
    return "\n".join(lines)


def sides(hunks: tuple[Hunk, ...], replacements: tuple[tuple[str, str], ...]) -> Iterator[tuple[list[str], list[str]]]:
    """Each changed place as it was and as it became, with the lines around it."""
    for lines, _, _ in hunks:
        yield [line[1:] for line in lines if line[:1] != "+"], [line[1:] for line in lines if line[:1] != "-"]
    for old, new in () if hunks else replacements:
        yield old.splitlines(), new.splitlines()


def _text_of(event: FileEdit, removed: str, added: str) -> EditText:
    if max(len(removed), len(added)) > LONGEST_KEPT:
        return EditText()
    before, after = (each if len(each or "") <= LONGEST_KEPT else None for each in (event.before, event.after))
    is_recorded = bool(event.hunks or event.replacements) or event.after is not None or event.kind is EditKind.DELETE
    return EditText(removed, added, is_recorded, event.hunks, event.replacements, before, after)


def tests_added(edit: Edit) -> int:
    """How many more tests its file holds after it."""
    return _tests_in(edit.text.added) - _tests_in(edit.text.removed)


def _difference(event: FileEdit) -> tuple[list[str], list[str]]:
    removed: list[str] = []
    added: list[str] = []
    if event.hunks:
        for hunk in event.hunks:
            for line in hunk.lines:
                if (sign := line[:1]) == "+":
                    added.append(line[1:])
                elif sign == "-":
                    removed.append(line[1:])
        return removed, added
    for old, new in event.replacements or ((event.before or "", event.after or ""),):
        removed += old.splitlines()
        added += new.splitlines()
    return removed, added


def _first_changed_line(event: FileEdit) -> int:
    if not event.hunks or not event.hunks[0].new_start:
        return 0
    hunk = event.hunks[0]
    return hunk.new_start + next((at for at, line in enumerate(hunk.lines) if line[:1] != " "), 0)


@lru_cache(maxsize=256)
def _tests_in(text: str) -> int:
    lines = map(str.strip, text.split("\n"))
    return len(every(TEST, "\n".join(line for line in lines if not line.startswith(COMMENT) or line.startswith("#["))))
