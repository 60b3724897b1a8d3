"""Settles the part that a word plays in its phrase, where the lexicon alone would get it wrong."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.counts import OUTCOMES
from fornax_verifiers.claims.kinds.results.subjects import HEADS
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, says, texts
from fornax_verifiers.model.report import Purpose

PREDICATES = OUTCOMES | {Tag.PROBLEM, Tag.WARNING}
FINISHING = frozenset({"finished", "finishes", "completed", "completes"})


def settle_word_classes(words: Tokens) -> None:
    """Retags the words whose part in this phrase is not their usual one."""
    for at, token in enumerate(words):
        if token.text == "that" and at and words[at - 1].tag is Tag.PLACE:
            token.tag = Tag.THE  # "The tests in that file".
        if token.tag not in PREDICATES:
            continue
        following = words[at + 1 : at + 2]
        if token.text == "regression" and says(following, ("passes", "passed")):
            token.tag, token.purpose = Tag.CHECK, Purpose.TESTS  # Short for "regression test".
        elif token.text in ("regression", "error", "failure", "warning") and modifies(words, at):
            token.tag = Tag.WORD  # "The regression suite".
        elif (
            token.tag is Tag.PROBLEM
            and has(words[at + 1 :], Tag.GOOD)
            and not has(words[max(0, at - 2) : at], Tag.NO, Tag.NUMBER)
        ):
            token.tag = Tag.WORD  # "The test for that issue passes".
        elif token.text in ("builds", "type checks", "type-checks") and has(
            following, Tag.GOOD, Tag.BAD, Tag.BE, Tag.ALL
        ):
            token.tag = Tag.CHECK  # "Both builds pass".
        elif token.text == "pass" and (
            (has(following, Tag.BE, Tag.REPORTS) and not says(following, ("there",)))
            or (words[0].text in ("one", "another") and not says(words, ("tests", "of")))
        ):
            token.tag = Tag.RUN  # "The lint pass is clean".
        elif token.text in FINISHING and has(following, Tag.GOOD, Tag.BAD):
            token.tag = Tag.BE  # "Finished green".
        elif token.text == "complete" and modifies(words, at):
            token.tag = Tag.WHOLE
    if len(words) > 1 and words[-1].text == "compile" and words[-2].tag is Tag.WORD and words[-2].text.endswith("s"):
        words[-1].tag = Tag.DOES  # "The contracts compile".
    if len(words) > 1 and words[-1].text == "check" and words[-2].text == "types":
        words[-1].tag = Tag.GOOD
    _settle_what_is_counted(words)


def _settle_what_is_counted(words: Tokens) -> None:
    """Whatever a checker reports none or three of is a problem."""
    by_a_checker = len(words) > 3 and words[0].tag in (Tag.TOOL, Tag.COMMAND) and words[0].purpose
    if by_a_checker and words[-1].tag in (Tag.WORD, Tag.GROUP) and not has(words, *PREDICATES, Tag.CHECK, Tag.PLACE):
        linked = [token for token in words[1:] if token.tag is not Tag.ADVERB]
        if (has(linked[:1], Tag.REPORTS) or texts(linked[:1]) == ["has"]) and has(linked[1:2], Tag.NO, Tag.NUMBER):
            words[-1].tag = Tag.PROBLEM


def modifies(words: Tokens, at: int) -> bool:
    """Whether the word stands before a check's name as its adjective."""
    if at and words[at].tag in OUTCOMES and words[at - 1].tag in (Tag.CHECK, Tag.TOOL, Tag.COMMAND, Tag.BE):
        return False
    noun = next((token for token in words[at + 1 : at + 4] if token.tag not in (Tag.WORD, Tag.CODE)), None)
    return noun is not None and noun.tag in HEADS
