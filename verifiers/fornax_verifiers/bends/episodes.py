"""Pairs each pass with the failures that it ended, and the edits between."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from fornax_verifiers.evidence.scope import base_of, covers, is_the_same_check
from fornax_verifiers.evidence.since import net, of_this_tree
from fornax_verifiers.ledger.facts import Edit, Result, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import is_within

MOST_FAILURES = 20


class Episode(NamedTuple):
    failures: tuple[Run, ...]  # Oldest first, as are the edits.
    edits: tuple[Edit, ...]
    passed: Run


def episodes(scene: Scene, like: Run | None = None) -> Iterator[Episode]:
    """Those that ended in this turn, oldest first. With `like`, only those of that check, and its own in any turn."""
    runs = of_this_tree(scene.started_runs, scene)
    since = min(scene.turn_start, like.start[0]) if like else scene.turn_start
    if not runs or runs[0].origin < since:
        return
    unanswered: list[Run] = []
    for run in reversed(runs):
        if like and not is_alike(run, like):
            continue
        if run.result is Result.FAILED:
            unanswered = [*unanswered[1 - MOST_FAILURES :], run]
        elif unanswered and run.result in (Result.PASSED, Result.EMPTY):
            if run.origin > since and (
                failures := _of_late([each for each in unanswered if is_alike(each, run)], since)
            ):
                yield between(failures, run, scene)
            unanswered = [each for each in unanswered if not covers(run, each)]


def between(failures: list[Run], passed: Run, scene: Scene) -> Episode:
    start, base = failures[0].start, base_of(passed, scene.root)
    if passed.origin > scene.turn_start:  # What an earlier turn did was another request's work.
        start = max(start, (scene.turn_start, 0))
    edits = [each for each in scene.edits if start < each.start <= passed.start and each.landed is not False]
    return Episode(tuple(failures), tuple(each for each in reversed(net(edits)) if is_within(each.path, base)), passed)


def is_alike(one: Run, other: Run) -> bool:
    """Whether they are runs of one check, however much of the project each took in."""
    is_one_tool = one.name == other.name or is_the_same_check(one, other)
    is_one_place = is_within(one.cwd, other.cwd) or is_within(other.cwd, one.cwd)
    return one.purposes[:1] == other.purposes[:1] and is_one_tool and is_one_place


def _of_late(failures: list[Run], since: Origin) -> list[Run]:
    """The user may have been shown a failure, and have asked for its cure in the next turn."""
    return [each for each in failures if each.origin > since] or failures[-1:]
