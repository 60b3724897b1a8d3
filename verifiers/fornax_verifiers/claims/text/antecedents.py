"""What earlier sentences of a message leave for "it passes" to refer to."""

from __future__ import annotations

from dataclasses import dataclass

from fornax_verifiers.claims.kinds.results.subjects import HEADS, extent_of
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has_any
from fornax_verifiers.model.claim import Subject
from fornax_verifiers.model.report import Purpose

REACH = 2  # Sentences.


@dataclass(slots=True)
class Discourse:
    subject: Subject | None = None
    age: int = 0

    def name(self, subject: Subject) -> None:
        self.subject, self.age = subject, 0

    def notice(self, tokens: Tokens) -> None:
        """Takes note of a command or a test that is named, or of a check that the agent says it ran or wrote."""
        if not has_any(tokens, HEADS):
            return
        acted = tokens[0].tag in (Tag.SELF, Tag.BE) or tokens[0].text in ("added", "reran", "re-ran") or len(tokens) < 7
        for token in tokens:
            if token.tag is Tag.COMMAND:
                self.name(Subject(token.purpose, command=token.text))
            elif token.tag is Tag.TEST_NAME:
                self.name(Subject(Purpose.TESTS, names=(token.text,)))
            elif token.purpose and acted and token.tag in (Tag.CHECK, Tag.TOOL):
                tool = token.text if token.tag is Tag.TOOL else ""
                self.name(Subject(token.purpose, tool, extent=extent_of(tokens)))

    def move_on(self) -> None:
        self.age += 1
        if self.age > REACH:
            self.subject = None
