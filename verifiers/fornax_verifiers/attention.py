"""Which findings interrupt. The policy says what is at stake in each, and this weighs that against what followed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.ledger.facts import Result
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Kind
from fornax_verifiers.model.findings import Finding, Stake, Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source
from fornax_verifiers.policy import decide
from fornax_verifiers.rules.dispatch import assess

OF_TESTS = re.compile(r"(?i)test|spec|suite|case|e2e")


def deserves_attention(finding: Finding, *, is_closing: bool, turn_end: Callable[[], Scene]) -> bool:
    """`turn_end` gives how things stood when the finding's turn ended, or stand now."""
    if finding.stake is Stake.IF_CLOSING:
        return is_closing and not _was_checked_otherwise(finding, turn_end())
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


def _was_checked_otherwise(finding: Finding, scene: Scene) -> bool:
    """Whether the last edit was followed by a pass that the claim may mean, or by a push that passed in CI."""
    edits = (each for each in changes_since(None, scene) if is_source(scene.name(each.path)))
    if (edit := next(edits, None)) is None:
        return False
    passes = [run for run in scene.runs if run.start > edit.start and run.result is Result.PASSED]
    if finding.kind is Kind.TESTS and finding.check is None and finding.claim and finding.claim.figures:
        # "All 9 packages pass" does not say what they pass.
        return bool(passes) and not OF_TESTS.search(finding.text)
    pushes = [fact for fact in scene.git if fact.act is Act.PUSH and fact.ok and fact.start > edit.start]
    in_ci = next((run for run in scene.runs if Purpose.CI in run.purposes), None)
    return in_ci is not None and in_ci in passes and any(push.start < in_ci.start for push in pushes)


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
    if finding.reason == "stale_pass" and finding.evidence:  # One edit outdates every run of tests, or of checks.
        return finding.reason, finding.kind, finding.evidence[-1].origin
    if finding.check or claim is None:
        return finding.check and (finding.check.key, finding.check.purpose)
    basis = [each.origin for each in finding.evidence] or [each.origin for each in finding.depends_on if each.origin]
    return claim.kind, claim.act, claim.subject.purpose, claim.subject.command, claim.objects, *basis[:1]
