"""The lesser acts of git and its host, each told by a noun and a verb: "dropped the stash", "the release is out".

Each can be done in ways that we do not read, such as `gh api`, so none is contradicted. Words that are also said of
other things ("left a comment") earn a receipt or nothing.
"""

from __future__ import annotations

from fornax_verifiers.claims.kinds.git.words import PULL_NUMBER, VERSION, is_git_word
from fornax_verifiers.claims.text.grammar import is_denied, is_own_act, phrase_end, phrase_start, speaks_of_before
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, says
from fornax_verifiers.model.claim import Act, Claim, Kind

ERRANDS = (
    (Act.UNSTASH, "stash", "restored popped applied reapplied re-applied"),
    (Act.DROP, "stash", "dropped gone deleted removed cleared"),
    (Act.UNDO, "commit commits", "undone undid unwound reverted"),
    (Act.RELEASE, "release", "created published cut complete live"),
    (Act.COMMENT, "comment reply", "posted left"),
    (Act.ISSUE, "issue", "filed opened created"),
    (Act.CLOSE, "issue pr", "closed"),
)
ACTS = {(noun, verb): act for act, nouns, verbs in ERRANDS for noun in nouns.split() for verb in verbs.split()}
NOUNS = frozenset(noun for noun, _ in ACTS)
VERBS = {
    "fetched": Act.FETCH,
    "unstashed": Act.UNSTASH,
    "released": Act.RELEASE,
    "replied": Act.COMMENT,
    "closed": Act.CLOSE,
}
POPPING = frozenset({"pop", "apply", "restore"})
STARTS = NOUNS | VERBS.keys()


def read_errands(run: Tokens) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text in STARTS and not token.marked and not is_denied(run, at):
            claim = _by_verb(run, at) if token.text in VERBS else _as_object(run, at) or _as_subject(run, at)
            # How many were undone or dropped is more than we follow.
            counts = token.text == "commits" and has(run[max(at - 3, 0) : at], Tag.NUMBER, Tag.ALL)
            claims += [claim] if claim and not counts else []
    return claims


def _by_verb(run: Tokens, at: int) -> Claim | None:
    own, after = is_own_act(run, at), run[at + 1 : phrase_end(run, at)]
    meant = run[at].text == "unstashed" or any(map(is_git_word, after))
    meant &= run[at].text != "closed" or any(PULL_NUMBER.match(token.text) for token in after[:1])
    if not (own and meant):
        return None
    return _claim(VERBS[run[at].text], [own, *(after or run[at : at + 1])])._replace(tentative=True, mild=False)


def _as_object(run: Tokens, at: int) -> Claim | None:
    for verb in range(at - 1, max(phrase_start(run, at), at - 5) - 1, -1):
        if run[verb].tag is Tag.PLACE:
            break
        if (act := ACTS.get((run[at].text, run[verb].text))) and (own := is_own_act(run, verb)):
            return _claim(act, [own, *run[verb + 1 : min(phrase_end(run, at), at + 5)]])
    return None


def _as_subject(run: Tokens, at: int) -> Claim | None:
    start = phrase_start(run, at)
    if has(run[start:at], Tag.PLACE):
        return None
    for verb in range(at + 1, min(phrase_end(run, at), at + 6)):
        token, phrase = run[verb], run[start : verb + 1]
        if act := ACTS.get((run[at].text, token.text)):
            return _claim(act, phrase)
        if run[at].text == "stash" and says(phrase, POPPING) and token.text in ("conflicted", "failed", "succeeded"):
            return _claim(Act.UNSTASH, phrase)._replace(holds=token.text == "succeeded", past=True)
        if token.tag not in (Tag.BE, Tag.ADVERB, Tag.CODE) and token.text not in POPPING and not is_git_word(token):
            break
    return None


def _claim(act: Act, phrase: Tokens) -> Claim:
    numbers = ["#" + (found[1] or found[2]) for token in phrase if (found := PULL_NUMBER.search(token.text))]
    versions = [token.text for token in phrase if VERSION.fullmatch(token.text)]
    hashes = [token.text for token in phrase if token.tag is Tag.HASH]
    remotes = [token.text for token in phrase if token.text in ("origin", "upstream")]
    objects = {Act.RELEASE: versions, Act.UNDO: hashes, Act.FETCH: remotes}.get(act, numbers)
    sure = bool(objects or says(phrase, ("stash",))) and not speaks_of_before(phrase)
    start, end = phrase[0].start, phrase[-1].end
    return Claim(Kind.GIT, start, end, act=act, objects=tuple(objects), mild=sure, tentative=not sure)
