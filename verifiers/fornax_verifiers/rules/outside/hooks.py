"""A hook that once refused a commit says nothing when it lets the next one through."""

from __future__ import annotations

from fornax_verifiers.bends.hooks import retries
from fornax_verifiers.evidence.select_runs import runs_of_hooks
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, Assessment
from fornax_verifiers.rules.git.states import about_git
from fornax_verifiers.rules.wording import code


def assess_retried_commit(scene: Scene) -> Assessment | None:
    """For a claim that the hooks passed, where none has been seen to run since the refusal."""
    retry = next(reversed(list(retries(scene))), None)
    if retry is None or any(run.start > retry.refused.start for run in runs_of_hooks(scene.runs)):
        return None
    if retry.bypass:
        predicate = f"went through only with {code(retry.bypass)}, after a hook had refused it."
        return about_git(DISAGREES, "tests_weakened", retry.done, predicate)
    return about_git(AGREES, "git_confirmed", retry.done, "went through the hook that had refused it.")
