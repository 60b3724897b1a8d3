"""What a turn's receipt says besides its claims."""

from __future__ import annotations

from fornax_verifiers.evidence.scope import affects
from fornax_verifiers.evidence.since import net
from fornax_verifiers.ledger.facts import Edit, Result
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.rules.results.weakening import losses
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
    return tuple(losses(net(scene.edits_of_the_turn), scene))
