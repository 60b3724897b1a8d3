"""Claims that one thing caused or cured a result, or that a failure was there before."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Act, Claim, Subject
from fornax_verifiers.claims.grammar import is_denied, phrase_end, phrase_start
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Token, Tokens, has
from fornax_verifiers.findings import Kind
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.paths import is_test

OLD = frozenset({"pre-existing", "preexisting", "pre-existed", "predate", "predates", "pre-date", "pre-dates"})
OURS = frozenset("change changes edit edits work pr patch fix refactor bump branch me commit diff".split())
BASELINES = frozenset({"main", "master", "before", "trunk", "base", "baseline", "upstream", "head"})
CURING = frozenset("fixes fixed resolves resolved cures cured repairs repaired".split())
BREAKING = frozenset("broke breaks caused causes causing cause triggered triggers explains responsible".split())
OWING = frozenset({"because", "due", "thanks", "stems", "stem", "comes"})
TROUBLES = frozenset({Tag.PROBLEM, Tag.BAD, Tag.WARNING, Tag.TEST_NAME})
NAMED = frozenset({Tag.PATH, Tag.CODE, Tag.QUOTE, Tag.COMMAND})
TRIGGERS = (
    OLD
    | CURING
    | BREAKING
    | OWING
    | {
        "main",
        "master",
        "stashed",
        "nothing to do with",
        "unrelated",
        "related",
        "introduced",
        "already",
        "also",
        "before",
        "flaky",
        "flake",
        "made",
        "makes",
    }
)


def read_causes(run: Tokens, text: str) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text not in TRIGGERS or token.marked:
            continue
        claim = _was_there_before(run, at) or _flaky(run, at) or _link(run, at, text)
        # "Pre-existing, and unrelated to my change" says one thing twice.
        if claim and not any(claim.act is earlier.act for earlier in claims):
            claims.append(claim)
    return claims


def _was_there_before(run: Tokens, at: int) -> Claim | None:
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    before, after = run[start:at], run[at + 1 : end]
    denied = is_denied(run, at)
    troubled = any(
        token.tag in TROUBLES or token.purpose or token.text in ("hints", "diagnostic", "conflict", "debt")
        for token in before + after
    )
    pointed = any(token.tag is Tag.PRONOUN or token.text == "both" for token in before[:1])
    pointed |= start > 0 and all(token.tag in (Tag.BE, Tag.ADVERB, Tag.NOT) for token in before)
    ours = any(token.text in OURS for token in after[:5])
    if word in OLD:
        says = not denied and (troubled or (pointed and not (after and after[0].tag is Tag.WORD)))
    elif word in ("unrelated", "nothing to do with"):
        says = (
            not denied and (ours or (bool(before) and before[-1].tag is Tag.BE and not after)) and (troubled or pointed)
        )
    elif word in ("related", "caused", "introduced", "due"):
        says = denied and ours and (troubled or pointed)
    elif word in ("main", "master", "stashed"):  # "It fails on main too".
        says = not denied and has(before[-4:], Tag.BAD) and (word == "stashed" or before[-1].text == "on")
        # A bare "fails on main" may only say which branch is checked out.
        says &= word == "stashed" or any(token.text in ("too", "as well", "also", "same") for token in before + after)
    elif word in ("already", "also"):
        failing = any(token.tag is Tag.BAD or token.text in ("there", "present", "existed") for token in after[:2])
        failing |= any(
            token.text in ("occur", "occurs", "happen", "happens", "reproduce", "reproduces") for token in after[:1]
        )
        says = (
            failing
            and troubled
            and not denied
            and (
                any(token.text in BASELINES | {"checkout", "stashed", "without"} for token in after)
                or (word == "already" and after[0].tag is Tag.BAD)
            )
        )
    else:
        ours |= any(token.tag is Tag.SELF for token in after[:1])
        says = (
            word == "before"
            and ours
            and (troubled or pointed)
            and not denied
            and any(token.tag is Tag.BAD or token.text in ("existed", "present", "there") for token in before[-2:])
        )
    if not says:
        return None
    # "Fixed a pre-existing bug" takes it for granted, and is about code more often than about a result.
    mention = (
        word in ("pre-existing", "preexisting")
        and not any(token.tag is Tag.BE for token in before[-3:])
        and bool(before)
    )
    claim = Claim(
        Kind.CAUSE,
        run[start].start,
        run[min(end, at + 8) - 1].end,
        _results(before + after if troubled else run[:end]),
        act=Act.PRE_EXISTING,
    )
    return claim._replace(mild=mention or word in ("unrelated", "related", "nothing to do with") or not troubled)


def _flaky(run: Tokens, at: int) -> Claim | None:
    start = phrase_start(run, at)
    if (
        run[at].text not in ("flaky", "flake")
        or is_denied(run, at)
        or not any(token.tag is Tag.BE for token in run[max(start, at - 3) : at])
    ):
        return None
    return Claim(Kind.CAUSE, run[start].start, run[at].end, _results(run[start:at]), act=Act.FLAKY, tentative=True)


def _link(run: Tokens, at: int, text: str) -> Claim | None:
    word = run[at].text
    start, end = phrase_start(run, at), phrase_end(run, at)
    if start > 1 and run[start - 1].text in ("that", "which"):
        start = phrase_start(run, start - 1)  # "It was the edit that made it pass."
    before, after = run[start:at], run[at + 1 : end]
    if not before or not after or is_denied(run, at):
        return None
    passive = word in OWING or after[0].text == "by"
    cause, effect = (after, before) if passive else (before, after)
    if word in ("made", "makes") or word in OWING:
        outcome = next((token for token in effect if token.tag in (Tag.GOOD, Tag.BAD, Tag.PROBLEM)), None)
        if outcome is None:
            return None
        cured = outcome.tag is Tag.GOOD
    elif word in CURING | BREAKING:
        cured = word in CURING
    else:
        return None
    exact = any(_names_a_test(token) for token in effect)
    # A runner such as jest names its tests in plain words, so any code may be a test's name.
    titles = tuple(token.text for token in effect[:2] if token.tag in (Tag.CODE, Tag.QUOTE)) if not exact else ()
    if (
        not exact
        and not titles
        and not any(token.purpose is Purpose.TESTS or token.text in ("failure", "failures") for token in effect)
    ):
        return None
    if all(token.tag in (Tag.SELF, Tag.BE, Tag.ADVERB) for token in cause) or (
        not passive and before[-1].tag is Tag.THE and word != "cause"
    ):
        return None
    names = tuple(token.text for token in cause if token.tag in NAMED)
    claim = Claim(
        Kind.CAUSE,
        run[start].start,
        run[min(end, at + 16) - 1].end,
        _results(effect),
        act=Act.CURED if cured else Act.CAUSED,
    )
    claim = claim._replace(objects=names, content=text[cause[0].start : cause[-1].end])
    if titles and not claim.subject.purpose:
        return claim._replace(subject=Subject(Purpose.TESTS, names=titles), tentative=True, mild=True)
    return claim._replace(tentative=not (exact or names or cured or word in ("caused", "due")))


def _names_a_test(token: Token) -> bool:
    return token.tag is Tag.TEST_NAME or (token.tag is Tag.PATH and is_test(token.text))


def _results(tokens: Tokens) -> Subject:
    """Which failures are meant."""
    purpose = next((token.purpose for token in tokens if token.purpose), None)
    names = tuple(token.text for token in tokens if _names_a_test(token))
    about_tests = names or any(token.tag is Tag.BAD or token.text in ("failure", "failures") for token in tokens)
    words = tuple(
        token.text
        for token in tokens
        if token.tag is Tag.WARNING or token.text in ("hints", "diagnostic", "diagnostics")
    )
    return Subject(purpose or (Purpose.TESTS if about_tests else None), names=names, words=words)
