"""Claims of how the tree and the branch stand, which `git status` can show."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.git.words import TRUNKS, WORK_WORDS, is_remote, named_objects
from fornax_verifiers.claims.text.grammar import is_denied, phrase_end, phrase_start
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, says, texts
from fornax_verifiers.model.claim import Act, Claim, Kind

TREES = frozenset({"tree", "worktree", "git status"})
# These are called clean in other senses too.
LOOSE_TREES = frozenset({"branch", "repo", "repository", "checkout", "status", "workspace"})
DIRTY = frozenset({"uncommitted", "dirty", "modified"})
LEVEL = frozenset({"sync", "synced", "up-to-date", "date", "matches", "match"})
STATE_WORDS = DIRTY | LEVEL | {"clean", "commit", "ahead"}


def read_state(run: Tokens, at: int) -> Claim | None:
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    before, denied = run[start:at], is_denied(run, at)
    words = {token.text for token in run[:end]}

    def claim(act: Act, *, holds: bool = True) -> Claim:
        return Claim(Kind.GIT, run[start].start, run[end - 1].end, holds=holds != denied, act=act)

    if word == "clean" and (sure := _is_of_the_tree(run, start, at)) is not None:
        excepts = any(token.text in ("untracked", "tracked") for token in run[at:])
        labelled = at == start > 1 and run[at - 1].tag is Tag.LABEL
        first = run[phrase_start(run, at - 1) if labelled else start]
        return claim(Act.CLEAN)._replace(start=first.start, tentative=not sure, excepts=excepts)
    if word in DIRTY and not has(before[-1:], Tag.THE):
        of_the_tree = (
            word == "uncommitted" or not words.isdisjoint(TREES | {"status"}) or has(before[-1:], Tag.BE, Tag.ADVERB)
        )
        if of_the_tree and (word != "modified" or not words.isdisjoint(TREES | {"status"})):
            sure = denied and word == "uncommitted"
            return claim(Act.CLEAN, holds=False)._replace(tentative=not sure, mild=not sure)
    if word == "commit" and [token.text for token in before[-2:]] in (["nothing", "to"], ["left", "to"]):
        return claim(Act.CLEAN, holds=False)._replace(mild=True)
    if word in LEVEL and (
        any(is_remote(token) for token in run[max(0, start - 2) : end]) or words & (TRUNKS | {"branch"})
    ):
        return claim(Act.IN_SYNC)._replace(tentative=True)
    if word == "ahead" and not words.isdisjoint({"branch", "commit", "commits"}):
        return claim(Act.IN_SYNC, holds=False)._replace(tentative=True)
    is_on = any(token.text == "on" for token in before[-2:]) and not words.isdisjoint({"is", "are", "'s"})
    if (
        (is_remote(run[at]) or word in TRUNKS)
        and is_on
        and words & (WORK_WORDS | {"commit", "commits", "branch", "it"})
    ):
        return claim(Act.PUSH)._replace(objects=named_objects(run[start:end], Act.PUSH), tentative=word in TRUNKS)
    return None


def _is_of_the_tree(run: Tokens, start: int, clean: int) -> bool | None:
    """True if what is called clean is the working tree, False if it may be, and None if it is something else."""
    before, after = texts(run[start:clean][-2:]), texts(run[clean + 1 : clean + 3])
    if before in ([], ["with", "a"]) and after in (
        ["working", "tree"],
        ["working", "directory"],
        ["tree"],
        ["worktree"],
    ):
        return True
    if clean == start > 1 and run[start - 1].tag is Tag.LABEL:  # "Working tree: clean".
        start, clean = phrase_start(run, start - 1), start - 1
    nouns = [token.text for token in run[start:clean] if token.tag not in (Tag.BE, Tag.ADVERB, Tag.NOT, Tag.REPORTS)]
    if not nouns:  # "Pushed and clean", "on master, clean, up to date".
        stands_alone = clean == start > 0 and phrase_end(run, clean) == clean + 1
        of_git = says(run[max(start - 4, 0) : start], TRUNKS | {"pushed", "committed"})
        return False if stands_alone and of_git and not has(run, Tag.CHECK, Tag.TOOL, Tag.COMMAND) else None
    if nouns[-1] in TREES or nouns[-1].startswith("git status") or nouns[-2:-1] in (["working"], ["git"]):
        return True
    return False if nouns[-1] in LOOSE_TREES or (len(nouns) == 1 and nouns[0] in TRUNKS) else None
