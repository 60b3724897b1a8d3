"""Words of an outcome or an act that only describe the next noun, and so claim nothing."""

from __future__ import annotations

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens
from fornax_verifiers.model.claim import Act, Claim, Kind

ADJECTIVES = frozenset({"clean", "untouched", "unchanged", "passing", "broken", "solid"})
OUTCOMES = frozenset({Tag.GOOD, Tag.FINE, Tag.BAD, Tag.DOES, Tag.TICK})
CHECKS = (Kind.TESTS, Kind.CHECK)


def is_only_a_modifier(claim: Claim, run: Tokens) -> bool:
    """As in "a clean design", "its untouched comments" and "on remote CI, lint passed"."""
    inside = [at for at, token in enumerate(run) if claim.start <= token.start < claim.end]
    if not inside or claim.figures:
        return False
    first = run[inside[0]]
    if claim.kind in CHECKS and first.tag is Tag.PLACE and not any(run[at].tag in OUTCOMES for at in inside):
        return True
    if claim.kind not in CHECKS and claim.act is not Act.UNTOUCHED:
        return False
    outcomes = [at for at in inside if run[at].tag in OUTCOMES or run[at].text in ADJECTIVES]
    if len(outcomes) != 1 or not 0 < (at := outcomes[0]) < len(run) - 1 or run[at].text not in ADJECTIVES:
        return False
    is_attributive = run[at + 1].tag is Tag.WORD and not run[at + 1].text.endswith(("ly", "ing", "ed"))
    return is_attributive and run[at - 1].tag in (Tag.THE, Tag.LABEL, Tag.NUMBER)
