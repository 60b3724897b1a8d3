"""A block of prose to sentences of tagged tokens, each of which keeps its place in the text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from fornax_verifiers.claims.lexicon import ENTRIES, NUMBER_WORDS, PREFIXES, PROGRAMS, Tag
from fornax_verifiers.output.report import Purpose
from fornax_verifiers.shell.checks import CheckCall, recognise
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES, TASK_RUNNERS, TOOLS

LONGEST_SENTENCE = 200  # Tokens. Longer runs are data, and are cut so that no reader takes more than linear time.
TOKEN = re.compile(
    r"(?P<word>[A-Za-z]++(?=[ ,)*]|[.:](?:\s|$)))"
    r"|(?P<skip>~~[^~\n]{1,400}~~|\x1b\[[\d;]{0,30}m|</?(?:b|i|em|strong|code|br|span|p|li|td|summary|details) ?/?>)"
    r"|`(?P<code>[^`]{1,400})`"
    r"|\[(?P<label>[^\[\]\n]{1,200})\]\([^()\s]{1,500}\)"
    r'|["“](?P<quote>[^"“”\n]{1,400})["”]'
    r"|(?P<link>https?://[^\s)*>]++)"
    r"|(?P<ratio>\d{1,7} ?/ ?\d{1,7})(?![\w/])"
    r"|(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?:\.\d{1,6})?(?:%|\+)?)(?!\w|[./-]\w)"
    r"|(?P<clitic>(?<=\w)['’](?:s|ve|ll|m|re|d|t)\b)"
    r"|(?P<compound>(?:\.{0,2}/|~/|[.@#]|--?(?=[a-zA-Z]))?\w++(?:(?:[-./@]|::?|/\.)\w++)*+/?+)"
    r"|(?P<mark>--|->|=>|[.!?]++(?![\w/])|[,;:|()—–→=+&/·•~≈。…✅✓✔☑🟢❌✗✘✕✖🔴]|(?<=\s)-(?=\s))"
)
SUMMARY_IN_CODE = re.compile(
    r"\d{1,6}(?:$|/\d+$| (?:pass|fail|issue|error|test|problem))|(?:ok|OK|PASS|PASSED|FAIL|FAILED|SUCCESS)$"
)
TEST_NAME = re.compile(
    r"(?:\S+::)?(?:[tT]est_\w+|[tT]est[A-Z]\S*|[\w.]+\.\w*Tests|\w+Tests?(?:\.[a-zA-Z]\w{4,})?)(?:\[.*\])?|\S+\.\w+::\S+"
)
TASK_FOLDER = re.compile(r"(?:scripts?|tasks|bin)/")
HASH = re.compile(r"(?=[a-f]*\d)[0-9a-f]{7,40}")
PATH = re.compile(r"[\w.@~/\\\[\]()+:-]+?(?::\d+(?:[-:]\d+)?|#L\d+)?")
SUFFIXES = SUFFIX_LANGUAGES.keys() | set(
    "md mdx rst txt json jsonc jsonl yaml yml toml ini cfg conf xml html sh bash ps1 sql lock env log csv tf proto bats"
    " graphql snap lua dart zig nix pkl prisma astro ipynb properties example".split()
)
BARE_FILES = frozenset("Makefile Dockerfile Gemfile Justfile LICENSE README CHANGELOG Rakefile Procfile".split())
PRODUCTS = frozenset("node.js next.js vue.js react.js three.js d3.js chart.js express.js nuxt.js".split())
# Programs whose names are English words, and so start a bare command only where a statement starts.
PLAIN_ENGLISH = frozenset({"make", "go", "just", "task", "mix", "swift"})
BARE_STARTS = (TASK_RUNNERS.keys() | {name.split()[0] for name in TOOLS if " " in name}) - {"next", "just", "task"}


@dataclass(slots=True)
class Token:
    tag: Tag
    text: str  # Lower case for words; as written, without its marks, for code, paths and quotations.
    start: int
    end: int
    purpose: Purpose | None = None
    value: float = 0
    marked: bool = False  # It is set off as code or as a link.


Tokens = list[Token]


def has(tokens: Tokens, *tags: Tag) -> bool:
    for token in tokens:  # noqa: SIM110 - a loop is thrice as fast as any(), and this runs most of all.
        if token.tag in tags:
            return True
    return False


def read_sentences(text: str, start: int, end: int) -> list[Tokens]:
    sentences: list[Tokens] = [[]]
    for token in _join_phrases(_scan(text, start, end)):
        sentences[-1].append(token)
        if token.tag is Tag.STOP or len(sentences[-1]) >= LONGEST_SENTENCE:
            sentences.append([])
    return [sentence for sentence in sentences if sentence]


@lru_cache(maxsize=512)
def check_in(command: str) -> CheckCall | None:
    """The first check that a command in prose would run."""
    calls = read_script(command, "") or []
    return next((check for call in calls if (check := recognise(call.words, call.path, call.package))), None)


def _scan(text: str, start: int, end: int) -> Tokens:
    tokens: Tokens = []
    for match in TOKEN.finditer(text, start, end):
        group = match.lastgroup or ""
        raw, (first, last) = match[group], match.span()
        if group == "word" and raw not in BARE_FILES:
            tokens.append(_word(raw.lower(), first, last))
        elif group in ("code", "label"):
            if (group == "label" and not _is_path(raw.strip("`"))) or SUMMARY_IN_CODE.match(raw):
                tokens += _scan(text, *match.span(group))
            elif code := raw.strip("` \n\t"):
                tokens.append(_code(code, first, last))
        elif group == "clitic":
            _add_clitic(tokens, raw[1:], first, last)
        elif group in ("number", "ratio"):
            tokens.append(_number(raw, first, last))
        elif group in ("quote", "link"):
            tokens.append(Token(Tag.QUOTE if group == "quote" else Tag.LINK, raw, first, last))
        elif group == "skip":
            continue
        elif group == "mark":
            tokens.append(_word("?" if "?" in raw else raw[0] if raw[0] in ".!" else raw, first, last))
        else:
            tokens += _compound(raw, first, last)
    return tokens


def _word(word: str, start: int, end: int) -> Token:
    if entry := ENTRIES.get(word):
        return Token(entry[0], word, start, end, entry[1])
    if word in NUMBER_WORDS:
        return Token(Tag.NUMBER, word, start, end, value=NUMBER_WORDS[word])
    return Token(Tag.WORD, word, start, end)


def _add_clitic(tokens: Tokens, letters: str, start: int, end: int) -> None:
    if letters == "t" and tokens:
        tokens[-1] = _word(tokens[-1].text[:-1], tokens[-1].start, start)
    tokens.append(_word("not" if letters == "t" else f"'{letters}", start, end))


def _number(raw: str, start: int, end: int) -> Token:
    if "/" in raw:
        return Token(Tag.RATIO, raw.replace(" ", ""), start, end)
    if HASH.fullmatch(raw):
        return Token(Tag.NUMBER, raw, start, end, value=int(raw))
    return Token(
        Tag.PERCENT if raw[-1] == "%" else Tag.NUMBER, raw, start, end, value=float(raw.replace(",", "").rstrip("%+"))
    )


def _compound(raw: str, start: int, end: int) -> Tokens:
    if raw[0] == "_" == raw[-1] or (raw[0] == "_") != (raw[-1] == "_") and raw.strip("_").lower() in ENTRIES:
        raw = raw.strip("_") or raw  # Emphasis.
    word = raw.lower()
    if word in ENTRIES:
        return [_word(word, start, end)]
    parts = word.split("/")
    if len(parts) > 1 and all(ENTRIES.get(part, (Tag.WORD,))[0] in (Tag.CHECK, Tag.TOOL) for part in parts):
        tokens: Tokens = []
        for part in parts:  # "build/vet/lint"
            tokens += [_word(part, start, start + len(part)), _word("/", start + len(part), start + len(part) + 1)]
            start += len(part) + 1
        return tokens[:-1]
    if word not in PRODUCTS and _is_path(raw) and ("." in raw or raw in BARE_FILES):
        return [Token(Tag.PATH, _bare_path(raw), start, end)]
    if TEST_NAME.fullmatch(raw) and not raw.isalpha():
        return [Token(Tag.TEST_NAME, raw, start, end)]
    if HASH.fullmatch(raw):
        return [Token(Tag.HASH, raw, start, end)]
    head = ENTRIES.get(word.partition(":")[0]) if ":" in word else None
    return [_code(raw, start, end) if head and head[0] is Tag.CHECK else _word(word, start, end)]


def _code(raw: str, start: int, end: int) -> Token:
    token = Token(Tag.CODE, raw, start, end, marked=True)
    first, _, rest = raw.partition(" ")
    entry = ENTRIES.get(first.partition(":")[0].lower())
    if entry and entry[0] in (Tag.CHECK, Tag.TOOL) and raw.lower() == first and ":" not in first:
        token.tag, token.purpose = entry
    elif _is_command(raw):
        check = check_in(raw)
        token.tag, token.purpose = Tag.COMMAND, check.tool.purposes[0] if check and check.tool.purposes else None
    elif entry and entry[0] in (Tag.CHECK, Tag.TOOL) and (rest.startswith("-") or (not rest and first[-1] != ":")):
        token.tag, token.purpose, token.text = Tag.TOOL, entry[1], first.lower()  # `clippy -D warnings`, `test:e2e`
    elif HASH.fullmatch(first):  # A commit's subject may follow its hash.
        token.tag, token.text = Tag.HASH, first
    elif not rest and _is_path(raw) and "::" not in raw:
        token.tag, token.text = Tag.PATH, _bare_path(raw)
    elif not rest and TEST_NAME.fullmatch(raw):
        token.tag = Tag.TEST_NAME
    return token


def _is_command(raw: str) -> bool:
    words = raw.split()
    while words and "=" in words[0] and words[0][0].isupper():
        words = words[1:]
    if not words or "(" in words[0]:
        return False
    program = words[0].rpartition("/")[2]
    if (program in PROGRAMS or program in TASK_RUNNERS or program in TOOLS) and not (
        len(words) == 1 and "/" in words[0]
    ):
        return len(words) > 1 or (program == words[0] and program in ("make", "tox", "gradle", "rake", "just"))
    if len(words) == 1:
        runnable = "." not in program or (program.endswith(".sh") and words[0].startswith("./"))
        return runnable and (words[0].startswith("./") or (bool(TASK_FOLDER.search(words[0])) and bool(check_in(raw))))
    return (
        words[0].startswith("./")
        or bool(TASK_FOLDER.search(words[0]))
        or (words[0].replace("-", "").isalnum() and words[0][0] != "-" and any(word[:2] == "--" for word in words))
    )


def _is_path(raw: str) -> bool:
    if len(raw) > 300 or not PATH.fullmatch(raw) or "://" in raw:
        return False
    name = _bare_path(raw).rpartition("/")[2]
    dotfile = name[:1] == "." and (name.endswith(("ignore", "rc", "config", "attributes")) or name.startswith(".env"))
    system = raw.startswith(("/etc/", "~/.")) and not raw.endswith("/")
    return name in BARE_FILES or dotfile or system or ("." in name and name.rpartition(".")[2] in SUFFIXES)


def _bare_path(raw: str) -> str:
    return re.sub(r":\d+(?:[-:]\d+)?$|#L\d+$", "", raw).replace("\\", "/").removeprefix("./")


def _join_phrases(tokens: Tokens) -> Tokens:
    joined: Tokens = []
    at = 0
    while at < len(tokens):
        token, size = tokens[at], 1
        if token.text in BARE_STARTS and not token.marked and (bare := _bare_command(tokens, at)):
            token, size = bare
        elif token.text in PREFIXES and not token.marked:
            phrase = token.text
            for count, following in enumerate(tokens[at + 1 : at + 4], 2):
                phrase += " " + following.text
                if entry := ENTRIES.get(phrase):
                    token, size = Token(entry[0], phrase, token.start, following.end, entry[1]), count
                if phrase not in PREFIXES:
                    break
        joined.append(token)
        at += size
    return joined


def _bare_command(tokens: Tokens, at: int) -> tuple[Token, int] | None:
    """A check that is written without backticks: "npm run build"."""
    size = 3 if at + 1 < len(tokens) and tokens[at + 1].text == "run" else 2
    words = [token.text for token in tokens[at : at + size]]
    if len(words) < size or words[-1] in ("tests", "checks", "specs", "builds", "all") or not words[-1][:1].isalpha():
        return None
    if any(token.text in ("suite", "suites", "run") for token in tokens[at + size : at + size + 1]):
        return None
    if words[0] in PLAIN_ENGLISH and at and tokens[at - 1].tag not in (Tag.JOIN, Tag.LABEL, Tag.BE, Tag.TICK, Tag.STOP):
        return None
    check = check_in(" ".join(words))
    if not check or (words[0] in TOOLS and " ".join(words) not in TOOLS):
        return None
    purpose = check.tool.purposes[0] if check.tool.purposes else None
    return Token(Tag.COMMAND, " ".join(words), tokens[at].start, tokens[at + size - 1].end, purpose), size
