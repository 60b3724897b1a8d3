"""Which findings interrupt. The policy says what is at stake in each, and this weighs that against what followed."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act
from fornax_verifiers.model.findings import Finding, Stake, Verdict
from fornax_verifiers.policy import decide
from fornax_verifiers.rules.dispatch import assess


def deserves_attention(finding: Finding, *, is_closing: bool, turn_end: Callable[[], Scene]) -> bool:
    """`turn_end` gives how things stood when the finding's turn ended, or stand now."""
    if finding.stake is Stake.IF_CLOSING:
        return is_closing
    if finding.stake is Stake.NONE or finding.claim is None:
        return False
    if finding.stake is Stake.UNTIL_SETTLED and is_closing:
        return True
    scene = turn_end()
    later = decide(finding.claim, assess(finding.claim, scene))
    if later.verdict is Verdict.VERIFIED:
        return False
    commits = (fact for fact in scene.git if fact.act is Act.COMMIT and fact.ok and fact.origin > finding.origin)
    return finding.stake is Stake.UNTIL_SETTLED or (later.stake is not Stake.NONE and any(commits))


def one_for_each_cause(findings: Iterable[Finding]) -> set[str]:
    """Of findings in their order, the worst of the last message that tells of each cause."""
    chosen: dict[object, Finding] = {}
    for finding in findings:
        rival = chosen.get(cause := _cause(finding))
        is_worse = rival and finding.verdict is Verdict.CONTRADICTED and rival.verdict is not Verdict.CONTRADICTED
        if rival is None or rival.prose != finding.prose or is_worse:
            chosen[cause] = finding
    return {finding.id for finding in chosen.values()}


def _cause(finding: Finding) -> object:
    """The run that it rests on; else its subject, with the evidence or the edits that it is held against."""
    claim = finding.claim
    # A bend outlasts the run that it first made pass, and is the cause whichever doubt a finding names first.
    if finding.bends and (finding.reason == "tests_weakened" or finding.verdict is Verdict.REVIEW):
        return finding.bends[0].origin
    if finding.check or claim is None:
        return finding.check and (finding.check.key, finding.check.purpose)
    basis = [each.origin for each in finding.evidence] or [each.origin for each in finding.depends_on if each.origin]
    return claim.kind, claim.act, claim.subject.purpose, claim.subject.command, claim.objects, *basis[:1]
