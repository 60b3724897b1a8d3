"""The pattern files, and the features that they give each word."""

from __future__ import annotations

import re
from functools import cache, cached_property, lru_cache
from pkgutil import get_data

from fornax_verifiers.claims.matcher.grammar import Grammar
from fornax_verifiers.claims.matcher.positions import Features
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.tools import TOOLS

# Features; the needs of rules that they meet; and the kinds of token that they meet, as bits and as a row.
Entry = tuple[Features, int, int, bytes]
Phrases = dict[str, list[list[str]]]  # By their second word, the longest first.

# A file may use what those before it define, and of two equal matches the earlier one stands.
FILES = (
    *"words phrases mood result_parts results result_limits causes commands outside git files described quotes".split(),
    "headings",
    *(f"languages/{name}" for name in "chinese japanese korean spanish portuguese french german".split()),
)
PURPOSES = {purpose.name: purpose for purpose in Purpose}
OF_TOKENS = "ANY PLAIN MARKED NUMBER RATIO PERCENT CODE COMMAND PATH TEST_PATH TEST_NAME HASH QUOTE LINK TOOL"
# An edge stands before and after what is asserted. The first one also tells where the sentence stands.
OF_EDGES = (
    "EDGE FIRST ALONE ITEM ROW UNDER_PASSES UNDER_RUNS UNDER_RAN UNDER_CHANGES UNDER_REPORT UNDER_CREATED UNDER_DELETED"
    " UNDER_WORK UNDER_COMMITS UNDER_ERROR"
)
EVERYDAY_NAMES = frozenset({"cc", "ninja", "ava", "build"})  # These mean the tool only in a code span.
NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
        " seventeen eighteen nineteen twenty".split()
    )
}
FIRST_UNSPACED = "\u2e80"  # From here on, scripts put no space between a word and the next, or its ending.
NO_PHRASES: Phrases = {}


class Lexeme:
    """What a token is, wherever it stands."""

    __slots__ = ("features", "met", "needs", "phrases", "row", "text")

    def __init__(self, text: str, entry: Entry, phrases: Phrases = NO_PHRASES) -> None:
        self.text = text  # Lower case for words; as written, without its marks, for code, paths and quotations.
        self.features, self.needs, self.met, self.row = entry
        self.phrases = phrases  # Those that it can begin.


class Lexicon:
    def __init__(self) -> None:
        files = ((name, pattern_file(name)) for name in FILES)
        self.grammar = Grammar(files, [*OF_TOKENS.split(), *OF_EDGES.split(), *PURPOSES])
        self.classes = dict(self.grammar.classes)
        self.classes |= {word: {"NUMBER"} for word in NUMBER_WORDS}
        for name, tool in TOOLS.items():
            if " " not in name and name not in EVERYDAY_NAMES:
                self.classes.setdefault(name, {"TOOL", tool.purposes[0].name})
        self._phrases: dict[str, Phrases] = {}  # By their first word.
        for words in sorted((each.split() for each in self.classes if " " in each), key=len, reverse=True):
            self._phrases.setdefault(words[0], {}).setdefault(words[1], []).append(words)
        self.edge = self.edge_with()
        shapes = self.grammar.shapes.items()
        self._shapes = re.compile("".join(rf"(?:(?=(?:{shape})\Z)(?P<{name}>)|)" for name, shape in shapes))
        self._shape_groups = [(name, self._shapes.groupindex[name] - 1) for name, _ in shapes]
        self._shaped = lru_cache(maxsize=4096)(self._with_shapes)  # Most unknown words are alike.

    def lexeme(self, text: str, features: tuple[str, ...]) -> Lexeme:
        """With these features, and those that its shape gives it."""
        match = self._shapes.match(text)
        entry = self._shaped(features, match.groups() if match else ())
        return Lexeme(text, entry, self._phrases.get(text, NO_PHRASES))

    def edge_with(self, *features: str) -> Lexeme:
        return Lexeme("", self._entry("EDGE", *features))

    def _entry(self, *features: str) -> Entry:
        met = self.grammar.token_kinds.met_by(features)
        return frozenset(features), self.grammar.needs.met_by(features), met, self.grammar.token_kinds.as_row(met)

    def _with_shapes(self, features: tuple[str, ...], groups: tuple[str | None, ...]) -> Entry:
        return self._entry("ANY", *features, *[name for name, at in self._shape_groups if groups[at] is not None])

    @cached_property
    def unspaced_words(self) -> dict[str, list[str]]:
        """By their first character, the longest first."""
        words: dict[str, list[str]] = {}
        known = [word for word in (*self.classes, *self.grammar.literals) if word >= FIRST_UNSPACED]
        for word in sorted(known, key=len, reverse=True):
            words.setdefault(word[0], []).append(word)
        return words


@cache
def lexicon() -> Lexicon:
    """Built when the first message is read, which many commands never do."""
    return Lexicon()


def pattern_file(name: str) -> str:
    return (get_data("fornax_verifiers.claims", f"patterns/{name}.patterns") or b"").decode().replace("\r\n", "\n")
