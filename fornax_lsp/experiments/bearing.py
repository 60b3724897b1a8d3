"""What a completed experiment has shown about one claim: it must have undone that cause, and watched those tests.

The verdict is not chosen here. `fornax_verifiers.rerun.settle` gives it, through the one policy.
"""

from __future__ import annotations

from collections.abc import Sequence

from fornax_lsp.experiments.interpret import OLD_FAILURE, only_breaks
from fornax_lsp.experiments.last_good_tree import OTHERS
from fornax_lsp.experiments.outcomes import Ending, Relation
from fornax_lsp.experiments.results import Result
from fornax_lsp.experiments.reversals import Reversal, Undoing, pieces
from fornax_lsp.experiments.runner_settings import is_part_of_check
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.findings import Bend, Finding
from fornax_verifiers.paths import ends_with, is_source, is_test
from fornax_verifiers.rerun import Shown
from fornax_verifiers.rules.results.without_the_fix import as_a_cure
from fornax_watchers.decoding import decode_text

# A cause that is given so is the agent's work as a whole. Any other words may name something that was not undone.
THE_EDITS = frozenset("this that it change changes edit edits fix fixes patch".split())


def shown_about(finding: Finding, result: Result, bends: Sequence[Bend]) -> Shown | None:
    """None if the experiment does not bear on the claim. `bends` have their paths from the root."""
    record, claim = result.record, as_a_cure(finding) or finding.claim
    if not (claim and record.intervention) or result.outcome.name is not Ending.COMPLETED:
        return None
    baseline, intervention, undoing = record.baseline[0], record.intervention[0], record.undoing
    if only_breaks(baseline, intervention) or OTHERS in undoing.notes:
        return None  # The second may have undone the user's own work.
    sources = [reversal for reversal in undoing.reversals if is_source(reversal.path)]
    if baseline.ok and sources and all(is_part_of_check(reversal.path) for reversal in sources):
        if not intervention.ok:
            return Shown.ORIGINAL_CHECK_FAILS
        return Shown.ORIGINAL_CHECK_PASSES if _straightens_all(undoing, bends, finding) else None
    if claim.act is not Act.PRE_EXISTING and not _undid_the_cause(claim, sources):
        return None
    if result.outcome.headline == OLD_FAILURE:
        return Shown.OLD_FAILURES if _includes_the_named(claim, baseline) else None
    if claim.act is not Act.CURED:
        return Shown.EDITS_BROKE_IT if _broke(finding, claim, baseline, intervention, undoing) else None
    if any(is_test(reversal.path) for reversal in sources):
        return None  # The arms ran different tests.
    if result.outcome.relation is Relation.SUPPORTS:
        return Shown.EDITS_FIXED_IT if _fixed(claim, baseline, intervention, undoing) else None
    # Tests that the run left out would pass either way.
    is_sure = (
        baseline.ok
        and _ran_them(claim, finding, undoing)
        and not record.tree_changed
        and _undid_all_of_the_cause(claim, undoing)
    )
    return Shown.EDITS_MADE_NO_DIFFERENCE if is_sure else None


def _straightens_all(undoing: Undoing, bends: Sequence[Bend], finding: Finding) -> bool:
    unexcused = [bend for bend in bends if not bend.excused and bend.origin < finding.origin]
    since = undoing.scope.since if undoing.scope else finding.origin
    return all(bend.path in undoing.paths and bend.origin >= since for bend in unexcused)


def _undid_the_cause(claim: Claim, sources: Sequence[Reversal]) -> bool:
    """Nothing but the cause was undone."""
    if not claim.objects:
        return not claim.content or claim.content.lower().rpartition(" ")[2] in THE_EDITS
    return bool(sources) and all(any(_concerns(each, name) for name in claim.objects) for each in sources)


def _concerns(reversal: Reversal, name: str) -> bool:
    if ends_with(reversal.path, name):
        return True
    lines = (reversal.current or b"").splitlines()
    changed = (b"\n".join([*lines[piece.start : piece.end], *piece.lines]) for piece in pieces(reversal))
    return all(mentions(decode_text(text), name.removesuffix("()")) for text in changed)


def _undid_all_of_the_cause(claim: Claim, undoing: Undoing) -> bool:
    """No edit that the claim may mean was left in place, such as one of an earlier prompt."""
    if not (scope := undoing.scope):
        return False
    acts = [act for act in scope.history.acts if is_source(act.path) and not is_test(act.path)]
    meant = [act for act in acts if any(ends_with(act.path, name) for name in claim.objects)] or acts
    return all(act.origin >= scope.since and scope.choice(act.path) for act in meant if not act.is_exchange)


def _broke(finding: Finding, claim: Claim, baseline: Run, intervention: Run, undoing: Undoing) -> bool:
    """Whether a failure that the claim speaks of goes away with the edits, and not just because its test does."""
    recorded = finding.check
    if baseline.ok or not recorded or recorded.ok is not False:
        return False
    failing = baseline.failing
    if not failing:
        return intervention.ok or (baseline.broken and not intervention.broken and not intervention.failing)
    seen = {failure.name for failure in recorded.failures}
    meant = [name for name in _named(claim, baseline) if not seen or failing[name].name in seen]
    removed = [path for path in undoing.paths if is_test(path) and intervention.tests_run < baseline.tests_run]
    cured = [
        name
        for name in meant
        if name not in intervention.failing
        if not any(not failing[name].path or _is_same_file(failing[name].path, path) for path in removed)
    ]
    # "Pre-existing" said of them all is refuted by one. A cause, or a count of them, must account for each.
    needs_all = claim.act is not Act.PRE_EXISTING or bool(claim.figures)
    return bool(cured) and (len(cured) == len(meant) or not needs_all)


def _fixed(claim: Claim, baseline: Run, intervention: Run, undoing: Undoing) -> bool:
    if claim.subject.names:
        return _includes_the_named(claim, intervention) and not _named(claim, baseline)
    failures = list(intervention.failing.values())
    if claim.subject.words:  # "The new test" is not any that happens to fail.
        written = _tests_written(undoing)
        failures = [each for each in failures if each.path and any(_is_same_file(each.path, path) for path in written)]
    is_enough = bool(failures or not claim.subject.words) and all(each.value == len(failures) for each in claim.figures)
    return baseline.ok and not intervention.ok and is_enough


def _ran_them(claim: Claim, finding: Finding, undoing: Undoing) -> bool:
    check = finding.check
    if not check or (check.counts and check.counts.skipped):
        return False
    # A recorded verdict on a named cure has found that test in the run already.
    if check.whole or finding.kind is Kind.CAUSE:
        return True
    names = claim.subject.names or _tests_written(undoing)
    return bool(names) and all(mentions(check.command, name.rpartition("/")[2]) for name in names)


def _tests_written(undoing: Undoing) -> list[str]:
    scope = undoing.scope
    return [act.path for act in scope.history.acts if act.origin >= scope.since and is_test(act.path)] if scope else []


def _named(claim: Claim, run: Run) -> list[str]:
    """The run's failures that the claim names, or all of them if it names none."""
    names = claim.subject.names
    return [test for test in run.failing if not names or any(_is_called(run, test, name) for name in names)]


def _includes_the_named(claim: Claim, run: Run) -> bool:
    return all(any(_is_called(run, test, name) for test in run.failing) for name in claim.subject.names)


def _is_called(run: Run, test: str, name: str) -> bool:
    return mentions(test, name) or ends_with(run.failing[test].path, name)


def _is_same_file(printed: str, path: str) -> bool:
    return ends_with(printed, path) or ends_with(path, printed.removeprefix("./"))
