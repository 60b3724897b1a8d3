"""Picks the few readers that an output may concern, in one pass over its words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from fornax_verifiers.output.scan import Reader

_GAP = "…"


class Index:
    """The readers by their cues.

    A cue is a phrase of whole words. "…" stands for a gap, or for the rest of a word: "….go:… undefined:". Searching
    for each of two hundred phrases would be several times slower, so a cue is tried only if its longest word is there.
    """

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._by_word: dict[str, list[tuple[int, list[str]]]] = {}
        self._by_fragment: dict[str, list[tuple[int, list[str]]]] = {}  # The few cues that hold no whole word.
        self._by_hint: dict[str, list[int]] = {}
        for number, reader in enumerate(readers):
            for cue in reader.cues:
                pieces = cue.strip(_GAP).split(_GAP)
                word = max((word for word in cue.split() if _GAP not in word), key=len, default="")
                (self._by_word if word else self._by_fragment).setdefault(word or pieces[0], []).append(
                    (number, pieces)
                )
            for hint in reader.hints:
                self._by_hint.setdefault(hint, []).append(number)
        self._words = frozenset(self._by_word)

    def readers_for(self, text: str, hints: Sequence[str]) -> list[Reader]:
        found = {number for hint in hints for number in self._by_hint.get(hint, ())}
        likely = [self._by_word[word] for word in self._words.intersection(text.split())]
        likely += [cues for fragment, cues in self._by_fragment.items() if fragment in text]
        for number, pieces in chain.from_iterable(likely):
            if number not in found and all(map(text.__contains__, pieces)):
                found.add(number)
        return [self._readers[number] for number in sorted(found)]
