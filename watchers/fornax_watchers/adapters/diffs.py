"""The ways in which agents write down a change: a replacement, a unified diff, and the `apply_patch` envelope."""

from __future__ import annotations

import re
from itertools import pairwise

from fornax_verifiers.model.events import EditKind, FileEdit, Hunk, Origin
from fornax_watchers.adapters.fields import optional_string, resolve, string

_HUNK_HEADER = re.compile(r"^@@(?: -(\d{1,9})(?:,\d+)? \+(\d{1,9}))?.*\n?", re.MULTILINE)
_FILE_HEADER = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n?", re.MULTILINE)
_MOVE = re.compile(r"\*\*\* Move to: (.+)\n?")


def text_edit(origin: Origin, call: str, path: str, old: object, new: object, content: object = None) -> FileEdit:
    """What a tool asks for that replaces `old` by `new`, or else writes `content`, as an edit without a result."""
    if string(old):
        return FileEdit(origin, call, path, EditKind.MODIFY, None, replacements=((string(old), string(new)),))
    after = optional_string(content)
    return FileEdit(origin, call, path, EditKind.MODIFY if after is None else EditKind.CREATE, None, after=after)


def unified_hunks(diff: str) -> tuple[Hunk, ...]:
    """The hunks of one file's diff."""
    return tuple(
        Hunk(lines, int(header[1] or 0), int(header[2] or 0))
        for header, body in _sections(_HUNK_HEADER, diff)
        if (lines := _diff_lines(body))
    )


def patch_edits(patch: str, origin: Origin, call: str, cwd: str, branch: str = "") -> list[FileEdit]:
    """What an `apply_patch` envelope asks for, as edits without a result."""
    edits = []
    for header, body in _sections(_FILE_HEADER, patch.partition("\n*** End Patch")[0] + "\n"):
        edit = FileEdit(origin, call, resolve(header[2].strip(), cwd), EditKind.MODIFY, None, branch=branch)
        if header[1] == "Add":
            after = "".join(line[1:] + "\n" for line in _diff_lines(body) if line.startswith("+"))
            edit = edit._replace(kind=EditKind.CREATE, after=after)
        elif header[1] == "Delete":
            edit = edit._replace(kind=EditKind.DELETE)
        else:
            if move := _MOVE.match(body):
                edit = edit._replace(kind=EditKind.RENAME, path=resolve(move[1].strip(), cwd), moved_from=edit.path)
            # The first hunk needs no header.
            edit = edit._replace(hunks=unified_hunks("@@\n" + body))
        edits.append(edit)
    return edits


def _sections(header: re.Pattern[str], text: str) -> list[tuple[re.Match[str], str]]:
    matches = [*header.finditer(text), None]
    return [(one, text[one.end() : after.start() if after else None]) for one, after in pairwise(matches) if one]


def _diff_lines(body: str) -> tuple[str, ...]:
    """An empty line amid the others is context that has lost its space."""
    lines = body.replace("\r\n", "\n").rstrip("\n").split("\n")
    return tuple(line or " " for line in lines if line[:1] in " +-") if any(lines) else ()
