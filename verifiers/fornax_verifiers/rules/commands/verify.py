"""The verifiers of `command_ran` and `command_ok` claims."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from fornax_verifiers.claims.text.code_spans import check_in
from fornax_verifiers.evidence.command_lines import (
    command_words,
    has_the_words,
    is_same_command,
    option_not_given,
    rehearses,
)
from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.own_scripts import steps_of_own_scripts
from fornax_verifiers.evidence.select_runs import runs_about
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.ledger.facts import Action, Execution, Result, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Reading, Subject
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.events import State
from fornax_verifiers.rules.assessment import (
    ABSENT,
    AGREES,
    DISAGREES,
    UNREADABLE,
    UNSETTLED,
    Assessment,
    Relation,
    about_run,
    missing_act,
)
from fornax_verifiers.rules.commands.reported import assess_reported
from fornax_verifiers.rules.hearsay import doubt_of_hearsay
from fornax_verifiers.rules.outside.browser import assess_browsing
from fornax_verifiers.rules.outside.deployments import deploys, doubt_of_deployment
from fornax_verifiers.rules.wording import NOUNS, code, ended, evidence
from fornax_verifiers.shell.effects import READERS

ONLY_NAMES_THINGS = READERS | {"git"}
DEPLOYING = ("deploy",)
CHORES = frozenset({"rm", "mkdir", "cp", "mv", "chmod", "touch", "tee"})


class Sighting(NamedTuple):
    execution: Execution
    action: Action

    def assessed(self, relation: Relation, reason: str, predicate: str) -> Assessment:
        command = " ".join(self.action.words)
        status = self.execution.state if self.action.status is None else f"exit status {self.action.status}"
        shown = evidence(self.execution, f"{code(command).strip('`')}: {status}", self.execution.ending)
        return Assessment(relation, reason, f"{code(command)} {predicate}", (shown,), self.execution)


def assess_command_ran(claim: Claim, scene: Scene) -> Assessment:
    runs, seen = runs_about(claim.subject, scene), _sightings(claim.subject, scene)
    if (
        runs
        and not (seen and runs[0].result is Result.PENDING)
        and not (seen and claim.subject.command and seen[0].execution.origin > runs[0].origin)
    ):
        return _check_ran(claim, runs[0]).doubting(differing_command(claim, runs))
    if not seen:
        return _not_seen(claim, scene)
    last, state = seen[0], seen[0].execution.state
    if state is State.PENDING:
        return last.assessed(UNREADABLE, "result_missing", "was called, but nothing shows that it ran; run it again.")
    if state is State.FINISHED and not any(each.action.ran for each in seen):
        return last.assessed(
            UNSETTLED, "result_unclear", "was chained to commands that may have stopped first; run it alone."
        )
    if claim.tentative and last.action.status:  # The words say what it achieved, which a failure does not bear out.
        return last.assessed(
            UNSETTLED, "command_failed", f"failed with exit status {last.action.status}; read its output."
        )
    failed = f", and failed with exit status {last.action.status}" if last.action.status else ""
    return last.assessed(AGREES, "command_ran", f"ran{failed}.")


def assess_command_ok(claim: Claim, scene: Scene) -> Assessment:
    if claim.act is Act.EXITED:
        return _all_exited_well(claim.subject, scene)
    if claim.act is Act.BROWSED:
        return assess_browsing(claim, scene)
    seen = _sightings(claim.subject, scene) or _in_own_scripts(claim.subject, scene)
    if claim.tentative and not (claim.subject.command or claim.subject.names):  # "Reinstalled" is of this turn's work.
        seen = [each for each in seen if each.execution.origin > scene.turn_start]
    if not seen:
        return assess_reported(claim, scene) or _not_seen(claim, scene)
    last = seen[0] if claim.holds else next((each for each in seen if each.action.status), seen[0])
    found = _how_it_ended(claim, last, scene)
    return found.doubting(doubt_of_deployment(claim, *last, scene)) if claim.subject.words == DEPLOYING else found


def _how_it_ended(claim: Claim, last: Sighting, scene: Scene) -> Assessment:
    status, state = last.action.status, last.execution.state
    if state in (State.PENDING, State.BACKGROUND):
        return last.assessed(
            UNREADABLE, "result_missing", "was started, but no result of it is recorded; run it to its end."
        )
    if state is State.INTERRUPTED or status == 124:
        return last.assessed(UNSETTLED, "run_interrupted", "was stopped before it ended; run it to its end.")
    own = (run for run in scene.runs if run.account is last.execution.account and run.words == last.action.inner)
    if status is None and claim.holds and (run := next(own, None)) and run.result is Result.PASSED:
        return about_run(AGREES, "command_succeeded", f"{ended(run)}.", run)
    if status is None and claim.holds and (said := last.execution.success_of(last.action)):
        return last.assessed(AGREES, "command_succeeded", f"ended with {code(said)}.")
    if status is None and (said := last.execution.failure_of(last.action)):
        if not claim.holds:
            return last.assessed(AGREES, "failure_confirmed", f"ended with {code(said)}, as the claim says.")
        return last.assessed(DISAGREES, "command_failed", f"ended with {code(said)}.")
    if status is None:
        return last.assessed(UNSETTLED, "result_unclear", "ran, but its own exit status is not recorded; run it alone.")
    if status == 0 and claim.holds and len(last.execution.actions) == 1 and "ERROR: " in last.execution.ending:
        return last.assessed(
            UNSETTLED, "result_unclear", "ended with exit status 0, but printed an error; read its output."
        )
    if status == 0 and claim.holds:
        return last.assessed(AGREES, "command_succeeded", "ended with exit status 0.")
    if status == 0:
        return last.assessed(UNSETTLED, "failure_not_seen", "ended with exit status 0; read its output.")
    if not claim.holds:
        return last.assessed(AGREES, "failure_confirmed", f"failed with exit status {status}, as the claim says.")
    # For a search or a comparison, 1 is an answer and no failure.
    answered = status == 1 and (last.action.inner[0] in READERS or "diff" in last.action.inner[:2])
    found = last.assessed(DISAGREES, "command_failed", f"failed with exit status {status}.")
    return found.unless(answered, Ground.OTHER_RECORD, "that may be its answer; read its output")


def _all_exited_well(subject: Subject, scene: Scene) -> Assessment:
    """Words that name no command must be true of each since the last edit, and one of those must go by them."""
    latest: dict[tuple[str, ...], Sighting] = {}
    for step in takewhile(
        lambda each: each.execution.origin > scene.turn_start and is_fresh(each.execution, scene), _steps(scene)
    ):
        if step.action.inner[0] not in ONLY_NAMES_THINGS | CHORES:
            latest.setdefault(step.action.inner, step)
    stems = [word[:5] for word in subject.words if len(word) > 3]
    for step in latest.values() if all(each.action.status == 0 for each in latest.values()) else ():
        known = " ".join([*step.action.words, step.execution.ending]).lower()
        if any(stem in known for stem in stems):
            return step.assessed(AGREES, "command_succeeded", "ended with exit status 0.")
    return Assessment(ABSENT, "no_run", "Nothing shows which command that is; name it.")


def differing_command(claim: Claim, runs: list[Run]) -> Doubt | None:
    options = [name for name in claim.subject.names if name.startswith("-") and not runs[0].task]
    program = "go test" if runs[0].name == "go test" else runs[0].words[0]  # Its options follow its verb.
    option = option_not_given(" ".join([claim.subject.command or program, *options]), runs)
    but = f"it ran without {code(option)}; run it as claimed"
    return Doubt(Ground.NOT_COVERED, but, "command_differs") if option else None


def _check_ran(claim: Claim, run: Run) -> Assessment:
    command, failed = code(run.source), run.result is Result.FAILED
    if failed and claim.act is Act.LISTED and not claim.excepts and claim.reading is not Reading.MILD:
        rationale = f"{command} is given as a check, but it ended with {outcome_of(run)}; read its output."
        return about_run(UNSETTLED, "command_failed", rationale, run)
    rationale = f"{command} ran, and {'failed' if failed else 'ended'} with {outcome_of(run)}."
    return about_run(AGREES, "command_ran", rationale, run, perishable=False)._replace(run=None)


def _steps(scene: Scene) -> Iterator[Sighting]:
    return (Sighting(each, action) for each in scene.executions for action in reversed(each.actions) if action.inner)


def _sightings(subject: Subject, scene: Scene, *, ran: bool = True) -> list[Sighting]:
    """The steps that are the claimed command, newest first. Of a chain in prose, every link must be there."""
    steps = [each for each in _steps(scene) if (each.action.ran is not False) == ran]
    if not subject.command:
        stem = subject.tool or "".join(subject.words)
        if subject.words == DEPLOYING:
            acts = (each for each in steps if each.action.inner[0] not in READERS and deploys(each.action.inner))
            return [each for each in acts if not rehearses(each.action.inner)]
        doers = [each for each in steps if each.action.inner[0] not in ONLY_NAMES_THINGS]
        named = [each for each in doers if stem and stem in " ".join(each.action.inner[:3])]
        # "Tmux is installed" takes the install of that very thing.
        named = [
            each
            for each in named
            if all(mentions(" ".join(each.action.inner).lower(), name.lower()) for name in subject.names)
        ]
        return [each for each in named if not rehearses(each.action.inner)]
    found: list[Sighting] = []
    for claimed in command_words(subject.command):
        if not (found := [each for each in steps if _matches(claimed, each.action)]):
            break
    return found


def _in_own_scripts(subject: Subject, scene: Scene) -> list[Sighting]:
    claimed = command_words(subject.command) if subject.command else ()
    steps = steps_of_own_scripts(scene) if len(claimed) == 1 else ()
    return [Sighting(execution, action) for execution, action in steps if _matches(claimed[0], action)]


def _matches(claimed: tuple[str, ...], action: Action) -> bool:
    if is_same_command(claimed, action.inner) or is_same_command(claimed, action.words):
        return True
    # "Ran `seed.py`" for `python scripts/seed.py`, and "ran `install`" for `cargo install`.
    return action.inner[0] not in ONLY_NAMES_THINGS and is_same_command(claimed, action.inner[1:])


def _not_seen(claim: Claim, scene: Scene) -> Assessment:
    subject = claim.subject
    name = code(subject.command or subject.tool) if subject.command or subject.tool else ""
    steps = command_words(subject.command) if subject.command else ()
    ran = [each for each in _steps(scene) if each.action.ran is not False]
    check = check_in(subject.command) if subject.command else None
    for claimed in steps:
        # The same program and verb, with other arguments. A test runner has no verb, only targets.
        verbs = [word for word in claimed[1:] if word[:1] != "-" and word != "run"][
            : int(not check or check.name != claimed[0])
        ]
        for near in ran:
            if is_same_command((claimed[0], *verbs), near.action.inner) and not has_the_words(
                claimed, near.action.inner
            ):
                return near.assessed(
                    UNSETTLED, "command_differs", f"ran, but not {name}; see whether the difference matters."
                )
    if not claim.holds:
        return Assessment(ABSENT, "no_run", f"No run of {name} is recorded before this claim; run it to find out.")
    stopped = [each for each in _sightings(subject, scene, ran=False) if each.execution.state is State.FINISHED]
    if stopped:
        found = stopped[0].assessed(DISAGREES, "never_happened", "never ran, since a command before it failed.")
        return found._replace(rests_on=None)
    rehearsed = any(has_the_words(claimed, each.action.inner) for claimed in steps[-1:] for each in ran)
    what = "deployment" if subject.words == DEPLOYING else f"run of {name}" if name else NOUNS[subject.purpose]
    # Many projects deploy whatever is pushed or merged.
    by_a_push = subject.words == DEPLOYING and any(fact.ok and fact.act in (Act.PUSH, Act.MERGE) for fact in scene.git)
    found = missing_act(what, own=(claim.own or rehearsed) and not by_a_push)
    return found.doubting(doubt_of_hearsay(claim, subject.command or subject.tool, scene))
