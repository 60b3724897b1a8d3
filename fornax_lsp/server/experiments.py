"""The commands that run things: what is offered, what is running, and the re-run that follows a save."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Mapping
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from fornax_lsp.board.finding_state import Freshness, Standing
from fornax_lsp.board.review import tree_key
from fornax_lsp.config import load_config
from fornax_lsp.experiments.offers import Action, Edits, Proposal, proposals
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.proof.worktree_proof import WorktreeProof
from fornax_lsp.experiments.questions import Since
from fornax_lsp.experiments.requests import Errand
from fornax_lsp.experiments.staging import sweep
from fornax_lsp.experiments.whole_suite import Suite, suites
from fornax_lsp.server.experiments_job import Job
from fornax_lsp.server.interfaces import ATTRIBUTE, CANCEL, PROVE, RERUN, REVERT, Host, Offer
from fornax_lsp.server.proof_after_turn import ProofsAfterTurns

COMMANDS = {Action.REVERT: REVERT, Action.ATTRIBUTE: ATTRIBUTE, Action.RERUN: RERUN, Action.PROVE: PROVE}
ACTIONS = {command: action for action, command in COMMANDS.items()}
DEBOUNCE_SECONDS = 0.5


class Experiments:
    """Use it only on the event loop's thread."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._jobs: dict[str, Job] = {}  # By what they do, so that a second click joins the first.
        self._saved: set[str] = set()
        self._after_save: asyncio.Task[None] | None = None
        self._unasked: Job | None = None
        self.after_turns = ProofsAfterTurns(host, lambda errand: self._start(errand, asked=False), self.running)
        threading.Thread(target=sweep, daemon=True).start()

    def offers(self, standing: Standing, path: str | None) -> list[Offer]:
        finding, thread = standing.finding, standing.thread
        if not (self._host.trusted and finding.check):
            return []
        if path is not None:
            path = next((place.path for place in finding.depends_on if thread.resolve(place.path) == path), path)
        stale, turns = standing.freshness is Freshness.STALE, thread.turns()
        failing = finding.check.ok is False if standing.settled else standing.failing
        several_turns = bool(turns) and turns[-1].number > 1
        fitting = proposals(finding, path, failing=failing, stale=stale, earlier_edits=several_turns)
        if standing.settled:
            fitting.sort(key=lambda proposal: proposal.action is Action.REVERT)  # That question has its answer.
        return [Offer(proposal.title, COMMANDS[proposal.action], _arguments(proposal)) for proposal in fitting]

    def running(self, finding: str) -> str | None:
        return next((job.title for job in self._jobs_on(finding)), None)

    async def execute(self, command: str, standing: Standing, arguments: Mapping[str, Any]) -> Any:
        if command == CANCEL:
            for job in self._jobs_on(standing.finding.id):
                job.cancel()
            return None
        job = self._start(_errand(ACTIONS[command], standing, arguments), asked=True)
        result = await job.outcome()
        return None if command == RERUN else result  # The server answers a re-run with the finding as it then stands.

    def suite_running(self, root: str) -> bool:
        return any(not job.is_proof for job in self._jobs_on(tree_key(root)))

    async def run_suite(self, root: str) -> bool:
        """Whether any command is known for it. After a refusal or a cancel, the user is not asked for the next."""
        self._host.board.scan(root)
        chosen = suites(self._host.board, root)
        for suite in chosen:
            job = self._start(suite, asked=True)
            if Ending.BLOCKED in (await job.outcome())["outcome"] or job.is_cancelled:
                break
        return bool(chosen)

    def cancel_suite(self, root: str) -> None:
        for job in self._jobs_on(tree_key(root)):
            job.cancel()

    def saved(self, path: str) -> None:
        if not (self._host.trusted and load_config().verify.rerun_on_save):
            return
        if not self._host.board.stale_because(path) and not self._saved:
            return
        self._saved.add(path)
        self._stop_rerunning()
        self._after_save = asyncio.create_task(self._rerun_after_save())

    async def close(self) -> None:
        self._stop_rerunning()
        jobs = list(self._jobs.values())
        for job in jobs:
            job.cancel()
        await asyncio.gather(*(job.task for job in jobs), return_exceptions=True)

    def _jobs_on(self, finding: str) -> list[Job]:
        return [job for job in self._jobs.values() if finding in job.findings]

    def _start(self, errand: Errand | Suite | WorktreeProof, *, asked: bool) -> Job:
        job = Job(self._host, errand, asked=asked)
        if (same := self._jobs.get(job.identity)) and same.can_serve(job):
            same.findings.add(errand.finding)
            return same

        def show_end(_: object) -> None:
            if self._jobs.get(job.identity) is job:
                del self._jobs[job.identity]
            for finding in job.findings:
                self._host.refresh(finding)

        if same:
            same.cancel()
        self._jobs[job.identity] = job
        job.start().add_done_callback(show_end)
        self._host.refresh(errand.finding)
        return job

    def _stop_rerunning(self) -> None:
        if self._after_save:
            self._after_save.cancel()
        if self._unasked:
            self._unasked.cancel()

    async def _rerun_after_save(self) -> None:
        """A save stays on the list until its checks have run, so those that a newer save cancels are made up for."""
        await asyncio.sleep(DEBOUNCE_SECONDS)
        if self._unasked:
            await asyncio.wait([self._unasked.task])
        stale = [standing for path in self._saved for standing in self._host.board.stale_because(path)]
        for standing in {each.finding.check.key: each for each in stale if each.finding.check}.values():
            job = self._start(Errand(standing, Action.RERUN), asked=False)
            self._unasked = job
            await asyncio.wait([job.task])
        self._saved.clear()


def _arguments(proposal: Proposal) -> dict[str, Any]:
    arguments = {
        "paths": proposal.path and [proposal.path],
        "edits": proposal.edits,
        "since": proposal.whole and Since.START,
    }
    return {key: value for key, value in arguments.items() if value}


def _errand(action: Action, standing: Standing, arguments: Mapping[str, Any]) -> Errand:
    paths, edits, since = (arguments.get(key) for key in ("paths", "edits", "since"))
    if not isinstance(paths or [], list) or not all(isinstance(path, str) and "\0" not in path for path in paths or ()):
        raise JsonRpcInvalidParams("`paths` must be a list of paths.")
    for key, given, known in (("edits", edits, Edits), ("since", since, Since)):
        if given is not None and given not in list(known):
            raise JsonRpcInvalidParams(f"`{key}` must be one of {', '.join(known)}.")
    return Errand(
        standing, action, tuple(paths or ()), Edits(edits) if edits else None, Since(since) if since else None
    )
