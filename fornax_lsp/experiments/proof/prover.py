"""Settles every change in as few and as short runs as it can, and no answer on the word of one run.

1. The whole check runs with probes, and tells which tests reach which change.
2. The changes that no test reached become traps, all at once. If the check still passes, they are `untested`.
3. Each other change is taken away, and its tests run until one fails. Several such failures are then seen again in one
   run, and their tests are seen to pass on the tree as it is. Those changes are `tested`.
4. The rest are taken away all at once. If the whole check still passes, they are `exercised`.

Where a run for many changes fails, they are halved until the one is found that matters.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fornax_lsp.board.proofs import State
from fornax_lsp.experiments import comparison
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import listed
from fornax_lsp.experiments.proof.changes import Attempt, Change, Changes
from fornax_lsp.experiments.proof.file_use import FileUse
from fornax_lsp.experiments.proof.probes import Probes, Reach, Test
from fornax_lsp.experiments.proof.selection import Selector, Tests
from fornax_lsp.experiments.proof.splices import Splice
from fornax_lsp.experiments.proof.trials import Sign, Trial, Trials
from fornax_lsp.experiments.runs import Run

CONFIRMED_AT_ONCE = 5
SURPRISE_ROUNDS = 3


class Answer(NamedTuple):
    state: State
    tests: tuple[str, ...] = ()
    reason: str = ""


class Survey(NamedTuple):
    """What the first runs showed."""

    baseline: Run
    probes: Probes
    reach: Reach | None  # None if the probes disturb the check.
    use: FileUse
    selector: Selector


class Held(NamedTuple):
    """A change without which some tests have failed once."""

    change: Change
    attempt: Attempt
    names: frozenset[str]
    tests: Tests  # How to run those.


class Prover:
    def __init__(self, lab: Lab, changes: Changes, survey: Survey, settle: Callable[[Change, Answer], None]) -> None:
        self._lab, self._changes, self._survey, self._settle = lab, changes, survey, settle
        self._trials = Trials(lab, changes, survey.selector, survey.baseline)
        self._held: list[Held] = []
        self._spared: dict[Change, Attempt] = {}  # Their own tests pass without them.

    def prove(self, changes: Sequence[Change]) -> None:
        unreached = [change for change in changes if self._is_probed(change) and not self._reaching([change.number])]
        self._clear_unreached(unreached)
        for change in (change for change in changes if change not in unreached):
            self._try(change, self._tests_for(change.attempts[0]))
            if len(self._held) >= CONFIRMED_AT_ONCE:
                self._confirm_all()
        self._confirm_all()
        while self._spared:
            spared, self._spared = self._spared, {}
            self._clear_spared(spared)
            self._confirm_all()

    def _clear_unreached(self, changes: Sequence[Change]) -> None:
        if not changes:
            return
        probes = self._survey.probes
        undone = [change.attempts[0] for change in changes if not probes.is_exact(change)]
        splices = [*probes.traps(filter(probes.is_exact, changes)), *_joined(undone)]
        if self._passes_steadily(splices, len(changes), "changes that no test reached").sign is Sign.PASSES:
            for change in changes:
                self._settle(change, self._unless_doubted(change, State.UNTESTED))
        elif len(changes) == 1:
            self._try(changes[0], None)
        else:
            self._clear_unreached(changes[: len(changes) // 2])
            self._clear_unreached(changes[len(changes) // 2 :])

    def _clear_spared(self, spared: dict[Change, Attempt]) -> None:
        """The whole check has the last word: a test can depend on a change through what another test left behind."""
        trial = self._passes_steadily(_joined(list(spared.values())), len(spared), "changes that no test holds")
        items = list(spared.items())
        if trial.sign is Sign.PASSES:
            for change in spared:
                self._settle(change, self._passing_answer(change))
        elif len(items) > 1:
            self._clear_spared(dict(items[: len(items) // 2]))
            self._clear_spared(dict(items[len(items) // 2 :]))
        else:
            ((change, attempt),) = items
            if trial.wants_more and attempt != change.attempts[-1]:
                self._spared[change] = change.attempts[-1]
            elif trial.sign is Sign.FAILS:
                self._held.append(Held(change, attempt, frozenset(trial.failures), None))
            else:
                self._settle(change, Answer(State.UNKNOWN, reason=trial.reason))

    def _try(self, change: Change, tests: Tests) -> None:
        """Takes the change away, along with more of its like if the code does not load or fit without them."""
        attempt, *wider = change.attempts
        trial = self._trials.run(attempt.splices, tests, f"without {_place(change)}")
        if wider and trial.wants_more:
            attempt, tests = wider[0], tests and self._tests_for(wider[0])
            trial = self._trials.run(attempt.splices, tests, f"without {_place(change)} and what goes with it")
        if trial.sign is Sign.PASSES:
            self._spared[change] = attempt
        elif trial.sign is Sign.FAILS:
            failing = self._survey.selector.among(tests, trial.failures.values())
            self._held.append(Held(change, attempt, frozenset(trial.failures), failing))
        elif tests and self._control(tests).sign is not Sign.PASSES:
            self._try(change, None)  # It was the choice of tests that did not work.
        else:
            self._settle(change, Answer(State.UNKNOWN, reason=trial.reason))

    def _confirm_all(self) -> None:
        while self._held:
            batch: list[Held] = []
            for held in self._held:
                batch += [held] * all(self._is_apart(held, other) and self._is_apart(other, held) for other in batch)
            self._held = [held for held in self._held if held not in batch]
            self._confirm(batch)

    def _confirm(self, batch: Sequence[Held]) -> None:
        chosen = [held.tests for held in batch if held.tests]
        tests = frozenset().union(*chosen) if chosen else None
        steady = {held: held.names for held in batch}
        splices = _joined([held.attempt for held in batch])
        step = f"again without {listed([_place(held.change) for held in batch], 1)}"
        for round in self._rounds(len(batch), least=SURPRISE_ROUNDS if any(map(self._is_surprise, batch)) else 1):
            # Taking turns would give each arm one side of a test that fails every other time.
            control = self._control(tests) if round % 2 else None
            trial = self._trials.run(splices, tests, step, stop=len(batch) == 1 and tests is not None)
            if (control := control or self._control(tests)).sign is not Sign.PASSES:
                return self._after_failed_control(batch, tests, control, is_first=round == 0)
            steady = {held: names.intersection(trial.failures) for held, names in steady.items()}
            if not all(steady.values()):
                break
        is_complete = all(steady.values())
        for held, names in steady.items():
            if is_complete:
                self._settle(held.change, Answer(State.TESTED, tuple(sorted(names))))
            elif len(batch) > 1:
                self._confirm([held])  # One crash may have kept the other tests from running.
            else:
                reason = f"The check is flaky: without it, {listed(sorted(held.names))} failed once and not again."
                self._settle(held.change, Answer(State.UNKNOWN, reason=reason))

    def _after_failed_control(self, batch: Sequence[Held], tests: Tests, control: Trial, *, is_first: bool) -> None:
        """Tests that fail on the tree as it is are flaky, unless they always do so when they run without the others."""
        if len(batch) > 1:
            for held in batch:
                self._confirm([held])
        elif tests and is_first and all(self._control(tests).sign is control.sign for _ in self._rounds(1)):
            change, attempt = batch[0].change, batch[0].attempt
            trial = self._trials.run(attempt.splices, None, f"without {_place(change)}, all the tests")
            if trial.sign is Sign.FAILS:
                self._held.append(Held(change, attempt, frozenset(trial.failures), None))
            else:
                self._spared[change] = attempt
        else:
            reason = f"The check is flaky: {listed(sorted(control.failures)) or 'it'} failed with the change in place."
            self._settle(batch[0].change, Answer(State.UNKNOWN, reason=reason))

    def _control(self, tests: Tests) -> Trial:
        return self._trials.run((), tests, "the same tests on the tree as it is", stop=False)

    def _passes_steadily(self, splices: Sequence[Splice], count: int, what: str) -> Trial:
        for _ in self._rounds(count):
            if (trial := self._trials.run(splices, None, f"all the tests, for {what}")).sign is not Sign.PASSES:
                break
        return trial

    def _rounds(self, count: int, least: int = 1) -> Iterator[int]:
        """The `least`, and more while they are cheap: so many changes have their share of the spare time."""
        spare, began = comparison.SPARE_SECONDS * count / len(self._changes.all), time.monotonic()
        for round in range(comparison.MOST_RUNS - 1):
            yield round
            if round + 1 >= least and (time.monotonic() - began) * (round + 2) / (round + 1) > spare:
                return

    def _passing_answer(self, change: Change) -> Answer:
        """For a change without which the whole check passes."""
        if self._survey.reach is None:
            why = "The probes that would tell whether they execute it disturb this check."
        elif self._is_probed(change) and not self._reaching([change.number]) and self._survey.probes.is_exact(change):
            why = "The runs disagree on whether they execute it, so the check may be flaky."
        elif self._is_probed(change):
            return self._unless_doubted(change, State.EXERCISED if self._reaching([change.number]) else State.UNTESTED)
        elif change.anchors and not change.in_function:
            return self._unless_doubted(change, State.EXERCISED)  # A constant has taken effect once it is compiled.
        else:
            why = "No probe can stand here to tell whether they execute it."
        return Answer(State.UNKNOWN, reason=f"The tests passed without it. {why}")

    def _unless_doubted(self, change: Change, state: State) -> Answer:
        baseline, reach = self._survey.baseline, self._survey.reach
        if not baseline.ok:
            return Answer(
                State.UNKNOWN, reason="No passing test holds it, and the tests that fail already cannot tell."
            )
        recorded, counts = self._lab.setting.recorded, baseline.report.counts
        if recorded and recorded.counts and counts and counts.skipped > recorded.counts.skipped:
            return Answer(State.UNKNOWN, reason="More tests were skipped in the copy than in the recorded run.")
        doubt = self._survey.use.doubt(change.path, reach, baseline) if reach else ""
        return Answer(State.UNKNOWN, reason=doubt) if doubt else Answer(state)

    def _is_probed(self, change: Change) -> bool:
        return self._survey.reach is not None and self._survey.probes.can_tell(change)

    def _reaching(self, numbers: Sequence[int]) -> frozenset[Test]:
        reach = self._survey.reach
        return frozenset(test for number in numbers for test in (reach.tests[number] if reach else ()))

    def _tests_for(self, attempt: Attempt) -> Tests:
        is_known = all(self._is_probed(self._changes.all[number]) for number in attempt.members)
        return self._survey.selector.pick(self._reaching(list(attempt.members))) if is_known else None

    def _is_surprise(self, held: Held) -> bool:
        """Whether the failing tests may never have reached the change, as is true of any flaky test in the suite."""
        if not self._is_probed(held.change):
            return False
        return not self._reaching([held.change.number]) or (held.tests is None and bool(self._tests_for(held.attempt)))

    def _is_apart(self, held: Held, other: Held) -> bool:
        """Whether the tests that hold the one never meet the other, so that one run can serve both."""
        meeting = self._tests_for(other.attempt)
        return held.tests is not None and meeting is not None and _keys(held.tests).isdisjoint(_keys(meeting))


def _keys(tests: frozenset[Test]) -> set[str]:
    return {test.name or test.file for test in tests}


def _joined(attempts: Sequence[Attempt]) -> list[Splice]:
    """What several attempts share is done once."""
    return list(dict.fromkeys(splice for attempt in attempts for splice in attempt.splices))


def _place(change: Change) -> str:
    return f"{change.path}:{change.line}"
