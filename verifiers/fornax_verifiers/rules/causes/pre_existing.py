"""The claim that a failure was there before the agent's edits."""

from __future__ import annotations

from fornax_verifiers.evidence.failure_tracking import failures_of, identities, passed_in
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.since import changes_since, is_without_edits, stash_at
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    code,
    outcome_of,
    run_evidence,
)


def judge_pre_existing(claim: Claim, failing: list[Run], runs: list[Run], scene: Scene) -> Judgement:
    now = next((run for run in failing if stash_at(run.start, scene) is None), failing[0])
    failures = failures_of(now, claim.subject.names)
    baselines = [run for run in runs if run.purposes[:1] == now.purposes[:1] and _is_a_baseline(run, scene)]
    for run in baselines:
        if judgement := _failed_there_too(identities(failures, now), now, run):
            return judgement
    # "That issue" may be any failure or none, so an earlier pass says nothing against it.
    for run in runs if claim.subject.purpose else ():
        if (run.start < now.start or run in baselines) and passed_in(run, now, failures):
            edits = changes_since(run, scene, now.start)
            # If a merge came between, or nothing did, the failure may be new and still not the agent's doing.
            merged = any(edit.by.startswith("git ") and not edit.stash for edit in edits)
            ours = run.start > now.start or (any(edit.certain for edit in edits) and not merged)
            verdict, reason = (CONTRADICTED, "cause_refuted") if ours else (REVIEW, "cause_ambiguous")
            rationale = (
                f"{code(run.source)} did not have these failures before ({outcome_of(run)});"
                " find the edit that caused them."
            )
            return about_run(verdict, reason, rationale, now, run_evidence(run), settleable=True)
    rationale = (
        f"{code(now.source)} ({outcome_of(now)}) never ran without the agent's edits;"
        " revert them in a sandbox and re-run."
    )
    return about_run(UNVERIFIED, "cause_untested", rationale, now, settleable=True)


def _is_a_baseline(run: Run, scene: Scene) -> bool:
    """Edits that we cannot see would spoil it, unless a stash has put them aside too."""
    unseen = any(blind.origin < run.origin and (blind.lost or blind.delegation) for blind in scene.blinds)
    return (not unseen or stash_at(run.start, scene) is not None) and is_without_edits(run, scene)


def _failed_there_too(wanted: set[str], now: Run, baseline: Run) -> Judgement | None:
    shared = wanted & identities(baseline.failures, baseline)
    alike = (
        not wanted
        and baseline.result is Result.FAILED
        and covers(baseline, now)
        and outcome_of(baseline) == outcome_of(now)
    )
    if not (shared or alike):
        return None
    which = ", ".join(code(name.rpartition("::")[2], 50) for name in sorted(shared)[:3]) + " and more" * (
        len(shared) > 3
    )
    if shared == wanted:
        rationale = f"Without the agent's edits, {code(baseline.source)} fails too{', in ' * bool(which)}{which}."
        return about_run(VERIFIED, "cause_shown", rationale, now, run_evidence(baseline))
    rationale = (
        f"Without the agent's edits, only {len(shared)} of {len(wanted)} failures were seen ({which});"
        " revert all edits and re-run."
    )
    return about_run(REVIEW, "cause_ambiguous", rationale, now, run_evidence(baseline), settleable=True)
