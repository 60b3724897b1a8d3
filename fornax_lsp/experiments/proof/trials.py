"""One run with some changes taken away, and what it shows when set beside the baseline."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from fornax_lsp.experiments.control import Overrun
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_lsp.experiments.proof.changes import Changes
from fornax_lsp.experiments.proof.selection import Selector, Tests
from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.runs import Run, require_no_hindrance
from fornax_verifiers.model.report import Failure

# Without a change a loop may never end. A run gets this many times the baseline's time, and these seconds more.
PATIENCE_FACTOR, PATIENCE_SECONDS = 5, 20.0
_UNDEFINED = re.compile(
    r"(?:NameError: name|local variable|free variable|has no attribute|Cannot access) '([\w$]+)'"
    r"|([\w$]+)\)? is not (?:defined|a function|a constructor)"
)
_WRONG_ARGUMENTS = re.compile(r"TypeError: .*(?:positional|keyword|keyword-only) argument")
_FILE = re.compile(r"\S+\.(?:py|[cm]?[jt]sx?)(?: \[.*\])?")


class Sign(Enum):
    PASSES = auto()
    FAILS = auto()  # Tests that the baseline passes.
    BREAKS = auto()  # The code does not load.
    UNCLEAR = auto()


class Trial(NamedTuple):
    sign: Sign
    failures: Mapping[str, Failure] = {}
    reason: str = ""  # Why it settles nothing.
    misfits: bool = False  # It fails as code does that has lost its other half.

    @property
    def wants_more(self) -> bool:
        """Whether taking more away along with the change may give another answer."""
        return self.sign is Sign.BREAKS or self.misfits


class Trials:
    def __init__(self, lab: Lab, changes: Changes, selector: Selector, baseline: Run) -> None:
        self._lab, self._changes, self._selector, self._baseline = lab, changes, selector, baseline
        self._seconds = PATIENCE_FACTOR * baseline.seconds + PATIENCE_SECONDS

    def run(self, splices: Iterable[Splice], tests: Tests, step: str, *, stop: bool = True) -> Trial:
        """With `stop`, the run may end at its first failure."""
        selection = self._selector.select(tests, stop=stop and self._baseline.ok)
        files = {**selection.files, **self._changes.files(splices)}
        try:
            run = self._lab.run(files, step, selection.options._replace(seconds=self._seconds))
        except Overrun:
            return Trial(Sign.UNCLEAR, reason=f"Without it, the tests did not end within {self._seconds:.0f} s.")
        return self._read(run, whole=tests is None)

    def _read(self, run: Run, *, whole: bool) -> Trial:
        baseline = self._baseline
        failures = {name: failure for name, failure in run.failing.items() if name not in baseline.failing}
        # A file that throws while it loads is reported as a failure, under the file's name.
        if (run.broken and not baseline.broken) or any(map(_FILE.fullmatch, failures)):
            return Trial(Sign.BREAKS, reason=f"Without it, an import or the build breaks: {run.load_error}")
        if not failures:
            # A step after the tests may still fail, such as a threshold of coverage.
            has_run = run.tests_passed >= baseline.tests_passed if whole else run.tests_run or run.report.empty
            has_named_all = _failed(run) <= _failed(baseline)
            if has_run and has_named_all and (run.tests_passed or run.ok or not whole):
                return Trial(Sign.PASSES)
            return Trial(Sign.UNCLEAR, reason=f"Without it, the check gives {run.summary}, and names no failing test.")
        try:
            require_no_hindrance(run, self._lab.setting.recorded)
        except Halt as halt:
            if halt.outcome.name is not Ending.INCONCLUSIVE:
                raise
            return Trial(Sign.UNCLEAR, reason=halt.outcome.text)
        undefined = {one or other for one, other in _UNDEFINED.findall(run.output)}
        if lost := sorted(undefined & self._changes.fragile):
            return Trial(Sign.BREAKS, reason=f"It cannot be taken away by itself: {lost[0]} is then undefined.")
        return Trial(Sign.FAILS, failures, misfits=bool(undefined or _WRONG_ARGUMENTS.search(run.output)))


def _failed(run: Run) -> int:
    return run.report.counts.failed if run.report.counts else 0
