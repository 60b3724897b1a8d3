"""Run the whole suite: which commands that means for a worktree, and how their results are kept. It needs no claim."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fornax_lsp.board.board import Board
from fornax_lsp.board.review import Ended, Reason, item_id, tree_key
from fornax_lsp.board.run_index import Ran, takes_in
from fornax_lsp.board.tree_scan import path_in
from fornax_lsp.board.usual_suites import scripted_suites, standard_suites
from fornax_lsp.experiments import comparison
from fornax_lsp.experiments.failed_tests import failed_tests
from fornax_lsp.experiments.lab import Lab, Setting
from fornax_lsp.experiments.offers import Action
from fornax_lsp.experiments.outcomes import Ending, Outcome
from fornax_lsp.experiments.questions import Question
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.reversals import Undoing
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.project_settings import load_project
from fornax_lsp.store import OwnRun
from fornax_verifiers.evidence.scope import affects, is_narrowed
from fornax_verifiers.model.findings import Check
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.redaction import MASK, redact
from fornax_verifiers.rerun import check_of_output, obstacle_to
from fornax_verifiers.text import one_line

TITLE = "Run the whole suite"
NONE_KNOWN = (
    "no command that runs this project's tests is known. Name one in .fornax.toml, under [checks], "
    'such as tests = "./scripts/test".'
)
SECONDS = 1800  # A whole suite may never have been timed, and the user can cancel it.
MOST_OTHER_CHECKS = 6


class Suite(NamedTuple):
    root: str
    check: Check  # Its command, its real directory, and what it covers.
    recorded: Check | None = None  # The latest run of that very command.

    # The editor runs it as it does a finding's errand.
    @property
    def action(self) -> Action:
        return Action.RERUN

    @property
    def finding(self) -> str:
        return tree_key(self.root)

    def slot(self, _: Question) -> str:
        return item_id(self.check.cwd, self.check.command)

    def identity(self, question: Question) -> str:
        return self.slot(question)

    def question(self) -> Question:
        check = self.check
        setting = Setting(Tree.at(self.root, check.cwd), check.command, check.cwd, self.recorded)
        obstacle = (why := obstacle_to(check.command)) and f"The command would not see the copy: {why}."
        return Question(str(uuid.uuid4()), 1, "", TITLE, setting, lambda _: [], _run_once, SECONDS, obstacle)


def suites(board: Board, root: str, *, other_checks: bool = False) -> list[Suite]:
    """The widest tests, more where a changed file lies beyond those, and any failing check that they leave out.

    With `other_checks`, the project's builds, linters and the like come too.
    """
    review = board.review(root)
    unchecked = (item.path for item in review.open if item.reason in (Reason.UNCHECKED_CHANGE, Reason.NARROW_CHECK))
    waiting = {path_in(root, name) for name in (*review.changed, *unchecked) if is_source(name)}
    recorded = [suite for ran in board.runs(root).latest() if (suite := _repeat(root, ran))]
    chosen: list[Suite] = []
    for suite in _test_suites(root, recorded, sorted(waiting)):
        reached = {path for path in waiting if _reaches(suite, path)}
        if reached or not chosen:
            chosen.append(suite)
            waiting -= reached
        if not waiting:
            break
    standing = [suite for ran in board.runs(root).standing() if (suite := _repeat(root, ran))]
    others = [suite for suite in standing if suite.check.ok is False]
    if other_checks:
        others += [each for each in (*_named(root), *standing) if each.check.purpose is not Purpose.TESTS]
    most = len(chosen) + MOST_OTHER_CHECKS
    for suite in others:
        is_wanted = suite.check.purpose is not Purpose.CI and (suite.check.whole or suite.check.ok is False)
        if is_wanted and not any(takes_in(each.check, suite.check, strictly=True) for each in chosen):
            chosen.append(suite)
    return chosen[:most]


def keep_run(board: Board, result: Result, began: float) -> Result:
    """Makes a plain run of a check the last word on it, unless it was hindered, cut short or passed for no reason."""
    if result.outcome.name is not Ending.COMPLETED:
        return result
    setting, (run,) = result.question.setting, result.record.baseline
    root, cwd = setting.tree.root, os.path.realpath(setting.cwd)
    check = check_of_output(setting.command, cwd, run.output, run.exit_code, load_project(cwd).checks)
    if check.ok and (failed := _failed_on_these_files(board, root, check)):
        text = (
            f"{result.outcome.text} But {failed}, so it is flaky or depends on where it runs, and that failure stands."
        )
        return result._replace(outcome=Outcome(Ending.INCONCLUSIVE, text, result.outcome.headline))
    scope = os.path.realpath(setting.recorded.scope) if setting.recorded and setting.recorded.scope else root
    own = OwnRun(
        root,
        cwd,
        redact(setting.command),
        began,
        check.ok,
        one_line(check.summary),
        check.purpose,
        whole=not is_narrowed(check.covered, root),
        scope=scope if is_within(scope, root) else root,
        tool=check.tool,
        tools=sorted(check.covered.tools),
        language=check.covered.language,
        failures=failed_tests(result),
    )
    board.record_run(own)
    return result


def _failed_on_these_files(board: Board, root: str, check: Check) -> str:
    """In words, a failure of this same check that no change has followed."""
    fresh = {each.time for each in board.review(root).checks if each.result is Ended.FAILED and each.fresh}
    for ran in board.runs(root).standing():
        suite = _repeat(root, ran) if ran.check.ok is False and ran.time in fresh else None
        if suite and takes_in(check, suite.check, strictly=True):
            return f"`{one_line(ran.check.command, 80)}` failed on these same files"
    return ""


def _run_once(lab: Lab, undoings: Sequence[Undoing]) -> Outcome:
    outcome = comparison.rerun(lab, undoings)
    return outcome._replace(text=f"`{one_line(lab.setting.command, 80)}` ended with {outcome.headline}.")


def _test_suites(root: str, recorded: list[Suite], changed: list[str]) -> Iterator[Suite]:
    """The best first. The agent's own way to start a runner knows the project's environment."""
    tests = [suite for suite in recorded if suite.check.purpose is Purpose.TESTS]
    yield from sorted((suite for suite in tests if suite.check.whole), key=lambda suite: suite.check.ok is None)
    yield from (suite for suite in _named(root) if suite.check.purpose is Purpose.TESTS)
    folders = {root, *(folder for path in changed for folder in _folders_between(root, path))}
    for folder in sorted(folders, key=lambda folder: (folder.count(os.sep), folder)):
        yield from (_of_command(root, command, folder) for command in scripted_suites(folder))
        yield from filter(None, (_widened(suite) for suite in tests if suite.check.cwd == folder))
        yield from (_of_command(root, command, folder) for command in standard_suites(folder))
    yield from filter(None, map(_widened, tests))


def _repeat(root: str, ran: Ran) -> Suite | None:
    check, cwd = ran.check, ran.cwd
    if (
        not check.command
        or check.obstacle
        or MASK in check.command
        or not (is_within(cwd, root) and os.path.isdir(cwd))
    ):
        return None
    return Suite(root, check._replace(cwd=cwd, covered=check.covered._replace(cwd=cwd)), check)


def _named(root: str) -> Iterator[Suite]:
    return (_of_command(root, check.command, root) for check in load_project(root).checks)


def _of_command(root: str, command: str, cwd: str) -> Suite:
    return Suite(root, check_of_output(command, cwd, "", 0, load_project(cwd).checks))


def _widened(suite: Suite) -> Suite | None:
    """The same runner without its chosen files, or failing that, without any of its arguments."""
    check = suite.check
    words = re.findall(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""", check.command)
    targets = {target.removeprefix("./").rstrip("/") for target in check.covered.reach.targets}
    untargeted = [word for word in words if word.strip("'\"").removeprefix("./").rstrip("/") not in targets]
    everything = ["./..."] * (check.covered.language == "go" and "go" in words)
    for attempt in (untargeted, *(words[:count] for count in range(1, len(words)))):
        wider = _of_command(suite.root, " ".join([*attempt, *everything]), check.cwd)
        is_alike = wider.check.covered.name == check.covered.name and wider.check.purpose is Purpose.TESTS
        if is_alike and not is_narrowed(wider.check.covered, check.cwd):
            return wider
    return None


def _reaches(suite: Suite, path: str) -> bool:
    check = suite.check
    return is_within(path, check.cwd) and affects(path.replace(os.sep, "/"), check.covered, check.cwd)


def _folders_between(root: str, path: str) -> Iterator[str]:
    while (path := os.path.dirname(path)) != root and is_within(path, root):
        yield path
