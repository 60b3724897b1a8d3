"""Failures that lie apart from the counts of a run, so that a pipe can hide them and leave a good summary."""

from __future__ import annotations

from fornax_verifiers.ledger.task_endings import TASK_FAILED
from fornax_verifiers.model.report import Report
from fornax_verifiers.output import patterns
from fornax_verifiers.shell.checks import CheckCall
from fornax_verifiers.shell.outcomes import Outcome, View

UNHANDLED = {
    "vitest": ("     Errors  1 error", "Vitest caught 1 unhandled error during the test run."),
    "bun test": (" 1 error", "# Unhandled error between tests"),
}
# What each prints just below that count. If it shows unasked, so did the lines around the summary.
NEXT_LINES = {"vitest": ("Start at", "   Start at  10:00:00"), "bun test": ("expect() calls", " 2 expect() calls")}
TOO_MANY_WARNINGS = "ESLint found too many warnings (maximum: 0)."
ONE_WARNING = "✖ 1 problem (0 errors, 1 warning)"
WARNING_LIMIT = r"--max-warnings[= ](\d{1,9})"
# With these, a tool gives 0 whatever it finds.
FORGIVING_OPTIONS = frozenset({"--exit-zero", "-Dmaven.test.failure.ignore", "-Dmaven.test.failure.ignore=true"})
DIED = r"(?:^|: +|\d )(?:Segmentation fault|Terminated|Killed)\b"


def may_hide_a_failure(check: CheckCall, words: list[str], outcome: Outcome, report: Report | None) -> bool:
    if not FORGIVING_OPTIONS.isdisjoint(words) and not (report and any(report.counts or ()) and report.closed):
        return outcome.view is not View.WHOLE
    if outcome.status is None and report and report.ok and _then_failed(check, outcome.output[report.span[1] :][:400]):
        return True
    if outcome.status is not None or not outcome.filters:
        return False
    if report and report.tool in UNHANDLED:
        cue, next_line = NEXT_LINES[report.tool]
        has_context = cue in outcome.output and not all(each.may_pass(next_line) for each in outcome.filters)
        return not (has_context or _lets_through(outcome, *UNHANDLED[report.tool]))
    if (report.tool if report else check.name) != "eslint" or _lets_through(outcome, TOO_MANY_WARNINGS):
        return False
    warnings = report.counts.warnings if report and report.counts else 0
    limit = patterns.first(WARNING_LIMIT, " ".join([*words, outcome.output[:1000]]))
    if limit is None:
        return bool(warnings) and words[0] != "eslint"  # A task may set a limit of its own.
    return warnings > int(limit[1]) or not _lets_through(outcome, ONE_WARNING)


def _then_failed(check: CheckCall, rest: str) -> bool:
    """Whether the next line after a report says that what printed it failed, or died with more to run."""
    line = rest.partition("\n")[2].lstrip("\n").partition("\n")[0]
    return bool(
        (check.task and TASK_FAILED.search(line))
        or ((check.task or check.tool.in_parts) and patterns.first(DIED, line))
    )


def _lets_through(outcome: Outcome, *lines: str) -> bool:
    return any(all(each.passes(line) for each in outcome.filters) for line in lines)
