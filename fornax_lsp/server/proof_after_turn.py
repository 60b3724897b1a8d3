"""With `prove_after_turn`, starts a proof by itself when a turn ends green, and stops it when the agent goes on."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.proofs import PROOF_SLOT
from fornax_lsp.board.review import Ended
from fornax_lsp.config import load_config
from fornax_lsp.experiments.offers import Action
from fornax_lsp.experiments.proof.worktree_proof import WorktreeProof
from fornax_lsp.experiments.requests import Errand
from fornax_lsp.server.experiments_job import Job
from fornax_lsp.server.interfaces import Host
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Turn
from fornax_verifiers.model.report import Purpose

Start = Callable[[Errand | WorktreeProof], Job]


class ProofsAfterTurns:
    def __init__(self, host: Host, start: Start, running: Callable[[str], str | None]) -> None:
        self._host, self._start, self._running = host, start, running
        self._jobs: dict[str, Job] = {}  # One for each worktree.
        self._tried: dict[str, Origin] = {}  # By transcript, the last turn that a proof was started for.

    def threads_changed(self, threads: Iterable[Thread]) -> None:
        for thread in threads:
            if thread.working:
                self._stop(thread.root)
            elif thread.root and thread.modified > self._host.board.started and self._is_wanted():
                for turn in thread.turns()[-1:]:
                    self._consider(thread, turn)

    def _is_wanted(self) -> bool:
        return self._host.trusted and load_config().verify.prove_after_turn

    def _consider(self, thread: Thread, turn: Turn) -> None:
        errand = None if self._tried.get(thread.path) == turn.start else self._errand(thread, turn)
        if errand and not self._running(errand.finding):
            self._stop(thread.root)
            self._tried[thread.path] = turn.start
            self._jobs[thread.root] = self._start(errand)

    def _stop(self, root: str) -> None:
        if job := self._jobs.pop(root, None):
            job.cancel()

    def _errand(self, thread: Thread, turn: Turn) -> Errand | WorktreeProof | None:
        """On the turn's last claim that rests on tests. Without one, on the worktree, if the turn ran its suite."""
        board = self._host.board
        claims = [each.id for each in turn.findings if each.check and each.check.purpose is Purpose.TESTS]
        if claims and (standing := board.standing(claims[-1], thread)):
            is_green = standing.stands and not (standing.failing or standing.pressing)
            is_proven = any(shown.result.slot == PROOF_SLOT for shown in standing.results)
            return Errand(standing, Action.PROVE) if is_green and not is_proven else None
        review = board.review(thread.root)
        tests = [check for check in review.checks if check.purpose is Purpose.TESTS and check.time >= turn.start.time]
        if review.is_failing or not any(each.whole and each.fresh and each.result is Ended.PASSED for each in tests):
            return None
        proof = WorktreeProof.of(board, thread.root)
        return proof if proof and proof.base else None
