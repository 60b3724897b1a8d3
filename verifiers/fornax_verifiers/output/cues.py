"""Picks the few readers that an output may concern, in one pass over its words."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from fornax_verifiers.output.scan import Reader

_GAP = "…"

Cue = tuple[int, set[str], list[str]]  # Its reader's number, the words that stand whole in it, and its pieces.


class Index:
    """The readers by their cues.

    A cue is a phrase of whole words. "…" stands for a gap, or for the rest of a word: "….go:… undefined:". Searching
    for each of two hundred phrases would be several times slower, so a cue is tried only if its words are there.
    """

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._words: set[str] = set()
        self._by_word: dict[str, list[Cue]] = {}
        self._by_fragment: dict[str, list[Cue]] = {}  # The few cues that hold no whole word.
        self._by_hint: dict[str, list[int]] = {}
        for number, reader in enumerate(readers):
            for cue in reader.cues:
                pieces = cue.strip(_GAP).split(_GAP)
                whole = [word for word in cue.split() if _GAP not in word]
                index = self._by_word if whole else self._by_fragment
                index.setdefault(max(whole, key=len, default=pieces[0]), []).append((number, set(whole), pieces))
                self._words.update(whole)
            for hint in reader.hints:
                self._by_hint.setdefault(hint, []).append(number)

    def readers_for(self, text: str, hints: Sequence[str]) -> list[Reader]:
        found = {number for hint in hints for number in self._by_hint.get(hint, ())}
        words = self._words.intersection(text.split())
        likely = [self._by_word[word] for word in words if word in self._by_word]
        likely += [cues for fragment, cues in self._by_fragment.items() if fragment in text]
        for number, whole, pieces in chain.from_iterable(likely):
            if number not in found and whole <= words and all(map(text.__contains__, pieces)):
                found.add(number)
        return [self._readers[number] for number in sorted(found)]
