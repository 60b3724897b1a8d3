"""A pattern as it is written, to its parts. `patterns/README.md` gives the notation."""

from __future__ import annotations

import re

from fornax_verifiers.claims.matcher.nodes import Leaf, Look, Node, capture, choice, flag, repeat, series
from fornax_verifiers.claims.matcher.positions import Features, TokenKinds
from fornax_verifiers.claims.matcher.steps import UNBOUNDED

PIECE = re.compile(r'\s*+([a-z]++:|[^\s()\[\]|/?*+!&<~"]++(?:/[^\s()\[\]|/?*+!&<~"]++)*+|"[^"]+"|<!|~\d+|\S)')
ENDS = frozenset({"|", ")", ""})
LOOKS = frozenset({"&", "!", "<", "<!"})
COUNTS = frozenset("?*+~")
NO_FEATURES: Features = frozenset()

Atom = Node | str  # A lone feature becomes a leaf only once it is known to be no option among others.


class PatternError(ValueError):
    pass


class Parser:
    def __init__(self, kinds: TokenKinds) -> None:
        self.names: dict[str, Atom] = {}
        self.common: set[str] = set()  # The features that nearly every sentence has.
        self.literals: set[str] = set()
        self._kinds = kinds
        self._leaves: dict[tuple[Features, Features], Leaf] = {}
        self._nodes: dict[str, Node] = {}  # By a piece that is a whole part. The same ones come again and again.
        self._pieces: list[str] = []

    def parse(self, source: str) -> Node:
        self._pieces = ["", *reversed(PIECE.findall(source.rstrip()))]
        node = self._choice()
        if self._pieces != [""]:
            raise PatternError("the brackets do not pair")
        return node

    def _choice(self) -> Node:
        options: list[Atom] = [self._series()]
        while self._pieces[-1] == "|":
            self._pieces.pop()
            options.append(self._series())
        return self._either(options)

    def _series(self) -> Node:
        parts: list[Node] = []
        last: Node | None = None
        while self._pieces[-1] not in ENDS:
            part = self._part()
            # `!A B` is one token too.
            if type(last) is Look and type(part) is Leaf and not part.unless and (unless := _excluded(last)):
                parts[-1] = last = self._leaf(part.features, unless)
            else:
                parts.append(last := part)
        return parts[0] if len(parts) == 1 else series(parts)

    def _part(self) -> Node:
        pieces = self._pieces
        piece = pieces.pop()
        if (node := self._nodes.get(piece)) is None or pieces[-1] == "/":
            if piece in LOOKS:
                return Look(self._part(), is_behind="<" in piece, wanted="!" not in piece)
            if piece[-1:] == ":":
                return capture(piece[:-1], self._part())
            options, is_alone = self._atoms(piece), piece != "("
            while pieces[-1] == "/":
                pieces.pop()
                options += self._atoms(pieces.pop())
                is_alone = False
            node = self._either(options)
            if is_alone:
                self._nodes[piece] = node
        if pieces[-1][:1] not in COUNTS:
            return node
        count = pieces.pop()
        most = 1 if count == "?" else int(count[1:] or UNBOUNDED)
        return series([node, repeat(node, most)]) if count == "+" else repeat(node, most)

    def _atoms(self, piece: str) -> list[Atom]:
        if piece[:1] in '"/(':
            return [self._atom(piece)]
        return [self.names.get(word) or self._atom(word) for word in piece.split("/")]

    def _atom(self, piece: str) -> Atom:
        if piece == "(":
            node = self._choice()
            if self._pieces.pop() != ")":
                raise PatternError("the brackets do not pair")
            return node
        if piece in ("[", "]") or piece[:1] == "@":
            return self.names.setdefault(piece, flag(piece))
        if piece != piece.lower() or piece in "|/?*+)":
            raise PatternError(f"{piece!r} is not defined above" if piece else "it ends too early")
        self.literals.add(word := piece.strip('"'))
        return self.names.setdefault(piece, word)

    def _either(self, options: list[Atom]) -> Node:
        """The options that are one token become one, in the place of the first."""
        if len(options) == 1 and isinstance(options[0], Node):
            return options[0]
        features: list[str] = []
        others: list[Node] = []
        place = 0
        for option in options:
            place = place if features else len(others)
            if isinstance(option, str):
                features.append(option)
            elif isinstance(option, Leaf) and not option.unless:
                features += option.features
            else:
                others.append(option)
        if features:
            others.insert(place, self._leaf(frozenset(features)))
        return choice(others, self._leaf) if len(others) > 1 else others[0]

    def _leaf(self, features: Features, unless: Features = NO_FEATURES) -> Leaf:
        if not (leaf := self._leaves.get((features, unless))):
            leaf = Leaf(
                self._kinds.add(features, unless), features, unless, is_common=not self.common.isdisjoint(features)
            )
            self._leaves[features, unless] = leaf
        return leaf


def _excluded(look: Look) -> Features:
    if not (look.wanted or look.is_behind) and isinstance(look.part, Leaf) and not look.part.unless:
        return look.part.features
    return NO_FEATURES
