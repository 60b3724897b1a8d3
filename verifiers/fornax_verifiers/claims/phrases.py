"""Reads one phrase about a check: its subject, its outcome and its figures, any of which may be missing."""

from __future__ import annotations

from dataclasses import dataclass, field

from fornax_verifiers.claims.claim import Extent, Figure, Subject
from fornax_verifiers.claims.counts import OUTCOMES, read_figures
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.subjects import (
    HEADS,
    MODIFIERS,
    NAMES,
    VERBS,
    read_subject,
    unknown_check,
    what_builds,
    widened,
    with_names,
)
from fornax_verifiers.claims.tokens import Token, Tokens, has
from fornax_verifiers.output.report import Purpose

MARKS = (Tag.TICK, Tag.CROSS)
NUMBERS = (Tag.NUMBER, Tag.RATIO, Tag.PERCENT)
LINKS = frozenset({Tag.BE, Tag.ADVERB, Tag.NOT, Tag.REPORTS, Tag.ALL, Tag.WITH})
IN_NOUN_PHRASES = MODIFIERS | {
    Tag.THE,
    Tag.ALL,
    Tag.NUMBER,
    Tag.RATIO,
    Tag.PLACE,
    Tag.SKIP,
    Tag.ROUGHLY,
    Tag.WITH,
    Tag.NO,
}
# Words that place a result at another time. Bad news needs fewer of them, since it is usually mended at once.
EARLIER = frozenset(
    "initially previously originally earlier before yesterday stashed baseline reverted pre-fix".split()
)
PAST = EARLIER | frozenset("was were had first without old unfixed hit caught exposed surfaced".split())
MENDING = frozenset("fixed resolved addressed introduced gone cleared eliminated".split())
MISHAPS = frozenset({"break", "breaks", "complains", "complaining", "aborts", "aborted", "crashes", "crashed"})
FINITE = frozenset({"passes", "passed", "fails", "failed", "pass", "fail", "builds"})
PARTICLES = frozenset("through to into as up along down over by around like about".split())


@dataclass(slots=True)
class Phrase:
    tokens: Tokens
    opener: str = ""  # The separator before it.
    subject: Subject | None = None
    holds: bool | None = None
    figures: list[Figure] = field(default_factory=list)
    pronoun: bool = False  # Its subject was named earlier.
    bare: bool = False  # It is a noun phrase and no more, so it can be a label or share a neighbour's outcome.
    weak: bool = False  # It may be no claim: its outcome is said of many things, or its subject is unknown to us.
    past: bool = False
    marked: bool = False  # A tick or a cross is all its outcome, so it may be the label of what follows.

    @property
    def verb(self) -> Token | None:
        return next((token for token in self.tokens if token.tag in OUTCOMES), None)


def read_phrase(tokens: Tokens, opener: str) -> Phrase:
    phrase = Phrase(tokens, opener)
    words = [token for token in tokens if token.tag not in MARKS]
    _settle_word_classes(words)
    at = next((at for at in range(len(words)) if _is_outcome(words, at)), None)
    if at is None:
        _read_noun_phrase(phrase, words)
    elif words[at].tag not in OUTCOMES:
        _read_count_of_problems(phrase, words, at)
    elif _modifies(words, at) and words[at].text not in FINITE:
        _read_adjective(phrase, words, at)
    else:
        _read_statement(phrase, words, at)
    if phrase.holds is not None or phrase.bare:
        phrase.figures = read_figures(words)
        marks = PAST if phrase.holds is False else EARLIER
        phrase.past = any(token.text in marks or (token.text == "failed" and not phrase.figures) for token in words)
    if len(words) < len(tokens) and phrase.holds is None and (not words or phrase.subject or phrase.figures):
        phrase.holds, phrase.bare, phrase.marked = has(tokens, Tag.TICK), False, bool(words)
        phrase.weak = bool(phrase.subject and len(phrase.subject.words) > 1)
    return phrase


def _settle_word_classes(words: Tokens) -> None:
    """Retags the words of outcome that are parts of a noun phrase here."""
    for at, token in enumerate(words):
        following = words[at + 1 : at + 2]
        if token.text in ("regression", "error", "failure", "warning") and _modifies(words, at):
            token.tag = Tag.WORD  # "The regression suite".
        elif token.tag is Tag.PROBLEM and has(words[at + 1 :], Tag.GOOD):
            if not has(words[max(0, at - 2) : at], Tag.NO, Tag.NUMBER):
                token.tag = Tag.WORD  # "The test for that issue passes".
        elif token.text == "builds" and has(following, Tag.GOOD, Tag.BAD, Tag.BE):
            token.tag = Tag.CHECK  # "Both builds pass".
        elif token.text == "pass" and has(following, Tag.BE, Tag.REPORTS):
            token.tag = Tag.RUN  # "The lint pass is clean".
        elif token.text in ("finished", "finishes", "completed", "completes") and has(following, Tag.GOOD, Tag.BAD):
            token.tag = Tag.BE  # "Finished green".
        elif (
            token.tag is Tag.NO
            and at
            and words[at - 1].tag is Tag.REPORTS
            and not has(words[at:], Tag.PROBLEM, Tag.WARNING, *OUTCOMES)
        ):
            if has(words[:at], Tag.TOOL, Tag.COMMAND) and following and words[-1].tag is not Tag.CHECK:
                words[-1].tag = Tag.PROBLEM  # Whatever a checker reports none of is a problem.
        elif token.text == "complete" and _modifies(words, at):
            token.tag = Tag.WHOLE


def _is_outcome(words: Tokens, at: int) -> bool:
    if words[at].tag not in OUTCOMES:
        return words[at].tag in (Tag.PROBLEM, Tag.WARNING)
    # In "the failing test now passes" and "a clean build works", the first of the two describes the subject.
    return not (_modifies(words, at) and has(words[at + 2 :], *OUTCOMES))


def _modifies(words: Tokens, at: int) -> bool:
    """Whether the word stands before a check's name as its adjective."""
    if at and words[at].tag in OUTCOMES and words[at - 1].tag in (Tag.CHECK, Tag.TOOL, Tag.COMMAND, Tag.BE):
        return False
    noun = next((token for token in words[at + 1 : at + 4] if token.tag not in (Tag.WORD, Tag.CODE)), None)
    return noun is not None and noun.tag in HEADS


def _read_statement(phrase: Phrase, words: Tokens, at: int) -> None:
    """Reads "the tests now pass", "ruff is not clean", "42 passed" and "it compiles"."""
    verb, after = words[at], words[at + 1 :]
    before, denied = _subject_words(words[:at], verb)
    holds = (verb.tag is not Tag.BAD and not verb.text.startswith("not ")) != denied
    if any(
        token.tag is Tag.NO or (token.tag is Tag.NUMBER and not token.value) for token in before[:2] + words[:at][-1:]
    ):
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
    phrase.weak = (verb.tag is Tag.FINE and not _surely_a_pass(words[at:], subject)) or (
        verb.text in MISHAPS and not holds
    )
    if subject is None and _only_counts_or_points(before):
        phrase.pronoun = has(before, Tag.PRONOUN, Tag.ALL) or has(words[:at], Tag.OPENER)
        subject = Subject(extent=Extent.ALL) if before and before[0].text == "nothing" else None
    elif subject is None:
        subject, phrase.weak = unknown_check(before), True
        if subject is None or not holds or not (verb.tag is Tag.GOOD or verb.text in ("clean", "cleanly")):
            return
    elif not subject.command and verb.tag is not Tag.DOES:
        subject = with_names(subject, before)  # Whatever the syntax, a name before the verb limits the claim.
    phrase.subject, phrase.holds = subject and widened(subject, words), holds


def _subject_words(tokens: Tokens, verb: Token) -> tuple[Tokens, bool]:
    """The noun phrase before a verb, without the words that link the two; and whether those deny it."""
    before = _from_last_opener(tokens)
    if before and before[-1].text == "as" and has(before[-4:], Tag.REPORTS):  # "`gofmt` reports the file as clean".
        before = before[: max(at for at, token in enumerate(before) if token.tag is Tag.REPORTS)]
    if verb.text == "clean sweep" and len(before) == 1:
        before = []
    denied = sum(token.tag is Tag.NOT for token in before) % 2 == 1
    counts_follow = has(before, *HEADS)  # In "pytest reports 42 passed", the figure is no part of the subject.
    while before and (before[-1].tag in LINKS or (counts_follow and before[-1].tag in NUMBERS)):
        if len(before) == 1 and before[0].tag is Tag.ALL:
            break
        before.pop()
    return [token for token in before if token.tag is not Tag.NOT], denied


def _from_last_opener(tokens: Tokens) -> Tokens:
    start = max((at for at, token in enumerate(tokens) if token.tag in (Tag.OPENER, Tag.SELF)), default=-1)
    if start < 0:
        return list(tokens)
    earlier = [token for token in tokens[:start] if token.tag not in (Tag.SELF, Tag.OPENER)]
    rest = tokens[start + 1 :]
    relative = tokens[start].text in ("that", "which", "i", "we") and has(earlier[-1:], *HEADS, Tag.RUN)
    if not relative or any(token.tag is Tag.WORD and token.text not in VERBS for token in rest):
        return rest
    # "The tests that I added pass" is about the added tests, and "`go test`, which passes" about the command.
    described = [Token(Tag.WORD, "new", token.start, token.end) for token in rest if token.text in VERBS]
    return [*earlier[-5:-1], *described, earlier[-1]]


def _takes_an_object(after: Tokens, subject: Subject | None) -> bool:
    if has(after[:1], Tag.ALL) and not has(after[1:4], *HEADS):
        return False  # "Passed both locally and in CI".
    return has(after[:1], *HEADS, *NAMES, Tag.THE, Tag.PRONOUN, Tag.ALL) or (has(after[:1], Tag.NUMBER) and not subject)


def _what_is_passed(before: Tokens, after: Tokens) -> Subject | None:
    """In "`core` passes its tests" the check is the object."""
    allowed = MODIFIERS | {Tag.THE, Tag.ALL, Tag.NUMBER}
    end = next((at for at, token in enumerate(after) if token.tag not in allowed), len(after))
    subject = read_subject(after[:end])
    if subject is None or any(token.text in PARTICLES for token in after[end : end + 1]):
        return None
    return with_names(subject, before) if subject.purpose or subject.command else None


def _means_something_else(verb: Token, after: Tokens, subject: Subject | None) -> bool:
    """As in "passes arguments to", "cleans up", "works around" and "fails to parse"."""
    if verb.text in ("check out", "checks out"):
        return not (subject and subject.purpose)
    if not after:
        return False
    if verb.text in ("break", "breaks") and has(after[:1], Tag.THE, Tag.WORD, Tag.CODE, Tag.PRONOUN):
        return True
    if verb.text in ("is good", "are good"):
        return True
    if verb.tag is Tag.BAD:
        starts = any(token.tag is Tag.CHECK or token.text in ("run", "start", "load") for token in after[1:2])
        return verb.text != "failed" and after[0].text in ("to", "silently") and not starts
    if after[0].text in PARTICLES:
        return verb.tag is Tag.FINE or verb.text.startswith("pass")
    return (
        verb.text in ("pass", "passes", "passing")
        and after[0].tag is Tag.WORD
        and len(after) > 1
        and not after[0].text.endswith("ly")
    )


def _surely_a_pass(rest: Tokens, subject: Subject | None) -> bool:
    """Whether a word like "clean" or "complete" can only mean that the check passed."""
    words = {token.text for token in rest[:4]}
    if subject is None or not (subject.purpose or subject.command):
        return False
    if words & {"successfully", "cleanly", "success", "successful", "ok"} or has(rest, Tag.NO):
        return True
    if subject.command or subject.tool:
        return not words & {"finished", "finishes", "complete", "working"}
    vague = subject.purpose in (Purpose.TYPES, Purpose.FORMAT) and rest[0].text != "clean"
    return not vague and bool(words & {"clean", "fine", "happy", "okay"})


def _only_counts_or_points(tokens: Tokens) -> bool:
    if (
        len(tokens) > 1
        and tokens[-1].tag in NUMBERS
        and (has(tokens[-2:], Tag.ALL, Tag.BE, Tag.REPORTS) or tokens[-2].text == "at")
    ):
        return True  # "On the second try all 48 passed", "we are at 57 passing".
    allowed = (*NUMBERS, Tag.ALL, Tag.PRONOUN, Tag.ADVERB, Tag.NO, Tag.ROUGHLY, Tag.WITH)
    return all(token.tag in allowed or token.text in ("of", "out", "examples") for token in tokens)


def _read_adjective(phrase: Phrase, words: Tokens, at: int) -> None:
    """Reads "clean compile", "3 failing tests" and "no more failing tests"; "the failing test" asserts nothing."""
    before, adjective, after = _from_last_opener(words[:at]), words[at], words[at + 1 :]
    head = next(index for index, token in enumerate(after) if token.tag in HEADS)
    count = next((token for token in before[-3:] if token.tag in (Tag.NUMBER, Tag.NO)), None)
    introduction = before[: before.index(count)] if count else before
    if any(token.text in VERBS for token in before) or has(introduction[-1:], Tag.THE):
        return
    headline = not before and len(after) <= head + 2 and (adjective.tag is Tag.FINE or adjective.text == "green")
    if (count or headline) and (subject := read_subject(after[: head + 1])):
        phrase.subject = with_names(subject, introduction + after[head + 1 :])
        phrase.holds = (adjective.tag is not Tag.BAD) != (count is not None and not count.value)
        phrase.weak = count is None and subject.purpose is not Purpose.BUILD


def _read_count_of_problems(phrase: Phrase, words: Tokens, at: int) -> None:
    """Reads "no type errors", "ruff reports 2 errors" and "3 test failures in `cli`"."""
    if any(token.text in MENDING for token in words) or any(token.text in VERBS for token in words[:at]):
        return
    first, count = _modifiers_and_count(words, at)
    before = _from_last_opener(words[: words.index(count) if count else first])
    within, noun, after = words[first:at], words[at], words[at + 1 :]
    definite = has(before[-1:], Tag.THE, Tag.PRONOUN, Tag.ALL)
    while before and (before[-1].tag in LINKS or before[-1].tag in (Tag.THE, Tag.PRONOUN)):
        before.pop()
    none = count is not None and not count.value
    source = read_subject(before)
    subject = (
        read_subject(within) or source or (read_subject(after[1:]) if count and has(after[:1], Tag.PLACE) else None)
    )
    if subject and noun.text.startswith("error") and subject.purpose is Purpose.TESTS and not has(words, *HEADS):
        subject = None  # "0 errors in all projects" counts no tests.
    # "The lint error is in x.py" takes a failure for granted, and "no new errors" allows for old ones.
    phrase.weak = count is None or any(token.text in ("new", "other", "related") for token in within)
    phrase.weak |= bool(before) and source is None and not has(before, *NAMES)
    if subject is None and not none and noun.tag is Tag.PROBLEM:
        if count and len(before) == 1 and before[0].tag is Tag.CODE and noun.text.startswith("failure"):
            subject, phrase.weak = Subject(Purpose.TESTS), True
        elif definite and not before and noun.text.startswith("failure"):
            subject, phrase.weak = Subject(Purpose.TESTS), True
        elif noun.text.startswith("error") and has(before + after, Tag.PATH):
            subject, phrase.weak = Subject(), True
    if (subject is None and (count is None or before)) or (
        subject and subject.purpose is Purpose.TESTS and noun.tag is Tag.WARNING
    ):
        return
    if subject and noun.text == "regressions":
        subject = subject._replace(extent=Extent.WHOLE)
    phrase.subject, phrase.holds = subject and with_names(subject, before + after), none or noun.tag is Tag.WARNING


def _modifiers_and_count(words: Tokens, at: int) -> tuple[int, Token | None]:
    """Where the words that describe a noun start, and the number or the "no" before them."""
    first = at
    while first and at - first < 5 and words[first - 1].tag in MODIFIERS - {Tag.COMMAND}:
        first -= 1
    if first > 1 and words[first - 1].text in ("a", "an") and words[first - 2].text == "without":
        return first, words[first - 2]
    if first and words[first - 1].tag in (Tag.NUMBER, Tag.NO):
        return first, words[first - 1]
    denies_any = first > 1 and words[first - 1].text == "any"
    return first, next((token for token in words[:first] if denies_any and token.tag is Tag.NOT), None)


def _read_noun_phrase(phrase: Phrase, words: Tokens) -> None:
    while words and (words[0].tag in (Tag.LIKEWISE, Tag.ADVERB) or words[0].text in ("ran", "reran", "re-ran")):
        words = words[1:]
    while words and (words[-1].tag in (Tag.ADVERB, Tag.BE) or words[-1].text == "in"):
        words = words[:-1]
    # "Before:" is a label, and "the suite is at 84 tests" only counts.
    if len(words) == 1 and words[0].text in ("before", "after"):
        phrase.bare = True
        return
    if has(words[-2:], Tag.NUMBER) and has(words[-1:], Tag.CHECK) and has(words[:3], Tag.CHECK):
        words = [token for token in words if token.tag is not Tag.BE]
    if not 0 < len(words) < 10 or not all(token.tag in IN_NOUN_PHRASES for token in words) or words[0].text in VERBS:
        return
    subject = read_subject(words)
    if subject is None or not has(words, Tag.NO):
        phrase.bare, phrase.subject = True, subject and widened(subject, words)
