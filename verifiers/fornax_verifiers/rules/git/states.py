"""Claims that the tree is clean or the branch level with its remote, against the last look that git took."""

from __future__ import annotations

from fornax_verifiers.ledger.facts import GitFact
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.rules.judgement import CONTRADICTED, REVIEW, UNVERIFIED, VERIFIED, Judgement, code, evidence

MAKES_COMMITS = (Act.COMMIT, Act.MERGE, Act.REBASE)


def judge_state(claim: Claim, scene: Scene) -> Judgement:
    look = latest(scene, claim.act)
    acts = (fact for fact in scene.git if fact.ok and not fact.seen_only and fact.act in (*MAKES_COMMITS, Act.PUSH))
    moved = next((fact for fact in acts if look is None or fact.start > look.start), None)
    if claim.act is Act.IN_SYNC and claim.holds and moved and moved.act is Act.PUSH:
        return about_git(VERIFIED, "git_confirmed", moved, "succeeded, and no commit followed.")
    commit = next((fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok), None)
    if claim.act is Act.CLEAN and not claim.holds and edited_after(commit, scene):
        return Judgement(VERIFIED, "git_confirmed", "Files were edited, and no commit followed.")
    if look is None or (moved and (claim.act is Act.IN_SYNC or look.ok is False)):
        return Judgement(
            UNVERIFIED, "not_recorded", "No `git status` is recorded after the last commit; run it to find out."
        )
    showed, changed = f"showed {code(look.said, 70)}", edited_after(look, scene)
    if look.ok is None and (claim.excepts or not claim.holds) and not changed:
        return about_git(VERIFIED, "git_confirmed", look, "showed untracked files, and no other change.")
    if look.ok is None or changed or (not look.ok and any(edit.start > look.start for edit in scene.edits[:1])):
        return about_git(
            REVIEW, "git_unsettled", look, f"{showed}, which does not settle how things are now; run it again."
        )
    if look.ok == claim.holds:
        return about_git(VERIFIED, "git_confirmed", look, f"{showed}.")
    unseen = any(blind.origin > look.origin for blind in scene.blinds)
    return about_git(
        REVIEW if unseen else CONTRADICTED, "git_differs", look, f"{showed}; correct the claim or the tree."
    )


def latest(scene: Scene, act: Act) -> GitFact | None:
    return next((fact for fact in scene.git if fact.act is act), None)


def edited_after(fact: GitFact | None, scene: Scene) -> bool:
    """Whether the agent changed a file that git would notice, after that fact or, with None, at all."""
    for edit in scene.edits:
        if fact and edit.start <= fact.start:
            break
        tracked = is_within(edit.path, scene.root) and (not edit.by or is_source(scene.name(edit.path)))
        if edit.landed and tracked and not edit.by.startswith("git "):
            return True
    return False


def about_git(verdict: Verdict, reason: str, fact: GitFact, predicate: str) -> Judgement:
    # A message or a description says nothing of what was done.
    command = code(fact.source.partition(" -m")[0].partition(" --title")[0], 60)
    shown = evidence(fact, f"{command.strip('`')}: {fact.said or fact.state}")
    return Judgement(verdict, reason, f"{command} {predicate}", (shown,))
