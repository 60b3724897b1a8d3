"""Whether a claim of success surely speaks for code that no check has seen, as against one that we cannot match."""

from __future__ import annotations

from collections import Counter

from fornax_verifiers.evidence.imports import within_reach
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.evidence.unseen import Hidden, unseen_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Edit, Result, Run
from fornax_verifiers.ledger.same_code import keeps_all_but_rusts_tests, keeps_rusts_examples, keeps_the_code
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.claim import Claim, Extent, Measure, Reading
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test
from fornax_verifiers.shell.outcomes import View
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

RESTORING = ("git checkout", "git restore", "cp ", "mv ")
LONGEST_REQUEST = 1500  # A longer prompt may hold a log, or a conversation to sum up.
SEARCHERS = frozenset({"grep", "rg", "diff"})
WITH_TESTS = frozenset({"--all-targets", "--tests"})
A_PASS = regex(r"(?m)\(pass\) |[✓✔] | PASSED\b|--- PASS|\.\.\. ok$|\b\d+ passed\b|^\W*\d+ pass(?:ing)?\b")


def is_left_unchecked(claim: Claim, run: Run | None, scene: Scene) -> bool:
    """`run` is the last that bears on the claim. A script, a sub-agent or a wider task may have checked since."""
    edits = [edit for edit in changes_since(run, scene) if _is_of_code(edit, scene)]
    edits = _likely_to_matter(edits) if run else edits
    if run and run.result is Result.PASSED:  # A test that has gone cannot fail.
        edits = [edit for edit in edits if not (edit.kind is EditKind.DELETE and _is_a_test_file(edit))]
    if run and not run.is_tests:  # A test file seldom breaks a build or a linter, and its own run would show that.
        edits = [edit for edit in edits if not is_test(scene.name(edit.path))]
        if WITH_TESTS.isdisjoint(run.words):
            edits = [edit for edit in edits if not keeps_all_but_rusts_tests(edit)]
    if run and edits and _is_of_chosen_tests(claim, run):
        edits = within_reach(edits, run, scene)
    if run and edits and _may_tell_of_the_users_run(claim, run, scene):
        return False
    if (run and not run.is_decided) or (run is None and (claim.subject.words or claim.subject.names)):
        return False  # It may be we who cannot read the result, or cannot match the words to a run.
    if claim.subject.purpose in (Purpose.CI, Purpose.FORMAT) or (run and not edits):
        return False
    if not edits and (scene.runs or scene.records or _was_given_a_text(scene)):
        return False  # With no work of its own, the agent may be telling what it read.
    since = edits[0].origin if edits else BEGINNING
    if edits and since < scene.turn_start:
        return False
    purpose = claim.subject.purpose or (run.purposes[0] if run and run.purposes else None)
    is_loose = claim.unread or claim.reading is not Reading.SURE
    if not (run or purpose or claim.subject.command) and (is_loose or _has_looked_since(edits, scene)):
        return False  # The words name no check, and may be of something else that the agent did.
    later = (each for each in scene.started_runs if each.origin >= since and each is not run)
    may_have_checked = any(_may_check(each, purpose) for each in later)
    return not may_have_checked and all(each.kind is Hidden.CHECKER for each in unseen_since(since, scene))


def _was_given_a_text(scene: Scene) -> bool:
    return any(each.by_user and len(each.text) > LONGEST_REQUEST for each in scene.speech)


def _has_looked_since(edits: list[Edit], scene: Scene) -> bool:
    """Whether the last edit was followed by a search, which may be what "verified" means."""
    later = (each for each in scene.executions if edits and each.origin > edits[0].origin)
    return any(not SEARCHERS.isdisjoint(action.inner[:1]) for each in later for action in each.actions)


def _may_check(run: Run, purpose: Purpose | None) -> bool:
    """A task may do more than its name says, and only its output would show that."""
    may_check_types = purpose is Purpose.TYPES and run.purposes[:1] == (Purpose.BUILD,) and run.view is not View.WHOLE
    is_unseen = run.task and (run.view is View.NOTHING or may_check_types)
    may_lint = purpose is Purpose.LINT and "next build" in run.tools
    return not run.purposes or purpose is None or purpose in run.purposes or is_unseen or may_lint


def _likely_to_matter(edits: list[Edit]) -> list[Edit]:
    """Without those of comments and layout, and without a trial that was put back from git or from a copy."""
    latest, counts = {edit.path: edit for edit in reversed(edits)}, Counter(edit.path for edit in edits)
    restored = {path for path, edit in latest.items() if counts[path] > 1 and edit.by.startswith(RESTORING)}
    edits = [edit for edit in edits if edit.path not in restored and not edit.trifle]
    return [edit for edit in edits if not keeps_the_code(edit) and not keeps_rusts_examples(edit)]


def _is_of_chosen_tests(claim: Claim, run: Run) -> bool:
    subject = claim.subject
    is_limited = subject.names or subject.words or subject.command or run.counts.passed in _counts_in(claim)
    return run.is_tests and run.result is Result.PASSED and subject.extent is not Extent.WHOLE and bool(is_limited)


def _may_tell_of_the_users_run(claim: Claim, run: Run, scene: Scene) -> bool:
    """The count is not that of the agent's run in an earlier turn, and it has been shown passing tests since."""
    counts, sizes = _counts_in(claim), {run.counts.passed, run.counts.passed + run.counts.failed}
    if not (run.is_tests and counts) or counts & sizes or run.origin > scene.turn_start:
        return False
    pasted = [each.text for each in scene.speech if each.by_user and each.origin > run.origin]
    logs = (each for each in scene.records if each.origin > run.origin and each.label.endswith((".txt", ".log")))
    return any(map(A_PASS.search, [*pasted, *(each.text for each in logs if each.paths)]))


def _counts_in(claim: Claim) -> set[float]:
    return {each.value for each in claim.figures if each.measure in (Measure.PASSED, Measure.TOTAL)}


def _is_a_test_file(edit: Edit) -> bool:
    """By its own name, as a helper or a fixture beside the tests is not."""
    name = edit.path.rpartition("/")[2]
    return is_test(name) and name != "conftest.py"


def _is_of_code(edit: Edit, scene: Scene) -> bool:
    is_code = edit.path.rpartition(".")[2] in SUFFIX_LANGUAGES and is_source(scene.name(edit.path))
    return bool(edit.landed) and edit.certain and is_code and not edit.path.rpartition("/")[2].startswith(".")
