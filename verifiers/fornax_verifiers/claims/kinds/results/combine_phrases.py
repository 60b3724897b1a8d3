"""The ways in which phrases combine into a claim: as label and value, as a list, as a statement and its figures."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.counts import OUTCOMES
from fornax_verifiers.claims.kinds.results.phrase import Phrase
from fornax_verifiers.claims.kinds.results.subjects import HEADS, VERBS, extent_of, unknown_check, with_names
from fornax_verifiers.claims.text.code_spans import check_in
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import has
from fornax_verifiers.model.claim import Claim, Extent, Kind, Measure, Subject
from fornax_verifiers.model.report import Purpose

LABELLING = frozenset(": — – - -- | ( → -> => =".split())
COORDINATING = frozenset({",", "and", "+", "&", "/", "plus", "as well as", "along with"})
TEST_KINDS = frozenset({"unit", "integration", "e2e", "frontend", "backend", "smoke", "new", "existing"})
WRITTEN = frozenset({"added", "updated", "written"})
VAGUE = frozenset({"complete", "completed", "finished", "working", "good"})


def claim_of(phrase: Phrase, subject: Subject, holds: bool) -> Claim:
    tokens = phrase.tokens
    # "Confirmed the tests pass" claims only that the tests pass.
    first = next((at for at, token in enumerate(tokens) if token.tag in HEADS or token.tag in OUTCOMES), 0)
    start = max((at + 1 for at, token in enumerate(tokens[: max(first - 1, 0)]) if token.tag is Tag.OPENER), default=0)
    kind = _kind(subject)
    # "`cp a b` fails" describes a command as often as it reports a run of it.
    tentative = phrase.weak or (not holds and kind is Kind.COMMAND_OK)
    figures = tuple(phrase.figures)
    return Claim(
        kind, tokens[start].start, tokens[-1].end, subject, holds, figures, past=phrase.past, tentative=tentative
    )


def can_label(label: Phrase, phrase: Phrase) -> bool:
    inner = phrase.subject
    if inner and phrase.weak and not inner.purpose:
        return False  # "`test_full` | a full refund succeeds" describes the test.
    if _is_a_package_that_passes(label, phrase):
        return True
    if label.subject is None:
        return phrase.opener in LABELLING and len(label.tokens) < 4 and (inner is not None or _counts_tests(phrase))
    if inner is None:
        if label.subject.command and not label.subject.purpose and len(label.tokens) > 2:
            return False
        are_in = phrase.opener == "and" and label.tokens[-1].text in WRITTEN | {"in"}  # "The tests are in and green".
        return phrase.opener in LABELLING or phrase.opener in (",", ")") or bool(label.figures) or are_in
    purposes = {label.subject.purpose, inner.purpose} - {None}
    return (len(purposes) < 2 or label.subject.purpose is Purpose.CI) and not inner.command


def labelled(label: Phrase, phrase: Phrase, holds: bool) -> Claim:
    words = tuple(token.text for token in label.tokens if token.tag is Tag.WORD)
    outer = label.subject or with_names(Subject(labels=words), label.tokens)
    inner = phrase.subject or Subject()
    command = outer.command or inner.command
    subject = Subject(
        outer.purpose or inner.purpose or (Purpose.TESTS if _counts_tests(phrase) and not command else None),
        outer.tool or inner.tool,
        command,
        outer.names + inner.names,
        outer.words + inner.words,
        max(outer.extent, inner.extent, extent_of(phrase.tokens)),
        outer.labels,
    )
    claim = claim_of(phrase, subject, holds)._replace(past=phrase.past or label.past)
    claim = claim._replace(tentative=claim.tentative or _is_a_package_that_passes(label, phrase))
    # Under a check's name, "clean" is sure enough; under a general label, it adds nothing to the span.
    names_a_check = bool(label.subject and (outer.purpose or outer.command))
    sure = names_a_check and holds and len(label.tokens) + len(phrase.tokens) < 9
    sure &= not any(token.text in VAGUE for token in phrase.tokens) and not (inner.words and not inner.purpose)
    start = claim.start if phrase.subject and not names_a_check else label.tokens[0].start
    return claim._replace(start=start, figures=(*label.figures, *claim.figures), tentative=claim.tentative and not sure)


def sharing(waiting: list[Phrase], opener: str, holds: bool, last: Phrase | None = None) -> list[Claim]:
    """In "lint, types and build pass", the first two share the verb of the `last`, which follows `opener`."""
    claims: list[Claim] = []
    head = last.subject if last else None
    if last and last.weak and not (head and head.purpose) and last.verb and last.verb.tag is not Tag.GOOD:
        return []  # "The types and the output are clean" is a remark on code.
    if last and has(last.tokens[:1], Tag.OPENER, Tag.SELF):
        return []  # In "ran clippy, confirmed the tests pass", the verb is that of an inner statement.
    doubtful = bool(last and last.weak and last.verb and last.verb.tag is not Tag.GOOD)
    for each in reversed(waiting):
        if each.opener == "(" and each.figures and len(each.tokens) == 1 and opener in COORDINATING:
            continue  # "Unit tests (212) and ...".
        if opener not in COORDINATING:
            break
        subject, known = each.subject, each.subject is not None
        if subject is None and head and head.purpose and each.tokens[-1].text in TEST_KINDS and len(each.tokens) < 4:
            subject, known = head._replace(words=(each.tokens[-1].text,), names=()), True
        if subject := subject or (unknown_check(each.tokens) if holds else None):
            described = last is None and len(subject.words) > 1
            claim = claim_of(each, subject, holds)._replace(tentative=doubtful or described or not known)
            if last and each.figures and last.figures:
                claim = claim._replace(end=last.tokens[-1].end)  # Its figure means nothing without the verb.
            claims.insert(0, claim._replace(past=bool(last and last.past)))
        opener = each.opener
    return claims


def listed(claim: Claim, waiting: list[Phrase]) -> list[Claim]:
    """In "all checks pass: fmt, clippy, 549 tests", each name after the colon shares the verb."""
    general = claim.kind is Kind.CHECK and claim.subject.purpose is None and not claim.subject.words
    if not claim.holds or waiting[0].opener not in LABELLING | {"including", "with", ","}:
        return [claim]
    if not general:  # No figure may go unjudged beside a receipt.
        counted = [each for each in waiting if each.subject and each.figures and waiting[0].opener != "including"]
        return [
            claim,
            *(
                claim_of(each, subject, True)._replace(mild=not subject.words, tentative=bool(subject.words))
                for each in counted
                if (subject := each.subject)
            ),
        ]
    items = [item for each in waiting for item in sharing([each], ",", True)]
    items = [item._replace(tentative=item.tentative or claim.tentative) for item in items]
    if claim.subject.command or not items or items[0].tentative or items[0].start > claim.end + 4:
        return [claim, *items]
    return [items[0]._replace(start=claim.start), *items[1:]]


def details(claim: Claim, phrase: Phrase) -> bool:
    """Whether the phrase gives figures for the claim before it, or says the same again."""
    subject, same_outcome = phrase.subject, phrase.holds is claim.holds
    if phrase.pronoun and not (claim.holds or phrase.figures):
        return False  # "One test fails; it was red before" goes on to say something else.
    if phrase.opener == "including" or (phrase.opener in (";", "but", "·") and (subject or not same_outcome)):
        return False
    if subject is None:
        restates = any(figure.measure is Measure.PASSED for figure in claim.figures) or claim.kind is not Kind.TESTS
        if phrase.opener == "and" and phrase.verb and phrase.counts(Measure.PASSED) and restates:
            return False  # "Clippy is quiet and 88 pass".
        if (
            phrase.opener == ","
            and claim.kind is Kind.CHECK
            and claim.subject.purpose is not Purpose.CI
            and has(phrase.tokens, Tag.RATIO)
            and claim.subject.purpose
        ):
            return False  # "Lint is clean, still 96/96".
        if phrase.holds is None and any(token.text in VERBS for token in phrase.tokens):
            return False  # "26 tests added".
        return bool(phrase.figures) or (same_outcome and (not phrase.weak or phrase.tokens[0].tag is Tag.FINE))
    just_tests = subject._replace(extent=Extent.SOME) == Subject(Purpose.TESTS)
    about_tests = claim.kind is Kind.TESTS or (claim.subject.purpose is None and phrase.opener == "with")
    return (
        just_tests
        and about_tests
        and bool(phrase.figures)
        and (phrase.holds is None or (same_outcome and phrase.opener in LABELLING | {"with"}))
    )


def extended(claim: Claim, phrase: Phrase) -> Claim:
    if len(phrase.tokens) == 1 and phrase.opener == "+" and not claim.figures:
        phrase.figures = []  # "(+3)" is a difference.
    elif len(phrase.tokens) == 1 and not claim.holds and phrase.opener == ":":  # "Tests failing: 2".
        phrase.figures = [figure._replace(measure=Measure.FAILED) for figure in phrase.figures[:1]]
    counted = phrase.counts(Measure.PASSED, Measure.TOTAL)
    subject = claim.subject
    if counted and subject == Subject(extent=subject.extent) and has(phrase.tokens, Tag.CHECK, Tag.GOOD):
        subject = subject._replace(purpose=Purpose.TESTS)
    fails = any(figure.measure is Measure.FAILED and figure.value for figure in phrase.figures)
    settles = counted or bool(phrase.holds and not phrase.weak and subject.purpose)
    return claim._replace(
        kind=_kind(subject),
        subject=subject,
        end=phrase.tokens[-1].end,
        figures=(*claim.figures, *phrase.figures),
        holds=claim.holds and not fails,
        tentative=claim.tentative and not (settles and bool(subject.purpose)),
    )


def _is_a_package_that_passes(label: Phrase, phrase: Phrase) -> bool:
    """As in the row "`api` | pass"."""
    says_only_that = all(token.tag in (Tag.GOOD, Tag.TICK) for token in phrase.tokens) and phrase.verb is not None
    return says_only_that and phrase.opener in LABELLING and [token.tag for token in label.tokens] == [Tag.CODE]


def _counts_tests(phrase: Phrase) -> bool:
    return phrase.counts(Measure.PASSED) or (phrase.counts(Measure.FAILED) and phrase.verb is not None)


def _kind(subject: Subject) -> Kind:
    if subject.command and not check_in(subject.command):
        return Kind.COMMAND_OK
    return Kind.TESTS if subject.purpose is Purpose.TESTS else Kind.CHECK
