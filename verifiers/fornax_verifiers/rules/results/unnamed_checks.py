"""Checks that we know by no name of our own: inside a project's task, or called by words that the evidence shares."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.evidence.task_runs import RECENT, recipe_of
from fornax_verifiers.ledger.facts import Result
from fornax_verifiers.ledger.runs import ANNOUNCED
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Subject
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.wording import code, ended, evidence
from fornax_verifiers.shell.effects import READERS

FILLER = words_of("check checks checking run runs step analysis validation generated dry side case project environment")


def assess_by_words(subject: Subject, scene: Scene) -> Assessment | None:
    """Confirms "the dependency audit passed" if something that succeeded in this turn goes by those words."""
    stems = [part[:6] for word in subject.words for part in words_of(word) - FILLER]
    if not stems or min(map(len, stems)) < 3:
        return None

    def goes_by_them(*texts: str) -> bool:
        known = " ".join(texts).lower()
        return all(stem in known for stem in stems)

    for run in scene.runs[:RECENT]:
        passed = (
            [*run.report.passes, *(part.name for part in run.report.parts if part.ok)]
            if run.report and not run.is_tests
            else []
        )
        announced = ANNOUNCED.findall(run.output) if run.task or run.language == "jvm" else []
        if run.origin > scene.turn_start and goes_by_them(
            run.source, *run.tools, *recipe_of(run, scene), *passed, *announced
        ):
            holds = run.result is Result.PASSED and is_fresh(run, scene)
            return about_run(AGREES, "run_passed", f"{ended(run)}, and takes that in.", run) if holds else None
    for execution in scene.executions[:RECENT]:
        for action in execution.actions if execution.origin > scene.turn_start else ():
            if action.inner and action.inner[0] not in READERS | {"git", "gh"} and goes_by_them(*action.words):
                said = execution.success_of(action) if action.status is None else ""
                if not (said or action.status == 0) or not is_fresh(execution, scene):
                    return None
                command, outcome = code(" ".join(action.words)), code(said) if said else "exit status 0"
                shown = evidence(execution, f"{command.strip('`')}: {outcome.strip('`')}", execution.ending)
                return Assessment(AGREES, "command_succeeded", f"{command} ended with {outcome}.", (shown,))
    return None
