"""The figures in a claim of success, against the runs that passed."""

from __future__ import annotations

from collections import Counter

from fornax_verifiers.evidence.counts import Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import names_it, qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.ledger.edits import strength_of
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.rules.judgement import CONTRADICTED, REVIEW, Judgement, about_run, ended

RECENT = 20


def judge_figures(claim: Claim, run: Run, current: list[Run], earlier: list[Run], scene: Scene) -> Judgement | None:
    """None if they all agree."""
    if not claim.figures:
        return None
    parts = [*claim.subject.names, *qualifiers(claim.subject)]
    # The same tests run twice add up to nothing more.
    fresh = (each for each in reversed(current) if each.result is Result.PASSED and is_fresh(each, scene))
    distinct = {(each.name, each.cwd, each.reach, each.counts): each for each in (*fresh, run)}
    others = [each for each in distinct.values() if each is not run]
    also = _counts_of_a_part(parts, run, earlier, scene) if parts else frozenset()
    agreed, figure = agreement(claim.figures, [run, *others], also)
    if figure is None:
        return None
    # "The 6 new tests pass" may count some of the 200 that ran, and a figure may be that of another, older command.
    fewer = figure.measure in (Measure.PASSED, Measure.TOTAL) and figure.value < run.counts.passed
    is_just_that_part = is_narrowed(run, scene.root) and any(names_it(run, name, scene) for name in parts)
    outdated = any(
        each.report and agrees((figure,), each) and (each.source != run.source or is_fresh(each, scene))
        for each in earlier[:RECENT]
    )
    if agreed is Agreement.DIFFERS and not (fewer and parts and not is_just_that_part) and not outdated:
        rationale = f"{ended(run)}, and no current run gives {figure.value}; correct the figure."
        return about_run(CONTRADICTED, "figure_differs", rationale, run)
    rationale = f"{ended(run)}, but what is recorded does not give {figure.value}; run it again with its full output."
    return about_run(REVIEW, "figure_unconfirmed", rationale, run)


def _counts_of_a_part(parts: list[str], run: Run, earlier: list[Run], scene: Scene) -> frozenset[int]:
    """The numbers that a part of this run, such as "the new tests", can be shown to have."""
    passed = run.counts.passed
    counts: set[int] = set()
    for each in earlier[:RECENT]:
        if (total := each.counts.passed + each.counts.failed) and (covers(run, each) or covers(each, run)):
            counts |= {total, passed - total, each.counts.failed}
    added = Counter[str]()
    for edit in scene.edits_of_the_turn:
        added[edit.path] += strength_of(edit).tests
    counts |= {*added.values(), added.total()}
    passes = run.report.passes if run.report else ()
    counts |= {sum(words_of(part) <= words_of(name) for name in passes) for part in parts}
    return frozenset(count for count in counts if count > 0 and (count <= passed or not passed))
