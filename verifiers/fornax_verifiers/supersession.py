"""When a finding stops being the last word on its subject."""

from __future__ import annotations

from fornax_verifiers.evidence.scope import covers, replaces
from fornax_verifiers.evidence.select_runs import runs_about
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Extent, Kind
from fornax_verifiers.model.findings import Finding, Verdict
from fornax_verifiers.policy import decide
from fornax_verifiers.rules.dispatch import assess


def subject_key(claim: Claim) -> object:
    """Equal for two claims of which the later replaces the earlier."""
    content = claim.content if claim.kind is Kind.QUOTE and claim.act is not Act.COVERAGE else ""
    return (
        claim.kind,
        claim.subject._replace(extent=Extent.SOME) if claim.subject.extent else claim.subject,
        claim.act,
        claim.objects,
        content,
    )


def rests_on_runs(finding: Finding) -> bool:
    return finding.check is not None or finding.kind in (Kind.TESTS, Kind.CHECK)


def is_overtaken(claim: Claim, finding: Finding, now: Scene) -> bool:
    """Whether its check has run again since, or the act that it claimed has been done since."""
    if not rests_on_runs(finding):
        return finding.verdict is not Verdict.VERIFIED and decide(claim, assess(claim, now)).verdict is Verdict.VERIFIED
    later = [run for run in now.runs if run.origin > finding.origin and run.is_decided]
    if not later:
        return False
    check = finding.check
    basis = next(
        (run for run in now.runs if check and run.start[0] == check.started and run.rerun == check.command), None
    )
    if basis and any(covers(run, basis) for run in later):
        return True
    alike = [run for run in runs_about(claim.subject, now) if run in later]
    return any(basis is None or replaces(run, basis, now.root) for run in alike)
