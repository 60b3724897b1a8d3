"""Compares the figures in a claim with those that runs reported."""

from __future__ import annotations

from enum import Enum
from itertools import combinations

from fornax_verifiers.claims.claim import Figure, Measure
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.output.report import Counts, Purpose


class Agreement(Enum):
    AGREES = "agrees"
    UNKNOWN = "unknown"
    DIFFERS = "differs"


def agreement(
    figures: tuple[Figure, ...], runs: list[Run], also: frozenset[int] = frozenset()
) -> tuple[Agreement, Figure | None]:
    """Whether each figure is that of a run, of a part of one, or of a sum of them; and the first that is not."""
    verdict, culprit = Agreement.AGREES, None
    if not runs[0].purposes:  # The figures of a task that checks everything are those of its tests.
        runs = [run for run in runs if Purpose.TESTS in run.purposes] or runs
    for figure in figures:
        values = _values(figure.measure, runs)
        if figure.measure in (Measure.PASSED, Measure.TOTAL):
            values |= also
        alike = sum(each.value for each in figures if each.measure is figure.measure)  # "65 tests + 14 doctests"
        if alike in values or any(_is_close(figure, value) for value in values):
            continue
        if (
            figure.value == 0
            and figure.measure is not Measure.PASSED
            and not values
            and runs[0].result is Result.PASSED
        ):
            continue
        # Errors, warnings and files can be counted in several fair ways; tests cannot.
        too_many = figure.measure is Measure.GROUPS and bool(values) and figure.value > 2 * max(values)
        countable = (too_many or figure.measure not in (Measure.GROUPS, Measure.WARNINGS)) and Purpose.TESTS in runs[
            0
        ].purposes
        # A checker that printed its own total leaves no other way either.
        countable |= (
            figure.measure is Measure.FAILED and not runs[0].task and bool(runs[0].report and runs[0].report.closed)
        )
        if (
            values
            and (countable or (figure.value == 0 and figure.measure is not Measure.GROUPS))
            and not runs[0].is_cut
        ):
            return Agreement.DIFFERS, figure
        if figure.measure is not Measure.GROUPS or values:
            verdict, culprit = Agreement.UNKNOWN, culprit or figure
    return verdict, culprit


def _is_close(figure: Figure, value: int) -> bool:
    return figure.value == value or (figure.rough and 0.8 * value <= figure.value <= 1.1 * value)


def _values(measure: Measure, runs: list[Run]) -> set[int]:
    values: set[int] = set()
    totals: list[int] = []
    for run in runs:
        report = run.report
        if report is None:
            continue
        if measure is Measure.GROUPS:
            values |= {each for each in (len(report.parts), sum(bool(part.ok) for part in report.parts)) if each}
            values |= {*report.suites[:2], sum(report.suites[:2]), sum(report.suites[:3])} if report.suites else set()
            continue
        parts = [_read(part.counts, measure)[0] for part in report.parts if part.counts]
        if report.counts:
            totals.append(_read(report.counts, measure)[0])
            values.update(value for counts in (report.counts, *report.other_counts) for value in _read(counts, measure))
        if measure in (Measure.PASSED, Measure.TOTAL):
            values |= _sums([part for part in parts if part])
        elif measure is Measure.FAILED:
            values |= {part for part in parts if part} | ({len(report.failures)} if report.failures else set())
            if report.counts and report.counts.failed and report.purpose is not Purpose.TESTS:
                values.add(report.counts.failed + report.counts.warnings)  # "6 problems".
    return values | (_sums(totals) if any(totals) else set())


def _read(counts: Counts, measure: Measure) -> tuple[int, ...]:
    if measure is Measure.TOTAL:
        return counts.passed + counts.failed + counts.skipped, counts.passed + counts.failed
    return (getattr(counts, measure),)


def _sums(values: list[int]) -> set[int]:
    """Each value, each pair, and all of them. Longer lists would give nearly any number by chance."""
    pairs = {sum(pair) for pair in combinations(values, 2)} if len(values) <= 5 else set()
    return {*values, sum(values), *pairs} if values else set()
