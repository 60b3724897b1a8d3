"""Claims of how a check or a command came out: phrases, joined as their punctuation says."""

from __future__ import annotations

from itertools import zip_longest

from fornax_verifiers.claims.kinds.results.combine_phrases import (
    LABELLING,
    can_label,
    claim_of,
    details,
    extended,
    labelled,
    listed,
    sharing,
)
from fornax_verifiers.claims.kinds.results.counts import OUTCOMES
from fornax_verifiers.claims.kinds.results.implied_outcome import FINDING, MENDED
from fornax_verifiers.claims.kinds.results.no_subject import without_subject
from fornax_verifiers.claims.kinds.results.phrase import MARKS, Phrase
from fornax_verifiers.claims.kinds.results.phrases import read_phrases
from fornax_verifiers.claims.kinds.results.subjects import HEADS, MAY_HEAD, NAMES, STANDING_IN, read_subject
from fornax_verifiers.claims.lexicon import WORDS
from fornax_verifiers.claims.text.antecedents import Discourse
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, says
from fornax_verifiers.model.claim import Claim, Subject
from fornax_verifiers.model.report import Purpose

EXCEPTING = frozenset(WORDS[Tag.EXCEPT].split(", "))
IMPLYING = FINDING | MENDED
DEFINITE = MAY_HEAD | {Tag.GOOD, Tag.BAD, Tag.DOES, Tag.NO, Tag.NUMBER, Tag.RATIO, *MARKS}
DEFINITE_WORDS = STANDING_IN | {"clean", "cleanly", "failure", "failures"}
SIGNS = OUTCOMES | {Tag.PROBLEM, Tag.WARNING, Tag.RATIO, *MARKS}
BEARING = SIGNS | HEADS


def read_results(run: Tokens, tags: set[Tag], discourse: Discourse, given: bool | None = None) -> list[Claim]:
    """`tags` are the run's. `given` is the outcome that a ticked box or a list's introduction gives to bare names."""
    if given is None and tags.isdisjoint(BEARING):
        return []
    counts_something = not tags.isdisjoint((Tag.NO, Tag.NUMBER)) and not tags.isdisjoint((Tag.TOOL, Tag.COMMAND))
    finds_something = not tags.isdisjoint(HEADS) and (says(run, IMPLYING) or run[-1].text in ("compile", "check"))
    # "The output is fine" and "the issue lies in the cache" are about no check.
    is_vague = not discourse.subject and tags.isdisjoint(DEFINITE) and not says(run, DEFINITE_WORDS)
    if given is None and (is_vague or tags.isdisjoint(SIGNS)) and not (counts_something or finds_something):
        discourse.notice(run)
        return []
    reading = _Reading(discourse, given)
    phrases = list(read_phrases(run))
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if phrase.opener in EXCEPTING:
            reading.take_exception([token for token in run if token.start >= phrase.tokens[0].start])
            continue
        is_an_aside = following and following.opener == "(" and following.holds is None and not following.figures
        if (
            phrase.marked
            and following
            and following.opener in LABELLING
            and not (is_an_aside and phrase.tokens[-1].tag in MARKS)
        ):
            # "✅ Tests: 42 passed" has its outcome after the colon, and "✅ Tests - in `tests/`" lists a feature.
            reading.given = phrase.holds if following.figures else reading.given
            phrase.holds, phrase.bare = None, True
        reading.take(phrase)
    reading.flush()
    return reading.claims


class _Reading:
    def __init__(self, discourse: Discourse, given: bool | None) -> None:
        self.discourse, self.given = discourse, given
        self.claims: list[Claim] = []
        self.waiting: list[Phrase] = []  # Noun phrases that have no outcome yet.
        self.adjoins = False  # Nothing but such phrases has come since the last claim.

    def take(self, phrase: Phrase) -> None:
        denies = phrase.opener in ("but", ";", ",") and [token.tag for token in phrase.tokens[-2:]] == [Tag.BE, Tag.NOT]
        if phrase.holds is not None:
            self._take_statement(phrase, phrase.holds)
        elif phrase.bare:
            self._take_noun_phrase(phrase)
        elif self.adjoins and denies and (subject := read_subject(phrase.tokens[:-2])):
            self._add([claim_of(phrase, subject, not self.claims[-1].holds)])  # "The tests pass, but ruff doesn't".
        elif not (self.waiting and phrase.opener == "("):  # An aside may stand between a subject and its verb.
            self.flush()
            self.adjoins, self.given = False, None
            self.discourse.notice(phrase.tokens)

    def take_exception(self, tokens: Tokens) -> None:
        if self.claims:
            names = tuple(token.text for token in tokens if token.tag in NAMES)
            self.claims[-1] = self.claims[-1]._replace(excepts=True, objects=names)
        self.adjoins = False

    def flush(self) -> None:
        """Noun phrases that no verb followed take the outcome of what came before them, if anything can give one."""
        waiting, self.waiting = self.waiting, []
        if waiting and self.adjoins:
            self.claims[-1:] = listed(self.claims[-1], waiting)
        elif waiting and self.given is not None and not waiting[0].opener:
            first, *rest = waiting
            claims = sharing([first], ",", self.given)
            if claims and rest and details(claims[0], rest[0]):
                claims = [extended(claims[0], rest.pop(0))]
            is_a_list = all(each.opener not in LABELLING for each in rest)
            self.claims += claims + (sharing(rest, ",", self.given) if is_a_list else [])

    def _take_noun_phrase(self, phrase: Phrase) -> None:
        tokens = phrase.tokens
        label = self.waiting[-1] if self.waiting and phrase.opener in LABELLING else None
        echoes = tokens[0].tag is Tag.LIKEWISE or (says(tokens[-1:], ("too", "as well")) and has(tokens[-2:], Tag.BE))
        is_full = (
            has(tokens[: 2 if tokens[0].tag is Tag.ADVERB else 1], Tag.RATIO)
            and len({each.value for each in phrase.figures}) == 1
        )
        if self.adjoins and not self.waiting and details(self.claims[-1], phrase):
            self.claims[-1] = extended(self.claims[-1], phrase)
        elif self.claims and phrase.subject and echoes:  # "So does the build".
            self.claims.append(claim_of(phrase, phrase.subject, self.claims[-1].holds))
        elif label and label.subject and is_full:  # "Tests: 42/42".
            self._add([labelled(label, phrase, True)])
        elif is_full and not self.waiting and len(tokens) < 3 and phrase.opener in ("", ","):  # "16/16 now".
            self._add([claim_of(phrase, Subject(Purpose.TESTS), True)._replace(tentative=True)])
        else:
            self.waiting.append(phrase)

    def _take_statement(self, phrase: Phrase, holds: bool) -> None:
        if self.adjoins and self.waiting and phrase.subject and self.waiting[0].opener in LABELLING:
            self.flush()  # The names belong to the list that the claim before them opened.
        if self.adjoins and not self.waiting and details(self.claims[-1], phrase):
            self.claims[-1] = extended(self.claims[-1], phrase)
        elif claims := self._under_label(phrase, holds):
            self._add(claims)
        elif phrase.subject:
            shared = sharing(self.waiting, phrase.opener, holds, phrase)
            idle = phrase.weak and phrase.tokens[0].text == "everything" and phrase.tokens[-1].text != "clean"
            self._add(shared if idle else [*shared, claim_of(phrase, phrase.subject, holds)])
        else:
            claim = without_subject(phrase, holds, self.claims[-1] if self.adjoins else None, self.discourse)
            self._add([claim] if claim else [])

    def _add(self, claims: list[Claim]) -> None:
        self.claims += claims
        self.waiting, self.adjoins = [], bool(claims)
        if claims and not claims[-1].tentative:
            self.discourse.name(claims[-1].subject)

    def _under_label(self, phrase: Phrase, holds: bool) -> list[Claim]:
        """Reads "Lint: clean", "`pytest` (9 tests, OK)" and "unit | 45 tests | ✅"."""
        waiting = self.waiting
        if not waiting or (phrase.subject and phrase.opener not in LABELLING):
            return []
        at = max((at for at, each in enumerate(waiting) if each.subject), default=len(waiting) - 1)
        if phrase.opener == ")":
            at = max(0, max((at for at, each in enumerate(waiting) if each.opener == "("), default=at + 1) - 1)
        elif at and waiting[at].opener in LABELLING and waiting[at - 1].subject and waiting[at].figures:
            at -= 1
        before, label = waiting[:at], waiting[at]
        if not can_label(label, phrase):
            return []
        claim = labelled(label, phrase, holds)
        figures = claim.figures + tuple(figure for each in waiting[at + 1 :] for figure in each.figures)
        if before and label.figures and label.opener == "+":  # "65 tests + 14 doctests, 0 failures".
            figures = (*before[-1].figures, *figures)
            claim = claim._replace(start=before.pop().tokens[0].start)
        elif before and label.opener in LABELLING and label.figures and len(before[-1].tokens) < 3:
            outer = labelled(before.pop(), label, holds)
            claim = claim._replace(start=outer.start, subject=outer.subject)
        return [*sharing(before, label.opener, holds), claim._replace(figures=figures)]
