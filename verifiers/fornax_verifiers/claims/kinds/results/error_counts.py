"""Phrases that count problems: "no type errors", "ruff reports 2 errors", "3 test failures in `cli`"."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.phrase import Phrase
from fornax_verifiers.claims.kinds.results.subjects import (
    HEADS,
    LINKS,
    MODIFIERS,
    NAMES,
    THE_PROJECT,
    VERBS,
    from_last_opener,
    read_subject,
    with_names,
)
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, has_any, says, texts
from fornax_verifiers.model.claim import Extent, Subject
from fornax_verifiers.model.report import Purpose

MENDING = frozenset("fixed resolved addressed introduced gone cleared eliminated".split())
DESCRIBING = MODIFIERS - {Tag.COMMAND}


def read_problems(phrase: Phrase, words: Tokens, at: int) -> None:
    if says(words, MENDING) or says(words[:at], VERBS):
        return
    first, count = _modifiers_and_count(words, at)
    before = from_last_opener(words[: words.index(count) if count else first])
    within, noun, after = words[first:at], words[at], words[at + 1 :]
    definite = has(before[-1:], Tag.THE, Tag.PRONOUN, Tag.ALL)
    while before and (before[-1].tag in LINKS or before[-1].tag in (Tag.THE, Tag.PRONOUN)):
        before.pop()
    none = count is not None and not count.value
    source = read_subject(before)
    place = read_subject(after[1:]) if count and has(after[:1], Tag.PLACE) and has_any(after, HEADS) else None
    subject = read_subject(within) or source or place
    # "The lint error is in x.py" takes a failure for granted, and "no new errors" allows for old ones.
    phrase.weak = count is None or says(within, ("new", "other", "related"))
    of_the_project = len(before) < 3 and says(before[-1:], THE_PROJECT | {"project"})
    phrase.weak |= bool(before) and source is None and not (has_any(before, NAMES) or of_the_project)
    if subject is None and not none and (guess := _guess(noun, before, after, counted=bool(count), definite=definite)):
        subject, phrase.weak = guess, True
    if subject is None and (count is None or before):
        return
    if subject and subject.purpose is Purpose.TESTS and noun.tag is Tag.WARNING:
        return
    if subject and noun.text == "regressions":
        subject = subject._replace(extent=Extent.WHOLE)
    phrase.subject, phrase.holds = subject and with_names(subject, before + after), none or noun.tag is Tag.WARNING


def _guess(noun: Token, before: Tokens, after: Tokens, *, counted: bool, definite: bool) -> Subject | None:
    """Failures are those of tests, and an error in a file is some checker's."""
    if noun.text.startswith("failure"):
        of_a_package = counted and len(before) == 1 and before[0].tag is Tag.CODE
        return Subject(Purpose.TESTS) if of_a_package or (definite and not before) else None
    return Subject() if noun.text.startswith("error") and has(before + after, Tag.PATH) else None


def _modifiers_and_count(words: Tokens, at: int) -> tuple[int, Token | None]:
    """Where the words that describe a noun start, and the number or the "no" before them."""
    first = at
    while first and at - first < 5 and words[first - 1].tag in DESCRIBING:
        first -= 1
    before = words[:first]
    if texts(before[-2:]) in (["without", "a"], ["without", "an"]):
        return first, before[-2]
    if has(before[-1:], Tag.NUMBER, Tag.NO):
        return first, before[-1]
    return first, next((token for token in before if token.tag is Tag.NOT and before[-1].text == "any"), None)
