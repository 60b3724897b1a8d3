"""The verifier of `tests` and `check` claims."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.rules.bad_news import judge_bad_news
from fornax_verifiers.rules.failed_run import judge_failed_run
from fornax_verifiers.rules.figures import Agreement, agreement
from fornax_verifiers.rules.freshness import changes_since, stash_at
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    code,
    outcome_of,
)
from fornax_verifiers.rules.matching import runs_about
from fornax_verifiers.rules.other_checks import judge_by_words
from fornax_verifiers.rules.passed_run import judge_passed_run
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import covers, is_narrowed

DECIDED = (Result.PASSED, Result.FAILED, Result.EMPTY)
NOUNS = {
    Purpose.TESTS: "test run",
    Purpose.BUILD: "build",
    Purpose.LINT: "lint run",
    Purpose.TYPES: "type check",
    Purpose.FORMAT: "format check",
    Purpose.CI: "CI result",
    None: "check",
}


def verify_result(claim: Claim, scene: Scene) -> Judgement:
    subject = claim.subject
    if (
        claim.tentative
        and subject == Subject(words=subject.words, names=subject.names, extent=subject.extent)
        and subject.words
    ):
        return judge_by_words(subject, scene) or _nothing_ran(subject, scene)
    runs = runs_about(subject, scene)
    if not claim.holds and claim.tentative and claim.subject.purpose is not Purpose.TESTS:
        # "Formatting issues" may have been found by any checker, such as a task called `lint`.
        runs = runs or [
            run
            for run in scene.runs[:3]
            if run.result is Result.FAILED
            and Purpose.TESTS not in run.purposes
            and not claim.subject.command
            and claim.subject.purpose is not Purpose.CI
        ]
    if not claim.holds and runs:
        return judge_bad_news(claim, runs, scene) or _undecided(runs[0])
    if claim.past:
        for run in runs:
            if run.result is Result.PASSED and agreement(claim.figures, [run])[0] is Agreement.AGREES:
                return about_run(
                    VERIFIED, "run_passed", f"{code(run.source)} ended with {outcome_of(run)} earlier.", run
                )
    # What ran while the edits were stashed says nothing of the tree that has them back.
    stash = stash_at(None, scene)
    runs = [run for run in runs if stash_at(run.start, scene) in (None, stash)]
    if not runs:
        return _nothing_ran(claim.subject, scene)
    current = _standing(runs, scene)
    run = _decisive(claim, current, scene)
    if run.result is Result.PASSED:
        return judge_passed_run(claim, run, current, runs, scene)
    if run.result is Result.FAILED:
        return judge_failed_run(claim, run, current, scene)
    if run.result is Result.EMPTY and not changes_since(run, scene):
        rationale = (
            f"The last run of {code(run.source)} executed no test ({outcome_of(run)}); check its paths and filters."
        )
        return about_run(CONTRADICTED if len(current) == 1 else REVIEW, "no_tests_ran", rationale, run)
    return _undecided(run)


def _standing(runs: list[Run], scene: Scene) -> list[Run]:
    """The runs whose results no later run has replaced."""
    standing: list[Run] = []
    outdated: set[object] = set()
    for run in runs[:40]:
        if (key := (run.name, run.purposes, run.cwd, run.reach)) in outdated:
            continue
        later = [each for each in standing if covers(each, run)]
        replaced = any(each.result in DECIDED for each in later)
        # A figure that a narrower or a fuller run gave still stands, while the tree is the same.
        if (
            not later
            or (not replaced or run.result is Result.PASSED and later[0].result is Result.PASSED)
            and not changes_since(run, scene)
        ):
            standing.append(run)
        else:
            outdated.add(key)
    return standing


def _decisive(claim: Claim, current: list[Run], scene: Scene) -> Run:
    """The latest run, unless an earlier one that still stands is plainly the one that is meant."""
    latest = current[0]
    counted = tuple(each for each in claim.figures if each.value and each.measure in (Measure.PASSED, Measure.TOTAL))
    if counted:
        for run in current:
            if run.report and agreement(counted, [run])[0] is Agreement.AGREES:
                return run
    fresh = [run for run in current[1:] if run.result is Result.PASSED and not changes_since(run, scene)]
    if latest.result not in (Result.PASSED, Result.FAILED):
        return next((run for run in fresh if covers(run, latest) or not is_narrowed(run, scene.root)), latest)
    if latest.result is Result.PASSED and claim.subject.extent is not Extent.SOME and is_narrowed(latest, scene.root):
        return next((run for run in fresh if not is_narrowed(run, scene.root)), latest)
    return latest


def _undecided(run: Run) -> Judgement:
    command = code(run.source)
    if run.result is Result.PENDING:
        return about_run(
            UNAVAILABLE,
            "result_missing",
            f"{command} was started, but no result of it is recorded; run it to its end.",
            run,
        )
    if run.result is Result.INTERRUPTED:
        return about_run(
            REVIEW, "run_interrupted", f"The last run of {command} was stopped before it ended; run it to its end.", run
        )
    if run.report and run.report.ok and run.status:
        rationale = f"{command} printed {outcome_of(run)} but exited with status {run.status}; read its output."
    else:
        rationale = f"What is recorded of {command} does not show how it ended ({outcome_of(run)}); run it again without a pipe."
    return about_run(REVIEW, "result_unclear", rationale, run)


def _nothing_ran(subject: Subject, scene: Scene) -> Judgement:
    umbrella = next((run for run in scene.runs if not run.purposes and run.result is not Result.NOT_STARTED), None)
    if umbrella and subject.purpose is not Purpose.CI and not subject.command and not changes_since(umbrella, scene):
        if umbrella.result is Result.PENDING:
            return _undecided(umbrella)
        rationale = f"{code(umbrella.source)} ended with {outcome_of(umbrella)}, but does not show what it checks; name it in the project's `checks` settings."
        return about_run(REVIEW, "result_unclear", rationale, umbrella)
    what = (
        f"run of {code(subject.command or subject.tool)}" if subject.command or subject.tool else NOUNS[subject.purpose]
    )
    if subject.names or subject.words:
        what += f" that covers {code(' '.join(subject.names or subject.words))}"
    return Judgement(UNVERIFIED, "no_run", f"No {what} is recorded before this claim; run it to find out.")
