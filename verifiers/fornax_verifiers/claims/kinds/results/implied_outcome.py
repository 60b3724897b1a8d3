"""Phrases that imply a check's outcome without a word for passing or failing."""

from __future__ import annotations

from fornax_verifiers.claims.kinds.results.subjects import LINKS, read_subject
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has
from fornax_verifiers.model.claim import Subject

TROUBLES = (Tag.PROBLEM, Tag.WARNING, Tag.BAD)
MENDED = frozenset({"fixed", "resolved", "gone", "cleared", "repaired"})
FINDING = frozenset("flagged flags caught found exposed surfaced reproduces rejects rejected dislikes".split())


def mended_check(words: Tokens) -> Subject | None:
    """In "the lint errors are gone" and "the build is fixed", a check now passes."""
    if len(words) < 3 or (words[-1].text not in MENDED and words[-2].text not in MENDED):
        return None
    link = next((at for at, token in enumerate(words) if token.tag is Tag.BE), 0)
    if (
        not link
        or has(words, Tag.NOT, Tag.NO)
        or not all(token.tag in LINKS or token.text in MENDED for token in words[link:])
    ):
        return None
    subject = read_subject([token for token in words[:link] if token.tag not in (*TROUBLES, Tag.NUMBER, Tag.ALL)])
    return subject if subject and subject.purpose else None


def finding_check(words: Tokens) -> Subject | None:
    """In "the linter flagged an unused import", a check has failed, whatever it found."""
    at = next((at for at, token in enumerate(words) if token.text in FINDING), 0)
    if not at or not has(words[at + 1 : at + 2], Tag.THE, Tag.NUMBER) or has(words, Tag.NOT, Tag.NO):
        return None
    subject = read_subject(words[:at])
    return subject if subject and subject.purpose else None
