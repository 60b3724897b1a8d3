"""A sentence to tokens, each with its place in the text and the features that patterns ask for."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.claims.lexicon import FIRST_UNSPACED, Entry, lexicon
from fornax_verifiers.claims.matcher.nodes import Features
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
    r"(?! )(?:(?P<words>[A-Za-z][A-Za-z ]*(?=[ ,)*]|[.:](?:\s|$)))"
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
LONGEST_UNSPACED = 6

Reading = tuple[str, Features, int]  # A token's text, and its entry.


class Token:
    __slots__ = ("end", "features", "met", "start", "text")

    def __init__(self, start: int, end: int, reading: Reading) -> None:
        self.start, self.end = start, end
        # Its text is lower case for words; as written, without its marks, for code, paths and quotations.
        self.text, self.features, self.met = reading

    def moved(self, start: int, end: int) -> Token:
        return Token(start, end, (self.text, self.features, self.met))


Tokens = list[Token]


def read_tokens(text: str, start: int, end: int) -> Tokens:
    return _join_phrases(_scan(text, start, end))


def edge(at: int, entry: Entry) -> Token:
    return Token(at, at, ("", *entry))


def _scan(text: str, start: int, end: int) -> Tokens:
    tokens: Tokens = []
    for match in TOKEN.finditer(text, start, end):
        first, last = match.span()
        group = match.lastgroup or ""
        raw = match[group]
        if group == "words":  # Most of any text, and so taken several at a time.
            for word in raw.split(" "):
                last = first + len(word)
                if word:
                    tokens.append(Token(first, last, _word(word)))
                first = last + 1
        elif group == "mark":
            tokens.append(Token(first, last, _word("?" if "?" in raw else raw[0] if raw[0] in ".!" else raw)))
        elif group == "compound":
            tokens += _compound(text, first, last)
        elif group in ("code", "label"):
            if (group == "label" and not is_path(raw.strip("`"))) or SUMMARY_IN_CODE.match(raw):
                if (inner := _scan(text, *match.span(group))) and group == "label":  # No span may end within the link.
                    inner[0].start, inner[-1].end = first, last
                tokens += inner
            elif code := raw.strip("` \n\t"):
                tokens.append(Token(first, last, _code(code)))
        elif group == "clitic":
            if raw[1:] == "t" and tokens:
                tokens[-1] = Token(tokens[-1].start, first, _word(tokens[-1].text[:-1] or "not"))
            tokens.append(Token(first, last, _word("not" if raw[1:] == "t" else "'" + raw[1:])))
        elif group != "skip":
            tokens.append(Token(first, last, _other(raw, "PERCENT" if group + raw[-1] == "NUMBER%" else group)))
    return tokens


@lru_cache(maxsize=16384)
def _word(raw: str) -> Reading:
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
    return _other(word, word, *classes.get(word, ("PLAIN",)))


@lru_cache(maxsize=2048)
def _code(raw: str) -> Reading:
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


def _other(text: str, *features: str) -> Reading:
    return text, *lexicon().entry(text, *features)


def _path(raw: str, *features: str) -> Reading:
    path = bare_path(raw)
    return _other(path, "PATH", *features, *(("TEST_PATH", "TESTS") if is_test(path) else ()))


def _command(command: str, *features: str) -> Reading:
    purpose = command_purpose(command)
    return _other(command, "COMMAND", *features, *([purpose.name] if purpose else []))


def _compound(text: str, start: int, end: int) -> Tokens:
    raw = text[start:end]
    if not raw.isascii() and max(raw) >= FIRST_UNSPACED:
        parts = SCRIPTS.finditer(text, start, end)
        return [token for part in parts for token in (_scan if part[1] else _unspaced)(text, *part.span())]
    names = raw.lower().split("/")
    if len(names) < 2 or any(CHECKS.isdisjoint(lexicon().classes.get(name, ())) for name in names):
        return [Token(start, end, _word(raw))]
    tokens: Tokens = []
    for name in names:  # "build/vet/lint"
        slash = start + len(name)
        tokens += [Token(start, slash, _word(name)), Token(slash, slash + 1, _word("/"))]
        start = slash + 1
    return tokens[:-1]


def _unspaced(text: str, start: int, end: int) -> Tokens:
    """Takes the longest word that a pattern knows, and what lies between such words as one unknown word."""
    tokens: Tokens = []
    known, at = lexicon().unspaced_words, start
    while at < end:
        last = next((last for last in range(min(end, at + LONGEST_UNSPACED), at, -1) if text[at:last] in known), 0)
        if last:
            tokens += [Token(a, b, _word(text[a:b])) for a, b in ((start, at), (at, last)) if a < b]
            start = last
        at = last or at + 1
    return [*tokens, Token(start, end, _word(text[start:end]))] if start < end else tokens


def _join_phrases(tokens: Tokens) -> Tokens:
    """Makes one token of "no longer" and of "npm run build"."""
    joined: Tokens = []
    words, phrases, resume = [token.text for token in tokens], lexicon().phrases, 0
    for at, word in enumerate(words):
        if (word not in phrases and word not in BARE_STARTS) or at < resume or "MARKED" in tokens[at].features:
            continue
        command = _bare_command(tokens, words, at) if word in BARE_STARTS else None
        for phrase in [command] if command else phrases.get(word, ()):
            if words[at : at + len(phrase)] == phrase:
                reading = (_command if command else _word)(" ".join(phrase))
                joined += [*tokens[resume:at], Token(tokens[at].start, tokens[at + len(phrase) - 1].end, reading)]
                resume = at + len(phrase)
                break
    return joined + tokens[resume:] if joined else tokens


def _bare_command(tokens: Tokens, words: list[str], at: int) -> list[str] | None:
    """A check that is written without backticks: "npm run build", but not "the Go test suite"."""
    end = at + (3 if words[at + 1 : at + 2] == ["run"] else 2)
    if end > len(words) or words[end - 1] in ("tests", "checks", "specs", "builds", "all") or words[end - 1] < "a":
        return None
    opens = not at or not tokens[at - 1].features.isdisjoint(("JOIN", "LABEL", "BE", "TICK"))
    if (words[at] in PLAIN_ENGLISH and not opens) or words[end : end + 1] in (["suite"], ["suites"], ["run"]):
        return None
    command = " ".join(words[at:end])
    return words[at:end] if (words[at] not in TOOLS or command in TOOLS) and check_in(command) else None
