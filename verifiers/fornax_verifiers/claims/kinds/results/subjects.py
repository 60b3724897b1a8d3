"""Reads a noun phrase as the checks that it names."""

from __future__ import annotations

from itertools import pairwise

from fornax_verifiers.claims.kinds.git.words import VERSION
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens, has, has_any, says
from fornax_verifiers.model.claim import Extent, Subject
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test

NAMES = frozenset({Tag.CODE, Tag.PATH, Tag.TEST_NAME})
HEADS = frozenset({Tag.CHECK, Tag.TOOL, Tag.COMMAND, Tag.TEST_NAME})
MAY_HEAD = HEADS | {Tag.PATH, Tag.GROUP}
MODIFIERS = HEADS | NAMES | {Tag.WORD, Tag.ADVERB, Tag.RUN, Tag.GROUP, Tag.WHOLE, Tag.QUOTE}
LINKS = frozenset({Tag.BE, Tag.ADVERB, Tag.NOT, Tag.REPORTS, Tag.ALL, Tag.WITH})  # Between a subject and its outcome.
TRAILING = frozenset({Tag.NUMBER, Tag.RATIO, Tag.PERCENT, Tag.ALL, Tag.ADVERB, Tag.WHOLE})
# After one of these, a check is the verb's object and not a subject: "added tests", "covers the build".
VERBS = frozenset(
    "added add adds wrote write fixed fixes updated update created removed covers cover covered uses use expects"
    " asserts verifies needs includes include contains get makes caused causes broke".split()
)
ADJECTIVES = frozenset({"added", "updated", "fixed", "removed", "created"})
OCCASIONS = frozenset(
    "baseline final local last latest second repo repository project quality commit pre-push aggregate".split()
)
CI_NOUNS = frozenset({"jobs", "job", "workflow", "workflows", "matrix", "actions"})
GENERAL_NOUNS = frozenset({"check", "gate", "hook", "hooks", "cycle", "run", "rerun", "re-run", "pipeline", "baseline"})
STANDING_IN = CI_NOUNS | GENERAL_NOUNS | {"selection", "pr", "examples", "assertions", "runs"}
PROPS = frozenset("fixtures helpers mocks utils utilities names docs changes settings options arguments flags".split())
PARTS = frozenset("service directory folder workspace frontend backend web api ui server client".split())
# These say that the project builds, not which part of it.
THE_PROJECT = frozenset(
    "code codebase app application workspace repo solution library extension tree branch change changes fix baseline"
    " source gem package".split()
)
BUILDABLE = THE_PROJECT | frozenset("backend frontend server client site docs cli ui image bundle it both all".split())


def read_subject(tokens: Tokens) -> Subject | None:
    """None if the phrase is about something else."""
    if not has_any(tokens, MAY_HEAD) and not says(tokens, STANDING_IN):
        return None
    # What follows the noun qualifies it: "the tests in `api`".
    after_head = (
        at for at, token in enumerate(tokens) if token.tag in (Tag.PLACE, Tag.WITH) and _has_head(tokens[:at])
    )
    end = next(after_head, len(tokens))
    core = _without_introduction(tokens[:end])
    while core and (
        core[-1].tag in TRAILING or VERSION.fullmatch(core[-1].text) or (core[-1].text == "pass" and _has_head(core))
    ):
        core = core[:-1]
    if not core or len(core) > 9:
        return None
    heads = [token for token in core if is_head(token)]
    subject = _with_heads(core, heads) if heads else _without_heads(core)
    if subject is None:
        return None
    places = tuple(token.text for token in tokens[end:] if token.tag is Tag.WORD)
    return with_names(subject._replace(words=subject.words + places), tokens[end:])


def unknown_check(tokens: Tokens) -> Subject | None:
    """A short noun phrase that we do not know, but that the evidence may: "the dependency audit"."""
    words = tuple(token.text for token in tokens if token.tag in (Tag.WORD, Tag.CODE, Tag.PATH))
    allowed = MODIFIERS | {Tag.THE, Tag.ALL, Tag.NUMBER}
    if not words or len(words) > 3 or not all(token.tag in allowed for token in tokens) or not VERBS.isdisjoint(words):
        return None
    return Subject(words=words)


def what_builds(before: Tokens, verb: Token, after: Tokens) -> Subject | None:
    """A thing that "compiles" or "builds" is code, unless it builds something, and so is being described."""
    sure = has(after[:1], Tag.FINE, Tag.NO, Tag.GOOD)
    ends = not after or has(after[:1], Tag.ADVERB, Tag.WITH) or after[0].text in ("on", "under", "after")
    ends |= bool(after) and after[0].text == "into" and has(before, Tag.THE)
    progressive = verb.text == "compiling" and has(before, Tag.THE)
    if not (sure or (ends and (progressive or not verb.text.endswith(("ing", "built", "ed"))))):
        return None
    known = not before or before[-1].text in BUILDABLE or has(before[-1:], *NAMES, *HEADS, Tag.GROUP)
    if len(before) > 9 or not (known or sure or (verb.text != "builds" and len(before) < 5)):
        return None
    words = tuple(token.text for token in before if token.tag is Tag.WORD and token.text not in THE_PROJECT)
    purpose = Purpose.TYPES if any(token.purpose is Purpose.TYPES for token in before) else verb.purpose
    return with_names(Subject(purpose, words=words, extent=extent_of(before)), before)


def widened(subject: Subject, words: Tokens) -> Subject:
    """Adds what the rest of the phrase says of the subject: "tests all pass", "tests pass in `api`"."""
    plain = [token for token in words if token.tag is not Tag.THE]
    for at, (preposition, noun) in enumerate(pairwise(plain)):
        if preposition.text not in ("in", "on", "for", "under", "inside", "within", "about", "with"):
            continue
        if noun.purpose is Purpose.CI and not subject.command and preposition.text != "with":
            return Subject(Purpose.CI)
        of_a_part = any(token.tag is Tag.GROUP or token.text in PARTS for token in plain[at + 1 : at + 3])
        if noun.tag is Tag.WORD and of_a_part and preposition.text != "with" and noun.text not in subject.words:
            subject = subject._replace(words=(*subject.words, noun.text))
        elif preposition.text == "with":
            subject = with_names(subject, [noun] if noun.text.startswith("-") else [])
        elif preposition.text != "on" or subject.purpose in (Purpose.LINT, Purpose.TYPES, Purpose.FORMAT):
            subject = with_names(subject, [noun])
    return subject._replace(extent=max(subject.extent, extent_of(words)))


def with_names(subject: Subject, tokens: Tokens) -> Subject:
    names = [token.text for token in tokens if token.tag in NAMES]
    return subject._replace(names=tuple(dict.fromkeys([*subject.names, *names]))) if names else subject


def extent_of(tokens: Tokens) -> Extent:
    if has(tokens, Tag.WHOLE):
        return Extent.WHOLE
    everything = any((token.tag is Tag.ALL and token.text != "both") or token.text == "everything" for token in tokens)
    return Extent.ALL if everything else Extent.SOME


def is_head(token: Token) -> bool:
    return token.tag in HEADS or (token.tag is Tag.PATH and is_test(token.text))


def _has_head(tokens: Tokens) -> bool:
    return any(map(is_head, tokens))


def _without_introduction(tokens: Tokens) -> Tokens:
    """In "inside the container the suite", the noun phrase starts at the last article."""
    for at in range(len(tokens) - 1, -1, -1):
        token, previous = tokens[at], tokens[at - 1] if at else None
        if token.text in VERBS:
            describes = (
                token.text in ADJECTIVES and previous and previous.tag in (Tag.THE, Tag.ALL, Tag.NUMBER, Tag.WORD)
            )
            if not describes:
                return []
        elif token.tag in (Tag.THE, Tag.BE, Tag.REPORTS, Tag.WITH) and not (token.text == "'s" and at):
            return tokens if previous and previous.text in ("all", "of", "both") else tokens[at:]
    return tokens


def _without_heads(core: Tokens) -> Subject | None:
    """Some nouns stand for checks without naming one: "both packages", "all jobs", "the final check"."""
    last, extent = core[-1], extent_of(core)
    if last.tag is Tag.GROUP and has(core, Tag.CODE):
        return with_names(Subject(Purpose.TESTS), core)
    whole_group = last.tag is Tag.GROUP and extent and not last.text.startswith("file")
    if whole_group or last.text in ("packages", "crates", "binaries", "selection"):
        return Subject(Purpose.TESTS, extent=extent)
    if has(core[-2:], Tag.WORD) and any(token.text == "pr" for token in core[-2:]):
        return Subject(Purpose.CI)  # "The PR is green".
    if last.text in ("examples", "assertions", "run") and len(core) == 2 and core[0].tag is Tag.NUMBER:
        return Subject(Purpose.TESTS)  # As RSpec, minitest and Maven count them.
    if last.text in ("run", "runs") and says(core[-2:], ("e2e", "integration", "unit")):
        return Subject(Purpose.TESTS, words=(core[-2].text,))
    if last.text in CI_NOUNS and (extent or has(core, Tag.NUMBER)):
        return Subject(Purpose.CI, extent=extent)
    plain = all(token.tag is not Tag.WORD or token.text in OCCASIONS for token in core)
    return (
        Subject(extent=extent)
        if last.text in GENERAL_NOUNS and (plain or extent) and not has_any(core, NAMES)
        else None
    )


def _with_heads(core: Tokens, heads: Tokens) -> Subject | None:
    last = core[-1]
    follows_head = last.tag in (Tag.RUN, Tag.GROUP) or last.text in (
        "wrapper",
        "runner",
        "profile",
        "path",
        "case",
        "scenario",
    )
    follows_head |= (
        last.tag is Tag.WORD and last.text.endswith("s") and last.text not in PROPS and has_any(core[-2:], HEADS)
    )
    if not (is_head(last) or follows_head or (last.tag in NAMES and len(heads) == 1)):
        return None
    # "Edge cases", "the return type" and "manual testing" name no check.
    doubtful = last.text in ("cases", "type", "testing") and len(heads) == 1 and not has(core, Tag.NUMBER)
    if doubtful and any(token.tag not in (Tag.ADVERB, Tag.CHECK) and token.text != "new" for token in core):
        return None
    command = next((token for token in heads if token.tag is Tag.COMMAND), None)
    if command and (command is heads[-1] or command.purpose):
        return Subject(command.purpose, command=command.text)
    purpose = _purpose(heads)
    # "The eslint tests" are tests.
    tools = [
        token.text
        for token in heads
        if token.tag is Tag.TOOL and (token.purpose is purpose or purpose is not Purpose.TESTS)
    ]
    described = core[:-1] if follows_head else core
    words = [token.text for token in described if token.tag in (Tag.WORD, Tag.BAD) and token.text != "out"]
    words += [token.text for token in heads[:-1] if token.text in ("typescript", "ts") and purpose is not Purpose.TYPES]
    return with_names(Subject(purpose, "".join(tools[:1]), words=tuple(words), extent=extent_of(core)), core)


def _purpose(heads: Tokens) -> Purpose | None:
    given = [Purpose.TESTS if token.tag in (Tag.TEST_NAME, Tag.PATH) else token.purpose for token in heads]
    known = [purpose for purpose in given if purpose]
    if known == [Purpose.TYPES, Purpose.BUILD] and heads[-1].text != "build":
        return Purpose.TYPES  # "TypeScript compilation".
    return Purpose.CI if Purpose.CI in known else known[-1] if known else None


def from_last_opener(tokens: Tokens) -> Tokens:
    """The words of the innermost statement: of "I confirmed that the tests", only "the tests"."""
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
    described += [Token(Tag.WORD, "failing", token.start, token.end) for token in rest if token.tag is Tag.BAD]
    return [*earlier[-5:-1], *described, earlier[-1]]
