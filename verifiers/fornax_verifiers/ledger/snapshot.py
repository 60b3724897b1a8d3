"""The ledger as it stood when a claim was made."""

from __future__ import annotations

from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from fornax_verifiers.ledger.facts import Blind, Edit, Execution, Fact, GitFact, Recipes, Result, Run, Text
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.runs import with_log
from fornax_verifiers.ledger.timeline import Timeline
from fornax_verifiers.model.events import Capability, Origin
from fornax_verifiers.paths import relative
from fornax_verifiers.text import plain

START = attrgetter("start")
AnyFact = TypeVar("AnyFact", bound=Fact)


class Scene:
    """Every list is newest first."""

    def __init__(self, ledger: Ledger, at: Origin, turn_start: Origin, message: str = "") -> None:
        self.ledger, self.at, self.turn_start, self.message = ledger, at, turn_start, message
        self.root = ledger.session.cwd
        self.capabilities = ledger.session.capabilities

    @cached_property
    def runs(self) -> list[Run]:
        runs = [self._with_its_log(run) if run.log else run for run in self._visible(self.ledger.runs)]
        return sorted(runs, key=START, reverse=True)

    @cached_property
    def started_runs(self) -> list[Run]:
        return [run for run in self.runs if run.result is not Result.NOT_STARTED]

    @cached_property
    def edits_of_the_turn(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.landed and edit.origin > self.turn_start]

    @cached_property
    def edits(self) -> list[Edit]:
        """Attempts included."""
        return sorted(self._visible(self.ledger.edits), key=START, reverse=True)

    @cached_property
    def latest_edits(self) -> dict[str, Edit]:
        """For each file that surely changed, its last edit."""
        latest: dict[str, Edit] = {}
        for edit in self.edits:
            if edit.landed and edit.certain:
                latest.setdefault(edit.path, edit)
        return latest

    @cached_property
    def stashes(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.stash and edit.landed is not False]

    @cached_property
    def executions(self) -> list[Execution]:
        return self._visible(self.ledger.executions)

    @cached_property
    def git(self) -> list[GitFact]:
        return self._visible(self.ledger.git)

    @cached_property
    def texts(self) -> list[Text]:
        return self._visible(self.ledger.texts)

    @cached_property
    def records(self) -> list[Text]:
        """The texts that the agent did not write itself."""
        return [text for text in self.texts if not text.own]

    @cached_property
    def recipes(self) -> list[Recipes]:
        return self._visible(self.ledger.recipes)

    @cached_property
    def blinds(self) -> list[Blind]:
        return [blind for blind in self._visible(self.ledger.blinds) if blind.delegation not in self.ledger.delegates]

    @cached_property
    def incompleteness(self) -> str:
        """Why an act that is not in the trace may have happened all the same, or "" if the trace is complete."""
        if Capability.COMPLETENESS not in self.capabilities:
            return "this source does not record every act"
        if self.blinds:
            blind = self.blinds[0]
            if blind.lost:
                return "a part of the record is missing"
            return (
                "a sub-agent's own transcript is absent"
                if blind.delegation
                else "it cannot show what a script or a tool did"
            )
        ledger = self.ledger
        full = len(self.executions) == ledger.executions.lookback or len(self.edits) == ledger.edits.lookback
        return (
            "only its recent part is searched"
            if full or len(self._visible(ledger.blinds)) == ledger.blinds.lookback
            else ""
        )

    def unseen_since(self, origin: Origin) -> Blind | None:
        """A later piece of the conversation of which we have no record."""
        return next(
            (blind for blind in self.blinds if blind.origin > origin and (blind.lost or blind.delegation)), None
        )

    def name(self, path: str) -> str:
        return relative(path, self.root)

    def _visible(self, timeline: Timeline[AnyFact]) -> list[AnyFact]:
        facts = timeline.before(self.at)
        message = self.message
        return [fact for fact in facts if fact.account.message != message] if message else facts

    def _with_its_log(self, run: Run) -> Run:
        overwritten = [edit.origin for edit in self.edits if edit.path == run.log and edit.start > run.start]
        for text in self.texts if run.report is None else ():
            is_its_log = run.log in text.paths and run.origin < text.origin <= min(overwritten, default=text.origin)
            if is_its_log and (shown := with_log(run, text.account, plain(text.text))) is not run:
                return shown
        return run
