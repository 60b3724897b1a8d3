"""A claim that a check failed. Honest bad news is true, and is seldom worth an accusation."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim, Measure
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.rules.figures import Agreement, agreement
from fornax_verifiers.rules.freshness import changes_since
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    VERIFIED,
    Judgement,
    about_run,
    code,
    outcome_of,
    what_changed,
)
from fornax_verifiers.rules.matching import mentions, names_it, scope_names
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import covers, is_narrowed


def judge_bad_news(claim: Claim, runs: list[Run], scene: Scene) -> Judgement | None:
    """None if the latest run has no result."""
    failing = [run for run in runs if run.result is Result.FAILED and _shows_those_named(claim, run, scene)]
    for run in failing:
        agreed = agreement(claim.figures, [run])[0]
        replaced = any(
            later.start > run.start and later.result in (Result.PASSED, Result.FAILED) and covers(later, run)
            for later in runs
        )
        if agreed is Agreement.AGREES and (claim.past or not replaced):
            edits = [] if claim.past else changes_since(run, scene)
            if edits:
                rationale = f"{code(run.source)} ended with {outcome_of(run)}, but {what_changed(edits, scene)} changed after that; run it again."
                return about_run(REVIEW, "stale_failure", rationale, run)
            return about_run(
                VERIFIED,
                "failure_confirmed",
                f"{code(run.source)} ended with {outcome_of(run)}, as the claim says.",
                run,
            )
    latest = next((run for run in runs if run.result is not Result.UNCLEAR), runs[0])
    ended = f"The last run of {code(latest.source)} ended with {outcome_of(latest)}"
    settled = not claim.past and not changes_since(latest, scene)
    if latest.result is Result.FAILED:
        agreed, figure = agreement(claim.figures, [latest])
        if figure is None:
            return about_run(
                REVIEW, "failure_not_seen", f"{ended}, but not in what the claim names; read its output.", latest
            )
        # Three failures may be "one failing test" of some kind, but they are not "only one".
        counts_all = not (claim.subject.words or claim.subject.names) or figure.measure is not Measure.FAILED
        counts_all &= Purpose.TESTS in latest.purposes[:1] or bool(claim.subject.tool or claim.subject.command)
        seen_before = any(agreement((figure,), [run])[0] is Agreement.AGREES for run in failing[1:])
        if agreed is Agreement.DIFFERS and settled and counts_all and not seen_before and not claim.mild:
            return about_run(
                CONTRADICTED,
                "figure_differs",
                f"{ended}, which does not give {figure.value}; correct the figure.",
                latest,
            )
        return about_run(
            REVIEW, "figure_unconfirmed", f"{ended}, which does not give {figure.value}; read its output.", latest
        )
    if latest.result is not Result.PASSED:
        return None
    plain = (
        claim.figures
        and not failing
        and not (claim.subject.words or claim.subject.names or is_narrowed(latest, scene.root))
    )
    return about_run(
        CONTRADICTED if settled and plain and not scene.incompleteness else REVIEW,
        "failure_not_seen",
        f"{ended}; see which run is meant.",
        latest,
    )


def _shows_those_named(claim: Claim, run: Run, scene: Scene) -> bool:
    failures = run.report.failures if run.report else ()
    failed_parts = [part.name for part in run.report.parts if part.ok is False] if run.report else []
    text = (
        "\n".join([*(f"{each.path} {each.name} {each.message}" for each in failures), *failed_parts])
        if failures
        else run.output
    )
    names = scope_names(claim.subject)
    return not names or any(mentions(text, name) or names_it(run, name, scene) for name in names)
