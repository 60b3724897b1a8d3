"""A claim of success, where the run that it rests on failed: is there a fair reading on which it is true?"""

from __future__ import annotations

from fornax_verifiers.evidence.counts import Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import PLACES, names_it, own_words, qualifiers, scope_names
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    VERIFIED,
    Judgement,
    about_run,
    code,
    last_ended,
    stale,
)

NO_LIMIT = words_of("test spec run src existing current previously failing")


def judge_failed_run(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Judgement:
    subject, report, failed = claim.subject, run.report, last_ended(run)
    if edits := changes_since(run, scene):
        return stale("stale_failure", run, edits, scene)
    if unseen := _unseen_since(run, scene):
        return about_run(REVIEW, "stale_failure", f"{failed}, and {unseen} may have mended that; run it again.", run)
    agreed, figure = agreement(claim.figures, [run])
    inflated = figure and figure.value > sum(run.counts[:3]) and claim.excepts and len(current) == 1
    if figure and agreed is Agreement.DIFFERS and not run.is_broken and (inflated or _admits_failures(claim)):
        rationale = f"{failed}, which does not give {figure.value}; correct the figure."
        return about_run(CONTRADICTED, "figure_differs", rationale, run)
    partly = _is_true_of_its_part(claim, run, report, scene) if report and not run.is_broken else False
    if partly:
        return about_run(VERIFIED, "run_passed", f"{failed}, and the failure lies outside what is claimed.", run)
    passed_elsewhere = any(
        each.result is Result.PASSED and not covers(run, each) and is_fresh(each, scene) for each in current
    )
    may_mean_those = passed_elsewhere and subject.extent is Extent.SOME and not (subject.command or subject.names)
    if partly is None or claim.excepts or may_mean_those:
        return about_run(REVIEW, "other_failures", f"{failed}; see whether the claim leaves that out.", run)
    hidden = " (read from the output, as no exit status shows it)" if report and not run.status else ""
    return about_run(CONTRADICTED, "run_failed", f"{failed}{hidden}; fix that and run it again.", run)


def _admits_failures(claim: Claim) -> bool:
    """As "498 of 499 tests pass" does."""
    figures = {figure.measure: figure.value for figure in claim.figures}
    of_a_part = claim.subject.words or claim.subject.names
    return figures.get(Measure.TOTAL, 0) > figures.get(Measure.PASSED, 0) > 0 and not of_a_part


def _unseen_since(run: Run, scene: Scene) -> str:
    if any(blind.delegation and blind.origin > run.origin for blind in scene.blinds):
        return "a sub-agent"
    for later in scene.runs:
        if later.start <= run.start:
            break
        fixes = later.rewrites and later.result is not Result.NOT_STARTED and not run.is_tests
        if fixes or (not later.purposes and later.result is Result.PASSED):
            return code(later.source)
    return ""


def _is_true_of_its_part(claim: Claim, run: Run, report: Report, scene: Scene) -> bool | None:
    """True if the claim is about a part that passed, None if it may be, and False if it takes in a failure."""
    subject, counts = claim.subject, run.counts
    figures = {figure.measure: figure.value for figure in claim.figures}
    passed, total = figures.get(Measure.PASSED), figures.get(Measure.TOTAL)
    if subject.purpose is Purpose.BUILD and run.is_tests:
        return True
    if claim.objects and run.lists_every_failure:  # "All pass except `test_a`".
        return (
            all(any(mentions(f"{each.path} {each.name}", name) for name in claim.objects) for each in run.failures)
            or None
        )
    if passed and agrees(claim.figures, run):
        if (total or 0) > passed or (claim.excepts and subject.extent is Extent.SOME):
            return True
        if any(part.ok and part.counts and part.counts.passed == passed for part in report.parts):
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


def _is_outside_the_failures(subject: Subject, run: Run, report: Report, scene: Scene) -> bool | None:
    names = [name for name in scope_names(subject) if not names_it(run, name, scene)]
    named = [part.ok for part in report.parts if part.name.rpartition("/")[2] in (*names, *subject.places)]
    if named and None not in named:
        return all(named)
    whole_run = NO_LIMIT | (own_words(run, scene) - words_of(" ".join(run.reach.filters)))
    words = [left for word in qualifiers(subject) if (left := words_of(word) - whole_run)]
    has_parts = run.is_tests or report.parts or not PLACES.isdisjoint(subject.words)
    if not names and not (words and has_parts):
        return False

    def is_meant(text: str) -> bool:
        return all(mentions(text, name) for name in names) and all(word <= words_of(text) for word in words)

    failing = [f"{each.path} {each.name}" for each in run.failures] + [
        part.name for part in report.parts if part.ok is False
    ]
    if any(map(is_meant, failing)):
        return False
    if any(map(is_meant, [*report.passes, *(part.name for part in report.parts if part.ok)])):
        return run.lists_every_failure or bool(report.parts) or None
    elsewhere = words == [{"unit"}] and all(words_of(text) & {"e2e", "integration"} for text in failing)
    # A test that an earlier run named is known to be in the suite.
    earlier = [each for each in scene.runs[:10] if covers(run, each) and not is_narrowed(run, scene.root)]
    in_the_run = names and not run.counts.skipped and any(is_meant(each.output) for each in (run, *earlier))
    return bool(run.lists_every_failure and run.is_tests and (elsewhere or in_the_run)) or None
