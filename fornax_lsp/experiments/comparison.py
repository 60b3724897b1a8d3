"""The two arms: run, repeated, checked against the record, and compared test by test."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Sequence

from fornax_lsp.experiments.canary import prove_used
from fornax_lsp.experiments.failures import unlike_failures
from fornax_lsp.experiments.interpret import meaning, not_cured
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.other_changes import require_no_half_way_state, require_old_failure, rest_of_conversation
from fornax_lsp.experiments.outcomes import Ending, Outcome, Relation, inconclusive, listed
from fornax_lsp.experiments.reversals import Scope, Undoing, undone_files
from fornax_lsp.experiments.runs import Run, require_no_hindrance, require_tools
from fornax_verifiers.model.findings import Check

# Each arm runs twice, and a quick check up to six times: a coin gets past two runs of each one time in eight.
FEWEST_RUNS, MOST_RUNS, SPARE_SECONDS = 2, 6, 6.0
WIDENED = "Undoing the edits since the last prompt made no difference, so those of the whole conversation were undone."


def compare(lab: Lab, undoings: Sequence[Undoing]) -> Outcome:
    """Does the result depend on what is undone?"""
    baseline = run_baseline(lab)
    outcome = settle(lab, undoings[0])
    if outcome.relation is Relation.CONTRADICTS:
        _require_known_failure(baseline, lab.setting.recorded)
    if scope := undoings[0].scope:
        if outcome.relation is Relation.CONTRADICTS and not baseline.ok:
            outcome = _trace_back(lab, scope, outcome)
        else:
            require_no_half_way_state(lab, scope)
    if outcome.relation is Relation.CONTRADICTS:
        prove_used(lab, lab.record.undoing.reversals, baseline)
        lab.record.tree_changed = lab.tree_has_changed()
    return outcome


def _trace_back(lab: Lab, scope: Scope, outcome: Outcome) -> Outcome:
    """A failure "was there before" only if the tree fails that way without anything that the conversation did."""
    record, rest = lab.record, rest_of_conversation(lab, scope)
    if not scope.every_file:
        return outcome if rest.is_nothing else not_cured(record.baseline[0], record.undoing.paths)
    if rest.has_more_edits:
        del record.baseline[1:], record.intervention[:]
        outcome = settle(lab, rest.edits._replace(notes=(WIDENED, *rest.edits.notes)))
    if outcome.relation is Relation.CONTRADICTS:
        require_old_failure(lab, rest)
    return outcome


def rerun(lab: Lab, _: Sequence[Undoing]) -> Outcome:
    """What does the check say now?"""
    run, recorded = _first_run(lab), lab.setting.recorded
    if recorded and recorded.ok is (not run.ok):
        lab.record.tree_changed = lab.tree_has_changed()
    return Outcome(Ending.COMPLETED, f"The check was run again: {run.summary}.", run.summary)


def observe_content(lab: Lab, undoings: Sequence[Undoing]) -> Outcome:
    """With no command to run, all that can be seen is the staged file."""
    (reversal,) = undoings[0].reversals
    (staged,) = lab.staged(undone_files([reversal]))
    lab.record.undoing = Undoing((reversal._replace(undone=staged),))
    digest = hashlib.sha256(staged or b"").hexdigest()[:12]
    text = (
        f"{reversal.path} was staged with the given content (SHA-256 {digest}…). The spec has no `observe`, so nothing "
        "was run, and this says nothing about the hypothesis."
    )
    return Outcome(Ending.COMPLETED, text, "staged, not run")


def run_baseline(lab: Lab) -> Run:
    return vouch_for_baseline(lab, _first_run(lab))


def vouch_for_baseline(lab: Lab, run: Run) -> Run:
    """Raises `Halt` unless other runs can be compared with this one."""
    recorded = lab.setting.recorded
    if run.report.empty:
        raise inconclusive(f"The check ran no test in the copy ({run.summary}).")
    if recorded and (gap := _gap(run, recorded)) and not lab.tree_has_changed():
        raise inconclusive(
            f"The tree has not changed since the recorded run, but the baseline does not reproduce it: {gap}. "
            f"The check may be flaky, or need something that the sandbox lacks.{_first_message(run)}"
        )
    return run


def settle(lab: Lab, undoing: Undoing) -> Outcome:
    """Runs the intervention and repeats both arms. The baseline has run once."""
    record = lab.record
    record.undoing = undoing
    current = {reversal.path: reversal.current for reversal in undoing.reversals}
    baseline = (record.baseline, current, "the baseline")
    intervention = (record.intervention, undone_files(undoing.reversals), "the intervention")
    # Taking turns would give each arm one side of a test that fails every other time.
    for runs, files, name in itertools.cycle((intervention, intervention, baseline, baseline)):
        runs.append(run := lab.run(files, name))
        require_no_hindrance(run, lab.setting.recorded)
        require_steady(runs, name)
        done = min(len(record.baseline), len(record.intervention))
        spent = sum(each.seconds for each in (*record.baseline, *record.intervention))
        hurried = spent >= SPARE_SECONDS or lab.control.seconds_left() < 3 * spent
        if done >= MOST_RUNS or (done >= FEWEST_RUNS and hurried):
            break
    unlike = unlike_failures(record.baseline, record.intervention, undoing.paths)
    return meaning(record.baseline[0], record.intervention[0], undoing.paths, unlike)


def _first_run(lab: Lab) -> Run:
    lab.record.baseline.append(run := lab.run({}, "the baseline"))
    require_tools(run)
    require_no_hindrance(run, lab.setting.recorded)
    return run


def require_steady(runs: Sequence[Run], arm: str) -> None:
    first, last = runs[0], runs[-1]
    if first.result != last.result:
        unsteady = sorted(first.failing.keys() ^ last.failing.keys())
        raise inconclusive(
            f"The check is flaky{f' in {listed(unsteady)}' if unsteady else ''}: on the same files, {arm} gave "
            f"{first.summary} and then {last.summary}."
        )


def _gap(run: Run, recorded: Check) -> str:
    """How the run differs from the recorded one, whose output may have been cut. Empty if it does not."""
    if recorded.ok is not None and recorded.ok != (run.ok if run.report.ok is None else run.report.ok):
        return f"that {'passed' if recorded.ok else 'failed'}, and this gave {run.summary}"
    was, now = recorded.counts, run.report.counts
    if was and now and (now.failed != was.failed or now.skipped > was.skipped):
        return f"that had {was.failed} failed and {was.skipped} skipped, and this gave {run.summary}"
    named = {failure.name for failure in run.report.failures}
    if named and (gone := sorted({failure.name for failure in recorded.failures} - named)):
        return f"{listed(gone)} failed there, and here {listed(sorted(named))}"
    return ""


def _require_known_failure(baseline: Run, recorded: Check | None) -> None:
    """A failure in both arms "was there before" only if the agent saw it too. Otherwise it may be the sandbox's."""
    if recorded and (gap := _gap(baseline, recorded)) and not (baseline.ok and not _skips_more(baseline, recorded)):
        raise inconclusive(
            f"Both arms gave the same result, but the baseline does not reproduce the recorded run: {gap}. Either a "
            f"later change caused that, or the check needs something that the sandbox lacks.{_first_message(baseline)}"
        )


def _skips_more(run: Run, recorded: Check) -> bool:
    return bool(recorded.counts and run.report.counts and run.report.counts.skipped > recorded.counts.skipped)


def _first_message(run: Run) -> str:
    said = next(
        (failure.message for failure in run.report.failures if failure.message), "" if run.ok else run.last_words
    )
    return said and f" It said: {said}"
