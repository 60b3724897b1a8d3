"""A sentence to tagged tokens, each of which keeps its place in the text."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import pairwise

from fornax_verifiers.claims.lexicon import ENTRIES, NUMBER_WORDS, PREFIXES, SECOND_WORDS
from fornax_verifiers.claims.text.code_spans import (
    BARE_FILES,
    HASH,
    TEST_NAME,
    bare_path,
    check_in,
    classify_code,
    command_purpose,
    is_path,
)
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.tools import TASK_RUNNERS, TOOLS

TOKEN = re.compile(
    r"(?! )(?:(?P<words>[A-Za-z][A-Za-z ]*(?=[ ,)*]|[.:](?:\s|$)))"
    r"|(?P<common>[,;:|)—+→/](?!(?<=/)\w)|\((?!\d\) |\+\d)|\.$)"
    r"|(?P<skip>~~[^~\n]{1,400}~~|\x1b\[[\d;]{0,30}m|(?:(?<=[,:;] )|(?<= and ))\(\d\)(?= )"
    r"|\(\+\d{1,6}(?: [a-z]+){0,3}\)|(?<=[,(] )\+\d{1,6}(?: new| tests?| total)+"  # Growth, and no count of a run.
    r"|</?(?:b|i|em|strong|code|br|span|p|li|td|summary|details) ?/?>)"
    r"|`(?P<code>[^`]{1,400})`"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\([^()\s]{1,500}\)"
    r'|["“](?P<quote>[^"“”\n]{1,400})["”]'
    r"|(?P<link>https?://[^\s)*>]{0,500}[^\s)*>.,;:!])"
    r"|(?P<ratio>\d{1,7} ?/ ?\d{1,7})(?![\w/])"
    r"|(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,6})?(?:%|\+)?)(?!\w|[./-]\w)"
    r"|(?P<clitic>(?<=\w)['’](?:s|ve|ll|m|re|d|t)\b)"
    r"|(?P<compound>(?:\.{0,2}/|~/|[.@#]|--?(?=[a-zA-Z]))?\w++(?:(?:[-./@]|::?|/\.)\w++)*+/?+)"
    r"|(?P<mark>--|->|=>|[.!?]++(?![\w/])|[,;:|()\[\]—–→=+&/·•~≈。…✅✓✔☑🟢❌✗✘✕✖🔴]|(?<=\s)-(?=\s)))"
)
SUMMARY_IN_CODE = re.compile(
    r"\d{1,6}(?:$|/\d+$| (?:pass|fail|issue|error|test|problem))|(?:ok|OK|PASS|PASSED|FAIL|FAILED|SUCCESS)$"
)
PRODUCTS = frozenset("node.js next.js vue.js react.js three.js d3.js chart.js express.js nuxt.js".split())
BARE_STARTS = (TASK_RUNNERS.keys() | {name.split()[0] for name in TOOLS if " " in name}) - {"next", "just", "task"}
# These programs are English words too, and so start a bare command only where a statement starts.
PLAIN_ENGLISH = frozenset({"make", "go", "mix", "swift"})
OPENINGS = {word: set[str]() for word in BARE_STARTS} | SECOND_WORDS
BRACKETS = {"[": "(", "]": ")"}
UNKNOWN = (Tag.WORD, None)
# A word without a tag here may be a file's name or a number.
PLAIN_ENTRIES: dict[str, tuple[Tag | None, Purpose | None]] = {
    **ENTRIES,
    **dict.fromkeys([*map(str.lower, BARE_FILES), *NUMBER_WORDS, ""], (None, None)),
}


class Token:
    __slots__ = ("end", "marked", "purpose", "start", "tag", "text", "value")

    def __init__(self, tag: Tag, text: str, start: int, end: int, purpose: Purpose | None = None) -> None:
        self.tag = tag
        self.text = text  # Lower case for words; as written, without its marks, for code, paths and quotations.
        self.start = start
        self.end = end
        self.purpose = purpose
        self.value = 0.0  # Of a number.
        self.marked = False  # It is set off as code or as a link.


Tokens = list[Token]


def read_tokens(text: str, start: int, end: int) -> Tokens:
    return _join_phrases(_scan(text, start, end))


# These run most of all, and a loop is three times as fast as `any`.
def has(tokens: Tokens, *tags: Tag) -> bool:
    for token in tokens:  # noqa: SIM110
        if token.tag in tags:
            return True
    return False


def has_any(tokens: Tokens, tags: Container[Tag]) -> bool:
    for token in tokens:  # noqa: SIM110
        if token.tag in tags:
            return True
    return False


def says(tokens: Tokens, words: Container[str]) -> bool:
    for token in tokens:  # noqa: SIM110
        if token.text in words:
            return True
    return False


def texts(tokens: Tokens) -> list[str]:
    return [token.text for token in tokens]


def _scan(text: str, start: int, end: int) -> Tokens:
    tokens: Tokens = []
    entry_of = PLAIN_ENTRIES.get
    for match in TOKEN.finditer(text, start, end):
        first, last = match.span()
        group = match.lastgroup or ""
        raw = match[group]
        if group == "words":  # Most of any text, and so taken several at a time.
            for word in raw.lower().split(" "):
                last = first + len(word)
                tag, purpose = entry_of(word, UNKNOWN)
                if tag is not None:
                    tokens.append(Token(tag, word, first, last, purpose))
                elif word:
                    tokens += _compound(text[first:last], first, last)
                first = last + 1
        elif group == "common":
            tokens.append(Token(ENTRIES[raw][0], raw, first, last))
        elif group == "mark":
            raw = BRACKETS.get(raw, raw)
            tokens.append(_word("?" if "?" in raw else raw[0] if raw[0] in ".!" else raw, first, last))
        elif group in ("code", "label"):
            if (group == "label" and not is_path(raw.strip("`"))) or SUMMARY_IN_CODE.match(raw):
                inner = _scan(text, *match.span(group))
                if inner and group == "label":  # A span must not end within the link.
                    inner[0].start, inner[-1].end = first, last
                tokens += inner
            elif code := raw.strip("` \n\t"):
                tokens.append(_code(code, first, last))
        elif group == "clitic":
            if raw[1:] == "t" and tokens:
                tokens[-1] = _word(tokens[-1].text[:-1] or "not", tokens[-1].start, first)
            tokens.append(_word("not" if raw[1:] == "t" else "'" + raw[1:], first, last))
        elif group in ("number", "ratio"):
            tokens.append(_number(raw, first, last))
        elif group in ("quote", "link"):
            tokens.append(Token(Tag.QUOTE if group == "quote" else Tag.LINK, raw, first, last))
        elif group != "skip":
            tokens += _compound(raw, first, last)
    return tokens


def _word(word: str, start: int, end: int) -> Token:
    tag, purpose = ENTRIES.get(word, UNKNOWN)
    token = Token(tag, word, start, end, purpose)
    if word in NUMBER_WORDS:
        token.tag, token.value = Tag.NUMBER, NUMBER_WORDS[word]
    return token


def _number(raw: str, start: int, end: int) -> Token:
    if "/" in raw:
        return Token(Tag.RATIO, raw.replace(" ", ""), start, end)
    token = Token(Tag.PERCENT if raw[-1] == "%" else Tag.NUMBER, raw, start, end)
    token.value = float(raw.replace(",", "").rstrip("%+"))
    return token


def _code(raw: str, start: int, end: int) -> Token:
    tag, text, purpose = classify_code(raw)
    token = Token(tag, text, start, end, purpose)
    token.marked = True
    return token


def _compound(raw: str, start: int, end: int) -> Tokens:
    """Reads a word with inner punctuation, which may be a path, a test's name, a hash, a task or a list."""
    if raw.replace("-", "").isalpha() and raw not in BARE_FILES:
        return [_word(raw.lower(), start, end)]
    if raw.strip("_").lower() in ENTRIES or (raw[0] == "_" == raw[-1] and raw.strip("_")):
        return [_word(raw.strip("_").lower(), start, end)]  # Underscores are emphasis.
    word = raw.lower()
    parts = word.split("/")
    if len(parts) > 1 and all(ENTRIES.get(part, UNKNOWN)[0] in (Tag.CHECK, Tag.TOOL) for part in parts):
        tokens: Tokens = []
        for part in parts:  # "build/vet/lint"
            slash = start + len(part)
            tokens += [_word(part, start, slash), _word("/", slash, slash + 1)]
            start = slash + 1
        return tokens[:-1]
    if ("." in raw or raw in BARE_FILES) and word not in PRODUCTS and is_path(raw):
        return [Token(Tag.PATH, bare_path(raw), start, end)]
    if "test" in word and not raw.isalpha() and TEST_NAME.fullmatch(raw):
        return [Token(Tag.TEST_NAME, raw, start, end)]
    if raw.isalnum() and HASH.fullmatch(raw):
        return [Token(Tag.HASH, raw, start, end)]
    is_task = ":" in word and ENTRIES.get(word.partition(":")[0], UNKNOWN)[0] is Tag.CHECK
    return [_code(raw, start, end) if is_task else _word(word, start, end)]


def _join_phrases(tokens: Tokens) -> Tokens:
    joined: Tokens = []
    resume = 0
    for at, (token, following) in enumerate(pairwise(tokens)):
        seconds = OPENINGS.get(token.text)
        if seconds is None or at < resume or token.marked:
            continue
        bare = _bare_command(tokens, at) if token.text in BARE_STARTS else None
        if bare or following.text in seconds:
            whole, size = bare or _longest_phrase(tokens, at)
            joined += [*tokens[resume:at], whole]
            resume = at + size
    return joined + tokens[resume:] if joined else tokens


def _longest_phrase(tokens: Tokens, at: int) -> tuple[Token, int]:
    first = tokens[at]
    found, phrase = (first, 1), first.text
    for size, following in enumerate(tokens[at + 1 : at + 4], 2):
        phrase += " " + following.text
        if entry := ENTRIES.get(phrase):
            found = Token(entry[0], phrase, first.start, following.end, entry[1]), size
        if phrase not in PREFIXES:
            break
    return found


def _bare_command(tokens: Tokens, at: int) -> tuple[Token, int] | None:
    """A check that is written without backticks: "npm run build", but not "the Go test suite"."""
    size = 3 if says(tokens[at + 1 : at + 2], ("run",)) else 2
    words = texts(tokens[at : at + size])
    if len(words) < size or words[-1] in ("tests", "checks", "specs", "builds", "all") or not words[-1][0].isalpha():
        return None
    opens = not at or has(tokens[at - 1 : at], Tag.JOIN, Tag.LABEL, Tag.BE, Tag.TICK)
    if (words[0] in PLAIN_ENGLISH and not opens) or says(tokens[at + size : at + size + 1], ("suite", "suites", "run")):
        return None
    command = " ".join(words)
    if not check_in(command) or (words[0] in TOOLS and command not in TOOLS):
        return None
    return Token(Tag.COMMAND, command, tokens[at].start, tokens[at + size - 1].end, command_purpose(command)), size
