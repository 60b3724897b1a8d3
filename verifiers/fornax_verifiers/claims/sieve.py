"""A quick look at a sentence's words. Most hold nothing that any reader looks for, and need not be read."""

from __future__ import annotations

import re
from collections.abc import Iterable

from fornax_verifiers.claims.kinds import causes, commands, diffstat, files, quotes
from fornax_verifiers.claims.kinds.git import acts, minor_acts, states
from fornax_verifiers.claims.kinds.git import words as git_words
from fornax_verifiers.claims.kinds.results import implied_outcome
from fornax_verifiers.claims.kinds.results.subjects import CI_NOUNS, GENERAL_NOUNS
from fornax_verifiers.claims.lexicon import ENTRIES
from fornax_verifiers.claims.text.code_spans import BARE_FILES, SUFFIXES, classify_code
from fornax_verifiers.claims.text.tags import Tag

# A plan or a condition, with no clause or aside of another mood.
ANNOUNCEMENT = re.compile(
    r"\W*+(?:(?:Now|Next|First),? )?+(?:[Ll]et me|[Ll]et.s|I.ll|I need to|If|Once|Want me to|(?<=Now )(?:add|update)) "
    r"(?!.*(?:because|since))[^—;(]*+$"
)
MARK = re.compile(r'[✅✓✔☑🟢❌✗✘✕✖🔴"“]')
FIGURE = re.compile(r"[0-9](?<![\w.#-].)[0-9]*+(?:[.,/][0-9]|%|(?<=[0-9][0-9])(?![\w-])| /)")
HASH = re.compile(r"`[0-9a-f]{7}")
# Bytes split several times faster than text. This keeps the letters, in lower case, and blanks out all else.
LETTERS = bytes(ord(each.lower() if each.isascii() and each.isalpha() else " ") for each in map(chr, range(256)))
# These stand among the partners for any code span, number, label's colon or name of a test.
CODE, DIGIT, COLON, NAME = b"`", b"0", b":", b"_"

Words = frozenset[bytes]


def _split(phrase: str) -> list[bytes]:
    return phrase.encode(errors="replace").translate(LETTERS).split()


def _words(*groups: Iterable[str]) -> Words:
    """The longest word of a phrase stands for it, since its others are mostly "to" and "is"."""
    return frozenset(max(words, key=len) for group in groups for words in map(_split, group) if words)


def _tagged(*tags: Tag) -> list[str]:
    return [phrase for phrase, (tag, _) in ENTRIES.items() if tag in tags]


def _by_longest_word(phrases: Iterable[str]) -> dict[bytes, list[Words]]:
    index: dict[bytes, list[Words]] = {}
    for words in map(_split, phrases):
        index.setdefault(max(words, key=len), []).append(frozenset(words))
    return index


# Phrases that may make a claim wherever all their words are.
ALONE = _by_longest_word(
    [
        *_tagged(Tag.GOOD, Tag.BAD, Tag.DOES, Tag.TOOL),
        *acts.VERBS, *states.DIRTY, *minor_acts.VERBS, *quotes.MISHAPS, *diffstat.CUES, *BARE_FILES,
        *causes.OLD, *causes.PREDATING, *causes.UNRELATED, *causes.FLAKY,
        *"clean cleanly failure failures regressions published deployed cannot can't couldn't".split(),
    ]
)  # fmt: skip
TESTS = _words(["test", "tests"])
CHECKS = _words(_tagged(Tag.CHECK), GENERAL_NOUNS, CI_NOUNS)
COUNTS = _words("no none without zero one two three four five six seven eight nine ten".split()) | {DIGIT}
# Words that claim something only beside one of their partners.
PAIRS = (
    (_words(implied_outcome.FINDING, implied_outcome.MENDED, commands.CUES, ["compile"]), CHECKS | {CODE}),
    (_words(["check"]), _words(["types"])),
    (_words(commands.DEEDS), _words(commands.DONE, ["failed"])),
    (_words(["fixed"]), _words(["it"])),
    (TESTS, _words(["i", "we", "added", "ran"]) | {NAME}),  # What a later "it passes" is about.
    (_words(_tagged(Tag.FINE)), CHECKS | {CODE} | _words("it they all both packages".split(), commands.DEEDS)),
    (_words(_tagged(Tag.PROBLEM, Tag.WARNING)), CHECKS | COUNTS | _words(causes.STARTS - {"also", "before"})),
    (_words(causes.CUES), _words(["not", "t"]) | {CODE}),
    (_words(acts.NOUNS), _words(acts.PREDICATES - {"has"}, ["now", "not", "nothing", "t"]) | {COLON}),
    (_words(minor_acts.NOUNS), _words((verb for _, verb in minor_acts.ACTS), minor_acts.POPPING)),
    (_words(git_words.REMOTES, git_words.TRUNKS, ["branch", "commit", "commits"]), _words(states.LEVEL, ["ahead"])),
    (_words(git_words.REMOTES, git_words.TRUNKS), _words(["on"])),
    (_words(quotes.RECORDS), _words(quotes.TELLING, ["according"]) | {CODE}),
    (_words(quotes.SAYING), frozenset({CODE})),
    (_words(["opened", "open", "running"]), frozenset({CODE, DIGIT})),
)
PARTNERS: dict[bytes, Words] = {}
for _first, _partners in PAIRS:
    PARTNERS |= {word: PARTNERS[word] | _partners if word in PARTNERS else _partners for word in _first}
FIRST = frozenset({*ALONE, *PARTNERS})
OF_FILES = _words(files.CHANGING, files.TOUCHING, files.UNTOUCHED, files.WORK, ["now", "new", "made", "place", "gains"])
FILES = _words(SUFFIXES)
MARKS = (
    (CODE, re.compile("`").search),
    (COLON, re.compile(r":\W*+(?:\S++\W*+(?:$|[,;|])|http)").search),
    (NAME, re.compile(r"test_|Test|::").search),
    (DIGIT, re.compile(r"\d").search),
)


def _has_telling_code(sentence: str) -> bool:
    """A hash, a command, or enough words to be a message."""
    spans = sentence.split("`")[1::2]
    return bool(HASH.search(sentence)) or any(
        " " in span and (span.count(" ") > 2 or ": " in span or classify_code(span)[0] is not Tag.CODE)
        for span in spans
    )


def may_claim(sentence: str, *, opens_a_line: bool = True) -> bool:
    """A path at the start of a line or in a list needs no verb to be a claim."""
    if ANNOUNCEMENT.match(sentence):
        return False
    if ('"' in sentence or not sentence.isascii()) and MARK.search(sentence):
        return True
    if FIGURE.search(sentence) or ("`" in sentence and _has_telling_code(sentence)):
        return True
    words = set(_split(sentence))
    names_a_file = "." in sentence.rstrip(".") and (not FILES.isdisjoint(words) or "`." in sentence)
    if (names_a_file or "/etc/" in sentence) and (opens_a_line or "ed " in sentence or not OF_FILES.isdisjoint(words)):
        return True
    if len(words) < 8 and not TESTS.isdisjoint(words):
        return True
    cues = FIRST.intersection(words)
    for cue in cues:
        for phrase in ALONE.get(cue, ()):
            if phrase <= words:
                return True
    for cue in cues:
        partners = PARTNERS.get(cue, ())
        if not words.isdisjoint(partners) or any(mark in partners and sign(sentence) for mark, sign in MARKS):
            return True
    return False
