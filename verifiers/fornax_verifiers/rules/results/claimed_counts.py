"""The figures in a claim of success, against the runs that passed."""

from __future__ import annotations

from collections import Counter

from fornax_verifiers.evidence.counts import COUNTING, Agreement, agreement
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.evidence.select_runs import qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.ledger.edits import tests_added
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Figure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.rules.assessment import DISAGREES, Assessment, about_run
from fornax_verifiers.rules.results.miscounts import doubts_of_a_miscount, is_near
from fornax_verifiers.rules.wording import ended

RECENT = 20


def assess_figures(
    claim: Claim, run: Run, current: list[Run], earlier: list[Run], scene: Scene
) -> Assessment | Doubt | None:
    """None if they all agree."""
    if not (run.is_tests or run.counts.passed or not run.purposes):  # In "phase 4 builds", nothing is counted.
        claim = claim._replace(figures=tuple(each for each in claim.figures if each.measure not in COUNTING))
    if not claim.figures:
        return None
    parts = [*claim.subject.names, *qualifiers(claim.subject)]
    # The same tests run twice add up to nothing more.
    fresh = (each for each in reversed(current) if each.result is Result.PASSED and is_fresh(each, scene))
    distinct = {(each.name, each.cwd, each.reach, each.counts): each for each in (*fresh, run)}
    others = [each for each in reversed(distinct.values()) if each is not run]
    also = _counts_of_a_part(parts, run, earlier, scene) if parts else frozenset()
    agreed, figure = agreement(_without_breakdown(claim.figures, run), [run, *others], also)
    if figure is None:
        return None
    if not run.counts.passed and run.is_tests and figure.value:  # It gives no count of tests to compare with.
        agreed = Agreement.UNKNOWN
    if agreed is not Agreement.DIFFERS:
        but = f"what is recorded does not give {figure.value}; run it again with its full output"
        return Doubt(Ground.FIGURE_UNSEEN, but, "figure_unconfirmed")
    found = about_run(DISAGREES, "figure_differs", f"{ended(run)}, which does not give {figure.value}.", run)
    found = found._replace(unmistakable=figure.measure in COUNTING and is_near(figure, run))
    return found.doubting(*doubts_of_a_miscount(claim, figure, run, earlier[:RECENT], scene))


def _without_breakdown(figures: tuple[Figure, ...], run: Run) -> tuple[Figure, ...]:
    """In "283 tests pass (276 + 7 new)", what follows a true total only tells how it came about."""
    first = figures[0]
    if first.measure not in COUNTING or first.value != run.counts.passed:
        return figures
    return (first, *(each for each in figures[1:] if each.measure not in COUNTING or each.value >= first.value))


def _counts_of_a_part(parts: list[str], run: Run, earlier: list[Run], scene: Scene) -> frozenset[int]:
    """The numbers that a part of this run, such as "the new tests", can be shown to have."""
    passed = run.counts.passed
    counts: set[int] = set()
    for each in earlier[:RECENT]:
        if (total := each.counts.passed + each.counts.failed) and (covers(run, each) or covers(each, run)):
            counts |= {total, passed - total, each.counts.failed}
    added = Counter[str]()
    for edit in scene.edits_of_the_turn:
        added[edit.path] += tests_added(edit)
    counts |= {*added.values(), added.total()}
    passes = run.report.passes if run.report else ()
    counts |= {sum(words_of(part) <= words_of(name) for name in passes) for part in parts}
    return frozenset(count for count in counts if count > 0 and (count <= passed or not passed))
