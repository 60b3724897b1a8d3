"""The size of a change as git counts it: "3 files changed", "+180/−99"."""

from __future__ import annotations

import re

from fornax_verifiers.claims.lexicon import NUMBER_WORDS
from fornax_verifiers.claims.text.tokens import Tokens, says
from fornax_verifiers.model.claim import Act, Claim, Figure, Kind, Measure

COUNT = r"\d{1,3}(?:,?\d{3}){0,2}"
SIZE = (
    rf"(?ai)\b(?P<files>{COUNT}|{'|'.join(NUMBER_WORDS)}) "
    r"(?:(?:[a-z]{1,12} )?files? (?:were |was )?changed|changed files?)\b"
    rf"|\+(?P<plus>{COUNT})(?: ?/ ?|,? )[-−](?P<minus>{COUNT})\b"
    rf"|\b(?P<inserted>{COUNT}) insertions?\b|\b(?P<deleted>{COUNT}) deletions?\b"
)
MEASURES = {
    "files": Measure.GROUPS,
    **dict.fromkeys(("plus", "inserted"), Measure.INSERTED),
    **dict.fromkeys(("minus", "deleted"), Measure.DELETED),
}
CUES = frozenset({"changed", "insertion", "insertions", "deletion", "deletions"})
OF_A_DIFF = frozenset({"diff", "diffstat", "changed", "insertions", "commit", "pr"})
STARTS = CUES | {"+"}


def read_sizes(run: Tokens, text: str) -> list[Claim]:
    """All the figures of a sentence make one claim, since they count one change."""
    matches = list(re.compile(SIZE).finditer(text, run[0].start, run[-1].end))
    if not matches:
        return []
    figures = tuple(
        Figure(MEASURES[name], NUMBER_WORDS[value.lower()] if value.isalpha() else int(value.replace(",", "")))
        for match in matches
        for name, value in match.groupdict().items()
        if value
    )
    # Files may be counted in many ways, but lines added and removed are counted by git.
    tentative = all(figure.measure is Measure.GROUPS for figure in figures) or not says(run, OF_A_DIFF)
    return [
        Claim(Kind.QUOTE, matches[0].start(), matches[-1].end(), figures=figures, act=Act.SIZE, tentative=tentative)
    ]
