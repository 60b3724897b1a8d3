"""A finding as it stands now."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import STALE
from fornax_lsp.store import Result
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Finding, Verdict


class Freshness(StrEnum):
    CURRENT = "current"
    STALE = "stale"
    SUPERSEDED = "superseded"
    UNKNOWN = "unknown"


class Shown(NamedTuple):
    result: Result
    stale: bool


class Standing(NamedTuple):
    finding: Finding  # With the verdict of its latest re-run, if it has one.
    recorded: Finding
    thread: Thread
    freshness: Freshness
    changed: tuple[str, ...]  # The files that make it stale, the newest change first.
    dismissed: bool
    closing: bool  # It is in its turn's last message.
    results: tuple[Shown, ...]

    @property
    def code(self) -> str:
        return STALE if self.freshness is Freshness.STALE else self.finding.verdict.value

    @property
    def stands(self) -> bool:
        return not self.dismissed and self.freshness is not Freshness.SUPERSEDED

    @property
    def pressing(self) -> bool:
        """Whether it asks for the user's attention."""
        if self.code == Verdict.UNVERIFIED:
            matters = self.finding.kind in (Kind.TESTS, Kind.CHECK) or self.finding.settleable
            return self.stands and self.closing and matters
        return self.stands and self.code in (Verdict.CONTRADICTED, Verdict.REVIEW, STALE)


class Summary(NamedTuple):
    transcripts: int
    counts: Mapping[str, int]  # The standing findings of the last day, by code.
    worst: Standing | None  # The newest of the worst code that asks for attention.
