"""Outcomes that name no subject: "42 passed", "it passes", "all green", "no regressions"."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.combine_phrases import LABELLING, claim_of
from fornax_verifiers.claims.kinds.results.phrase import MARKS, Phrase
from fornax_verifiers.claims.text.antecedents import Discourse
from fornax_verifiers.claims.text.code_spans import check_in
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import has, says
from fornax_verifiers.model.claim import Act, Claim, Extent, Measure, Subject
from fornax_verifiers.model.report import Purpose

TESTS = Subject(Purpose.TESTS)


def without_subject(phrase: Phrase, holds: bool, previous: Claim | None, discourse: Discourse) -> Claim | None:
    """`previous` is the claim that directly precedes the phrase, if one does."""
    verb, named, first = phrase.verb, discourse.subject, phrase.tokens[0]
    if verb is None:
        return None if phrase.opener else _count_alone(phrase, holds)
    if verb.tag is not Tag.FINE and phrase.counts(Measure.PASSED, Measure.FAILED):
        subject = named if named and _may_run_tests(named) else TESTS
        claim = claim_of(phrase, subject._replace(extent=Extent(has(phrase.tokens, Tag.ALL))), holds)
        return claim._replace(tentative=not named and not any(token.text[0].isdigit() for token in phrase.tokens))
    if previous and verb is first and verb.text.startswith(("pass", "fail")) and phrase.opener in ("and", "but", ","):
        return claim_of(phrase, previous.subject, holds)  # "It fails without the fix and passes with it".
    idle = verb.tag is Tag.FINE and not (holds and verb.text == "clean" and verb is phrase.tokens[-1])
    in_brackets = phrase.opener in LABELLING and not discourse.age and not previous and len(phrase.tokens) < 4
    if (phrase.pronoun or in_brackets) and named and (not idle or (holds and named.command)):
        distant = not phrase.opener and discourse.age > 1
        tentative = phrase.weak and not named.command
        return claim_of(phrase, named, holds)._replace(mild=distant and not tentative, tentative=tentative)
    is_a_sentence = phrase.pronoun or not (phrase.opener or first.tag in MARKS)
    if idle or not is_a_sentence or (not holds and len(phrase.tokens) > 6 and verb.text != "failed"):
        return None
    again = first.text in ("still", "now", "back to") and verb.tag is Tag.GOOD
    everything = first.text == "all" and holds
    claim = claim_of(phrase, Subject(extent=Extent(everything)), holds)
    retried = says(phrase.tokens, ("retry", "rerun", "re-run")) and not everything
    claim = claim._replace(act=Act.FLAKY) if retried else claim
    return claim._replace(tentative=phrase.weak or not (everything or again), mild=again)


def _may_run_tests(named: Subject) -> bool:
    return named.purpose in (Purpose.TESTS, None) and bool(named.command and check_in(named.command))


def _count_alone(phrase: Phrase, holds: bool) -> Claim | None:
    """A sentence that only counts problems: "0 errors", "two failures", "no regressions"."""
    nouns = phrase.tokens[:4]
    if holds and says(nouns, ("regressions",)):
        return claim_of(phrase, TESTS._replace(extent=Extent.WHOLE), holds)._replace(mild=True)
    if says(nouns, ("failure", "failures")):
        return claim_of(phrase, TESTS, holds)._replace(tentative=True, mild=holds)
    counts_errors = says(nouns, ("error", "errors")) and phrase.figures
    return claim_of(phrase, Subject(), holds)._replace(tentative=True) if counts_errors else None
