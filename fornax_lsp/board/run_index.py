"""The runs of checks in one worktree, over all its conversations, and which of them are still the last word."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from fornax_lsp.board.followed_transcript import Thread
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Check

Key = TypeVar("Key")


class Ran(NamedTuple):
    when: tuple[float, Origin]  # Orders the runs. It starts with a time that is never later than this disk's.
    check: Check
    scope: str  # As a real path.
    thread: Thread | None  # None if Fornax ran it.


class Runs:
    def __init__(self, runs: Iterable[Ran] = ()) -> None:
        self._by_command: dict[tuple[str, str], Ran] = {}  # The latest with a result, or else the latest.
        self._passes: dict[tuple[str, str], Ran] = {}
        self._by_tool: dict[object, Ran] = {}
        for ran in runs:
            self.add(ran)

    def add(self, ran: Ran) -> bool:
        """Say whether it is news."""
        check = ran.check
        if check.ok is not None:
            _keep_latest(self._by_tool, (check.scope, check.tool, check.purpose), ran)
        if check.ok:
            _keep_latest(self._passes, (check.cwd, check.command), ran)
        return _keep_latest(self._by_command, (check.cwd, check.command), ran)

    def answer(self, check: Check, after: float, thread: Thread, *, failing: bool) -> bool:
        """Whether a later run from outside that conversation has replaced this one. Only a pass replaces a failure."""
        same = (self._passes if failing else self._by_command).get((check.cwd, check.command))
        return _is_since(same, after, thread)

    def moved_on(self, check: Check, after: float, thread: Thread) -> bool:
        """Whether that tool has run since, outside that conversation, on whatever part of the same scope."""
        return _is_since(self._by_tool.get((check.scope, check.tool, check.purpose)), after, thread)


def _is_since(ran: Ran | None, after: float, thread: Thread) -> bool:
    return ran is not None and ran.check.ok is not None and ran.thread is not thread and ran.when[0] > after


def _keep_latest(runs: dict[Key, Ran], key: Key, ran: Ran) -> bool:
    kept = runs.get(key)
    if kept and (kept.check.ok is not None, kept.when) >= (ran.check.ok is not None, ran.when):
        return False
    runs[key] = ran
    return True
