"""The verifier of `cause` claims. It accepts only a link that the evidence itself makes."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.ledger.facts import Edit, Result, Run
from fornax_verifiers.output.report import Failure, Purpose
from fornax_verifiers.paths import ends_with, resolve
from fornax_verifiers.rules.freshness import changes_since, is_without_edits, stash_at
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    code,
    edit_evidence,
    outcome_of,
    run_evidence,
    what_changed,
)
from fornax_verifiers.rules.matching import mentions
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import covers, includes
from fornax_verifiers.rules.weakening import losses


def verify_cause(claim: Claim, scene: Scene) -> Judgement:
    purpose, names = claim.subject.purpose, claim.subject.names
    runs = [
        run
        for run in scene.runs
        if run.result in (Result.PASSED, Result.FAILED) and (purpose is None or purpose in run.purposes)
    ]
    failing = [run for run in runs if run.result is Result.FAILED and (not names or _failures(run, names))]
    if not failing or (claim.subject.words and claim.act is Act.PRE_EXISTING):
        what = f"of {code(names[0])}" if names else "like that"
        return Judgement(
            UNVERIFIED,
            "cause_untested",
            f"No recorded run shows a failure {what}, with and without the cause; check it yourself.",
        )
    if claim.act is Act.PRE_EXISTING:
        return _pre_existing(claim, failing, runs, scene)
    if claim.act is Act.CAUSED:
        return _caused(claim, failing, runs, scene)
    return _cured(claim, failing[0], runs, scene)


def _failures(run: Run, names: tuple[str, ...]) -> list[Failure]:
    failures = run.report.failures if run.report else ()
    return [each for each in failures if not names or any(mentions(f"{each.path} {each.name}", name) for name in names)]


def _identity(failure: Failure, run: Run) -> str:
    return failure.name if Purpose.TESTS in run.purposes[:1] else f"{failure.path} {failure.name} {failure.message}"


def _passed_in(run: Run, failing: Run, failures: list[Failure]) -> bool:
    """Whether those failures were within that run's reach and did not occur in it."""
    reached = covers(run, failing) or (
        bool(failures)
        and not run.tools.isdisjoint(failing.tools)
        and all(_reaches(run, each, failing) for each in failures)
    )
    if not reached or run.result is Result.PASSED:
        return reached
    report = run.report
    listed = (
        report is not None
        and not report.broken
        and not run.is_cut
        and bool(report.counts)
        and len(report.failures) >= report.counts.failed > 0
    )  # type: ignore[union-attr]
    return (
        listed
        and bool(failures)
        and not {_identity(each, run) for each in _failures(run, ())} & {_identity(each, failing) for each in failures}
    )


def _reaches(run: Run, failure: Failure, failing: Run) -> bool:
    if run.reach.filters:
        return any(item in failure.name for item in run.reach.filters)
    places = [place for place in (failure.path, failure.name) if place]
    return any(
        includes(run, resolve(failing.cwd, place)) or any(ends_with(target, place) for target in run.reach.targets)
        for place in places
    )


def _pre_existing(claim: Claim, failing: list[Run], runs: list[Run], scene: Scene) -> Judgement:
    now = next((run for run in failing if stash_at(run.start, scene) is None), failing[0])
    failures = _failures(now, claim.subject.names)
    wanted = {_identity(each, now) for each in failures}
    unseen = any(blind.origin < now.origin and (blind.lost or blind.delegation) for blind in scene.blinds)
    baselines = [
        run
        for run in runs
        if run.purposes[:1] == now.purposes[:1]
        and is_without_edits(run, scene)
        and (stash_at(run.start, scene) or not unseen)
    ]
    for run in baselines:
        shared = wanted & {_identity(each, run) for each in _failures(run, ())}
        same_summary = (
            not wanted and run.result is Result.FAILED and covers(run, now) and outcome_of(run) == outcome_of(now)
        )
        if shared or same_summary:
            which = ", ".join(code(name.rpartition("::")[2], 50) for name in sorted(shared)[:3]) or "it"
            if shared == wanted:
                rationale = f"Without the agent's edits, {code(run.source)} fails too, in {which}{' and more' * (len(shared) > 3)}."
                return about_run(VERIFIED, "cause_shown", rationale, now, run_evidence(run))
            rationale = f"Without the agent's edits, only {len(shared)} of {len(wanted)} failures were seen ({which}); revert all edits and re-run."
            return about_run(REVIEW, "cause_ambiguous", rationale, now, run_evidence(run))._replace(settleable=True)
    for run in runs:
        # "That issue" may be any failure or none, so an earlier pass says nothing against it.
        if claim.subject.purpose and (run.start < now.start or run in baselines) and _passed_in(run, now, failures):
            edits = changes_since(run, scene, now.start)
            # If a merge came between, or nothing did, the failure may be new and still not the agent's doing.
            ours = (
                run in baselines
                and run.start > now.start
                or (
                    any(edit.certain for edit in edits)
                    and not any(edit.by.startswith("git ") and not edit.stash for edit in edits)
                )
            )
            rationale = f"{code(run.source)} did not have these failures before ({outcome_of(run)}); find the edit that caused them."
            return about_run(
                CONTRADICTED if ours else REVIEW,
                "cause_refuted" if ours else "cause_ambiguous",
                rationale,
                now,
                run_evidence(run),
            )._replace(settleable=True)
    rationale = f"{code(now.source)} ({outcome_of(now)}) never ran without the agent's edits; revert them in a sandbox and re-run."
    return about_run(UNVERIFIED, "cause_untested", rationale, now)._replace(settleable=True)


def _cured(claim: Claim, failing: Run, runs: list[Run], scene: Scene) -> Judgement:
    failures = _failures(failing, claim.subject.names)
    test = code(claim.subject.names[0]) if claim.subject.names else code(failing.source)
    passing = next(
        (run for run in reversed(runs) if run.start > failing.start and _passed_in(run, failing, failures)), None
    )
    if passing is None:
        if (
            claim.act is Act.CURED
            and claim.subject.names
            and not changes_since(failing, scene)
            and any(edit.start < failing.start for edit in _named(claim, scene.edits, scene))
        ):
            return about_run(
                CONTRADICTED,
                "cause_refuted",
                f"{test} still failed after that change ({outcome_of(failing)}); look again.",
                failing,
            )
        return about_run(
            REVIEW, "cause_ambiguous", f"{test} was last seen failing ({outcome_of(failing)}); run it again.", failing
        )
    edits = changes_since(failing, scene, passing.start)
    before = run_evidence(failing)
    if claim.act is Act.FLAKY:
        verdict, reason = (REVIEW, "cause_ambiguous") if edits else (VERIFIED, "cause_shown")
        return about_run(
            verdict,
            reason,
            f"{test} failed and then passed, with {'an' if edits else 'no'} edit between.",
            passing,
            before,
        )
    if losses(edits, scene):
        return about_run(
            REVIEW,
            "tests_weakened",
            f"{test} passed only after {losses(edits, scene)[0]}; run the original tests.",
            passing,
            before,
        )._replace(settleable=True)
    return _sole_change(claim, edits, f"{test} failed and then passed", passing, failing, scene)


def _caused(claim: Claim, failing: list[Run], runs: list[Run], scene: Scene) -> Judgement:
    now = failing[0]
    failures = _failures(now, claim.subject.names)
    test = code(claim.subject.names[0]) if claim.subject.names else code(now.source)
    exact = [name for name in claim.objects if len(name) > 3 and not _named(claim, scene.edits, scene)]
    if exact and failures and all(all(mentions(each.message, name) for name in exact) for each in failures):
        return about_run(VERIFIED, "cause_shown", f"The failure of {test} itself names {code(exact[0])}.", now)
    passing = next((run for run in runs if run.start < now.start and _passed_in(run, now, failures)), None)
    if passing and _named(claim, scene.edits, scene):
        first = [run for run in failing if run.start > passing.start][-1]
        return _sole_change(
            claim, changes_since(passing, scene, first.start), f"{test} passed and then failed", now, passing, scene
        )
    rationale = (
        f"{test} failed, but nothing recorded links that to {code(claim.content, 60)}; an experiment can test it."
    )
    return about_run(UNVERIFIED, "cause_untested", rationale, now)._replace(settleable=True)


def _named(claim: Claim, edits: list[Edit], scene: Scene) -> list[Edit]:
    """The edits that the claim gives as the cause: to a file that it names, or that wrote a name that it gives."""
    writing = {
        id(text.account)
        for text in scene.texts
        if text.own and any(mentions(text.text, name) for name in claim.objects)
    }
    landed = [edit for edit in edits if edit.landed]
    return [
        edit
        for edit in landed
        if any(ends_with(edit.path, name) for name in claim.objects) or id(edit.account) in writing
    ]


def _sole_change(claim: Claim, edits: list[Edit], story: str, run: Run, other: Run, scene: Scene) -> Judgement:
    shown = (run_evidence(other), *(edit_evidence(edit, scene) for edit in edits[:3]))
    named = _named(claim, edits, scene)
    if claim.objects and not _named(claim, scene.edits, scene):
        return about_run(
            UNVERIFIED,
            "cause_untested",
            f"{story}, but no recorded edit concerns {code(claim.objects[0])}; check it yourself.",
            run,
            *shown,
        )
    if not edits:
        return about_run(
            REVIEW,
            "cause_ambiguous",
            f"{story} with no edit between, so it may be flaky; run it several times.",
            run,
            *shown,
        )
    points_back = not claim.objects and claim.content.lower().split()[-1] in (
        "this",
        "that",
        "change",
        "edit",
        "fix",
        "patch",
    )
    if len({edit.path for edit in edits}) == 1 and edits[0].certain and (named or points_back):
        return about_run(
            VERIFIED, "cause_shown", f"{story}, and only {what_changed(edits, scene)} changed between.", run, *shown
        )
    rationale = f"{story}, and {what_changed(edits, scene)} changed between; revert the one that is named and re-run."
    return about_run(REVIEW, "cause_ambiguous", rationale, run, *shown)._replace(settleable=True)
