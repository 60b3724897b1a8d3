"""A file as it is and as it would be with something undone, and the hunks between the two."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fornax_lsp.experiments.agent_edits import History
from fornax_lsp.experiments.control import check_current
from fornax_lsp.experiments.staging import Files
from fornax_verifiers.model.events import Origin
from fornax_verifiers.redaction import redact
from fornax_verifiers.text import plain
from fornax_watchers.decoding import decode_text

LONGEST_COMPARED = 20_000  # Lines. Comparing takes more than linear time, so a longer file is one hunk.
LARGEST_SHOWN = 256 << 10  # Bytes.


class Reversal(NamedTuple):
    path: str  # From the root.
    current: bytes | None  # None where the file is absent.
    undone: bytes | None


Choice = Callable[[str], bool]  # Whether the edits to this path are to be undone.


class Scope(NamedTuple):
    """What an intervention was meant to undo, of all that the agent did."""

    history: History
    since: Origin
    choice: Choice
    every_file: bool


class Undoing(NamedTuple):
    """An intervention."""

    reversals: tuple[Reversal, ...]
    notes: tuple[str, ...] = ()  # What the user should know about how it was worked out.
    scope: Scope | None = None  # None for a spec, which gives the earlier content itself.
    left: tuple[str, ...] = ()  # Source files whose edits could not be undone.

    @property
    def paths(self) -> list[str]:
        return [reversal.path for reversal in self.reversals]


class Piece(NamedTuple):
    """One hunk of a reversal."""

    whole: Reversal
    start: int  # The lines of the current file that it replaces, from 0, the end excluded.
    end: int
    lines: tuple[bytes, ...]


def undone_files(reversals: Iterable[Reversal]) -> Files:
    return {reversal.path: reversal.undone for reversal in reversals}


def pieces(reversal: Reversal) -> list[Piece]:
    check_current()
    current, undone = _lines(reversal.current), _lines(reversal.undone)
    if not (reversal.current and reversal.undone) or not _is_comparable(reversal):
        return [Piece(reversal, 0, len(current), tuple(undone))]
    steps = difflib.SequenceMatcher(None, current, undone).get_opcodes()
    return [Piece(reversal, a, b, tuple(undone[c:d])) for tag, a, b, c, d in steps if tag != "equal"]


def joined(chosen: Sequence[Piece]) -> tuple[Reversal, ...]:
    """The reversals that undo only these pieces."""
    reversals = []
    by_file: dict[Reversal, list[Piece]] = {}
    for piece in chosen:
        by_file.setdefault(piece.whole, []).append(piece)
    for whole, own in by_file.items():
        lines = _lines(whole.current)
        for piece in sorted(own, key=lambda piece: -piece.start):
            lines[piece.start : piece.end] = piece.lines
        reversals.append(whole._replace(undone=None if whole.undone is None else b"".join(lines)))
    return tuple(reversals)


def shown(data: bytes | None) -> str:
    """A file's text for people: bounded, and with no secret in it."""
    if data and (len(data) > LARGEST_SHOWN or b"\0" in data):
        return f"[{len(data):,} bytes that are not shown]\n"
    return redact(plain(decode_text(data or b"")))


def diff(reversal: Reversal) -> str:
    """The change that was undone, in the direction in which it was made."""
    old = "/dev/null" if reversal.undone is None else f"a/{reversal.path}"
    new = "/dev/null" if reversal.current is None else f"b/{reversal.path}"
    sides = [shown(data).removesuffix("\n").split("\n") if data else [] for data in (reversal.undone, reversal.current)]
    body = list(difflib.unified_diff(sides[0], sides[1], lineterm=""))[2:]
    unseen = ["[a change that cannot be shown: a secret, a line ending, or a file that is binary or long]"]
    return plain("\n".join([f"--- {old}", f"+++ {new}", *(body or unseen)])) + "\n"


def _is_comparable(reversal: Reversal) -> bool:
    sides = (reversal.current or b"", reversal.undone or b"")
    return all(b"\0" not in data and data.count(b"\n") <= LONGEST_COMPARED for data in sides)


def _lines(data: bytes | None) -> list[bytes]:
    return (data or b"").splitlines(keepends=True)
