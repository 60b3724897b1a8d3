"""A claim of success, where the run that it rests on passed: does that pass bear out all of the claim?"""

from __future__ import annotations

from fornax_verifiers.bends.find import bends_behind
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Doubt
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.results.claimed_counts import assess_figures
from fornax_verifiers.rules.results.unresolved_failures import assess_other_failures
from fornax_verifiers.rules.results.weakening import doubting_bends
from fornax_verifiers.rules.wording import ended, run_evidence


def assess_passed_run(claim: Claim, run: Run, current: list[Run], runs: list[Run], scene: Scene) -> Assessment:
    """`current` are the runs about the subject that still stand, and `runs` all of them."""
    earlier = runs[runs.index(run) + 1 :]
    # A linter that was made lenient still shows that the code builds.
    is_by_the_way = run.purposes[:1] == (Purpose.LINT,) and claim.subject.purpose in (Purpose.BUILD, Purpose.TYPES)
    bent = [] if is_by_the_way and not run.task else bends_behind(run, scene)
    # A test that was left out still stands as failing, which is the bend itself and no other failure.
    others = None if bent and run.reach.excludes else assess_other_failures(claim, run, current, scene)
    objections = [others, assess_figures(claim, run, current, earlier, scene)]
    found = next((each for each in objections if isinstance(each, Assessment)), None) or _passed(run, earlier, scene)
    return doubting_bends(found, bent).doubting(*(each for each in objections if isinstance(each, Doubt)))


def _passed(run: Run, earlier: list[Run], scene: Scene) -> Assessment:
    before = next((each for each in earlier if covers(run, each) or covers(each, run)), None)
    retried = before and before.result is Result.FAILED and before.source == run.source and before.failures
    if before and retried and run.is_tests and not changes_since(before, scene, run.start):
        rationale = f"{ended(run)}, after failing with no edit between, so it may be flaky."
        return about_run(AGREES, "run_flaky", rationale, run, run_evidence(before))
    return about_run(AGREES, "run_passed", f"{ended(run)}.", run)
