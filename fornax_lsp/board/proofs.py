"""What a proof found for each change, and where those changes stand in today's files."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

PROOF_SLOT = "prove"


class State(StrEnum):
    TESTED = "tested"  # Without the change, the named tests fail.
    EXERCISED = "exercised"  # Tests execute it, and pass without it too.
    UNTESTED = "untested"  # No test executes it.
    UNKNOWN = "unknown"


class ProvenChange(NamedTuple):
    """All its text is redacted."""

    path: str  # From the root.
    line: int  # From 1.
    end_line: int
    state: State
    tests: tuple[str, ...] = ()
    reason: str = ""  # Why it is unknown.
    name: str = ""  # Of the declaration that it is, or lies in.
    kind: str = "hunk"  # Or "function", for a new one.
    checksums: tuple[int, int] = (0, 0)  # Of its first line and of them all, by which it is found again.

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {
            "state": self.state.value,
            "tests": list(self.tests),
            "checksums": list(self.checksums),
        }

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> ProvenChange:
        change = cls(**{key: row[key] for key in cls._fields if key in row})
        first, whole = change.checksums
        return change._replace(state=State(change.state), tests=tuple(change.tests), checksums=(first, whole))

    def found_in(self, lines: Sequence[str]) -> ProvenChange | None:
        """Where its lines are now, or None if they have been edited."""
        if checksums(lines, self.line, self.end_line) == self.checksums:
            return self
        extra = self.end_line - self.line
        starts = (line for line, text in enumerate(lines, 1) if _checksum([text]) == self.checksums[0])
        for line in sorted(starts, key=lambda line: abs(line - self.line)):
            if checksums(lines, line, line + extra) == self.checksums:
                return self._replace(line=line, end_line=line + extra)
        return None


def checksums(lines: Sequence[str], line: int, end_line: int) -> tuple[int, int]:
    """A single line, such as `return None`, may stand in many places, so the last one above it counts too."""
    above = next((text for text in reversed(lines[: line - 1]) if text.strip()), "") if line == end_line else ""
    return _checksum(lines[line - 1 : line]), _checksum([above, *lines[line - 1 : end_line]])


def changes_of(outcome: Mapping[str, Any] | None) -> list[ProvenChange]:
    """Those of an experiment's result object."""
    return [ProvenChange.from_json(row) for row in (outcome or {}).get("changes", ())]


def is_settled(changes: Sequence[ProvenChange]) -> bool:
    """Whether any of them has an answer."""
    return any(change.state is not State.UNKNOWN for change in changes)


def _checksum(lines: Sequence[str]) -> int:
    return zlib.crc32("\n".join(map(str.strip, lines)).encode(errors="replace"))
