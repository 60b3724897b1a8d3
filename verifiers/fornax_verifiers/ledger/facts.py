"""The facts that verifiers reason from. Each derives from one event alone, so their order of arrival is free."""

from dataclasses import dataclass, field
from enum import Enum
from operator import attrgetter
from typing import NamedTuple, cast

from fornax_verifiers.folding import folded
from fornax_verifiers.model.claim import Act
from fornax_verifiers.model.events import EditKind, Hunk, Origin, State
from fornax_verifiers.model.report import Counts, Failure, Purpose, Report
from fornax_verifiers.model.run_scope import Reach, RunScope
from fornax_verifiers.output.installers import has_an_ending, line_of_failure, line_of_success
from fornax_verifiers.shell.outcomes import View
from fornax_verifiers.text import one_line

# When something was done: the call's record, and the step within its command line.
Moment = tuple[Origin, int]


@dataclass(slots=True, eq=False, repr=False)
class Account:
    """One telling of a call. It holds from its origin until a better or an equally good one comes."""

    origin: Origin
    rank: int = 0
    until: Origin | None = None
    message: str = ""  # Set for a call without a result, which prose of the same response cannot rest on.


@dataclass(slots=True, eq=False, repr=False)
class Fact:
    """Something that one account of a call shows."""

    account: Account

    # The rules read this more than anything else, and `attrgetter` needs no Python call.
    origin = cast(Origin, property(attrgetter("account.origin")))


class Result(Enum):
    PASSED = "passed"
    FAILED = "failed"
    EMPTY = "empty"
    UNCLEAR = "unclear"
    INTERRUPTED = "interrupted"
    PENDING = "pending"
    NOT_STARTED = "not started"


@dataclass(slots=True, eq=False, repr=False)
class Run(Fact):
    """One run of a test runner or a checker."""

    start: Moment
    source: str  # The check as it was written.
    words: tuple[str, ...]  # The same without its wrappers.
    name: str
    tools: frozenset[str]  # All the tools that are known to have taken part.
    purposes: tuple[Purpose, ...]  # Empty for a task that may check anything.
    language: str
    cwd: str
    reach: Reach
    result: Result
    status: int | None
    report: Report | None
    output: str
    view: View
    in_parts: bool = False
    rewrites: bool = False
    task: bool = False  # The project defines what it does.
    log: str = ""  # The file that its output was sent to.
    rerun: str = ""  # Shell source that does the same again from `launch`.
    launch: str = ""
    obstacle: str = ""
    branch: str = ""
    remote: bool = False  # It stands in a CI log.
    lost_view: View | None = None  # If it ended and all its output went to a task's file, how much of it got there.
    spilled: bool = False  # Its output was too long for the record, and the agent may have been given a file of it.
    passing_parts: int = 0  # How many of its parts passed, where that is all that a filter left.

    scope: RunScope = field(init=False)

    def __post_init__(self) -> None:
        self.scope = RunScope(self.name, self.words[:1], self.tools, self.purposes, self.language, self.cwd, self.reach)

    @property
    def is_tests(self) -> bool:
        return self.purposes[:1] == (Purpose.TESTS,)

    @property
    def is_decided(self) -> bool:
        return self.result is Result.PASSED or self.result is Result.FAILED

    @property
    def is_an_early_tick(self) -> bool:
        """It is one step of a hook runner that is not seen to have ended."""
        return self.report is not None and self.report.tool == "hk" and self.status != 0 and self.report.counts is None

    @property
    def lacks_its_end(self) -> bool:
        return self.spilled and not (self.report and self.report.closed)

    @property
    def is_broken(self) -> bool:
        """Its tests could not run, for a compile or an import error."""
        return self.report is not None and self.report.broken

    @property
    def counts(self) -> Counts:
        return (self.report and self.report.counts) or Counts()

    @property
    def failures(self) -> tuple[Failure, ...]:
        return self.report.failures if self.report else ()

    @property
    def lists_every_failure(self) -> bool:
        whole = self.report is not None and self.report.closed and not self.is_cut and not self.is_broken
        return whole and len(self.failures) >= max(1, self.counts.failed)

    @property
    def is_cut(self) -> bool:
        """Whether a figure may lie in a part of the output that was lost."""
        report = self.report
        has_totals = report and report.closed and (report.is_a_sum or not self.in_parts or self.view is View.FILTERED)
        return self.view is not View.WHOLE and not has_totals


class Action(NamedTuple):
    """One step of a command line."""

    words: tuple[str, ...]  # As written.
    inner: tuple[str, ...]  # Without its wrappers.
    ran: bool | None
    status: int | None

    @property
    def echoes(self) -> bool:
        return self.inner[:1] in (("echo",), ("printf",))


@dataclass(slots=True, eq=False, repr=False)
class Execution(Fact):
    """One command line."""

    start: Moment
    state: State
    actions: tuple[Action, ...]
    ending: str  # The last of its output.

    def success_of(self, action: Action) -> str:
        """The step's own word that it succeeded, unless another step may have said that."""
        is_last = next(each for each in reversed(self.actions) if each.inner[:1] == action.inner[:1]) is action
        is_alone = not any(has_an_ending(each.inner) for each in self.actions if each.inner and each is not action)
        may_be_its_own = is_last and is_alone and self.state is State.FINISHED
        return line_of_success(action.inner, self.ending) if may_be_its_own else ""

    def failure_of(self, action: Action) -> str:
        """Its own word that it failed, if it was only piped, and not filtered in a way that could drop its success."""
        others = [each.inner[0] for each in self.actions if each.inner and each is not action]
        is_alone = {"cd", "tail", "tee", "cat"}.issuperset(others) and self.state is State.FINISHED
        return line_of_failure(action.inner, self.ending) if is_alone else ""


class Trifle(Enum):
    """An edit that leaves what the code does as it was."""

    COMMENTS = "comments"
    OWN_VERSION = "the project's own version number"


class EditText(NamedTuple):
    """What is recorded of an edit's text. A part that is too long to keep is left out whole."""

    removed: str = ""  # Where a tool replaces one string with another, these two share the lines that stayed.
    added: str = ""
    is_whole: bool = False  # `added` is all that the edit wrote.
    hunks: tuple[Hunk, ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()
    before: str | None = None  # The whole file.
    written: str | None = None  # The whole file, if the edit wrote all of it. Ask `file_after`.
    script: tuple[str, ...] = ()  # The words of the shell command that made the edit, and last its input.


NO_TEXT = EditText()


@dataclass(slots=True, eq=False, repr=False)
class Edit(Fact):
    """A change to a file or a folder, or an attempt at one."""

    start: Moment
    path: str
    kind: EditKind
    landed: bool | None
    by: str = ""  # The shell command, if it was no edit tool.
    certain: bool = True  # False for a guess, such as a path that an inline script mentions.
    stash: int = 0  # 1 if it put the agent's edits aside, -1 if it brought them back.
    signature: tuple[int, int] = (0, 0)  # Of what it took out and put in; an edit with the reverse undoes it.
    text: EditText = NO_TEXT
    trifle: Trifle | None = None
    line: int = 0
    anchor: str = ""


@dataclass(slots=True, eq=False, repr=False)
class GitFact(Fact):
    """An act of git's, or for `CLEAN` and `IN_SYNC`, a look at its state."""

    start: Moment
    act: Act
    source: str
    ok: bool | None
    state: State
    names: tuple[str, ...] = ()  # The hashes, branches, tags and numbers that it concerned.
    said: str = ""  # The line of output that shows it.
    seen_only: bool = False  # Git reported it; this command did not do it.


@dataclass(slots=True, eq=False, repr=False)
class Text(Fact):
    """Output, or a file's content."""

    label: str
    text: str
    paths: tuple[str, ...] = ()  # The files that it is the content of.
    own: bool = False  # The agent wrote it, so it is no independent record.
    _lowered: str | None = None

    @property
    def lowered(self) -> str:
        if self._lowered is None:
            self._lowered = folded(self.text)
        return self._lowered


@dataclass(slots=True, eq=False, repr=False)
class Recipes(Fact):
    """The definitions of a directory's tasks."""

    directory: str
    tasks: dict[str, str]


@dataclass(slots=True, eq=False, repr=False)
class Blind(Fact):
    """Something that the trace cannot see into."""

    why: str
    lost: bool = False  # Records are missing, as against a program whose insides are unknown.
    delegation: str = ""
    checks: bool = False  # It is a task or a hook that is there to check, and not to change.
    changes: bool = False  # It is a sub-agent that was asked to change code.


@dataclass(slots=True, eq=False, repr=False)
class Speech(Fact):
    """A prompt, or the agent's own prose. It shows what was asked and what was admitted, and never what happened."""

    text: str
    by_user: bool


def outcome_of(run: Run) -> str:
    """How the run ended, to follow "ended with"."""
    if run.report and run.report.summary:
        return {"failed": "a failure", "passed": "success"}.get(run.report.summary) or one_line(run.report.summary)
    if run.status is not None:
        return f"exit status {run.status}"
    return {Result.PASSED: "no complaint", Result.FAILED: "a failure"}.get(run.result, "no result")


@dataclass(slots=True, eq=False, repr=False)
class ToolUse(Fact):
    """A call of a tool that is neither a shell nor an editor."""

    name: str
    summary: str
    failed: bool
