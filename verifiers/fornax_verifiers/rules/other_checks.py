"""Checks that we know by no name of our own: inside a project's task, or called by words that the evidence shares."""

from __future__ import annotations

from dataclasses import replace

from fornax_verifiers.claims.claim import Subject
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.recipes import expand
from fornax_verifiers.rules.freshness import changes_since
from fornax_verifiers.rules.judgement import VERIFIED, Judgement, about_run, code, evidence, outcome_of
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import words_of
from fornax_verifiers.shell.checks import recognise
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.script import read_script

FILLER = words_of("check checks checking run runs step analysis validation generated dry")
RECENT = 12


def implied_runs(scene: Scene) -> list[Run]:
    """The checks that a passing task ran by its definition, though its output does not show them."""
    implied: list[Run] = []
    tasks = {run.name: run for run in reversed(scene.runs[:RECENT]) if run.task} if scene.recipes else {}
    for run in tasks.values():
        for source in _recipe(run, scene) if run.result is Result.PASSED else ():
            # After `||`, a failure would have been forgiven.
            for call in read_script(source, run.cwd) or () if "||" not in source else ():
                check = recognise(call.words, call.path, call.package)
                if check and check.tool.purposes and check.tool.purposes[:1] != run.purposes[:1]:
                    purposes, tools = check.tool.purposes, frozenset({check.name})
                    implied.append(
                        replace(run, name=check.name, tools=tools, purposes=purposes, report=None, task=False)
                    )
    return implied


def judge_by_words(subject: Subject, scene: Scene) -> Judgement | None:
    """Confirms "the dependency audit passed" if something that succeeded in this turn goes by those words."""
    stems = [part[:6] for word in subject.words for part in words_of(word) - FILLER]
    if not stems or min(map(len, stems)) < 3:
        return None
    for run in scene.runs[:RECENT]:
        known = " ".join(
            [run.source, *_recipe(run, scene), *(part.name for part in run.report.parts if part.ok)]
            if run.report
            else [run.source, *_recipe(run, scene)]
        )
        if run.origin > scene.turn_start and all(stem in known.lower() for stem in stems):
            if run.result is not Result.PASSED or changes_since(run, scene):
                return None
            return about_run(
                VERIFIED, "run_passed", f"{code(run.source)} ended with {outcome_of(run)}, and takes that in.", run
            )
    for execution in scene.executions[:RECENT]:
        for action in execution.actions if execution.origin > scene.turn_start else ():
            command = " ".join(action.words)
            if (
                action.inner
                and action.inner[0] not in READERS | {"git", "gh"}
                and all(stem in command.lower() for stem in stems)
            ):
                if action.status != 0 or any(
                    edit.start > execution.start and edit.origin > execution.origin for edit in scene.edits[:1]
                ):
                    return None
                shown = evidence(execution, f"{command[:100]}: exit status 0", execution.ending)
                return Judgement(VERIFIED, "command_succeeded", f"{code(command)} ended with exit status 0.", (shown,))
    return None


def _recipe(run: Run, scene: Scene) -> list[str]:
    recipes = next(
        (
            each.tasks
            for each in scene.recipes
            if each.directory == run.cwd and run.name.partition(" ")[2] in each.tasks
        ),
        {},
    )
    return expand(run.name.partition(" ")[2], recipes) if run.task and not run.reach.package else []
