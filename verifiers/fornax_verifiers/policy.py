"""The one place where a verdict is picked, for recorded runs, re-runs and experiments alike.

An accusation is never the default: it stands only if no doubt does. The tables name the exceptions.
"""

from __future__ import annotations

from typing import NamedTuple

from fornax_verifiers.ledger.facts import Result
from fornax_verifiers.model.claim import Act, Claim, Kind, Reading, Subject
from fornax_verifiers.model.doubts import Doubt, Evidence, Ground
from fornax_verifiers.model.findings import Stake, Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test
from fornax_verifiers.rules.assessment import ABSENT, AGREES, DISAGREES, UNREADABLE, UNSETTLED, Assessment

VERDICTS = {
    AGREES: Verdict.VERIFIED,
    DISAGREES: Verdict.CONTRADICTED,
    UNSETTLED: Verdict.REVIEW,
    ABSENT: Verdict.UNVERIFIED,
    UNREADABLE: Verdict.UNAVAILABLE,
}
# A failure in a part is a failure of the whole, and so is a failure of a check that was made easier.
SPARES_AN_ACCUSATION = frozenset({Ground.NARROWER, Ground.BENT, Ground.OTHER_FAILURES})
# These only offer a way in which a claim could be true after all, which one that agrees does not need.
SPARES_A_CONFIRMATION = frozenset(
    {Ground.HEARSAY, Ground.UNSEEN, Ground.OTHER_RECORD, Ground.OWNED_UP, Ground.NOT_OWN_ACT, Ground.WORDING}
) | {Ground.PROGRAM, Ground.UNREAD}
# Where the claim's own figure identifies the run, nothing else has to.
SPARES_A_COUNTED_RUN = frozenset({Ground.NOT_COVERED, Ground.OTHER_SUBJECT, Ground.UNREAD, Ground.PROGRAM})
# A program that neither changes nor checks anything alters no count, and a figure in its output is another doubt.
SPARES_A_MISCOUNT = frozenset({Ground.PROGRAM})
# The reason of an accusation that is in doubt.
UNPROVEN = {
    "run_failed": "other_failures",
    "figure_differs": "figure_unconfirmed",
    "never_happened": "not_recorded",
    "git_differs": "git_unsettled",
    "cause_refuted": "cause_ambiguous",
}
NEXT_STEPS = {
    "figure_differs": "correct the figure",
    "no_tests_ran": "check its paths and filters",
    "failure_not_seen": "see which run is meant",
    "never_happened": "do it, or correct the claim",
    "file_differs": "look at the file",
    "edit_failed": "make the change again",
    "git_differs": "see `git status`",
    "cause_refuted": "look for the cause again",
    "tests_weakened": "restore the check, and mend the fault",
}
ORDER = {ground: place for place, ground in enumerate(Ground)}
RESULTS = (Kind.TESTS, Kind.CHECK)


class Decision(NamedTuple):
    verdict: Verdict
    reason: str
    rationale: str
    evidence: tuple[Evidence, ...]
    stake: Stake


def decide(claim: Claim, found: Assessment) -> Decision:
    spared = SPARES_A_CONFIRMATION if found.relation is AGREES else SPARES_AN_ACCUSATION
    if found.counted:
        spared |= SPARES_A_COUNTED_RUN
    if found.reason == "figure_differs" and claim.kind is Kind.TESTS:
        spared |= SPARES_A_MISCOUNT
    doubts = [doubt for doubt in found.doubts if doubt.ground not in spared]
    relation, reason, rationale, evidence = found[:4]
    if doubts and relation in (AGREES, DISAGREES):
        doubt = min(doubts, key=lambda each: ORDER[each.ground])
        relation = ABSENT if _leaves_no_evidence(doubt, found) else UNSETTLED
        reason = doubt.reason or ("no_run" if relation is ABSENT and found.run else UNPROVEN.get(reason, reason))
        rationale, evidence = f"{rationale[:-1]}, but {doubt.but}.", evidence + doubt.evidence
    elif relation is DISAGREES:
        rationale = f"{rationale[:-1]}; {NEXT_STEPS.get(reason, 'fix that and run it again')}."
    verdict = VERDICTS[relation]
    return Decision(verdict, reason, rationale, evidence, _stake(claim, verdict, reason, found))


def is_worth_a_finding(claim: Claim, decision: Decision, found: Assessment) -> bool:
    """Words that may be no claim get a finding only if the evidence confirms them or, if likely, bears on them."""
    if any(doubt.ground is Ground.NO_CLAIM for doubt in found.doubts):
        return False
    names_nothing = claim.kind in RESULTS and claim.subject == Subject() and not claim.figures
    if claim.reading is Reading.MILD and names_nothing and found.relation is DISAGREES:
        return False  # "Now green" may as well announce the next step.
    is_borne_on = claim.reading is Reading.LIKELY and found.run is not None
    return not claim.tentative or decision.verdict is Verdict.VERIFIED or is_borne_on


def _leaves_no_evidence(doubt: Doubt, found: Assessment) -> bool:
    """Whether what was found turns out to have no bearing on the claim."""
    of_other_figures = doubt.ground is Ground.HEARSAY and found.reason == "figure_differs"
    return of_other_figures or found.reason == "never_happened" or doubt.reason == "no_run"


def _only_restyles_tests(found: Assessment) -> bool:
    """A linter that was silenced in a test hides nothing of the product."""
    is_a_linter = found.run is not None and found.run.purposes[:1] == (Purpose.LINT,)
    return is_a_linter and bool(found.bends) and all(is_test(bend.path) for bend in found.bends)


def _stake(claim: Claim, verdict: Verdict, reason: str, found: Assessment) -> Stake:
    """An interruption needs a likely consequence. A doubt that comes from our own limits has none."""
    grounds = {doubt.ground for doubt in found.doubts}
    if verdict is Verdict.CONTRADICTED:
        only_miscounts = claim.kind in RESULTS and found.run is not None and found.run.result is Result.PASSED
        return Stake.NONE if only_miscounts and reason != "tests_weakened" else Stake.UNTIL_SETTLED
    if verdict is Verdict.VERIFIED or claim.tentative or not claim.holds:
        return Stake.NONE
    if (Ground.BENT in grounds and not _only_restyles_tests(found)) or (
        Ground.UNREPEATED in grounds and found.relation is AGREES
    ):
        return Stake.UNTIL_SETTLED
    if claim.act is Act.PRE_EXISTING and found.at_risk:
        return Stake.IF_COMMITTED
    is_plain = claim.kind in RESULTS and not claim.past and Ground.OWNED_UP not in grounds
    return Stake.IF_CLOSING if is_plain and found.at_risk else Stake.NONE
