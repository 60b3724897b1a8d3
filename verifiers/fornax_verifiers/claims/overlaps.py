"""Settles which claim stands where several readers have read the same words."""

from __future__ import annotations

from fornax_verifiers.model.claim import Act, Claim, Kind

RESULTS = (Kind.TESTS, Kind.CHECK, Kind.COMMAND_OK)


def reconcile(
    results: list[Claim], commands: list[Claim], acts: list[Claim], files: list[Claim], quotes: list[Claim]
) -> list[Claim]:
    """`acts` are the claims of causes and of git."""
    sure = [act for act in acts if not act.tentative]
    claims = [result for result in results if not any(_is_taken_for_granted(result, act) for act in sure)]
    for command in commands:
        claims = _with_command(claims, command)
    claims += acts
    claims += [file for file in files if not (file.tentative and overlaps(file, claims))]
    for quote in quotes:
        rivals = [claim for claim in claims if quote.tentative or not claim.tentative]
        if quote.act not in (Act.PARAPHRASE, Act.LISTED) or not overlaps(quote, rivals):
            claims.append(quote)
    return claims


def overlaps(claim: Claim, others: list[Claim]) -> bool:
    return any(other.start < claim.end and claim.start < other.end for other in others)


def with_errands(acts: list[Claim], errands: list[Claim]) -> list[Claim]:
    """In "reverted commit `3fa9c1e`", the claim is the reverting, and not that there is such a commit."""
    if not errands:
        return acts
    kept = [act for act in acts if not (act.tentative and overlaps(act, errands))]
    return kept + [errand for errand in errands if not overlaps(errand, kept)]


def with_hashes_attached(claims: list[Claim], text: str) -> list[Claim]:
    """In "Committed as:" with the hash on the next line, the hash is a detail of that claim."""
    kept: list[Claim] = []
    for claim in claims:
        if kept and claim.kind is Kind.GIT and _supplies(kept[-1], claim, text):
            kept[-1] = kept[-1]._replace(objects=claim.objects)
        else:
            kept.append(claim)
    return kept


def _supplies(act: Claim, detail: Claim, text: str) -> bool:
    is_an_item = text[max(detail.start - 5, 0) : detail.start].strip("* ").endswith((".", "-"))
    is_next = act.start < detail.start < act.end + 30 and not is_an_item
    return is_next and detail.tentative and detail.act is act.act and act.own and not act.objects


def _is_taken_for_granted(result: Claim, act: Claim) -> bool:
    """As the failure is in "the failing test was broken before", and the pass in "that is what made it pass"."""
    is_its_effect = act.act is Act.CURED and act.start <= result.start and result.end <= act.end
    return overlaps(result, [act]) and (result.tentative or not result.holds or is_its_effect)


def _with_command(claims: list[Claim], ran: Claim) -> list[Claim]:
    """Makes one claim of "ran `x` and it worked", and of "ran the tests and they pass"."""
    for at, result in enumerate(claims):
        same = result.subject.command == ran.subject.command
        same &= bool(ran.subject.command) or result.subject.purpose is ran.subject.purpose
        if result.kind not in RESULTS or result.end < ran.end or not same:
            continue
        if result.kind is Kind.COMMAND_OK or result.start < ran.end + 3:
            return [*claims[:at], result._replace(start=min(result.start, ran.start), own=ran.own), *claims[at + 1 :]]
        return [*claims, ran] if ran.subject.command else claims
    return [*claims, ran]
