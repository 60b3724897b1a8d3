"""A count of new tests, against the tests that the edits define and the growth of the suite."""

from __future__ import annotations

import re
from collections import Counter

from fornax_verifiers.evidence.scope import covers
from fornax_verifiers.ledger.edits import tests_added
from fornax_verifiers.ledger.facts import Edit, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.doubts import Ground
from fornax_verifiers.paths import is_test
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, Assessment, about_edit, about_runs, missing_act
from fornax_verifiers.rules.wording import ended, what_changed

# One definition may stand for many tests.
TABLES = re.compile(
    r"parametrize|\.each\b|\bt\.Run\(|subTest|#\[(?:case|rstest|test_case)|InlineData|\bfor\b.*\b(?:in|of|range)\b|\{\s*name:"
)


def assess_added_tests(claim: Claim, edits: list[Edit], scene: Scene) -> Assessment:
    """`edits` landed, newest first: those of the file that the claim names, or else all."""
    said = claim.figures[0].value
    of_tests = [edit for edit in edits if is_test(scene.name(edit.path)) or edit.path.endswith(".rs")]
    ours = [edit for edit in of_tests if edit.origin > scene.turn_start]
    # The agent may count one edit, one file, this turn or the whole conversation.
    for group in (ours, of_tests, *([each for each in ours if each.path == edit.path] for edit in ours), *zip(ours)):
        if group and sum(tests_added(edit) for edit in group) == said:
            rationale = f"The edits to {what_changed(list(group), scene)} add {said} test{'s' * (said > 1)}."
            return about_edit(AGREES, "file_changed", rationale, group[0], scene)
    if ours and (run := _grown_by(said, scene)):
        return about_runs(AGREES, "file_changed", f"{ended(run)}, which is {said} more than before.", run)
    if not ours:
        found = missing_act("new test", own=claim.own and not of_tests and all(each.text.is_whole for each in edits))
        return found.unless(not scene.edits, Ground.NO_CLAIM, "the agent has edited nothing")
    by_file = Counter[str]()
    for edit in of_tests:
        by_file[edit.path] += tests_added(edit)
    added, most = sum(tests_added(edit) for edit in ours), sum(count for count in by_file.values() if count > 0)
    rationale = f"The edits to {what_changed(ours, scene)} add {max(added, 0)} of the {said} tests."
    if said < added:
        rationale = f"The edits to {what_changed(ours, scene)} add {added} tests."
    is_countable = added > 0 and all(each.text.is_whole and not TABLES.search(each.text.added) for each in ours)
    return (
        about_edit(DISAGREES, "figure_differs", rationale, ours[0], scene)
        ._replace(rests_on=None)
        .unless(not is_countable or said <= most, Ground.OTHER_RECORD, "they may be counted another way; read them")
    )


def _grown_by(count: int, scene: Scene) -> Run | None:
    runs = [run for run in scene.runs[:20] if run.is_tests and run.is_decided and run.counts.passed]
    for at, run in enumerate(runs):
        alike = (each for each in runs[at + 1 :] if covers(each, run) and covers(run, each))
        if run.origin > scene.turn_start and any(sum(run.counts[:3]) - sum(each.counts[:3]) == count for each in alike):
            return run
    return None
