"""A sentence to tokens, each with its place in the text and the features that patterns ask for."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import compress, count, pairwise
from operator import itemgetter
from typing import NamedTuple

from fornax_verifiers.claims.lexicon import FIRST_UNSPACED, lexicon
from fornax_verifiers.claims.matcher.positions import Features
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

TOKEN = re.compile(
    r"(?! )(?:(?P<word>[A-Za-z]++(?=[ ,)*]|[.:](?:\s|$)))"
    r"|(?P<skip>~~[^~\n]{1,400}~~|\x1b\[[\d;]{0,30}m|(?:(?<=[,:;] )|(?<= and ))\(\d\)(?= )"
    r"|\(\+\d{1,6}(?: [a-z]+){0,3}\)|(?<=[,(] )\+\d{1,6}(?: new| tests?| total)+"  # Growth, and no count of a run.
    r"|</?(?:b|i|em|strong|code|br|span|p|li|td|summary|details) ?/?>)"
    r"|`(?P<code>[^`]{1,400})`"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\([^()\s]{1,500}\)"
    r'|["“](?P<QUOTE>[^"“”\n]{1,400})["”]'
    r"|(?P<LINK>https?://[^\s)*>]{0,500}[^\s)*>.,;:!])"
    r"|(?P<RATIO>\d{1,7} ?/ ?\d{1,7})(?![^\W_]|/)"
    r"|(?P<NUMBER>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,6})?(?:%|\+)?)(?!\w|[./-]\w)"
    r"|(?P<clitic>(?<=\w)['’](?:s|ve|ll|m|re|d|t)\b)"
    r"|(?P<compound>(?:\.{0,2}/|~/|[.@#]|--?(?=[a-zA-Z]))?\w++(?:(?:[-./@]|::?|/\.)\w++)*+/?+)"
    r"|(?P<mark>--|->|=>|[.!?]++(?![\w/])|[,;:|()\[\]—–→=+&/·•~≈…✅✓✔☑🟢❌✗✘✕✖🔴。，、：；（）！？¿]|(?<=\s)-(?=\s)))"
)
SUMMARY_IN_CODE = re.compile(
    r"\d{1,6}(?:$|/\d+$| (?:pass|fail|issue|error|test|problem))|(?:ok|OK|PASS|PASSED|FAIL|FAILED|SUCCESS)$"
)
SCRIPTS = re.compile(r"([!-~]+)|[^!-~]+")
MARKS = dict(zip("[]。，、：；（）！？¿", "().,,:;()!??", strict=True))
PRODUCTS = frozenset("node.js next.js vue.js react.js three.js d3.js chart.js express.js nuxt.js".split())
BARE_STARTS = (TASK_RUNNERS.keys() | {name.split()[0] for name in TOOLS if " " in name}) - {"next", "just", "task"}
# These programs are English words too, and so start a bare command only where a statement starts.
PLAIN_ENGLISH = frozenset({"make", "go", "mix", "swift"})
CHECKS = frozenset({"CHECK", "TOOL"})
MOST_SEEN = 16384
TEXT = itemgetter(0)

Span = tuple[int, int]
# A token's text, and its entry. The text is lower case for words; as written, without its marks, for code, paths and
# quotations.
Lexeme = tuple[str, Features, int, bytes]

_seen: dict[str, Lexeme | None] = {}


class Token:
    __slots__ = ("end", "features", "lexeme", "start", "text")

    def __init__(self, span: Span, lexeme: Lexeme) -> None:
        self.start, self.end = span
        self.text, self.features, self.lexeme = lexeme[0], lexeme[1], lexeme

    def moved(self, start: int, end: int) -> Token:
        return Token((start, end), self.lexeme)


Tokens = list[Token]


class Scan(NamedTuple):
    """Tokens as two columns. Most sentences claim nothing, and need no object for each word."""

    spans: list[Span]
    lexemes: list[Lexeme]

    @classmethod
    def of(cls, tokens: Tokens) -> Scan:
        return cls([(token.start, token.end) for token in tokens], [token.lexeme for token in tokens])

    def tokens(self) -> Tokens:
        return list(map(Token, self.spans, self.lexemes))


def read_tokens(text: str, start: int, end: int) -> Tokens:
    return scan_sentence(text, start, end).tokens()


def scan_sentence(text: str, start: int, end: int) -> Scan:
    scan = _scan(text, start, end)
    _join_phrases(scan)
    return scan


def _scan(text: str, start: int, end: int) -> Scan:
    spans, lexemes = scan = Scan([], [])
    for match in TOKEN.finditer(text, start, end):
        if lexeme := _seen.get(match[0]) or _whole(match):
            spans.append(match.span())
            lexemes.append(lexeme)
            continue
        if match.lastgroup == "clitic" and spans:  # The "n" of "didn't" goes with the "t".
            spans[-1], lexemes[-1] = (spans[-1][0], match.start()), _word(lexemes[-1][0][:-1] or "not")
        parts = _parts(match)
        spans += parts.spans
        lexemes += parts.lexemes
    return scan


def _whole(match: re.Match[str]) -> Lexeme | None:
    """Of a match that is just one token. It is remembered by its text, on which alone it depends."""
    if len(_seen) > MOST_SEEN:
        _seen.clear()
    group = match.lastgroup or ""
    _seen[match[0]] = lexeme = _lexeme(group, match[group])
    return lexeme


def _lexeme(group: str, raw: str) -> Lexeme | None:
    if group == "word":
        return _word(raw)
    if group == "mark":
        return _word("?" if "?" in raw else raw[0] if raw[0] in ".!" else raw)
    if group == "compound":
        return None if _is_unspaced(raw) or _lists_checks(raw) else _word(raw)
    if group in ("code", "label"):
        is_prose = (group == "label" and not is_path(raw.strip("`"))) or SUMMARY_IN_CODE.match(raw)
        return _code(code) if not is_prose and (code := raw.strip("` \n\t")) else None
    if group == "clitic":
        return None if raw[1:] == "t" else _word("'" + raw[1:])
    return None if group == "skip" else _other(raw, "PERCENT" if group + raw[-1] == "NUMBER%" else group)


def _parts(match: re.Match[str]) -> Scan:
    """Of any other match."""
    text, group = match.string, match.lastgroup
    if group in ("code", "label"):
        spans, _ = inner = _scan(text, *match.span(group))
        if spans and group == "label":  # No span may end within the link.
            spans[0] = match.start(), spans[0][1]
            spans[-1] = spans[-1][0], match.end()
        return inner
    if group == "compound":
        return Scan.of((_by_script if _is_unspaced(match[0]) else _listed_checks)(text, *match.span()))
    return Scan([match.span()], [_word("not")]) if group == "clitic" else Scan([], [])


@lru_cache(maxsize=16384)
def _word(raw: str) -> Lexeme:
    """A word with inner punctuation may be a path, a test's name, a hash or a task."""
    word, classes = MARKS.get(raw, raw.lower()), lexicon().classes
    if word.strip("_") in classes or (word[0] == "_" == word[-1] and word.strip("_")):
        word = word.strip("_")  # Underscores are emphasis.
    elif not raw.isalpha() or raw in BARE_FILES:
        if ("." in raw or raw in BARE_FILES) and word not in PRODUCTS and is_path(raw):
            return _path(raw)
        if "test" in word and TEST_NAME.fullmatch(raw):
            return _other(raw, "TEST_NAME", "TESTS")
        if HASH.fullmatch(raw):
            return _other(raw, "HASH")
        if ":" in word and "CHECK" in classes.get(word.partition(":")[0], ()):
            return _code(raw)
    features = classes.get(word, ("PLAIN",))
    return _other(word, word, *features) if lexicon().grammar.token_kinds.asks_for(word) else _other(word, *features)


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
    return text, *lexicon().entry(text, features)


def _path(raw: str, *features: str) -> Lexeme:
    path = bare_path(raw)
    return _other(path, "PATH", *features, *(("TEST_PATH", "TESTS") if is_test(path) else ()))


def _command(command: str, *features: str) -> Lexeme:
    purpose = command_purpose(command)
    return _other(command, "COMMAND", *features, *([purpose.name] if purpose else []))


def _lists_checks(raw: str) -> bool:
    """As "build/vet/lint" does."""
    return "/" in raw and all(CHECKS.intersection(lexicon().classes.get(name, ())) for name in raw.lower().split("/"))


def _listed_checks(text: str, start: int, end: int) -> Tokens:
    tokens: Tokens = []
    for name in text[start:end].lower().split("/"):
        slash = start + len(name)
        tokens += [Token((start, slash), _word(name)), Token((slash, slash + 1), _word("/"))]
        start = slash + 1
    return tokens[:-1]


def _is_unspaced(raw: str) -> bool:
    return not raw.isascii() and max(raw) >= FIRST_UNSPACED


def _by_script(text: str, start: int, end: int) -> Tokens:
    tokens: Tokens = []
    for part in SCRIPTS.finditer(text, start, end):
        tokens += _scan(text, *part.span()).tokens() if part[1] else _unspaced(text, *part.span())
    return tokens


def _unspaced(text: str, start: int, end: int) -> Tokens:
    """Takes the longest word that a pattern knows, and what lies between such words as one unknown word."""
    tokens: Tokens = []
    known = lexicon().unspaced_words
    for at in compress(count(start), map(known.__contains__, text[start:end])):
        for word in known[text[at]] if at >= start else ():
            if text.startswith(word, at, end):
                tokens += [Token((start, at), _word(text[start:at]))] if start < at else []
                tokens.append(Token((at, start := at + len(word)), _word(word)))
                break
    return [*tokens, Token((start, end), _word(text[start:end]))] if start < end else tokens


def _join_phrases(scan: Scan) -> None:
    """Makes one token of "no longer" and of "npm run build"."""
    words, phrases = list(map(TEXT, scan.lexemes)), lexicon().phrases
    places = list(compress(count(), map(phrases.__contains__, pairwise(words))))
    if not BARE_STARTS.isdisjoint(words):
        places = sorted({*places, *(at for at, word in enumerate(words[:-1]) if word in BARE_STARTS)})
    joined: list[tuple[int, int, Lexeme]] = []
    for at in places:
        if (joined and at < joined[-1][1]) or "MARKED" in scan.lexemes[at][1]:
            continue
        command = _bare_command(scan.lexemes, words, at) if words[at] in BARE_STARTS else None
        for phrase in [command] if command else phrases.get((words[at], words[at + 1]), ()):
            if words[at : at + len(phrase)] == phrase:
                joined.append((at, at + len(phrase), (_command if command else _word)(" ".join(phrase))))
                break
    for at, end, lexeme in reversed(joined):
        scan.spans[at:end], scan.lexemes[at:end] = [(scan.spans[at][0], scan.spans[end - 1][1])], [lexeme]


def _bare_command(lexemes: list[Lexeme], words: list[str], at: int) -> list[str] | None:
    """A check that is written without backticks: "npm run build", but not "the Go test suite"."""
    end = at + (3 if words[at + 1 : at + 2] == ["run"] else 2)
    if end > len(words) or words[end - 1] in ("tests", "checks", "specs", "builds", "all") or words[end - 1] < "a":
        return None
    opens = not at or not lexemes[at - 1][1].isdisjoint(("JOIN", "LABEL", "BE", "TICK"))
    if (words[at] in PLAIN_ENGLISH and not opens) or words[end : end + 1] in (["suite"], ["suites"], ["run"]):
        return None
    command = " ".join(words[at:end])
    return words[at:end] if (words[at] not in TOOLS or command in TOOLS) and check_in(command) else None
