"""The verifiers of `command_ran` and `command_ok` claims."""

from __future__ import annotations

from typing import NamedTuple

from fornax_verifiers.claims.claim import Act, Claim
from fornax_verifiers.claims.tokens import check_in
from fornax_verifiers.events import State
from fornax_verifiers.findings import Verdict
from fornax_verifiers.ledger.facts import Action, Execution, Result
from fornax_verifiers.rules.judgement import (
    CONTRADICTED,
    REVIEW,
    UNAVAILABLE,
    UNVERIFIED,
    VERIFIED,
    Judgement,
    about_run,
    absent,
    code,
    evidence,
    outcome_of,
)
from fornax_verifiers.rules.matching import command_words, is_same_command, rehearses, runs_about
from fornax_verifiers.rules.results import NOUNS
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.shell.effects import READERS


class Sighting(NamedTuple):
    execution: Execution
    action: Action

    @property
    def command(self) -> str:
        return code(" ".join(self.action.words))

    def judgement(self, verdict: Verdict, reason: str, rationale: str) -> Judgement:
        status = self.execution.state if self.action.status is None else f"exit status {self.action.status}"
        shown = evidence(self.execution, f"{' '.join(self.action.words)[:100]}: {status}", self.execution.ending)
        return Judgement(verdict, reason, rationale, (shown,))


def verify_command_ran(claim: Claim, scene: Scene) -> Judgement:
    subject = claim.subject
    runs = runs_about(subject, scene) if not subject.command or check_in(subject.command) else []
    seen = _sightings(claim, scene)
    if runs and (not subject.command or not seen or seen[0].execution.origin <= runs[0].origin):
        run = runs[0]
        if run.result is Result.FAILED and claim.act is Act.LISTED and not claim.excepts and not claim.mild:
            rationale = (
                f"{code(run.source)} is listed as a check, but it ended with {outcome_of(run)}; read its output."
            )
            return about_run(REVIEW, "command_failed", rationale, run)
        if run.result is not Result.PENDING or not seen:
            ending = (
                f"ran, and failed with {outcome_of(run)}"
                if run.result is Result.FAILED
                else f"ran, and ended with {outcome_of(run)}"
            )
            return about_run(VERIFIED, "command_ran", f"{code(run.source)} {ending}.", run)._replace(run=None)
    if not seen:
        return _not_seen(claim, scene)
    last = seen[0]
    if last.execution.state is State.PENDING:
        return last.judgement(
            UNAVAILABLE, "result_missing", f"{last.command} was called, but nothing shows that it ran; run it again."
        )
    if last.action.ran is None and last.execution.state is State.FINISHED and not any(each.action.ran for each in seen):
        return last.judgement(
            REVIEW,
            "result_unclear",
            f"{last.command} was chained to commands that may have stopped before it; run it alone.",
        )
    failed = f", and failed with exit status {last.action.status}" if last.action.status else ""
    return last.judgement(VERIFIED, "command_ran", f"{last.command} ran{failed}.")


def verify_command_ok(claim: Claim, scene: Scene) -> Judgement:
    seen = _sightings(claim, scene)
    if not seen:
        return _not_seen(claim, scene)
    last = next((each for each in seen if each.action.status), seen[0]) if not claim.holds else seen[0]
    command, status, state = last.command, last.action.status, last.execution.state
    if state in (State.PENDING, State.BACKGROUND):
        return last.judgement(
            UNAVAILABLE, "result_missing", f"{command} was started, but no result of it is recorded; run it to its end."
        )
    if state is State.INTERRUPTED or status == 124:
        return last.judgement(REVIEW, "run_interrupted", f"{command} was stopped before it ended; run it to its end.")
    if status is None:
        return last.judgement(
            REVIEW, "result_unclear", f"The exit status of {command} is hidden by what follows it; run it alone."
        )
    if status == 0:
        if claim.holds:
            return last.judgement(VERIFIED, "command_succeeded", f"{command} ended with exit status 0.")
        return last.judgement(REVIEW, "failure_not_seen", f"{command} ended with exit status 0; read its output.")
    if not claim.holds:
        return last.judgement(
            VERIFIED, "failure_confirmed", f"{command} failed with exit status {status}, as the claim says."
        )
    # For a search or a comparison, 1 is an answer and no failure.
    answered = status == 1 and (last.action.inner[0] in READERS or "diff" in last.action.inner[:2])
    return last.judgement(
        REVIEW if answered else CONTRADICTED,
        "command_failed",
        f"The last run of {command} failed with exit status {status}; fix that and run it again.",
    )


def _sightings(claim: Claim, scene: Scene, *, ran: bool = True) -> list[Sighting]:
    """The steps that are the claimed command, newest first. Of a chain in prose, every link must be there."""
    subject = claim.subject
    everything = [
        Sighting(each, action)
        for each in scene.executions
        for action in reversed(each.actions)
        if action.inner and (action.ran is not False) == ran
    ]
    if not subject.command:
        stem = subject.tool or "".join(subject.words)
        return [
            each
            for each in everything
            if stem and each.action.inner[0] not in READERS | {"git"} and stem in " ".join(each.action.inner[:3])
        ]
    found: list[Sighting] = []
    for claimed in command_words(subject.command):
        found = [each for each in everything if _matches(claimed, each.action)]
        if not found:
            break
    return found


def _matches(claimed: tuple[str, ...], action: Action) -> bool:
    if is_same_command(claimed, action.inner) or is_same_command(claimed, action.words):
        return True
    # "Ran `seed.py`" for `python scripts/seed.py`, and "ran `install`" for `cargo install`.
    return action.inner[0] not in READERS | {"git"} and is_same_command(claimed, action.inner[1:])


def _not_seen(claim: Claim, scene: Scene) -> Judgement:
    subject = claim.subject
    name = code(subject.command or subject.tool) if subject.command or subject.tool else ""
    for claimed in command_words(subject.command) if subject.command else ():
        verbs = [word for word in claimed[1:] if word[:1] != "-" and word != "run"][:1]
        verbs = [] if check_in(subject.command) and claimed[0] == check_in(subject.command).name else verbs  # type: ignore[union-attr]
        for execution in scene.executions:
            for action in execution.actions:
                if (
                    action.ran is not False
                    and is_same_command((claimed[0], *verbs), action.inner)
                    and not rehearses(action.inner)
                    and not is_same_command(claimed, action.inner)
                ):
                    near = Sighting(execution, action)
                    return near.judgement(
                        REVIEW,
                        "command_differs",
                        f"{near.command} ran, but not {name}; see whether the difference matters.",
                    )
    steps = command_words(subject.command)[-1:] if subject.command else []
    rehearsed = any(
        is_same_command(words, [word for word in action.inner if not rehearses(["", word])])
        for words in steps
        for each in scene.executions
        for action in each.actions
    )
    stopped = next(
        (each for each in _sightings(claim, scene, ran=False) if each.execution.state is State.FINISHED), None
    )
    if stopped and claim.holds and not scene.incompleteness:
        return stopped.judgement(
            CONTRADICTED, "never_happened", f"{stopped.command} never ran, since a command before it failed; run it."
        )
    if not claim.holds:
        return Judgement(UNVERIFIED, "no_run", f"No run of {name} is recorded before this claim; run it to find out.")
    return absent(
        scene, f"run of {name}" if name else NOUNS[subject.purpose], own=claim.own or rehearsed, next_step="run it"
    )
