"""Judges a check that Fornax ran itself."""

from __future__ import annotations

from fornax_verifiers.claims.extract import read_claims
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.ledger.timeline import END_OF_TIME
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.events import Command, Origin, Session, State
from fornax_verifiers.model.findings import Basis, Finding, Verdict
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.rules.judgement import code, fit_to_show, outcome_of, run_evidence
from fornax_verifiers.shell.checks import NamedCheck
from fornax_verifiers.shell.script import read_script

NOW = Origin(0, "", 0)


def reproduce(finding: Finding, output: str, exit_code: int | None) -> Finding:
    """The finding's second verdict: whether what it says of its check is so now. Its figures were of another time."""
    run = _run(finding.check.command if finding.check else "", output, exit_code)
    claims = [claim for claim in read_claims(finding.text) if claim.kind in (Kind.TESTS, Kind.CHECK)]
    said_passing = all(claim.holds for claim in claims)
    ran = f"Fornax ran {code(run.source)}, and it ended with {outcome_of(run)}"
    if run.result not in (Result.PASSED, Result.FAILED):
        verdict, reason, rationale = Verdict.REVIEW, "result_unclear", f"{ran}; run it yourself."
    elif run.result is Result.FAILED and run.report is None and finding.check and finding.check.counts:
        # The runner once gave counts and now gives none, so it may not have got as far as the tests.
        verdict, reason, rationale = Verdict.REVIEW, "result_unclear", f"{ran} and no results; run it yourself."
    elif finding.kind is Kind.CAUSE:
        verdict, reason, rationale = Verdict.REVIEW, "cause_ambiguous", f"{ran}; only an experiment can show why."
    elif (run.result is Result.PASSED) == said_passing:
        verdict, reason, rationale = Verdict.VERIFIED, "run_passed" if said_passing else "failure_confirmed", f"{ran}."
    elif not said_passing:
        verdict, reason, rationale = Verdict.REVIEW, "failure_not_seen", f"{ran}, so the failure is gone."
    elif (
        finding.check
        and finding.check.ok is False
        and finding.verdict is not Verdict.CONTRADICTED
        and finding.reason != "stale_failure"
    ):
        verdict, reason, rationale = (
            Verdict.REVIEW,
            "other_failures",
            f"{ran}; see whether the claim leaves those failures out.",
        )
    else:
        verdict, reason, rationale = Verdict.CONTRADICTED, "run_failed", f"{ran}; fix that and run it again."
    if verdict is Verdict.VERIFIED and finding.reason in ("narrower_run", "tests_weakened", "figure_differs"):
        # The same command cannot lift a doubt about what that command covers or counts.
        verdict, reason, rationale = (
            Verdict.REVIEW,
            finding.reason,
            f"{ran}, which leaves the first verdict's doubt; read that one.",
        )
    shown = fit_to_show(run_evidence(run))._replace(origin=finding.origin)
    return finding._replace(
        verdict=verdict, reason=reason, rationale=rationale, basis=Basis.REPRODUCED, evidence=(shown,)
    )


def read_run(command: str, output: str, exit_code: int | None) -> Report:
    """One report for the check, whose `ok` takes the exit status into account."""
    run = _run(command, output, exit_code)
    ok = {Result.PASSED: True, Result.FAILED: False}.get(run.result)
    report = run.report or Report(run.name, run.purposes[0] if run.purposes else Purpose.TESTS, ok, outcome_of(run))
    return report._replace(ok=ok)


def obstacle_to(command: str) -> str:
    """Why a command cannot be run in a sandbox here, or ""."""
    return next((call.elsewhere for call in read_script(command, "") or [] if call.elsewhere), "")


def _run(command: str, output: str, exit_code: int | None) -> Run:
    state = State.INTERRUPTED if exit_code is None else State.FINISHED
    runs: list[Run] = []
    # Whatever we are asked to run is a check, even if we do not know it by its name or its output.
    for text, named in ((command, ()), ("check", (NamedCheck("check", Purpose.TESTS),))):
        ledger = Ledger(Session("", "", ""), named)
        ledger.record(Command(NOW, "", NOW, text, "", state, output, exit_code))
        if runs := ledger.runs.before(END_OF_TIME):
            break
    failed = [run for run in runs if run.result is Result.FAILED]
    run = max(failed or runs, key=lambda run: (run.report is not None, Purpose.TESTS in run.purposes))
    if exit_code and run.result is Result.PASSED:
        run.result = Result.UNCLEAR
    run.source = run.source if text == command else command
    return run
