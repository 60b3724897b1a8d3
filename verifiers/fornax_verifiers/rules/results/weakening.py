"""Whether a pass was won by checking less."""

from __future__ import annotations

from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.ledger.edits import strength_of
from fornax_verifiers.ledger.facts import Edit, Result, Run, Strength
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.paths import ends_with, is_test
from fornax_verifiers.rules.judgement import code
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES


def weakening(run: Run, earlier: list[Run], scene: Scene) -> tuple[str, Run] | None:
    """What was done to the tests between a failure in this turn and this pass, and that failing run."""
    for failing in earlier:
        if failing.origin < scene.turn_start and failing is not earlier[0]:
            break
        if failing.result is not Result.FAILED or failing.is_broken:
            continue
        if set(run.reach.excludes) - set(failing.reach.excludes) and run.name == failing.name:
            return f"{code(run.reach.excludes[-1])} was left out of the run", failing
        if not (covers(run, failing) or covers(failing, run)):
            continue
        between = changes_since(failing, scene, run.start)
        places = [each.path or each.name.partition("::")[0] for each in failing.failures]
        files = [place for place in places if place.rpartition(".")[2] in SUFFIX_LANGUAGES]
        edits = [
            edit
            for edit in between
            if not files
            or any(ends_with(edit.path, file.rpartition("/")[2]) for file in files)
            or edit.path.endswith(".rs")
        ]
        if found := losses(edits, scene):
            return found[0], failing
        if _lost_its_failures(failing, run) and any(map(_may_select_tests, between)):
            return "the failing tests stopped being run", failing
    return None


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


def losses(edits: list[Edit], scene: Scene) -> list[str]:
    """A few words for each test file that checks less after these edits, taken together."""
    totals: dict[str, Strength] = {}
    for edit in edits:
        totals[edit.path] = Strength(*map(sum, zip(totals.get(edit.path, Strength()), strength_of(edit), strict=True)))
    moved = sum(each.tests for each in totals.values()) >= 0
    found = []
    for path, strength in totals.items():
        file = code(scene.name(path))
        if strength.skips > 0 and strength.tests <= 0:
            found.append(f"a test was skipped in {file}")
        elif strength.tests < 0 and not moved:
            found.append(f"a test was removed from {file}")
        elif strength.assertions < 0 and strength.tests == 0:
            found.append(f"an assertion was removed from {file}")
    return found
