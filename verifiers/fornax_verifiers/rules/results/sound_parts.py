"""Whether a claim of success is about a part of a failing run that passed."""

from __future__ import annotations

import re

from fornax_verifiers.evidence.counts import agrees, gives_a_share
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import PLACES, fewer_targets, names_it, own_words, qualifiers, scope_names
from fornax_verifiers.ledger.facts import Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.rules.results.own_work import fails_only_elsewhere, has_checked_it_all

BRANCH_GUARD = re.compile(r"(?m)commit.to.branch\.*Failed$|^- hook id: no-commit-to-branch")
FILES_MODIFIED = "files were modified by this hook"
NO_LIMIT = words_of("test spec run src existing current previously failing")


def is_of_a_sound_part(claim: Claim, run: Run, scene: Scene, *, counted: bool) -> bool | None:
    """True if the claim is about a part that passed, None if it may be, and False if it takes in a failure."""
    # A hook that rewrites files is marked as failed however its work went, and a branch's guard checks no code.
    only_guards = run.counts.failed == 1 and BRANCH_GUARD.search(run.output)
    if only_guards and claim.excepts and run.lists_every_failure:
        return True
    if run.report is None and gives_a_share(claim.figures):
        return None  # It tells of failures, and we cannot read the run's own count.
    if run.is_broken:  # The files that did not load may be others.
        found = None if run.counts.passed and _limiting_words(claim.subject, run, scene) else False
    elif counted:
        found = False
    else:
        found = _is_true_of_its_part(claim, run, run.report, scene) if run.report else False
        if not found and fails_only_elsewhere(claim, run, scene):
            found = has_checked_it_all(claim, run, scene) or None
    return None if found is False and not run.is_tests and (FILES_MODIFIED in run.output or only_guards) else found


def doubt_of_the_parts_count(claim: Claim, run: Run) -> Doubt | None:
    """Where a run names every test that passed, it shows how many of them the claim's words pick out."""
    passes = run.report.passes if run.report else ()
    said = next((each.value for each in claim.figures if each.measure is Measure.PASSED and not each.rough), 0)
    words = words_of(" ".join(qualifiers(claim.subject))) - NO_LIMIT
    meant = sum(words <= words_of(name) for name in passes)
    if not (said and words and meant) or len(passes) != run.counts.passed or said <= meant or said == len(passes):
        return None
    return Doubt(Ground.FIGURE_UNSEEN, f"only {meant} of its tests go by those words; see which", "figure_unconfirmed")


def _is_true_of_its_part(claim: Claim, run: Run, report: Report, scene: Scene) -> bool | None:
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
        is_of_tests = subject.purpose is Purpose.TESTS or bool(claim.figures)  # Coverage is one of "all checks".
        return (is_of_tests and "coverage" in report.summary and agrees(claim.figures, run)) or None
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
