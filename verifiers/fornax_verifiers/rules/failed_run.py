"""A claim of success, where the run that it rests on failed: is there a fair reading on which it is true?"""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Purpose, Report
from fornax_verifiers.rules.figures import Agreement, agreement
from fornax_verifiers.rules.freshness import changes_since
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    VERIFIED,
    Judgement,
    about_run,
    code,
    edit_evidence,
    outcome_of,
    what_changed,
)
from fornax_verifiers.rules.matching import EMPTY_WORDS, PLACES, mentions, names_it, own_words, qualifiers, scope_names
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import covers, is_narrowed, words_of


def judge_failed_run(claim: Claim, run: Run, current: list[Run], scene: Scene) -> Judgement:
    ended = f"The last run of {code(run.source)} ended with {outcome_of(run)}"
    if edits := changes_since(run, scene):
        rationale = f"{ended}, and {what_changed(edits, scene)} changed after that; run it again."
        return about_run(REVIEW, "stale_failure", rationale, run, edit_evidence(edits[0], scene))
    if unseen := _unseen_since(run, scene):
        return about_run(REVIEW, "stale_failure", f"{ended}, and {unseen} may have mended that; run it again.", run)
    report = run.report
    agreed, figure = agreement(claim.figures, [run])
    inflated = figure and report and report.counts and figure.value > sum(report.counts[:3]) and not report.broken
    if (
        figure
        and agreed is Agreement.DIFFERS
        and (_admits_failures(claim) or (inflated and len(current) == 1 and claim.excepts))
    ):
        return about_run(
            CONTRADICTED, "figure_differs", f"{ended}, which does not give {figure.value}; correct the figure.", run
        )
    partly = _is_true_of_its_part(claim, run, report, scene) if report and not report.broken else False
    if partly:
        return about_run(VERIFIED, "run_passed", f"{ended}, and the failures lie outside what is claimed.", run)
    passed_elsewhere = any(
        each.result is Result.PASSED and not covers(run, each) and not changes_since(each, scene) for each in current
    )
    vague = (
        claim.subject.extent is Extent.SOME and not (claim.subject.command or claim.subject.names) and passed_elsewhere
    )
    if partly is None or claim.excepts or vague:
        return about_run(REVIEW, "other_failures", f"{ended}; see whether the claim leaves those failures out.", run)
    hidden = " (read from the output, as the exit status does not show it)" if not run.status and report else ""
    return about_run(CONTRADICTED, "run_failed", f"{ended}{hidden}; fix that and run it again.", run)


def _admits_failures(claim: Claim) -> bool:
    """As "498 of 499 tests pass" does."""
    measures = {figure.measure: figure.value for figure in claim.figures}
    return measures.get(Measure.TOTAL, 0) > measures.get(Measure.PASSED, 0) > 0 and not (
        claim.subject.words or claim.subject.names
    )


def _unseen_since(run: Run, scene: Scene) -> str:
    for blind in scene.blinds:
        if blind.origin > run.origin and (blind.lost or blind.delegation):
            return "a sub-agent" if blind.delegation else "what an unreadable record held"
    for later in scene.runs:
        if later.start <= run.start:
            break
        fixes = later.rewrites and Purpose.TESTS not in run.purposes
        if later.result is not Result.NOT_STARTED and (fixes or (not later.purposes and later.result is Result.PASSED)):
            return code(later.source)
    return ""


def _is_true_of_its_part(claim: Claim, run: Run, report: Report, scene: Scene) -> bool | None:
    """True if the claim is about a part that passed, None if it may be, and False if it takes in a failure."""
    subject, measures = claim.subject, {figure.measure: figure.value for figure in claim.figures}
    counts = report.counts
    if subject.purpose is Purpose.BUILD and Purpose.TESTS in run.purposes[:1]:
        return True
    if claim.objects and report.failures and counts and len(report.failures) >= counts.failed:
        return (
            all(any(mentions(f"{each.path} {each.name}", name) for name in claim.objects) for each in report.failures)
            or None
        )
    if measures.get(Measure.PASSED) and agreement(claim.figures, [run])[0] is Agreement.AGREES:
        if measures.get(Measure.TOTAL, 0) > measures[Measure.PASSED] or (
            claim.excepts and subject.extent is Extent.SOME
        ):
            return True
        if any(part.ok and part.counts and part.counts.passed == measures[Measure.PASSED] for part in report.parts):
            return True if subject.words or subject.names else None
        if Measure.TOTAL not in measures and counts and counts.failed and not (subject.extent and not subject.words):
            return None
    if (
        counts
        and counts.failed
        and measures.get(Measure.TOTAL) == measures.get(Measure.PASSED) == counts.passed
        and not claim.excepts
    ):
        return False  # "39/39" counts all that passed, so it is about the whole run.
    if Purpose.TESTS in run.purposes[:1] and counts and counts.passed and not counts.failed and not report.failures:
        # The tests passed and the run failed for another reason, such as a coverage gate.
        if subject.tool or subject.command:
            return False
        return True if "coverage" in report.summary and agreement(claim.figures, [run])[0] is Agreement.AGREES else None
    return _qualified(subject, run, report, scene)


def _qualified(subject: Subject, run: Run, report: Report, scene: Scene) -> bool | None:
    names = [name for name in scope_names(subject) if not names_it(run, name, scene)]
    words = [
        each
        for word in qualifiers(subject)
        if (
            each := words_of(word)
            - (own_words(run, scene) - words_of(" ".join(run.reach.filters)))
            - (EMPTY_WORDS - {"new", "other", "remaining", "affected", "relevant", "updated"})
        )
    ]
    named = [
        part.ok
        for part in report.parts
        if part.name.rpartition("/")[2] in (*names, *subject.places) and part.ok is not None
    ]
    if named:
        return all(named)
    if not names and (
        not words or (Purpose.TESTS not in run.purposes[:1] and PLACES.isdisjoint(subject.words) and not report.parts)
    ):
        return False
    failing = [f"{each.path} {each.name}" for each in report.failures] + [
        part.name for part in report.parts if part.ok is False
    ]
    if any(
        all(mentions(text, name) for name in names) and all(word <= words_of(text) for word in words)
        for text in failing
    ):
        return False
    passing = [*report.passes, *(part.name for part in report.parts if part.ok)]
    all_named = (
        report.closed
        and not run.is_cut
        and len(report.failures) >= max(1, report.counts.failed if report.counts else 0)
    )
    if any(
        all(mentions(text, name) for name in names) and any([*names, *(word <= words_of(text) for word in words)])
        for text in passing
    ):
        return True if all_named or report.parts else None
    elsewhere = words == [{"unit"}] and all(words_of(text) & {"e2e", "integration"} for text in failing)
    # A test that failed in an earlier run is known to be in the suite.
    known = "\n".join(
        [
            run.output,
            *(each.output for each in scene.runs[:10] if covers(run, each) and not is_narrowed(run, scene.root)),
        ]
    )
    shown = all(mentions(known, name) for name in names) and all(word <= words_of(run.output) for word in words)
    return (
        True
        if all_named
        and Purpose.TESTS in run.purposes
        and (elsewhere or (shown and names and not (report.counts and report.counts.skipped)))
        else None
    )
