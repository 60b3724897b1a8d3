"""Checks that we know by no name of our own: inside a project's task, or called by words that the evidence shares."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.evidence.task_runs import RECENT, recipe_of
from fornax_verifiers.ledger.facts import Execution, Result
from fornax_verifiers.ledger.runs import ANNOUNCED
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Subject
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source
from fornax_verifiers.rules.judgement import VERIFIED, Judgement, about_run, code, ended, evidence
from fornax_verifiers.shell.checks import NAME_PARTS, TASK_WORDS
from fornax_verifiers.shell.effects import READERS

FILLER = words_of("check checks checking run runs step analysis validation generated dry side case project environment")


def judge_by_words(subject: Subject, scene: Scene) -> Judgement | None:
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
            return about_run(VERIFIED, "run_passed", f"{ended(run)}, and takes that in.", run) if holds else None
    for execution in scene.executions[:RECENT]:
        for action in execution.actions if execution.origin > scene.turn_start else ():
            if action.inner and action.inner[0] not in READERS | {"git", "gh"} and goes_by_them(*action.words):
                said = execution.success_of(action) if action.status is None else ""
                if not (said or action.status == 0) or _edited_after(execution, scene):
                    return None
                command, outcome = code(" ".join(action.words)), code(said) if said else "exit status 0"
                shown = evidence(execution, f"{command.strip('`')}: {outcome.strip('`')}", execution.ending)
                return Judgement(VERIFIED, "command_succeeded", f"{command} ended with {outcome}.", (shown,))
    return None


def judge_by_ci_jobs(claim: Claim, scene: Scene) -> Judgement | None:
    """With no run of its own, "lint passed" may be about the job of that name in the CI results that were just read."""
    run = next((each for each in scene.runs if Purpose.CI in each.purposes and each.report), None)
    if run is None or run.report is None or claim.figures or claim.subject.names or not is_fresh(run, scene):
        return None
    purpose = claim.subject.purpose
    jobs = [
        part
        for part in run.report.parts
        if purpose and purpose in map(TASK_WORDS.get, NAME_PARTS.findall(part.name.lower()))
    ]
    if not jobs or not (all(job.ok for job in jobs) if claim.holds else any(job.ok is False for job in jobs)):
        return None
    reason, outcome = ("run_passed", "passing") if claim.holds else ("failure_confirmed", "failing")
    return about_run(VERIFIED, reason, f"{code(run.source)} shows CI's {purpose} job {outcome}.", run)


def _edited_after(execution: Execution, scene: Scene) -> bool:
    """Of a check that we do not know, any file may be the input. That an install worked stays true after a note."""
    later = [edit for edit in scene.edits[:50] if edit.origin > execution.origin]
    installs = any(execution.success_of(action) for action in execution.actions if action.inner)
    return any(not installs or is_source(scene.name(edit.path)) for edit in later)
