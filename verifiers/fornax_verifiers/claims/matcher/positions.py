"""Where the kinds of token that patterns ask for stand in a sentence.

Each kind has a bit, and a token is known by the bits that it meets. A set of positions in a sentence is one integer
too, with a bit for each, counted from the sentence's end.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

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

    def met_by(self, features: Iterable[str]) -> int:
        met = ruled_out = 0
        for feature in features:
            if feature in self._meets:
                met |= self._meets[feature]
            if feature in self._rules_out:
                ruled_out |= self._rules_out[feature]
        return met ^ met & ruled_out if ruled_out else met

    def as_row(self, met: int) -> bytes:
        return met.to_bytes(self.count // 8 + 1, "little")


class Positions:
    """One sentence as a table with a row for each token. Each column tells where one kind of token ends."""

    __slots__ = ("absent", "everywhere", "known", "size", "table", "width")

    def __init__(self, rows: Sequence[bytes], present: int) -> None:
        """What each token meets, and what they meet between them."""
        self.table, self.width = b"".join(rows), len(rows[0])
        self.size, self.everywhere = len(rows), (2 << len(rows)) - 1
        self.absent = (1 << 8 * self.width) - 1 ^ present
        self.known: dict[object, Any] = {}  # The columns that the steps have read, and what they have worked out.
