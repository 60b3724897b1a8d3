"""Adds our hooks to an agent's settings file and takes them out, leaving all else in it as it was."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from fornax_lsp.cli.commented_json import rewritten, without_comments
from fornax_lsp.cli.own_executable import command_line
from fornax_lsp.cli.state_files import replace_file
from fornax_lsp.cli.terminal import Refusal, paint, safe, say, shown_path, succeed
from fornax_watchers.agents import AGENTS
from fornax_watchers.decoding import decode_text
from fornax_watchers.hook_setup import install_note, settings_file, with_hooks, without_hooks

Settings = dict[str, Any]


class SettingsFile(NamedTuple):
    path: Path
    raw: bytes
    settings: Settings


def install_hooks(agent: str, *, gate: bool, dry_run: bool) -> None:
    command = command_line("hook")
    file, title = read_settings(agent), AGENTS[agent].title
    changed = _change(file, lambda old: with_hooks(old, agent, command, command + " --gate" * gate), dry_run=dry_run)
    if changed and dry_run:
        return
    succeed(f"{'Added the hooks to' if changed else 'The hooks are already in'} {shown_path(file.path)}.")
    if gate:
        say(f"The gate is on: a turn that ends on a contradicted or stale claim goes back to {title}, once.", indent=2)
    else:
        say(f"The gate is off. With --gate, {title} is told of its false claims before you read them.", indent=2)
    say(f"They apply from the next {title} session.", indent=2)
    if note := install_note(agent):
        say(note, "bold", indent=2, lead=paint("! ", "bold", "yellow"))


def uninstall_hooks(agent: str, *, dry_run: bool) -> None:
    file = read_settings(agent)
    if not _change(file, without_hooks, dry_run=dry_run):
        succeed(f"There are no Fornax hooks in {shown_path(file.path)}, so there is nothing to remove.")
    elif not dry_run:
        succeed(f"Removed the hooks from {shown_path(file.path)}.")


def read_settings(agent: str) -> SettingsFile:
    """Raises `Refusal` for a file that we could not write back without losing something."""
    path = Path(settings_file(agent))
    try:
        raw = path.read_bytes()
        text = decode_text(raw, "strict")
        bare = without_comments(text) if AGENTS[agent].settings_allow_comments else text
        settings = json.loads(bare.rstrip() or "{}", object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        return SettingsFile(path, b"", {})
    except json.JSONDecodeError as error:
        hint = "; comments are not JSON" if error.doc[error.pos :].startswith(("//", "/*")) else ""
        raise _left_alone(path, f"it cannot be parsed as JSON (line {error.lineno}: {error.msg}{hint})") from error
    except (OSError, ValueError, RecursionError) as error:
        raise _left_alone(path, f"it cannot be read ({error})") from error
    if not isinstance(settings, dict):
        raise _left_alone(path, "it does not hold a JSON object")
    return SettingsFile(path, raw, settings)


def _change(file: SettingsFile, edit: Callable[[Settings], Settings], *, dry_run: bool) -> bool:
    """Whether there is anything to change."""
    try:
        wanted = edit(file.settings)
    except ValueError as error:
        raise _left_alone(file.path, str(error)) from error
    if wanted == file.settings:
        return False
    if dry_run:
        _print_difference(file, wanted)
        return True
    if file.raw and not os.access(file.path, os.W_OK):
        raise _left_alone(file.path, "it is read-only")
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(file.path, _in_style_of(file.raw, wanted))
    except OSError as error:
        raise _left_alone(file.path, f"it cannot be written ({error.strerror})") from error
    return True


def _in_style_of(raw: bytes, settings: Settings) -> bytes:
    """Settings often live in a dotfiles repository, where the difference should show our keys and no more."""
    old = decode_text(raw)
    if (bare := without_comments(old)) != old:
        return rewritten(old if bare.strip() else old.rstrip() + "\n{}\n", settings).encode(errors="backslashreplace")
    indent = re.search(r'\n([ \t]+)"', old)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    text += "" if indent and not old.endswith("\n") else "\n"
    return text.replace("\n", "\r\n" if "\r\n" in old else "\n").encode(errors="backslashreplace")


def _print_difference(file: SettingsFile, wanted: Settings) -> None:
    say(f"Would change {shown_path(file.path)}:", "bold")
    before, after = (json.dumps(settings, indent=2).splitlines() for settings in (file.settings, wanted))
    for line in list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]:
        print(paint(safe(line), {"+": "green", "-": "red"}.get(line[0], "dim")))
    say("Nothing was changed: this was a dry run.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Settings:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} stands twice in one object")
    return dict(pairs)


def _left_alone(path: Path, cause: str) -> Refusal:
    return Refusal(f"{path} was left alone: {cause.rstrip('.')}. Mend that and try again.")
