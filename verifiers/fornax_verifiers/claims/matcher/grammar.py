"""Pattern files to rules, with an index that tells from a sentence's words which rules can match it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fornax_verifiers.claims.matcher.nodes import Leaf, Node, Shared
from fornax_verifiers.claims.matcher.notation import Parser, PatternError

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
        self.shapes: dict[str, str] = {}  # Regular expressions, by the class that they give a token.
        self._names: dict[str, Node] = {name: Leaf(frozenset({name})) for name in given}
        self._parser = Parser(self._names)
        # A rule has a bit for each thing that it needs, and one more above them, which a carry sets if all are met.
        self._meets: dict[str, int] = defaultdict(int)
        self._lowest = self._next = 0
        self._by_bit: dict[int, Rule] = {}
        self.of_role: dict[str, int] = defaultdict(int)
        for file, text in files:
            for statement in STATEMENT.finditer(text):
                try:
                    self._take(statement[1], statement[2].split(), statement[3], file, statement.start())
                except PatternError as error:
                    line = text.count("\n", 0, statement.start()) + 1
                    raise PatternError(f"{file}:{line}: {error}") from None

    @property
    def literals(self) -> set[str]:
        return {word for leaf in self._parser.literals.values() for word in leaf.features}

    def needs_met_by(self, features: Iterable[str]) -> int:
        met = 0
        for feature in features:
            met |= self._meets.get(feature, 0)
        return met

    def has_rules(self, met: int, role: str) -> bool:
        return bool((met + self._lowest) & self.of_role[role])

    def rules_for(self, met: int, role: str) -> Iterator[Rule]:
        """The rules, in their order, all of whose needs are met."""
        ready = (met + self._lowest) & self.of_role[role]
        while ready:
            bit = ready & -ready
            ready ^= bit
            yield self._by_bit[bit.bit_length()]

    def _take(self, role: str, names: list[str], body: str, file: str, offset: int) -> None:
        if role in ("words", "shape"):
            self._names |= {name: Leaf(frozenset({name})) for name in names if name not in self._names}
            if role == "shape":
                self.shapes[names[0]] = body
            for phrase in " ".join(body.split()).split(", ") if role == "words" else ():
                self.classes[phrase].update(names)
        elif role == "common":
            self._names |= {name: Leaf(frozenset({name.strip('"')}), is_common=True) for name in body.split()}
        elif role != "let":
            self._index(Rule(role, frozenset(names), self._parser.parse(body), file, offset))
        elif names[0] in self._names:
            raise PatternError(f"{names[0]!r} is defined twice")
        else:
            node = self._parser.parse(body)
            self._names[names[0]] = node if isinstance(node, Leaf) else Shared(node)

    def _index(self, rule: Rule) -> None:
        self.rules.append(rule)
        self._lowest |= 1 << self._next
        for features in rule.pattern.needs:
            bit = 1 << self._next
            for feature in features:
                self._meets[feature] |= bit
            self._next += 1
        self.of_role[rule.role] |= 1 << self._next
        self._next += 1
        self._by_bit[self._next] = rule
