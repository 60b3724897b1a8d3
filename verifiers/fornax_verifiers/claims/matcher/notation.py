"""A pattern as it is written, to its parts. `patterns/README.md` gives the notation."""

from __future__ import annotations

import re
from collections.abc import Mapping

from fornax_verifiers.claims.matcher.nodes import (
    NOTHING,
    UNBOUNDED,
    Capture,
    Choice,
    Leaf,
    Look,
    Node,
    Repeat,
    Series,
    Stretch,
)

PIECE = re.compile(r'"[^"]+"|<!|~\d+|[a-z]+:|[^\s()\[\]|/?*+!&<~"]+|\S')
ENDS = frozenset({"|", ")", ""})
LOOKS = frozenset({"&", "!", "<", "<!"})


class PatternError(ValueError):
    pass


class Parser:
    def __init__(self, names: Mapping[str, Node]) -> None:
        self._names = names
        self._pieces: list[str] = []
        self.literals: dict[str, Leaf] = {}

    def parse(self, source: str) -> Node:
        self._pieces = ["", *reversed(PIECE.findall(source))]
        node = self._choice()
        if self._pieces != [""]:
            raise PatternError("the brackets do not pair")
        return node

    def _choice(self) -> Node:
        options = [self._series()]
        while self._take("|"):
            options.append(self._series())
        return _either(options)

    def _series(self) -> Node:
        parts: list[Node] = []
        while self._pieces[-1] not in ENDS:
            part, before = self._part(), parts[-1] if parts else None
            # `!A B` is one token too.
            if isinstance(part, Leaf) and not part.unless and (unless := _excluded(before)):
                parts[-1] = Leaf(part.features, unless, is_common=not part.needs)
            else:
                parts.append(part)
        return parts[0] if len(parts) == 1 else Series(parts)

    def _part(self) -> Node:
        piece = self._pieces[-1]
        if piece in LOOKS:
            self._pieces.pop()
            return Look(self._part(), is_behind="<" in piece, wanted="!" not in piece)
        if piece[-1:] == ":":
            return Capture(self._pieces.pop()[:-1], self._part())
        options = [self._atom()]
        while self._take("/"):
            options.append(self._atom())
        node, count = _either(options), self._pieces[-1]
        if count not in ("?", "*", "+") and count[:1] != "~":
            return node
        self._pieces.pop()
        most = 1 if count == "?" else int(count[1:] or UNBOUNDED)
        if count == "?" and not isinstance(node, Leaf):
            return Choice([node, NOTHING])
        repeat = Stretch(node, most) if isinstance(node, Leaf) else Repeat(node, most)
        return Series([node, repeat]) if count == "+" else repeat

    def _atom(self) -> Node:
        piece = self._pieces.pop()
        if known := self._names.get(piece) or self.literals.get(piece):
            return known
        if piece == "(":
            node = self._choice()
            if not self._take(")"):
                raise PatternError("the brackets do not pair")
            return node
        if piece in ("[", "]") or piece[:1] == "@":
            return Capture(piece, NOTHING)
        if piece != piece.lower() or piece in "|/?*+)":
            raise PatternError(f"{piece!r} is not defined above" if piece else "it ends too early")
        self.literals[piece] = Leaf(frozenset({piece.strip('"')}))
        return self.literals[piece]

    def _take(self, piece: str) -> bool:
        return self._pieces[-1] == piece and bool(self._pieces.pop())


def _excluded(node: Node | None) -> Leaf | None:
    if isinstance(node, Look) and not (node.wanted or node.is_behind) and isinstance(node.part, Leaf):
        return node.part
    return None


def _either(options: list[Node]) -> Node:
    if len(options) == 1:
        return options[0]
    leaves = [option for option in options if isinstance(option, Leaf) and option.unless is None]
    if len(leaves) < 2:
        return Choice(options)
    features, others = frozenset[str]().union(*[leaf.features for leaf in leaves]), set(options) - set(leaves)
    merged = Leaf(features, is_common=not all(leaf.needs for leaf in leaves))
    kept = [merged if option is leaves[0] else option for option in options if option in others or option is leaves[0]]
    return Choice(kept) if others else merged
