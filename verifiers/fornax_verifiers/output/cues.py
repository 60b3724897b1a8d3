"""Picks the few readers that an output may concern, in one pass over its words."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_verifiers.output.scan import Reader

_GAP = "…"


class Index:
    """The readers by their cues.

    A cue is a phrase of whole words. "…" stands for a gap, or for the rest of a word: "….go:… undefined:". Searching
    for each of two hundred phrases would be ten times slower, so a cue is tried only if its longest word is there.
    """

    def __init__(self, readers: Sequence[Reader]) -> None:
        self._readers = readers
        self._by_word: dict[str, list[tuple[int, list[str]]]] = {"": []}
        self._by_hint: dict[str, list[int]] = {}
        for number, reader in enumerate(readers):
            for cue in reader.cues:
                word = max((word for word in cue.split() if _GAP not in word), key=len, default="")
                self._by_word.setdefault(word, []).append((number, cue.strip(_GAP).split(_GAP)))
            for hint in reader.hints:
                self._by_hint.setdefault(hint, []).append(number)
        self._words = frozenset(self._by_word)

    def readers_for(self, text: str, hints: Sequence[str]) -> list[Reader]:
        found = {number for hint in hints for number in self._by_hint.get(hint, ())}
        for word in ("", *self._words.intersection(text.split())):
            for number, pieces in self._by_word[word]:
                if number not in found and all(map(text.__contains__, pieces)):
                    found.add(number)
        return [self._readers[number] for number in sorted(found)]
