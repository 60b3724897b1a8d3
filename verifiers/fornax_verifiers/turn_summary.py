"""What a turn's receipt says besides its claims."""

from __future__ import annotations

from operator import attrgetter

from fornax_verifiers.bends.find import bends_of_the_turn, tests_lost_in_the_turn
from fornax_verifiers.claims.completion import says_done
from fornax_verifiers.evidence.dependencies import check_of
from fornax_verifiers.evidence.scope import affects, covers
from fornax_verifiers.evidence.since import net, of_this_tree
from fornax_verifiers.ledger.facts import Edit, Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Check
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.text import one_line


def unchecked_files(scene: Scene) -> tuple[str, ...]:
    """The source files whose last change no passing check has seen."""
    passes = [run for run in scene.runs if run.result is Result.PASSED and not run.rewrites and run.name != "gh"]
    unchecked: list[Edit] = []
    settled: set[str] = set()  # An edit that a check has seen speaks for all earlier ones to that file.
    for edit in scene.edits:
        if edit.path in settled or not (edit.landed and edit.certain):
            continue
        is_ours = is_within(edit.path, scene.root) and is_source(scene.name(edit.path))
        if is_ours and not any(run.start > edit.start and affects(edit.path, run, scene.root) for run in passes):
            unchecked.append(edit)
        else:
            settled.add(edit.path)
    return tuple(sorted({one_line(scene.name(edit.path), 300) for edit in net(unchecked)}))


def weakened_tests(scene: Scene) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(bend.what for bend in bends_of_the_turn(scene)), *tests_lost_in_the_turn(scene)]))


def standing_checks(scene: Scene) -> list[Check]:
    """The last run of each check that no later, wider one has replaced, newest first."""
    standing: list[Run] = []
    for run in of_this_tree(scene.started_runs, scene):
        if run.is_decided and not run.rewrites and not any(covers(each, run) for each in standing):
            standing.append(run)
    for run in of_this_tree(scene.started_runs, scene):  # A run without a result tells only of a check that has none.
        if not (run.is_decided or run.rewrites or any(covers(each, run) for each in standing)):
            standing.append(run)
    standing.sort(key=attrgetter("start"), reverse=True)
    return [check_of(run, scene) for run in standing]


def closes_with_success(scene: Scene, last_act: Origin) -> bool:
    closing = (each for each in scene.speech if not each.by_user and each.origin >= max(last_act, scene.turn_start))
    return any(says_done(each.text) for each in closing)
