"""Compares the figures in a claim with those that runs reported."""

from __future__ import annotations

import re
from enum import Enum
from itertools import accumulate, combinations

from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.model.claim import Figure, Measure
from fornax_verifiers.model.report import Counts, Purpose, Report

# The closing lines of a runner that we have no reader for.
LOOSE_COUNT = re.compile(
    r"(?i)\b(\d{1,7}) (?:tests?|examples|specs|passed|passing|success)\b|(?:passed|succeeded|pass|\+)[:=]? ?(\d{1,7})\b"
)


COUNTING = (Measure.PASSED, Measure.TOTAL)


class Agreement(Enum):
    AGREES = "agrees"
    UNKNOWN = "unknown"
    DIFFERS = "differs"


def gives_a_share(figures: tuple[Figure, ...]) -> bool:
    """As "498 of 499 tests pass" does."""
    values = {figure.measure: figure.value for figure in figures}
    return values.get(Measure.TOTAL, 0) > values.get(Measure.PASSED, 0) > 0


def agrees(figures: tuple[Figure, ...], run: Run) -> bool:
    return agreement(figures, [run])[1] is None


def agreement(
    figures: tuple[Figure, ...], runs: list[Run], also: frozenset[int] = frozenset()
) -> tuple[Agreement, Figure | None]:
    """Whether each figure is that of a run, of a part of one, or of a sum of them; and the first that is not.

    With the runs in order, newest first, the latest few add up as well.
    """
    if not runs[0].purposes:  # The figures of a task that checks everything are those of its tests.
        runs = [run for run in runs if run.is_tests] or runs
    unconfirmed: list[Figure] = []
    for figure in figures:
        values = _values(figure.measure, runs)
        counts_passes = figure.measure in (Measure.PASSED, Measure.TOTAL)
        fair = values | also | (_loose_counts(runs[0]) if not values else set()) if counts_passes else values
        alike = sum(each.value for each in figures if each.measure is figure.measure)  # "65 tests + 14 doctests".
        none_of_a_pass = not (figure.value or values or counts_passes) and runs[0].result is Result.PASSED
        if none_of_a_pass or alike in fair or any(_is_close(figure, value) for value in fair):
            continue
        if values and not runs[0].is_cut and _has_one_true_value(figure, values, runs[0]):
            return Agreement.DIFFERS, figure
        if values or figure.measure is not Measure.GROUPS:
            unconfirmed.append(figure)
    return (Agreement.UNKNOWN, unconfirmed[0]) if unconfirmed else (Agreement.AGREES, None)


def _has_one_true_value(figure: Figure, values: set[int], run: Run) -> bool:
    """Warnings and files can be counted in several fair ways; tests, and the total that a checker prints, cannot."""
    if figure.measure is Measure.GROUPS:
        return run.is_tests and figure.value > 2 * max(values)
    if not figure.value or figure.measure is Measure.WARNINGS:
        return not figure.value
    return run.is_tests or (
        figure.measure is Measure.FAILED and not run.task and bool(run.report and run.report.closed)
    )


def _is_close(figure: Figure, value: int) -> bool:
    return figure.value == value or (figure.rough and 0.8 * value <= figure.value <= 1.1 * value)


def _loose_counts(run: Run) -> set[int]:
    matches = LOOSE_COUNT.findall(run.output[-400:]) if run.is_tests and run.result is Result.PASSED else []
    return {int(before or after) for before, after in matches}


def _values(measure: Measure, runs: list[Run]) -> set[int]:
    reports = [run.report for run in runs if run.report]
    if measure is Measure.GROUPS:
        return {value for report in reports for value in _groups(report) if value}
    values: set[int] = set()
    for report in reports:
        ways = (report.counts, *report.other_counts) if report.counts else ()
        values.update(value for counts in ways for value in _read(counts, measure))
        parts = [value for part in report.parts if part.counts and (value := _read(part.counts, measure)[0])]
        if measure in (Measure.PASSED, Measure.TOTAL):
            values |= _sums(parts) | {sum(parts) - max(parts, default=0)} - {0}  # "347 unit and 14 other tests".
        elif measure is Measure.FAILED and report.ok is False:
            # A checker's "6 problems" are its errors and its warnings.
            problems = report.counts.failed + report.counts.warnings if report.counts else 0
            # The failures that are listed may be only the last few of those that a checker counts.
            listed = len(report.failures) if report.purpose is Purpose.TESTS or not problems else 0
            values |= {*parts, listed, problems, *(counts.failed for counts in report.other_counts)} - {0}
    totals = [_read(report.counts, measure)[0] for report in reports if report.counts]
    return values | (_sums(totals) | set(accumulate(totals)) if any(totals) else set())


def _groups(report: Report) -> tuple[int, ...]:
    suites = report.suites or Counts()
    passing = sum(bool(part.ok) for part in report.parts)
    return len(report.parts), passing, suites.passed, suites.failed, *_read(suites, Measure.TOTAL)


def _read(counts: Counts, measure: Measure) -> tuple[int, ...]:
    if measure is Measure.TOTAL:
        return counts.passed + counts.failed + counts.skipped, counts.passed + counts.failed
    return (getattr(counts, measure),)


def _sums(values: list[int]) -> set[int]:
    """Each value, each pair, and all of them. Pairs from a longer list would give nearly any number by chance."""
    pairs = {sum(pair) for pair in combinations(values, 2)} if len(values) <= 5 else set()
    return {*values, sum(values), *pairs} if values else set()
