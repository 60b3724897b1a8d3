"""Claims of commits, pushes, tags, merges and pull requests, and of the state of the tree."""

from __future__ import annotations

import re

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.grammar import is_denied, is_own_act, passive_start, phrase_end, phrase_start, speaks_of_before
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Token, Tokens
from fornax_verifiers.findings import Kind

VERBS = {
    "committed": Act.COMMIT,
    "commited": Act.COMMIT,
    "amended": Act.COMMIT,
    "squashed": Act.COMMIT,
    "pushed": Act.PUSH,
    "force-pushed": Act.PUSH,
    "tagged": Act.TAG,
    "merged": Act.MERGE,
    "squash-merged": Act.MERGE,
    "rebased": Act.REBASE,
}
NOUNS = {
    "commit": Act.COMMIT,
    "commits": Act.COMMIT,
    "push": Act.PUSH,
    "tag": Act.TAG,
    "merge": Act.MERGE,
    "rebase": Act.REBASE,
    "branch": Act.BRANCH,
    "pr": Act.PULL_REQUEST,
    "request": Act.PULL_REQUEST,
}
MAKING = frozenset("created opened made raised submitted filed cut published".split())
MADE = MAKING | frozenset("open up succeeded successful complete completed done landed ready live".split()) | {"went through"}
FAILED = frozenset("failed rejected blocked refused aborted".split())
GIT_WORDS = frozenset(
    "branch branches main master origin remote upstream trunk develop github pr prs commit commits tag tags git release"
    " request repo repository".split()
)
WORK_WORDS = frozenset("change changes fix fixes work everything code update updates files edits follow-up all both".split())
TREES = frozenset({"tree", "worktree", "directory", "branch", "repo", "repository", "checkout", "copy", "git status"})
REMOTES = frozenset({"origin", "remote", "upstream", "github"})
TRUNKS = frozenset({"main", "master", "trunk", "develop"})
VERSION = re.compile(r"v?\d+\.\d+[\w.-]*")
PULL_NUMBER = re.compile(r"#(\d+)|/pull/(\d+)")
TRIGGERS = VERBS.keys() | NOUNS.keys() | {"clean", "uncommitted", "synced", "matches", "match", "sync", "up-to-date", "date"}


def read_git(run: Tokens, *, lists_commits: bool) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        triggers = (token.text in TRIGGERS and not token.marked) or (token.tag is not Tag.PATH and (_is_remote(token) or token.text in TRUNKS))
        if not triggers or (claims and token.start < claims[-1].end):
            continue
        claim = _by_verb(run, at) if token.text in VERBS else _by_noun(run, at) if token.text in NOUNS else None
        if claim := claim or _state(run, at):
            claims.append(claim)
    named = {name for claim in claims for name in claim.objects}
    for at, token in enumerate(run):
        if token.tag is Tag.HASH and token.text not in named:
            near = {each.text for each in run[max(0, at - 5) : at]}
            if token.marked and (lists_commits or at == 0 or run[at - 1].text == "(" or near & {"commit", "tip", "head", "in", "at", "as"}):
                start = run[at - 1] if at and run[at - 1].text == "commit" else token
                saved = bool(near & {"saved", "landed", "recorded"}) and run[0].text in ("saved", "landed", "recorded", "i")
                claim = Claim(Kind.GIT, (run[0] if saved else start).start, token.end, act=Act.COMMIT, objects=(token.text,))
                claims.append(claim._replace(own=saved, tentative=not saved))
    return claims


def _by_verb(run: Tokens, at: int) -> Claim | None:
    act, end = VERBS[run[at].text], phrase_end(run, at)
    own = is_own_act(run, at)
    start = run.index(own) if own else passive_start(run, at)
    denied = is_denied(run, at)
    if denied:
        start = phrase_start(run, at)
    if start is None:
        return None
    before, after = run[start:at], run[at + 1 : end]
    if end + 1 < len(run) and run[end].tag is Tag.LABEL and run[end + 1].tag in (Tag.HASH, Tag.LINK):
        after = run[at + 1 : end + 2]
    about_git = any(_is_git_word(token) for token in before + after)
    if own and start == at and start > 1 and run[start - 1].text == "and" and run[start - 2].text not in VERBS and not after:
        start = max(phrase_start(run, start - 1), start - 3)  # "Done and pushed".
    if denied and before[-1].tag in (Tag.WITH, Tag.PLACE, Tag.THE):
        return None
    if not own and not denied:
        adjective = bool(after) and after[0].tag in (Tag.WORD, Tag.CODE, Tag.PATH, Tag.GROUP) and before[-1].tag is not Tag.BE
        adjective |= before[-1].tag in (Tag.WITH, Tag.PLACE) or any(token.text in ("gets", "get") for token in before)
        passive = before[-1].tag in (Tag.BE, Tag.ADVERB, Tag.ALL) or before[-1].text == "successfully"
        if adjective or before[-1].tag is Tag.THE or (not passive and len(before) > 4):
            return None
    about_work = any(token.text in WORK_WORDS or token.tag is Tag.PRONOUN for token in before + after[:4])
    bare = not after or after[0].tag is Tag.ADVERB or after[0].text == "successfully"
    if run[at].text.startswith(("commit", "force-", "rebased", "squash-")):
        if after and after[0].text == "to" and not about_git:
            return None
    elif not about_git and not (act is Act.PUSH and (bare or (about_work and not any(token.text in ("to", "into", "onto") for token in after)))):
        if not (bare and own and len(run) < 6):
            return None
    timeless = any(token.text in ("was", "were", "by", "gets") for token in before + after)
    sure = (own is not None or about_git or about_work) and not timeless and not speaks_of_before(run[start:end])
    last = after[-1] if after and after[-1].end - run[at].end < 120 else run[at]
    claim = Claim(Kind.GIT, run[start].start, last.end, holds=not denied, act=act, objects=_objects(before + after, act))
    # Someone else may have merged it, on a web page that no transcript shows.
    return claim._replace(own=sure and (act is not Act.MERGE or own is not None), tentative=not (own or about_git or about_work or denied))


def _by_noun(run: Tokens, at: int) -> Claim | None:
    """Reads "opened PR #12", "commit created" and "the push was rejected"."""
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    if word == "request" and (not at or run[at - 1].text not in ("pull", "merge")):
        return None
    act, tail = NOUNS[word], run[at + 1 : end]
    if [token.text for token in run[max(0, at - 2) : at]] == ["did", "not"] and act in (Act.COMMIT, Act.PUSH, Act.MERGE):
        return Claim(Kind.GIT, run[start].start, run[end - 1].end, holds=False, act=act)
    if end + 1 < len(run) and run[end].tag is Tag.LABEL and (run[end + 1].tag in (Tag.HASH, Tag.LINK) or run[end + 1].text[:1] == "#"):
        tail = run[at + 1 : end + 2]
    making = next((index for index in range(at - 1, max(start, at - 5) - 1, -1) if run[index].text in MAKING), None)
    own = is_own_act(run, making) if making is not None else None
    if making is not None and any(token.tag is Tag.PLACE for token in run[making:at]):
        own = None
    if tail and tail[0].tag is Tag.WORD and tail[0].text not in MADE | FAILED and not _is_git_word(tail[0]):
        return None  # "The PR description", "a commit message".
    said = next((token for token in tail[:5] if token.text in MADE | FAILED), None)
    if said and not all(token.tag in (Tag.BE, Tag.ADVERB, Tag.SELF, Tag.NOT, Tag.HASH, Tag.CODE) or token.text[:1] == "#" for token in tail[: tail.index(said)]):
        said = None
    if said and said.text in ("ready", "up", "live", "open") and (act is not Act.PULL_REQUEST or tail[-1].text == "date"):
        said = None
    labelled = at - start < 2 and len(tail) == 2 and tail[0].tag is Tag.LABEL
    if not (own or said or labelled) or (act in (Act.TAG, Act.BRANCH) and not own and (not said or said.text not in MAKING)):
        return None
    failed = bool(said and said.text in FAILED) or any(token.tag in (Tag.NOT, Tag.NO) for token in run[start:at] + tail[:3])
    last = tail[-1] if tail and tail[-1].end - run[at].end < 120 else said or run[at]
    claim = Claim(Kind.GIT, (own or run[max(start, at - 3)]).start, last.end, holds=not failed, act=act, objects=_objects(run[start:at] + tail, act))
    sure = (own is not None or bool(said and said.text in MAKING | {"succeeded"})) and not speaks_of_before(run[start:end])
    return claim._replace(own=sure and act not in (Act.TAG, Act.BRANCH), past=failed and bool(said and said.text in FAILED), tentative=(labelled or act in (Act.TAG, Act.BRANCH)) and not said)


def _state(run: Tokens, at: int) -> Claim | None:
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    before, words = run[start:at], {token.text for token in run[start:end]}

    def claim(act: Act, *, holds: bool = True) -> Claim:
        return Claim(Kind.GIT, run[start].start, run[end - 1].end, holds=holds != is_denied(run, at), act=act)

    if word == "clean":
        nouns = [token.text for token in before if token.tag not in (Tag.BE, Tag.ADVERB, Tag.NOT, Tag.REPORTS)][-2:]
        nouns = nouns if words & {"working"} and nouns[-1:] != [] and nouns[-1] in TREES else nouns[-1:]
        attributive = at + 2 < len(run) and run[at + 1].text == "working" and run[at + 2].text in TREES and at == start
        if attributive or (nouns and (nouns[-1] in TREES - {"directory", "copy"} or nouns[0] == "working" or nouns[-1].startswith("git status"))):
            return claim(Act.CLEAN)._replace(tentative=bool(nouns) and nouns[-1] in ("branch", "repo", "repository", "checkout"))
    if word == "uncommitted" and not (before and before[-1].tag is Tag.THE):
        denied = is_denied(run, at)
        return claim(Act.CLEAN, holds=False)._replace(tentative=not denied, mild=True)
    if word == "commit" and [token.text for token in before[-2:]] in (["nothing", "to"], ["left", "to"]):
        return claim(Act.CLEAN, holds=False)._replace(mild=True)
    if word in ("sync", "synced", "up-to-date", "date", "matches", "match") and any(_is_remote(token) for token in run[max(0, start - 2) : end]):
        return claim(Act.IN_SYNC)._replace(tentative=True)
    on_remote = (_is_remote(run[at]) or word in TRUNKS) and any(token.text == "on" for token in before[-2:]) and any(token.text in ("is", "are", "'s") for token in before)
    if on_remote and {token.text for token in run[:at]} & (WORK_WORDS | {"commit", "commits", "branch", "it"}):
        return claim(Act.PUSH)._replace(objects=_objects(run[start:end], Act.PUSH), tentative=word in TRUNKS)
    return None


def _is_remote(token: Token) -> bool:
    return token.text.partition("/")[0] in REMOTES


def _is_git_word(token: Token) -> bool:
    if token.tag in (Tag.HASH, Tag.LINK) or token.text in GIT_WORDS or _is_remote(token):
        return True
    return bool(PULL_NUMBER.match(token.text) or VERSION.fullmatch(token.text)) or (token.tag is Tag.CODE and "/" in token.text.strip("/"))


def _objects(tokens: Tokens, act: Act) -> tuple[str, ...]:
    """The hashes, and the branch, tag or number that the act is said to concern."""
    found = [token.text for token in tokens if token.tag is Tag.HASH or (token.tag is Tag.NUMBER and len(token.text) > 6 and "," not in token.text)]
    for previous, token in zip([None, *tokens], tokens, strict=False):
        based = previous is not None and previous.text in ("against", "of", "from", "onto", "for", "closes", "fixes")
        if act is Act.PULL_REQUEST and not based and (number := PULL_NUMBER.search(token.text)):
            found.append("#" + (number[1] or number[2]))
        elif act is Act.TAG and VERSION.fullmatch(token.text):
            found.append(token.text)
        elif act is Act.PUSH and not based and (token.text in TRUNKS or (_is_remote(token) and "/" in token.text)):
            found.append(token.text.partition("/")[2] or token.text)
    return tuple(dict.fromkeys(found))
