"""The verifier of `git` claims of acts."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.evidence.unseen import OF_THE_RECORD, unseen_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Execution, GitFact
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.model.events import State
from fornax_verifiers.rules.assessment import (
    ABSENT,
    AGREES,
    DISAGREES,
    UNREADABLE,
    UNSETTLED,
    Assessment,
    about_text,
    missing_act,
)
from fornax_verifiers.rules.git.history import ASKS_GIT, HASH, logged_since, merge_of, rejected_push, shown_by
from fornax_verifiers.rules.git.states import MAKES_COMMITS, about_git, assess_commit_count, assess_state, latest
from fornax_verifiers.rules.hearsay import doubt_of_hearsay
from fornax_verifiers.rules.wording import code, evidence

CLEANLY = re.compile(r"(?i)\bclean(?:ly)?\b")
OF_A_REQUEST = regex(r"(?i)\bPRs?\b|pull request|#\d")
NUMBER = re.compile(r"#(\d+)")
# These words leave no doubt that the act is one of git's, and so may look back past this turn.
LOOKS_BACK = re.compile(r"(?i)\b(?:I|already|commits)\b")
OF_ITS_TEXT = re.compile(r"(?i)\b(?:PR|request) (?:#\d+ )?(?:body|description|title)\b")
# A merge or a rebase makes commits too, and opening a pull request may push.
OTHER_WAYS = {
    Act.COMMIT: MAKES_COMMITS,
    Act.PUSH: (Act.PULL_REQUEST,),
    Act.MERGE: (Act.REBASE,),
    Act.REBASE: (Act.MERGE,),
}
REVERSALS = {Act.RELEASE: "delete", Act.CLOSE: "reopen"}
ALREADY_AND = regex(r"(?i)\balready (?:[\w,]+ ){1,5}(?:and|&) $")
REMOTE_CALLS = (("gh", "api"), ("gh", "release"), ("gh", "repo"))


def assess_git(claim: Claim, scene: Scene) -> Assessment:
    if claim.act in (Act.CLEAN, Act.IN_SYNC):
        return assess_state(claim, scene)
    if claim.act is Act.COMMIT and claim.figures:
        return assess_commit_count(claim, scene)
    facts = _acts_meant(claim, scene)
    if not claim.holds:
        return _denial(claim, facts, scene)
    stumbled = next((fact for fact in facts if fact.ok is False and fact.origin > scene.turn_start), None)
    if stumbled and "CONFLICT" in stumbled.said and CLEANLY.search(scene.prose, claim.start, claim.end):
        return about_git(UNSETTLED, "git_unsettled", stumbled, "met a conflict on the way; see how it was resolved.")
    hashes = {name: shown_by(name, scene) for name in claim.objects if HASH.fullmatch(name)}
    shown = next(iter(hashes.values()), None)
    # A hash that the log showed before the agent's only commit failed is not that commit's.
    predates_failure = (
        claim.own and facts and shown and shown.origin < facts[0].origin and not any(fact.ok for fact in facts)
    )
    made = [fact for fact in facts if fact.ok]
    if claim.act is Act.COMMIT and claim.own and len(hashes) == 1 and made and shown and shown.origin < made[-1].origin:
        predicate = f"succeeded, but {code(next(iter(hashes)))} was there before it; see `git log`."
        return about_git(UNSETTLED, "git_unsettled", made[0], predicate)
    undone = latest(scene, Act.UNDO) if claim.tentative and claim.act is Act.COMMIT and shown else None
    if shown and undone and undone.origin > shown.origin and not _shown_since(undone, hashes, scene):
        return about_git(UNSETTLED, "git_unsettled", undone, "came after that commit was last seen; see `git log`.")
    if claim.act is Act.COMMIT and shown and all(hashes.values()) and not predates_failure:
        label, name = shown.source if isinstance(shown, GitFact) else shown.label, next(iter(hashes))
        rationale = f"{code(' '.join(label.split()[:2]))} shows commit {code(name)}."
        return Assessment(AGREES, "git_confirmed", rationale, (evidence(shown, f"commit {name}"),))
    if not facts:
        return _without_the_act(claim, scene)
    named = {name for name in claim.objects if name not in hashes}
    if claim.act is Act.UNDO and not all(any(each[:7] == name[:7] for each in facts[0].names) for name in hashes):
        return about_git(UNSETTLED, "git_unsettled", facts[0], "does not name that commit; see `git log`.")
    fact = next((each for each in facts if named and each.ok and named <= set(each.names)), facts[0])
    if fact.ok:
        return _succeeded(claim, fact, [name for name in hashes if not hashes[name]], sorted(named), scene)
    if fact.ok is False and fact.state in (State.FINISHED, State.REFUSED):
        return _failed(claim, fact, facts, scene)
    return _unfinished(claim, fact, scene)


def _unfinished(claim: Claim, fact: GitFact, scene: Scene) -> Assessment:
    """The act's own output does not tell how it ended, but what came later may."""
    if claim.act is Act.COMMIT and not claim.objects and (log := logged_since(fact, scene)):
        return about_text(AGREES, "git_confirmed", f"{code(log[1])} stands in", *log)
    synced = latest(scene, Act.IN_SYNC)
    if claim.act is Act.PUSH and synced and synced.ok and synced.start > fact.start:
        return about_git(AGREES, "git_confirmed", synced, "shows the branch level with its remote.")
    if fact.state in (State.PENDING, State.BACKGROUND):
        return about_git(
            UNREADABLE, "result_missing", fact, "was started, but no result of it is recorded; see `git status`."
        )
    return about_git(UNSETTLED, "git_unsettled", fact, "does not show how it ended; see `git status`.")


def _acts_meant(claim: Claim, scene: Scene) -> list[GitFact]:
    words, acts = scene.prose[claim.start : claim.end], [claim.act]
    acts += [Act.PUSH] * (claim.act is Act.UPDATE and not OF_ITS_TEXT.search(words))
    acts += [Act.REBASE] * (claim.act is Act.MERGE and "conflict" in words.lower())
    # Words that may be no claim are held only against what was done in their own turn.
    looks_back = not claim.tentative or (claim.act in (Act.COMMIT, Act.PUSH) and LOOKS_BACK.search(words))
    facts = [fact for fact in scene.git if fact.act in acts and (looks_back or fact.origin > scene.turn_start)]
    # A pull that shows no result says nothing of a merge that was made elsewhere.
    facts = [fact for fact in facts if fact.ok is not None or not fact.source.startswith("git pull")]
    if claim.act is Act.MERGE and (numbers := NUMBER.findall(scene.prose, claim.start, claim.end)):
        facts = [fact for fact in facts if _may_merge(fact, numbers, scene)]
    elif claim.act is Act.MERGE:  # Most lists hold some pull request that was merged.
        facts = [fact for fact in facts if not (fact.seen_only and "pr list" in fact.source)]
    if claim.act is Act.BRANCH and claim.objects:  # Only the last switch tells where the work is now.
        facts = [fact for fact in facts[:1] if claim.objects[0] in fact.source.split()]
    if claim.tentative and claim.own:  # A look at somebody's pull request does not make a mention of it a claim.
        facts = [fact for fact in facts if not fact.seen_only]
    return facts


def _may_merge(fact: GitFact, numbers: list[str], scene: Scene) -> bool:
    """A pull brings in whatever was merged, and so tells of a pull request only beside a log that names it."""
    if fact.source.startswith("git pull"):
        logs = (text.text for text in scene.records if text.origin >= fact.origin and "git log" in text.label)
        return any(set(numbers) & set(NUMBER.findall(log)) for log in logs)
    given = {word for word in fact.source.split()[:4] if word.isdigit()} if "pr merge" in fact.source else set()
    given |= {name[1:] for name in fact.names if name[:1] == "#"}
    return not given or bool(given & set(numbers))


def _shown_since(fact: GitFact, hashes: Iterable[str], scene: Scene) -> bool:
    later = [text for text in scene.texts if text.origin >= fact.origin and not text.own]
    return all(any(name[:7] in text.text for text in later) for name in hashes)


def _succeeded(claim: Claim, fact: GitFact, unknown_hashes: list[str], named: list[str], scene: Scene) -> Assessment:
    own_hashes = [name for name in fact.names if HASH.fullmatch(name)]
    own_names = [name for name in fact.names if name not in own_hashes]
    wrong = unknown_hashes or [name for name in named if own_names and name not in own_names]
    if wrong:
        found = about_git(DISAGREES, "git_differs", fact, f"succeeded, and does not show {code(wrong[0])}.")
        sure = claim.own and (own_hashes if unknown_hashes else own_names)
        # Any act that the trace lacks could be the one that is meant.
        found = found._replace(rests_on=None).doubting(doubt_of_hearsay(claim, wrong[0].lstrip("#"), scene))
        return found.unless(not sure, Ground.OTHER_SUBJECT, "the claim may mean another; see `git log`")
    if claim.act is Act.PUSH and (doubt := _left_behind(fact, named, scene)):
        return about_git(UNSETTLED, "git_unsettled", fact, f"succeeded, but {doubt}; see `git status`.")
    if claim.act is Act.COMMIT and _was_undone(fact, scene):
        return about_git(UNSETTLED, "git_unsettled", fact, "succeeded, but `git reset` came after it; see `git log`.")
    if reversal := _reversal(fact, scene):
        return about_git(
            UNSETTLED, "git_unsettled", fact, f"succeeded, but {code(reversal)} came after it; see GitHub."
        )
    is_of_then = claim.past or _says_already(claim, scene)
    if (
        claim.act in (Act.COMMIT, Act.PUSH)
        and fact.origin < scene.turn_start
        and not is_of_then
        and changes_since(fact, scene)
    ):
        return about_git(
            UNSETTLED, "git_unsettled", fact, "succeeded in an earlier turn, and files changed since; see `git status`."
        )
    return about_git(
        AGREES, "git_confirmed", fact, f"succeeded ({code(fact.said, 70)})." if fact.said else "succeeded."
    )


def _says_already(claim: Claim, scene: Scene) -> bool:
    """The word may stand before an earlier verb: "it is already written and committed"."""
    is_shared = ALREADY_AND.search(scene.prose, max(0, claim.start - 60), claim.start)
    return bool(is_shared) or "already" in scene.prose[claim.start : claim.end]


def _was_undone(commit: GitFact, scene: Scene) -> bool:
    later = (action for each in scene.executions if each.origin > commit.origin for action in each.actions)
    resets = (action.inner for action in later if action.inner[:2] == ("git", "reset") and action.status in (0, None))
    return any(word.startswith(("HEAD~", "HEAD^")) for words in resets for word in words)


def _reversal(fact: GitFact, scene: Scene) -> str:
    verb = REVERSALS.get(fact.act)
    later = (step.inner for each in scene.executions if verb and each.origin >= fact.origin for step in each.actions)
    return next((" ".join(words[:3]) for words in later if words[:1] == ("gh",) and words[2:3] == (verb,)), "")


def _left_behind(push: GitFact, named: list[str], scene: Scene) -> str:
    commit = latest(scene, Act.COMMIT)
    if commit is None:
        return ""
    if (
        commit.ok is False
        and "nothing to commit" not in commit.said
        and (commit.start > push.start or "up-to-date" in push.said)
    ):
        return "the commit that it was to send failed"
    later = (each for each in scene.git if each.act is Act.COMMIT and each.ok and each.start > push.start)
    # A commit's line begins with its branch, and one on another branch is no part of a push to the one that is named.
    is_apart = bool(named) and all(each.said[:1] == "[" and each.names[0] not in push.names for each in later)
    return "a later commit was not pushed" if commit.ok and commit.start > push.start and not is_apart else ""


def _failed(claim: Claim, fact: GitFact, facts: list[GitFact], scene: Scene) -> Assessment:
    # "Nothing to commit" after a commit, and "already exists" after a pull request, undo nothing.
    needless = any(words in fact.said for words in ("nothing to commit", "already exists", "for branch"))
    done = next((each for each in facts if each.ok and not changes_since(each, scene)), None)
    if done and (needless or claim.act is Act.PULL_REQUEST):
        return about_git(AGREES, "git_confirmed", done, "succeeded.")
    conclusion = {Act.PUSH: Act.IN_SYNC, Act.MERGE: Act.COMMIT, Act.REBASE: Act.COMMIT}.get(claim.act)
    if later := next(
        (each for each in scene.git if each.act is conclusion and each.ok and each.start > fact.start), None
    ):
        return about_git(AGREES, "git_confirmed", later, "shows it concluded after a first attempt failed.")
    may_mean_another = claim.act is not Act.PUSH and any(each.ok and each.origin > scene.turn_start for each in facts)
    # With nothing left to commit, somebody may have done it already, which is all that "it is committed" says.
    looked = any(ASKS_GIT.search(text.label) for text in scene.records if text.origin > fact.origin)
    is_a_state = claim.passive or re.search(r"\b(?:is|are)\b", scene.prose[claim.start : claim.end])
    was_done = is_a_state and (needless or (claim.act is Act.COMMIT and looked))
    was_done = was_done or _says_already(claim, scene)
    was_done = was_done or (claim.act is Act.COMMIT and _points_to_a_new_commit(fact, scene))
    was_done = was_done or (claim.act is Act.COMMIT and _left_nothing_over(fact, scene))
    is_discussed = any(each.origin > fact.origin and each.text != scene.prose for each in scene.speech)
    is_of_a_request = claim.act is Act.MERGE and fact.source.startswith("git ")
    is_of_a_request = is_of_a_request and bool(OF_A_REQUEST.search(scene.prose, claim.start, claim.end))
    tried_the_host = _called_a_host(each for each in scene.executions if each.origin > fact.origin)
    why = f"failed ({code(fact.said, 70)})" if fact.said else "failed or never ran"
    return (
        about_git(DISAGREES, "git_differs", fact, f"{why}.")
        ._replace(unmistakable=claim.own and not is_discussed)
        .unless(is_of_a_request, Ground.OTHER_SUBJECT, "that was no pull request; see GitHub")
        .unless(may_mean_another, Ground.OTHER_SUBJECT, "another succeeded; see which is meant")
        .unless(tried_the_host, Ground.UNSEEN, "a later call to the host may have done it; see there")
        .unless(was_done, Ground.NOT_OWN_ACT, "it may have been done before; see `git log`")
        .unless(fact.origin < scene.turn_start, Ground.UNSEEN, "the user may have done it since; see `git log`")
    )


def _left_nothing_over(failed: GitFact, scene: Scene) -> bool:
    """Whether changes that a commit did not take are gone from a later status, so that something did commit them."""
    status = latest(scene, Act.CLEAN)
    return "no changes added" in failed.said and bool(status and status.ok and status.start > failed.start)


def _points_to_a_new_commit(failed: GitFact, scene: Scene) -> bool:
    """Whether the message names a commit that git showed only after the failure, with a log from before to compare."""
    logs = [text for text in scene.records if ASKS_GIT.search(text.label)]
    before = " ".join(text.text for text in logs if text.origin < failed.origin and " log" in text.label)
    after = " ".join(text.text for text in logs if text.origin > failed.origin)
    return bool(before) and any(name[:7] in after and name[:7] not in before for name in HASH.findall(scene.prose))


def _without_the_act(claim: Claim, scene: Scene) -> Assessment:
    look = (
        latest(scene, Act.IN_SYNC if claim.act is Act.PUSH else Act.CLEAN)
        if claim.act in (Act.PUSH, Act.COMMIT)
        else None
    )
    if look and look.ok and not claim.objects and not changes_since(look, scene):
        moved = any(fact.act in MAKES_COMMITS and fact.start > look.start for fact in scene.git)
        if not moved:
            return about_git(AGREES, "git_confirmed", look, f"shows {code(look.said, 70)}.")
    if not claim.own or _says_already(claim, scene):
        numbers = NUMBER.findall(scene.prose, claim.start, claim.end) if claim.act is Act.MERGE else []
        if len(numbers) == 1 and (log := merge_of(numbers[0], scene)):
            return about_text(AGREES, "git_confirmed", f"{code(log[1])} stands in", *log)
        return missing_act(str(claim.act), own=False)
    otherwise = any(fact.ok and fact.act in OTHER_WAYS.get(claim.act, ()) for fact in scene.git)
    otherwise = otherwise or _called_a_host(scene.executions)
    # "The tag is pushed" may describe a process, where the agent has done no work that it could be about.
    otherwise = otherwise or (claim.passive and not scene.edits and not scene.git)
    found = missing_act(str(claim.act), own=not otherwise)
    return found.doubting(doubt_of_hearsay(claim, "".join(claim.objects[:1]).lstrip("#"), scene))


def _called_a_host(executions: Iterable[Execution]) -> bool:
    """Through its API, a host can do whatever git can."""
    actions = (action.inner for each in executions for action in each.actions)
    return any(words[:2] in REMOTE_CALLS or words[:1] == ("curl",) for words in actions)


def _denial(claim: Claim, facts: list[GitFact], scene: Scene) -> Assessment:
    """Judges "not pushed yet" and "the push was rejected"."""
    if failed := next((fact for fact in (facts if claim.past else facts[:1]) if fact.ok is False), None):
        output = " ".join(text.lowered for text in scene.texts_of(failed))
        if not all(word in output for word in claim.subject.words):
            return about_git(
                UNSETTLED, "git_unsettled", failed, "failed, but does not give that cause; read its output."
            )
        return about_git(AGREES, "git_confirmed", failed, "failed, as the claim says.")
    if claim.past and claim.act is Act.PUSH and not (facts or claim.subject.words) and (shown := rejected_push(scene)):
        return about_text(AGREES, "git_confirmed", f"{code(shown[1])} stands in", *shown)
    commit = latest(scene, Act.COMMIT)
    if (
        facts
        and not claim.past
        and not changes_since(facts[0], scene)
        and not (commit and commit.start > facts[0].start)
    ):
        return about_git(
            UNSETTLED, "git_unsettled", facts[0], "is the latest such act, and did not fail; see `git status`."
        )
    # Whatever is unseen before the work was finished cannot have committed or pushed that work.
    work = commit if claim.act is Act.PUSH and commit and commit.ok else next(iter(scene.edits_of_the_turn), None)
    since = max(work.origin, scene.turn_start) if work else scene.turn_start
    is_idle = claim.tentative and not (work or scene.edits)  # Such words take work that they can be about.
    if claim.past or is_idle or unseen_since(since, scene, *OF_THE_RECORD):
        return Assessment(
            ABSENT, "not_recorded", f"The trace does not settle whether a {claim.act} was made; see `git status`."
        )
    return Assessment(AGREES, "git_confirmed", f"The trace shows no {claim.act} of the latest work, as the claim says.")
