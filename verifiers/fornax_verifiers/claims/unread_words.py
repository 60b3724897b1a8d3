"""The words of a claim's clause that its reading leaves out, and that could limit what it says."""

from __future__ import annotations

from fornax_verifiers.claims.text.tags import Tag
from fornax_verifiers.claims.text.tokens import Tokens
from fornax_verifiers.model.claim import Act, Claim, Kind

BOUNDS = frozenset({Tag.JOIN, Tag.LABEL, Tag.CLOSE, Tag.BREAK, Tag.STOP, Tag.OPENER})
CONTENT = frozenset({Tag.WORD, Tag.CODE, Tag.PATH, Tag.QUOTE, Tag.PERCENT, Tag.HASH})
LIMITING = frozenset({"my", "our", "your", "their", "locally", "here", "on my end", "on my side", "for now", "so far"})
# These add emphasis, or say why, and leave out nothing.
HARMLESS = frozenset(
    "great perfect excellent good done summary final existing current change changes fix fixes refactor flying"
    " colors colours including regression single working git tree directory branch uncommitted remote origin"
    " main master date sync level or nor neither new rule solution codebase code app".split()
)
JUDGED_WHOLE = (Kind.TESTS, Kind.CHECK)  # In a report of an act, other words only describe the act.


def with_unread_words(claim: Claim, run: Tokens) -> Claim:
    if claim.kind not in JUDGED_WHOLE and claim.act not in (Act.CLEAN, Act.IN_SYNC):
        return claim
    inside = [at for at, token in enumerate(run) if claim.start <= token.start < claim.end]
    if not inside:
        return claim
    first = max((at + 1 for at in range(inside[0]) if run[at].tag in BOUNDS), default=0)
    end = next((at for at in range(inside[-1] + 1, len(run)) if run[at].tag in BOUNDS), len(run))
    # "With the new queue" tells of the change, and leaves no test out.
    end = next(
        (
            at
            for at in range(inside[0], end)
            if run[at].tag is Tag.WITH and run[at + 1 : at + 2] and run[at + 1].tag is Tag.THE
        ),
        end,
    )
    read = {*claim.subject.names, *claim.subject.places, *claim.objects, *HARMLESS}
    clause = (token for token in run[first:end] if token.text not in read and not token.text.endswith("ly"))
    unread = [token.text for token in clause if token.tag in CONTENT]
    unread += [token.text for token in run[first:end] if token.text in LIMITING]
    return claim._replace(unread=tuple(unread)) if unread else claim
