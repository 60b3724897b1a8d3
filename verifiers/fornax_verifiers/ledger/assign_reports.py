"""Gives each check of a command line its own reports, and learns from them how far the line got."""

from __future__ import annotations

from itertools import pairwise

from fornax_verifiers.model.events import Command
from fornax_verifiers.model.report import Purpose, Report
from fornax_verifiers.output.read import read_reports
from fornax_verifiers.shell.checks import CheckCall
from fornax_verifiers.shell.complaints import complains
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.outcomes import Outcome, View, note_failed, note_ran, note_status
from fornax_verifiers.shell.script import Call

Checks = dict[int, CheckCall | None]  # By step. `None` is a call that may run anything.


def reports_by_step(
    command: Command, calls: list[Call], checks: Checks, outcomes: list[Outcome]
) -> dict[int, list[Report]]:
    """This also completes the `outcomes` with what the reports prove."""
    sharing: dict[str, Checks] = {}
    for at, check in checks.items():
        written = set(calls[at].step.writes)
        if written and any(call.program in READERS and not written.isdisjoint(call.words) for call in calls[at + 1 :]):
            outcomes[at].view, outcomes[at].output = View.END, outcomes[-1].output  # `pytest > log; tail log`.
        if outcomes[at].view is not View.NOTHING and outcomes[at].output:
            sharing.setdefault(outcomes[at].output, {})[at] = check
    found: dict[int, list[Report]] = {at: [] for at in checks}
    for output, steps in sharing.items():
        known = [check for check in steps.values() if check]
        hints = [hint for check in known for hint in (check.tool.purposes if check.task else [check.name])]
        for report in read_reports(output, hints):
            # A summary that the command line itself spells out was printed, not earned.
            earned = known or output[slice(*report.span)].strip("= \n") not in command.text
            if earned and (takers := _takers(report, steps)):
                free = [at for at in takers if all(each.purpose is not report.purpose for each in found[at])]
                found[free[0] if free else takers[-1]].append(report)
        _share_with_its_like(output, steps, found, outcomes)
    if not command.exit_code and not any(found.values()):
        return found
    # A task's report is its own only by guess, where an earlier task may have printed it.
    first_task = min((at for at, check in checks.items() if check is None or check.task), default=len(calls))
    sure = {
        at: own for at, own in found.items() if at <= first_task or outcomes[at].alone or _is_named(checks[at], own)
    }
    _learn(command, calls, outcomes, sure)
    return found


def _share_with_its_like(output: str, steps: Checks, found: dict[int, list[Report]], outcomes: list[Outcome]) -> None:
    """Two runs of a tool that reports in parts read as one. Where no part failed and nothing complains, both passed."""
    for (before, first), (at, check) in pairwise(steps.items()):
        if not (first and check and check.name == first.name and check.tool.in_parts and found[before]) or found[at]:
            continue
        report = found[before][-1]
        is_shown = outcomes[at].is_heard and outcomes[at].view in (View.WHOLE, View.END)
        if is_shown and report.ok and output[report.span[1] :].count("\n") < 3 and not complains(output):
            found[at].append(report._replace(counts=None, suites=None, parts=(), other_counts=(), summary="no failure"))


def _takers(report: Report, steps: Checks) -> list[int]:
    """The steps that are likeliest to have printed it."""
    known = [(at, check) for at, check in steps.items() if check]
    return (
        [at for at, check in known if check.name == report.tool]
        or [at for at, check in known if check.task and report.purpose in check.tool.purposes]
        or [at for at, check in known if not check.task and check.tool.purposes[0] is report.purpose]
        or [at for at, check in steps.items() if not check or (check.task and not check.tool.purposes)]
        or [at for at, check in known if check.task or report.purpose in check.tool.purposes]
        or [at for at, check in known if Purpose.CI in check.tool.purposes]
    )


def _is_named(check: CheckCall | None, reports: list[Report]) -> bool:
    """A compiler's error names no step: a lint task prints the same as the test run that was to follow it."""
    named = (each for each in reports if not each.broken and check)
    return any(each.purpose is Purpose.TESTS or (check and each.tool == check.name) for each in named)


def _learn(command: Command, calls: list[Call], outcomes: list[Outcome], reports: dict[int, list[Report]]) -> None:
    """In `test && lint && fmt`, a report from `lint` shows that `test` passed, and a bad one that `fmt` never ran."""
    for at, own in reports.items():
        if own:
            note_ran(calls, outcomes, at)
    if not command.exit_code:
        return
    blamed = False
    for at, own in reports.items():
        chained = any(call.step.joiner == "&&" for call in calls[at + 1 : at + 2])
        if any(report.ok is False for report in own) and outcomes[at].status != 0:
            note_failed(calls, outcomes, at)
            blamed = True
        elif own and chained and outcomes[at].status is None and all(each.ok and each.closed for each in own):
            outcomes[at].status = 0
    if not blamed and len(calls) > 1:
        note_status(calls, outcomes, len(calls) - 1, command.exit_code)
