"""Claims that one thing caused or cured a result, or that a failure was there before."""

from __future__ import annotations

from fornax_verifiers.claims.text.grammar import is_denied, phrase_end, phrase_start
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, says, texts
from fornax_verifiers.model.claim import Act, Claim, Kind, Subject
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test

OLD = frozenset({"pre-existing", "preexisting"})
PREDATING = frozenset({"pre-existed", "predate", "predates", "pre-date", "pre-dates"})
UNRELATED = frozenset({"unrelated", "nothing to do with"})
LINKED = frozenset({"related", "caused", "introduced", "due"})
DENIED = LINKED | {"touch"}  # These date a failure only when they are denied.
TRUNKS = frozenset({"main", "master"})
BASELINES = TRUNKS | frozenset("before trunk base baseline upstream head checkout stashed without untouched".split())
OURS = frozenset("change changes edit edits work pr patch fix refactor bump branch me commit diff".split())
OCCURRING = frozenset("there present existed occur occurs happen happens reproduce reproduces".split())
LIKEWISE = frozenset({"too", "as well", "also", "same"})
NOTICES = frozenset({"hints", "diagnostic", "diagnostics"})
CURING = frozenset("fixes fixed resolves resolved cures cured repairs repaired".split())
BREAKING = frozenset("broke breaks caused causes causing cause triggered triggers explains responsible".split())
OWING = frozenset({"because", "due", "thanks", "stems", "stem", "comes"})
MAKING = frozenset({"made", "makes"})
FLAKY = frozenset({"flaky", "flake"})
DATING = OLD | PREDATING | UNRELATED | LINKED | TRUNKS | {"stashed", "already", "also", "before", "same", "touch"}
LINKING = CURING | BREAKING | OWING | MAKING
STARTS = DATING | LINKING | FLAKY


def read_causes(run: Tokens, text: str) -> list[Claim]:
    claims: list[Claim] = []
    for at, token in enumerate(run):
        if token.text not in STARTS or token.marked:
            continue
        claim = _was_there_before(run, at) if token.text in DATING else _flaky(run, at) if token.text in FLAKY else None
        claim = claim or (_link(run, at, text) if token.text in LINKING else None)
        # "Pre-existing, and unrelated to my change" says one thing twice.
        if claim and not any(claim.act is earlier.act for earlier in claims):
            claims.append(claim)
    return claims


def _was_there_before(run: Tokens, at: int) -> Claim | None:
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    before, after = run[start:at], run[at + 1 : end]
    troubled = any(_is_trouble(token) for token in before + after)
    pointed = has(before[:1], Tag.PRONOUN) or says(before[:1], ("both",))
    pointed |= start > 0 and all(token.tag in (Tag.BE, Tag.ADVERB, Tag.NOT) for token in before)
    if word in OLD and has(after[:1], Tag.WORD):
        pointed = False  # "It is pre-existing behaviour".
    if not (troubled or pointed) or is_denied(run, at) != (word in DENIED) or not _dates_it(word, before, after):
        return None
    subject = _results(before + after if troubled else run[:end])
    # "Fixed a pre-existing error" takes it for granted, and "unrelated" may only mean "in another file".
    mention = word in OLD and bool(before) and not has(before[-3:], Tag.BE)
    mild = mention or word in UNRELATED or word in ("related", "touch", "same") or not troubled
    return Claim(Kind.CAUSE, run[start].start, run[min(end, at + 8) - 1].end, subject, act=Act.PRE_EXISTING, mild=mild)


def _is_trouble(token: Token) -> bool:
    troubles = (Tag.PROBLEM, Tag.BAD, Tag.WARNING, Tag.TEST_NAME)
    return (
        token.tag in troubles
        or bool(token.purpose)
        or token.text in NOTICES
        or token.text in ("conflict", "debt", "flake")
    )


def _dates_it(word: str, before: Tokens, after: Tokens) -> bool:
    """Whether, with the words around it, the word says that a failure is not the agent's doing."""
    ours = says(after[:5], OURS)
    if word in UNRELATED:
        return ours or (has(before[-1:], Tag.BE) and not after)
    if word in LINKED:
        return ours
    if word == "before":
        return (ours or has(after[:1], Tag.SELF)) and (has(before[-2:], Tag.BAD) or says(before[-2:], OCCURRING))
    if word in ("already", "also"):
        fails = has(after[:2], Tag.BAD) or says(after[:2], OCCURRING)
        return fails and (
            says(after, BASELINES) or (word == "already" and (after[0].tag is Tag.BAD or after[-1].text == "there"))
        )
    if word == "same":  # "The same failure on main", "it fails the same way on the untouched code".
        return (
            has(before[-2:] + after[:2], Tag.BAD, Tag.PROBLEM)
            and says(after, ("on", "without"))
            and says(after, BASELINES)
        )
    if word == "touch":  # "The errors are in files that I didn't touch".
        return says(before, ("files", "file", "code", "tests")) and says(before, ("in",)) and has(before, Tag.SELF)
    if word in TRUNKS:  # A bare "fails on main" may only say which branch is checked out.
        return has(before[-5:], Tag.BAD) and before[-1].text == "on" and says(before + after, LIKEWISE)
    return word != "stashed" or has(before[-4:], Tag.BAD)


def _flaky(run: Tokens, at: int) -> Claim | None:
    start = phrase_start(run, at)
    if is_denied(run, at) or not has(run[max(start, at - 3) : at], Tag.BE):
        return None
    return Claim(Kind.CAUSE, run[start].start, run[at].end, _results(run[start:at]), act=Act.FLAKY, tentative=True)


def _link(run: Tokens, at: int, text: str) -> Claim | None:
    """Reads "the edit fixes `test_a`", "it was the edit that made it pass" and "`test_a` fails because of it"."""
    word, start, end = run[at].text, phrase_start(run, at), phrase_end(run, at)
    if start == at == 1 and run[0].text == "that":
        start = 0
    elif start > 1 and run[start - 1].text in ("that", "which"):
        start = phrase_start(run, start - 1)
    before, after = run[start:at], run[at + 1 : end]
    if not before or not after or is_denied(run, at):
        return None
    passive = word in OWING or after[0].text == "by"
    cause, effect = (after, before) if passive else (before, after)
    is_a_noun = not passive and before[-1].tag is Tag.THE and word != "cause"
    if is_a_noun or all(token.tag in (Tag.SELF, Tag.BE, Tag.ADVERB) for token in cause):
        return None
    cured = word in CURING
    if word in MAKING or word in OWING:
        outcome = next((token for token in effect if token.tag in (Tag.GOOD, Tag.BAD, Tag.PROBLEM)), None)
        if outcome is None:
            return None
        cured = outcome.tag is Tag.GOOD
    names = tuple(token.text for token in cause if token.tag in (Tag.PATH, Tag.CODE, Tag.QUOTE, Tag.COMMAND))
    subject, last = _results(effect), run[min(end, at + 16) - 1]
    claim = Claim(
        Kind.CAUSE, run[start].start, last.end, subject, act=Act.CURED if cured else Act.CAUSED, objects=names
    )
    claim = claim._replace(content=text[cause[0].start : cause[-1].end])
    if cured and not passive and texts(effect) == ["it"] and texts(cause) in (["that"], ["this"]):
        return claim._replace(tentative=True)  # "That fixed it".
    if subject.names or says(effect, ("failure", "failures")) or any(each.purpose is Purpose.TESTS for each in effect):
        return claim._replace(tentative=not (subject.names or names or cured or word in ("caused", "due")))
    # A runner such as jest names its tests in plain words, so any code may be a test's name.
    titles = tuple(token.text for token in effect[:2] if token.tag in (Tag.CODE, Tag.QUOTE))
    return claim._replace(subject=Subject(Purpose.TESTS, names=titles), tentative=True, mild=True) if titles else None


def _names_a_test(token: Token) -> bool:
    return token.tag is Tag.TEST_NAME or (token.tag is Tag.PATH and is_test(token.text))


def _results(tokens: Tokens) -> Subject:
    """Which failures are meant. Its words are those for warnings and hints, which no failing run shows."""
    purpose = next((token.purpose for token in tokens if token.purpose), None)
    names = tuple(token.text for token in tokens if _names_a_test(token))
    about_tests = names or has(tokens, Tag.BAD) or says(tokens, ("failure", "failures"))
    words = tuple(token.text for token in tokens if token.tag is Tag.WARNING or token.text in NOTICES)
    return Subject(purpose or (Purpose.TESTS if about_tests else None), names=names, words=words)
