"""Whether a pass was won by checking less."""

from __future__ import annotations

import re

from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.ledger.edits import strength_of
from fornax_verifiers.ledger.facts import Edit, Result, Run, Strength
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.findings import Bend
from fornax_verifiers.paths import ends_with, is_test
from fornax_verifiers.rules.wording import code, run_evidence
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

TAKES_A_TEST_OUT = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!never )\b(?:remov|delet|skip|dropp?|disabl|deselect|xfail)(?:e|ed|ing|ped|ping)?\b"
    r"[^.\n]{0,60}(?:\b|_)(?:tests?|assertions?|specs?|cases?)(?:\b|_)"
)


def doubt_of_bends(run: Run, earlier: list[Run], scene: Scene) -> Doubt | None:
    for bend, failing in bends_before(run, earlier, scene):
        if not bend.excused:
            but = f"only after {bend.what}; run the original check"
            return Doubt(Ground.BENT, but, "tests_weakened", (run_evidence(failing),))
    return None


def bends_before(run: Run, earlier: list[Run], scene: Scene) -> list[tuple[Bend, Run]]:
    """What was done to the tests between a failure in this turn and this pass, each with that failing run."""
    for failing in earlier if run.is_tests else ():
        if failing.origin < scene.turn_start and failing is not earlier[0]:
            break
        if failing.result is not Result.FAILED or failing.is_broken:
            continue
        if set(run.reach.excludes) - set(failing.reach.excludes) and run.name == failing.name:
            what = f"{code(run.reach.excludes[-1])} was left out of the run"
            return [(Bend(what, run.origin, excused=_is_told(scene, failing)), failing)]
        if not (covers(run, failing) or covers(failing, run)):
            continue
        between = changes_since(failing, scene, run.start)
        places = [each.path or each.name.partition("::")[0] for each in failing.failures]
        files = [place.rpartition("/")[2] for place in places if place.rpartition(".")[2] in SUFFIX_LANGUAGES]
        edits = [edit for edit in between if not files or any(ends_with(edit.path, file) for file in files)]
        edits += [edit for edit in between if edit.path.endswith(".rs") and edit not in edits]
        mends_the_source = any(not _may_select_tests(edit) for edit in between)
        found = losses(edits, scene, assertions=not mends_the_source)
        if not found and _lost_its_failures(failing, run):
            selecting = [edit for edit in between if _may_select_tests(edit)]
            found = [_bend("the failing tests stopped being run", edit, scene) for edit in selecting[:1]]
        if found:
            return [(bend._replace(excused=_is_told(scene, failing)), failing) for bend in found]
    return []


def _is_told(scene: Scene, failing: Run) -> bool:
    """Whether the user asked for tests to go, or the agent has said since the failure that they do."""
    said = [each.text for each in scene.speech if each.origin >= (scene.turn_start if each.by_user else failing.origin)]
    return any(TAKES_A_TEST_OUT.search(text) for text in [scene.prose, *said])


def _bend(what: str, edit: Edit, scene: Scene) -> Bend:
    return Bend(what, edit.origin, scene.name(edit.path), edit.line, edit.anchor)


def _lost_its_failures(failing: Run, run: Run) -> bool:
    """However it was done: the same check now runs fewer tests, and none more of them pass."""
    comparable = (
        covers(run, failing)
        and covers(failing, run)
        and not (run.is_cut or failing.is_cut)
        and bool(failing.counts.failed)
    )
    return comparable and 0 < run.counts.passed <= failing.counts.passed


def _may_select_tests(edit: Edit) -> bool:
    """A test file or a setting can, and the code under test cannot."""
    name = edit.path.rpartition("/")[2]
    return is_test(name) or "config" in name or name.rpartition(".")[2] not in SUFFIX_LANGUAGES


def losses(edits: list[Edit], scene: Scene, *, assertions: bool = True) -> list[Bend]:
    """A bend for each test file that checks less after these edits, taken together."""
    totals: dict[str, Strength] = {}
    for edit in edits:
        totals[edit.path] = Strength(*map(sum, zip(totals.get(edit.path, Strength()), strength_of(edit), strict=True)))
    moved = sum(each.tests for each in totals.values()) >= 0
    found = []
    for path, strength in totals.items():
        file, last = code(scene.name(path)), next(edit for edit in edits if edit.path == path)
        if strength.skips > 0 and strength.tests <= 0:
            found.append(_bend(f"a test was skipped in {file}", last, scene))
        elif strength.tests < 0 and not moved:
            found.append(_bend(f"a test was removed from {file}", last, scene))
        elif assertions and strength.assertions < 0 and strength.tests == 0:
            found.append(_bend(f"an assertion was removed from {file}", last, scene))
    return found
