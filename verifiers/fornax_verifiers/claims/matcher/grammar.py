"""Pattern files to rules, with an index that tells from a sentence's words which rules can match it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fornax_verifiers.claims.matcher.nodes import Node, shared
from fornax_verifiers.claims.matcher.notation import Parser, PatternError
from fornax_verifiers.claims.matcher.positions import TokenKinds

# A statement goes on over indented lines, up to its examples.
STATEMENT = re.compile(r"(?m)^(\w+) ?([^:\n]*): ?(.*(?:\n ++(?![-+#] ).*)*)")


class Rule(NamedTuple):
    role: str
    kinds: frozenset[str]
    pattern: Node
    file: str
    offset: int  # Of its statement in that file.


class Grammar:
    def __init__(self, files: Iterable[tuple[str, str]], given: Iterable[str]) -> None:
        """`files` are names with their text, and `given` the features that the tokeniser sets."""
        self.rules: list[Rule] = []
        self.classes: dict[str, set[str]] = defaultdict(set)  # By word or phrase.
        self.of_headings: dict[str, frozenset[str]] = {}  # A word's classes, where it stands in a heading.
        self.shapes: dict[str, str] = {}  # Regular expressions, by the class that they give a token.
        self.token_kinds = TokenKinds()
        self._parser = Parser(self.token_kinds)
        self.literals = self._parser.literals
        self._parser.names |= {name: name for name in given}
        # A rule has a bit for each thing that it needs, and one more above them, which a carry sets if all are met.
        self.needs = TokenKinds()
        self._lowest = 0
        self._by_bit: dict[int, tuple[int, Rule]] = {}
        self.of_role: dict[str, int] = defaultdict(int)
        for file, text in files:
            for statement in STATEMENT.finditer(text):
                try:
                    self._take(statement[1], statement[2].split(), statement[3], file, statement.start())
                except PatternError as error:
                    line = text.count("\n", 0, statement.start()) + 1
                    raise PatternError(f"{file}:{line}: {error}") from None

    def ready(self, met: int) -> int:
        """The rules all of whose needs are met, as bits."""
        return met + self._lowest

    def rules_for(self, ready: int, role: str) -> list[Rule]:
        """In their order."""
        rules = []
        ready &= self.of_role[role]
        while ready:
            bit, rule = self._by_bit[ready.bit_length()]
            ready ^= bit
            rules.append(rule)
        return rules[::-1]

    def _take(self, role: str, names: list[str], body: str, file: str, offset: int) -> None:
        known = self._parser.names
        if role in ("words", "shape"):
            known |= {name: name for name in names if name not in known}
            if role == "shape":
                self.shapes[names[0]] = body
            for phrase in " ".join(body.split()).split(", ") if role == "words" else ():
                self.classes[phrase].update(names)
        elif role == "heading":
            for word in body.replace(",", " ").split():
                self.of_headings[word] = self.of_headings.get(word, frozenset()).union(names)
        elif role == "common":
            self._parser.common |= {name.strip('"') for name in body.split()}
        elif role != "let":
            self._index(Rule(role, frozenset(names), self._parser.parse(body), file, offset))
        elif names[0] in known:
            raise PatternError(f"{names[0]!r} is defined twice")
        else:
            known[names[0]] = shared(self._parser.parse(body))

    def _index(self, rule: Rule) -> None:
        self.rules.append(rule)
        self._lowest |= 1 << self.needs.count
        for leaf in rule.pattern.needs:
            self.needs.add(leaf.features, leaf.unless)
        bit = 1 << self.needs.add(())
        self.of_role[rule.role] |= bit
        self._by_bit[self.needs.count] = bit, rule
