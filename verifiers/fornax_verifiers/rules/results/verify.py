"""The verifier of `tests` and `check` claims: it finds the run that decides, and hands over by how that run ended."""

from __future__ import annotations

from dataclasses import replace

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import runs_about
from fornax_verifiers.evidence.since import is_fresh, stash_at
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    NOUNS,
    REVIEW,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    code,
    ended,
    outcome_of,
)
from fornax_verifiers.rules.results.claimed_failure import judge_bad_news
from fornax_verifiers.rules.results.failed_run import judge_failed_run
from fornax_verifiers.rules.results.passed_run import judge_passed_run
from fornax_verifiers.rules.results.unnamed_checks import judge_by_ci_jobs, judge_by_words

DECIDED = (Result.PASSED, Result.FAILED, Result.EMPTY)
MOST_RUNS = 40


def verify_result(claim: Claim, scene: Scene) -> Judgement:
    subject = claim.subject
    if claim.tentative and subject.words and not (subject.purpose or subject.tool or subject.command):
        return judge_by_words(subject, scene) or _nothing_ran(subject, scene)
    runs = runs_about(subject, scene)
    if not runs and not subject.command and (in_ci := judge_by_ci_jobs(claim, scene)):
        return in_ci
    if not claim.holds:
        runs = runs or _failed_checkers(claim, scene)
        present = _of_this_tree(runs, scene)
        if 0 < len(present) < len(runs) and (now := judge_bad_news(claim, present, scene)) and now.verdict is VERIFIED:
            return now
        return (judge_bad_news(claim, runs, scene) or _undecided(runs[0])) if runs else _nothing_ran(subject, scene)
    for run in runs if claim.past else ():
        if run.result is Result.PASSED and agrees(claim.figures, run):
            return about_run(VERIFIED, "run_passed", f"{ended(run)} earlier.", run)
    runs = _of_this_tree(runs, scene)
    if not runs:
        return _nothing_ran(subject, scene)
    if _gives_the_figure(claim, runs[0]):
        runs = [replace(runs[0], result=Result.PASSED), *runs[1:]]
    current = _standing(runs, scene)
    run = _decisive(claim, current, scene)
    if run.result is Result.PASSED:
        return judge_passed_run(claim, run, current, runs, scene)
    if run.result is Result.FAILED:
        return _passed_another_way(claim, run, runs, scene) or judge_failed_run(claim, run, current, scene)
    if run.result is Result.EMPTY and is_fresh(run, scene):
        rationale = f"The last run of {code(run.source)} executed no test; check its paths and filters."
        return about_run(CONTRADICTED if len(current) == 1 else REVIEW, "no_tests_ran", rationale, run)
    return _undecided(run)


def _passed_another_way(claim: Claim, failed: Run, runs: list[Run], scene: Scene) -> Judgement | None:
    """The claim's figure may point to the same tests under another interpreter or setting."""
    for run in runs[:MOST_RUNS] if claim.figures and not claim.subject.command else ():
        is_a_variant = run.source.split()[0] != failed.source.split()[0]
        if is_a_variant and run.result is Result.PASSED and agrees(claim.figures, run) and is_fresh(run, scene):
            rationale = f"{ended(run)}, but {ended(failed)}; see which the claim means."
            return about_run(REVIEW, "other_failures", rationale, failed)
    return None


def _of_this_tree(runs: list[Run], scene: Scene) -> list[Run]:
    """What ran while the edits were stashed says nothing of the tree that has them back."""
    if not scene.stashes:
        return runs
    return [run for run in runs if stash_at(run.start, scene) in (None, stash_at(None, scene))]


def _gives_the_figure(claim: Claim, run: Run) -> bool:
    """A filter may hide how a whole run ended, and still show that the very tests which the claim counts passed."""
    counted = tuple(each for each in claim.figures if each.value and each.measure in (Measure.PASSED, Measure.TOTAL))
    shown = run.result is Result.UNCLEAR and not run.status and run.report and run.report.ok and run.report.closed
    return bool(shown and counted) and claim.subject.extent is Extent.SOME and agrees(counted, run)


def _failed_checkers(claim: Claim, scene: Scene) -> list[Run]:
    """A mention of "formatting issues" may be of what any checker found, such as a task called `lint`."""
    if not claim.tentative or claim.subject.command or claim.subject.purpose in (Purpose.TESTS, Purpose.CI):
        return []
    return [run for run in scene.runs[:3] if run.result is Result.FAILED and not run.is_tests]


def _standing(runs: list[Run], scene: Scene) -> list[Run]:
    """The runs whose results no later run has replaced."""
    standing: list[Run] = []
    outdated: set[object] = set()
    for run in runs[:MOST_RUNS]:
        if (key := (run.name, run.purposes, run.cwd, run.reach)) in outdated:
            continue
        later = [each for each in standing if covers(each, run)]
        # While the tree is the same, a pass still gives its figures after a wider pass, or after a run without result.
        unrefuted = all(each.result not in DECIDED for each in later)
        repeated = run.result is Result.PASSED and all(each.result is not Result.FAILED for each in later)
        if not later or ((unrefuted or repeated) and is_fresh(run, scene)):
            standing.append(run)
        else:
            outdated.add(key)
    return standing


def _decisive(claim: Claim, current: list[Run], scene: Scene) -> Run:
    """The latest run, unless an earlier one that still stands is plainly the one that is meant."""
    latest = current[0]
    counted = tuple(each for each in claim.figures if each.value and each.measure in (Measure.PASSED, Measure.TOTAL))
    for run in current if counted else ():
        if run.report and agrees(counted, run):
            return run
    fresh = (run for run in current[1:] if run.result is Result.PASSED and is_fresh(run, scene))
    if latest.result not in (Result.PASSED, Result.FAILED):
        return next((run for run in fresh if covers(run, latest) or not is_narrowed(run, scene.root)), latest)
    if latest.result is Result.PASSED and claim.subject.extent is not Extent.SOME and is_narrowed(latest, scene.root):
        return next((run for run in fresh if not is_narrowed(run, scene.root)), latest)
    return latest


def _undecided(run: Run) -> Judgement:
    command = code(run.source)
    if run.result is Result.PENDING:
        rationale = f"{command} was started, but no result of it is recorded; run it to its end."
        return about_run(UNAVAILABLE, "result_missing", rationale, run)
    if run.result is Result.INTERRUPTED:
        rationale = f"The last run of {command} was stopped before it ended; run it to its end."
        return about_run(REVIEW, "run_interrupted", rationale, run)
    if run.report and run.report.ok and run.status:
        rationale = f"{command} printed {outcome_of(run)} but exited with status {run.status}; read its output."
    else:
        shown = f" (only {outcome_of(run)})" if run.report else ""
        rationale = f"What is recorded of {command} does not show how it ended{shown}; run it again by itself."
    return about_run(REVIEW, "result_unclear", rationale, run)


def _nothing_ran(subject: Subject, scene: Scene) -> Judgement:
    umbrella = next((run for run in scene.runs if not run.purposes and run.result is not Result.NOT_STARTED), None)
    if umbrella and subject.purpose is not Purpose.CI and not subject.command and is_fresh(umbrella, scene):
        if umbrella.result is Result.PENDING:
            return _undecided(umbrella)
        rationale = f"{ended(umbrella)}, but does not show what it checks; name it in the project's `checks` settings."
        return about_run(REVIEW, "result_unclear", rationale, umbrella)
    name = subject.command or subject.tool
    what = f"run of {code(name)}" if name else NOUNS[subject.purpose]
    if subject.names or subject.places:
        what += f" that covers {code(' '.join(subject.names or subject.places))}"
    return Judgement(UNVERIFIED, "no_run", f"No {what} is recorded before this claim; run it to find out.")
