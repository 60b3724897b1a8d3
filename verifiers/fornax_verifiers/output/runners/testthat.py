"""R's testthat."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Report
from fornax_verifiers.output.results import N, tests_report
from fornax_verifiers.output.scan import Passage, Reader, Run

_TALLY = rf"\[ FAIL ({N}) \| WARN ({N}) \| SKIP ({N}) \| PASS ({N}) \]"


def read_testthat(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """It counts expectations, and may print its tally again after each. A smaller one begins another run."""
    whole = Passage(text)
    tallies = [(match, [int(number) for number in match.groups()]) for match in whole.every(_TALLY)]
    for at, (match, (failed, warnings, skipped, passed)) in enumerate(tallies):
        is_last = at + 1 == len(tallies) or sum(tallies[at + 1][1]) < sum(tallies[at][1])
        if is_last and (failed or passed):
            yield tests_report("testthat", Run(whole, match, []), Counts(passed, failed, skipped, 0, warnings))


READERS = (Reader(read_testthat, ("[ FAIL … | PASS …",)),)
