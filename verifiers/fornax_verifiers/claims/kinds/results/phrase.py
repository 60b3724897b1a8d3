"""The words between two marks of punctuation, and what they say of a check."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.counts import OUTCOMES
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Token, Tokens
from fornax_verifiers.model.claim import Figure, Measure, Subject

MARKS = (Tag.TICK, Tag.CROSS)


class Phrase:
    def __init__(self, tokens: Tokens, opener: str) -> None:
        self.tokens = tokens
        self.opener = opener  # The separator before it.
        self.subject: Subject | None = None
        self.holds: bool | None = None
        self.figures: list[Figure] = []
        self.pronoun = False  # Its subject was named earlier.
        self.bare = False  # It is a noun phrase and no more, so it can be a label or share a neighbour's outcome.
        self.weak = False  # It may be no claim: its outcome is said of many things, or its subject is unknown to us.
        self.past = False
        self.marked = False  # A tick or a cross is all its outcome, so it may be the label of what follows.

    @property
    def verb(self) -> Token | None:
        return next((token for token in self.tokens if token.tag in OUTCOMES), None)

    def counts(self, *measures: Measure) -> bool:
        return any(figure.measure in measures for figure in self.figures)
