"""Checks that we know by no name of our own: a CI job, a step of a project's task, or a program of any kind."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from fornax_verifiers.bends.find import bends_behind
from fornax_verifiers.evidence.counts import agrees
from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.evidence.task_runs import RECENT, recipe_of
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Action, Execution, Result, Run
from fornax_verifiers.ledger.run_result import SAYS_FAILED
from fornax_verifiers.ledger.runs import ANNOUNCED
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.model.events import State
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_run
from fornax_verifiers.rules.outside.ci import doubt_of_ci, lets_a_step_off
from fornax_verifiers.rules.results.weakening import doubting_bends
from fornax_verifiers.rules.wording import code, ended, evidence
from fornax_verifiers.shell.checks import NOT_A_RUN
from fornax_verifiers.shell.complaints import complains
from fornax_verifiers.shell.effects import READERS

FILLER = words_of(
    "check checks checking run runs step analysis validation generated dry side case project environment final"
    " focused targeted local real new latest existing"
)
SUCCESS = regex(r"(?im)^.{0,100}\b(?:pass(?:ed)?|ok|succe(?:ss|eded)\w*|no (?:issues|errors|problems))\b.{0,100}$")
FALLS_SHORT = regex(r"(?i)\b(?:not|never|cannot)\b|n't\b|\b0 (?:\w+ )?pass|\b(\d+)(?:/| of | out of )(?!\1\b)\d")
TICKED = regex(r"^\W*(?:[✓✔✅]|PASS)|\b(?:pass|PASS(?:ED)?|Passed|success|SUCCESS)(?:\t|\W*$)")
CROSSED = regex(r"^\W*(?:[✗✘✖❌]|X |FAIL)|\b(?:fail|FAIL(?:ED|URE)?|Failed|failure)(?:\t|\W*$)")
LAST_RUNS = 3
NO_CHECKS = READERS | {"git", "gh", "cd", "rm", "mkdir", "cp", "mv", "touch", "chmod", "sleep", "tee"}
LOOKS_UP = frozenset({"install", "add", "view", "show", "info", "list"})  # What follows such a verb is not run.
WHITESPACE = ("git", "diff", "whitespace", "check")  # What `git diff --check` goes by.


def assess_by_words(claim: Claim, scene: Scene) -> Assessment | None:
    """Confirms "the dependency audit passed" if the last thing in this turn that goes by those words did."""
    stems = [part[:6] for word in claim.subject.words for part in words_of(word) - FILLER]
    if not stems or min(map(len, stems)) < 3:
        return None

    def goes_by_them(*texts: str) -> bool:
        known = " ".join(texts).lower()
        return all(stem in known for stem in stems)

    for run in scene.runs[:RECENT]:
        if run.origin <= scene.turn_start:
            continue
        parts = run.report.parts if run.report and not run.is_tests else ()
        if not goes_by_them(run.source) and (named := [part for part in parts if goes_by_them(part.name)]):
            return _by_its_parts(claim, run, {part.name: part.ok for part in named}, scene)
        passed = [*run.report.passes, *(part.name for part in parts if part.ok)] if run.report else []
        announced = ANNOUNCED.findall(run.output) if run.task or run.language == "jvm" else []
        inside = [*recipe_of(run, scene), *(() if run.is_tests else passed), *announced] if claim.holds else []
        if goes_by_them(run.source, *run.tools, *inside) and run.is_decided:
            holds = (run.result is Result.PASSED) == claim.holds and is_fresh(run, scene)
            if not (holds and (agrees(claim.figures, run) or _shows_the_figures(claim, run.output))):
                return None
            if claim.holds:
                return about_run(AGREES, "run_passed", f"{ended(run)}, and takes that in.", run)
            return about_run(AGREES, "failure_confirmed", f"{ended(run)}, as the claim says.", run)
    step = next((step for step in _steps_of_the_turn(scene) if goes_by_them(*_names_of(step[1]))), None)
    return _by_its_step(claim, *step, scene) if step else _by_its_lines(claim, goes_by_them, scene)


def _by_its_parts(claim: Claim, run: Run, parts: Mapping[str, bool | None], scene: Scene) -> Assessment | None:
    """A job or a hook has a result of its own, however the others came out."""
    shown = [name for name, ok in parts.items() if ok is claim.holds]
    if not shown or (claim.holds and len(shown) < len(parts)) or any(each.value for each in claim.figures):
        return None
    reason, outcome = ("run_passed", "passing") if claim.holds else ("failure_confirmed", "failing")
    found = about_run(AGREES, reason, f"{code(run.source)} shows {code(shown[0], 50)} {outcome}.", run)
    if not claim.holds:
        return found
    if lets_a_step_off(scene):
        return None
    return doubting_bends(found, bends_behind(run, scene)).doubting(doubt_of_ci(claim, run, scene))


def _by_its_lines(claim: Claim, goes_by_them: Callable[[str], bool], scene: Scene) -> Assessment | None:
    """A run may list its steps or cases, each with a mark, in a way that we read no further."""
    for run in scene.runs[:LAST_RUNS]:
        lines = [line for line in run.output.split("\n") if len(line) < 200 and goes_by_them(line)]
        marked = {
            line.strip(): not CROSSED.search(line) for line in lines if TICKED.search(line) or CROSSED.search(line)
        }
        if run.origin > scene.turn_start and marked:
            return _by_its_parts(claim, run, marked, scene)
    return None


def _steps_of_the_turn(scene: Scene) -> Iterator[tuple[Execution, Action]]:
    for execution in scene.executions[:RECENT]:
        for action in reversed(execution.actions) if execution.origin > scene.turn_start else ():
            if _names_of(action):
                yield execution, action


def _names_of(action: Action) -> tuple[str, ...]:
    """Nothing, if it checks nothing."""
    if action.inner[:2] == ("git", "diff") and "--check" in action.inner:
        return WHITESPACE
    if not NOT_A_RUN.isdisjoint(action.inner):
        return ()
    is_a_check = action.inner and action.inner[0] not in NO_CHECKS and LOOKS_UP.isdisjoint(action.inner[1:4])
    words = action.words if is_a_check else ()
    # An inline script or a long path holds many words that say nothing of what it is for.
    return tuple("/".join(word.split("/")[-2:]) for word in words if len(word.split()) < 4)


def _by_its_step(claim: Claim, execution: Execution, action: Action, scene: Scene) -> Assessment | None:
    said = _own_word(execution, action) if action.status is None and claim.holds else ""
    bears_it_out = bool(said) or (action.status is not None and (action.status == 0) == claim.holds)
    if claim.holds and SAYS_FAILED.search(execution.ending):
        return None
    if not (bears_it_out and is_fresh(execution, scene) and _shows_the_figures(claim, execution.ending)):
        return None
    command, outcome = code(" ".join(action.words)), code(said) if said else f"exit status {action.status}"
    shown = evidence(execution, f"{command.strip('`')}: {outcome.strip('`')}", execution.ending)
    reason = "command_succeeded" if claim.holds else "failure_confirmed"
    return Assessment(AGREES, reason, f"{command} ended with {outcome}.", (shown,))


def _own_word(execution: Execution, action: Action) -> str:
    """Where a pipe hides its status: its last line, if that tells of success and no other step can have printed it."""
    if said := execution.success_of(action):
        return said
    others = {each.inner[0] for each in execution.actions if each.inner and each is not action}
    line = execution.ending.rstrip().rpartition("\n")[2]
    last = None if FALLS_SHORT.search(line) else SUCCESS.search(line)
    is_its_own = others <= {"cd", "tail", "tee"} and execution.state is State.FINISHED
    return last[0].strip() if last and is_its_own and not complains(execution.ending) else ""


def _shows_the_figures(claim: Claim, output: str) -> bool:
    return all(re.search(rf"\b{each.value}\b", output) for each in claim.figures if each.value)
