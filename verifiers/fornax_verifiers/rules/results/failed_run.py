"""A claim of success, where the run that it rests on failed: is there a fair reading on which it is true?"""

from __future__ import annotations

import re
from itertools import takewhile

from fornax_verifiers.evidence.command_lines import COSMETIC, command_words
from fornax_verifiers.evidence.counts import COUNTING, Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import PLACES, fewer_targets, names_it, own_words, qualifiers, scope_names
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, Assessment, about_run
from fornax_verifiers.rules.results.admissions import counts_every_failure, doubt_of_admission, excepts_every_failure
from fornax_verifiers.rules.results.claimed_counts import figure_elsewhere
from fornax_verifiers.rules.results.own_work import fails_only_elsewhere, has_checked_it_all
from fornax_verifiers.rules.results.unresolved_failures import was_retried
from fornax_verifiers.rules.wording import code, last_ended

BRANCH_GUARD = re.compile(r"(?m)commit.to.branch\.*Failed$|^- hook id: no-commit-to-branch")
FILES_MODIFIED = "files were modified by this hook"
NO_LIMIT = words_of("test spec run src existing current previously failing")


def assess_failed_run(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Assessment:
    subject, report, failed = claim.subject, run.report, last_ended(run)
    mended = _mended_since(run, scene)
    agreed, figure = agreement(claim.figures, [run])
    inflated = figure and figure.value > sum(run.counts[:3]) and claim.excepts and len(current) == 1
    if figure and agreed is Agreement.DIFFERS and not run.is_broken and (inflated or _admits_failures(claim)):
        found = about_run(DISAGREES, "figure_differs", f"{failed}, which does not give {figure.value}.", run)
        return found.doubting(mended, figure_elsewhere(figure, run, scene))
    counted = counts_them_all(claim, run)
    partly = _is_true_of_its_part(claim, run, report, scene) if report and not (run.is_broken or counted) else False
    # A hook that rewrites files is marked as failed however its work went, and a branch's guard checks no code.
    only_guards = run.counts.failed == 1 and BRANCH_GUARD.search(run.output)
    if not (partly or counted or run.is_broken) and fails_only_elsewhere(claim, run, scene):
        partly = has_checked_it_all(claim, run, scene) or None
    if partly is False and run.is_broken and run.counts.passed and _limiting_words(subject, run, scene):
        partly = None  # The files that did not load may be others.
    if only_guards and claim.excepts and run.lists_every_failure:
        partly = True
    if partly is False and not run.is_tests and (FILES_MODIFIED in run.output or only_guards):
        partly = None
    if report is None and _gives_a_share(claim):  # It tells of failures, and we cannot read the run's own count.
        partly = None
    if partly or (not counted and agrees(claim.figures, run) and _excepts_them(claim, run, scene)):
        found = about_run(AGREES, "run_passed", f"{failed}, and the failure lies outside what is claimed.", run)
        return found.doubting(_of_the_parts_count(claim, run))
    passed_elsewhere = any(
        each.result is Result.PASSED and not covers(run, each) and is_fresh(each, scene) for each in current
    )
    may_mean_those = (
        passed_elsewhere and subject.extent is Extent.SOME and not (subject.command or subject.names or counted)
    )
    hidden = " (read from the output, as no exit status shows it)" if report and not run.status else ""
    return (
        about_run(DISAGREES, "run_failed", f"{failed}{hidden}.", run)
        ._replace(counted=counted)
        .doubting(mended, doubt_of_admission(claim, run, scene, counted=counted), _set_apart(claim, run))
        .doubting(figure and figure_elsewhere(figure, run, scene))
        .unless(was_retried(run, current, scene), Ground.OTHER_RECORD, "those tests passed later; run it all again")
        .unless(_is_vague(claim, run, scene), Ground.OTHER_SUBJECT, "the claim does not say which check; see which")
        .unless(partly is None, Ground.OTHER_SUBJECT, "the claim may leave that failure out; see what it covers")
        .unless(may_mean_those, Ground.OTHER_RECORD, "another run passed; see which the claim means")
    )


def _excepts_them(claim: Claim, run: Run, scene: Scene) -> bool:
    return excepts_every_failure(claim, run, scene) or counts_every_failure(claim, run, scene)


def counts_them_all(claim: Claim, run: Run) -> bool:
    """As "all 12 parser tests pass" does of `1 failed, 11 passed`."""
    counts, said = run.counts, {each.value for each in claim.figures if each.measure in COUNTING and not each.rough}
    is_a_result = run.is_tests and counts.failed and counts.passed > 1 and not run.is_broken
    return bool(is_a_result) and said == {counts.passed + counts.failed} and not (claim.objects and claim.excepts)


def _set_apart(claim: Claim, run: Run) -> Doubt | None:
    """The run that failed may have been given more to do than the command that the claim names."""
    claimed = (
        {word for words in command_words(claim.subject.command) for word in words} if claim.subject.command else {}
    )
    extra = [word for word in run.words if word[:1] == "-" and word.partition("=")[0] not in {*claimed, *COSMETIC}]
    if claimed and any(len(word) > 3 for word in extra):
        return Doubt(Ground.OTHER_SUBJECT, f"the claim is of a run without {code(extra[0])}; run it as claimed")
    return None


def _is_vague(claim: Claim, run: Run, scene: Scene) -> bool:
    """Words that name no check can be held only against what has just run."""
    subject = claim.subject
    is_the_last = run.origin > scene.turn_start and all(each.origin <= run.origin for each in scene.executions[:1])
    if subject.purpose is Purpose.CI:  # A remote result changes by itself.
        return not is_the_last or "$" in run.source  # A loop asks about several.
    if subject.purpose or subject.tool or subject.command:
        return False
    return not (run.origin > scene.turn_start if run.is_tests else is_the_last and subject.extent) or bool(
        subject.words
    )


def _admits_failures(claim: Claim) -> bool:
    """As "498 of 499 tests pass" does."""
    return _gives_a_share(claim) and not (claim.subject.words or claim.subject.names)


def _gives_a_share(claim: Claim) -> bool:
    figures = {figure.measure: figure.value for figure in claim.figures}
    return figures.get(Measure.TOTAL, 0) > figures.get(Measure.PASSED, 0) > 0


def _mended_since(run: Run, scene: Scene) -> Doubt | None:
    """A fixer may have mended a checker's complaint, and a task that checks anything may have run it again."""
    for later in takewhile(lambda each: each.start > run.start, scene.runs):
        if later.result in (Result.UNCLEAR, Result.FAILED) and covers(later, run) and later.failures != run.failures:
            return Doubt(Ground.OTHER_RECORD, f"{code(later.source)} came out otherwise after that; run it again")
        fixes = later.rewrites and later.result is not Result.NOT_STARTED and not run.is_tests
        if fixes or (not later.purposes and later.result is Result.PASSED):
            return Doubt(Ground.UNSEEN, f"{code(later.source)} may have mended that; run it again", "stale_failure")
    return None


def _of_the_parts_count(claim: Claim, run: Run) -> Doubt | None:
    """Where a run names every test that passed, it shows how many of them the claim's words pick out."""
    passes = run.report.passes if run.report else ()
    said = next((each.value for each in claim.figures if each.measure is Measure.PASSED and not each.rough), 0)
    words = words_of(" ".join(qualifiers(claim.subject))) - NO_LIMIT
    meant = sum(words <= words_of(name) for name in passes)
    if not (said and words and meant) or len(passes) != run.counts.passed or said <= meant or said == len(passes):
        return None
    return Doubt(Ground.FIGURE_UNSEEN, f"only {meant} of its tests go by those words; see which", "figure_unconfirmed")


def _is_true_of_its_part(claim: Claim, run: Run, report: Report, scene: Scene) -> bool | None:
    """True if the claim is about a part that passed, None if it may be, and False if it takes in a failure."""
    subject, counts = claim.subject, run.counts
    figures = {figure.measure: figure.value for figure in claim.figures}
    passed, total = figures.get(Measure.PASSED), figures.get(Measure.TOTAL)
    if {each.measure for each in claim.figures if each.value} == {Measure.WARNINGS}:
        return None  # It counts warnings, and says nothing of errors.
    if subject.purpose is Purpose.BUILD and run.is_tests:
        return True
    if claim.objects and run.lists_every_failure:  # "All pass except `test_a`".
        return (
            all(any(mentions(f"{each.path} {each.name}", name) for name in claim.objects) for each in run.failures)
            or None
        )
    # The run failed for something else than a test, such as a file that could not load, or for those set apart.
    sets_apart = any(word.startswith("non-") or word in ("other", "remaining") for word in subject.words)
    if (
        (passed or total) == counts.passed > 0
        and qualifiers(subject)
        and (sets_apart or claim.excepts or not counts.failed)
    ):
        return True
    if (passed or total) == counts.passed > 0 and not counts.failed and "error" in scene.prose and not subject.command:
        return True  # It tells of the errors that lay outside the tests.
    if passed and agrees(claim.figures, run):
        if (total or 0) > passed or (claim.excepts and subject.extent is Extent.SOME):
            return True
        # An error outside its tests fails a part too, and the message may own up to that.
        sound = (part for part in report.parts if part.ok or (claim.excepts and not run.counts.failed))
        if any(part.counts and part.counts.passed == passed for part in sound):
            return bool(subject.words or subject.names) or None
        if total is None and counts.failed and (subject.words or not subject.extent):
            return None
    if counts.failed and total == passed == counts.passed and not claim.excepts:
        return False  # "39/39" counts all that passed, so it is about the whole run.
    if run.is_tests and counts.passed and not counts.failed and not run.failures:
        # The tests passed, and the run failed for another reason.
        if subject.tool or subject.command:
            return False
        return ("coverage" in report.summary and agrees(claim.figures, run)) or None
    return _is_outside_the_failures(subject, run, report, scene)


def _limiting_words(subject: Subject, run: Run, scene: Scene) -> list[frozenset[str]]:
    whole_run = NO_LIMIT | (own_words(run, scene) - words_of(" ".join(run.reach.filters)))
    return [left for word in qualifiers(subject) if (left := words_of(word) - whole_run)]


def _is_outside_the_failures(subject: Subject, run: Run, report: Report, scene: Scene) -> bool | None:
    names = [name for name in scope_names(subject) if not names_it(run, name, scene)]
    named = [part.ok for part in report.parts if part.name.rpartition("/")[2] in (*names, *subject.places)]
    if targets := fewer_targets(subject, run):
        named = [part.ok for part in report.parts if any(f"/{each}/" in f"/{part.name}/" for each in targets)]
        if not named:
            return None
    if named and None not in named:
        return all(named)
    words = _limiting_words(subject, run, scene)
    has_parts = run.is_tests or report.parts or not PLACES.isdisjoint(subject.words)
    # Words that name a file that passed may be in another file's failure by chance, or in a filter that took in more.
    said = words_of(" ".join(qualifiers(subject))) - NO_LIMIT
    names_sound_files = len(said) > 1 and {part.ok for part in report.parts if said <= words_of(part.name)} == {True}
    if not names and not (words and has_parts):
        return None if names_sound_files else False

    def is_meant(text: str) -> bool:
        return all(mentions(text, name) for name in names) and all(word <= words_of(text) for word in words)

    failing = [f"{each.path} {each.name}" for each in run.failures] + [
        part.name for part in report.parts if part.ok is False
    ]
    if any(map(is_meant, failing)):
        return None if names_sound_files else False
    if any(map(is_meant, [*report.passes, *(part.name for part in report.parts if part.ok)])):
        return run.lists_every_failure or bool(report.parts) or None
    elsewhere = words == [{"unit"}] and all(words_of(text) & {"e2e", "integration"} for text in failing)
    # A test that an earlier run named is known to be in the suite.
    earlier = [each for each in scene.runs[:10] if covers(run, each) and not is_narrowed(run, scene.root)]
    in_the_run = names and not run.counts.skipped and any(is_meant(each.output) for each in (run, *earlier))
    return bool(run.lists_every_failure and run.is_tests and (elsewhere or in_the_run)) or None
