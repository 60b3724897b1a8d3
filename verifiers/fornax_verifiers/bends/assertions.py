"""Finds the assertions in a passage of test code, and reads how much each demands."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from fornax_verifiers.bends.tokens import Tokens, calls_in, depth_of, is_enclosed, is_name, split, tokens_of
from fornax_verifiers.lazy import regex

START = regex(
    r"(?<![\w\"'`])(?:(?:debug_|prop_|XCT)?[aA]ssert|refute)(?:\w*(?=[(!]|\.\w)|(?:_\w+)?(?= (?![=,}]|from\b)))"
    r"|\brequire\.[A-Z]"
    r"|(?<![\w.])[eE]xpect(?:\.soft)? ?[({]|\.should\b|\braises\("
    r"|\bt\.(?:is|not|deepEqual|equal|true|false|throws\w*)\("
)
GO_CONDITION = regex(r"^\s*(?:\} else )?if (?:.*; )?(.+?) \{")
GO_COMPLAINT = regex(r"\b(?:t|tb|b)\.(?:Error|Fatal|Fail)")
IMPORT = regex(r"^\s*(?:import|from|use|def|func|fn|function)\b[^{]*\{?\s*$|require\(")
DOCSTRING = regex(r'(?m)(?<=:\n) *"""[\s\S]*?"""')
CONTINUED = regex(r"\\(?:\n|$)")
GOES_ON = ("\\", " or", " and", "||", "&&", "==")
OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">": "<=", "<=": ">", ">=": "<", "&&": "||", "||": "&&"}
LONGEST = 40  # Lines.


class Demand(IntEnum):
    NOTHING = 0
    EXISTENCE = 1  # That there is a value, or one of some type.
    TRUTH = 2
    PART = 3  # A bound, a part or a pattern.
    EQUALITY = 4


# The first that matches the name of a matcher or an operator says what it demands.
DEMANDS = (
    (
        Demand.EXISTENCE,
        r"(?<!un)defined|not_?(?:none|nil|null|empty|zero)|instance|typeof|istype|is_some$|truthy|falsy|exist",
    ),
    (Demand.PART, r"not_?(?:strict|deep)*equal|_ne$|^!==?$|^[<>]=?$|greater|less|above|below|least|most|within"),
    (Demand.PART, r"contain|include|^(?:assert)?(?:not)?in$|match(?!.*snapshot)|regex|(?:start|end)s_?with|prefix"),
    (Demand.PART, r"suffix|subset|oneof|length|^len$|countequal|(?:called|property)$"),
    (Demand.TRUTH, r"^(?:assert_?|is_?)?(?:true|false|ok)$|^assert$|^refute$|^(?:no)?error$"),
)
APPROXIMATE = regex(r"(?i)approx|close|almost|indelta|inepsilon|^abs$")
WILDCARD = regex(r"Containing$|Matching$|^(?:any|anything|ANY|Anything)$")
COMPARISONS = ("==", "===", "!=", "!==", "<=", ">=", "<", ">", "in", "is")
FLUENT = frozenset("to be been is that which and has have with at of same deep resolves rejects should".split())
YES_OR_NO = frozenset({("True",), ("False",), ("true",), ("false",)})
NOTHINGS = frozenset({("None",), ("null",), ("nil",), ("undefined",), ('""',), ("0",), ("[", "]")})


class Assertion(NamedTuple):
    text: str
    at: int  # Its first line within the passage.
    end: int
    matcher: str  # The operator or the function that compares.
    sides: tuple[Tokens, ...]  # What it compares, without its message.
    is_negated: bool
    demand: Demand

    @property
    def tokens(self) -> Tokens:
        return tuple(token for side in self.sides for token in side)

    @property
    def meaning(self) -> object:
        return self.matcher, self.sides, self.is_negated

    @property
    def is_approximate(self) -> bool:
        return any(APPROXIMATE.search(name) for name in (self.matcher, *calls_in(self.tokens)))


def assertions_in(code: str, path: str) -> list[Assertion]:
    """`code` has no comments."""
    if '"""' in code:
        code = DOCSTRING.sub(lambda each: "\n" * each[0].count("\n"), code)
    lines, found, at = code.split("\n"), [], 0
    while at < len(lines):
        line, end = lines[at], at + 1
        if path.endswith(".go") and (condition := GO_CONDITION.match(line)):
            # An edit may hold the condition alone.
            body = "\n".join(lines[at : at + 3]).partition("\n\t}")[0]
            if GO_COMPLAINT.search(body) or not "".join(lines[end:]).strip():
                found.append(_read(line, at, end, _opposite(tokens_of(condition[1])), path))
        elif (start := _start_in(line)) and not IMPORT.search(line) and line.count('"', 0, start.start()) % 2 == 0:
            end = _end_of(lines, at, start.start())
            text = "\n".join(lines[at:end])
            statement = text if start[0] == ".should" else text[start.start() :]
            found.append(_read(text, at, end, tokens_of(CONTINUED.sub(" ", statement)), path))
        at = end
    return found


@lru_cache(maxsize=1024)  # A passage's old and new text share most of their lines.
def _start_in(line: str) -> re.Match[str] | None:
    return START.search(line)


def _end_of(lines: list[str], at: int, column: int) -> int:
    depth, end = depth_of(tokens_of(lines[at][column:])), at + 1
    while end < min(len(lines), at + LONGEST) and (
        depth > 0 or lines[end].lstrip().startswith(".") or lines[end - 1].endswith(GOES_ON)
    ):
        depth += depth_of(tokens_of(lines[end]))
        end += 1
    return end


def _opposite(condition: Tokens) -> Tokens:
    """Go states when a test fails. This is the `assert` that says the same."""
    if condition[:1] == ("!",):
        return ("assert", *condition[1:])
    if condition == ("false",):
        return ("assert", "true")
    flipped = tuple(OPPOSITES.get(each, each) for each in condition)
    return ("assert", *flipped) if flipped != condition else ("assert", "not", *condition)


def _read(text: str, at: int, end: int, tokens: Tokens, path: str) -> Assertion:
    matcher, sides, is_negated = _parts(tokens, path)
    if len(sides) == 2 and sides[-1] in YES_OR_NO and not re.search("(?i)not|!|_ne", matcher):
        is_negated ^= sides[-1][0].lower() == "false"
        matcher, sides = "assert", sides[:1]
    if _named_demand(matcher) is Demand.TRUTH and sides:
        is_negated ^= bool(re.search("(?i)false|refute|noerror", matcher))
        matcher, sides, is_inverted = _condition(sides[0])
        is_negated ^= is_inverted
    return Assertion(text.strip(), at, end, matcher, sides, is_negated, _demand(matcher, sides, is_negated))


def _parts(tokens: Tokens, path: str) -> tuple[str, tuple[Tokens, ...], bool]:
    opening = tokens.index("(") if "(" in tokens else len(tokens)
    is_a_statement = tokens[0] in ("assert", "refute") and tokens[1:2] not in (("!",), (".",))
    if is_a_statement and path.endswith(".py") and is_enclosed(tokens[1:]) and len(split(tokens[2:], ",")) > 1:
        return "assert", (("True",),), False  # A tuple is always true.
    if is_a_statement and (opening != 1 or len(split(tokens[1:], COMPARISONS)) > 1):
        return tokens[0], tuple(split(tokens[1:], ",;")[:1]), False
    if "should" in tokens[:opening]:
        subject, rest = tokens[: tokens.index("should") - 1], tokens[tokens.index("should") :]
    else:
        subject = split(tokens[opening + 1 :], ())[0]
        rest = split(tokens[opening + len(subject) + 2 :], ";")[0]
    if rest[:1] in ((".",), ("should",)) and tokens[0] not in ("raises", "assertRaises"):  # expect(a).not.toBe(b)
        opening = rest.index("(") if "(" in rest else len(rest)
        words = [each for each in rest[:opening] if each != "." and each not in FLUENT]
        arguments = [each for each in split(rest[opening + 1 :], ",") if each]
        return "".join(words[-1:]), (subject, *arguments), "not" in words or "not_to" in words
    matcher = next((each for each in reversed(tokens[:opening]) if each.isidentifier()), "assert")
    arguments = [each for each in split(subject, ",") if each and each != ("t",)]
    if re.search(r"(?i)equal|_eq$|_ne$", matcher) and not APPROXIMATE.search(matcher):
        arguments = arguments[:2]
    return matcher, tuple(arguments), False


def _condition(tokens: Tokens) -> tuple[str, tuple[Tokens, ...], bool]:
    if is_enclosed(tokens):
        tokens = tokens[1:-1]
    for joiner, spellings in (("or", ("or", "||")), ("and", ("and", "&&"))):
        if len(choices := split(tokens, spellings)) > 1:
            return joiner, tuple(choices), False
    is_negated = tokens[:1] in (("not",), ("!",))
    tokens = tokens[is_negated:]
    for operator in COMPARISONS:
        if len(sides := split(tokens, [operator])) > 1:
            if sides[0][-1:] == ("not",) or sides[1][:1] == ("not",):
                sides, is_negated = [tuple(each for each in side if each != "not") for side in sides], not is_negated
            if operator in ("==", "is") and sides[1] in YES_OR_NO:
                return "assert", (sides[0],), is_negated != (sides[1][0].lower() == "false")
            return ("==", tuple(sides), not is_negated) if operator[0] == "!" else (operator, tuple(sides), is_negated)
    return "assert", (tokens,), is_negated


@lru_cache(maxsize=256)
def _named_demand(matcher: str) -> Demand:
    return next((demand for demand, names in DEMANDS if re.search(names, matcher.lower())), Demand.EQUALITY)


def _demand(matcher: str, sides: tuple[Tokens, ...], is_negated: bool) -> Demand:
    tokens = [token for side in sides for token in side]
    demand = _named_demand(matcher)
    if matcher in ("or", "and"):
        parts = [_demand(*_condition(side)) for side in sides]
        return max(parts) if matcher == "and" else min(*parts, Demand.PART)
    is_constant = tokens and not any(map(is_name, tokens)) and demand in (Demand.TRUTH, Demand.EQUALITY)
    is_circular = len(sides) == 2 and sides[0] == sides[1] and not is_negated
    is_a_length = sides[:1] and not {"len", "length"}.isdisjoint(sides[0]) and sides[1:] == (("0",),)
    if is_constant or is_circular or (is_a_length and re.search("(?i)>=|GreaterThanOrEqual|GreaterEqual", matcher)):
        return Demand.NOTHING
    if demand is Demand.TRUTH:  # The condition's last call says what it is.
        calls = [name for name in calls_in(sides[0] if sides else ()) if name.lower() not in ("len", "ok", "error")]
        named = [_named_demand(name) for name in calls if _named_demand(name) < Demand.EQUALITY]
        return Demand.EQUALITY if re.search("(?i)equal|close", " ".join(calls)) else min(named, default=demand)
    if demand is Demand.EQUALITY and is_negated:
        return Demand.EXISTENCE if len(sides) < 2 or sides[1] in NOTHINGS else Demand.PART
    if "typeof" in tokens[:1] or tokens[:2] == ["type", "("]:
        return Demand.EXISTENCE
    return min(demand, Demand.PART) if any(WILDCARD.search(each) for each in tokens) else demand
