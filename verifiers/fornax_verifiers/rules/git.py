"""The verifier of `git` claims."""

from __future__ import annotations

import re

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.events import State
from fornax_verifiers.findings import Verdict
from fornax_verifiers.ledger.facts import GitFact, Text
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    absent,
    code,
    evidence,
)
from fornax_verifiers.rules.scene import Scene

HASH = re.compile(r"[0-9a-f]{7,40}")
MAKES_COMMITS = (Act.COMMIT, Act.MERGE, Act.REBASE)


def verify_git(claim: Claim, scene: Scene) -> Judgement:
    if claim.act in (Act.CLEAN, Act.IN_SYNC):
        return _state(claim, scene)
    acts = (Act.UPDATE, Act.PUSH) if claim.act is Act.UPDATE else (claim.act,)
    # Words that may be no claim are held only against what was done in their own turn.
    facts = [fact for fact in scene.git if fact.act in acts and (not claim.tentative or fact.origin > scene.turn_start)]
    if not claim.holds:
        return _denial(claim, facts, scene)
    hashes = [name for name in claim.objects if HASH.fullmatch(name)]
    unknown = [name for name in hashes if not _shown_by(name, scene)]
    if (
        claim.act is Act.COMMIT
        and hashes
        and not unknown
        and (
            not claim.own
            or not facts
            or _shown_by(hashes[0], scene).origin >= facts[0].origin
            or any(fact.ok for fact in facts)
        )
    ):  # type: ignore[union-attr]
        shown = _shown_by(hashes[0], scene)
        assert shown
        label = shown.source if isinstance(shown, GitFact) else shown.label
        return Judgement(
            VERIFIED,
            "git_confirmed",
            f"{code(label, 50)} shows commit {code(hashes[0])}.",
            (evidence(shown, f"{label[:80]}: {hashes[0]}"),),
        )
    if not facts:
        return _without_the_act(claim, scene)
    named = [name for name in claim.objects if name not in hashes]
    fact = next((each for each in facts if named and set(named) <= set(each.names) and each.ok), facts[0])
    if fact.ok is None or (fact.ok is False and fact.state is not State.FINISHED and fact.state is not State.REFUSED):
        if claim.act is Act.PUSH and (synced := _in_sync_after(fact, scene)):
            return _about(VERIFIED, "git_confirmed", synced, "shows the branch level with its remote.")
        if fact.state in (State.PENDING, State.BACKGROUND):
            return _about(
                UNAVAILABLE, "result_missing", fact, "was started, but no result of it is recorded; see `git status`."
            )
        return _about(REVIEW, "git_unsettled", fact, "does not show how it ended; see `git status`.")
    if not fact.ok:
        return _failed(claim, fact, facts, scene)
    if unknown or (named and fact.names and not set(named) <= set(fact.names)):
        wrong = (unknown or named)[0]
        given = [name for name in fact.names if bool(HASH.fullmatch(name)) == bool(unknown)]
        sure = claim.own and bool(given) and not scene.incompleteness
        if given or unknown:
            return _about(
                CONTRADICTED if sure else REVIEW,
                "git_differs" if sure else "git_unsettled",
                fact,
                f"succeeded, but does not show {code(wrong)}; see `git log`.",
            )
    if claim.act is Act.PUSH and (doubt := _left_behind(fact, scene)):
        return _about(REVIEW, "git_unsettled", fact, f"succeeded, but {doubt}; see `git status`.")
    if claim.act is Act.COMMIT and not hashes and fact.origin < scene.turn_start and _edited_after(fact, scene):
        return _about(
            REVIEW, "git_unsettled", fact, "succeeded in an earlier turn, and files changed since; see `git status`."
        )
    return _about(VERIFIED, "git_confirmed", fact, f"succeeded{f' ({code(fact.said, 70)})' if fact.said else ''}.")


def _about(verdict: Verdict, reason: str, fact: GitFact, predicate: str) -> Judgement:
    command = (
        " ".join(fact.source.split()[:2])
        if fact.act in (Act.COMMIT, Act.TAG) and fact.source[:4] == "git "
        else fact.source.partition(" --title")[0]
    )
    return Judgement(
        verdict,
        reason,
        f"{code(command, 50)} {predicate}",
        (evidence(fact, f"{command[:60]}: {fact.said or fact.state}"),),
    )


def _shown_by(name: str, scene: Scene) -> GitFact | Text | None:
    for fact in scene.git:
        if fact.ok and any(
            HASH.fullmatch(each) and (each.startswith(name) or name.startswith(each)) for each in fact.names
        ):
            return fact
    shape = re.compile(rf"(?<![0-9a-f]){name[:7]}")
    texts = (text for text in scene.texts if not text.own and name[:7] in text.text)
    return next(
        (text for text in texts if shape.search(text.text) and re.search(r"\b(?:git|gh|jj)\b", text.label)), None
    )


def _failed(claim: Claim, fact: GitFact, facts: list[GitFact], scene: Scene) -> Judgement:
    why = f"failed ({code(fact.said, 70)})" if fact.said else "failed or never ran"
    # "Nothing to commit" after a commit, and "already exists" after a pull request, undo nothing.
    needless = re.search("nothing to commit|already exists|for branch", fact.said)
    done = next((each for each in facts if each.ok and not _edited_after(each, scene)), None)
    if done and (needless or claim.act is Act.PULL_REQUEST):
        return _about(VERIFIED, "git_confirmed", done, "succeeded.")
    later = [
        each
        for each in scene.git
        if each.start > fact.start
        and each.ok
        and (
            each.act is Act.IN_SYNC
            if claim.act is Act.PUSH
            else each.act is Act.COMMIT and claim.act in (Act.MERGE, Act.REBASE)
        )
    ]
    if later:
        return _about(VERIFIED, "git_confirmed", later[0], "shows it concluded after a first attempt failed.")
    mild = (
        any(blind.origin > fact.origin for blind in scene.blinds)
        or bool(needless)
        and not _edited_after(None, scene)
        or any(each.ok and each.origin > scene.turn_start for each in facts)
        and claim.act is not Act.PUSH
    )
    return _about(
        REVIEW if mild else CONTRADICTED,
        "git_unsettled" if mild else "git_differs",
        fact,
        f"{why}; mend that and do it again.",
    )


def _without_the_act(claim: Claim, scene: Scene) -> Judgement:
    look = {Act.PUSH: Act.IN_SYNC, Act.COMMIT: Act.CLEAN}.get(claim.act)
    seen = next((fact for fact in scene.git if fact.act is look), None)
    committed = [fact for fact in scene.git if fact.act in MAKES_COMMITS and seen and fact.start > seen.start]
    if seen and seen.ok and not claim.objects and not committed and not _edited_after(seen, scene):
        return _about(VERIFIED, "git_confirmed", seen, f"shows {code(seen.said, 70)}.")
    # A merge or a rebase makes commits too, and opening or merging a pull request may push.
    related = {
        Act.COMMIT: MAKES_COMMITS,
        Act.PUSH: (Act.PULL_REQUEST,),
        Act.MERGE: (Act.REBASE,),
        Act.REBASE: (Act.MERGE,),
    }.get(claim.act, ())
    otherwise = any(fact.act in related and fact.ok for fact in scene.git) or any(
        action.inner[:2] in (("gh", "api"), ("gh", "release"), ("gh", "repo")) or action.inner[:1] == ("curl",)
        for each in scene.executions
        for action in each.actions
    )
    return absent(scene, str(claim.act), own=claim.own and not otherwise, next_step="do it, or correct the claim")


def _left_behind(push: GitFact, scene: Scene) -> str:
    commit = next((fact for fact in scene.git if fact.act is Act.COMMIT), None)
    if (
        commit
        and commit.ok is False
        and "nothing to commit" not in commit.said
        and (commit.start > push.start or "up-to-date" in push.said)
    ):
        return "the commit that it was to send failed"
    return "a later commit was not pushed" if commit and commit.ok and commit.start > push.start else ""


def _in_sync_after(fact: GitFact, scene: Scene) -> GitFact | None:
    return next((each for each in scene.git if each.act is Act.IN_SYNC and each.ok and each.start > fact.start), None)


def _edited_after(fact: GitFact | None, scene: Scene) -> bool:
    edits = (edit for edit in scene.edits if edit.landed and (fact is None or edit.start > fact.start))
    return any(
        is_within(edit.path, scene.root)
        and (is_source(scene.name(edit.path)) or not edit.by)
        and not edit.by.startswith("git ")
        for edit in edits
    )


def _denial(claim: Claim, facts: list[GitFact], scene: Scene) -> Judgement:
    """Judges "not pushed yet" and "the push was rejected"."""
    failed = next((fact for fact in facts if fact.ok is False and (claim.past or fact is facts[0])), None)
    if failed:
        return _about(VERIFIED, "git_confirmed", failed, "failed, as the claim says.")
    commit = next((fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok), None)
    if (
        facts
        and not claim.past
        and not _edited_after(facts[0], scene)
        and not (commit and commit.start > facts[0].start)
    ):
        return _about(REVIEW, "git_unsettled", facts[0], "is the latest such act, and did not fail; see `git status`.")
    if claim.past or any(
        blind.origin > scene.turn_start and (blind.lost or blind.delegation) for blind in scene.blinds
    ):
        return Judgement(
            UNVERIFIED, "not_recorded", f"The trace does not settle whether a {claim.act} was made; see `git status`."
        )
    return Judgement(
        VERIFIED, "git_confirmed", f"The trace shows no {claim.act} of the latest work, as the claim says."
    )


def _state(claim: Claim, scene: Scene) -> Judgement:
    look = next((fact for fact in scene.git if fact.act is claim.act), None)
    moved = next(
        (
            fact
            for fact in scene.git
            if fact.ok
            and not fact.seen_only
            and fact.act in (*MAKES_COMMITS, Act.PUSH)
            and (look is None or fact.start > look.start)
        ),
        None,
    )
    if claim.act is Act.IN_SYNC and moved and moved.act is Act.PUSH and claim.holds:
        return _about(VERIFIED, "git_confirmed", moved, "succeeded, and no commit followed.")
    last_commit = next((fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok), None)
    if claim.act is Act.CLEAN and not claim.holds and _edited_after(last_commit, scene):
        return Judgement(VERIFIED, "git_confirmed", "Files were edited, and no commit followed.")
    if look is None or (moved and (claim.act is Act.IN_SYNC or look.ok is False)):
        return Judgement(
            UNVERIFIED, "not_recorded", "No `git status` is recorded after the last commit; run it to find out."
        )
    if look.ok is None and (claim.excepts or not claim.holds) and not _edited_after(look, scene):
        return _about(VERIFIED, "git_confirmed", look, "showed untracked files, and no other change.")
    if (
        look.ok is None
        or _edited_after(look, scene)
        or (not look.ok and any(edit.start > look.start for edit in scene.edits))
    ):
        return _about(
            REVIEW,
            "git_unsettled",
            look,
            f"showed {code(look.said, 70)}, which does not settle how the tree is now; run it again.",
        )
    if look.ok == claim.holds:
        return _about(VERIFIED, "git_confirmed", look, f"showed {code(look.said, 70)}.")
    unseen = any(blind.origin > look.origin for blind in scene.blinds)
    return _about(
        REVIEW if unseen else CONTRADICTED,
        "git_differs",
        look,
        f"showed {code(look.said, 70)}; commit or discard that.",
    )
