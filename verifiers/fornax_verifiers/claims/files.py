"""Claims that a named file was changed, deleted or left alone."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.grammar import is_denied, is_own_act, passive_start, phrase_end, speaks_of_before
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Token, Tokens
from fornax_verifiers.findings import Kind

DELETING = frozenset({"deleted", "removed", "dropped", "got rid of"})
CHANGING = DELETING | frozenset(
    "created added wrote written rewrote rewritten updated changed modified edited fixed patched corrected refactored"
    " generated regenerated expanded extended moved renamed replaced switched adjusted tweaked revised bumped"
    " implemented introduced documented simplified converted migrated reworked restructured cleaned extracted saved"
    " turned configured pinned upgraded downgraded reordered inlined wrapped guarded registered"
    " scaffolded drafted overhauled loosened relaxed widened narrowed commented raised lowered increased decreased reduced set enabled disabled appended inserted tightened wired ported split trimmed touched amended hardened reformatted swapped".split()
)
TOUCHING = frozenset(
    "touching modifying changing editing altering touch touched change changed modify modified edit edited alter altered changes edits".split()
)
UNTOUCHED = frozenset({"unchanged", "untouched", "unmodified", "alone", "as-is", "as is", "as it was", "intact"})
WORK = frozenset({"fix", "change", "changes", "edit", "implementation"})
# Words that may stand between a verb and the file that is its object.
FILE_WORDS = frozenset(
    "file files new old stale unused empty root module script config obsolete legacy test tests".split()
)
INSIDE = frozenset({"in", "to", "into", "from", "at", "inside", "of", "under", "as"})
# Before these, a path is a model or a source, not what was changed.
ELSEWHERE = frozenset(
    "for like match matching mirror mirroring using use on by references reference see via against per".split()
)


def read_files(run: Tokens, *, in_list: bool, lists_changes: bool) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.tag is not Tag.PATH:
            continue
        claim = _left_alone(run, at) or _after_verb(run, at) or _before_verb(run, at, in_list=in_list)
        if claim is None and claims and at > 1 and run[at - 1].tag is Tag.JOIN and _stands_alone(run, at):
            if run[at - 2].tag is Tag.PATH or (at > 2 and run[at - 2].text == "," and run[at - 3].tag is Tag.PATH):
                claim = claims[-1]._replace(start=token.start, end=token.end, objects=(token.text,))
        if claim is None and at and run[at - 1].text == "new":
            claim = _claim(run[at - 1], token, token, Act.LISTED)._replace(tentative=True)
        if claim is None and not claims and (lists_changes or (in_list and at == 0)):
            claim = _claim(run[0] if at < 6 else token, token, token, Act.LISTED)._replace(tentative=True)
        if (
            claim is not None
            and at > 1
            and run[at - 2].tag is Tag.PATH
            and run[at - 1].text in ("to", "→", "->")
            and claims
        ):
            # "Moved a to b" is one act, and it is judged where the file arrived.
            claims[-1] = claims[-1]._replace(end=token.end, objects=(token.text,))
        elif claim is not None:
            claims.append(claim)
    return claims


def _left_alone(run: Tokens, at: int) -> Claim | None:
    after, before = run[at + 1 : phrase_end(run, at)][:4], run[max(0, at - 6) : at]
    word = next((token for token in after if token.text in UNTOUCHED), None)
    if word is None and any(token.tag is Tag.NOT for token in after[:2]):
        word = next(
            (token for token in after if token.text in TOUCHING and token is after[-1] and token.text.endswith("ed")),
            None,
        )
    if word is not None:
        whole = all(token.tag is not Tag.PLACE for token in before[-2:])  # Not "the logic in `a.py` is unchanged".
        return _claim(run[at], word, run[at], Act.UNTOUCHED)._replace(mild=not whole or word is not after[-1])
    for index in range(at - 1, max(-1, at - 5), -1):
        if run[index].text in TOUCHING and is_denied(run, index):
            direct = all(
                token.tag is Tag.THE or token.text in FILE_WORDS | {"to", "were", "made"}
                for token in run[index + 1 : at]
            )
            start = next((token for token in before if token.tag in (Tag.SELF, Tag.NO)), run[index])
            return _claim(start, run[at], run[at], Act.UNTOUCHED)._replace(
                mild=not direct or not _stands_alone(run, at)
            )
    return None


def _after_verb(run: Tokens, at: int) -> Claim | None:
    """Reads "updated `a.py`", "added a guard to `a.py`" and "the fix is in `a.py`"."""
    for verb in range(at - 1, max(-1, at - 16), -1):
        token = run[verb]
        if token.tag in (Tag.BREAK, Tag.PATH) or (
            token.text in ELSEWHERE and verb > at - 4 and run[verb - 1].text != "turned"
        ):
            if not (token.tag is Tag.PATH and verb == at - 2 and run[at - 1].text in ("to", "→", "->")):
                return None
        if token.text in WORK and [each.text for each in run[verb + 1 : at]] in (
            ["is", "in"],
            ["are", "in"],
            ["lives", "in"],
        ):
            return _claim(run[max(0, verb - 1)], run[at], run[at], Act.CHANGED)._replace(tentative=True)
        if token.text not in CHANGING or token.marked or is_denied(run, verb):
            continue
        between = run[verb + 1 : at]
        direct = all(each.tag in (Tag.THE, Tag.LABEL) or each.text in FILE_WORDS for each in between)
        inside = any(each.text in INSIDE for each in between[-3:])
        own = is_own_act(run, verb)
        subject = None if own else passive_start(run, verb)
        if (own is None and subject is None) or not (direct or inside):
            continue
        # In "added `a.py` to the index" and "removed `a.py`'s import", the file itself is not what changed.
        listed = direct and at + 1 < len(run) and run[at + 1].text in ("'s", "from", "to", "as", "import", "reference")
        listed &= token.text in DELETING | {"added"}
        act = Act.DELETED if direct and token.text in DELETING and not listed else Act.CHANGED
        claim = _claim(own or run[subject or 0], run[at], run[at], act)
        sure = (
            own is not None
            and not listed
            and (
                direct
                or (
                    len(between) < 7
                    and between[-1].text in ("in", "to")
                    and not any(each.tag in (Tag.JOIN, Tag.OPENER, Tag.LABEL) for each in between)
                )
            )
        )
        return claim._replace(own=sure and not speaks_of_before(run), tentative=not sure)
    return None


def _before_verb(run: Tokens, at: int, *, in_list: bool) -> Claim | None:
    """Reads "`a.py` has been created", "`a.py` now has" and, in a list, "`a.py` — fixed the sign"."""
    path, after = run[at], run[at + 1 : at + 6]
    for index, token in enumerate(after):
        if token.text in CHANGING and not token.marked and (index or len(after) == 1 or after[1].tag is not Tag.THE):
            labelled = any(each.tag is Tag.LABEL for each in after[:index])
            whole = at == 0 or run[at - 1].tag is not Tag.PLACE
            last = run[phrase_end(run, at + 1 + index) - 1]
            deleted = token.text in DELETING and (last is token or not labelled)
            claim = _claim(
                path,
                last if labelled and last.end - path.start < 160 else token,
                path,
                Act.DELETED if deleted and whole else Act.CHANGED,
            )
            recent = (
                any(each.text in ("been", "now") or (each.text == "is" and last is token) for each in after[:index])
                or (labelled and at == 0)
                or (at == 0 and not index)
            )
            sure = (
                recent and (whole or any(each.text == "been" for each in after[:index])) and not speaks_of_before(run)
            )
            return claim._replace(own=sure, tentative=not sure)
        if (
            token.text == "now"
            and index == 0
            and len(after) > 1
            and after[1].text not in CHANGING
            and after[1].tag is not Tag.GOOD
        ):
            return _claim(path, run[phrase_end(run, at) - 1], path, Act.CHANGED)._replace(tentative=True)
        if token.tag not in (Tag.BE, Tag.ADVERB, Tag.LABEL, Tag.CLOSE) and token.text not in ("file", "successfully"):
            break
    if in_list and at == 0 and len(after) > 1 and after[0].tag is Tag.LABEL and after[1].text == "new":
        return _claim(path, after[min(2, len(after) - 1)], path, Act.CHANGED)._replace(tentative=True)
    return None


def _stands_alone(run: Tokens, at: int) -> bool:
    """Whether the path ends its phrase, and so is the subject of no verb of its own."""
    return at + 1 == len(run) or run[at + 1].tag in (
        Tag.JOIN,
        Tag.LABEL,
        Tag.CLOSE,
        Tag.BREAK,
        Tag.PLACE,
        Tag.WITH,
        Tag.ADVERB,
    )


def _claim(first: Token, last: Token, path: Token, act: Act) -> Claim:
    return Claim(Kind.FILE, first.start, last.end, act=act, objects=(path.text,))
