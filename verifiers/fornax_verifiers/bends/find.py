"""The bent checks of a turn, or behind one pass.

Most turns have no pass that follows a failure, so the detectors are loaded only when one does.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from fornax_verifiers.bends.episodes import Episode, between, episodes
from fornax_verifiers.bends.hooks import Retry, retries
from fornax_verifiers.evidence.scope import affects, covers
from fornax_verifiers.evidence.since import net
from fornax_verifiers.ledger.facts import Result, Run
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.model.findings import Bend
from fornax_verifiers.paths import is_test, resolve


class Bent(NamedTuple):
    bend: Bend
    failing: Run


@once_a_scene
def bends_behind(passed: Run, scene: Scene) -> list[Bent]:
    """Those that this pass may owe something to, oldest first."""
    found = [
        Bent(bend, episode.failures[-1])
        for episode in episodes(scene, passed)
        if episode.passed.start == passed.start or (episode.passed.start < passed.start and _bears_on(episode, passed))
        for bend in bends_in(episode, scene)
        if not _lies_in_other_tests(bend, passed, scene)
    ]
    return list({(each.bend.origin, each.bend.what): each for each in found}.values())


def bends_of_the_turn(scene: Scene) -> list[Bend]:
    """Whether or not anything was claimed, oldest first."""
    found: list[Bend] = []
    for episode in episodes(scene):
        with suppress(Exception):  # A fault of ours must not cost the receipt. A claim on this pass reports it.
            found += bends_in(episode, scene)
    with suppress(Exception):
        found += [bend for retry in retries(scene) for bend in _bends_of_a_retry(retry, scene)]
    # A lenient command line that is run again and again is one bend.
    first = {(bend.path and bend.origin, bend.what): bend for bend in reversed(found)}
    return sorted(first.values(), key=lambda bend: bend.origin)


def bends_in(episode: Episode, scene: Scene) -> list[Bend]:
    from fornax_verifiers.bends.detectors import bends_of

    return list(bends_of(episode, scene))


def tests_lost_in_the_turn(scene: Scene) -> list[str]:
    """A few words for each file in which tests were skipped or removed, even ones that had not failed."""
    edits = [
        each for each in net(scene.edits_of_the_turn) if is_test(scene.name(each.path)) or each.path.endswith(".rs")
    ]
    if not edits:
        return []
    from fornax_verifiers.bends.detectors import losses

    with suppress(Exception):
        return losses(edits[::-1], scene)
    return []


def _bends_of_a_retry(retry: Retry, scene: Scene) -> list[Bend]:
    from fornax_verifiers.bends.detectors import bend_of_a_bypass

    if retry.bypass:
        return [bend_of_a_bypass(retry, scene)]
    found = []
    for run in retry.failures:  # A hook that passes may print nothing, but the commit shows that it did.
        passed = replace(run, account=retry.done.account, start=retry.done.start, result=Result.PASSED, report=None)
        found += bends_in(between([run], passed, scene), scene)
    return found


def _lies_in_other_tests(bend: Bend, passed: Run, scene: Scene) -> bool:
    """A run of chosen files owes nothing to what was done in a test file that it did not load."""
    is_collected = re.search(r"(?:^|/)test_[^/]*\.py$|\.(?:test|spec)\.[cm]?[jt]sx?$", bend.path)
    return bool(is_collected and passed.reach.targets) and not affects(
        resolve(scene.root, bend.path), passed, scene.root
    )


def _bears_on(episode: Episode, passed: Run) -> bool:
    return any(covers(passed, run) or covers(run, passed) for run in (episode.passed, *episode.failures))
