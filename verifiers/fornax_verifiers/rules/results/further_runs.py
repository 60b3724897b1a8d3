"""Runs that a claim's subject does not select, but that its figure or its place points to."""

from itertools import islice

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.printed_results import runs_of_scripts, ticks_of_a_script
from fornax_verifiers.evidence.scope import TOP_PACKAGES
from fornax_verifiers.evidence.select_runs import (
    LANGUAGES,
)
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.model.report import Purpose

JUST_NOW = 3  # Commands.


def with_the_counted_run(claim: Claim, runs: list[Run], scene: Scene) -> list[Run]:
    """Words that only describe tests do not rule out the run that has just given the claim's own figure."""
    subject = claim.subject
    counted = tuple(each for each in claim.figures if each.value > 1 and each.measure is Measure.PASSED)
    if not (counted and subject.words) or subject.names or subject.tool or subject.command:
        return runs
    last = max((run for run in scene.runs if run.is_tests), key=lambda run: run.origin, default=None)
    names_a_place = any(word in LANGUAGES or word in TOP_PACKAGES or word == "unit" for word in subject.places)
    if last is None or last in runs or names_a_place or last.origin < scene.turn_start or not agrees(counted, last):
        return runs
    return sorted([last, *runs], key=lambda run: run.start, reverse=True)


def with_scripts(claim: Claim, runs: list[Run], scene: Scene) -> list[Run]:
    """A script's own tally bears on a claim that gives its figure, or that follows it and has no other run."""
    subject = claim.subject
    if subject.purpose not in (Purpose.TESTS, None) or subject.tool or subject.command:
        return runs
    if any(each.value for each in claim.figures):
        if any(run.report and agrees(claim.figures, run) for run in runs[:1]):
            return runs
        scripts = list({run.name: run for run in reversed(list(runs_of_scripts(scene)))}.values())
        scripts += filter(None, [ticks_of_a_script(scene)])
        meant = [run for run in scripts if agrees(claim.figures, run)][:1]
    elif not runs and subject.purpose:
        recent = {each.account for each in scene.executions[:JUST_NOW]}
        meant = [run for run in islice(runs_of_scripts(scene), 1) if run.account in recent]
    else:
        return runs
    return sorted(meant + runs, key=lambda run: run.start, reverse=True)
