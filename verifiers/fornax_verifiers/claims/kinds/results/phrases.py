"""Cuts a run into phrases, and reads each one's subject, outcome and figures, any of which may be missing."""

from __future__ import annotations

from collections.abc import Iterator

from fornax_verifiers.claims.kinds.results.combine_phrases import WRITTEN
from fornax_verifiers.claims.kinds.results.counts import OUTCOMES, read_figures
from fornax_verifiers.claims.kinds.results.error_counts import read_problems
from fornax_verifiers.claims.kinds.results.implied_outcome import finding_check, mended_check
from fornax_verifiers.claims.kinds.results.outcome_verbs import read_adjective, read_statement
from fornax_verifiers.claims.kinds.results.phrase import MARKS, Phrase
from fornax_verifiers.claims.kinds.results.retag import PREDICATES, modifies, settle_word_classes
from fornax_verifiers.claims.kinds.results.subjects import HEADS, MODIFIERS, VERBS, read_subject, widened
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, has_any, says
from fornax_verifiers.model.claim import Measure

SEPARATORS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.EXCEPT})
# These end no phrase.
MIDDLING = frozenset({Tag.WORD, Tag.CODE, Tag.THE, Tag.PLACE, Tag.BE, Tag.ADVERB, Tag.NUMBER, Tag.PATH})
DETERMINERS = frozenset({Tag.THE, Tag.ALL, Tag.NUMBER, Tag.RATIO, Tag.ROUGHLY, Tag.NO})
IN_NOUN_PHRASES = MODIFIERS | DETERMINERS | {Tag.PLACE, Tag.SKIP, Tag.WITH}
# Words that place a result at another time. Bad news needs fewer of them, since it is usually mended at once.
EARLIER = frozenset(
    "initially previously originally earlier before yesterday stashed baseline reverted pre-fix".split()
)
PAST = EARLIER | frozenset("was were had first without old unfixed untouched hit caught exposed surfaced".split())
FINITE = frozenset({"passes", "passed", "fails", "failed", "pass", "fail", "builds"})
NEITHER = {
    "neither": [],
    "nor": [(Tag.JOIN, "and")],
    "any": [(Tag.NO, "no")],
    "anything": [(Tag.NO, "no"), (Tag.PROBLEM, "issues")],
}


def read_phrases(run: Tokens) -> Iterator[Phrase]:
    run = _without_asides(_without_neither(run))
    tokens: Tokens = []
    opener, said = "", False
    for at, token in enumerate(run):
        if token.tag in MIDDLING and not (tokens and tokens[0].tag in MARKS):
            tokens.append(token)
            continue
        following = run[at + 1 : at + 2]
        if token.text == "then" and not said and has_any(tokens, HEADS) and has(following, Tag.REPORTS, *OUTCOMES):
            continue  # "The linter then caught it".
        restarts = token.tag is Tag.LIKEWISE or (said and _starts_anew(token, tokens, following))
        # In "passes with 2 warnings", a second phrase follows the verb.
        counts = (
            token.tag is Tag.WITH and (said or not tokens) and has(following, Tag.NUMBER, Tag.NO, Tag.ALL, Tag.RATIO)
        )
        if token.tag in SEPARATORS or restarts or counts:
            if tokens:
                yield _read_phrase(tokens, opener)
            if tokens or token.text not in ("and", "plus"):
                opener = token.text
            tokens, said = [token] if restarts else [], False
        else:
            said |= token.tag in OUTCOMES or (bool(tokens) and (token.tag in MARKS or tokens[0].tag in MARKS))
            tokens.append(token)
    if tokens:
        yield _read_phrase(tokens, opener)


def _without_neither(run: Tokens) -> Tokens:
    """Turns "neither a nor b reports any errors" into "a and b reports no errors"."""
    if not (says(run, ("nor",)) and says(run, ("neither",)) and says(run, ("any", "anything"))):
        return run
    turned: Tokens = []
    for token in run:
        new = [Token(tag, text, token.start, token.end) for tag, text in NEITHER.get(token.text, ())]
        turned += new if token.text in NEITHER else [token]
    return turned


def _without_asides(run: Tokens) -> Tokens:
    """Drops a long remark between a subject and its verb: "the hooks (including lint and the build) passed"."""
    opened = None
    for at, token in enumerate(run[:-1]):
        if token.text == "(" and not token.marked:
            opened = at
        elif token.tag is Tag.CLOSE and opened and run[opened + 1].text in ("including", "which", "with", "plus"):
            interrupts = run[at + 1].tag in (Tag.GOOD, Tag.BAD, Tag.BE) and run[opened - 1].tag in (*HEADS, Tag.RUN)
            return run[:opened] + run[at + 1 :] if interrupts else run
    return run


def _starts_anew(token: Token, tokens: Tokens, following: Tokens) -> bool:
    """Whether a new phrase starts without punctuation, as in "Lint ✓ Tests ✓" and "tests pass lint clean"."""
    if token.tag in MARKS:
        return bool(following) and tokens[0].tag in MARKS
    if token.tag in HEADS:
        return tokens[-1].tag in MARKS or (tokens[-1].tag in (Tag.GOOD, Tag.FINE) and has_any(following, OUTCOMES))
    return token.text in ("because", "since", "after")


def _read_phrase(tokens: Tokens, opener: str) -> Phrase:
    phrase = Phrase(tokens, opener)
    words = [token for token in tokens if token.tag not in MARKS]
    settle_word_classes(words)
    at = next((at for at, token in enumerate(words) if token.tag in PREDICATES and _is_outcome(words, at)), None)
    if mended := mended_check(words):
        phrase.subject, phrase.holds, phrase.weak = mended, True, True
    elif at is None and (finder := finding_check(words)):
        phrase.subject, phrase.holds, phrase.weak = finder, False, True
    elif at is None:
        _read_noun_phrase(phrase, words)
    elif words[at].tag not in OUTCOMES:
        read_problems(phrase, words, at)
    elif modifies(words, at) and words[at].text not in FINITE:
        read_adjective(phrase, words, at)
    else:
        read_statement(phrase, words, at)
    if phrase.holds is not None or phrase.bare:
        phrase.figures = [] if mended else read_figures(words)
        if phrase.holds and says(words[:1], ("none", "not one")):  # "None of the 24 tests fail" counts them all.
            phrase.figures = [each._replace(measure=Measure.TOTAL) for each in phrase.figures]
        phrase.past = says(words, PAST if phrase.holds is False else EARLIER) or (
            says(words, ("failed",)) and not phrase.figures
        )
    if len(words) < len(tokens) and phrase.holds is None and (not words or phrase.subject or phrase.figures):
        phrase.holds, phrase.bare, phrase.marked = has(tokens, Tag.TICK), False, bool(words)
        phrase.weak = bool(phrase.subject and len(phrase.subject.words) > 1)
    return phrase


def _is_outcome(words: Tokens, at: int) -> bool:
    # In "the failing test now passes" and "a clean build works", the first of the two describes the subject.
    if words[at].tag is Tag.BAD and says(words[1:at], ("that", "which")) and has(words[at + 1 :], Tag.GOOD):
        return False  # So it does in "the tests that failed now pass".
    return not (words[at].tag in OUTCOMES and modifies(words, at) and has_any(words[at + 2 :], OUTCOMES))


def _read_noun_phrase(phrase: Phrase, words: Tokens) -> None:
    while words and (words[0].tag in (Tag.LIKEWISE, Tag.ADVERB) or words[0].text in ("ran", "reran", "re-ran")):
        words = words[1:]
    if says(words[-1:], WRITTEN) and not has(words, Tag.NUMBER):
        words = words[:-1]  # "Tests added and passing".
    while words and (words[-1].tag in (Tag.ADVERB, Tag.BE) or words[-1].text == "in"):
        words = words[:-1]
    if not words:
        return
    if words[-1].tag is Tag.CHECK and has(words[-2:], Tag.NUMBER) and has(words[:3], Tag.CHECK):
        words = [token for token in words if token.tag is not Tag.BE]  # "The suite is at 84 tests" only counts.
    if words[0].tag is Tag.COMMAND and has(words[1:2], Tag.REPORTS) and has(words[2:3], Tag.NUMBER):
        words = [words[0], *words[2:]]  # "`mix test` gives 26 tests".
    if len(words) == 1 and words[0].text in ("before", "after"):
        phrase.bare = True
    elif len(words) < 10 and all(token.tag in IN_NOUN_PHRASES for token in words) and words[0].text not in VERBS:
        subject = read_subject(words)
        if subject is None or not has(words, Tag.NO):
            phrase.bare, phrase.subject = True, subject and widened(subject, words)
