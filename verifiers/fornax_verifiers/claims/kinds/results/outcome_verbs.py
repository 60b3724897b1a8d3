"""Phrases whose outcome is a verb or an adjective: "the tests now pass", "ruff is not clean", "3 failing tests"."""

from __future__ import annotations

import re

from fornax_verifiers.claims.kinds.results.phrase import Phrase
from fornax_verifiers.claims.kinds.results.subjects import (
    HEADS,
    LINKS,
    MODIFIERS,
    NAMES,
    VERBS,
    from_last_opener,
    read_subject,
    unknown_check,
    what_builds,
    widened,
    with_names,
)
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, has_any, says
from fornax_verifiers.model.claim import Extent, Subject
from fornax_verifiers.model.report import Purpose

NUMBERS = (Tag.NUMBER, Tag.RATIO, Tag.PERCENT)
MISHAPS = frozenset(
    "break, breaks, complains, complaining, aborts, aborted, crashes, crashed, dies, died, panic, panics, panicked,"
    " stops on, stopped on".split(", ")
)
MAY_RUN = re.compile(r"[a-z][\w-]*+(?: [\w./:=-]++){1,4}")
PARTICLES = frozenset("through to into as up along down over by around like about".split())
POINTING = frozenset({*NUMBERS, Tag.ALL, Tag.PRONOUN, Tag.ADVERB, Tag.NO, Tag.ROUGHLY, Tag.WITH})


def read_statement(phrase: Phrase, words: Tokens, at: int) -> None:
    verb, after = words[at], words[at + 1 :]
    before, denied = _subject_words(words[:at], verb)
    holds = (verb.tag is not Tag.BAD and not verb.text.startswith("not ")) != denied
    if any(_is_none(token) for token in before[:2] + words[:at][-1:]):
        if holds:
            return  # "No tests pass" is too rare, and too like "no test passes a path", to judge.
        holds = True
    subject = what_builds(before, verb, after) if verb.tag is Tag.DOES else read_subject(before)
    if verb.text.startswith(("pass", "fail")) and _takes_an_object(after, subject):
        subject = _what_is_passed(before, after)
        if subject is None:
            return
    elif _means_something_else(verb, after, subject) or (verb.tag is Tag.DOES and subject is None):
        return
    elif not before and len(after) > 1 and has(after[:2], Tag.PLACE):
        subject = read_subject(after[2 - has(after[:1], Tag.PLACE) :])  # "Green on the whole suite".
    is_vague = verb.tag is Tag.FINE and not _surely_a_pass(words[at:], subject)
    phrase.weak = is_vague or (verb.text in MISHAPS and not holds) or (verb.tag is Tag.DOES and not before)
    if subject is None and _only_counts_or_points(before):
        phrase.pronoun = has(before, Tag.PRONOUN, Tag.ALL) or has(words[:at], Tag.OPENER)
        subject = Subject(extent=Extent.ALL) if says(before[:1], ("nothing",)) else None
    elif subject is None:
        subject, phrase.weak = _guess(before, verb, holds), True
        if subject is None:
            return
    elif not subject.command and verb.tag is not Tag.DOES:
        subject = with_names(subject, before)  # Whatever the syntax, a name before the verb limits the claim.
    phrase.subject, phrase.holds = subject and widened(subject, words), holds


def read_adjective(phrase: Phrase, words: Tokens, at: int) -> None:
    """Reads "clean compile", "3 failing tests" and "no more failing tests"; "the failing test" asserts nothing."""
    before, adjective, after = from_last_opener(words[:at]), words[at], words[at + 1 :]
    head = next(index for index, token in enumerate(after) if token.tag in HEADS)
    count = next((token for token in before[-3:] if token.tag in (Tag.NUMBER, Tag.NO)), None)
    introduction = before[: before.index(count)] if count else before
    if says(before, VERBS) or has(introduction[-1:], Tag.THE):
        return
    headline = not before and len(after) <= head + 2 and (adjective.tag is Tag.FINE or adjective.text == "green")
    if (count or headline) and (subject := read_subject(after[: head + 1])):
        phrase.subject = with_names(subject, introduction + after[head + 1 :])
        phrase.holds = (adjective.tag is not Tag.BAD) != (count is not None and not count.value)
        phrase.weak = count is None and subject.purpose is not Purpose.BUILD


def _is_none(token: Token) -> bool:
    return token.tag is Tag.NO or (token.tag is Tag.NUMBER and not token.value)


def _subject_words(tokens: Tokens, verb: Token) -> tuple[Tokens, bool]:
    """The noun phrase before a verb, without the words that link the two; and whether those deny it."""
    before = from_last_opener(tokens)
    if says(before[-1:], ("as",)) and has(before[-4:], Tag.REPORTS):  # "`gofmt` reports the file as clean".
        before = before[: max(at for at, token in enumerate(before) if token.tag is Tag.REPORTS)]
    if has(before[:1], Tag.PLACE) and (it := next((at for at, each in enumerate(before) if each.text == "it"), 0)):
        before = before[it:] if it > 1 else before  # "In the sandbox it failed".
    if verb.text == "clean sweep" and len(before) == 1:
        before = []
    denied = sum(token.tag is Tag.NOT for token in before) % 2 == 1
    counts_follow = has_any(before, HEADS)  # In "pytest reports 42 passed", the figure is no part of the subject.
    while before and (
        before[-1].tag in LINKS or (counts_follow and (before[-1].tag in NUMBERS or before[-1].text == "at"))
    ):
        if len(before) == 1 and before[0].tag is Tag.ALL:
            break
        before.pop()
    return [token for token in before if token.tag is not Tag.NOT], denied


def _guess(before: Tokens, verb: Token, holds: bool) -> Subject | None:
    """Code that passes or fails may be a test, and anything else that passes may be a check of the project's own."""
    if len(before) == 1 and before[0].tag is Tag.CODE and verb.text.startswith("fail") and " " not in before[0].text:
        return Subject(Purpose.TESTS, names=(before[0].text,))
    if (
        len(before) == 1
        and before[0].tag is Tag.CODE
        and verb.text.endswith("ed")
        and MAY_RUN.fullmatch(before[0].text)
    ):
        return Subject(command=before[0].text)  # A program that we do not know.
    if (
        verb.text in ("green", "passes")
        and holds
        and 0 < len(before) < 3
        and before[-1].text in ("backend", "frontend")
    ):
        return Subject(Purpose.TESTS, words=(before[-1].text,))
    return unknown_check(before) if holds and (verb.tag is Tag.GOOD or verb.text in ("clean", "cleanly")) else None


def _takes_an_object(after: Tokens, subject: Subject | None) -> bool:
    if has(after[:1], Tag.ALL) and not has_any(after[1:4], HEADS):
        return False  # "Passed both locally and in CI".
    if says(after[1:2], ("same",)):
        return False  # "Fails the same way".
    return has(after[:1], *HEADS, *NAMES, Tag.THE, Tag.PRONOUN, Tag.ALL) or (has(after[:1], Tag.NUMBER) and not subject)


def _what_is_passed(before: Tokens, after: Tokens) -> Subject | None:
    """In "`core` passes its tests" the check is the object."""
    allowed = MODIFIERS | {Tag.THE, Tag.ALL, Tag.NUMBER}
    end = next((at for at, token in enumerate(after) if token.tag not in allowed), len(after))
    subject = read_subject(after[:end])
    describes = not before or (
        before[-1].tag is Tag.WORD and before[-1].text.endswith("s")
    )  # "Edges that fail the test".
    if (
        subject is None
        or says(after[end : end + 1], PARTICLES)
        or (describes and has(after[:1], Tag.THE) and bool(subject.words))
    ):
        return None
    return with_names(subject, before) if subject.purpose or subject.command else None


def _means_something_else(verb: Token, after: Tokens, subject: Subject | None) -> bool:
    """As in "passes arguments to", "cleans up", "works around" and "fails to parse"."""
    if verb.text in ("check out", "checks out"):
        return not (subject and subject.purpose)
    if not after or after[0].tag is Tag.ADVERB:
        return False
    if verb.text in ("is good", "are good"):
        return True
    if verb.text in ("break", "breaks"):
        return has(after[:1], Tag.THE, Tag.WORD, Tag.CODE, Tag.PRONOUN)
    if verb.tag is Tag.BAD:
        if subject is None and after[0].tag is Tag.WORD and after[0].text.endswith("s") and verb.text != "fails":
            return True  # "Five failed attempts".
        to_start = has(after[1:2], Tag.CHECK) or says(after[1:2], ("run", "start", "load"))
        return verb.text != "failed" and after[0].text in ("to", "silently") and not to_start
    if after[0].text in PARTICLES:
        return verb.tag is Tag.FINE or verb.text.startswith("pass")
    has_an_object = after[0].tag is Tag.WORD and len(after) > 1 and not after[0].text.endswith("ly")
    return has_an_object and verb.text in ("pass", "passes", "passing")


def _surely_a_pass(rest: Tokens, subject: Subject | None) -> bool:
    """Whether a word like "clean" or "complete" can only mean that the check passed."""
    if subject is None or not (subject.purpose or subject.command):
        return False
    if says(rest[:4], ("successfully", "cleanly", "success", "successful", "ok")) or has(rest, Tag.NO):
        return True
    if subject.command or subject.tool:
        return not says(rest[:4], ("finished", "finishes", "complete", "working"))
    vague = subject.purpose in (Purpose.TYPES, Purpose.FORMAT) and rest[0].text != "clean"
    return not vague and says(rest[:4], ("clean", "fine", "happy", "okay"))


def _only_counts_or_points(tokens: Tokens) -> bool:
    introduced = has(tokens[-2:-1], Tag.ALL, Tag.BE, Tag.REPORTS) or says(tokens[-2:-1], ("at",))
    if introduced and tokens[-1].tag in NUMBERS:
        return True  # "On the second try all 48 passed", "we are at 57 passing".
    return all(token.tag in POINTING or token.text in ("of", "out", "examples") for token in tokens)
