"""An experiment on a finding of the board: what is asked, who may run it, and how its result is kept."""

from __future__ import annotations

import hashlib
import os
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from fornax_lsp import store
from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.proofs import is_settled
from fornax_lsp.experiments import questions
from fornax_lsp.experiments.bearing import shown_about
from fornax_lsp.experiments.control import CANCELLED
from fornax_lsp.experiments.failed_tests import failed_tests
from fornax_lsp.experiments.offers import Action, Edits
from fornax_lsp.experiments.outcomes import Ending
from fornax_lsp.experiments.proof.question import of_finding
from fornax_lsp.experiments.questions import Question, Since, Subject
from fornax_lsp.experiments.report import markdown
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.reversals import shown
from fornax_lsp.experiments.whole_suite import keep_run
from fornax_lsp.state_paths import state_folder
from fornax_verifiers.model.findings import Finding
from fornax_verifiers.rerun import reproduce, settle

MOST_DIFFS = 20


class Errand(NamedTuple):
    standing: Standing
    action: Action
    paths: tuple[str, ...] = ()
    edits: Edits | None = None
    since: Since | None = None

    @property
    def finding(self) -> str:
        return self.standing.recorded.id

    def question(self) -> Question:
        thread = self.standing.thread
        subject = Subject(self.standing.recorded, thread.path, thread.session.cwd or thread.root)
        if self.action is Action.REVERT:
            return questions.revert(subject, self.paths, self.edits, self.since or Since.PROMPT)
        if self.action is Action.PROVE:
            return of_finding(subject, self.since or Since.START)
        return questions.find_cause(subject) if self.action is Action.ATTRIBUTE else questions.rerun(subject)

    def slot(self, question: Question) -> str:
        """The same for the same question, however it was spelled."""
        if self.action is not Action.REVERT:
            return self.action.value
        return f"revert {_digest(question.title, *sorted(map(self.standing.thread.resolve, self.paths)))}"

    def identity(self, question: Question) -> str:
        """The same in every window. One re-run serves every claim that rests on the run."""
        check = self.standing.recorded.check
        about = check.key if check and self.action is Action.RERUN else self.finding
        return _digest(self.standing.thread.path, about, self.slot(question))


def lock(identity: str) -> BaseFileLock:
    """Held by whichever window is running that experiment. Raises `OSError`."""
    return FileLock(os.path.join(state_folder("locks"), f"{identity}.lock"), mode=0o600)


def as_stored(errand: Errand, result: Result, began: float) -> store.Result | None:
    """None for a refusal or a cancel, which says nothing about the finding and must not replace what did."""
    outcome = result.outcome
    if outcome.name is Ending.BLOCKED or (outcome.text == CANCELLED and not is_settled(result.record.changes)):
        return None
    reversals = () if result.record.changes else result.record.undoing.reversals[:MOST_DIFFS]
    return store.Result(
        errand.finding,
        errand.slot(result.question),
        began,
        outcome.headline,
        outcome.text,
        markdown(result),
        outcome=result.as_json(),
        diffs=tuple(store.FileDiff(item.path, shown(item.current), shown(item.undone)) for item in reversals),
        culprits=tuple(
            store.Culprit(item.path, item.line, item.end_line - item.line + 1, outcome.text)
            for item in outcome.culprits
        ),
        failures=failed_tests(result),
    )


def keep(board: Board, errand: Errand, result: Result, stored: store.Result) -> list[str]:
    """Puts the result on its finding, and gives the findings that it changed."""
    judged = _second_verdicts(board, errand, result)
    if errand.finding not in judged:
        board.record(stored)
    for finding in judged.values():
        kept = stored._replace(finding=finding.id, summary=finding.rationale, attention=finding.attention)
        kept = kept._replace(verdict=finding.verdict.value, reason=finding.reason)
        if errand.action is Action.RERUN:
            kept = kept._replace(run=finding.evidence[0].summary, excerpt=finding.evidence[0].excerpt)
        board.record(kept if finding.id == errand.finding else kept._replace(culprits=()))
    # A run that differs on an unchanged tree, or that an experiment has outranked, is not the last word on its check.
    if errand.action is Action.RERUN and errand.finding in judged and not _is_unexplained_pass(result):
        keep_run(board, result, stored.began)
    return list(dict.fromkeys([errand.finding, *judged]))


def _second_verdicts(board: Board, errand: Errand, result: Result) -> dict[str, Finding]:
    """For each claim that rests on the same run, and on which the result bears."""
    if result.outcome.name is not Ending.COMPLETED or errand.action is Action.PROVE:
        return {}
    siblings, record = board.siblings(errand.finding), result.record
    if errand.action is Action.RERUN:
        (run,) = record.baseline
        return {
            each.recorded.id: reproduce(each.recorded, run.output, run.exit_code, tree_changed=record.tree_changed)
            for each in siblings
            if not each.settled
        }
    thread, tree = errand.standing.thread, result.question.setting.tree
    bends = thread.conversation().judge.bent_checks()
    bends = [bend._replace(path=(bend.path and tree.find(thread.resolve(bend.path))) or "") for bend in bends]
    shown_of = ((each.recorded, shown_about(each.recorded, result, bends)) for each in siblings)
    settled = (settle(finding, what, result.outcome.text) for finding, what in shown_of if what)
    return {finding.id: finding for finding in settled if finding}


def _is_unexplained_pass(result: Result) -> bool:
    return result.record.baseline[0].ok and not result.record.tree_changed


def _digest(*parts: str) -> str:
    return hashlib.sha256(os.fsencode("\n".join(parts))).hexdigest()[:24]
