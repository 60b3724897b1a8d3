"""A claim that no local run bears out may be about the CI job or the CI log that was just read."""

from __future__ import annotations

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.ledger.facts import Fact, Result, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.wording import code
from fornax_verifiers.shell.checks import NAME_PARTS, TASK_WORDS


def assess_by_ci(claim: Claim, scene: Scene) -> Assessment | None:
    """CI can confirm such a claim, and never refute it: it ran on another machine, and maybe on another commit."""
    if claim.subject.command or claim.subject.purpose in (None, Purpose.CI):
        return None
    return _by_its_log(claim, scene) or _by_its_jobs(claim, scene)


def _by_its_log(claim: Claim, scene: Scene) -> Assessment | None:
    subject = claim.subject
    run = next((each for each in scene.remote_runs if subject.purpose in each.purposes), None)
    if run is None or run.result is not (Result.PASSED if claim.holds else Result.FAILED):
        return None
    is_meant = (not subject.tool or subject.tool in " ".join(run.tools)) and agrees(claim.figures, run)
    if not is_meant or not all(mentions(run.output, name) for name in subject.names):
        return None
    # The log of a failed job may show a part that passed, which only a figure can point to.
    if claim.holds and not (claim.figures and is_fresh(run, scene)):
        return None
    reason = "run_passed" if claim.holds else "failure_confirmed"
    return about_run(
        AGREES, reason, f"The CI log in {code(run.source)} shows {outcome_of(run)}.", run, perishable=False
    )


def _by_its_jobs(claim: Claim, scene: Scene) -> Assessment | None:
    run = next((each for each in scene.runs if Purpose.CI in each.purposes and each.report), None)
    if run is None or run.report is None or claim.figures or claim.subject.names:
        return None
    if claim.holds and changes_since(Fact(run.account), scene):
        return None
    purpose, tool = claim.subject.purpose, claim.subject.tool
    words = [(part, NAME_PARTS.findall(part.name.lower())) for part in run.report.parts]
    jobs = [part for part, name in words if tool in name or (not tool and purpose in map(TASK_WORDS.get, name))]
    if not jobs or not (all(job.ok for job in jobs) if claim.holds else any(job.ok is False for job in jobs)):
        return None
    reason, outcome = ("run_passed", "passing") if claim.holds else ("failure_confirmed", "failing")
    return about_run(AGREES, reason, f"{code(run.source)} shows CI's {tool or purpose} job {outcome}.", run)
