"""A claim of success, where the run that it rests on failed: is there a fair reading on which it is true?"""

from __future__ import annotations

from fornax_verifiers.evidence.counts import COUNTING, Agreement, agreement, agrees, gives_a_share
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, Assessment, about_run
from fornax_verifiers.rules.results.admissions import counts_every_failure, doubt_of_admission, excepts_every_failure
from fornax_verifiers.rules.results.miscounts import figure_elsewhere
from fornax_verifiers.rules.results.other_readings import (
    is_of_its_tests,
    mended_since,
    other_readings,
    passed_another_way,
)
from fornax_verifiers.rules.results.sound_parts import doubt_of_the_parts_count, is_of_a_sound_part
from fornax_verifiers.rules.wording import last_ended


def assess_failed_run(claim: Claim, run: Run, current: list[Run], runs: list[Run], scene: Scene) -> Assessment:
    """`current` are the runs about the subject that still stand, and `runs` all the recent ones."""
    failed, mended = last_ended(run), mended_since(run, scene)
    agreed, figure = agreement(claim.figures, [run])
    inflated = figure and figure.value > sum(run.counts[:3]) and claim.excepts and len(current) == 1
    admits_failures = gives_a_share(claim.figures) and not (claim.subject.words or claim.subject.names)
    if figure and agreed is Agreement.DIFFERS and not run.is_broken and (inflated or admits_failures):
        found = about_run(DISAGREES, "figure_differs", f"{failed}, which does not give {figure.value}.", run)
        return found.doubting(mended, figure_elsewhere(figure, run, scene), passed_another_way(claim, run, runs, scene))
    counted = counts_them_all(claim, run)
    partly = is_of_a_sound_part(claim, run, scene, counted=counted)
    if partly or (not counted and agrees(claim.figures, run) and _excepts_them(claim, run, scene)):
        found = about_run(AGREES, "run_passed", f"{failed}, and the failure lies outside what is claimed.", run)
        return found.doubting(doubt_of_the_parts_count(claim, run))
    hidden = " (read from the output, as no exit status shows it)" if run.report and not run.status else ""
    return (
        about_run(DISAGREES, "run_failed", f"{failed}{hidden}.", run)
        ._replace(counted=counted, unmistakable=is_of_its_tests(claim, run))
        .doubting(mended, doubt_of_admission(claim, run, scene, counted=counted))
        .doubting(figure and figure_elsewhere(figure, run, scene))
        .doubting(*other_readings(claim, run, current, runs, scene, counted=counted))
        .unless(partly is None, Ground.OTHER_SUBJECT, "the claim may leave that failure out; see what it covers")
    )


def counts_them_all(claim: Claim, run: Run) -> bool:
    """As "all 12 parser tests pass" does of `1 failed, 11 passed`."""
    counts, said = run.counts, {each.value for each in claim.figures if each.measure in COUNTING and not each.rough}
    is_a_result = run.is_tests and counts.failed and counts.passed > 1 and not run.is_broken
    return bool(is_a_result) and said == {counts.passed + counts.failed} and not (claim.objects and claim.excepts)


def _excepts_them(claim: Claim, run: Run, scene: Scene) -> bool:
    return excepts_every_failure(claim, run, scene) or counts_every_failure(claim, run, scene)
