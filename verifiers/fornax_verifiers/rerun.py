"""A finding's second verdict, from a check or an experiment that Fornax ran itself. The same policy decides it."""

from __future__ import annotations

from enum import StrEnum

from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.dependencies import check_of
from fornax_verifiers.ledger.facts import Result, Run, outcome_of
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.timeline import BEGINNING, END_OF_TIME
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.doubts import Doubt, Evidence, Ground
from fornax_verifiers.model.events import Command, Origin, Session, State
from fornax_verifiers.model.findings import Basis, Check, Finding, Stake
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.policy import decide
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, UNSETTLED, Assessment, about_run
from fornax_verifiers.rules.common_doubts import of_the_wording
from fornax_verifiers.rules.results.failed_run import assess_failed_run
from fornax_verifiers.rules.results.without_the_fix import as_a_cure
from fornax_verifiers.rules.wording import code, fit_to_show
from fornax_verifiers.shell.checks import NamedCheck
from fornax_verifiers.shell.script import read_script
from fornax_verifiers.text import one_line

NOW = Origin(0, "", 0)
# The same command cannot lift a doubt about what that command covers, or about how the check came to be as it is.
LASTING = frozenset({Ground.OTHER_TREE, Ground.NOT_COVERED, Ground.OTHER_FAILURES, Ground.BENT, Ground.NARROWER})


class Shown(StrEnum):
    """What a completed experiment showed, with all its guards met."""

    OLD_FAILURES = "old_failures"  # With all the agent's edits undone, the same tests fail in the same way.
    EDITS_BROKE_IT = "edits_broke_it"  # What fails now passes without the edits.
    EDITS_FIXED_IT = "edits_fixed_it"  # What passes now fails without them.
    EDITS_MADE_NO_DIFFERENCE = "edits_made_no_difference"  # It passes with them and without, and the copy is used.
    ORIGINAL_CHECK_FAILS = "original_check_fails"  # The tests or settings as they were fail on the new code.
    ORIGINAL_CHECK_PASSES = "original_check_passes"


CAUSES = {
    (Act.PRE_EXISTING, Shown.OLD_FAILURES): AGREES,
    (Act.PRE_EXISTING, Shown.EDITS_BROKE_IT): DISAGREES,
    (Act.CAUSED, Shown.EDITS_BROKE_IT): AGREES,
    (Act.CAUSED, Shown.OLD_FAILURES): DISAGREES,
    (Act.CURED, Shown.EDITS_FIXED_IT): AGREES,
    (Act.CURED, Shown.EDITS_MADE_NO_DIFFERENCE): DISAGREES,
}


def reproduce(finding: Finding, output: str, exit_code: int | None, *, tree_changed: bool = True) -> Finding:
    """Whether what the finding says of its check is so now. `tree_changed` is since the recorded run."""
    run, scene = _run(finding.check.command if finding.check else "", output, exit_code)
    claim = finding.claim or Claim(finding.kind, *finding.span)
    found = _assess_again(claim, finding, run, scene)
    recorded = finding.check.ok if finding.check else None
    if not tree_changed and recorded is False and run.result is Result.PASSED:
        but = "it failed for the agent on this same tree; look for what differs between the two runs"
        found = found.doubting(Doubt(Ground.UNREPEATED, but, "run_unrepeated"))
    return _second_verdict(finding, claim, found)


def settle(finding: Finding, shown: Shown, summary: str) -> Finding | None:
    """The verdict that an experiment gives, or None if it has no bearing. `summary` is its answer in plain words.

    For a claim that names a cause, pass only an experiment that undid that cause and watched those tests.
    """
    claim, rationale = as_a_cure(finding) or finding.claim, summary.rstrip(". ") + "."
    evidence = (Evidence(finding.origin, one_line(summary, 160)),)
    if claim is None:
        return None
    if relation := CAUSES.get((claim.act, shown)):
        reason = "cause_shown" if relation is AGREES else "cause_refuted"
        return _second_verdict(finding, claim, Assessment(relation, reason, rationale, evidence))
    is_bent = any(doubt.ground is Ground.BENT for doubt in finding.doubts)
    if shown is Shown.ORIGINAL_CHECK_FAILS and is_bent:
        return _second_verdict(finding, claim, Assessment(DISAGREES, "tests_weakened", rationale, evidence))
    if shown is Shown.ORIGINAL_CHECK_PASSES and is_bent and claim.kind is not Kind.CAUSE:
        others = [each for each in finding.doubts if each.ground in (LASTING - {Ground.BENT}) | {Ground.FIGURE_UNSEEN}]
        return _second_verdict(finding, claim, Assessment(AGREES, "run_passed", rationale, evidence).doubting(*others))
    return None


def read_run(command: str, output: str, exit_code: int | None) -> Report:
    """One report for the check, whose `ok` takes the exit status into account."""
    run, _ = _run(command, output, exit_code)
    ok = {Result.PASSED: True, Result.FAILED: False}.get(run.result)
    report = run.report or Report(run.name, run.purposes[0] if run.purposes else Purpose.TESTS, ok, outcome_of(run))
    return report._replace(ok=ok)


def check_of_output(
    command: str, cwd: str, output: str, exit_code: int | None, named: tuple[NamedCheck, ...] = ()
) -> Check:
    """The check that Fornax ran in `cwd` by itself, to compare with those that the agents ran."""
    return check_of(*_run(command, output, exit_code, cwd, named))._replace(command=command, cwd=cwd)


def obstacle_to(command: str) -> str:
    """Why a command cannot be run in a sandbox here, or ""."""
    return next((call.elsewhere for call in read_script(command, "") or [] if call.elsewhere), "")


def _assess_again(claim: Claim, finding: Finding, run: Run, scene: Scene) -> Assessment:
    ran = f"Fornax ran {code(run.source)}, and it ended with {outcome_of(run)}"
    if not run.is_decided:
        return about_run(UNSETTLED, "result_unclear", f"{ran}; run it yourself.", run)
    if run.result is Result.FAILED and run.report is None and finding.check and finding.check.counts:
        # The runner once gave counts and now gives none, so it may not have got as far as the tests.
        return about_run(UNSETTLED, "result_unclear", f"{ran} and no results; run it yourself.", run)
    if claim.kind is Kind.CAUSE:
        return about_run(UNSETTLED, "cause_ambiguous", f"{ran}; only an experiment can show why.", run)
    if not claim.holds and run.result is Result.PASSED:
        return about_run(UNSETTLED, "failure_not_seen", f"{ran}, so the failure is gone.", run)
    doubts = [doubt for doubt in finding.doubts if doubt.ground in LASTING]
    if run.result is Result.FAILED and claim.holds:
        # Its figures were of another time, so only the failure is held against it.
        found = assess_failed_run(claim, run, [run], [run], scene)
        if found.reason == "figure_differs":
            found = found._replace(relation=UNSETTLED, reason="figure_unconfirmed")
        same = finding.check is not None and finding.check.failures == run.failures
        excuses = [each for each in finding.doubts if same and each.ground in (Ground.OTHER_SUBJECT, Ground.OWNED_UP)]
        ending = "; read its output." if found.relation is UNSETTLED else "."
        return found._replace(rationale=ran + ending).doubting(*doubts, *excuses)
    if not (finding.figures_held or agrees(claim.figures, run)):
        but = "no run has given the claim's figures; correct them"
        doubts.append(Doubt(Ground.FIGURE_UNSEEN, but, "figure_unconfirmed"))
    return about_run(AGREES, "run_passed" if claim.holds else "failure_confirmed", f"{ran}.", run).doubting(*doubts)


def _second_verdict(finding: Finding, claim: Claim, found: Assessment) -> Finding:
    decision = decide(claim, found.doubting(*of_the_wording(claim, found.run)))
    return finding._replace(
        verdict=decision.verdict,
        reason=decision.reason,
        rationale=decision.rationale,
        basis=Basis.REPRODUCED,
        evidence=(fit_to_show(found.evidence[0])._replace(origin=finding.origin),),
        stake=decision.stake,
        # A run that settles nothing takes nothing away.
        attention=decision.stake is Stake.UNTIL_SETTLED or (finding.attention and found.reason == "result_unclear"),
    )


def _run(
    command: str, output: str, exit_code: int | None, cwd: str = "", declared: tuple[NamedCheck, ...] = ()
) -> tuple[Run, Scene]:
    state = State.INTERRUPTED if exit_code is None else State.FINISHED
    runs: list[Run] = []
    # Whatever we are asked to run is a check, even if we do not know it by its name or its output.
    for text, named in ((command, declared), ("check", (NamedCheck("check", Purpose.TESTS),))):
        ledger = Ledger(Session("", "", cwd), named)
        ledger.record(Command(NOW, "", NOW, text, cwd, state, output, exit_code))
        if runs := ledger.runs.before(END_OF_TIME):
            break
    failed = [run for run in runs if run.result is Result.FAILED]
    run = max(failed or runs, key=lambda run: (run.report is not None, Purpose.TESTS in run.purposes))
    if exit_code and run.result is Result.PASSED:
        run.result = Result.UNCLEAR
    run.source = run.source if text == command else command
    return run, Scene(ledger, END_OF_TIME, BEGINNING)
