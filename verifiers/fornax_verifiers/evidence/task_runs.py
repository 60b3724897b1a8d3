"""The checks that a project's task runs by its definition."""

from __future__ import annotations

import re
from dataclasses import replace

from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.runs import HOOK_RUNNERS, checks_in
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.ledger.task_definitions import expand
from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.outcomes import View

RECENT = 12
TASK_FILE = re.compile(r"(?i)(?:package\.json|turbo\.json|makefile|justfile|taskfile\.ya?ml|\.toml|\.sh)$|tasks/")

Inner = tuple[str, tuple[Purpose, ...]]  # A check's name and its purposes.


@once_a_scene
def implied_runs(scene: Scene) -> list[Run]:
    """The checks that a passing task ran by its definition, though its output does not show them."""
    tasks = {run.name: run for run in reversed(scene.runs[:RECENT]) if run.task}
    return [
        replace(run, name=name, tools=frozenset({name}), purposes=purposes, report=None, task=False)
        for run in tasks.values()
        if run.result is Result.PASSED
        for name, purposes in _defined(run, scene) or _shown_before(run, scene)
        if purposes[:1] != run.purposes[:1]
    ]


def _defined(run: Run, scene: Scene) -> list[Inner]:
    return [(check.name, check.tool.purposes) for source in recipe_of(run, scene) for check in checks_in(source)]


def _shown_before(run: Run, scene: Scene) -> list[Inner]:
    """Where a filter cut its output, an earlier run of the same task may have shown what it does."""
    if run.view is View.WHOLE or run.words[0] in HOOK_RUNNERS:  # Which hooks run depends on the files.
        return []
    same = [each for each in scene.runs if each.words == run.words and each.cwd == run.cwd and not each.task]
    if not same:
        return []
    changed = next((edit.start for edit in scene.edits if TASK_FILE.search(edit.path)), (BEGINNING, 0))
    shown = {each.purposes[:1] for each in same if each.start == run.start}
    earlier = (each for each in same if changed < each.start < run.start and each.purposes[:1] not in shown)
    return list(dict.fromkeys((each.name, each.purposes) for each in earlier))


def recipe_of(run: Run, scene: Scene) -> list[str]:
    task = run.name.partition(" ")[2]
    recipes = (each.tasks for each in scene.recipes if each.directory == run.cwd and task in each.tasks)
    return expand(task, next(recipes, {})) if run.task and not run.reach.package else []
