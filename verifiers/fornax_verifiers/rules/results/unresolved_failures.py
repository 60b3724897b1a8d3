"""A pass of one part does not mend a failure in another."""

from __future__ import annotations

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, includes, is_narrowed, is_picked
from fornax_verifiers.evidence.select_runs import qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Extent, Measure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Failure, Purpose
from fornax_verifiers.paths import resolve
from fornax_verifiers.rules.assessment import DISAGREES, Assessment, about_run
from fornax_verifiers.rules.results.admissions import doubt_of_a_knowing_claim, doubt_of_admission
from fornax_verifiers.rules.wording import code, ended, run_evidence

ALL_PASS = regex(r"(?i)\W*(?:all|both) (?:\d+ )?(?:still |now )?(?:pass|passing|passed|green)(?: now)?\W*")


def assess_other_failures(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Assessment | Doubt | None:
    subject = claim.subject
    if claim.act is Act.FLAKY and any(each.result is Result.FAILED and each.is_tests for each in current[1:2]):
        return None  # "Passed on retry" is about the run that followed the failure, and no other.
    is_a_routine = subject.tool == "pre-commit" and run.tools.isdisjoint(("pre-commit", "prek"))
    names_no_check = is_a_routine or not (subject.purpose or subject.command or subject.tool)
    counted = any(figure.measure is Measure.PASSED for figure in claim.figures) and agrees(claim.figures, run)
    if (
        names_no_check
        and not (counted and (Purpose.CI in run.purposes or (run.is_tests and not subject.extent)))
        and (doubt := _unsettled_neighbour(claim, run, current, scene))
    ):
        but = f"{ended(doubt)}; see which the claim means"
        return Doubt(Ground.OTHER_FAILURES, but, "other_failures", (run_evidence(doubt),))
    for later in current:  # It says the same of a part, and says it later.
        if later.start > run.start and later.result is Result.FAILED and later.failures and covers(run, later):
            but = f"then {ended(later)}; run it again"
            return Doubt(Ground.OTHER_FAILURES, but, "other_failures", (run_evidence(later),))
    if counted or subject.command or subject.names or qualifiers(subject) or (names_no_check and not subject.extent):
        return None
    for failing in current:
        if failing.result is not Result.FAILED or not (failing.failures or failing.counts.failed):
            continue
        if failing.start < run.start and (not is_fresh(failing, scene) or was_retried(failing, current, scene)):
            continue
        sure = subject.extent is not Extent.SOME and subject.purpose is Purpose.TESTS and not failing.is_broken
        if claim.excepts or (not sure and failing.origin < scene.turn_start):
            continue
        alike = (each for each in current if each.name == failing.name)
        unread = (each.start > failing.start and each.result is Result.UNCLEAR for each in alike)
        rationale = f"{ended(failing)}, and since then only {code(run.source)} has passed."
        return (
            about_run(DISAGREES, "run_failed", rationale, failing, run_evidence(run))
            ._replace(unmistakable=sure)
            .unless(any(unread), Ground.UNSEEN, "a later run shows no result, and may have passed; run it all")
            .doubting(doubt_of_admission(claim, failing, scene), doubt_of_a_knowing_claim(claim, failing, scene))
            .unless(not sure, Ground.OTHER_SUBJECT, "the claim may mean just that one; run the other again")
            .unless(_may_lie_within(failing, run), Ground.OTHER_RECORD, "that may hold the failures; run it all")
        )
    return None


def _unsettled_neighbour(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Run | None:
    """A claim that names no check ("it passes", "all green") is true only if it is true of each that it may mean."""
    recent = [each for each in current if each.origin > scene.turn_start and each.purposes[:1] != run.purposes[:1]]
    # CI that is still running or was seen before the run is not what is meant, and a fixer has no result.
    meant = [each for each in recent if Purpose.CI not in each.purposes or (each.start > run.start and each.is_decided)]
    # CI, or a task that checks everything, makes up for an earlier run that we could not read.
    if Purpose.CI in run.purposes or not run.purposes:
        meant = [each for each in meant if each.is_decided or each.start > run.start]
    # Straight after a run of tests, a bare "all pass" is not about an earlier check that we could not read.
    if (
        run.is_tests
        and scene.executions[0].account is run.account
        and ALL_PASS.fullmatch(scene.prose, claim.start, claim.end)
    ):
        meant = [each for each in meant if each.is_decided or each.account is run.account]
    latest = {each.purposes[:1]: each for each in reversed(meant) if each.is_decided or not each.rewrites}
    return next((each for each in latest.values() if each.result is not Result.PASSED and is_fresh(each, scene)), None)


def was_retried(failing: Run, current: list[Run], scene: Scene) -> bool:
    """Whether every test that failed there was in a later run that passed."""
    passes = [run for run in current if run.result is Result.PASSED and run.start > failing.start]
    flavours = words_of(failing.name) & {"e2e", "integration"}
    for run in passes:
        same_language = run.language == failing.language or not (run.language and failing.language)
        if same_language and not is_narrowed(run, scene.root) and flavours <= words_of(run.name):
            return True
    return bool(failing.failures) and all(
        any(_retries(run, each, failing) for run in passes) for each in failing.failures
    )


def _retries(run: Run, failure: Failure, failing: Run) -> bool:
    picked = (item.rpartition("/")[2] for item in (*run.reach.filters, *run.reach.targets))
    if any(item in f"{failure.path} {failure.name}" for item in picked) or mentions(run.output, failure.name):
        return True
    return bool(failure.path and run.reach.targets) and includes(run, resolve(failing.cwd, failure.path))


def _may_lie_within(failing: Run, run: Run) -> bool:
    """Failures without a place may lie in the directory that passed."""
    return not all(each.path for each in failing.failures) and run.name == failing.name and not is_picked(run)
