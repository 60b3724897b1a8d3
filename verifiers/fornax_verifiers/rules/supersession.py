"""When a finding stops being the last word on its subject."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim, Extent
from fornax_verifiers.findings import Finding, Kind, Verdict
from fornax_verifiers.ledger.facts import Result
from fornax_verifiers.rules.matching import runs_about
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.rules.scope import covers, is_narrowed
from fornax_verifiers.rules.verify import verify


def subject_key(claim: Claim) -> object:
    """Equal for two claims of which the later replaces the earlier."""
    content = claim.content if claim.kind is Kind.QUOTE and not claim.content.endswith("%") else ""
    return claim.kind, claim.subject._replace(extent=Extent.SOME), claim.act, claim.objects, content


def is_overtaken(claim: Claim, finding: Finding, now: Scene) -> bool:
    """Whether its check has run again since, or the act that it claimed has been done since."""
    if finding.check is None and claim.kind not in (Kind.TESTS, Kind.CHECK):
        judgement = verify(claim, now) if finding.verdict is not Verdict.VERIFIED else None
        return judgement is not None and judgement.verdict is Verdict.VERIFIED
    if not now.runs or max(run.origin for run in now.runs[:5]) < finding.origin:
        return False
    check = finding.check
    basis = next(
        (run for run in now.runs if check and run.start[0] == check.started and run.rerun == check.command), None
    )
    runs = now.runs if basis else runs_about(claim.subject, now)
    later = [run for run in runs if run.origin > finding.origin and run.result in (Result.PASSED, Result.FAILED)]
    if basis is None:
        return bool(later)
    alike = runs_about(claim.subject, now) if claim.subject.purpose and not claim.subject.command else []
    return any(
        covers(run, basis)
        or (
            run in alike
            and not is_narrowed(run, now.root)
            and run.language in (basis.language, "")
            and run.purposes[:1] == basis.purposes[:1]
            and (claim.kind is Kind.TESTS)
        )
        for run in later
    )
