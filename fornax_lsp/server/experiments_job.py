"""One experiment in the editor, from the click to the stored result: its turn, its prompt and its progress."""

from __future__ import annotations

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Awaitable, Mapping
from typing import Any, TypeVar

from filelock import Timeout
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from fornax_lsp import store
from fornax_lsp.experiments import requests
from fornax_lsp.experiments.consent import consent_text
from fornax_lsp.experiments.control import CANCELLED, POLL_SECONDS, Control
from fornax_lsp.experiments.engine import conclude, conduct, foresee
from fornax_lsp.experiments.grants import Grants, is_always_allowed, needed, opened, standing_grant
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.offers import Action
from fornax_lsp.experiments.outcomes import Ending, Halt, inconclusive
from fornax_lsp.experiments.proof.worktree_proof import WorktreeProof
from fornax_lsp.experiments.requests import Errand
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.whole_suite import Suite, keep_run
from fornax_lsp.server.client import signed
from fornax_lsp.server.interfaces import Host
from fornax_lsp.server.proof_arriving import ArrivingProof
from fornax_verifiers.text import one_line

ONCE, ALWAYS, DECLINE = "Run once", "Always for this command", "Cancel"
DECLINED = "The run was declined."

Answer = TypeVar("Answer")


class Job:
    """Its task gives the result object. Unless it was `asked` for, it neither prompts nor shows a message."""

    task: asyncio.Task[Mapping[str, Any]]

    def __init__(self, host: Host, errand: Errand | Suite | WorktreeProof, *, asked: bool) -> None:
        self._host, self._errand, self._asked = host, errand, asked
        self._question = errand.question()
        self._control = Control()
        self.is_proof = errand.action is Action.PROVE
        self._control.background = self.is_proof and not asked
        self._cancelled = asyncio.Event()
        self._waiting = 0
        self.title, self.identity = self._question.title, errand.identity(self._question)
        self.findings = {errand.finding}

    def start(self) -> asyncio.Task[Mapping[str, Any]]:
        self.task = asyncio.create_task(self._run())
        return self.task

    async def outcome(self) -> Mapping[str, Any]:
        """Several requests may wait for one job. It stops when the client has cancelled them all."""
        self._waiting += 1
        try:
            return await asyncio.shield(self.task)
        finally:
            self._waiting -= 1
            if not (self._waiting or self.task.done()):
                self.cancel()

    def cancel(self) -> None:
        self._control.cancelled.set()
        self._cancelled.set()

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def can_serve(self, other: Job) -> bool:
        """A re-run for a save must see the saved file, and one that may not prompt may come to nothing."""
        return self._asked and other._asked and not self._cancelled.is_set()

    async def _run(self) -> Mapping[str, Any]:
        try:
            if not self._host.trusted:
                raise Halt(Ending.BLOCKED, "This workspace is not trusted, so nothing is run in it.")
            earlier = self._stored()
            async with self._turn():
                if (
                    (self._asked or self.is_proof)
                    and (shared := self._stored())
                    and shared != earlier
                    and shared.outcome
                ):
                    self._host.board.reload_store()
                    return self._tell(shared.outcome, shared.summary)
                with ArrivingProof(self._host, self._question) as arriving:
                    result, text = await self._conduct(arriving)
        except Halt as halt:
            result = conclude(self._question, halt.outcome)
            text = result.outcome.text
        finally:
            self._control.cancelled.set()  # If the task itself was cancelled, its thread must still stop.
        return self._tell(result.as_json(), text)

    async def _conduct(self, arriving: ArrivingProof) -> tuple[Result, str]:
        """The result, and what to tell the user of it."""
        board, question = self._host.board, self._question
        # Nobody should be asked to allow what cannot be done anyway.
        result = None
        if self._asked:
            async with self._progress():
                result = await asyncio.to_thread(foresee, question, self._control)
        if result:
            began = board.mark(self._errand.finding)
        else:
            grants = await self._consent()
            began = board.mark(self._errand.finding)
            async with self._progress():
                arriving.watch(self._control, began)
                result = await asyncio.to_thread(conduct, question, grants, self._control)
        if self.is_proof and not (self._asked or result.record.changes):
            return result, ""  # Nobody asked, and there was nothing to prove.
        if isinstance(self._errand, WorktreeProof):
            self._errand.keep(board, result, began)
            return result, result.outcome.text
        if isinstance(self._errand, Suite):
            result = keep_run(board, result, began)
            return result, result.outcome.text
        if stored := await asyncio.to_thread(requests.as_stored, self._errand, result, began):
            self.findings.update(requests.keep(board, self._errand, result, stored))
        kept = self._stored() if self._errand.action is Action.RERUN and stored else None
        return result, " ".join([kept.summary if kept else result.outcome.text, *result.notes])

    def _stored(self) -> store.Result | None:
        slot = self._errand.slot(self._question)
        return next((kept for kept in self._host.board.store.results(self._errand.finding) if kept.slot == slot), None)

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Waits while another window runs this very experiment."""
        with contextlib.ExitStack() as held:
            while True:
                try:
                    held.enter_context(requests.lock(self.identity).acquire(blocking=False))
                except Timeout:
                    await self._unless_cancelled(asyncio.sleep(POLL_SECONDS))
                    continue
                except OSError as error:
                    raise Halt(Ending.FAILED, f"Fornax's own folder cannot be written to: {error}") from None
                break
            yield

    async def _consent(self) -> Grants:
        setting, store = self._question.setting, self._host.board.store
        isolation, grants = await asyncio.to_thread(Isolation.available), Grants.configured()
        needs, standing = needed(runs=True, isolation=isolation), standing_grant(setting, isolation)
        if not self._asked and not isolation.confines:
            raise Halt(Ending.BLOCKED, "Without a sandbox, nothing runs on save.")
        if needs <= grants.allowed or is_always_allowed(store, setting, isolation):
            return grants.adding(needs)
        effects = needs | opened(grants, isolation)
        title = self.title + ", by running this many times, on all its tests or a few" * self.is_proof
        answer = await self._ask(consent_text(title, setting, effects, isolation)) if self._asked else None
        if answer == ALWAYS:
            store.grant(standing)
        elif answer != ONCE:
            ungranted = ", ".join(sorted(needs - grants.allowed))
            raise Halt(Ending.BLOCKED, " ".join([f"{DECLINED} Not granted: {ungranted}.", *grants.problems]))
        return grants.adding(needs)

    async def _ask(self, text: str) -> str | None:
        choices = [types.MessageActionItem(title=title) for title in (ONCE, ALWAYS, DECLINE)]
        prompt = types.ShowMessageRequestParams(type=types.MessageType.Warning, message=_inert(text), actions=choices)
        with contextlib.suppress(JsonRpcException):
            choice = await self._unless_cancelled(self._host.ls.window_show_message_request_async(prompt))
            return choice.title if choice else None
        return None

    async def _unless_cancelled(self, work: Awaitable[Answer]) -> Answer:
        working, cancelling = asyncio.ensure_future(work), asyncio.ensure_future(self._cancelled.wait())
        try:
            await asyncio.wait([working, cancelling], return_when=asyncio.FIRST_COMPLETED)
            if self._cancelled.is_set():
                raise inconclusive(CANCELLED)
            return working.result()
        finally:
            working.cancel()
            cancelling.cancel()

    @contextlib.asynccontextmanager
    async def _progress(self) -> AsyncIterator[None]:
        """The run does not wait for the client to accept its progress bar."""
        ls, token, loop = self._host.ls, str(uuid.uuid4()), asyncio.get_running_loop()
        bar = ls.work_done_progress

        async def begin() -> None:
            with contextlib.suppress(JsonRpcException):
                await bar.create_async(token)
                bar.begin(token, types.WorkDoneProgressBegin(title=_inert(self.title), cancellable=True))
                bar.tokens[token].add_done_callback(lambda _: self.cancel())

        def report(step: str) -> None:
            if token in bar.tokens:
                bar.report(token, types.WorkDoneProgressReport(message=_inert(one_line(step)), cancellable=True))

        def from_thread(step: str) -> None:
            loop.call_soon_threadsafe(report, step)

        window = ls.client_capabilities.window
        beginning = asyncio.create_task(begin()) if window and window.work_done_progress else None
        self._control.progress = from_thread
        try:
            yield
        finally:
            if beginning:
                beginning.cancel()
            if token in bar.tokens:
                bar.end(token, types.WorkDoneProgressEnd())

    def _tell(self, answer: Mapping[str, Any], text: str) -> Mapping[str, Any]:
        """Neither editor shows the end of a progress bar. Whoever cancelled or declined knows already."""
        (ending,) = answer["outcome"]
        if self._asked and not text.startswith((CANCELLED, DECLINED)):
            completed = ending == Ending.COMPLETED
            kind, lead = (types.MessageType.Info, "") if completed else (types.MessageType.Warning, f"{ending}. ")
            self._host.ls.window_show_message(types.ShowMessageParams(type=kind, message=_inert(signed(lead + text))))
        return answer


def _inert(text: str) -> str:
    """VS Code makes a link of `[words](command:...)` in a message, and would show only the words."""
    return text.replace("](", "] (")
