"""Reads a piece of source code as tokens. An edit is rarely a whole construct, so no grammar is asked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from fornax_verifiers.lazy import regex

Tokens = tuple[str, ...]

STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]{0,2000}+`"""
LONG_STRING = r'"""[\s\S]{0,2000}?"""'
NUMBER = r"(?:(?<![\w)\]])-)?\d[\d_]*+(?:\.\d++)?(?:[eE][-+]?\d++)?"
TOKEN = regex(rf"{LONG_STRING}|{STRING}|{NUMBER}|[^\W\d][\w]*+|[=!]==?|[<>]=|&&|\|\||[-=]>|:=|::|\S")
HASH_COMMENT = regex(rf"({LONG_STRING}|{STRING})|#.*")
SLASH_COMMENT = regex(rf"({STRING})|//.*|/\*[\s\S]*?(?:\*/|\Z)")
HASHED = (".py", ".pyi", ".rb", ".ex", ".exs", ".sh", ".bats", ".toml", ".yml", ".yaml", ".ini", ".cfg")
CONSTANTS = frozenset("True False None true false null nil undefined NaN".split())
# Every program is full of these, so they tie nothing to a test.
COMMONPLACE = CONSTANTS | {"", " ", "0", "1", "-1", "0.0", "1.0"}
OPENING, CLOSING = frozenset("([{"), frozenset(")]}")


def without_comments(text: str, path: str) -> str:
    """Every line keeps its number."""
    comment, marks = (HASH_COMMENT, ("#",)) if path.endswith(HASHED) else (SLASH_COMMENT, ("//", "/*"))
    if not any(mark in text for mark in marks):
        return text
    return comment.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


@lru_cache(maxsize=2048)
def tokens_of(code: str) -> Tokens:
    """The kind of quote and a trailing comma are a formatter's choice, and are not kept."""
    found = [f'"{each[1:-1]}"' if each[0] in "'`" and len(each) > 1 else each for each in TOKEN.findall(code)]
    following = [*found[1:], ""][: len(found)]
    return tuple(each for each, then in zip(found, following, strict=True) if each != "," or then not in CLOSING)


def is_literal(token: str) -> bool:
    return (token[0] == '"' and len(token) > 1) or token.lstrip("-")[:1].isdigit() or token in CONSTANTS


def is_name(token: str) -> bool:
    return token.isidentifier() and token not in CONSTANTS


def values_in(tokens: Iterable[str]) -> list[str]:
    """The literals, without their quotes."""
    return [each.strip('"') if each[0] == '"' else each.replace("_", "") for each in tokens if is_literal(each)]


def telling(values: Iterable[str]) -> list[str]:
    return [each for each in values if each not in COMMONPLACE]


def number(value: str) -> float | None:
    try:
        return float(value)
    except ValueError:
        return None


def shape(tokens: Tokens) -> Tokens:
    """What is left when the literals are blanked out."""
    return tuple("?" if is_literal(each) else each for each in tokens)


def calls_in(tokens: Tokens) -> list[str]:
    return [name for name, then in pairwise(tokens) if then == "(" and is_name(name)]


def depth_of(tokens: Iterable[str]) -> int:
    """How many brackets they leave open."""
    return sum((each in OPENING) - (each in CLOSING) for each in tokens)


def split(tokens: Sequence[str], separators: Iterable[str]) -> list[Tokens]:
    """The pieces between those separators that stand in no bracket, up to a bracket that closes them all."""
    wanted = frozenset(separators)
    pieces: list[list[str]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token in OPENING) - (token in CLOSING)
        if depth < 0:
            break
        if depth == 0 and token in wanted:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [tuple(each) for each in pieces]


def is_enclosed(tokens: Tokens) -> bool:
    """Whether one pair of parentheses holds them all."""
    return tokens[:1] == ("(",) and len(split(tokens[1:], ())[0]) == len(tokens) - 2


def stands_in(value: str, text: str) -> bool:
    """Whether a literal's value is in the text by itself: 2 is not in 25, nor in 0.2."""
    if number(value) is not None:
        digits = value.replace("_", "").removesuffix(".0")
        return digits in text and bool(re.search(rf"(?<![\w.]){re.escape(digits)}(?:\.0+)?(?!\.?\w)", text))
    if value.isidentifier():
        return value in text and bool(re.search(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", text))
    pieces = [each.strip() for each in re.split(r"\\[nt]|\n", value)] if value.strip() else []
    return any(pieces) and all(each in text or each.replace("\\", "") in text for each in pieces)
