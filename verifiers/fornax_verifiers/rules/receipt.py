"""What a turn's receipt says besides its claims."""

from __future__ import annotations

from fornax_verifiers.ledger.facts import Edit, Result
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.rules.freshness import net
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import affects
from fornax_verifiers.rules.weakening import losses
from fornax_verifiers.text import one_line


def unchecked_files(scene: Scene) -> tuple[str, ...]:
    """The source files whose last change no passing check has seen."""
    passes = [run for run in scene.runs if run.result is Result.PASSED and not run.rewrites and run.name != "gh"]

    def is_unchecked(edit: Edit) -> bool:
        return not any(run.start > edit.start and affects(edit.path, run, scene.root) for run in passes)

    edits = [edit for edit in scene.edits if edit.landed and edit.certain and is_within(edit.path, scene.root)]
    names = (
        scene.name(edit.path)
        for edit in net([edit for edit in edits if is_source(scene.name(edit.path)) and is_unchecked(edit)])
    )
    return tuple(one_line(name, 300) for name in sorted(set(names)))


def weakened_tests(scene: Scene) -> tuple[str, ...]:
    return tuple(losses(net([edit for edit in scene.edits if edit.landed and edit.origin > scene.turn_start]), scene))
