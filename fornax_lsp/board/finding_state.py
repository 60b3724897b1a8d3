"""A finding as it stands now."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import STALE
from fornax_lsp.store import Result
from fornax_verifiers.model.findings import Basis, Finding, Verdict

DAY = 86400.0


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
    results: tuple[Shown, ...]

    @property
    def code(self) -> str:
        is_stale = self.freshness is Freshness.STALE and not self.failing
        return STALE if is_stale else self.finding.verdict.value

    @property
    def failing(self) -> bool:
        """Whether the latest run of its check failed. No edit takes that back: only a run that passes."""
        finding = self.finding
        if finding.basis is Basis.REPRODUCED:
            return finding.verdict is Verdict.CONTRADICTED
        return finding.check is not None and finding.check.ok is False

    @property
    def settled(self) -> bool:
        """Whether an experiment on this very tree gave it its verdict. A mere re-run says less than that."""
        return any(each.result.verdict and not (each.result.is_rerun or each.stale) for each in self.results)

    @property
    def last_seen_failing(self) -> bool:
        return self.failing and self.freshness is Freshness.STALE

    @property
    def stands(self) -> bool:
        return not self.dismissed and self.freshness is not Freshness.SUPERSEDED

    @property
    def attention(self) -> bool:
        """Whether it is worth an interruption now."""
        return self.stands and self.finding.attention and self.code != STALE

    @property
    def pressing(self) -> bool:
        """Whether there is something to do about it: it has attention, or its check must be run again."""
        return self.attention or (self.stands and self.code == STALE)

    def marked_files(self) -> Iterator[str]:
        """Where it may be a diagnostic."""
        yield from self.changed
        yield from (culprit.path for shown in self.results for culprit in shown.result.culprits)
        if self.attention:
            yield from (self.thread.resolve(each.path) for each in self.finding.depends_on)


class Touched(NamedTuple):
    """What may look different now. With nothing named, anything may."""

    findings: frozenset[str] = frozenset()
    threads: frozenset[Thread] = frozenset()
    files: frozenset[str] = frozenset()
    roots: frozenset[str] = frozenset()  # The worktrees whose review may have changed for another reason.


class Summary(NamedTuple):
    transcripts: int
    counts: Mapping[str, int]  # The standing findings of the last day, by code.
    pressing: Mapping[str, int]  # Those of them to act on.
    worst: Standing | None  # The newest of the worst code that asks for attention.
