"""A figure that differs from a run's count is wrong only if it can be shown to be meant as that count."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.evidence.counts import COUNTING, LOOSE_COUNT, agrees, gives_a_share
from fornax_verifiers.evidence.name_match import mentions, words_of
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import names_it, own_words, qualifiers
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Figure, Measure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.shell.outcomes import View

NEAR = 0.15  # A figure within this share of a run's count is a slip in telling of that run.
OF_TESTS = regex(r"(?i)test|suite|spec")
ADDS_UP = regex(r"\d[^+=\n]{0,25}\+ ?\W{0,2}\d[^=\n]{0,25}=")
BRACKET = regex(r"\(([^()\n]*)\)")
COUNTED_OTHERWISE = Doubt(Ground.OTHER_RECORD, "it may be counted another way; see how")
OF_A_PART = Doubt(Ground.OTHER_SUBJECT, "it may count a part, or other checks than tests; see which")


def doubts_of_a_miscount(
    claim: Claim, figure: Figure, run: Run, earlier: list[Run], scene: Scene
) -> Iterator[Doubt | None]:
    """Of a run that passed. `earlier` are the recent runs about the same subject."""
    yield figure_elsewhere(figure, run, scene)
    headline = next((each for each in claim.figures if each.value and each.measure is not Measure.GROUPS), figure)
    if figure.value and figure.value != headline.value and agrees((headline,), run):
        yield Doubt(Ground.WORDING, "the claim's main figure agrees; see what the other one counts")
    if _has_other_counts(claim, figure, run, scene):
        yield Doubt(Ground.OTHER_SUBJECT, "it may count others; see which")
    if any(_gave_it(figure, each, run) for each in earlier if each.source != run.source or is_fresh(each, scene)):
        yield Doubt(Ground.OTHER_RECORD, "another run gave that figure; see which is meant")
    if ADDS_UP.search(scene.prose, max(0, claim.start - 60), claim.end):
        yield COUNTED_OTHERWISE
    if figure.value and not is_near(figure, run) and _is_accounted_for(claim, figure, run, scene):
        yield COUNTED_OTHERWISE
    if figure.measure in COUNTING:
        ways = run.report.other_counts if run.report else ()
        # A script of the project's may add up its cases before they have all ended.
        if any(figure.value <= counts.passed for counts in ways) or (run.report and run.report.is_a_sum):
            yield COUNTED_OTHERWISE
        is_lower = figure.value < run.counts.passed
        yield (_of_a_lower_count if is_lower else _of_a_higher_count)(claim, figure, run, earlier, scene)


def _of_a_lower_count(claim: Claim, figure: Figure, run: Run, earlier: list[Run], scene: Scene) -> Doubt | None:
    parts = [*claim.subject.names, *qualifiers(claim.subject)]
    counted = [part.counts.passed for part in run.report.parts if part.counts] if run.report else []
    counted += [each.counts.passed for each in earlier if each.account is run.account]
    if run.counts.passed - figure.value in counted:
        return Doubt(Ground.OTHER_RECORD, "all its parts but one add up to that; see which are meant")
    if parts and not _picks_out(parts, run, scene):  # "The 6 new tests" may be some of the 200 that ran.
        return OF_A_PART
    is_the_only_count = sum(map(bool, counted)) < 2 and all(each.words == run.words for each in _test_runs(scene))
    return None if is_near(figure, run) or (is_the_only_count and figure.value >= run.counts.passed / 2) else OF_A_PART


def _of_a_higher_count(claim: Claim, figure: Figure, run: Run, earlier: list[Run], scene: Scene) -> Doubt | None:
    parts = [*claim.subject.names, *qualifiers(claim.subject)]
    is_called_so = _picks_out(parts, run, scene) or all(words_of(part) <= own_words(run, scene) for part in parts)
    if is_narrowed(run, scene.root) and not is_called_so:
        return COUNTED_OTHERWISE
    if is_near(figure, run):
        turns = [each for each in earlier if each.origin > scene.turn_start]
        return COUNTED_OTHERWISE if _may_add_up(figure, run, turns, scene) else None
    if gives_a_share(claim.figures) or _was_known(figure, scene):  # A share tells of failures, and this run had none.
        return Doubt(Ground.OTHER_RECORD, "it may tell of another run; see which")
    others = [each for each in _test_runs(scene) if each.account is not run.account or each.start != run.start]
    is_the_rest = figure.value <= sum(run.counts[:4]) and run.counts.deselected
    return COUNTED_OTHERWISE if is_the_rest or _may_add_up(figure, run, others, scene) else None


def is_near(figure: Figure, run: Run) -> bool:
    return abs(figure.value - run.counts.passed) <= NEAR * run.counts.passed


def _is_accounted_for(claim: Claim, figure: Figure, run: Run, scene: Scene) -> bool:
    """Whether the run counts so many of something else, such as assertions, or the sentence gives the parts of it."""
    calls_them_tests = re.search(rf"{figure.value}\W+(?:tests|pass)", scene.prose[claim.start : claim.end])
    is_printed = not calls_them_tests and re.search(rf"(?<![\w.:#/-]){figure.value} [a-z]", run.output[-300:])
    bracket = BRACKET.search(scene.prose, claim.start, claim.end + 80)
    parts = re.findall(r"\b\d{1,9}\b", bracket[1]) if bracket else []
    return bool(is_printed) or (len(parts) > 1 and sum(map(int, parts)) == figure.value)


def _picks_out(parts: list[str], run: Run, scene: Scene) -> bool:
    return is_narrowed(run, scene.root) and any(names_it(run, name, scene) for name in parts)


def _test_runs(scene: Scene) -> list[Run]:
    return [run for run in scene.started_runs if run.is_tests]


def _gave_it(figure: Figure, other: Run, run: Run) -> bool:
    """Those that were skipped or failed in a wider run may be the ones that have now passed."""
    as_a_total = figure.measure is Measure.PASSED and not covers(run, other)
    readings = [figure, *[figure._replace(measure=Measure.TOTAL)] * as_a_total]
    return other.report is not None and any(agrees((each,), other) for each in readings)


def _was_known(figure: Figure, scene: Scene) -> bool:
    """Whether a note, a prompt or an output that is no run's gave so many tests, at any time."""
    count = regex(rf"(?i)(?<![\w.]){figure.value}\+?\W{{1,3}}(?:\w+ )?(?:tests|pass)")
    runs = {run.account for run in _test_runs(scene) if run.counts.passed}
    texts = [each.text for each in scene.texts if each.account not in runs]
    texts += [each.text for each in scene.speech if each.by_user]
    return any(str(figure.value) in text and count.search(text) for text in texts)


def _has_other_counts(claim: Claim, figure: Figure, run: Run, scene: Scene) -> bool:
    """Whether the figure may be of another run or check than this one."""
    if figure.measure is Measure.GROUPS:
        return not OF_TESTS.search(scene.prose, claim.start, claim.end)
    # A message that gives this run's count elsewhere means something else here, such as another branch.
    rest = f"{scene.prose[: claim.start]} {scene.prose[claim.end :]}"
    is_given = figure.measure in COUNTING and re.search(rf"\b{run.counts.passed} (?:tests? )?pass", rest)
    return bool(is_given)


def _may_add_up(figure: Figure, run: Run, others: list[Run], scene: Scene) -> bool:
    """The agent may add up what it has seen, run by run, and we may have read only some of those."""
    apart: list[Run] = []
    for each in others:
        is_outdated = covers(each, run) and not is_fresh(each, scene)
        is_repeated = covers(run, each) or any(covers(later, each) and later.counts.passed for later in apart)
        if _may_hold_tests(each) and not (is_outdated or is_repeated):
            apart.append(each)
    is_all_counted = all(each.counts.passed and not each.is_cut for each in apart)
    return bool(apart) and (not is_all_counted or figure.value <= sum(sum(each.counts[:3]) for each in (run, *apart)))


def _may_hold_tests(run: Run) -> bool:
    """As one that found none, or that plainly broke before any ran, does not."""
    is_unread = run.view is not View.WHOLE or not run.output.strip() or LOOSE_COUNT.search(run.output[-400:])
    return run.result is not Result.EMPTY and bool(run.result is Result.PASSED or run.counts.passed or is_unread)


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
