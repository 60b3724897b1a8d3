"""What the board takes from a conversation. It is plain data with real paths, so that it can be cached."""

from __future__ import annotations

from typing import NamedTuple

from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Check, Finding


class Judged(NamedTuple):
    finding: Finding
    superseded: bool
    twin: str  # The same for the copies of one claim in a conversation and its forks.
    files: frozenset[str]  # Those that it depends on.
    scope: str  # The folder whose source files can alter its run's result, or "".
    weighed: frozenset[str]  # What its agent changed between the run and the claim, which the verdict allows for.


class Recorded(NamedTuple):
    """A run of a check, whether or not anything was claimed of it."""

    check: Check
    scope: str


class AgentEdit(NamedTuple):
    """The latest recorded change to a file or folder."""

    origin: Origin
    path: str
    happened: float  # No later than this, by this disk's clock.
    first: Origin  # The earliest recorded change to it.
    removes: bool

    def merged(self, other: AgentEdit) -> AgentEdit:
        latest = other if other.origin > self.origin else self
        return AgentEdit(latest.origin, self.path, latest.happened, min(self.first, other.first), latest.removes)
