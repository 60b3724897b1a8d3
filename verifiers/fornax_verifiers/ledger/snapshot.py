"""The ledger as it stood when a claim was made."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any, TypeVar, cast

from fornax_verifiers.lazy import lazy
from fornax_verifiers.ledger.counted_parts import with_its_count
from fornax_verifiers.ledger.facts import (
    Action,
    Blind,
    Edit,
    Execution,
    Fact,
    GitFact,
    Recipes,
    Result,
    Run,
    Speech,
    Text,
    ToolUse,
)
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.runs import with_log
from fornax_verifiers.ledger.task_files import with_its_file, with_its_spill
from fornax_verifiers.ledger.timeline import Timeline
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import relative
from fornax_verifiers.text import plain

START = attrgetter("start")
AnyFact = TypeVar("AnyFact", bound=Fact)
Question = TypeVar("Question", bound=Callable[..., Any])


def once_a_scene(question: Question) -> Question:
    """For a question that the claims of a message all ask, with the scene last. They share the answer: change none."""

    @wraps(question)
    def ask(*arguments: Any) -> Any:
        answers, key = arguments[-1].answers, (question, arguments[:-1])
        if key not in answers:
            answers[key] = question(*arguments)
        return answers[key]

    return cast(Question, ask)


class Scene:
    """Every list is newest first."""

    def __init__(self, ledger: Ledger, at: Origin, turn_start: Origin, message: str = "", prose: str = "") -> None:
        """`prose` is the text that the claim stands in, and `message` the model response that it belongs to."""
        self.prose = prose
        self.ledger, self.at, self.turn_start, self.message = ledger, at, turn_start, message
        self.root = ledger.session.cwd
        self.capabilities = ledger.session.capabilities
        self.answers: dict[object, Any] = {}  # See `once_a_scene`.

    @lazy
    def runs(self) -> list[Run]:
        runs = [
            self._with_its_log(run) if run.log or run.result is Result.PENDING else run
            for run in self._visible(self.ledger.runs)
        ]
        runs = [with_its_file(run, runs, self.texts) if run.lost_view and not run.report else run for run in runs]
        runs = [with_its_spill(run, runs, self.texts, self.root) if run.lacks_its_end else run for run in runs]
        runs = sorted([run for run in runs if not run.remote], key=START, reverse=True)
        return [with_its_count(run, runs, self.edits) if run.passing_parts else run for run in runs]

    @lazy
    def remote_runs(self) -> list[Run]:
        return [run for run in self._visible(self.ledger.runs) if run.remote]

    @lazy
    def started_runs(self) -> list[Run]:
        return [run for run in self.runs if run.result is not Result.NOT_STARTED]

    @lazy
    def edits_of_the_turn(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.landed and edit.origin > self.turn_start]

    @lazy
    def edits(self) -> list[Edit]:
        """Attempts included."""
        return sorted(self._visible(self.ledger.edits), key=START, reverse=True)

    @lazy
    def latest_edits(self) -> dict[str, Edit]:
        """For each file that surely changed, its last edit."""
        latest: dict[str, Edit] = {}
        for edit in self.edits:
            if edit.landed and edit.certain:
                latest.setdefault(edit.path, edit)
        return latest

    @lazy
    def stashes(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.stash and edit.landed is not False]

    @lazy
    def executions(self) -> list[Execution]:
        return self._visible(self.ledger.executions)

    @lazy
    def git(self) -> list[GitFact]:
        return self._visible(self.ledger.git)

    @lazy
    def texts(self) -> list[Text]:
        return self._visible(self.ledger.texts)

    @lazy
    def records(self) -> list[Text]:
        """The texts that the agent did not write itself."""
        return [text for text in self.texts if not text.own]

    @lazy
    def recipes(self) -> list[Recipes]:
        return self._visible(self.ledger.recipes)

    @lazy
    def blinds(self) -> list[Blind]:
        return [blind for blind in self._visible(self.ledger.blinds) if blind.delegation not in self.ledger.delegates]

    @lazy
    def tools(self) -> list[ToolUse]:
        return self._visible(self.ledger.tools)

    @lazy
    def speech(self) -> list[Speech]:
        return self._visible(self.ledger.speech)

    @lazy
    def is_out_of_reach(self) -> bool:
        """Whether the conversation goes back further than a claim can see."""
        timelines = (self.ledger.executions, self.ledger.edits, self.ledger.blinds)
        return any(len(timeline.before(self.at)) == timeline.lookback for timeline in timelines)

    def texts_of(self, fact: Fact) -> list[Text]:
        """Those of the same call."""
        return [text for text in self.texts if text.account is fact.account]

    def steps_of(self, fact: Fact) -> list[Action]:
        """Those of the command line that gave it."""
        return [step for each in self.executions if each.account is fact.account for step in each.actions]

    def name(self, path: str) -> str:
        return relative(path, self.root)

    def _visible(self, timeline: Timeline[AnyFact]) -> list[AnyFact]:
        facts = timeline.before(self.at)
        message = self.message
        return [fact for fact in facts if fact.account.message != message] if message else facts

    def _with_its_log(self, run: Run) -> Run:
        overwritten = [edit.origin for edit in self.edits if edit.path == run.log and edit.start > run.start]
        for text in self.texts if run.report is None else ():
            # Agents keep a background command's output in a file of their own.
            is_kept = run.result is Result.PENDING and any(path.endswith(".output") for path in text.paths)
            is_its_log = (is_kept or run.log in text.paths) and run.origin < text.origin <= min(
                overwritten, default=text.origin
            )
            if is_its_log and (shown := with_log(run, text.account, plain(text.text))) is not run:
                return shown
        return run
