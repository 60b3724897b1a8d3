"""The checks that a project's task runs by its definition."""

from __future__ import annotations

from dataclasses import replace

from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.runs import checks_in
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.task_definitions import expand

RECENT = 12


def implied_runs(scene: Scene) -> list[Run]:
    """The checks that a passing task ran by its definition, though its output does not show them."""
    tasks = {run.name: run for run in reversed(scene.runs[:RECENT]) if run.task} if scene.recipes else {}
    return [
        replace(
            run, name=check.name, tools=frozenset({check.name}), purposes=check.tool.purposes, report=None, task=False
        )
        for run in tasks.values()
        if run.result is Result.PASSED
        for source in recipe_of(run, scene)
        for check in checks_in(source)
        if check.tool.purposes[:1] != run.purposes[:1]
    ]


def recipe_of(run: Run, scene: Scene) -> list[str]:
    task = run.name.partition(" ")[2]
    recipes = (each.tasks for each in scene.recipes if each.directory == run.cwd and task in each.tasks)
    return expand(task, next(recipes, {})) if run.task and not run.reach.package else []
