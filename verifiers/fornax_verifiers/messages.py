"""A piece of prose with its claims, and their findings in a given scene."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import product

from fornax_verifiers.claims.extract import read_claims
from fornax_verifiers.claims.label import label_of
from fornax_verifiers.evidence.dependencies import at_their_bends, check_of, dependencies, edit_dependency
from fornax_verifiers.lazy import lazy, regex
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.doubts import Evidence, Ground
from fornax_verifiers.model.events import Origin, Prose
from fornax_verifiers.model.findings import Finding
from fornax_verifiers.policy import RESULTS, decide, is_worth_a_finding
from fornax_verifiers.redaction import MASK, may_span_lines, secret_spans
from fornax_verifiers.rules.assessment import AGREES, Assessment
from fornax_verifiers.rules.dispatch import VERIFIERS, assess
from fornax_verifiers.rules.wording import fit_to_show
from fornax_verifiers.text import one_line, plain

NEARBY = 80
WORD = regex(r"(?:\*\*)?(`[^`\n]*`|\[[^\]\n]*\]\([^)\s]*\)|\w(?:[^\s*()]*[\w%])?|[^\s*])(?:\*\*)?")


@dataclass(eq=False, repr=False)
class Message:
    origin: Origin
    key: str
    response: str
    text: str
    claims: dict[str, Claim]  # By finding id.
    findings: dict[str, Finding] = field(default_factory=dict)

    @lazy
    def secrets(self) -> list[tuple[int, int]]:
        return _secrets_around(self.claims.values(), self.text)


def read_message(prose: Prose, conversation: str) -> Message:
    try:
        claims = read_claims(prose.text)
    except Exception:  # A fault of ours costs one message, and says so.
        claims = [Claim(Kind.CHECK, 0, len(prose.text[:80].partition("\n")[0]), act=Act.UNREAD)]
    by_id = {finding_id(conversation, prose.key, claim.start, claim.end, claim.kind): claim for claim in claims}
    return Message(prose.origin, prose.key, prose.message, prose.text if claims else "", by_id)


def finding_id(conversation: str, prose: str, start: int, end: int, kind: str) -> str:
    """Users' stores hold these, so the recipe never changes."""
    return blake2b(f"{conversation}\0{prose}\0{start}\0{end}\0{kind}".encode(), digest_size=6).hexdigest()


def former_id(message: Message, id: str, conversation: str, stored: Container[str]) -> str | None:
    """The stored id of the same claim with its span drawn otherwise: overlapping, and at most some words apart."""
    claim, text = message.claims[id], message.text
    first = max(text.rfind("\n", 0, claim.start) + 1, claim.start - NEARBY)
    last = found if (found := text.find("\n", claim.end, claim.end + NEARBY)) >= 0 else claim.end + NEARBY
    words = list(WORD.finditer(text, first, last))
    starts = {claim.start, *(at for word in words for at in (word.start(), word.start(1)))}
    ends = {claim.end, *(at for word in words for at in (word.end(), word.end(1)))}
    others = [each for each in message.claims.values() if each is not claim and each.kind is claim.kind]
    for start, end in product(starts, ends):
        if (shared := _shared(claim, start, end)) > 0:
            for kind in RESULTS if claim.kind in RESULTS else (claim.kind,):
                former = finding_id(conversation, message.key, start, end, kind)
                if former in stored and all(_shared(other, start, end) < shared for other in others):
                    return former
    return None


def _shared(claim: Claim, start: int, end: int) -> int:
    return min(end, claim.end) - max(start, claim.start)


def judge_message(message: Message, scene: Scene, *, excerpts: bool = True) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for id, claim in message.claims.items():
        found = assess(claim, scene)
        decision = decide(claim, found)
        if not is_worth_a_finding(claim, decision, found):
            continue
        run, kind = found.run, claim.kind
        if kind is Kind.CHECK and claim.subject.purpose is None and run and run.is_tests:
            kind = Kind.TESTS  # "All green" is about whatever ran.
        if run or kind in (Kind.TESTS, Kind.CHECK):
            depends_on = at_their_bends(dependencies(run, scene), found.bends)
        else:
            depends_on = tuple(edit_dependency(edit, scene) for edit in found.edits)
        words = _words(message, claim.start, claim.end)
        findings[id] = Finding(
            id=id,
            origin=message.origin,
            prose=message.key,
            span=(claim.start, claim.end),
            text=words,
            label=_label(message, claim, words),
            kind=kind,
            verdict=decision.verdict,
            reason=decision.reason,
            verifier=VERIFIERS[kind].name,
            rationale=decision.rationale,
            evidence=tuple(map(fit_to_show if excerpts else _without_excerpt, decision.evidence)),
            depends_on=depends_on,
            check=check_of(run, scene) if run else None,
            settleable=found.settleable,
            doubts=found.doubts,
            bends=found.bends,
            figures_held=_figures_held(claim, found),
            stake=decision.stake,
            claim=claim,
        )
    return findings


def _without_excerpt(piece: Evidence) -> Evidence:
    return Evidence(piece.origin, piece.summary)


def _figures_held(claim: Claim, found: Assessment) -> bool:
    return not claim.figures or (
        found.relation is AGREES and all(doubt.ground is not Ground.FIGURE_UNSEEN for doubt in found.doubts)
    )


def _secrets_around(claims: Iterable[Claim], text: str) -> list[tuple[int, int]]:
    """What names a secret may lie outside the claim, so its whole lines are searched."""
    if may_span_lines(text):
        return secret_spans(text)
    spans: list[tuple[int, int]] = []
    end = 0
    for claim in claims:
        if claim.end > end:
            start = text.rfind("\n", end, claim.start) + 1 or end
            end = found if (found := text.find("\n", claim.end)) >= 0 else len(text)
            spans += [(start + first, start + last) for first, last in secret_spans(text[start:end])]
    return spans


def _label(message: Message, claim: Claim, words: str) -> str:
    parts = [_words(message, claim.start + start, claim.start + end) for start, end in claim.label] or [words]
    named = claim.subject.command or claim.subject.tool or "".join(claim.subject.names[:1])
    return label_of(claim, parts, one_line(named, 60))


def _words(message: Message, at: int, last: int) -> str:
    text = message.text
    pieces: list[str] = []
    for start, end in message.secrets:
        if start < last and end > at:
            pieces += [text[at : max(start, at)], MASK]
            at = end
    words = "".join([*pieces, text[at:last]])
    return "\r\n".join(map(plain, words.split("\r\n")))
