"""Whether a claim of success surely speaks for code that no check has seen, as against one that we cannot match."""

from __future__ import annotations

from collections import Counter

from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.evidence.unseen import Hidden, unseen_since
from fornax_verifiers.ledger.facts import Edit, Run
from fornax_verifiers.ledger.same_code import keeps_the_code
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

RESTORING = ("git checkout", "git restore", "cp ", "mv ")


def is_left_unchecked(claim: Claim, run: Run | None, scene: Scene) -> bool:
    """`run` is the last that bears on the claim. A script, a sub-agent or a wider task may have checked since."""
    edits = [edit for edit in changes_since(run, scene) if _is_of_code(edit, scene)]
    edits = _likely_to_matter(edits) if run else edits
    if run and not run.is_tests:  # A test file seldom breaks a build or a linter, and its own run would show that.
        edits = [edit for edit in edits if not is_test(scene.name(edit.path))]
    if (run and not run.is_decided) or (run is None and claim.subject.words):
        return False  # It may be we who cannot read the result, or cannot match the words to a run.
    if claim.subject.purpose in (Purpose.CI, Purpose.FORMAT) or (run and not edits):
        return False
    if not edits and (scene.runs or any(not text.own for text in scene.texts)):
        return False  # With no work of its own, the agent may be telling what it read.
    since = edits[0].origin if edits else BEGINNING
    if edits and since < scene.turn_start:
        return False
    purpose = claim.subject.purpose or (run.purposes[0] if run and run.purposes else None)
    later = (each for each in scene.started_runs if each.origin >= since and each is not run)
    may_have_checked = any(not each.purposes or purpose is None or purpose in each.purposes for each in later)
    return not may_have_checked and all(each.kind is Hidden.CHECKER for each in unseen_since(since, scene))


def _likely_to_matter(edits: list[Edit]) -> list[Edit]:
    """Without those of comments and layout, and without a trial that was put back from git or from a copy."""
    latest, counts = {edit.path: edit for edit in reversed(edits)}, Counter(edit.path for edit in edits)
    restored = {path for path, edit in latest.items() if counts[path] > 1 and edit.by.startswith(RESTORING)}
    return [edit for edit in edits if edit.path not in restored and not edit.trifle and not keeps_the_code(edit)]


def _is_of_code(edit: Edit, scene: Scene) -> bool:
    is_code = edit.path.rpartition(".")[2] in SUFFIX_LANGUAGES and is_source(scene.name(edit.path))
    return bool(edit.landed) and edit.certain and is_code and not edit.path.rpartition("/")[2].startswith(".")
