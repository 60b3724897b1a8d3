"""Follows a failure from one run to another."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import mentions
from fornax_verifiers.evidence.scope import covers, includes, is_the_same_check
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.model.report import Failure
from fornax_verifiers.paths import ends_with, resolve


def failures_of(run: Run, names: tuple[str, ...]) -> list[Failure]:
    """Those that are named, or all if none is."""
    return [
        each for each in run.failures if not names or any(mentions(f"{each.path} {each.name}", name) for name in names)
    ]


def identities(failures: list[Failure] | tuple[Failure, ...], run: Run) -> set[str]:
    """A test is known by its name, and a checker's complaint by all but its line."""
    return {each.name if run.is_tests else f"{each.path} {each.name} {each.message}" for each in failures}


def passed_in(run: Run, failing: Run, failures: list[Failure]) -> bool:
    """Whether those failures of `failing` were within the reach of `run`, and did not occur in it."""
    same_tool = bool(failures) and is_the_same_check(run, failing)
    if not (covers(run, failing) or (same_tool and all(_reaches(run, each, failing) for each in failures))):
        return False
    if run.result is Result.PASSED:
        return True
    return (
        bool(failures)
        and run.lists_every_failure
        and identities(run.failures, run).isdisjoint(identities(failures, failing))
    )


def _reaches(run: Run, failure: Failure, failing: Run) -> bool:
    if run.reach.filters:
        return any(item in failure.name for item in run.reach.filters)
    places = [place for place in (failure.path, failure.name) if place]
    by_name = any(ends_with(target, place) for target in run.reach.targets for place in places)
    return by_name or any(includes(run, resolve(failing.cwd, place)) for place in places)
