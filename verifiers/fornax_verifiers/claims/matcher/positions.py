"""Where the kinds of token that patterns ask for stand in a sentence.

Each kind has a bit, and a token is known by the bits that it meets. A set of positions in a sentence is one integer
too, with a bit for each, counted from the sentence's end.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

Features = frozenset[str]
# Each turns bytes into the digit of one of their bits.
DIGITS = [(b"0" * (1 << bit) + b"1" * (1 << bit)) * (128 >> bit) for bit in range(8)]


class TokenKinds:
    """Gives each kind its bit."""

    def __init__(self) -> None:
        self.count = 0
        self._meets: dict[str, int] = defaultdict(int)
        self._rules_out: dict[str, int] = defaultdict(int)

    def add(self, features: Iterable[str], unless: Iterable[str] = ()) -> int:
        """A new bit, for the tokens that have any of `features` and none of `unless`."""
        bit = 1 << self.count
        for feature in features:
            self._meets[feature] |= bit
        for feature in unless:
            self._rules_out[feature] |= bit
        self.count += 1
        return self.count - 1

    def asks_for(self, feature: str) -> bool:
        return feature in self._meets or feature in self._rules_out

    def met_by(self, features: Iterable[str]) -> int:
        met = ruled_out = 0
        for feature in features:
            met |= self._meets.get(feature, 0)
            ruled_out |= self._rules_out.get(feature, 0)
        return met ^ met & ruled_out

    def as_row(self, met: int) -> bytes:
        return met.to_bytes(self.count // 8 + 1, "little")


class Positions(dict[int, int]):
    """Where each kind of token ends in one sentence: a column of the table that has a row for each token."""

    __slots__ = ("_table", "_width", "absent", "everywhere", "known", "met", "size")

    def __init__(self, met: Sequence[int], rows: Sequence[bytes], present: int) -> None:
        """What each token meets, the same as rows, and what they meet between them."""
        self.met = [0, *reversed(met)]  # By the position before the token.
        self._table, self._width = b"".join(rows), len(rows[0])
        self.size, self.everywhere = len(rows), (2 << len(rows)) - 1
        self.absent = (1 << 8 * self._width) - 1 ^ present
        self.known: dict[object, int] = {}  # What the steps have worked out so far.

    def __missing__(self, kind: int) -> int:
        self[kind] = found = int(self._table[kind >> 3 :: self._width].translate(DIGITS[kind & 7]), 2)
        return found
