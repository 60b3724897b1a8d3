"""The agents that Fornax reads. Each folder here registers itself, by the `AGENT` in its `__init__.py`."""

from __future__ import annotations

import os

from fornax_watchers.agent import Agent


def _declared() -> list[Agent]:
    """`pkgutil` and `importlib` would do the same, at a cost that the hook would feel."""
    names = [name for name in os.listdir(__path__[0]) if os.path.isfile(os.path.join(__path__[0], name, "__init__.py"))]
    return [__import__(f"{__name__}.{name}", fromlist=["AGENT"]).AGENT for name in sorted(names)]


AGENTS = {agent.name: agent for agent in _declared()}


def sender_of(payload: dict[str, object]) -> Agent:
    """The others copied Claude Code's payloads, and added traits of their own."""
    return next((agent for agent in AGENTS.values() if agent.sent(payload)), AGENTS["claude-code"])


def owner_of(path: str) -> str:
    """The transcript that a file goes with, if its path alone tells."""
    return next(filter(None, (agent.owner_of(path) for agent in AGENTS.values())), "")
