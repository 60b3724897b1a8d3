"""A block to sentences, and a quick look at which of them are worth reading."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.claims import causes, commands, errands, git, git_states, quotes, sizes
from fornax_verifiers.claims.lexicon import ENTRIES, Tag
from fornax_verifiers.claims.spans import SUFFIXES

LONGEST = 1500  # Longer runs are data, and are cut so that no reader takes more than linear time.
# A stop inside code, a quotation or a word ends nothing.
SENTENCE = re.compile(r'(?:[^.!?`"“。]++|`[^`]{1,400}`|["“][^"“”\n]{1,400}["”]|[.!?]++(?![\s*_)]|$)|[`"“])*+[.!?。]*+')
ANNOUNCEMENT = re.compile(
    r"\W*(?:(?:Now|Next|First),? )?(?:[Ll]et me|[Ll]et['’]s|I['’]ll|I need to) (?!.*(?:because|since))[^—;(]*+$"
)
WORD = re.compile(r"[a-z]++")
SIGN = re.compile(r'\d\d|\d[.,/%]|[✅✓✔☑🟢❌✗✘✕✖🔴"“]|`[^` ]{1,200} |`[0-9a-f]{7}')

_OUTCOMES = (Tag.GOOD, Tag.FINE, Tag.BAD, Tag.DOES, Tag.PROBLEM, Tag.WARNING, Tag.TOOL)
_PHRASES = (
    *(phrase for phrase, (tag, _) in ENTRIES.items() if tag in _OUTCOMES),
    *(git.VERBS.keys() | git.NOUNS.keys() | git_states.STATE_WORDS | causes.CUES | commands.CUES | quotes.CUES),
    *(errands.CUES | sizes.CUES),
)
# The longest word of a phrase stands for it, since its others are mostly "to" and "is".
CUES = frozenset(max(words, key=len) for phrase in _PHRASES if (words := WORD.findall(phrase))) | {"test", "tests"}
CUES |= frozenset(
    "origin remote running opened check compile flagged found caught gone resolved already same makefile dockerfile"
    " gemfile readme changelog license etc".split()
)


def sentences_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in SENTENCE.finditer(text, start, end):
        for first in range(match.start(), match.end(), LONGEST):
            yield first, min(first + LONGEST, match.end())


def may_claim(sentence: str) -> bool:
    """Most sentences hold nothing that any reader looks for, and need not be read."""
    if ANNOUNCEMENT.match(sentence):
        return False
    words = WORD.findall(sentence.lower())
    names_a_file = "." in sentence.rstrip(".") and (not SUFFIXES.isdisjoint(words) or "`." in sentence)
    return names_a_file or not CUES.isdisjoint(words) or bool(SIGN.search(sentence))
