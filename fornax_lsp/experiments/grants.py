"""Which side effects an experiment has, and whether the user has allowed them."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import NamedTuple

from fornax_lsp.config import SideEffect, load_config
from fornax_lsp.experiments.isolation import Isolation, why_unconfined
from fornax_lsp.experiments.lab import Setting
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_lsp.state_paths import config_file
from fornax_lsp.store import Grant, Store

MEANINGS = {
    SideEffect.WORKTREE_MUTATION: "change files in a temporary copy of the tree",
    SideEffect.PROCESS_SPAWN: "run the command, and with it the project's code",
    SideEffect.NETWORK_CALL: "reach the network and this machine's sockets",
    SideEffect.WRITE_OUTSIDE: "write outside the copy",
}


class Grants(NamedTuple):
    allowed: frozenset[SideEffect]
    problems: tuple[str, ...] = ()  # What is wrong with `config.toml`, which may be why something is not allowed.

    @classmethod
    def configured(cls) -> Grants:
        config = load_config()
        return cls(config.experiment.allowed_side_effects, config.problems)

    def adding(self, effects: Iterable[SideEffect]) -> Grants:
        return self._replace(allowed=self.allowed.union(effects))


def needed(*, runs: bool, isolation: Isolation) -> frozenset[SideEffect]:
    if not runs:
        return frozenset({SideEffect.WORKTREE_MUTATION})
    if isolation.confines:
        return frozenset({SideEffect.WORKTREE_MUTATION, SideEffect.PROCESS_SPAWN})
    return frozenset(SideEffect)  # Nothing would stop the other two.


def opened(grants: Grants, isolation: Isolation) -> frozenset[SideEffect]:
    """What a run on a finding does not need, but may do because `config.toml` allows it."""
    return grants.allowed - ({SideEffect.WRITE_OUTSIDE} if isolation is Isolation.BUBBLEWRAP else set())


def in_order(effects: Iterable[SideEffect]) -> list[SideEffect]:
    return sorted(effects, key=list(SideEffect).index)


def require(needs: frozenset[SideEffect], declared: frozenset[SideEffect], grants: Grants) -> None:
    """Raises `Halt` unless the experiment names all that it needs, and all that it names is granted."""
    undeclared, ungranted = needs - declared, (needs | declared) - grants.allowed
    sentences = []
    if undeclared:
        sentences.append(f"The spec's allowed_side_effects must name {', '.join(in_order(undeclared))}.")
    if ungranted:
        sentences.append(
            f"Not granted: {', '.join(in_order(ungranted))}. To grant that, put this in the [experiment] table of "
            f"{config_file()}: allowed_side_effects = {json.dumps(in_order(grants.allowed | ungranted))}"
        )
    if SideEffect.WRITE_OUTSIDE in needs and sentences:
        sentences.insert(0, f"Nothing confines the command, as {why_unconfined()}, so it has every side effect.")
    if sentences:
        raise Halt(Ending.BLOCKED, " ".join([*grants.problems, *sentences]))


def standing_grant(setting: Setting, isolation: Isolation) -> Grant:
    return Grant(setting.tree.root, setting.tree.locate(setting.cwd), setting.command, isolation)


def is_always_allowed(store: Store, setting: Setting, isolation: Isolation) -> bool:
    """Whoever allowed the command in a plain copy has allowed it in that copy, confined."""
    covering = [isolation] if isolation is Isolation.BUBBLEWRAP else [isolation, Isolation.COPY]
    return any(store.is_granted(standing_grant(setting, each)) for each in covering)
