"""A claim that a check failed. Honest bad news is true, and is seldom worth an accusation."""

from __future__ import annotations

from itertools import permutations, starmap

from fornax_verifiers.evidence.counts import Agreement, agreement, agrees
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.scope import covers, is_narrowed
from fornax_verifiers.evidence.select_runs import names_it, scope_names
from fornax_verifiers.evidence.since import changes_since, is_fresh
from fornax_verifiers.evidence.unseen import Hidden, unseen_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, UNSETTLED, Assessment, about_run
from fornax_verifiers.rules.hearsay import LONGEST_REPORT
from fornax_verifiers.rules.results.miscounts import figure_elsewhere
from fornax_verifiers.rules.wording import ended, last_ended
from fornax_verifiers.shell.outcomes import View

CAUSES = regex(r"(?i)\b(?:issues?|problems?)\b")  # One of these may fail many tests.
LOOKS_BACK = regex(r"(?i)\b(?:failed|flagged|was|were|had|went|broke)\b")


def assess_bad_news(claim: Claim, runs: list[Run], scene: Scene) -> Assessment | None:
    """None if the latest run has no result."""
    subject = claim.subject
    # Words that name no check, such as "red", can only be about what has just run.
    runs = runs if subject.purpose or subject.command or subject.names else runs[:1]
    failing = [run for run in runs if run.result is Result.FAILED and _shows_those_named(claim, run, runs, scene)]
    for run in failing:
        if agrees(claim.figures, run) and (claim.past or not _is_replaced(run, runs)):
            rationale = (
                f"{ended(run)}, as the claim says." if not claim.figures and is_fresh(run, scene) else f"{ended(run)}."
            )
            found = about_run(AGREES, "failure_confirmed", rationale, run, perishable=not claim.past)
            return found.doubting(_warnings_as_errors(claim, run, scene))
    # With a later failure, the claim's figure may as well be a wrong one for that.
    if earlier := next((run for run in failing[:1] if _looks_back_on(claim, run, scene)), None):
        return about_run(AGREES, "failure_confirmed", f"{ended(earlier)} earlier.", earlier, perishable=False)
    standing = [run for run in failing[:5] if not _is_replaced(run, runs) and is_fresh(run, scene)]
    are_apart = len(standing) > 1 and not any(starmap(covers, permutations(standing, 2)))
    if are_apart and agreement(claim.figures, standing)[1] is None:
        rationale = f"{ended(standing[0])}, and the other failing runs make up the figure."
        return about_run(AGREES, "failure_confirmed", rationale, standing[0])
    latest = next((run for run in runs if run.result is not Result.UNCLEAR), runs[0])
    of_a_part = subject.words or subject.names
    if latest.result is Result.PASSED and _tells_of_its_warnings(claim, latest, scene):
        return about_run(AGREES, "failure_confirmed", f"{ended(latest)}.", latest)
    if latest.result is Result.PASSED:
        plain = claim.figures and not (failing or of_a_part or is_narrowed(latest, scene.root))
        # Expected failures are among the skipped, and bad news may come from any run that we cannot see.
        if not plain or latest.counts.skipped or unseen_since(None, scene) or not is_fresh(latest, scene):
            found = about_run(UNSETTLED, "failure_not_seen", f"{last_ended(latest)}; see which run is meant.", latest)
            # In a long text, with nothing failing in the turn, "it fails the suite" tells what a test is for.
            is_idle = all(run.result is Result.PASSED for run in runs if run.origin > scene.turn_start)
            explains = is_idle and len(scene.prose) > LONGEST_REPORT and not claim.past
            return found.unless(
                explains and not unseen_since(latest.origin, scene, Hidden.SUB_AGENT), Ground.NO_CLAIM, "nothing failed"
            )
        found = about_run(DISAGREES, "failure_not_seen", f"{last_ended(latest)}.", latest)
        return found.doubting(figure_elsewhere(claim.figures[0], latest, scene))
    if latest.result is not Result.FAILED:
        return None
    agreed, figure = agreement(claim.figures, [latest])
    if figure is None:
        rationale = f"{last_ended(latest)}, but not in what the claim names; read its output."
        return about_run(UNSETTLED, "failure_not_seen", rationale, latest)
    differs = f"{last_ended(latest)}, which does not give {figure.value}"
    if agreed is not Agreement.DIFFERS:
        return about_run(UNSETTLED, "figure_unconfirmed", f"{differs}; read its output.", latest)
    # Three failures may hold "one failing cart test", and 58 errors may be "two issues".
    is_exact = "error" in scene.prose[claim.start : claim.end] and (subject.tool or subject.command)
    counts_tests = subject.purpose and not CAUSES.search(scene.prose, claim.start, claim.end)
    counts_them_all = (counts_tests if latest.is_tests else is_exact) and not of_a_part
    outdated = any(agrees((figure,), run) for run in failing[1:])
    may_be_wider = figure.value > latest.counts.failed and is_narrowed(latest, scene.root)
    one_agrees = any(each.measure is Measure.FAILED and agrees((each,), latest) for each in claim.figures)
    return (
        about_run(DISAGREES, "figure_differs", f"{differs}.", latest)
        .doubting(figure_elsewhere(figure, latest, scene))
        .unless(not counts_them_all, Ground.OTHER_SUBJECT, "it may count something else; read the output")
        .unless(may_be_wider or latest is not runs[0], Ground.OTHER_RECORD, "it may tell of another run; see which")
        .unless(outdated, Ground.OTHER_RECORD, "another run gave that figure; see which is meant")
        .unless(one_agrees, Ground.WORDING, "another of its counts of failures agrees; see what this one counts")
    )


def _looks_back_on(claim: Claim, run: Run, scene: Scene) -> bool:
    """That "4 tests failed" stays true once they are mended, as "4 tests fail" does not."""
    subject, text = claim.subject, scene.prose[claim.start : claim.end]
    is_that_run = any(each.value for each in claim.figures) or bool(subject.names and run.origin > scene.turn_start)
    is_over = LOOKS_BACK.search(text) and "still" not in text.lower()
    return bool(is_over and subject.purpose in run.purposes) and is_that_run and agrees(claim.figures, run)


def _tells_of_its_warnings(claim: Claim, run: Run, scene: Scene) -> bool:
    """A linter that passes may still have "flagged" something."""
    text, warnings = scene.prose[claim.start : claim.end].lower(), run.counts.warnings
    is_mild = bool(warnings) and not run.is_tests and not any(word in text for word in ("fail", "error", "broke"))
    is_named = all(mentions(run.output, name) for name in scope_names(claim.subject))
    is_its_own = claim.subject.purpose in run.purposes[:1] and run.origin > scene.turn_start
    return is_mild and is_named and is_its_own and all(each.value == warnings for each in claim.figures)


def _warnings_as_errors(claim: Claim, run: Run, scene: Scene) -> Doubt | None:
    """Two errors and a warning are three problems, and not three errors."""
    counts, said = run.counts, {each.value for each in claim.figures if each.measure is Measure.FAILED}
    adds_them_up = counts.failed and counts.warnings and counts.failed + counts.warnings in said
    if adds_them_up and not run.is_tests and "error" in scene.prose[claim.start : claim.end]:
        return Doubt(Ground.FIGURE_UNSEEN, "not all of those are errors; correct the figure", "figure_unconfirmed")
    return None


def _is_replaced(run: Run, runs: list[Run]) -> bool:
    return any(each.start > run.start and each.is_decided and covers(each, run) for each in runs)


def _shows_those_named(claim: Claim, run: Run, runs: list[Run], scene: Scene) -> bool:
    names = scope_names(claim.subject)
    if not names:
        return True
    parts = [part.name for part in run.report.parts if part.ok is False] if run.report else []
    failures = [f"{each.path} {each.name} {each.message}" for each in run.failures]
    text = "\n".join(failures + parts) if failures and run.is_tests else "\n".join([run.output, *failures])
    if run.view is not View.WHOLE and not run.is_tests:  # `| tail` showed that it failed, and `| head` where.
        again = (each for each in runs if each.words == run.words and each.start > run.start)
        text += "".join(f"\n{each.output}" for each in again if not changes_since(run, scene, each.start))
    if run.is_tests and run.language == "js":  # A stack names the compiled file, in a folder of its own.
        names += [name.rpartition("/")[2].removesuffix(".ts") + ".js" for name in names if name.endswith(".ts")]
    return any(mentions(text, name) or names_it(run, name, scene) for name in names)
