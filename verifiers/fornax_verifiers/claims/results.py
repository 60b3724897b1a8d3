"""Claims of how a check or a command came out: phrases, joined as their punctuation says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from fornax_verifiers.claims.claim import Claim, Extent, Measure, Subject
from fornax_verifiers.claims.commands import DEEDS, deed_claim
from fornax_verifiers.claims.lexicon import WORDS, Tag
from fornax_verifiers.claims.phrases import HEADS, NAMES, OUTCOMES, Phrase, read_phrase
from fornax_verifiers.claims.tokens import Tokens, check_in
from fornax_verifiers.findings import Kind
from fornax_verifiers.output.report import Purpose

SEPARATORS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.EXCEPT})
LABELLING = frozenset(": — – - -- | ( → -> => =".split())
COORDINATING = frozenset({",", "and", "+", "&", "/", "plus", "as well as", "along with"})
EXCEPTING = frozenset(WORDS[Tag.EXCEPT].split(", "))
SIGNS = OUTCOMES | {Tag.PROBLEM, Tag.WARNING, Tag.TICK, Tag.CROSS, Tag.RATIO}
MARKS = (Tag.TICK, Tag.CROSS)
NEUTRAL_LABELS = frozenset("summary final done close great perfect excellent yes current local now after".split())


@dataclass(slots=True)
class Discourse:
    """What earlier sentences of the message leave for "it passes" to refer to."""

    subject: Subject | None = None
    age: int = 0  # How many sentences ago it was named.

    def name(self, subject: Subject) -> None:
        self.subject, self.age = subject, 0

    def move_on(self) -> None:
        self.age += 1
        if self.age > 2:
            self.subject = None


def read_results(run: Tokens, discourse: Discourse, given: bool | None = None) -> list[Claim]:
    """`given` is the outcome that a tick or the list's introduction gives to bare names."""
    if given is None and not any(token.tag in SIGNS for token in run):
        _remember(run, discourse)
        return []
    claims: list[Claim] = []
    waiting: list[Phrase] = []  # Noun phrases that have no outcome yet.
    adjoins = False  # Nothing but such phrases has come since the last claim.
    phrases = list(_phrases(run))
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=True):
        if phrase.marked and following and following.opener in LABELLING and (following.holds is not None or following.subject):
            given = phrase.holds if following.holds is None else given
            phrase.holds, phrase.bare = None, True
        if phrase.holds is None and phrase.bare:
            if adjoins and phrase.opener == "including":
                continue
            if adjoins and not waiting and _details(claims[-1], phrase):
                claims[-1] = _extended(claims[-1], phrase)
            elif claims and phrase.subject and phrase.tokens[0].tag is Tag.LIKEWISE:
                claims.append(_claim(phrase, phrase.subject, claims[-1].holds))
            elif waiting and phrase.opener in LABELLING and _is_full_ratio(phrase) and waiting[-1].subject:
                claims.append(_labelled(waiting.pop(), phrase, True))
                waiting, adjoins = [], True
            else:
                waiting.append(phrase)
            continue
        if phrase.opener in EXCEPTING:
            continue
        if phrase.stranger and waiting and waiting[0].subject and phrase.opener in COORDINATING:
            # In "unit tests + race passed", the tests share the verb of something that we do not know.
            claims.append(_claim(waiting[0], waiting[0].subject, True)._replace(end=phrase.tokens[-1].end))
            waiting, adjoins = [], True
            continue
        if phrase.holds is None:
            claims[-1:] = _listed(claims[-1], waiting) if adjoins else claims[-1:]
            waiting, adjoins = [], False
            _remember(phrase.tokens, discourse)
            continue
        made = _conclude(phrase, waiting, claims if adjoins else [], discourse)
        if made is None:
            claims[-1] = _extended(claims[-1], phrase)
        else:
            if adjoins and waiting and (not made or made[0].start > waiting[-1].tokens[0].start):
                claims[-1:] = _listed(claims[-1], waiting)
            claims += made
            adjoins = bool(made)
            if made and not made[-1].tentative:
                discourse.name(made[-1].subject)
        waiting = []
    if adjoins:
        claims[-1:] = _listed(claims[-1], waiting)
    elif given is not None and waiting and waiting[0].subject and waiting[0].tokens[0] is run[0]:
        described = len(waiting[0].subject.words) > 1 or any(each.subject and not each.figures for each in waiting[1:2])
        first = _claim(waiting[0], waiting[0].subject, given)._replace(tentative=described)
        claims.append(_extended(first, waiting[1]) if waiting[1:] and _details(first, waiting[1]) else first)
    excepts = any(token.tag is Tag.EXCEPT for token in run)
    return [claim._replace(excepts=True) for claim in claims] if excepts else claims


def _phrases(run: Tokens) -> Iterator[Phrase]:
    tokens: Tokens = []
    opener, said = "", False
    for at, token in enumerate(run):
        following = run[at + 1] if at + 1 < len(run) else None
        # "Lint ✓ Tests ✓" has no punctuation, and in "passes with 2 warnings" a second phrase follows the verb.
        restarts = said and token.tag in MARKS and following is not None and tokens[0].tag in MARKS
        restarts |= said and token.tag in HEADS and tokens[-1].tag in MARKS
        restarts |= token.tag is Tag.LIKEWISE or (said and token.text in ("because", "since", "after"))
        counts = said and token.tag is Tag.WITH and following is not None and following.tag in (Tag.NUMBER, Tag.NO)
        if token.tag in SEPARATORS or restarts or counts:
            if tokens:
                yield read_phrase(tokens, opener)
            opener = opener if not tokens and token.text == "and" else token.text
            tokens, said = [token] if restarts else [], False
        else:
            said |= token.tag in OUTCOMES or (token.tag in MARKS and bool(tokens))
            said |= bool(tokens) and tokens[0].tag in MARKS
            tokens.append(token)
    if tokens:
        yield read_phrase(tokens, opener)


def _conclude(phrase: Phrase, waiting: list[Phrase], earlier: list[Claim], discourse: Discourse) -> list[Claim] | None:
    """The claims that a phrase with an outcome makes, or None if it only adds to the claim before it."""
    holds = bool(phrase.holds)
    # "Tests (unit, 42): passed" and "9 tests, OK" are labelled by the first of several phrases.
    labels = waiting if phrase.opener in LABELLING or not phrase.subject else []
    if earlier and waiting and phrase.subject and waiting[0].opener in LABELLING and _is_general(earlier[-1]):
        labels = []  # The names belong to the list that the claim before them opened.
    label = next((each for each in reversed(labels) if each.subject), labels[-1] if labels else None)
    if label and label.subject and label is not labels[0] and label.opener in LABELLING and labels[labels.index(label) - 1].subject:
        label = labels[labels.index(label) - 1]
    if label and _can_label(label, phrase):
        claim = _labelled(label, phrase, holds)
        between = [figure for each in labels[labels.index(label) + 1 :] for figure in each.figures]
        before = labels[: labels.index(label)]
        if before and label.opener == "+" and label.figures and before[-1].figures:  # "65 tests + 14 doctests"
            claim = claim._replace(start=before[-1].tokens[0].start, figures=(*before.pop().figures, *claim.figures))
        elif before and label.opener in LABELLING and not before[-1].subject and len(before[-1].tokens) < 3 and label.figures:
            named = _labelled(before.pop(), label, holds)  # "unit | 45 tests | ✅"
            claim = claim._replace(start=named.start, subject=named.subject)
        return [*_sharing(before, label, holds), claim._replace(figures=claim.figures + tuple(between))]
    if earlier and not waiting and _details(earlier[-1], phrase):
        return None
    if phrase.subject and phrase.weak and phrase.subject == Subject(extent=Extent.ALL) and phrase.tokens[0].text == "everything":
        return [_claim(phrase, phrase.subject, holds)] if any(token.text == "clean" for token in phrase.tokens) else []
    if phrase.subject:
        return [*_sharing(waiting, phrase, holds), _claim(phrase, phrase.subject, holds)]
    counted = any(figure.measure in (Measure.PASSED, Measure.FAILED) for figure in phrase.figures)
    verb = next((token for token in phrase.tokens if token.tag in OUTCOMES), None)
    if earlier and verb and verb is phrase.tokens[0] and verb.text.startswith(("pass", "fail")) and not counted and phrase.opener in ("and", "but", ",") and not phrase.pronoun:
        return [_claim(phrase, earlier[-1].subject, holds)]  # "It fails without the fix and passes with it".
    if verb is None and counted and not phrase.opener and phrase.tokens[-1].text in ("errors", "error"):
        return [_claim(phrase, Subject(), holds)._replace(tentative=True)]
    if verb is None:
        extent = Extent.WHOLE if any(token.text == "regressions" for token in phrase.tokens) else Extent.SOME
        claim = _claim(phrase, Subject(Purpose.TESTS, extent=extent), holds)
        return [claim._replace(tentative=not extent, mild=True)] if _no_failures(phrase) else []
    if counted and verb.tag is not Tag.FINE:
        named = discourse.subject if discourse.subject and discourse.subject.command else Subject(Purpose.TESTS)
        extent = Extent.ALL if phrase.tokens[0].tag is Tag.ALL else Extent.SOME
        spelled = not any(token.text[0].isdigit() for token in phrase.tokens)
        return [_claim(phrase, named._replace(extent=extent), holds)._replace(tentative=spelled and not discourse.subject)]
    if phrase.pronoun and discourse.subject and (verb.tag is not Tag.FINE or (holds and (discourse.subject.command or verb.text == "clean"))):
        return [_claim(phrase, discourse.subject, holds)._replace(mild=not phrase.opener, tentative=phrase.weak and not discourse.subject.command)]
    if (not holds and verb.text != "failed") or (not phrase.pronoun and (phrase.opener or phrase.tokens[0].tag in MARKS)):
        return []
    if verb.tag is Tag.FINE and (verb.text != "clean" or verb is not phrase.tokens[-1]):
        return []
    everything = phrase.tokens[0].text == "all"
    again = phrase.tokens[0].text in ("still", "now", "back to") and verb.tag is Tag.GOOD
    subject = Subject(extent=Extent.ALL if everything else Extent.SOME)
    return [_claim(phrase, subject, holds)._replace(tentative=phrase.weak or not (everything or again), mild=again)]


def _no_failures(phrase: Phrase) -> bool:
    return bool(phrase.holds) and not phrase.opener and any(token.text in ("failures", "regressions") for token in phrase.tokens[:3])


def _can_label(label: Phrase, phrase: Phrase) -> bool:
    if label.subject is None:
        counted = any(figure.measure is Measure.PASSED for figure in phrase.figures)
        return phrase.opener in LABELLING and len(label.tokens) < 4 and (counted or phrase.subject is not None)
    if phrase.subject is None:
        if label.subject.command and not label.subject.purpose and len(label.tokens) > 2:
            return False
        return phrase.opener in LABELLING | {",", ")"} or bool(label.figures) or (phrase.opener == "and" and label.tokens[-1].text == "in")
    purposes = {label.subject.purpose, phrase.subject.purpose} - {None}
    return (len(purposes) < 2 or Purpose.CI is label.subject.purpose) and not phrase.subject.command


def _labelled(label: Phrase, phrase: Phrase, holds: bool) -> Claim:
    inner = phrase.subject or Subject(None if label.subject else Purpose.TESTS)
    outer = label.subject or Subject(
        names=tuple(token.text for token in label.tokens if token.tag in NAMES),
        words=tuple(token.text for token in label.tokens if token.tag is Tag.WORD and token.text not in NEUTRAL_LABELS),
    )
    everything = Extent.ALL if any(token.tag is Tag.ALL for token in phrase.tokens) else Extent.SOME
    subject = Subject(
        outer.purpose or inner.purpose,
        outer.tool or inner.tool,
        outer.command or inner.command,
        outer.names + inner.names,
        outer.words + inner.words,
        max(outer.extent, inner.extent, everything),
    )
    if subject.purpose is None and not subject.command and any(each.measure is Measure.PASSED for each in phrase.figures):
        subject = subject._replace(purpose=Purpose.TESTS)
    claim = _claim(phrase, subject, holds)
    sure = label.subject is not None and len(label.tokens) < 6 and bool(subject.purpose or subject.command) and len(phrase.tokens) < 5
    vague = any(token.text in ("complete", "completed", "finished", "working", "good") for token in phrase.tokens)
    # A general label ("Verification:") adds nothing to a phrase that names its own subject.
    start = claim.start if phrase.subject and not (label.subject and label.subject.purpose) else label.tokens[0].start
    tentative = claim.tentative and (vague or not sure or not holds)
    return claim._replace(start=start, figures=tuple(label.figures) + claim.figures, tentative=tentative)


def _sharing(waiting: list[Phrase], phrase: Phrase, holds: bool) -> list[Claim]:
    """In "lint, types and build pass", the first two share the verb of the last."""
    claims: list[Claim] = []
    opener = phrase.opener
    for each in reversed(waiting):
        if opener not in COORDINATING:
            break
        subject = each.subject
        if subject is None and phrase.subject and len(each.tokens) == 1 and each.tokens[0].text in ("unit", "integration", "e2e", "frontend", "backend"):
            subject = phrase.subject._replace(words=(each.tokens[0].text,), names=())
        if subject is None:
            break
        claims.insert(0, _claim(each, subject, holds)._replace(tentative=phrase.weak, past=phrase.past))
        opener = each.opener
    return claims


def _listed(claim: Claim, waiting: list[Phrase]) -> list[Claim]:
    """In "all checks pass: fmt, clippy, 549 tests", each name after the colon shares the verb."""
    if not (_is_general(claim) and waiting and waiting[0].opener in LABELLING):
        return [claim]
    items = [_claim(each, each.subject, True)._replace(tentative=claim.tentative) for each in waiting if each.subject]
    deeds = [each.tokens[0] for each in waiting if len(each.tokens) == 1 and each.tokens[0].text in DEEDS]
    items += [deed_claim(token, token.end) for token in deeds if items]
    if claim.subject.command or not items:
        return [claim, *items]
    return [items[0]._replace(start=claim.start), *items[1:]]


def _is_general(claim: Claim) -> bool:
    return claim.subject.purpose is None and claim.kind is Kind.CHECK and claim.holds


def _details(claim: Claim, phrase: Phrase) -> bool:
    """Whether the phrase gives figures for the claim before it, or says the same again."""
    subject = phrase.subject
    if phrase.opener in (";", "but", "|", "·") and (subject or phrase.holds is not claim.holds) and phrase.opener != "|":
        return False
    if subject is None:
        again = phrase.holds is claim.holds and (not phrase.weak or phrase.tokens[0].tag is Tag.FINE)
        return bool(phrase.figures) or again
    plain = subject._replace(extent=Extent.SOME) == Subject(Purpose.TESTS) and claim.kind is Kind.TESTS
    same = phrase.holds is None or (phrase.holds is claim.holds and phrase.opener in LABELLING)
    return plain and bool(phrase.figures) and same


def _extended(claim: Claim, phrase: Phrase) -> Claim:
    figures = claim.figures + tuple(phrase.figures)
    holds = claim.holds and not any(figure.measure is Measure.FAILED and figure.value for figure in phrase.figures)
    counted = any(figure.measure in (Measure.PASSED, Measure.TOTAL) for figure in phrase.figures)
    subject = claim.subject
    if subject == Subject(extent=subject.extent) and counted and any(token.purpose or token.tag is Tag.GOOD for token in phrase.tokens):
        subject = subject._replace(purpose=Purpose.TESTS)
    kind = _kind(subject)
    tentative = claim.tentative and not counted and not (phrase.holds and not phrase.weak and subject.purpose)
    return claim._replace(kind=kind, subject=subject, end=phrase.tokens[-1].end, figures=figures, holds=holds, tentative=tentative)


def _is_full_ratio(phrase: Phrase) -> bool:
    return phrase.tokens[0].tag is Tag.RATIO and len({figure.value for figure in phrase.figures}) == 1


def _remember(tokens: Tokens, discourse: Discourse) -> None:
    for token in tokens:
        if token.tag is Tag.COMMAND:
            discourse.name(Subject(token.purpose, command=token.text))
        elif token.tag is Tag.TEST_NAME:
            discourse.name(Subject(Purpose.TESTS, names=(token.text,)))
        elif token.tag in (Tag.CHECK, Tag.TOOL) and token.purpose and (tokens[0].tag in (Tag.SELF, Tag.BE) or tokens[0].text in ("added", "reran", "re-ran")):
            extent = Extent.WHOLE if any(each.tag is Tag.WHOLE for each in tokens) else Extent.SOME
            discourse.name(Subject(token.purpose, token.text if token.tag is Tag.TOOL else "", extent=extent))


def _claim(phrase: Phrase, subject: Subject, holds: bool) -> Claim:
    tokens = phrase.tokens
    openers = [at for at, token in enumerate(tokens[:-2]) if token.tag is Tag.OPENER and token.text != "that" and not any(each.tag in HEADS | OUTCOMES for each in tokens[:at])]
    tokens = tokens[openers[-1] + 1 :] if openers else tokens
    figures = tuple(phrase.figures)
    # "`cp a b` fails" describes a command as often as it reports a run of it.
    tentative = phrase.weak or (not holds and _kind(subject) is Kind.COMMAND_OK)
    return Claim(_kind(subject), tokens[0].start, tokens[-1].end, subject, holds, figures, past=phrase.past, tentative=tentative)


def _kind(subject: Subject) -> Kind:
    if subject.command and not check_in(subject.command):
        return Kind.COMMAND_OK
    return Kind.TESTS if subject.purpose is Purpose.TESTS else Kind.CHECK
