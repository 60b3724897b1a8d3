"""The proof as a question for the engine: about an agent's edits, or about all that a branch has changed."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.experiments import git, questions
from fornax_lsp.experiments.agent_edits import History
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.offers import PROVE_TITLE
from fornax_lsp.experiments.outcomes import inconclusive, listed
from fornax_lsp.experiments.proof.changes import find_changes, is_provable
from fornax_lsp.experiments.proof.method import prove
from fornax_lsp.experiments.questions import Question, Since, Subject
from fornax_lsp.experiments.reversals import Reversal, Undoing
from fornax_lsp.experiments.spec import DEFAULT_SECONDS
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.experiments.undo import BEGINNING, commit_before, last_editing_prompt, undo
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.report import Purpose

# A proof that runs out of time keeps its answers, and the next one goes on from there.
SECONDS = 3 * DEFAULT_SECONDS
WHOLE_RUNS = 20  # There is time besides for so many runs as long as the recorded one.


def of_finding(subject: Subject, since: Since = Since.START) -> Question:
    """Which of the agent's changes to source files does the finding's check hold?"""
    question, check = questions.rerun(subject), subject.finding.check
    tree = question.setting.tree

    def plan(control: Control) -> list[Undoing]:
        subject.require_same_branch(tree, control)
        history = subject.history(tree, control)
        start = BEGINNING if since is Since.START else last_editing_prompt(history, subject.finding.origin, is_provable)
        return _worth_proving(_agents_edits(tree, history, start), control)

    is_tests = check is None or check.purpose is Purpose.TESTS
    obstacle = question.obstacle or ("" if is_tests else "A proof needs tests, and this claim rests on another check.")
    seconds = SECONDS + (round(WHOLE_RUNS * max(check.finished.time - check.started.time, 0)) if check else 0)
    return question._replace(title=PROVE_TITLE, plan=plan, method=prove, seconds=seconds, obstacle=obstacle)


def of_worktree(suite: Question, base: str) -> Question:
    """Which of the differences from that commit does the suite hold, whoever made them?"""
    tree = suite.setting.tree

    def plan(control: Control) -> list[Undoing]:
        paths = [path for path in git.changed_since(tree.root, base) if is_provable(path) and tree.find(path) == path]
        return _worth_proving(Undoing(tuple(_from_commit(tree, base, paths))), control)

    return suite._replace(title=PROVE_TITLE, plan=plan, method=prove)


def _agents_edits(tree: Tree, history: History, start: Origin) -> Undoing:
    """A revert gives up on a file that others have edited since. A proof can ask about their work too."""
    undoing = undo(tree, history, start, is_provable, strict=False)
    left = list(filter(is_provable, undoing.left))
    first = next((act.origin for act in history.acts if act.origin >= start and act.path in left), history.start)
    commit = commit_before(tree, history, first) if left else ""
    shared = _from_commit(tree, commit, left) if commit else []
    paths = [reversal.path for reversal in shared]
    notes = [f"{listed(paths)} changed after the agent's edits, so all that differs there from git was tried."] * bool(
        paths
    )
    if lost := [path for path in left if path not in paths]:
        notes.append(f"Neither the transcript nor git holds what {listed(lost)} had before, so that was left out.")
    return Undoing((*undoing.reversals, *shared), (*undoing.notes, *notes))


def _from_commit(tree: Tree, commit: str, paths: Sequence[str]) -> list[Reversal]:
    return [Reversal(path, tree.read(path), data) for path, data in git.contents(tree.root, commit, paths).items()]


def _worth_proving(undoing: Undoing, control: Control) -> list[Undoing]:
    if not find_changes(undoing.reversals, control.check).all:
        nothing = "There is nothing to prove: no code has changed but for tests, comments, imports and layout."
        raise inconclusive(" ".join([nothing, *undoing.notes]))
    return [undoing]
