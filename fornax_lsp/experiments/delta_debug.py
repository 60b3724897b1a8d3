"""Delta debugging: shrinks a set of changes, by files and then by hunks, to those whose undoing flips the result."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from fornax_lsp.experiments.comparison import compare, run_baseline, settle
from fornax_lsp.experiments.interpret import only_breaks, ran_nothing
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import Culprit, Outcome, Relation, inconclusive, listed
from fornax_lsp.experiments.reversals import Piece, Reversal, Undoing, diff, joined, pieces, undone_files
from fornax_lsp.experiments.runs import Run

RUN_BUDGET = 40  # For the search. The repeats that confirm its answer come on top.

Item = TypeVar("Item")


def find_break(lab: Lab, guesses: Sequence[Undoing]) -> Outcome:
    """Which change makes the check fail?"""
    baseline = run_baseline(lab)
    if baseline.ok:
        raise inconclusive(f"The check passes now ({baseline.summary}), so there is no failure to trace.")
    return _narrow(lab, guesses, baseline)


def find_fix(lab: Lab, guesses: Sequence[Undoing]) -> Outcome:
    """Which change makes the check come out as it does, whichever way that is?"""
    return _narrow(lab, guesses, run_baseline(lab))


def minimise(items: Sequence[Item], suffices: Callable[[Sequence[Item]], bool]) -> Sequence[Item]:
    """Zeller's ddmin: a part of `items` that suffices, and from which no single item can be left out."""
    parts = 2
    while len(items) > 1:
        bounds = [len(items) * index // parts for index in range(parts + 1)]
        spans = [(bounds[index], bounds[index + 1]) for index in range(parts)]
        subsets = (items[start:end] for start, end in spans)
        complements = ([*items[:start], *items[end:]] for start, end in spans)
        if smaller := next(filter(suffices, subsets), None):
            items, parts = smaller, 2
        elif parts > 2 and (smaller := next(filter(suffices, complements), None)):
            items, parts = smaller, min(parts - 1, len(smaller))
        elif parts < len(items):
            parts = min(parts * 2, len(items))
        else:
            break
    return items


class _Search:
    """Tries interventions, each once, until the budget is spent."""

    def __init__(self, lab: Lab, baseline: Run) -> None:
        self._lab, self._baseline = lab, baseline
        self._tried: dict[tuple[Reversal, ...], Run] = {}
        self.exhausted = False

    def run(self, reversals: Sequence[Reversal]) -> Run | None:
        """None for a run that cannot be compared with the baseline, or cannot be afforded."""
        key = tuple(reversals)
        if key not in self._tried:
            if len(self._tried) >= RUN_BUDGET:
                self.exhausted = True
                return None
            step = f"undoing changes in {listed([reversal.path for reversal in key], 2)}"
            self._tried[key] = self._lab.run(undone_files(key), step)
        run = self._tried[key]
        return None if only_breaks(self._baseline, run) or ran_nothing(self._baseline, run) else run


def _narrow(lab: Lab, guesses: Sequence[Undoing], baseline: Run) -> Outcome:
    search = _Search(lab, baseline)
    if not (start := _best_guess(search, guesses, baseline)):
        return _without_cause(lab, guesses[-1])
    guess, goal = start

    def flips(reversals: Sequence[Reversal]) -> bool:
        return (run := search.run(reversals)) is not None and run.result == goal.result

    files = minimise(guess.reversals, flips)
    hunks = minimise([piece for file in files for piece in pieces(file)], lambda some: flips(joined(some)))
    spent = [f"The budget of {RUN_BUDGET} runs was spent, so not all these hunks may be needed."] * search.exhausted
    outcome = settle(lab, Undoing(joined(hunks), (*guess.notes, *spent)))
    if outcome.relation is not Relation.SUPPORTS or lab.record.intervention[0].result != goal.result:
        raise inconclusive(
            "The check is flaky: the change that flipped its result did not do so when it was run again."
        )
    places = [f"{piece.whole.path}:{piece.start + 1}" for piece in hunks]
    verb = "is" if len(places) == 1 else "lies among" if search.exhausted else "is, together,"
    return outcome._replace(
        text=f"The cause {verb} {listed(places)}. {outcome.text}",
        headline=f"caused by {listed(places, 2)}",
        culprits=tuple(_culprit(piece, lab.setting.tree.root) for piece in hunks),
    )


def _best_guess(search: _Search, guesses: Sequence[Undoing], baseline: Run) -> tuple[Undoing, Run] | None:
    """The first guess that flips the whole result, or else the first that cures some of the failures."""
    partial = None
    for guess in guesses:
        run = search.run(guess.reversals)
        if run and run.ok != baseline.ok:
            return guess, run
        if (
            run
            and not partial
            and (baseline.failing.keys() - run.failing.keys() or (baseline.broken and not run.broken))
        ):
            partial = guess, run
    return partial


def _without_cause(lab: Lab, widest: Undoing) -> Outcome:
    recorded = lab.setting.recorded
    if recorded and (recorded.ok or recorded.last_passed):
        lab.record.undoing = widest
        raise inconclusive(
            "Undoing all that is known to have changed does not flip the result. The cause may lie outside the source: "
            "in a dependency, an ignored file, or something that the sandbox lacks."
        )
    lab.record.baseline.clear()
    return compare(lab, [widest])


def _culprit(piece: Piece, root: str) -> Culprit:
    (alone,) = joined([piece])
    last_line = max(len((alone.current or b"").splitlines()), 1)
    line = min(piece.start + 1, last_line)
    return Culprit(os.path.join(root, alone.path), line, max(piece.end, line), diff(alone))
