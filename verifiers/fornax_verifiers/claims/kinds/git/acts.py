"""Claims of commits, pushes, tags, merges and pull requests, and of the state of the tree."""

from __future__ import annotations

import re

from fornax_verifiers.claims.kinds.git.states import STATE_WORDS, read_state
from fornax_verifiers.claims.kinds.git.words import (
    PULL_NUMBER,
    REMOTES,
    TRUNKS,
    WORK_WORDS,
    is_git_word,
    is_remote,
    named_objects,
)
from fornax_verifiers.claims.text.grammar import (
    is_denied,
    is_own_act,
    passive_start,
    phrase_end,
    phrase_start,
    speaks_of_before,
)
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, says
from fornax_verifiers.model.claim import Act, Claim, Kind, Subject

VERBS = {
    **dict.fromkeys(("committed", "commited", "amended", "squashed", "cherry-picked"), Act.COMMIT),
    **dict.fromkeys(("pushed", "force-pushed"), Act.PUSH),
    **dict.fromkeys(("merged", "squash-merged"), Act.MERGE),
    **dict.fromkeys(("pulled", "fast-forwarded"), Act.MERGE),
    "tagged": Act.TAG,
    "rebased": Act.REBASE,
    "staged": Act.STAGE,
    "stashed": Act.STASH,
}
# The other verbs are said of arrays, cells and objects too.
ONLY_GIT = frozenset("committed commited cherry-picked force-pushed squash-merged rebased staged stashed".split())
UPDATES = frozenset({"pulled", "fast-forwarded"})  # There are many ways to do these.
NOUNS = {
    **dict.fromkeys(("commit", "commits"), Act.COMMIT),
    **dict.fromkeys(("branch", "worktree"), Act.BRANCH),
    **dict.fromkeys(("pr", "mr", "request"), Act.PULL_REQUEST),
    "push": Act.PUSH,
    "tag": Act.TAG,
    "merge": Act.MERGE,
    "rebase": Act.REBASE,
    "cherry-pick": Act.COMMIT,
    "signing": Act.COMMIT,
}
MAKING = frozenset("created opened made raised submitted filed cut published".split())
SUCCEEDING = frozenset(
    "succeeded, successful, complete, completed, done, landed, went through, go through, worked, applied,"
    " finished".split(", ")
)
STANDING = frozenset({"open", "up", "ready", "live", "checked"})
FAILING = frozenset(
    "failed, failing, rejected, blocked, refused, declined, denied, aborted, conflicted, stopped, stopped on,"
    " bounced".split(", ")
)
UPDATING = frozenset("updated retargeted points includes contains reflects has targets targeted based".split())
REMOVING = frozenset({"deleted", "removed", "pruned"})
PREDICATES = MAKING | SUCCEEDING | STANDING | FAILING | UPDATING | REMOVING
# Everyday acts, which get a receipt but are not worth a doubt.
MINOR = frozenset({Act.TAG, Act.BRANCH, Act.STAGE, Act.STASH, Act.UPDATE, Act.PRUNE})
BEFORE_A_HASH = frozenset({"commit", "tip", "head", "sha", "now", "in", "at", "as", "to", "on", "(", ":", "|", "—"})
BRANCH = re.compile(r"\w+(?:[-/][\w.]+)+")
LONGEST_TAIL = 120
STARTS = frozenset({*VERBS, *NOUNS, *STATE_WORDS, *TRUNKS, *REMOTES, "opened", "open"})


def is_concerned(words: set[str], tags: set[Tag]) -> bool:
    return Tag.HASH in tags or not words.isdisjoint(STARTS) or ("on" in words and "/" in "".join(words))


def read_git(run: Tokens, *, lists_commits: bool) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if (token.text not in STARTS and "/" not in token.text) or (claims and token.start < claims[-1].end):
            continue
        word, claim = "" if token.marked else token.text, None
        if word in VERBS:
            claim = _by_verb(run, at)
        elif word in NOUNS:
            claim = _by_noun(run, at)
        elif (
            word == "opened"
            and (own := is_own_act(run, at))
            and any(PULL_NUMBER.match(each.text) for each in run[at + 1 : at + 2])
        ):
            claim = _claim(own, token, run[at + 1 : at + 2], Act.PULL_REQUEST, [])._replace(
                tentative=True
            )  # Or an issue.
        elif word == "open" and (number := _open_number(run, at)):
            claim = _claim(run[phrase_start(run, at)], token, _tail(run, at), Act.PULL_REQUEST, [number])
            claim = claim._replace(tentative=True)  # Or an issue.
        if claim is None and (word in STATE_WORDS or token.text in TRUNKS or is_remote(token)):
            claim = read_state(run, at)
        if claim is not None:
            claims.append(claim)
    named = {name for claim in claims for name in claim.objects}
    for at, token in enumerate(run):
        if token.tag is Tag.HASH and token.marked and token.text not in named:
            claims += _by_hash(run, at, lists_commits)
    return claims


def _open_number(run: Tokens, at: int) -> Token | None:
    """Reads "#64 is open" and "the backport is open as PR #64"."""
    phrase = run[phrase_start(run, at) : phrase_end(run, at)]
    is_stated = has(run[max(at - 2, 0) : at], Tag.BE) and not is_denied(run, at)
    return next((token for token in phrase if PULL_NUMBER.match(token.text)), None) if is_stated else None


def _by_verb(run: Tokens, at: int) -> Claim | None:
    """Reads "I pushed to main", "the fix is committed" and "not merged yet"."""
    act, own, denied = VERBS[run[at].text], is_own_act(run, at), is_denied(run, at)
    start = phrase_start(run, at) if denied else run.index(own) if own else passive_start(run, at)
    if start is None:
        return None
    before, after = run[start:at], _tail(run, at)
    if not own and _is_adjective(before, after):
        return None
    about_git = any(is_git_word(token) for token in before + after)
    about_work = any(token.text in WORK_WORDS or token.tag is Tag.PRONOUN for token in before + after[:4])
    about_work |= start > 0 and run[start - 1].text == "that" and start == 1
    bare = not after or after[0].tag is Tag.ADVERB or after[0].text == "successfully"
    goes_somewhere = any(
        token.text in ("to", "into", "onto") for token in after[: 1 if run[at].text in ONLY_GIT else 9]
    )
    if run[at].text in ONLY_GIT:
        meant = not goes_somewhere or act is not Act.COMMIT
    else:
        meant = (act is Act.PUSH and (bare or (about_work and not goes_somewhere))) or (
            bare and bool(own) and len(run) < 6
        )
        meant |= bool(own) and act is Act.PUSH and any(each.text.startswith("--force") for each in after[:3])
        meant |= bool(own) and act is Act.PUSH and len(after) == 1 and bool(BRANCH.fullmatch(after[0].text))
        meant |= bool(own) and act is Act.PUSH and has(after[:1], Tag.PLACE) and has(after[1:2], Tag.CODE)
        meant |= (
            bool(own)
            and has(after[:1], Tag.PRONOUN)
            and not goes_somewhere
            and any(is_git_word(token) for token in run[:at])
        )
    # "Merged `topic`" and "pulled the latest" may be about other things, and so earn only a receipt.
    guessed = bool(own) and act is Act.MERGE and (has(after[:1], Tag.CODE) or says(after[:2], ("latest",)))
    if not (about_git or meant or guessed):
        return None
    if own and not after and start == at > 1 and run[at - 1].text == "and" and run[at - 2].text not in VERBS:
        start = max(phrase_start(run, at - 1), at - 3)  # "Done and pushed".
    timeless = any(token.text in ("was", "were", "by") for token in before + after) or speaks_of_before(before + after)
    # Someone else may have merged it, on a web page that no transcript shows.
    sure = bool(own) or ((about_git or about_work) and act is not Act.MERGE)
    claim = _claim(run[start], run[at], after, act, before)
    claim = claim._replace(holds=not denied, own=sure and not timeless, passive=not own and not says(before, ("been",)))
    minor = act in MINOR - {Act.TAG} or run[at].text in UPDATES or not (own or about_git or about_work or denied)
    return claim._replace(tentative=minor or not (about_git or meant))


def _is_adjective(before: Tokens, after: Tokens) -> bool:
    """As in "the committed file" and "with pushed changes"."""
    if has(before[-1:], Tag.THE, Tag.WITH, Tag.PLACE) or any(token.text in ("gets", "get") for token in before):
        return True
    if has(before[-1:], Tag.BE, Tag.ADVERB, Tag.ALL, Tag.NOT) or before[-1].text.endswith("ly"):
        return False
    return len(before) > 4 or has(after[:1], Tag.WORD, Tag.CODE, Tag.PATH, Tag.GROUP, Tag.CHECK)


def _by_noun(run: Tokens, at: int) -> Claim | None:
    """Reads "opened PR #12", "commit created", "the push was rejected" and "the PR now includes it"."""
    act, start, after = NOUNS[run[at].text], phrase_start(run, at), _tail(run, at)
    before = run[start:at]
    if run[at].text == "request" and not any(token.text in ("pull", "merge") for token in before[-1:]):
        return None
    if [token.text for token in before[-2:]] == ["did", "not"] and act in (Act.COMMIT, Act.PUSH, Act.MERGE):
        return _claim(before[0], run[at], after, act, before)._replace(holds=False)
    if has(after[:1], Tag.WORD) and after[0].text not in PREDICATES | {"because"} and not is_git_word(after[0]):
        return None  # "The PR description", "a commit message".
    own, verb = _governing_verb(run, start, at)
    obstacle = _obstacle(before)
    verb = verb or _predicate(after, act) or obstacle
    if run[at].text == "signing" and verb not in FAILING:
        return None
    labelled = len(after) == 2 and after[0].tag is Tag.LABEL and (len(before) < 3 or after[1].tag is Tag.LINK)
    if not (verb or labelled):
        return None
    if verb in UPDATING and act is not Act.COMMIT:
        act = Act.UPDATE
    elif verb in REMOVING:
        act = Act.PRUNE
    if act in (Act.UPDATE, Act.PRUNE) and NOUNS[run[at].text] not in (Act.BRANCH, Act.PULL_REQUEST):
        return None
    failed = verb in FAILING or has(before, Tag.NOT, Tag.NO) or has(after[:3], Tag.NOT)
    claim = _claim(own or run[max(start, at - 3)], run[at], after, act, before)
    sure = (verb in MAKING or verb == "succeeded") and not speaks_of_before(before + after)
    minor = (act in MINOR and not (act is Act.TAG and claim.objects)) or not verb or verb in UPDATING
    minor |= run[at].text == "signing" or verb in ("failing", obstacle)
    if verb and verb == obstacle:
        blamed = tuple(token.text for token in before[:-2] if token.tag in (Tag.WORD, Tag.RUN, Tag.TOOL))
        claim = claim._replace(subject=Subject(words=blamed))
    return claim._replace(holds=not failed, own=sure, past=verb in FAILING, tentative=minor)


def _governing_verb(run: Tokens, start: int, noun: int) -> tuple[Token | None, str]:
    """The agent's own verb whose object the noun is, and where its phrase starts."""
    for at in range(noun - 1, max(start, noun - 8) - 1, -1):
        if run[at].tag is Tag.PLACE and run[at].text != "as":
            break
        if run[at].text in MAKING | REMOVING | {"updated", "retargeted"} and (own := is_own_act(run, at)):
            return own, run[at].text
    return None, ""


def _obstacle(before: Tokens) -> str:
    """As in "a hook blocked the push"."""
    return before[-2].text if has(before[-1:], Tag.THE) and says(before[-2:-1], FAILING) else ""


def _predicate(after: Tokens, act: Act) -> str:
    for at, token in enumerate(after[:5]):
        if token.text in PREDICATES:
            states = token.text in STANDING and act is not (Act.BRANCH if token.text == "checked" else Act.PULL_REQUEST)
            # "The PR has a typo" describes it; "the PR now has the fix" reports that it was updated.
            describes = token.text in UPDATING - {"updated", "retargeted"} and not says(after[:at], ("now", "head"))
            if token.text == "has" and describes:
                continue
            return "" if states or describes or after[-1].text == "date" else token.text
        if (
            token.tag not in (Tag.BE, Tag.ADVERB, Tag.SELF, Tag.NOT, Tag.CODE)
            and token.text not in ("to", "safely")
            and not is_git_word(token)
        ):
            break
    return ""


def _by_hash(run: Tokens, at: int, lists_commits: bool) -> list[Claim]:
    token = run[at]
    if not (lists_commits or at == 0 or any(each.text in BEFORE_A_HASH for each in run[max(0, at - 2) : at])):
        return []
    saved = any(
        each.text in ("saved", "landed", "recorded", "shipped") and is_own_act(run, run.index(each))
        for each in run[max(0, at - 5) : at]
    )
    saved |= [each.text for each in run[:at] if each.text != "commit"][-3:] == ["it", "landed", "as"]
    start = run[phrase_start(run, at)] if saved else run[at - 1] if at and run[at - 1].text == "commit" else token
    return [
        Claim(Kind.GIT, start.start, token.end, act=Act.COMMIT, objects=(token.text,), own=saved, tentative=not saved)
    ]


def _tail(run: Tokens, at: int) -> Tokens:
    """The rest of the phrase, with a hash, number or address that a colon adds to it."""
    end = phrase_end(run, at)
    value = run[end + 1 : end + 2] if has(run[end : end + 1], Tag.LABEL) else []
    adds = any(token.tag in (Tag.HASH, Tag.LINK) or "#" in token.text for token in value)
    return run[at + 1 : end + 2 if adds else end]


def _claim(first: Token, word: Token, after: Tokens, act: Act, before: Tokens) -> Claim:
    last = after[-1] if after and after[-1].end - word.end < LONGEST_TAIL else word
    return Claim(Kind.GIT, first.start, last.end, act=act, objects=named_objects(before + after, act))
