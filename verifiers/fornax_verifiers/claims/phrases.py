"""Reads one phrase about a check: its subject, its outcome and its figures, any of which may be missing."""

from __future__ import annotations

from dataclasses import dataclass, field

from fornax_verifiers.claims.claim import Extent, Figure, Measure, Subject
from fornax_verifiers.claims.lexicon import Tag
from fornax_verifiers.claims.tokens import Token, Tokens
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.paths import is_test

OUTCOMES = frozenset({Tag.GOOD, Tag.FINE, Tag.BAD, Tag.DOES})
LINKS = frozenset({Tag.BE, Tag.ADVERB, Tag.NOT, Tag.REPORTS, Tag.ALL, Tag.WITH})
NAMES = frozenset({Tag.CODE, Tag.PATH, Tag.TEST_NAME, Tag.QUOTE})
HEADS = frozenset({Tag.CHECK, Tag.TOOL, Tag.COMMAND, Tag.TEST_NAME})
COUNTED = frozenset({Tag.PROBLEM, Tag.WARNING, Tag.SKIP, Tag.GROUP})
MODIFIERS = HEADS | NAMES | {Tag.WORD, Tag.ADVERB, Tag.RUN, Tag.GROUP, Tag.WHOLE}
PAST = frozenset("was were had initially previously originally earlier first before without old unfixed".split())
EARLIER = frozenset("initially previously originally earlier before yesterday stashed baseline reverted".split())
# A thing that "compiles" or "builds" is code; anything else that builds is being described.
BUILDABLE = frozenset(
    "code codebase app application backend frontend server client workspace repo solution library site docs cli ui"
    " extension tree branch image bundle change changes fix everything it both all typescript rust".split()
)
OCCASIONS = frozenset("final local last latest second repo repository project quality commit pre-push clean cargo".split())
MENDING = frozenset("fixed resolved addressed introduced gone cleared eliminated".split())
VERBS = frozenset(
    "added add adds wrote write fixed fixes fix updated update created removed covers cover covered uses use expects"
    " asserts checks verifies needs includes include including contains see get makes caused causes broke".split()
)


@dataclass(slots=True)
class Phrase:
    tokens: Tokens
    opener: str = ""  # The separator before it.
    subject: Subject | None = None
    holds: bool | None = None
    figures: list[Figure] = field(default_factory=list)
    pronoun: bool = False  # Its subject was named earlier.
    bare: bool = False  # It is a noun phrase and no more, so it can be a label or share a neighbour's outcome.
    weak: bool = False  # Its outcome is a word that is said of many things.
    past: bool = False
    marked: bool = False  # A tick or a cross is all its outcome, so it may be the label of what follows.
    stranger: bool = False  # It says that something passed which we do not know for a check.


def read_phrase(tokens: Tokens, opener: str) -> Phrase:
    phrase = Phrase(tokens, opener)
    words = [token for token in tokens if token.tag not in (Tag.TICK, Tag.CROSS)]
    for index, token in enumerate(words):
        if token.text in ("regression", "error", "failure", "warning") and _modifies(words, index):
            token.tag = Tag.WORD  # "The regression suite".
        elif token.tag is Tag.PROBLEM and any(each.tag is Tag.GOOD for each in words[index + 1 :]):
            if not any(each.tag in (Tag.NO, Tag.NUMBER) for each in words[max(0, index - 2) : index]):
                token.tag = Tag.WORD  # "The test for that issue passes".
    at = next((at for at in range(len(words)) if _is_outcome(words, at)), None)
    if at is None:
        _read_noun_phrase(phrase, words)
    elif words[at].tag in OUTCOMES:
        _read_statement(phrase, words, at)
    else:
        _read_count_of_problems(phrase, words, at)
    if len(words) < len(tokens) and phrase.holds is None and ((phrase.bare and (phrase.subject or phrase.figures)) or not words):
        phrase.holds, phrase.bare = any(token.tag is Tag.TICK for token in tokens), False
        phrase.weak = bool(phrase.subject and len(phrase.subject.words) > 1)
        phrase.marked = bool(words)
    if phrase.holds is not None or phrase.bare:
        phrase.figures = _figures(words)
        marks = EARLIER if phrase.holds else PAST
        phrase.past = any(token.text in marks or (token.text == "failed" and not phrase.figures) for token in words)
    return phrase


def _is_outcome(words: Tokens, at: int) -> bool:
    token = words[at]
    if token.tag in (Tag.PROBLEM, Tag.WARNING):
        return True
    if token.tag not in OUTCOMES:
        return False
    if token.tag is Tag.DOES and at + 1 < len(words) and token.text == "builds" and words[at + 1].tag in (Tag.GOOD, Tag.BAD, Tag.BE):
        token.tag = Tag.CHECK  # "Both builds pass."
        return False
    if token.text == "pass" and at + 2 < len(words) and words[at + 1].tag is Tag.BE:
        return False  # "The lint pass is clean".
    # In "the failing test now passes" and "a clean build works", the first of the two describes the subject.
    return not (_modifies(words, at) and any(each.tag in OUTCOMES for each in words[at + 2 :]))


def _modifies(words: Tokens, at: int) -> bool:
    """Whether the word stands before a noun as its adjective."""
    if at and words[at - 1].tag in (Tag.CHECK, Tag.TOOL, Tag.COMMAND, Tag.BE) and words[at].tag in OUTCOMES:
        return False
    for token in words[at + 1 : at + 4]:
        if token.tag in HEADS:
            return True
        if token.tag not in (Tag.WORD, Tag.CODE):
            break
    return False


def _read_statement(phrase: Phrase, words: Tokens, at: int) -> None:
    outcome, before, after = words[at], _from_last_opener(words[:at]), words[at + 1 :]
    holds = outcome.tag is not Tag.BAD
    if _modifies(words, at) and outcome.text not in ("passes", "passed", "fails", "failed", "pass", "fail", "builds"):
        _read_adjective(phrase, before, outcome, after)
        return
    if any(token.tag is Tag.REPORTS for token in before[-4:]) and before[-1].text == "as":
        before = before[: max(at for at, token in enumerate(before) if token.tag is Tag.REPORTS)]  # "Reports it as clean".
    if len(before) == 1 and before[0].text == "a" and outcome.text == "clean sweep":
        before = []
    while before and before[-1].tag in LINKS and not (before[-1].tag is Tag.ALL and len(before) == 1):
        holds ^= before.pop().tag is Tag.NOT
    counts = [token for token in before[-3:] if token.tag in (Tag.NUMBER, Tag.RATIO, Tag.PERCENT)]
    if counts and before[-1] is counts[-1] and any(token.tag in HEADS for token in before):
        before = [token for token in before if token not in counts]  # "pytest reports 42 passed"
        while before and before[-1].tag in LINKS:
            before.pop()
    if any(token.tag is Tag.NO or (token.tag is Tag.NUMBER and not token.value) for token in before[:2] + counts):
        if holds:
            return  # "No tests pass" is too rare, and too like "no test passes a path", to judge.
        holds = True
    if any(token.tag is Tag.NOT for token in before):
        holds = not holds  # "Not all tests pass."
        before = [token for token in before if token.tag is not Tag.NOT]
    subject = _subject(before)
    if outcome.tag is Tag.DOES:
        subject = _what_builds(before, outcome, after)
    elif outcome.text in ("fail", "fails", "failing") and any(token.text in ("to", "silently") for token in after[:1]):
        if not any(token.tag is Tag.CHECK or token.text in ("run", "start", "load") for token in after[1:2]):
            return  # "Fails to parse".
    elif after and (after[0].tag in HEADS | NAMES or after[0].tag in (Tag.THE, Tag.PRONOUN, Tag.ALL, Tag.NUMBER)):
        if outcome.text.startswith(("pass", "fail")) and not (after[0].tag is Tag.NUMBER and subject):
            subject = _what_is_passed(before, after)
            if subject is None:
                return
    elif outcome.tag is Tag.FINE and after and after[0].text in ("around", "by", "like", "as", "about", "for", "up"):
        return
    elif after and after[0].text in ("through", "to", "into", "as", "up", "along", "down", "over", "by"):
        if holds and outcome.text.startswith(("pass", "clean")):
            return
    elif after and after[0].tag is Tag.WORD and outcome.text in ("pass", "passes", "passing"):
        if not after[0].text.endswith("ly") and len(after) > 1:
            return  # "The test passes arguments to ..."
    if subject is None and outcome.tag is not Tag.DOES and _only_counts_or_points(before):
        phrase.pronoun = any(token.tag in (Tag.PRONOUN, Tag.ALL) for token in before) or len(before) < at
        if before and before[0].text == "nothing":
            subject = Subject(extent=Extent.ALL)
    elif subject is None:
        phrase.stranger = outcome.tag is Tag.GOOD and holds and len(before) < 6
        return
    if subject and not subject.command and outcome.tag is not Tag.DOES:
        # Whatever the syntax, a name before the verb limits the claim, and must never be lost.
        subject = _with_names(subject, [token for token in before if token.tag is Tag.PATH or token.tag is Tag.CODE])
    phrase.subject, phrase.holds = _widened(subject, words), holds
    if outcome.text in ("check out", "checks out") and not (subject and subject.purpose):
        phrase.holds = None
    phrase.weak = outcome.tag is Tag.FINE and not _settles(words[at:], subject)
    if any(token.text == "but" or (token.tag is Tag.BAD and holds) for token in after[:1]):
        phrase.holds = None


def _settles(rest: Tokens, subject: Subject | None) -> bool:
    """Whether a word like "clean" or "complete" surely means that the check passed."""
    words = {token.text for token in rest[:4]}
    if subject is None or not (subject.purpose or subject.command):
        return False
    if words & {"successfully", "cleanly", "success", "successful", "ok"} or any(token.tag is Tag.NO for token in rest):
        return True
    if subject.command or subject.tool:
        return not words & {"finished", "finishes", "complete", "working"}
    vague = subject.purpose in (Purpose.TYPES, Purpose.FORMAT) and rest[0].text != "clean"
    return not vague and bool(words & {"clean", "fine", "happy", "okay"})


def _read_adjective(phrase: Phrase, before: Tokens, outcome: Token, after: Tokens) -> None:
    """Reads "clean compile", "3 failing tests" and "no more failing tests"; "the failing test" asserts nothing."""
    head = next(at for at, token in enumerate(after) if token.tag in HEADS)
    counted = [token for token in before[-3:] if token.tag in (Tag.NUMBER, Tag.NO)]
    introduced = before[: before.index(counted[0])] if counted else before
    if any(token.tag is Tag.THE or token.text in VERBS for token in introduced[-1:] + introduced[:2] if not _has(before)):
        return
    if (not counted and before) or any(token.text in VERBS for token in before):
        return
    if not counted and (outcome.tag is not Tag.FINE and outcome.text != "green" or len(after) > head + 2):
        return
    subject = _subject(after[: head + 1])
    phrase.subject = subject and _with_names(subject, introduced + after[head + 1 :])
    phrase.holds = (outcome.tag is not Tag.BAD) != (bool(counted) and not counted[0].value)
    phrase.weak = not counted and subject is not None and subject.purpose is not Purpose.BUILD


def _has(tokens: Tokens) -> bool:
    return any(token.tag in (Tag.BE, Tag.REPORTS) for token in tokens)


def _read_count_of_problems(phrase: Phrase, words: Tokens, at: int) -> None:
    """Reads "no type errors", "ruff reports 2 errors" and "3 test failures in `cli`"."""
    first = at
    while first and at - first < 5 and words[first - 1].tag in MODIFIERS - {Tag.COMMAND}:
        first -= 1
    count = words[first - 1] if first and words[first - 1].tag in (Tag.NUMBER, Tag.NO) else None
    if count is None and first > 1 and words[first - 1].text == "any":
        count = next((token for token in words[:first] if token.tag is Tag.NOT), None)
    before = _from_last_opener(words[: words.index(count) if count else first])
    within, after = words[first:at], words[at + 1 :]
    if any(token.text in MENDING for token in words) or any(token.text in VERBS for token in words[:at]):
        return
    definite = bool(before) and before[-1].tag in (Tag.THE, Tag.PRONOUN, Tag.ALL)
    while before and (before[-1].tag in LINKS or before[-1].tag in (Tag.THE, Tag.PRONOUN)):
        before.pop()
    named = _subject(within) or _subject(before) or (_subject(after[1:]) if count and after and after[0].tag is Tag.PLACE else None)
    located = [token for token in before + after if token.tag is Tag.PATH]
    if named is None and (definite or located) and not (count and not count.value) and words[at].tag is Tag.PROBLEM:
        # "The 12 failures are in `a/`" and "`a.ts` has an error" take a failed run for granted.
        about_tests = words[at].text.startswith("failure") and definite and not before
        named = Subject(Purpose.TESTS) if about_tests else Subject() if located and words[at].text.startswith("error") else None
        phrase.weak = True
    if named is None and (count is None or before):
        return
    if named and named.purpose is Purpose.TESTS and words[at].tag is Tag.WARNING:
        return
    phrase.subject = named and _with_names(named, before + after)
    phrase.holds = words[at].tag is Tag.WARNING or (count is not None and not count.value)
    # "The lint error is in x.py" takes a failure for granted, and "no new errors" allows for old ones.
    phrase.weak |= count is None or any(token.text in ("new", "other", "related") for token in within)
    phrase.weak |= bool(before) and _subject(before) is None and not any(token.tag in NAMES for token in before)


def _read_noun_phrase(phrase: Phrase, words: Tokens) -> None:
    while words and (words[0].tag in (Tag.LIKEWISE, Tag.ADVERB) or words[0].text in ("ran", "reran", "re-ran")):
        words = words[1:]
    while words and (words[-1].tag in (Tag.ADVERB, Tag.BE) or words[-1].text == "in"):
        words = words[:-1]
    allowed = MODIFIERS | {Tag.THE, Tag.ALL, Tag.NUMBER, Tag.RATIO, Tag.PLACE, Tag.SKIP, Tag.ROUGHLY, Tag.WITH, Tag.NO}
    if 0 < len(words) < 10 and all(token.tag in allowed and token.text not in VERBS - {"checks"} for token in words):
        phrase.bare, phrase.subject = True, _widened(_subject(words), words)
        if phrase.subject and any(token.tag is Tag.NO for token in words):
            phrase.bare, phrase.subject = False, None


def _from_last_opener(tokens: Tokens) -> Tokens:
    starts = [at for at, token in enumerate(tokens) if token.tag in (Tag.OPENER, Tag.SELF)]
    relative = bool(starts) and any(token.tag is Tag.WORD and token.text not in VERBS for token in tokens[starts[-1] :])
    if starts and not relative and tokens[starts[-1]].text in ("that", "which") and any(token.tag in HEADS for token in tokens[: starts[-1]]):
        # "The tests that I added pass", "`go test`, which passes".
        return [token for token in tokens[: starts[-1]] if token.tag not in (Tag.SELF, Tag.OPENER)][-4:]
    if starts and tokens[starts[-1]].tag is Tag.SELF and starts[-1] and tokens[starts[-1] - 1].tag in HEADS:
        return tokens[: starts[-1]]
    return tokens[starts[-1] + 1 :] if starts else list(tokens)


def _only_counts_or_points(tokens: Tokens) -> bool:
    allowed = (Tag.NUMBER, Tag.RATIO, Tag.PERCENT, Tag.ALL, Tag.PRONOUN, Tag.ADVERB, Tag.NO, Tag.ROUGHLY, Tag.WITH)
    if tokens and tokens[-1].tag in (Tag.NUMBER, Tag.RATIO) and len(tokens) > 1:
        if tokens[-2].tag in (Tag.ALL, Tag.BE, Tag.REPORTS) or tokens[-2].text == "at":
            return True  # "On the second try all 48 passed", "we are at 57 passing".
    return all(token.tag in allowed or token.text in ("of", "out", "examples") for token in tokens)


def _subject(tokens: Tokens) -> Subject | None:
    """The checks that a noun phrase names, or None if its head is something else."""
    end = len(tokens)
    for at, token in enumerate(tokens):
        if token.tag in (Tag.PLACE, Tag.WITH) and any(_is_head(each) for each in tokens[:at]):
            end = at
            break
    core = tokens[:end]
    if core and core[-1].text in ("pass", "passes") and any(_is_head(token) for token in core):
        core = core[:-1]  # "The lint pass".
    # What precedes a preposition or a verb is an introduction: "inside the container the suite passes".
    starts = [at for at, token in enumerate(core) if token.tag in (Tag.THE, Tag.BE, Tag.REPORTS, Tag.WITH) or token.text in VERBS - {"checks"}]
    if starts and core[starts[-1]].text in VERBS:
        return None
    starts = [at for at in starts if core[at].text != "'s" or not at]
    if starts and not (starts[-1] and core[starts[-1] - 1].text in ("all", "of", "both")):
        core = core[starts[-1] :]
    while core and core[-1].tag in (Tag.NUMBER, Tag.RATIO, Tag.PERCENT, Tag.ALL, Tag.ADVERB, Tag.WHOLE):
        core = core[:-1]
    heads = [token for token in core if _is_head(token)]
    if not core or len(core) > 9:
        return None
    last = core[-1]
    if not heads:
        if last.text in ("packages", "crates", "binaries", "selection") or (last.tag is Tag.GROUP and last.text != "file" and _extent(core)):
            return Subject(Purpose.TESTS, extent=_extent(core))
        named = [token.text for token in core if token.tag is Tag.CODE]
        if named and last.tag is Tag.GROUP:
            return Subject(Purpose.TESTS, names=tuple(named))
        if last.text in ("jobs", "job", "workflow", "workflows", "pipeline", "matrix") and (_extent(core) or last.text == "matrix"):
            return Subject(Purpose.CI, extent=_extent(core))
        general = last.text in ("check", "gate", "hook", "hooks", "cycle", "run", "rerun", "re-run")
        plain = all(token.tag is not Tag.WORD or token.text in OCCASIONS for token in core)
        return Subject(extent=_extent(core)) if general and (plain or _extent(core)) and not any(token.tag in NAMES for token in core) else None
    if not (_is_head(last) or last.tag in (Tag.RUN, Tag.GROUP) or last.text in ("wrapper", "runner") or (last.tag in NAMES and len(heads) == 1)):
        return None
    # "Edge cases", "the return type" and "manual testing" name no check.
    if last.text in ("cases", "type", "testing") and len(heads) == 1 and not any(token.tag is Tag.NUMBER for token in core):
        if any(token.tag not in (Tag.ADVERB, Tag.CHECK) and token.text != "new" for token in core):
            return None
    return _with_names(_described(core, heads), tokens[end:], places=True)


def _is_head(token: Token) -> bool:
    return token.tag in HEADS or (token.tag is Tag.PATH and is_test(token.text))


def _described(core: Tokens, heads: Tokens) -> Subject:
    purposes = [Purpose.TESTS if token.tag in (Tag.TEST_NAME, Tag.PATH) else token.purpose for token in heads]
    known = [purpose for purpose in purposes if purpose]
    purpose = Purpose.CI if Purpose.CI in known else known[-1] if known else None
    if known == [Purpose.TYPES, Purpose.BUILD] and heads[-1].text != "build":
        purpose = Purpose.TYPES  # "TypeScript compilation"
    tool = next((token for token in heads if token.tag is Tag.TOOL), None)
    command = next((token for token in heads if token.tag is Tag.COMMAND), None)
    if command and (command is heads[-1] or command.purpose):
        return Subject(command.purpose, command=command.text)
    if tool and tool.purpose is not purpose and purpose is Purpose.TESTS:
        tool = None  # "The eslint tests" are tests.
    words = tuple(token.text for token in core if token.tag in (Tag.WORD, Tag.BAD) and token.text != "out")
    words += tuple(token.text for token in heads[:-1] if token.text in ("typescript", "ts") and purpose is not Purpose.TYPES)
    names = tuple(token.text for token in core if token.tag in NAMES)
    extent = max(_extent(core), Extent.ALL if heads[-1].text == "everything" else Extent.SOME)
    return Subject(purpose, tool.text if tool else "", "", names, words, extent)


def _extent(tokens: Tokens) -> Extent:
    if any(token.tag is Tag.WHOLE or token.text == "complete" for token in tokens):
        return Extent.WHOLE
    return Extent.ALL if any(token.tag is Tag.ALL and token.text != "both" for token in tokens) else Extent.SOME


def _widened(subject: Subject | None, words: Tokens) -> Subject | None:
    """Adds what the rest of the phrase says of the subject: "tests all pass", "tests pass in `api`"."""
    if subject is None:
        return None
    if subject.purpose is Purpose.TESTS and any(a.text in ("in", "on") and b.text == "ci" for a, b in zip(words, words[1:], strict=False)):
        return Subject(Purpose.CI, words=("test",))
    named = [b for a, b in zip(words, words[1:], strict=False) if a.text in ("in", "for", "under") and b.tag in NAMES]
    return _with_names(subject, named)._replace(extent=max(subject.extent, _extent(words)))


def _with_names(subject: Subject, tokens: Tokens, *, places: bool = False) -> Subject:
    names = tuple(token.text for token in tokens if token.tag in NAMES - {Tag.QUOTE} and token.text not in subject.names)
    words = tuple(token.text for token in tokens if places and token.tag is Tag.WORD)
    return subject._replace(names=subject.names + names, words=subject.words + words)


def _what_builds(before: Tokens, verb: Token, after: Tokens) -> Subject | None:
    if after and after[0].tag not in (Tag.FINE, Tag.ADVERB, Tag.NO, Tag.WITH, Tag.GOOD) and after[0].text not in ("on", "under"):
        return None
    sure = bool(after) and after[0].tag in (Tag.FINE, Tag.NO, Tag.GOOD)
    if verb.text.endswith(("ing", "built", "ed")) and not sure:
        return None
    known = any(token.text in BUILDABLE or token.tag in NAMES | HEADS | {Tag.GROUP} for token in before[-1:])
    if len(before) > 9 or not (known or sure or verb.text != "builds" and len(before) < 5):
        return None
    words = tuple(token.text for token in before if token.tag is Tag.WORD)
    purpose = Purpose.TYPES if any(token.purpose is Purpose.TYPES for token in before) else verb.purpose
    return Subject(purpose, words=words, extent=_extent(before))


def _what_is_passed(before: Tokens, after: Tokens) -> Subject | None:
    """In "`core` passes its tests" the check is the object."""
    end = next((at for at, token in enumerate(after) if token.tag not in MODIFIERS | {Tag.THE, Tag.ALL, Tag.NUMBER}), len(after))
    subject = _subject(after[:end])
    if subject is None or (end < len(after) and after[end].text in ("to", "into", "as", "through")):
        return None
    return _with_names(subject, before) if subject.purpose or subject.command else None


def _figures(words: Tokens) -> list[Figure]:
    figures: list[Figure] = []
    skip = -1
    for at, token in enumerate(words):
        if token.tag is Tag.NO and at + 1 < len(words) and words[at + 1].tag in (Tag.WARNING, Tag.SKIP):
            figures.append(Figure(Measure.WARNINGS if words[at + 1].tag is Tag.WARNING else Measure.SKIPPED, 0))
        if at <= skip or token.tag not in (Tag.NUMBER, Tag.RATIO) or token.value % 1:
            continue
        value, whole = map(int, token.text.split("/")) if token.tag is Tag.RATIO else (int(token.value), 0)
        for ahead in range(at + 2, min(at + 5, len(words))):  # "498 of 499", "3 out of the 40"
            if words[ahead].tag is Tag.NUMBER and all(each.text in ("of", "out", "the") for each in words[at + 1 : ahead]):
                whole, skip = int(words[ahead].value), ahead
                break
        measure = _measure(words, max(at, skip))
        if whole and measure in (Measure.TOTAL, None):
            measure = Measure.PASSED
        if measure and not (at + 2 < len(words) and words[at + 1].text == "of" and skip < at and not token.text.isdigit()):
            rough = token.text.endswith("+") or (at > 0 and words[at - 1].tag is Tag.ROUGHLY)
            figures.append(Figure(measure, value, rough))
            figures += [Figure(Measure.TOTAL, whole)] if whole and measure is not Measure.GROUPS else []
    return figures


def _measure(words: Tokens, at: int) -> Measure | None:
    """What the number at `at` counts, judged by the words that follow it."""
    counts_tests = at + 1 == len(words) and (at == 0 or words[at - 1].tag in (Tag.ALL, Tag.CHECK))
    for offset, token in enumerate(words[at + 1 :], at + 1):
        tag = token.tag
        if tag in (Tag.NUMBER, Tag.RATIO) or (tag in (Tag.PLACE, Tag.WITH) and not counts_tests and token.text != "of"):
            break
        if tag is Tag.GROUP or "suite" in token.text:
            if offset + 1 < len(words) and words[offset + 1].text in ("tests", "test"):
                continue
            if not any(each.tag is Tag.PLACE for each in words[at:offset]):
                return Measure.GROUPS
        elif tag in COUNTED:
            return {Tag.PROBLEM: Measure.FAILED, Tag.WARNING: Measure.WARNINGS, Tag.SKIP: Measure.SKIPPED}[tag]
        elif tag in OUTCOMES and _is_outcome(words, offset):
            if not counts_tests and words[offset - 1].tag is Tag.WORD and words[offset - 1].text != "examples":
                break  # "On Python 3 everything passes", "5 seconds".
            negated = any(each.tag is Tag.NOT for each in words[at:offset])
            return Measure.FAILED if (tag is Tag.BAD) != negated else Measure.PASSED
        counts_tests |= tag in (Tag.CHECK, Tag.RUN) or token.text in ("examples", "total", "in total")
    if at and words[at - 1].tag is Tag.WORD and not counts_tests:
        return None
    return Measure.TOTAL if counts_tests else None
