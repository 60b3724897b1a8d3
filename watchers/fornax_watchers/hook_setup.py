"""How each agent's hooks are set up and answered."""

from __future__ import annotations

import re

from fornax_watchers.agents import AGENTS
from fornax_watchers.hook_fields import STOP_EVENTS

Settings = dict[str, object]

HOOKED_AGENTS = tuple(name for name, agent in AGENTS.items() if agent.hook_events)

_OUR_COMMAND = r"""(?:.*[/\\]|["']|.* -m )?fornax(?:\.exe|_lsp)?["']? hook(?: --gate)?"""


def settings_file(agent: str) -> str:
    return AGENTS[agent].settings_file()


def install_note(agent: str) -> str:
    """What the user must still do, if anything."""
    return AGENTS[agent].hooks_note


def with_hooks(settings: Settings, agent: str, command: str, stop_command: str) -> Settings:
    """The settings with our hooks in place of any that we added before. Raises `ValueError` on a strange shape."""
    hooks = settings.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError('"hooks" is not an object')
    hooks, grouped = dict(hooks), AGENTS[agent].hooks_are_grouped
    for event in AGENTS[agent].hook_events:
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise ValueError(f'"hooks.{event}" is not a list')
        wanted = stop_command if event in STOP_EVENTS else command
        if _our_commands(groups) != [wanted]:
            handler = {"type": "command", "command": wanted}
            hooks[event] = [*_without_ours(groups), {"hooks": [handler]} if grouped else handler]
    return settings | ({} if grouped or "version" in settings else {"version": 1}) | {"hooks": hooks}


def without_hooks(settings: Settings) -> Settings:
    """The settings less our hooks, and less whatever only held them."""
    hooks = settings.get("hooks")
    if not isinstance(hooks, dict) or not installed_commands(settings):
        return dict(settings)
    kept = dict(hooks)
    for event, groups in hooks.items():
        if _our_commands(groups):
            kept[event] = _without_ours(groups)
            if not kept[event]:
                del kept[event]
    if kept or "version" in settings:  # A file with a version is invalid without the key.
        return settings | {"hooks": kept}
    return {key: value for key, value in settings.items() if key != "hooks"}


def installed_commands(settings: Settings) -> list[str]:
    hooks = settings.get("hooks")
    events = hooks.values() if isinstance(hooks, dict) else ()
    return list(dict.fromkeys(command for groups in events for command in _our_commands(groups)))


def stop_reply(agent: str, *, message: str = "", feedback: str = "") -> str:
    """What a stop hook prints to show the user a `message`, and to send the agent back to work with `feedback`."""
    return AGENTS[agent].stop_reply(message, feedback)


def _handlers(group: object) -> list[object]:
    handlers = group.get("hooks", [group]) if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _our_command(handler: object) -> str:
    command = handler.get("command") if isinstance(handler, dict) else None
    # A longer script that merely ends with our command is the user's own.
    is_ours = isinstance(command, str) and re.fullmatch(_OUR_COMMAND, command) and not re.search(r"&&|[;|] ", command)
    return str(command) if is_ours else ""


def _our_commands(groups: object) -> list[str]:
    handlers = [handler for group in groups for handler in _handlers(group)] if isinstance(groups, list) else []
    return list(filter(None, map(_our_command, handlers)))


def _without_ours(groups: list[object]) -> list[object]:
    kept = []
    for group in groups:
        others = [handler for handler in _handlers(group) if not _our_command(handler)]
        if len(others) == len(_handlers(group)):
            kept.append(group)
        elif others and isinstance(group, dict):
            kept.append(group | {"hooks": others})
    return kept
