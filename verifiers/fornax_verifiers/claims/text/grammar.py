"""The little syntax that the readers of acts share: who did it, and where the phrase ends."""

from __future__ import annotations

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens

BOUNDARIES = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.TICK, Tag.STOP, Tag.EXCEPT})
PERFECT = frozenset({"'ve", "have", "had", "successfully", "did", "went ahead", "all", "both"})
BEFORE = frozenset("earlier previously yesterday ago previous prior last already originally before upstream".split())


def is_own_act(run: Tokens, verb: int) -> Token | None:
    """The start of the phrase if the speaker is the verb's subject, named ("I pushed") or not ("Pushed")."""
    at = verb
    while at and (run[at - 1].tag is Tag.ADVERB or run[at - 1].text in PERFECT or run[at - 1].text.endswith("ly")):
        at -= 1
    if at > 1 and run[at - 1].text == "then" and run[at - 2].tag is Tag.SELF:
        at -= 1
    if at and run[at - 1].tag is Tag.SELF:
        return run[at - 1]
    if at and run[at - 1].tag not in BOUNDARIES:
        return None
    # In "the script parsed it and pushed the result", the verb has the subject of the one before.
    if at and run[at - 1].text in ("and", "then"):
        opening = phrase_start(run, at - 1 - (at > 1 and run[at - 2].text == ","))
        lead = run[opening : at - 1]
        has_subject = bool(lead) and lead[0].tag in (Tag.THE, Tag.PRONOUN, Tag.CODE, Tag.PATH)
        if has_subject and not any(token.tag in (Tag.BE, Tag.SELF, Tag.GOOD) for token in lead):
            return None
    return run[at]


def passive_start(run: Tokens, verb: int) -> int | None:
    """Where the subject starts, if the verb is passive ("the fix is committed") or clipped ("Fix committed")."""
    start = phrase_start(run, verb)
    return start if start < verb and not any(token.tag is Tag.SELF for token in run[start:verb]) else None


def phrase_start(run: Tokens, at: int) -> int:
    while at and run[at - 1].tag not in BOUNDARIES and run[at - 1].text not in ("because", "since", "that"):
        at -= 1
    return at


def phrase_end(run: Tokens, at: int) -> int:
    """The index after the last token of the phrase that holds `at`."""
    at += 1
    while at < len(run) and run[at].tag not in BOUNDARIES:
        at += 1
    return at


def is_denied(run: Tokens, verb: int) -> bool:
    return any(token.tag in (Tag.NOT, Tag.NO) for token in run[phrase_start(run, verb) : verb])


def speaks_of_before(run: Tokens) -> bool:
    """Whether the act may belong to an earlier conversation, of which this trace shows nothing."""
    return any(token.text in BEFORE for token in run)
