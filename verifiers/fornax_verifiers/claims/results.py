"""Claims of how a check or a command came out: phrases, joined as their punctuation says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from fornax_verifiers.claims.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.claims.counts import OUTCOMES
from fornax_verifiers.claims.discourse import Discourse
from fornax_verifiers.claims.joining import LABELLING, can_label, claim_of, details, extended, labelled, listed, sharing
from fornax_verifiers.claims.lexicon import WORDS, Tag
from fornax_verifiers.claims.phrases import MARKS, Phrase, read_phrase
from fornax_verifiers.claims.subjects import HEADS, NAMES, read_subject
from fornax_verifiers.claims.tokens import Tokens, has
from fornax_verifiers.findings import Kind
from fornax_verifiers.output.report import Purpose

SEPARATORS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.EXCEPT})
EXCEPTING = frozenset(WORDS[Tag.EXCEPT].split(", "))
SIGNS = OUTCOMES | {Tag.PROBLEM, Tag.WARNING, Tag.RATIO, *MARKS}


def read_results(run: Tokens, discourse: Discourse, given: bool | None = None) -> list[Claim]:
    """`given` is the outcome that a ticked box or the list's introduction gives to bare names."""
    if (
        given is None
        and not any(token.tag in SIGNS for token in run)
        and not (has(run, Tag.NO) and has(run, Tag.TOOL, Tag.COMMAND))
    ):
        discourse.notice(run)
        return []
    reading = _Reading(discourse, given)
    phrases = list(_phrases(_without_neither(run)))
    for phrase, following in zip_longest(phrases, phrases[1:]):
        if phrase.opener in EXCEPTING:
            reading.take_exception([token for token in run if token.start >= phrase.tokens[0].start])
            continue
        if phrase.marked and following and following.opener in LABELLING:
            # "✅ Tests: 42 passed" has its outcome after the colon, and "✅ Tests - in `tests/`" lists a feature.
            reading.given = phrase.holds if following.figures else reading.given
            phrase.holds, phrase.bare = None, True
        reading.take(phrase)
    reading.flush()
    return reading.claims


def _without_neither(run: Tokens) -> Tokens:
    """Turns "neither a nor b reports any errors" into "a and b reports no errors"."""
    words = [token.text for token in run]
    if "neither" not in words or "nor" not in words or not {"any", "anything"}.intersection(words):
        return run
    turned = {
        "nor": [(Tag.JOIN, "and")],
        "any": [(Tag.NO, "no")],
        "anything": [(Tag.NO, "no"), (Tag.PROBLEM, "issues")],
    }
    return [
        replace(token, tag=tag, text=text)
        for token in run
        if token.text != "neither"
        for tag, text in turned.get(token.text, [(token.tag, token.text)])
    ]


def _phrases(run: Tokens) -> Iterator[Phrase]:
    tokens: Tokens = []
    opener, said = "", False
    for at, token in enumerate(run):
        following = run[at + 1 : at + 2]
        # "Lint ✓ Tests ✓" has no punctuation, and in "passes with 2 warnings" a second phrase follows the verb.
        next_mark = token.tag in MARKS and bool(following) and has(tokens[:1], *MARKS)
        next_name = token.tag in HEADS and has(tokens[-1:], *MARKS)
        next_name |= token.tag in HEADS and has(tokens[-1:], Tag.GOOD, Tag.FINE) and has(following, *OUTCOMES)
        restarts = token.tag is Tag.LIKEWISE or (
            said and (next_mark or next_name or token.text in ("because", "since", "after"))
        )
        counts = (
            (said or not tokens) and token.tag is Tag.WITH and has(following, Tag.NUMBER, Tag.NO, Tag.ALL, Tag.RATIO)
        )
        if token.tag in SEPARATORS or restarts or counts:
            if tokens:
                yield read_phrase(tokens, opener)
            if tokens or token.text not in ("and", "plus"):
                opener = token.text
            tokens, said = [token] if restarts else [], False
        else:
            said |= token.tag in OUTCOMES or (bool(tokens) and (token.tag in MARKS or tokens[0].tag in MARKS))
            tokens.append(token)
    if tokens:
        yield read_phrase(tokens, opener)


class _Reading:
    def __init__(self, discourse: Discourse, given: bool | None) -> None:
        self.discourse, self.given = discourse, given
        self.claims: list[Claim] = []
        self.waiting: list[Phrase] = []  # Noun phrases that have no outcome yet.
        self.adjoins = False  # Nothing but such phrases has come since the last claim.

    def take(self, phrase: Phrase) -> None:
        if phrase.holds is not None:
            self._take_statement(phrase, phrase.holds)
        elif phrase.bare:
            self._take_noun_phrase(phrase)
        elif (
            self.adjoins
            and phrase.opener == "but"
            and has(phrase.tokens[-1:], Tag.NOT)
            and has(phrase.tokens[-2:], Tag.BE)
        ):
            self._take_denial(phrase)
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
            self.claims += claims + sharing(rest, ",", self.given) * all(each.opener not in LABELLING for each in rest)

    def _take_denial(self, phrase: Phrase) -> None:
        """Reads "the tests pass, but ruff doesn't"."""
        if subject := read_subject(phrase.tokens[:-2]):
            self._add([claim_of(phrase, subject, not self.claims[-1].holds)])

    def _take_noun_phrase(self, phrase: Phrase) -> None:
        follows_claim = self.adjoins and not self.waiting
        label = self.waiting[-1] if self.waiting and phrase.opener in LABELLING else None
        if follows_claim and details(self.claims[-1], phrase):
            self.claims[-1] = extended(self.claims[-1], phrase)
        elif self.claims and phrase.subject and _echoes(phrase):
            self.claims.append(claim_of(phrase, phrase.subject, self.claims[-1].holds))
        elif (
            label
            and label.subject
            and phrase.tokens[0].tag is Tag.RATIO
            and len({each.value for each in phrase.figures}) == 1
        ):
            self._add([labelled(label, phrase, True)])  # "Tests: 42/42".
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
            self._add([claim] if (claim := self._without_subject(phrase, holds)) else [])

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
        claim = claim._replace(past=claim.past or label.past)
        figures = claim.figures + tuple(figure for each in waiting[at + 1 :] for figure in each.figures)
        if before and label.figures and label.opener == "+":  # "65 tests + 14 doctests, 0 failures".
            figures = (*before[-1].figures, *figures)
            claim = claim._replace(start=before.pop().tokens[0].start)
        elif before and label.opener in LABELLING and label.figures and len(before[-1].tokens) < 3:
            outer = labelled(before.pop(), label, holds)
            claim = claim._replace(start=outer.start, subject=outer.subject)
        return [*sharing(before, label.opener, holds), claim._replace(figures=figures)]

    def _without_subject(self, phrase: Phrase, holds: bool) -> Claim | None:
        """Reads "42 passed", "it passes", "all green" and "no regressions"."""
        verb, named, first = phrase.verb, self.discourse.subject, phrase.tokens[0]
        if verb is None:
            return None if phrase.opener else _count_alone(phrase, holds)
        if verb.tag is not Tag.FINE and any(
            each.measure in (Measure.PASSED, Measure.FAILED) for each in phrase.figures
        ):
            subject = named if named and named.command else Subject(Purpose.TESTS)
            claim = claim_of(phrase, subject._replace(extent=Extent(has(phrase.tokens, Tag.ALL))), holds)
            return claim._replace(tentative=not named and not any(token.text[0].isdigit() for token in phrase.tokens))
        if (
            self.adjoins
            and verb is first
            and verb.text.startswith(("pass", "fail"))
            and phrase.opener in ("and", "but", ",")
        ):
            return claim_of(phrase, self.claims[-1].subject, holds)  # "It fails without the fix and passes with it".
        idle = verb.tag is Tag.FINE and not (holds and verb.text == "clean" and verb is phrase.tokens[-1])
        pronoun = phrase.pronoun or (
            phrase.opener in LABELLING and not self.discourse.age and not self.adjoins and len(phrase.tokens) < 4
        )
        if pronoun and named and (not idle or (holds and named.command)):
            claim = claim_of(phrase, named, holds)
            return claim._replace(
                mild=not phrase.opener and self.discourse.age > 1, tentative=phrase.weak and not named.command
            )
        if (
            idle
            or (not holds and verb.text != "failed")
            or (not phrase.pronoun and (phrase.opener or first.tag in MARKS))
        ):
            return None
        again = first.text in ("still", "now", "back to") and verb.tag is Tag.GOOD
        claim = claim_of(phrase, Subject(extent=Extent(first.text == "all")), holds)
        return claim._replace(tentative=phrase.weak or not (first.text == "all" or again), mild=again)


def _echoes(phrase: Phrase) -> bool:
    """As "so does the build" and "the build does too" do."""
    tokens = phrase.tokens
    return tokens[0].tag is Tag.LIKEWISE or (tokens[-1].text in ("too", "as well") and has(tokens[-2:], Tag.BE))


def _count_alone(phrase: Phrase, holds: bool) -> Claim | None:
    """A sentence that only counts problems: "0 errors", "no failures", "no regressions"."""
    nouns = {token.text for token in phrase.tokens[:3]}
    if "regressions" in nouns and holds:
        return claim_of(phrase, Subject(Purpose.TESTS, extent=Extent.WHOLE), holds)._replace(mild=True)
    if "failures" in nouns and holds:
        return claim_of(phrase, Subject(Purpose.TESTS), holds)._replace(tentative=True, mild=True)
    return (
        Claim(
            Kind.CHECK,
            phrase.tokens[0].start,
            phrase.tokens[-1].end,
            holds=holds,
            figures=tuple(phrase.figures),
            tentative=True,
        )
        if "errors" in nouns and phrase.figures
        else None
    )
