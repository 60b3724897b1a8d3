"""The questions that can be asked, of a spec or of a finding, as the engine takes them."""

from __future__ import annotations

import math
import os
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments import comparison, delta_debug
from fornax_lsp.experiments.agent_edits import History, read_history, require_same_branch
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.lab import Lab, Setting
from fornax_lsp.experiments.last_good_tree import suspects
from fornax_lsp.experiments.offers import ATTRIBUTE_TITLE, Edits, default_edits, revert_title
from fornax_lsp.experiments.outcomes import Outcome, inconclusive
from fornax_lsp.experiments.reversals import Reversal, Scope, Undoing
from fornax_lsp.experiments.spec import DEFAULT_SECONDS, REVERT_FILE, RevertParams, Spec
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.experiments.undo import BEGINNING, last_editing_prompt, undo
from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Finding
from fornax_verifiers.paths import is_source, is_test, is_within
from fornax_verifiers.redaction import MASK
from fornax_verifiers.rerun import obstacle_to
from fornax_watchers.worktrees import checkout_of

Method = Callable[[Lab, Sequence[Undoing]], Outcome]


class Question(NamedTuple):
    id: str
    version: int
    claim: str
    title: str
    setting: Setting
    plan: Callable[[Control], Sequence[Undoing]]  # What to undo, worked out from today's files. Raises `Halt`.
    method: Method
    seconds: float
    obstacle: str = ""  # Why it cannot be answered here.
    declared: frozenset[SideEffect] | None = None  # What a spec names. A finding's question names what it needs.


class Since(StrEnum):
    PROMPT = "prompt"  # The user's last prompt that led to edits.
    START = "start"


@dataclass
class Subject:
    """A finding, with all that a thread needs to experiment on it."""

    finding: Finding
    transcript: str
    session_cwd: str
    _history: History | None = field(default=None, init=False)

    @classmethod
    def of(cls, conversation: Conversation, finding: Finding) -> Subject:
        transcript = conversation.transcript
        return cls(finding, transcript.path, transcript.session.cwd)

    def setting(self) -> Setting:
        """The tree is the worktree where the check ran, or without git, the folder where the agent worked."""
        check, started = self.finding.check, self.session_cwd
        cwd = os.path.expanduser((check and check.cwd) or started)
        checkout = checkout_of(os.path.realpath(cwd))
        is_project = started and is_within(cwd, started) and not is_within(os.path.expanduser("~"), started)
        tree = Tree.at(checkout.root if checkout else started if is_project else cwd, cwd, started)
        return Setting(tree, check.command if check else "", cwd, check, self._undisturbed_since)

    def require_same_branch(self, tree: Tree, control: Control) -> None:
        if self.finding.check:
            require_same_branch(self.finding.check, tree, lambda: self.history(tree, control))

    def history(self, tree: Tree, control: Control) -> History:
        self._history = self._history or read_history(self.transcript, tree, control)
        return self._history

    def _undisturbed_since(self) -> float | None:
        check, acts = self.finding.check, self._history.acts if self._history else ()
        if not check or any(act.origin > check.finished and is_source(act.path) for act in acts):
            return None
        # The agent's clock may be ahead of this disk's, but no record is younger than its file.
        written = os.path.getmtime(self.transcript) if os.path.isfile(self.transcript) else math.inf
        return min(check.finished.time, written)


def of_spec(spec: Spec, source: str) -> Question:
    tree, params, observe = Tree.at(source), spec.intervention.params, spec.observe
    setting = Setting(tree, observe.command if observe else "", observe.cwd if observe else ".")

    def plan(_: Control) -> list[Undoing]:
        path = tree.locate(params.path)
        reversal = Reversal(path, tree.read(path), params.content.encode())
        if observe and reversal.current == reversal.undone:
            return [Undoing((reversal,), (f"{path} already holds the spec's content, so the arms are the same.",))]
        return [Undoing((reversal,))]

    title = revert_title([params.path]) if isinstance(params, RevertParams) else spec.intervention.kind
    method = comparison.compare if observe else comparison.observe_content
    declared = frozenset(spec.allowed_side_effects or ())
    named = (spec.id, spec.version, spec.hypothesis.claim_id, title)
    return Question(*named, setting, plan, method, spec.seconds, spec_obstacle(spec), declared)


def spec_obstacle(spec: Spec) -> str:
    if spec.intervention.kind != REVERT_FILE:
        return f"The intervention kind {spec.intervention.kind} is NOT ELIGIBLE. Only {REVERT_FILE} can run."
    if spec.observe and (obstacle := obstacle_to(spec.observe.command)):
        return f"The command would not see the copy: {obstacle}."
    return ""


def revert(
    subject: Subject, paths: Sequence[str] = (), edits: Edits | None = None, since: Since = Since.PROMPT
) -> Question:
    """Does the result depend on the agent's edits to `paths`, or with none, on its `edits`?"""
    setting, edits = subject.setting(), edits or default_edits(subject.finding)
    tree = setting.tree
    bends = [bend for bend in subject.finding.bends if bend.path and edits is Edits.BENDS and not paths]

    def plan(control: Control) -> list[Undoing]:
        if edits is Edits.BENDS and not (paths or bends):
            raise inconclusive("There is nothing to undo: no edit bent this check.")
        chosen = paths or dict.fromkeys(bend.path for bend in bends)
        named = [tree.locate(os.path.join(subject.session_cwd, path)) for path in chosen]

        def choice(path: str) -> bool:
            return path in named if named else edits is Edits.ALL or is_test(path) == (edits is Edits.TESTS)

        subject.require_same_branch(tree, control)
        history = subject.history(tree, control)
        start = BEGINNING if since is Since.START else last_editing_prompt(history, subject.finding.origin, choice)
        if bends and since is not Since.START:  # A test that was written earlier in the turn is the original too.
            first = min(bend.origin for bend in bends)
            start = max((act.origin for act in history.acts if act.origin <= first and choice(act.path)), default=start)
        undoing = undo(tree, history, start, choice, named)
        if not undoing.reversals:
            raise inconclusive("There is nothing to undo: the agent made no such edits, or they are already gone.")
        return [undoing._replace(scope=Scope(history, start, choice, every_file=not named and edits is Edits.ALL))]

    shown = [tree.find(os.path.join(subject.session_cwd, path)) or path for path in paths]
    title = revert_title(shown, edits, whole=since is Since.START)
    return _about(subject, setting, title, plan, comparison.compare, runs=8)


def find_cause(subject: Subject) -> Question:
    """Which hunk, of all that changed since the check last passed, makes it fail? Or, for a cure, pass?"""
    setting, finding = subject.setting(), subject.finding
    check = finding.check
    cured = finding.kind is Kind.CAUSE and bool(check and check.ok)

    def plan(control: Control) -> list[Undoing]:
        subject.require_same_branch(setting.tree, control)
        history = subject.history(setting.tree, control)
        passed = None if cured or not check else check.started if check.ok else check.last_passed
        since = passed or last_editing_prompt(history, finding.origin, lambda _: True)
        if not (guesses := suspects(setting.tree, history, since._replace(time=max(since.time, 0)))):
            raise inconclusive("Neither the transcript nor git shows a change since the check last passed.")
        return guesses

    method = delta_debug.find_fix if cured else delta_debug.find_break
    return _about(subject, setting, ATTRIBUTE_TITLE, plan, method, runs=delta_debug.RUN_BUDGET)


def rerun(subject: Subject) -> Question:
    setting = subject.setting()

    def plan(control: Control) -> list[Undoing]:
        subject.require_same_branch(setting.tree, control)
        return []

    return _about(subject, setting, "Re-run the check", plan, comparison.rerun, runs=1)


def _about(
    subject: Subject, setting: Setting, title: str, plan: Callable[[Control], list[Undoing]], method: Method, runs: int
) -> Question:
    """The time limit leaves room for that many runs, each twice as long as the recorded one."""
    check = subject.finding.check
    seconds = DEFAULT_SECONDS + (round(2 * runs * max(check.finished.time - check.started.time, 0)) if check else 0)
    if not check or not check.command:
        obstacle = "No recorded run stands behind this claim, so there is no check to run."
    elif check.obstacle:
        obstacle = f"The check cannot be run again here: {check.obstacle}."
    elif not os.path.isabs(setting.cwd) or setting.tree.root == "/":
        obstacle = "The transcript does not name a project folder on this machine where the check ran."
    elif MASK in check.command:
        obstacle = "The check's command was recorded with a secret redacted, so it cannot be run again."
    else:
        obstacle = ""
    return Question(str(uuid.uuid4()), 1, subject.finding.id, title, setting, plan, method, seconds, obstacle)
