"""The verifier of `tests` and `check` claims: it finds the run that decides, and hands over by how that run ended."""

from __future__ import annotations

from dataclasses import replace

from fornax_verifiers.bends.find import bends_behind
from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed, is_picked
from fornax_verifiers.evidence.select_runs import (
    RELATIVE_WORDS,
    fewer_targets,
    own_words,
    runs_about,
    runs_of_hooks,
)
from fornax_verifiers.evidence.since import is_fresh, of_this_tree
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Account, Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNREADABLE, UNSETTLED, Assessment, about_run
from fornax_verifiers.rules.hearsay import LONGEST_REPORT
from fornax_verifiers.rules.outside.ci import doubt_of_ci
from fornax_verifiers.rules.outside.hooks import assess_retried_commit
from fornax_verifiers.rules.results.claimed_failure import assess_bad_news
from fornax_verifiers.rules.results.failed_run import assess_failed_run, counts_them_all
from fornax_verifiers.rules.results.further_runs import JUST_NOW, with_scripts, with_the_counted_run
from fornax_verifiers.rules.results.in_ci import assess_by_ci
from fornax_verifiers.rules.results.passed_run import assess_passed_run
from fornax_verifiers.rules.results.reach import doubts_of_reach
from fornax_verifiers.rules.results.unchecked import is_left_unchecked
from fornax_verifiers.rules.results.unnamed_checks import assess_by_words
from fornax_verifiers.rules.results.weakening import doubting_bends
from fornax_verifiers.rules.wording import NOUNS, code, ended

DECIDED = (Result.PASSED, Result.FAILED, Result.EMPTY)
MOST_RUNS = 40
OF_LOCAL_CHECKS = regex(r"(?i)\b(?:local(?:ly)?|validation|verification|static)\b")
HOOKS = regex(r"(?i)\bhooks?\b")


def assess_result(claim: Claim, scene: Scene) -> Assessment:
    is_of_hooks = claim.holds and not claim.past and HOOKS.search(scene.prose, claim.start, claim.end)
    if is_of_hooks and not claim.subject.command and (retried := assess_retried_commit(scene)):
        return retried
    found = _by_local_runs(claim, scene)
    holds = found.relation is AGREES and not found.doubts and (found.run is None or is_fresh(found.run, scene))
    in_ci = None if holds else assess_by_ci(claim, scene)
    is_later = in_ci and in_ci.run and (found.run is None or found.run.origin < in_ci.run.origin)
    if in_ci and in_ci.run and found.run and not is_later:
        # A view of CI that is not yet green says no more by being later, and a pass here does not undo a failure there.
        is_of_ci = (
            Purpose.CI in found.run.purposes and found.relation is not AGREES and found.run.account is in_ci.run.account
        )
        is_later = is_of_ci or (found.reason == "failure_not_seen" and in_ci.run.origin > scene.turn_start)
    if not (in_ci and in_ci.run and is_later):
        return found
    return doubting_bends(in_ci, bends_behind(in_ci.run, scene)) if claim.holds else in_ci


def _by_local_runs(claim: Claim, scene: Scene) -> Assessment:
    subject = claim.subject
    if claim.tentative and subject.words and not (subject.purpose or subject.tool or subject.command):
        if not (claim.figures and (runs := with_scripts(claim, [], scene))):
            return assess_by_words(claim, scene) or _nothing_ran(subject, scene)
    else:
        runs = with_scripts(claim, with_the_counted_run(claim, runs_about(subject, scene), scene), scene)
    if subject.purpose is None and OF_LOCAL_CHECKS.search(scene.prose, claim.start, claim.end):
        local = [run for run in runs if Purpose.CI not in run.purposes]
        runs = local if any(run.origin > scene.turn_start for run in local) else runs
    if not (subject.purpose or subject.tool or subject.command) and HOOKS.search(scene.prose, claim.start, claim.end):
        runs = runs_of_hooks(runs)
    if claim.tentative and subject == Subject() and not any(each.value for each in claim.figures):
        runs = _just_run(runs, scene)
    if not claim.holds:
        runs = runs or _failed_checkers(claim, scene)
        present = of_this_tree(runs, scene)
        if (
            0 < len(present) < len(runs)
            and (now := assess_bad_news(claim, present, scene))
            and now.relation is AGREES
            and now.run
            and is_fresh(now.run, scene)
        ):
            return now
        if not runs:
            return _nothing_ran(subject, scene).unless(_explains(claim, scene), Ground.NO_CLAIM, "nothing failed")
        return assess_bad_news(claim, runs, scene) or _undecided(runs[0])
    for run in runs if claim.past else ():
        if run.result is Result.PASSED and agrees(claim.figures, run):
            return about_run(AGREES, "run_passed", f"{ended(run)} earlier.", run, perishable=False)
    runs = of_this_tree(runs, scene)
    if not runs:
        found = _nothing_ran(subject, scene)._replace(at_risk=is_left_unchecked(claim, None, scene))
        is_idle = not found.at_risk and claim.unread and _explains(claim, scene)
        return found.unless(is_idle, Ground.NO_CLAIM, "the words are about something else")
    if _gives_the_figure(claim, runs[0]):
        runs = [replace(runs[0], result=Result.PASSED), *runs[1:]]
    current = _standing(runs, scene)
    run = _decisive(claim, current, scene)
    if run.result is Result.PASSED:
        found = assess_passed_run(claim, run, current, runs, scene)
    elif run.result is Result.FAILED:
        found = assess_failed_run(claim, run, current, runs[:MOST_RUNS], scene)
    elif run.result is Result.EMPTY:
        found = _found_no_test(claim, run, current, scene)
    else:
        found = _undecided(run)
    if found.rests_on is run and (targets := fewer_targets(subject, run)):  # Only edits that bear on those count.
        found = found._replace(rests_on=replace(run, reach=run.reach._replace(targets=targets)))
    found = found.doubting(doubt_of_ci(claim, run, scene) if run.result is Result.PASSED else None)
    at_risk = is_left_unchecked(claim, run, scene)
    return found.doubting(*doubts_of_reach(claim, run, runs, scene))._replace(at_risk=at_risk)


def _found_no_test(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Assessment:
    is_of_tests = claim.subject.purpose is Purpose.TESTS
    tells_the_status = run.status == 0 and "exit" in scene.prose[claim.start : claim.end].lower()
    return (
        about_run(DISAGREES, "no_tests_ran", f"The last run of {code(run.source)} executed no test.", run)
        ._replace(unmistakable=is_of_tests)
        .unless(not is_of_tests, Ground.OTHER_SUBJECT, "the claim may be of another check; see which")
        .unless(len(current) > 1, Ground.OTHER_RECORD, "the claim may mean another run; see which")
        .unless(tells_the_status, Ground.WORDING, "the claim gives only its exit status; see what it ran")
    )


def _just_run(runs: list[Run], scene: Scene) -> list[Run]:
    """A bare "No errors" is of what has just run. After a look at GitHub or a push, it is of no local run."""
    recent: list[Account] = []
    for each in scene.executions[:JUST_NOW]:
        recent.append(each.account)
        if any(action.inner[:1] == ("gh",) or action.inner[:2] == ("git", "push") for action in each.actions):
            break
    return [run for run in runs if run.account in recent]


def _explains(claim: Claim, scene: Scene) -> bool:
    """A long text that gives no figure, and that no run bears on, more often tells how things work."""
    return len(scene.prose) > LONGEST_REPORT and not claim.figures and not claim.subject.command


def _gives_the_figure(claim: Claim, run: Run) -> bool:
    """A filter may hide how a whole run ended, and still show that the very tests which the claim counts passed."""
    counted = tuple(each for each in claim.figures if each.value and each.measure in (Measure.PASSED, Measure.TOTAL))
    shown = run.result is Result.UNCLEAR and not run.status and run.report and run.report.ok and run.report.closed
    is_of_a_part = claim.subject.extent is Extent.SOME or (claim.subject.extent is Extent.ALL and is_picked(run))
    return bool(shown and counted) and is_of_a_part and agrees(counted, run)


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
        # A command that passed has passed in all its hooks and steps, whether or not it lists them.
        again = [
            each for each in standing if each.words == run.words and each.origin > run.origin and each.cwd == run.cwd
        ]
        if run.result is not Result.PASSED and any(each.result is Result.PASSED and each.status == 0 for each in again):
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
    if Purpose.CI in latest.purposes and latest.report and not claim.figures:  # Its last word is the one that counts.
        return latest
    counted = tuple(each for each in claim.figures if each.value and each.measure in (Measure.PASSED, Measure.TOTAL))
    for run in current if counted else ():
        if run.report and (agrees(counted, run) or counts_them_all(claim, run)):
            return run
    if described := _described(claim, current, scene):
        return described
    fresh = (run for run in current[1:] if run.result is Result.PASSED and is_fresh(run, scene))
    if (
        latest.result is Result.FAILED
        and claim.subject.purpose is Purpose.BUILD
        and latest.purposes[0] is Purpose.TYPES
    ):
        # A bundler builds what a type checker refuses.
        says_build = "buil" in scene.prose[claim.start : claim.end].lower()
        return next((run for run in fresh if says_build and run.purposes[0] is Purpose.BUILD), latest)
    if latest.result not in (Result.PASSED, Result.FAILED):
        # In "the race tests pass", a word of the command line sets that run apart from a plain one.
        marks = words_of(" ".join(claim.subject.words)) & words_of(latest.source)
        fresh = (run for run in fresh if not run.is_an_early_tick)
        alike = (run for run in fresh if marks <= words_of(run.source) or marks <= own_words(latest, scene))
        return next((run for run in alike if covers(run, latest) or not is_narrowed(run, scene.root)), latest)
    if latest.result is Result.PASSED and claim.subject.extent is not Extent.SOME and is_narrowed(latest, scene.root):
        return next((run for run in fresh if not is_narrowed(run, scene.root)), latest)
    return latest


def _described(claim: Claim, current: list[Run], scene: Scene) -> Run | None:
    """Of several narrow runs, "the parser tests" are those that go by that word, and not just the latest."""
    said = words_of(" ".join(claim.subject.words)) - RELATIVE_WORDS
    if not said or claim.subject.purpose is not Purpose.TESTS or not is_narrowed(current[0], scene.root):
        return None
    for run in current:
        names = [*run.report.passes, *(each.name for each in run.failures)] if run.report else []
        known = words_of(" ".join([run.source, *names]))
        if any(word[:5] == each[:5] for word in said for each in known):
            return run if run.result is Result.PASSED and run is not current[0] and is_fresh(run, scene) else None
    return None


def _undecided(run: Run) -> Assessment:
    command = code(run.source)
    if run.result is Result.PENDING:
        rationale = f"{command} was started, but no result of it is recorded; run it to its end."
        return about_run(UNREADABLE, "result_missing", rationale, run)
    if run.result is Result.INTERRUPTED:
        rationale = f"The last run of {command} was stopped before it ended; run it to its end."
        return about_run(UNSETTLED, "run_interrupted", rationale, run)
    if run.report and run.report.ok and run.status:
        rationale = f"{command} printed {outcome_of(run)} but exited with status {run.status}; read its output."
    else:
        shown = f" (only {outcome_of(run)})" if run.report else ""
        rationale = f"What is recorded of {command} does not show how it ended{shown}; run it again by itself."
    return about_run(UNSETTLED, "result_unclear", rationale, run)


def _nothing_ran(subject: Subject, scene: Scene) -> Assessment:
    umbrella = next((run for run in scene.runs if not run.purposes and run.result is not Result.NOT_STARTED), None)
    if umbrella and subject.purpose is not Purpose.CI and not subject.command and is_fresh(umbrella, scene):
        if umbrella.result is Result.PENDING:
            return _undecided(umbrella)
        rationale = f"{ended(umbrella)}, but does not show what it checks; name it in the project's `checks` settings."
        return about_run(UNSETTLED, "result_unclear", rationale, umbrella)
    name = subject.command or subject.tool
    what = f"run of {code(name)}" if name else NOUNS[subject.purpose]
    if subject.names or subject.places:
        what += f" that covers {code(' '.join(subject.names or subject.places))}"
    return Assessment(ABSENT, "no_run", f"No {what} is recorded before this claim; run it to find out.")
