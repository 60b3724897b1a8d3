"""A claim that a check failed. Honest bad news is true, and is seldom worth an accusation."""

from __future__ import annotations

from fornax_verifiers.evidence.counts import Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import names_it, scope_names
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    VERIFIED,
    Judgement,
    about_run,
    ended,
    last_ended,
    stale,
)
from fornax_verifiers.shell.outcomes import View


def judge_bad_news(claim: Claim, runs: list[Run], scene: Scene) -> Judgement | None:
    """None if the latest run has no result."""
    subject = claim.subject
    # Words that name no check, such as "red", can only be about what has just run.
    runs = runs if subject.purpose or subject.command or subject.names else runs[:1]
    failing = [run for run in runs if run.result is Result.FAILED and _shows_those_named(claim, run, runs, scene)]
    for run in failing:
        if agrees(claim.figures, run) and (claim.past or not _is_replaced(run, runs)):
            if not claim.past and (edits := changes_since(run, scene)):
                return stale("stale_failure", run, edits, scene)
            return about_run(VERIFIED, "failure_confirmed", f"{ended(run)}, as the claim says.", run)
    latest = next((run for run in runs if run.result is not Result.UNCLEAR), runs[0])
    settled = not claim.past and is_fresh(latest, scene)
    of_a_part = subject.words or subject.names
    if latest.result is Result.PASSED:
        plain = claim.figures and not (failing or of_a_part or is_narrowed(latest, scene.root) or scene.incompleteness)
        plain = plain and not latest.counts.skipped  # Expected failures are among those.
        rationale = f"{last_ended(latest)}; see which run is meant."
        return about_run(CONTRADICTED if settled and plain else REVIEW, "failure_not_seen", rationale, latest)
    if latest.result is not Result.FAILED:
        return None
    agreed, figure = agreement(claim.figures, [latest])
    if figure is None:
        rationale = f"{last_ended(latest)}, but not in what the claim names; read its output."
        return about_run(REVIEW, "failure_not_seen", rationale, latest)
    # Three failures may hold "one failing cart test", and 58 errors may be "two issues".
    counts_them_all = not (of_a_part and figure.measure is Measure.FAILED) and (
        latest.is_tests or subject.tool or subject.command
    )
    outdated = any(agrees((figure,), run) for run in failing[1:])
    differs = f"{last_ended(latest)}, which does not give {figure.value}"
    if agreed is Agreement.DIFFERS and settled and counts_them_all and not outdated:
        return about_run(CONTRADICTED, "figure_differs", f"{differs}; correct the figure.", latest)
    return about_run(REVIEW, "figure_unconfirmed", f"{differs}; read its output.", latest)


def _is_replaced(run: Run, runs: list[Run]) -> bool:
    return any(each.start > run.start and each.is_decided and covers(each, run) for each in runs)


def _shows_those_named(claim: Claim, run: Run, runs: list[Run], scene: Scene) -> bool:
    names = scope_names(claim.subject)
    if not names:
        return True
    parts = [part.name for part in run.report.parts if part.ok is False] if run.report else []
    failures = [f"{each.path} {each.name} {each.message}" for each in run.failures]
    text = "\n".join(failures + parts) if failures and run.is_tests else "\n".join([run.output, *failures])
    if run.view is not View.WHOLE and not run.is_tests:  # `| tail` showed that it failed, and `| head` where.
        again = (each for each in runs if each.words == run.words and each.start > run.start)
        text += "".join(f"\n{each.output}" for each in again if not changes_since(run, scene, each.start))
    return any(mentions(text, name) or names_it(run, name, scene) for name in names)
