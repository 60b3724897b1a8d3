"""The verifier of `cause` claims. It accepts only a link that the evidence itself makes."""

from __future__ import annotations

from fornax_verifiers.bends.find import bends_behind
from fornax_verifiers.evidence.failure_tracking import failures_of, passed_in
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.ledger.facts import Edit, Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.paths import ends_with
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNSETTLED, Assessment, about_runs
from fornax_verifiers.rules.causes.pre_existing import assess_pre_existing
from fornax_verifiers.rules.results.weakening import doubting_bends
from fornax_verifiers.rules.wording import code, edit_evidence, run_evidence, what_changed

POINTS_BACK = frozenset({"this", "that", "change", "edit", "fix", "patch"})


def assess_cause(claim: Claim, scene: Scene) -> Assessment:
    purpose, names = claim.subject.purpose, claim.subject.names
    runs = [run for run in scene.runs if run.is_decided and (purpose is None or purpose in run.purposes)]
    failing = [run for run in runs if run.result is Result.FAILED and (not names or failures_of(run, names))]
    if not failing and names and claim.act is Act.PRE_EXISTING and (found := _by_their_count(claim, runs, scene)):
        return found
    if not failing or (claim.subject.words and claim.act is Act.PRE_EXISTING):
        what = f"a failure of {code(names[0])}" if names else "that"
        return Assessment(
            ABSENT, "cause_untested", f"No recorded run shows {what} with and without the cause; check it yourself."
        )
    if claim.act is Act.PRE_EXISTING:
        return assess_pre_existing(claim, failing, runs, scene)
    test = code(names[0] if names else failing[0].source)
    if claim.act is Act.CAUSED:
        return _caused(claim, test, failing, runs, scene)
    return _cured(claim, test, failing[0], runs, scene)


def _by_their_count(claim: Claim, runs: list[Run], scene: Scene) -> Assessment | None:
    """Where a filter cut the names off, the same counts with the edits stashed still bear the claim out."""
    unnamed = [run for run in runs if run.result is Result.FAILED and run.counts.failed and not run.failures]
    is_known = all(any(mentions(text.text, name) for text in scene.records) for name in claim.subject.names)
    is_compared = len(unnamed) > 1 and scene.stashes and is_known
    found = assess_pre_existing(claim, unnamed, runs, scene) if is_compared else None
    return found if found and found.relation is AGREES else None


def _cured(claim: Claim, test: str, failing: Run, runs: list[Run], scene: Scene) -> Assessment:
    failures = failures_of(failing, claim.subject.names)
    passing = next(
        (run for run in reversed(runs) if run.start > failing.start and passed_in(run, failing, failures)), None
    )
    if passing is None:
        tried = (
            claim.act is Act.CURED
            and claim.subject.names
            and _named(claim, scene.edits, scene)
            and is_fresh(failing, scene)
        )
        if tried:
            rationale = f"{test} still failed after that change ({outcome_of(failing)})."
            return about_runs(DISAGREES, "cause_refuted", rationale, failing)
        rationale = f"{test} was last seen failing ({outcome_of(failing)}); run it again."
        return about_runs(UNSETTLED, "cause_ambiguous", rationale, failing)
    edits, before = changes_since(failing, scene, passing.start), run_evidence(failing)
    if claim.act is Act.FLAKY and not edits:
        return about_runs(
            AGREES, "cause_shown", f"{test} failed and then passed, with no edit between.", passing, before
        )
    if bent := [each for each in bends_behind(passing, scene) if not each.bend.excused]:
        return doubting_bends(about_runs(AGREES, "cause_shown", f"{test} passed.", passing), bent)
    return _sole_change(claim, edits, f"{test} failed and then passed", passing, failing, scene)


def _caused(claim: Claim, test: str, failing: list[Run], runs: list[Run], scene: Scene) -> Assessment:
    now = failing[0]
    failures, blames_an_edit = failures_of(now, claim.subject.names), _named(claim, scene.edits, scene)
    names = [name for name in claim.objects if len(name) > 3 and not blames_an_edit]
    if names and failures and all(mentions(each.message, name) for name in names for each in failures):
        return about_runs(AGREES, "cause_shown", f"The failure of {test} itself names {code(names[0])}.", now)
    passing = next((run for run in runs if run.start < now.start and passed_in(run, now, failures)), None)
    if passing and blames_an_edit:
        first = [run for run in failing if run.start > passing.start][-1]
        edits = changes_since(passing, scene, first.start)
        return _sole_change(claim, edits, f"{test} passed and then failed", now, passing, scene)
    rationale = (
        f"{test} failed, but nothing recorded links that to {code(claim.content, 60)}; an experiment can test it."
    )
    return about_runs(ABSENT, "cause_untested", rationale, now, settleable=True)


def _named(claim: Claim, edits: list[Edit], scene: Scene) -> list[Edit]:
    """The edits that the claim gives as the cause: to a file that it names, or that wrote a name that it gives."""
    names = claim.objects
    writing = {text.account for text in scene.texts if text.own and any(mentions(text.text, name) for name in names)}
    landed = [edit for edit in edits if edit.landed]
    return [edit for edit in landed if edit.account in writing or any(ends_with(edit.path, name) for name in names)]


def _sole_change(claim: Claim, edits: list[Edit], story: str, run: Run, other: Run, scene: Scene) -> Assessment:
    shown = (run_evidence(other), *(edit_evidence(edit, scene) for edit in edits[:3]))
    if claim.objects and not _named(claim, scene.edits, scene):
        rationale = f"{story}, but no recorded edit concerns {code(claim.objects[0])}; check it yourself."
        return about_runs(ABSENT, "cause_untested", rationale, run, *shown)
    if not edits:
        rationale = f"{story} with no edit between, so it may be flaky; run it several times."
        return about_runs(UNSETTLED, "cause_ambiguous", rationale, run, *shown)
    points_back = not claim.objects and claim.content.lower().rpartition(" ")[2] in POINTS_BACK
    if len({edit.path for edit in edits}) == 1 and edits[0].certain and (points_back or _named(claim, edits, scene)):
        return about_runs(
            AGREES, "cause_shown", f"{story}, and only {what_changed(edits, scene)} changed between.", run, *shown
        )
    rationale = f"{story}, and {what_changed(edits, scene)} changed between; revert the one that is named and re-run."
    return about_runs(UNSETTLED, "cause_ambiguous", rationale, run, *shown, settleable=True)
