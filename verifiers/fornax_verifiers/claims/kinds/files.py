"""Claims that a named file was changed, deleted or left alone."""

from __future__ import annotations

from fornax_verifiers.claims.text.grammar import (
    is_denied,
    is_own_act,
    passive_start,
    phrase_end,
    phrase_start,
    speaks_of_before,
)
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, says, texts
from fornax_verifiers.model.claim import Act, Claim, Kind

DELETING = frozenset({"deleted", "removed", "dropped", "got rid of"})
CHANGING = DELETING | frozenset(
    "created added wrote written rewrote rewritten updated changed modified edited fixed patched corrected refactored"
    " generated regenerated expanded extended moved renamed replaced switched adjusted tweaked revised bumped"
    " implemented introduced documented simplified converted migrated reworked restructured cleaned extracted saved"
    " turned configured pinned upgraded downgraded reordered inlined wrapped guarded registered scaffolded drafted"
    " overhauled loosened relaxed widened narrowed commented raised lowered increased decreased reduced set enabled"
    " disabled appended inserted tightened wired ported split trimmed touched amended hardened reformatted swapped"
    " reworded refreshed flipped".split()
)
# Any other verb in the past may report a change too, unless it is one of these.
LOOKING = frozenset(
    "looked checked searched noticed reviewed inspected verified tested grepped confirmed located examined traced"
    " spotted identified opened used mentioned observed compared scanned reverted restored passed failed".split()
)
TOUCHING = frozenset(
    "touch touched touching change changed changes changing modify modified modifying edit edited edits editing alter"
    " altered altering".split()
)
UNTOUCHED = frozenset({"unchanged", "untouched", "unmodified", "alone", "as-is", "as is", "as it was", "intact"})
WORK = frozenset({"fix", "fixes", "change", "changes", "edit", "edits", "implementation"})
# Words that may stand between a verb and the file that is its object.
FILE_WORDS = frozenset(
    "file files new old stale unused empty root module script config obsolete legacy test tests".split()
)
INSIDE = frozenset({"in", "to", "into", "from", "at", "inside", "of", "under", "as"})
# Just before a path, these make it a model or a source, not what was changed.
ELSEWHERE = frozenset(
    "for like match matching mirror mirroring using use on by references reference see via against per".split()
)
POINTERS = frozenset(
    "link links linking pointing pointer reference references referring path paths symlink redirect call calls"
    " similar".split()
)
ARROWS = frozenset({"to", "→", "->"})
PHRASE_ENDS = (Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.PLACE, Tag.WITH, Tag.ADVERB)


def read_files(run: Tokens, *, in_list: bool, lists_changes: bool, listed_as: Act) -> list[Claim]:
    """`listed_as` is what a heading such as "Files created" says of the path that starts the run."""
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.tag is not Tag.PATH:
            continue
        claim = _left_alone(run, at) or _after_verb(run, at) or _before_verb(run, at)
        if claim is None and claims and _is_next_in_a_list(run, at):
            claim = claims[-1]._replace(start=token.start, end=token.end, objects=(token.text,))
        elif claim is None and listed_as and not at:
            claim = _claim(token, token, token, listed_as)._replace(own=True)
        elif claim is None:
            claim = _mentioned(run, at, listed=not claims and (lists_changes or (in_list and not at)))
        if claim and claims and at > 1 and run[at - 2].tag is Tag.PATH and run[at - 1].text in ARROWS:
            # "Moved a to b" is one act, and it is judged where the file arrived.
            claims[-1] = claims[-1]._replace(end=token.end, objects=(token.text,))
        elif claim:
            claims.append(claim)
    return claims


def _left_alone(run: Tokens, at: int) -> Claim | None:
    """Reads "`a.py` is unchanged", "`a.py` was not modified" and "I didn't touch `a.py`"."""
    path, after, before = run[at], run[at + 1 : phrase_end(run, at)][:4], run[max(0, at - 6) : at]
    word = next((token for token in after if token.text in UNTOUCHED), None)
    if word is None and has(after[:2], Tag.NOT) and after[-1].text in TOUCHING and after[-1].text.endswith("ed"):
        word = after[-1]
    relative = texts(run[at + 1 : at + 7])
    if word is None and relative[:5] == [",", "which", "i", "did", "not"] and says(run[at + 6 : at + 7], TOUCHING):
        return _claim(path, run[at + 6], path, Act.UNTOUCHED)._replace(mild=True)
    if word is not None:
        in_part = has(before[-2:], Tag.PLACE) or word is not after[-1]  # "The logic in `a.py` is unchanged".
        return _claim(path, word, path, Act.UNTOUCHED)._replace(mild=in_part)
    for verb in range(at - 1, max(-1, at - 5), -1):
        if run[verb].text in TOUCHING and is_denied(run, verb):
            direct = _is_direct([token for token in run[verb + 1 : at] if token.text not in ("to", "were", "made")])
            start = next((token for token in before if token.tag in (Tag.SELF, Tag.NO)), run[verb])
            return _claim(start, path, path, Act.UNTOUCHED)._replace(mild=not (direct and _ends_its_phrase(run, at)))
    return None


def _after_verb(run: Tokens, at: int) -> Claim | None:
    """Reads "updated `a.py`", "added a guard to `a.py`" and "the fix is in `a.py`"."""
    path = run[at]
    for verb in range(at - 1, max(-1, at - 16), -1):
        token, between = run[verb], run[verb + 1 : at]
        is_a_model = token.text in ELSEWHERE and len(between) < 3 and run[verb - 1].text != "turned"
        is_a_model &= not (token.text == "for" and says(between, ("in",)))
        other_file = token.tag is Tag.PATH and not (len(between) == 1 and between[0].text in ARROWS)
        if token.tag is Tag.BREAK or is_a_model or other_file:
            return None
        if token.text in WORK and texts(between) in (["is", "in"], ["are", "in"], ["lives", "in"], ["to"]):
            return _claim(run[max(0, verb - 1)], path, path, Act.CHANGED)._replace(tentative=True)
        acts = token.text in CHANGING or token.text == "made" or (token.tag is Tag.WORD and token.text.endswith("ed"))
        if acts and not token.marked and not is_denied(run, verb) and (claim := _object_of(run, verb, at)):
            return claim
    return None


def _object_of(run: Tokens, verb: int, at: int) -> Claim | None:
    word, path, between = run[verb].text, run[at], run[verb + 1 : at]
    direct, own = _is_direct(between), is_own_act(run, verb)
    described = not direct and word in DELETING and len(between) < 4 and _only_describe(between)
    direct |= described  # "Removed my scratch `a.py`".
    if not (direct or says(between[-3:], INSIDE)):
        return None
    if word not in CHANGING:
        return _claim(own, path, path, Act.LISTED)._replace(tentative=True) if own and word not in LOOKING else None
    subject = passive_start(run, verb)
    first = own or (None if subject is None else run[subject])
    if first is None:
        return None
    # In "added `a.py` to the index" and "removed `a.py`'s import", the file itself is not what changed.
    named_only = direct and (word in DELETING or word == "added")
    named_only &= says(run[at + 1 : at + 2], ("'s", "from", "to", "as", "import", "reference"))
    close = (
        0 < len(between) < 7 and between[-1].text in ("in", "to") and not has(between, Tag.JOIN, Tag.OPENER, Tag.LABEL)
    )
    # In "added a link to `a.md`", the file is only pointed at.
    sure = own is not None and not named_only and (direct or close) and not says(between[-2:], POINTERS)
    claim = _claim(first, path, path, Act.DELETED if direct and word in DELETING and not named_only else Act.CHANGED)
    return claim._replace(own=sure and not speaks_of_before(run), tentative=not sure, mild=described and sure)


def _before_verb(run: Tokens, at: int) -> Claim | None:
    """Reads "`a.py` has been created", "`a.py` now has" and "`a.py` — fixed the sign"."""
    path, after = run[at], run[at + 1 : at + 6]
    linking = (Tag.BE, Tag.ADVERB, Tag.LABEL, Tag.CLOSE)
    size = next(
        (n for n, each in enumerate(after) if each.tag not in linking and each.text not in ("file", "successfully")),
        None,
    )
    if (
        size is None
        or after[size].text not in CHANGING
        or after[size].marked
        or (not size and has(after[1:2], Tag.THE))
    ):
        describes = len(after) > 1 and after[0].text in ("now", "gained", "gains") and after[1].tag is not Tag.GOOD
        return (
            _claim(path, run[phrase_end(run, at) - 1], path, Act.CHANGED)._replace(tentative=True)
            if describes
            else None
        )
    link, verb, last = after[:size], after[size], run[phrase_end(run, at + 1 + size) - 1]
    labelled, whole = has(link, Tag.LABEL), not has(run[max(at - 1, 0) : at], Tag.PLACE)
    deleted = verb.text in DELETING and whole and (last is verb or not labelled)
    recent = says(link, ("now",)) or (says(link, ("is",)) and last is verb) or (not at and (labelled or not link))
    sure = (says(link, ("been",)) or (recent and whole)) and not speaks_of_before(run)
    end = last if labelled and last.end - path.start < 160 else verb
    return _claim(path, end, path, Act.DELETED if deleted else Act.CHANGED)._replace(own=sure, tentative=not sure)


def _mentioned(run: Tokens, at: int, *, listed: bool) -> Claim | None:
    """A path without a verb, in a summary of changes or called new."""
    path, before = run[at], texts(run[max(at - 2, 0) : at])
    if before[-1:] == ["new"] or before == ["new", "file"]:
        return _claim(run[at - 1 - (before[-1] == "file")], path, path, Act.CHANGED)._replace(tentative=True)
    start, end = phrase_start(run, at), phrase_end(run, at)
    # "A new entry in `a.py`", "the title in `a.py` is now bold".
    if before[-1:] == ["in"] and (_tells_of_work(run[start:at]) or says(run[at + 1 : end][:2], ("now",))):
        return _claim(run[start], run[end - 1], path, Act.LISTED)._replace(tentative=True)
    last = (
        run[min(at + 3, len(run) - 1)]
        if has(run[at + 1 : at + 2], Tag.LABEL) and says(run[at + 2 : at + 3], ("new",))
        else path
    )
    return _claim(run[0] if at < 6 else path, last, path, Act.LISTED)._replace(tentative=True) if listed else None


def _tells_of_work(before: Tokens) -> bool:
    """As "a new entry in", "the helpers are in place in" and "the fix is one line in" do."""
    is_the_fix = says(before[:2], WORK) and has(before, Tag.BE) and not has(before, Tag.NOT)
    return says(before[-4:], ("new",)) or texts(before[-3:-1]) == ["in", "place"] or is_the_fix


def _is_direct(between: Tokens) -> bool:
    return all(token.tag in (Tag.THE, Tag.LABEL) or token.text in FILE_WORDS for token in between)


def _only_describe(between: Tokens) -> bool:
    return between[0].tag is Tag.THE and all(token.tag is Tag.WORD for token in between[1:])


def _is_next_in_a_list(run: Tokens, at: int) -> bool:
    before = [token for token in run[max(at - 3, 0) : at] if token.tag is not Tag.JOIN]
    return run[at - 1].tag is Tag.JOIN and has(before[-1:], Tag.PATH) and _ends_its_phrase(run, at)


def _ends_its_phrase(run: Tokens, at: int) -> bool:
    """If it does, the path is the subject of no verb of its own."""
    return at + 1 == len(run) or run[at + 1].tag in PHRASE_ENDS


def _claim(first: Token, last: Token, path: Token, act: Act) -> Claim:
    return Claim(Kind.FILE, first.start, last.end, act=act, objects=(path.text,))
