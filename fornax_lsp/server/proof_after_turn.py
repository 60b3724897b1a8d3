"""With `prove_after_turn`, starts a proof by itself when a turn ends green, and stops it when the agent goes on."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.config import load_config
from fornax_lsp.experiments.offers import Action
from fornax_lsp.experiments.requests import Errand
from fornax_lsp.server.experiments_job import Job
from fornax_lsp.server.interfaces import Host
from fornax_verifiers.model.report import Purpose


class ProofsAfterTurns:
    def __init__(self, host: Host, start: Callable[[Errand], Job], running: Callable[[str], str | None]) -> None:
        self._host, self._start, self._running = host, start, running
        self._jobs: dict[str, Job] = {}  # One for each worktree.
        self._tried: dict[str, str] = {}  # By transcript, the last finding that a proof was started for.

    def threads_changed(self, threads: Iterable[Thread]) -> None:
        for thread in threads:
            if thread.working:
                self._stop(thread.root)
            elif thread.modified > self._host.board.started and (standing := self._due(thread)):
                self._stop(thread.root)
                self._tried[thread.path] = standing.finding.id
                self._jobs[thread.root] = self._start(Errand(standing, Action.PROVE))

    def _stop(self, root: str) -> None:
        if job := self._jobs.pop(root, None):
            job.cancel()

    def _due(self, thread: Thread) -> Standing | None:
        """The last turn's last claim that rests on tests, if they passed on the files as they are."""
        board = self._host.board
        if not (self._host.trusted and load_config().verify.prove_after_turn):
            return None
        findings = [finding for turn in thread.turns()[-1:] for finding in turn.findings]
        tests = [finding.id for finding in findings if finding.check and finding.check.purpose is Purpose.TESTS]
        standing = board.standing(tests[-1], thread) if tests else None
        if not standing or self._tried.get(thread.path) == tests[-1] or self._running(tests[-1]):
            return None
        check = standing.finding.check
        is_green = bool(check and check.ok) and standing.stands and not standing.pressing
        return (
            standing if is_green and not any(shown.result.slot == Action.PROVE for shown in standing.results) else None
        )
