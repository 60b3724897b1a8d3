"""The claim that tests fail without the agent's fix. It reads as bad news, and says that the fix is what cures them."""

from __future__ import annotations

import re

from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.findings import Finding

_FIX = r"(?:the|my|this|these|that) (?:source |code )?(?:fix|fixes|changes?|patch|edits?)"
_UNDONE = re.compile(
    rf"\b(?:(?:without|before|reverting|undoing|I revert(?:ed)?) {_FIX}"
    rf"|{_FIX} (?:is |are )?(?:reverted|undone|stashed))"
    r"(?! (?:to|in|for|of|from)\b)\b",
    re.IGNORECASE,
)


def as_a_cure(finding: Finding) -> Claim | None:
    """The finding's claim in the form that an experiment can test, or None if it is no such claim."""
    claim = finding.claim
    if not claim or claim.kind is not Kind.TESTS or claim.holds or not (said := _UNDONE.search(finding.text)):
        return None
    unread = tuple(word for word in claim.unread if word.lower() not in said[0].lower())
    return claim._replace(kind=Kind.CAUSE, act=Act.CURED, holds=True, past=False, objects=(), content="", unread=unread)
