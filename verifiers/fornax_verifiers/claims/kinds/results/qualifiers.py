"""Words elsewhere in a sentence that give a result another fair reading, so that it must not be contradicted."""

from __future__ import annotations

from itertools import pairwise

from fornax_verifiers.claims.kinds.results.counts import KINDS
from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens, has, says
from fornax_verifiers.model.claim import Claim

LEAVING_OUT = frozenset("aside bar outside nearly almost most mostly majority largely modulo ignoring minus".split())
OWN_PART = frozenset("changed touched modified edited wrote changes".split())
EARLIER = frozenset("when already until started start beginning ago".split())
BEFORE_A_COUNT = KINDS | frozenset("added wrote remaining same exactly those these".split())


def with_reservations(claim: Claim, run: Tokens) -> Claim:
    own = [token for token in run if claim.start <= token.start < claim.end]
    doubtful = _may_count_something_else(own) or (says(own, ("was", "were")) and says(own, EARLIER)) or _had_been(own)
    doubtful = doubtful or says(own[-1:], ("there",)) or _is_of_that_part(own)
    if doubtful and not claim.tentative:  # A tentative claim that is mild too would be shown in more cases.
        claim = claim._replace(mild=True)
    return claim._replace(excepts=True) if claim.holds and _leaves_something_out(own, run) else claim


def _leaves_something_out(own: Tokens, run: Tokens) -> bool:
    """As "all but two", "96% of the tests" and "no errors in the files I changed" do."""
    for first, second in pairwise(run):
        if (first.text, second.text) == ("all", "but") or (
            first.tag is Tag.PERCENT and first.value < 100 and second.text == "of"
        ):
            return True
    place = next((at for at, token in enumerate(own) if token.text in ("in", "from", "for")), len(own))
    return run[0].tag is Tag.EXCEPT or says(run, LEAVING_OUT) or says(own[place:], OWN_PART)


def _is_of_that_part(own: Tokens) -> bool:
    """We do not follow "in that file" to the file."""
    return any(first.tag is Tag.PLACE and second.text == "that" for first, second in pairwise(own))


def _had_been(own: Tokens) -> bool:
    return any((first.text, second.text) == ("had", "been") for first, second in pairwise(own))


def _may_count_something_else(own: Tokens) -> bool:
    """In "the React 19 tests" and "on line 88 tests pass", the number belongs to the word before it."""
    return any(
        number.tag is Tag.NUMBER
        and before.tag in (Tag.WORD, Tag.TOOL)
        and before.text not in BEFORE_A_COUNT
        and has(own[at + 2 : at + 3], Tag.CHECK)
        for at, (before, number) in enumerate(pairwise(own))
    )
