"""The runs of checks in one worktree, over all its conversations, and which of them are still the last word."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple, TypeVar

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.store import OwnRun
from fornax_verifiers.evidence.scope import covers, replaces
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Check
from fornax_verifiers.model.report import Failure, Purpose
from fornax_verifiers.paths import is_within
from fornax_verifiers.rerun import check_of_output

PARTS_KEPT = 8  # For each purpose, of the runs that neither fail nor speak for a whole check.
WHEN = attrgetter("when")

Key = TypeVar("Key")


class Ran(NamedTuple):
    when: tuple[float, Origin]  # Orders the runs. It starts with a time that is never later than this disk's.
    check: Check
    scope: str  # As a real path.
    thread: Thread | None  # None if Fornax ran it.

    @property
    def cwd(self) -> str:
        """As a real path."""
        return self.thread.resolve(self.check.cwd) if self.thread else self.check.cwd

    @property
    def time(self) -> float:
        """As it is shown. Unlike `when`, it never changes."""
        return self.check.finished.time if self.thread else self.when[0]

    @classmethod
    def of_own(cls, run: OwnRun) -> Ran:
        check, purpose, origin = check_of_output(run.command, run.cwd, "", 0), Purpose(run.purpose), Origin(0, "", 0)
        covered = check.covered._replace(purposes=(purpose,), tools=frozenset(run.tools), language=run.language)
        failures = tuple(Failure(*failure) for failure in run.failures)
        check = check._replace(purpose=purpose, ok=run.ok, summary=run.summary, failures=failures, covered=covered)
        return cls((run.began, origin), check._replace(whole=run.whole, tool=run.tool), run.scope, None)


class Runs:
    def __init__(self, runs: Iterable[Ran] = ()) -> None:
        self._by_command: dict[tuple[str, str], Ran] = {}  # The latest with a result, or else the latest.
        self._passes: dict[tuple[str, str], Ran] = {}
        self._by_tool: dict[object, Ran] = {}
        self._whole: dict[Purpose, dict[object, Ran]] = defaultdict(dict)  # The latest pass and failure of each.
        self._standing: dict[Purpose, list[Ran]] = defaultdict(list)
        self._unplaced: list[Ran] = []
        for ran in runs:
            self.add(ran)

    def add(self, ran: Ran) -> bool:
        """Say whether it is news."""
        check = ran.check
        if check.ok is not None:
            _keep_latest(self._by_tool, (ran.scope, check.tool, check.purpose), ran)
            if check.whole:
                _keep_latest(self._whole[check.purpose], (check.covered, check.ok), ran)
        is_news = bool(check.ok) and _keep_latest(self._passes, (check.cwd, check.command), ran)
        if _keep_latest(self._by_command, (check.cwd, check.command), ran):
            self._unplaced.append(ran)
            return True
        return is_news

    def standing(self) -> list[Ran]:
        """Those that no later run has replaced, newest first."""
        for ran in sorted(self._unplaced, key=WHEN, reverse=True):
            if self._by_command[ran.check.cwd, ran.check.command] is ran:
                self._place(ran, self._standing[ran.check.purpose])
        self._unplaced = []
        return sorted((ran for runs in self._standing.values() for ran in runs), key=WHEN, reverse=True)

    def latest(self) -> list[Ran]:
        """Of each command, newest first."""
        return sorted(self._by_command.values(), key=WHEN, reverse=True)

    def answer(self, check: Check, after: float, thread: Thread, *, failing: bool) -> bool:
        """Whether a later run from outside that conversation has replaced this one. Only a pass replaces a failure."""
        if _is_since((self._passes if failing else self._by_command).get((check.cwd, check.command)), after, thread):
            return True
        return any(
            ran.when[0] > after
            and ran.thread is not thread
            and (ran.check.ok or not failing)
            and takes_in(ran.check, check, strictly=failing)
            for ran in self._whole[check.purpose].values()
        )

    def moved_on(self, check: Check, scope: str, after: float, thread: Thread) -> bool:
        """Whether that tool has run since, outside that conversation, on whatever part of the same scope."""
        return _is_since(self._by_tool.get((scope, check.tool, check.purpose)), after, thread)

    def _place(self, ran: Ran, standing: list[Ran]) -> None:
        parts = [each for each in standing if _is_minor(each)] if _is_minor(ran) else []
        oldest = min(parts, key=WHEN) if len(parts) >= PARTS_KEPT else None
        is_too_old = oldest is not None and oldest.when > ran.when
        if not is_too_old and any(_outweighs(each, ran) for each in standing):
            return
        standing[:] = [each for each in standing if (is_too_old or each is not oldest) and not _outweighs(ran, each)]
        standing += [] if is_too_old else [ran]


def takes_in(wide: Check, narrow: Check, *, strictly: bool) -> bool:
    """Whether one run answers all that another did. `strictly`, another runner of the same language does not."""
    if (wide.cwd, wide.command) == (narrow.cwd, narrow.command):
        return True
    if strictly or not wide.whole:
        return covers(wide.covered, narrow.covered)
    return is_within(narrow.cwd, wide.cwd) and replaces(wide.covered, narrow.covered, wide.cwd)


def _outweighs(one: Ran, other: Ran) -> bool:
    """A run without a result tells only of a check that has none."""
    if _rank(one) <= _rank(other):
        return False
    return takes_in(one.check, other.check, strictly=other.check.ok is False or other.check.whole)


def _rank(ran: Ran) -> tuple[bool, tuple[float, Origin]]:
    return ran.check.ok is not None, ran.when


def _is_minor(ran: Ran) -> bool:
    return ran.check.ok is None or (ran.check.ok and not ran.check.whole)


def _is_since(ran: Ran | None, after: float, thread: Thread) -> bool:
    return ran is not None and ran.check.ok is not None and ran.thread is not thread and ran.when[0] > after


def _keep_latest(runs: dict[Key, Ran], key: Key, ran: Ran) -> bool:
    if (kept := runs.get(key)) and _rank(kept) >= _rank(ran):
        return False
    runs[key] = ran
    return True
