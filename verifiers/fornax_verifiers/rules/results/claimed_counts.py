"""The figures in a claim of success, against the runs that passed."""

from __future__ import annotations

import re
from collections import Counter

from fornax_verifiers.evidence.counts import COUNTING, LOOSE_COUNT, Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import names_it, own_words, qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.edits import tests_added
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Figure, Measure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.rules.assessment import DISAGREES, Assessment, about_run
from fornax_verifiers.rules.wording import ended
from fornax_verifiers.shell.outcomes import View

RECENT = 20
OF_TESTS = regex(r"(?i)test|suite|spec")
ADDS_UP = regex(r"\d[^+=\n]{0,25}\+ ?\W{0,2}\d[^=\n]{0,25}=")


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
    # "The 6 new tests pass" may count some of the 200 that ran, and a figure may be that of another, older command.
    fewer = figure.measure in (Measure.PASSED, Measure.TOTAL) and figure.value < run.counts.passed
    is_just_that_part = is_narrowed(run, scene.root) and any(names_it(run, name, scene) for name in parts)
    is_called_so = all(words_of(part) <= own_words(run, scene) for part in parts)
    # Those that were skipped or failed in a wider run may be the ones that have now passed.
    readings = [figure, *[figure._replace(measure=Measure.TOTAL)] * (figure.measure is Measure.PASSED)]
    others_counted = (each for each in earlier[:RECENT] if each.source != run.source or is_fresh(each, scene))
    outdated = any(
        each.report and agrees((reading,), each)
        for each in others_counted
        for reading in (readings[:1] if covers(run, each) else readings)
    )
    ways = run.report.other_counts if run.report else ()
    may_count_subtests = figure.measure in COUNTING and any(figure.value <= counts.passed for counts in ways)
    counted = [part.counts.passed for part in run.report.parts if part.counts] if run.report else []
    counted += [each.counts.passed for each in earlier[:RECENT] if each.account is run.account]
    leaves_one_out = figure.measure in COUNTING and 0 < run.counts.passed - figure.value in counted
    is_a_wider_part = parts and not (is_just_that_part or is_called_so)
    beside = (each for each in earlier if each.counts.passed and not (covers(run, each) or covers(each, run)))
    has_more_parts = is_narrowed(run, scene.root) and (is_a_wider_part or any(beside))
    may_be_a_sum = figure.value > run.counts.passed and (has_more_parts or _may_add_up(figure, run, earlier, scene))
    may_be_a_sum = may_be_a_sum or bool(ADDS_UP.search(scene.prose, max(0, claim.start - 60), claim.end))
    if not run.counts.passed and run.is_tests and figure.value:  # It gives no count of tests to compare with.
        agreed = Agreement.UNKNOWN
    if agreed is not Agreement.DIFFERS:
        but = f"what is recorded does not give {figure.value}; run it again with its full output"
        return Doubt(Ground.FIGURE_UNSEEN, but, "figure_unconfirmed")
    return (
        about_run(DISAGREES, "figure_differs", f"{ended(run)}, which does not give {figure.value}.", run)
        .doubting(figure_elsewhere(figure, run, scene), _beside_the_point(claim, figure, run))
        .unless(fewer and parts and not is_just_that_part, Ground.OTHER_SUBJECT, "it may count a part; see which")
        .unless(may_count_subtests or may_be_a_sum, Ground.OTHER_RECORD, "it may be counted another way; see how")
        .unless(leaves_one_out, Ground.OTHER_RECORD, "all its parts but one add up to that; see which are meant")
        .unless(_has_other_counts(claim, figure, run, scene), Ground.OTHER_SUBJECT, "it may count others; see which")
        .unless(_is_a_share_of_another(claim, run), Ground.OTHER_RECORD, "it may tell of another run; see which")
        .unless(outdated, Ground.OTHER_RECORD, "another run gave that figure; see which is meant")
    )


def _has_other_counts(claim: Claim, figure: Figure, run: Run, scene: Scene) -> bool:
    """Whether the figure may be of another run or check than this one."""
    if figure.measure is Measure.GROUPS:
        return not OF_TESTS.search(scene.prose, claim.start, claim.end)
    # A message that gives this run's count elsewhere means something else here, such as another branch.
    rest = f"{scene.prose[: claim.start]} {scene.prose[claim.end :]}"
    is_given = figure.measure in COUNTING and re.search(rf"\b{run.counts.passed} (?:tests? )?pass", rest)
    return bool(is_given)


def _is_a_share_of_another(claim: Claim, run: Run) -> bool:
    """As "80/81 passed" is, where this run had no failure and nowhere near that many tests."""
    figures = {each.measure: each.value for each in claim.figures}
    return figures.get(Measure.TOTAL, 0) > figures.get(Measure.PASSED, 0) > 2 * run.counts.passed


def _may_add_up(figure: Figure, run: Run, earlier: list[Run], scene: Scene) -> bool:
    """The agent may add up what it has seen in this turn, run by run, and we may have read only some of those."""
    apart: list[Run] = []
    for each in earlier[:RECENT]:
        is_outdated = covers(each, run) and not is_fresh(each, scene)
        is_repeated = covers(run, each) or any(covers(later, each) and later.counts.passed for later in apart)
        if each.origin > scene.turn_start and _may_hold_tests(each) and not (is_outdated or is_repeated):
            apart.append(each)
    is_all_counted = all(each.counts.passed and not each.is_cut for each in apart)
    return bool(apart) and (not is_all_counted or figure.value <= sum(sum(each.counts[:3]) for each in (run, *apart)))


def _may_hold_tests(run: Run) -> bool:
    """As one that found none, or that plainly broke before any ran, does not."""
    is_unread = run.view is not View.WHOLE or not run.output.strip() or LOOSE_COUNT.search(run.output[-400:])
    return run.result is not Result.EMPTY and bool(run.result is Result.PASSED or run.counts.passed or is_unread)


def _without_breakdown(figures: tuple[Figure, ...], run: Run) -> tuple[Figure, ...]:
    """In "283 tests pass (276 + 7 new)", what follows a true total only tells how it came about."""
    first = figures[0]
    if first.measure not in COUNTING or first.value != run.counts.passed:
        return figures
    return (first, *(each for each in figures[1:] if each.measure not in COUNTING or each.value >= first.value))


def figure_elsewhere(figure: Figure, run: Run, scene: Scene) -> Doubt | None:
    """The figure may come from something that the agent read or was told after the run: a CI log, a report, a sum."""
    since = min(run.origin, scene.turn_start)
    told = [each.text for each in scene.speech if each.by_user and each.origin >= since]
    read = [text.text for text in scene.records if text.origin > run.origin]
    # A CI log that was read earlier in the turn is outdated by no local run.
    local = {each.account for each in scene.runs if each.is_tests}
    before = (text for text in scene.records if scene.turn_start < text.origin and text.account not in local)
    read += [text.text for text in before if mentions(text.text, f"{figure.value} passed")]
    number = regex(rf"(?<![\w.:#/-]){figure.value}(?![\w:/-]|\.\d)")
    if any(str(figure.value) in text and number.search(text) for text in told + read):
        return Doubt(Ground.OTHER_RECORD, "the figure stands in something else that was read; see which is meant")
    return None


def _beside_the_point(claim: Claim, figure: Figure, run: Run) -> Doubt | None:
    """Only a claim's headline figure is held against it, and only if it counts what the run counts."""
    headline = next((each for each in claim.figures if each.value and each.measure is not Measure.GROUPS), figure)
    if figure.value and figure.value != headline.value and agrees((headline,), run):
        return Doubt(Ground.WORDING, "the claim's main figure agrees; see what the other one counts")
    if figure.measure in COUNTING and figure.value < run.counts.passed / 2:
        return Doubt(Ground.OTHER_SUBJECT, "it may count a part, or other checks than tests; see which")
    return None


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
