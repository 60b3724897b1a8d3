"""A finding with what Fornax saw when it ran the check itself, in place of what the agent's run showed."""

from __future__ import annotations

from fornax_lsp.store import Result
from fornax_verifiers.model.doubts import Evidence
from fornax_verifiers.model.findings import Basis, Dependency, Finding, Role, Verdict
from fornax_verifiers.model.report import Failure


def reproduced(finding: Finding, rerun: Result) -> Finding:
    verdict = Verdict(rerun.verdict)
    if (attention := rerun.attention) is None:
        attention = verdict is Verdict.CONTRADICTED or (finding.attention and verdict is not Verdict.VERIFIED)
    finding = finding._replace(
        verdict=verdict, basis=Basis.REPRODUCED, reason=rerun.reason, rationale=rerun.summary, attention=attention
    )
    if not rerun.run:
        return finding
    # No record of the transcript holds that run, so its evidence points at the claim.
    evidence = Evidence(finding.origin, rerun.run, rerun.excerpt)
    edits = [place for place in finding.depends_on if place.role is not Role.FAILURE]
    failures = [Dependency(each.path, Role.FAILURE, each.line, note=each.note) for each in rerun.failures if each.path]
    check = finding.check and finding.check._replace(failures=tuple(Failure(*each) for each in rerun.failures))
    return finding._replace(evidence=(evidence,), depends_on=(*edits, *failures), check=check)
