"""mix test."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import MISSED_COVERAGE, N, out_of, tally, tests_report
from fornax_verifiers.output.runners.tap import is_bats
from fornax_verifiers.output.scan import Match, Reader, runs_of

_KIND = r"(?:tests?|doctests?|property|properties|features?)"
_SUMMARY = (
    rf"^(?P<kinds>(?:{N} {_KIND}, ){{1,4}})(?P<rest>{N} failures?(?:, {N} (?:excluded|invalid|skipped)){{0,3}}"
    rf"(?: \({N} excluded\))?)$"
    rf"|^Result: (?P<passed>{N})(?:/(?P<total>{N}))? passed(?P<others>.*)|^There are no tests to run$"
)
_PROBLEM = rf"^ *+\d++\) ((?:test|doctest|property|feature) .*)\n ++(\S+?\.exs?):({N})$"


def read_mix_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_SUMMARY, mark=_PROBLEM, opening=r"^Running ExUnit with seed"):
        if run.closing and is_bats(run, hints):
            continue
        if not run.closing and run.has("== Compilation error") and "mix test" in hints:
            continue  # The compiler's report speaks for the tests.
        failures = []
        for match, details in run.under(_PROBLEM):
            lines = [frame[2] for frame in details.every(rf"^ ++(\S+?\.exs):({N}): \(test\)") if frame[1] == match[2]]
            failures.append(Failure(match[1], match[2], int(lines[0] if lines else match[3]), details.first_line()))
        report = tests_report(
            "mix test",
            run,
            _counts(run.closing) if run.closing else None,
            failures=failures,
            trouble=MISSED_COVERAGE if run.after.has("Coverage test failed") else "",
        )
        kinds = pattern(N).findall(run.closing["kinds"] or "") if run.closing else []
        # "3 doctests, 40 tests" is fairly told as 40 tests too.
        if len(kinds) > 1 and report.ok:
            report = report._replace(other_counts=tuple(Counts(int(number)) for number in kinds))
        yield report


def _counts(summary: Match) -> Counts:
    if summary["passed"]:
        passed = int(summary["passed"])
        return tally(summary["others"])._replace(passed=passed, failed=int(summary["total"] or passed) - passed)
    if not summary["kinds"]:
        return Counts()
    counts = tally(summary["rest"])
    # Excluded tests are part of the total, unless they stand in brackets.
    excluded = 0 if "(" in summary["rest"] else counts.deselected
    return out_of(sum(map(int, pattern(N).findall(summary["kinds"]))) - excluded, counts)


READERS = (
    Reader(
        read_mix_test,
        (
            "…, 0 failures",
            "…, 1 failure",
            "…s, … failures",
            "failures,",
            "failure,",
            "Result: … passed…",
            "There are no tests to run",
            "Running ExUnit",
            "…) test ….exs:…",
        ),
    ),
)
