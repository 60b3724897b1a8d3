"""What a baseline and an intervention, both steady, mean for the claim."""

from __future__ import annotations

from collections.abc import Mapping

from fornax_lsp.experiments.outcomes import Ending, Outcome, Relation, inconclusive, listed
from fornax_lsp.experiments.runner_settings import is_part_of_check
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test

OLD_FAILURE = "this failure was there before"


def meaning(baseline: Run, intervention: Run, paths: list[str], unlike: Mapping[str, str]) -> Outcome:
    """Raises `Halt` where the two cannot be compared. `unlike` are the tests that fail in both, but differently."""
    change = _change(paths)
    if only_breaks(baseline, intervention):
        if not baseline.ok:
            raise inconclusive(
                f"Without {change}, an import or the build breaks ({intervention.load_error}), so the arms cannot be "
                "compared test by test."
            )
        return _supports(
            "an import or the build breaks without the change",
            f"Undoing {change} only breaks an import or the build ({intervention.load_error}). The code needs the "
            "change to load, but that does not show that any test checks its behaviour.",
        )
    if ran_nothing(baseline, intervention):
        raise inconclusive(
            f"Without {change} the check runs no test ({intervention.summary}), so there is nothing to compare."
        )
    if baseline.broken and not intervention.broken:
        return _supports(
            "the change breaks an import or the build",
            f"The cause is {change}: with it an import or the build breaks ({baseline.load_error}), and without it the "
            f"check gives {intervention.summary}.",
        )
    if baseline.broken and not baseline.tests_passed:
        raise inconclusive(f"In both arms an import or the build breaks before any test runs: {baseline.load_error}")
    if baseline.result != intervention.result:
        return _difference(baseline, intervention, paths, unlike)
    for name, how in unlike.items():
        raise inconclusive(
            f"{name or 'The check'} fails with and without {change}, but not in the same way: {how}. "
            "So it may be a new failure in the place of an old one."
        )
    return _same_pass(baseline, intervention, paths) if baseline.ok else _same_failure(baseline, intervention, change)


def only_breaks(baseline: Run, run: Run) -> bool:
    fails_anew = run.tests_passed and run.failing.keys() - baseline.failing.keys()
    return run.broken and not baseline.broken and not fails_anew


def ran_nothing(baseline: Run, run: Run) -> bool:
    vanished = bool(baseline.tests_run) and not run.tests_run and not run.broken
    return run.report.empty or vanished or run.exit_code in (126, 127)


def _difference(baseline: Run, intervention: Run, paths: list[str], unlike: Mapping[str, str]) -> Outcome:
    change = _change(paths)
    needing = sorted(intervention.failing.keys() - baseline.failing.keys())
    harmed = sorted(baseline.failing.keys() - intervention.failing.keys())
    old = sorted((baseline.failing.keys() & intervention.failing.keys()) - unlike.keys())
    figures = f"The check gives {baseline.summary} with it and {intervention.summary} without it."
    headlines, sentences = [], []
    if baseline.ok and not intervention.ok and (original := _original(paths)):
        headlines.append(f"{original} do not pass")
        sentences.append(f"{original.capitalize()} do not pass on the new code.")
    if harmed:
        headlines.append(f"{_failing(harmed, baseline)} only with the change")
        sentences.append(f"{_failing(harmed, baseline)} with {change} and not without it: {listed(harmed)}.")
    if needing:
        headlines.append(f"{_failing(needing, intervention)} without the change")
        sentences.append(f"{_failing(needing, intervention)} without {change}: {listed(needing)}.")
    if old:
        sentences.append(f"{_failing(old, baseline)} either way: {listed(old)}.")
    if unlike:
        sentences.append(f"{_failing(list(unlike), baseline)} either way, but differently: {listed(list(unlike))}.")
    if not headlines:
        return _supports("the result depends on the change", f"The result depends on {change}. {figures}")
    return _supports(headlines[0], " ".join([*sentences, figures]))


def _same_pass(baseline: Run, intervention: Run, paths: list[str]) -> Outcome:
    change, figures = _change(paths), intervention.summary
    if original := _original(paths):
        return _contradicts(f"{original} pass too", f"{original.capitalize()}, without {change}, pass too: {figures}.")
    if not baseline.tests_run:
        return _contradicts("passes without the change", f"The check passes without {change}, so it does not cover it.")
    if any(map(is_test, paths)) or intervention.tests_run < baseline.tests_run:
        return _contradicts("the tests passed before too", f"The tests as they were pass without {change}: {figures}.")
    tests = "tests that were not skipped" if baseline.report.counts and baseline.report.counts.skipped else "tests"
    return _contradicts(
        "the tests do not cover the change", f"The {tests} pass without {change}, so they do not cover it: {figures}."
    )


def _same_failure(baseline: Run, intervention: Run, change: str) -> Outcome:
    names = sorted(baseline.failing)
    if not names and (baseline.exit_code, baseline.last_words) != (intervention.exit_code, intervention.last_words):
        raise inconclusive(
            f"The check fails with and without {change}, but differently, and it names no tests to compare: "
            f"“{baseline.last_words}” against “{intervention.last_words}”."
        )
    what = f"{_failing(names, baseline)} without {change} too: {listed(names)}" if names else ""
    return _contradicts(
        OLD_FAILURE,
        f"This failure was there before. {what or f'The check fails in the same way without {change}'}.",
    )


def not_cured(baseline: Run, paths: list[str]) -> Outcome:
    """For the same failure in both arms, where other changes remain that may have caused it."""
    names = f" ({listed(sorted(baseline.failing))})" if baseline.failing else ""
    return _contradicts(
        "fails without this change too",
        f"Undoing {_change(paths)} does not cure the failure{names}. The conversation's other changes were kept, so "
        "this does not show how old the failure is.",
    )


def _original(paths: list[str]) -> str:
    """What the intervention is, if it only puts the check back as it was. Otherwise ""."""
    if not all(map(is_part_of_check, paths)):
        return ""
    return "the original tests" if all(map(is_test, paths)) else "the checks as they were set up"


def _change(paths: list[str]) -> str:
    return f"the change to {listed(paths)}"


def _failing(names: list[str], run: Run) -> str:
    one, many = ("test fails", "tests fail") if run.report.purpose is Purpose.TESTS else ("error shows", "errors show")
    return f"1 {one}" if len(names) == 1 else f"{len(names):,} {many}"


def _supports(headline: str, text: str) -> Outcome:
    return Outcome(Ending.COMPLETED, text, headline, Relation.SUPPORTS)


def _contradicts(headline: str, text: str) -> Outcome:
    return Outcome(Ending.COMPLETED, text, headline, Relation.CONTRADICTS)
