"""A sentence to tokens, each with its place in the text and the features that patterns ask for."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import accumulate, compress, count, pairwise

from fornax_verifiers.claims.lexicon import FIRST_UNSPACED, Lexeme, lexicon
from fornax_verifiers.claims.text.code_spans import (
    BARE_FILES,
    HASH,
    TEST_NAME,
    bare_path,
    check_in,
    command_purpose,
    is_command,
    is_path,
)
from fornax_verifiers.paths import is_test
from fornax_verifiers.shell.tools import TASK_RUNNERS, TOOLS

RATIO = r"\d{1,7} ?/ ?\d{1,7}"
NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,6})?[%+]?"
# It has one group, so that a sentence's tokens come as plain strings. `_whole` tells from each what it is.
TOKEN = re.compile(
    r" ?+([A-Za-z]++(?=[ ,)*])|,|[A-Za-z]++(?=[.:](?!\S))"  # Most tokens, which the rest would find more slowly.
    r"|`[^`]{1,400}`"
    r"|\[[^\[\]\n]{1,200}\]\([^()\s]{1,500}\)"
    r'|["“][^"“”\n]{1,400}["”]'
    # These are passed over: what is struck out, colours, "(1)", tags, and growth, which is no count of a run.
    r"|~~[^~\n]{1,400}~~|\x1b\[[\d;]{0,30}m|\((?:(?<=[,:;] \()|(?<= and \())\d\)(?= )"
    r"|</?(?:b|i|em|strong|code|br|span|p|li|td|summary|details) ?/?>"
    r"|\(\+\d{1,6}(?: [a-z]+){0,3}\)|\+(?<=[,(] \+)\d{1,6}(?: new| tests?| total)+"
    r"|[;:|()\[\]—–→+&·•≈…✅✓✔☑🟢❌✗✘✕✖🔴。，、：；（）！？¿]"
    r"|https?://[^\s)*>]{0,500}[^\s)*>.,;:!]"
    rf"|(?=\d)(?:{RATIO}(?![^\W_]|/)|{NUMBER}(?!\w|[./-]\w))"
    r"|['’](?<=\w.)(?:s|ve|ll|m|re|d|t)\b"
    r"|(?:\.{0,2}/|~/|[.@#]|--?(?=[a-zA-Z]))?\w++(?:(?:[-./@]|::?|/\.|%(?=[^\0-~]))\w++)*+/?+"  # Joined words.
    r"|--|->|=>|[.!?]++(?![\w/])|[=/~]|-(?<=\s-)(?=\s))"
)
FIGURE = re.compile(rf"(?P<RATIO>{RATIO})|{NUMBER}")
SUMMARY_IN_CODE = re.compile(
    r"\d{1,6}(?:$|/\d+$| (?:pass|fail|issue|error|test|problem))|(?:ok|OK|PASS|PASSED|FAIL|FAILED|SUCCESS)$"
)
SCRIPTS = re.compile(r"([!-~]+)|[^!-~]+")
NEGATIONS = ("'t", "’t")
PASSED_OVER = ("~~", "\x1b", "(", "+", "<")
SLASH = re.compile("(/)")
MARKS = dict(zip("[]。，、：；（）！？¿", "().,,:;()!??", strict=True))
PRODUCTS = frozenset("node.js next.js vue.js react.js three.js d3.js chart.js express.js nuxt.js".split())
BARE_STARTS = (TASK_RUNNERS.keys() | {name.split()[0] for name in TOOLS if " " in name}) - {"next", "just", "task"}
# These programs are English words too, and so start a bare command only where a statement starts.
PLAIN_ENGLISH = frozenset({"make", "go", "mix", "swift"})
CHECKS = frozenset({"CHECK", "TOOL"})
MOST_SEEN = 16384

Span = tuple[int, int]


class Token:
    """A lexeme in its place."""

    __slots__ = ("end", "features", "lexeme", "start", "text")

    def __init__(self, span: Span, lexeme: Lexeme) -> None:
        self.start, self.end = span
        self.text, self.features, self.lexeme = lexeme.text, lexeme.features, lexeme

    def moved(self, start: int, end: int) -> Token:
        return Token((start, end), self.lexeme)


Tokens = list[Token]
Parts = tuple[list[Lexeme], list[Span]]  # Of one match, from whose start their spans are counted.


class _Seen(dict[str, Lexeme | None]):
    """Every token passes through here, and an `lru_cache` would reorder itself for each."""

    def __missing__(self, raw: str) -> Lexeme | None:
        if len(self) > MOST_SEEN:
            self.clear()
        self[raw] = lexeme = _whole(raw)
        return lexeme


_seen = _Seen()


class Scan:
    """A sentence's lexemes. Most sentences claim nothing, so where each stands is worked out only when asked."""

    __slots__ = ("_changes", "_found", "_spans", "_start", "lexemes", "text")

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, self._start, self._found = text, start, TOKEN.findall(text, start, end)
        self._spans: list[Span] = []
        self._changes: list[tuple[int, int, list[Span] | None]] = []  # Where lexemes and matches differ.
        self.lexemes: list[Lexeme] = list(map(_seen.__getitem__, self._found))  # type: ignore[arg-type]
        if not all(self.lexemes):
            self._take_apart()

    def spans(self) -> list[Span]:
        if not (spans := self._spans):
            text, last = self.text, self._start
            for raw in self._found:
                spans.append((first := text.find(raw, last), last := first + len(raw)))
            for at, end, parts in self._changes:
                first, last = spans[at][0], spans[end - 1][1]
                spans[at:end] = [(first, last)] if parts is None else [(first + a, first + b) for a, b in parts]
        return spans

    def tokens(self) -> Tokens:
        return list(map(Token, self.spans(), self.lexemes))

    def replace(self, tokens: Tokens) -> None:
        self._spans, self.lexemes = [(each.start, each.end) for each in tokens], [each.lexeme for each in tokens]

    def join(self, at: int, end: int, lexeme: Lexeme) -> None:
        self.lexemes[at:end] = [lexeme]
        self._changes.append((at, end, None))

    def _take_apart(self) -> None:
        """Fills in for the matches that are more than one token, or none."""
        lexemes, found = self.lexemes, self._found
        for number in [number for number, lexeme in enumerate(lexemes) if not lexeme]:
            at, raw = number + len(lexemes) - len(found), found[number]
            if raw in NEGATIONS and at:  # The "n" of "didn't" goes with the "t".
                lexemes[at - 1] = _word(lexemes[at - 1].text[:-1] or "not")
            lexemes[at : at + 1], spans = _parts(raw)
            self._changes.append((at, at + 1, spans))


def read_tokens(text: str, start: int, end: int) -> Tokens:
    return scan_sentence(text, start, end).tokens()


def scan_sentence(text: str, start: int, end: int) -> Scan:
    """Makes one token of "no longer" and of "npm run build"."""
    scan = Scan(text, start, end)
    places, before = [], lexicon().edge
    for at, lexeme in enumerate(scan.lexemes, -1):
        if lexeme.text in before.phrases or before.text in BARE_STARTS:
            places.append(at)
        before = lexeme
    if places:
        for at, last, lexeme in reversed(_phrases(scan.lexemes, places)):
            scan.join(at, last, lexeme)
    return scan


def _whole(raw: str) -> Lexeme | None:
    """Of a match that is just one token."""
    if raw.isascii() and raw.isalpha():
        return _word(raw if raw in BARE_FILES else raw.lower())
    first = raw[0]
    if first in ".!?" and not raw.strip(".!?"):
        return _word("?" if "?" in raw else first)
    if len(raw) == 1 and not raw.isalnum():
        return _word(raw)
    if first in "`[":
        inner = _inside(raw)
        is_prose = (first == "[" and not is_path(inner.strip("`"))) or SUMMARY_IN_CODE.match(inner)
        return _code(code) if not is_prose and (code := inner.strip("` \n\t")) else None
    if first in '"“':
        return _other(raw[1:-1], "QUOTE")
    if first in "'’":
        return None if raw in NEGATIONS else _word("'" + raw[1:])
    if raw.startswith(("http://", "https://")):
        return _other(raw, "LINK")
    if first.isdigit() and (figure := FIGURE.fullmatch(raw)):
        return _other(raw, figure.lastgroup or ("PERCENT" if raw[-1] == "%" else "NUMBER"))
    return None if raw.startswith(PASSED_OVER) or _is_unspaced(raw) or _lists_checks(raw) else _word(raw)


@lru_cache(maxsize=1024)
def _parts(raw: str) -> Parts:
    """Of any other match."""
    if raw[0] in "`[":
        inner = Scan(raw, 1, 1 + len(_inside(raw)))
        if (spans := inner.spans()) and raw[0] == "[":  # No span may end within the link.
            spans[0] = 0, spans[0][1]
            spans[-1] = spans[-1][0], len(raw)
        return inner.lexemes, spans
    if raw in NEGATIONS:
        return [_word("not")], [(0, len(raw))]
    if raw.startswith(PASSED_OVER):
        return [], []
    return _by_script(raw) if _is_unspaced(raw) else _words(SLASH.split(raw.lower()))


def _inside(raw: str) -> str:
    """The text of a code span, or the label of a link."""
    return raw[1:-1] if raw[0] == "`" else raw[1 : raw.index("]")]


@lru_cache(maxsize=16384)
def _word(raw: str) -> Lexeme:
    """A word with inner punctuation may be a path, a test's name, a hash or a task."""
    word, known = MARKS.get(raw) or raw.lower(), lexicon()
    if (bare := word.strip("_")) in known.classes or (word[0] == "_" == word[-1] and bare):
        word = bare  # Underscores are emphasis.
    elif not raw.isalpha() or raw in BARE_FILES:
        if ("." in raw or raw in BARE_FILES) and word not in PRODUCTS and is_path(raw):
            return _path(raw)
        if "test" in word and TEST_NAME.fullmatch(raw):
            return _other(raw, "TEST_NAME", "TESTS")
        if HASH.fullmatch(raw):
            return _other(raw, "HASH")
        if ":" in word and "CHECK" in known.classes.get(word.partition(":")[0], ()):
            return _code(raw)
    features = known.classes.get(word, ("PLAIN",))
    return known.lexeme(word, (word, *features) if word in known.grammar.literals else tuple(features))


def _code(raw: str) -> Lexeme:
    first, _, rest = raw.partition(" ")
    classes = lexicon().classes.get(first.partition(":")[0].lower(), set())
    names_a_check = not CHECKS.isdisjoint(classes)
    if names_a_check and raw.lower() == first and ":" not in first:
        return _other(raw, "MARKED", *classes)
    if is_command(raw):
        return _command(raw, "MARKED")
    if names_a_check and (rest.startswith("-") or (not rest and first[-1] != ":")):
        return _other(first.lower(), "MARKED", "TOOL", *classes - CHECKS)  # `clippy -D warnings`, `test:e2e`.
    if HASH.fullmatch(first):
        return _other(first, "MARKED", "HASH")  # A commit's subject may follow its hash.
    if not rest and "::" not in raw and is_path(raw):
        return _path(raw, "MARKED")
    is_a_test = not rest and "test" in raw.lower() and TEST_NAME.fullmatch(raw)
    return _other(raw, "MARKED", *(("TEST_NAME", "TESTS") if is_a_test else ("CODE",)))


def _other(text: str, *features: str) -> Lexeme:
    return lexicon().lexeme(text, features)


def _path(raw: str, *features: str) -> Lexeme:
    path = bare_path(raw)
    return _other(path, "PATH", *features, *(("TEST_PATH", "TESTS") if is_test(path) else ()))


def _command(command: str, *features: str) -> Lexeme:
    purpose = command_purpose(command)
    return _other(command, "COMMAND", *features, *([purpose.name] if purpose else []))


def _lists_checks(raw: str) -> bool:
    """As "build/vet/lint" does."""
    return "/" in raw and all(CHECKS.intersection(lexicon().classes.get(name, ())) for name in raw.lower().split("/"))


def _words(words: list[str], start: int = 0) -> Parts:
    """That follow each other with nothing between."""
    return list(map(_word, words)), list(pairwise(accumulate(map(len, words), initial=start)))


def _is_unspaced(raw: str) -> bool:
    return not raw.isascii() and max(raw) >= FIRST_UNSPACED


def _by_script(raw: str) -> Parts:
    lexemes: list[Lexeme] = []
    spans: list[Span] = []
    for part in SCRIPTS.finditer(raw):
        scan = Scan(raw, *part.span()) if part[1] else None
        found = (scan.lexemes, scan.spans()) if scan else _words(_unspaced(part[0]), part.start())
        lexemes += found[0]
        spans += found[1]
    return lexemes, spans


def _unspaced(text: str) -> list[str]:
    """Takes the longest word that a pattern knows, and what lies between such words as one unknown word."""
    words: list[str] = []
    known, start = lexicon().unspaced_words, 0
    for at in compress(count(), map(known.__contains__, text)):
        for word in known[text[at]] if at >= start else ():
            if text.startswith(word, at):
                words += text[start:at], word
                start = at + len(word)
                break
    return list(filter(None, [*words, text[start:]]))


def _phrases(lexemes: list[Lexeme], places: list[int]) -> list[tuple[int, int, Lexeme]]:
    """Those that begin at these places, each with its start and end."""
    words = [lexeme.text for lexeme in lexemes]
    joined: list[tuple[int, int, Lexeme]] = []
    for at in places:
        if (joined and at < joined[-1][1]) or "MARKED" in lexemes[at].features:
            continue
        command = _bare_command(lexemes, words, at) if words[at] in BARE_STARTS else None
        for phrase in [command] if command else lexemes[at].phrases.get(words[at + 1], ()):
            if words[at : at + len(phrase)] == phrase:
                joined.append((at, at + len(phrase), (_command if command else _word)(" ".join(phrase))))
                break
    return joined


def _bare_command(lexemes: list[Lexeme], words: list[str], at: int) -> list[str] | None:
    """A check that is written without backticks: "npm run build", but not "the Go test suite"."""
    end = at + (3 if words[at + 1 : at + 2] == ["run"] else 2)
    if end > len(words) or words[end - 1] in ("tests", "checks", "specs", "builds", "all") or words[end - 1] < "a":
        return None
    opens = not at or not lexemes[at - 1].features.isdisjoint(("JOIN", "LABEL", "BE", "TICK"))
    if (words[at] in PLAIN_ENGLISH and not opens) or words[end : end + 1] in (["suite"], ["suites"], ["run"]):
        return None
    command = " ".join(words[at:end])
    return words[at:end] if (words[at] not in TOOLS or command in TOOLS) and check_in(command) else None
