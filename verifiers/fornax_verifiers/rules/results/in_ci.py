"""A claim that no local run bears out may be about the CI job or the CI log that was just read."""

from __future__ import annotations

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.name_match import mentions, systems_in
from fornax_verifiers.evidence.printed_results import view_of_ci
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.ledger.ci_logs import failures_in_log
from fornax_verifiers.ledger.facts import Fact, Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.results.ci_so_far import assess_so_far
from fornax_verifiers.rules.wording import code
from fornax_verifiers.shell.checks import NAME_PARTS, TASK_WORDS
from fornax_verifiers.shell.complaints import complains


def assess_by_ci(claim: Claim, scene: Scene) -> Assessment | None:
    """CI can confirm such a claim, and never refute it: it ran on another machine, and maybe on another commit."""
    if claim.subject.command or claim.subject.purpose is None:
        return _so_far(claim, scene)
    if claim.subject.purpose is Purpose.CI:
        return (None if claim.holds else _by_its_log(claim, scene)) or _so_far(claim, scene)
    return _by_its_log(claim, scene) or _by_its_jobs(claim, scene) or _so_far(claim, scene)


def _so_far(claim: Claim, scene: Scene) -> Assessment | None:
    views = (each for each in scene.runs if Purpose.CI in each.purposes and each.report)
    run = view_of_ci(scene) or max(views, key=lambda each: each.origin, default=None)
    is_of_the_tree = claim.holds and claim.subject.purpose is not Purpose.CI
    if run is None or (is_of_the_tree and changes_since(Fact(run.account), scene)):
        return None
    return assess_so_far(claim, run, scene)


def _by_its_log(claim: Claim, scene: Scene) -> Assessment | None:
    subject = claim.subject
    runs = scene.remote_runs if claim.holds else _with_other_logs(scene)
    if subject.purpose is Purpose.CI:  # It fails if any of its checks does.
        failing = (each for each in runs if each.result is Result.FAILED and each.origin > scene.turn_start)
        run = next((each for each in failing if agrees(claim.figures, each)), None)
    else:
        run = next((each for each in runs if subject.purpose in each.purposes), None)
    if run is None or run.result is not (Result.PASSED if claim.holds else Result.FAILED):
        return None
    is_meant = (not subject.tool or subject.tool in " ".join(run.tools)) and agrees(claim.figures, run)
    shown = run.output if claim.holds or not run.is_tests else _of_its_failures(run)
    if not is_meant or not all(mentions(shown, name) for name in subject.names):
        return None
    # The log of a failed job may show a part that passed, which only a figure can point to.
    if claim.holds and not (claim.figures and is_fresh(run, scene)):
        return None
    reason = "run_passed" if claim.holds else "failure_confirmed"
    return about_run(
        AGREES, reason, f"The CI log in {code(run.source)} shows {outcome_of(run)}.", run, perishable=False
    )


def _of_its_failures(run: Run) -> str:
    """A log names the tests that passed too."""
    parts = [part.name for part in run.report.parts if part.ok is False] if run.report else []
    lines = [line for line in run.output.split("\n") if complains(line)]
    return "\n".join([*(f"{each.path} {each.name} {each.message}" for each in run.failures), *parts, *lines])


def _with_other_logs(scene: Scene) -> list[Run]:
    asked = {run.account for run in scene.remote_runs}
    texts = (text for text in scene.records if text.origin > scene.turn_start and text.account not in asked)
    logged = [run for text in texts for run in failures_in_log(text, scene.root)]
    return sorted(scene.remote_runs + logged, key=lambda run: run.origin, reverse=True)


def _by_its_jobs(claim: Claim, scene: Scene) -> Assessment | None:
    run = next((each for each in scene.runs if Purpose.CI in each.purposes and each.report), None)
    if run is None or run.report is None or (claim.figures and claim.holds) or claim.subject.names:
        return None
    if claim.holds and changes_since(Fact(run.account), scene):
        return None
    purpose, tool = claim.subject.purpose, claim.subject.tool
    words = [(part, NAME_PARTS.findall(part.name.lower())) for part in run.report.parts]
    jobs = [part for part, name in words if tool in name or (not tool and purpose in map(TASK_WORDS.get, name))]
    # "The Windows build" is the job that goes by that word, however the others stand.
    systems = systems_in(" ".join(claim.subject.words))
    jobs = [job for job in jobs if not systems or systems & systems_in(job.name)]
    if not systems <= systems_in(" ".join(job.name for job in jobs)):
        return None
    if not jobs or not (all(job.ok for job in jobs) if claim.holds else any(job.ok is False for job in jobs)):
        return None
    if any(
        each.value != sum(job.ok is False for job in jobs) or run.origin < scene.turn_start for each in claim.figures
    ):
        return None
    reason, outcome = ("run_passed", "passing") if claim.holds else ("failure_confirmed", "failing")
    return about_run(AGREES, reason, f"{code(run.source)} shows CI's {tool or purpose} job {outcome}.", run)
