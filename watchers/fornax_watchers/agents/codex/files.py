"""Where Codex keeps a sub-agent's rollout."""

from __future__ import annotations

import os
import re
import time

from fornax_watchers.agents.codex.head import read_head
from fornax_watchers.folders import names_in
from fornax_watchers.json_files import first_records

_ARCHIVE = "archived_sessions"
_DAY = 86400
_MOST_RENAMED = 100


def child_rollouts(parent: str, started: dict[str, float]) -> list[str]:
    """The rollouts of these threads, given when each started: beside the parent, in that day's folder or archived."""
    beside = os.path.dirname(parent)
    folders = {beside}
    if days := _folder_of_days(beside):
        # Folders are named in the local time of a machine that may not be this one.
        moments = {max(0, moment + shift) for moment in started.values() for shift in (-_DAY, 0, _DAY)}
        folders |= {os.path.join(days, *time.strftime("%Y %m %d", time.gmtime(when)).split()) for when in moments}
        folders.add(os.path.join(os.path.dirname(days), _ARCHIVE))
    paths = [os.path.join(folder, name) for folder in sorted(folders) for name in names_in(folder)]
    # While Codex compresses a rollout it has both forms, of which the plain one sorts first.
    forms = {path.removesuffix(".zst"): path for path in reversed(paths)}
    rollouts = {name: path for name, path in sorted(forms.items()) if name.endswith(".jsonl")}
    endings = tuple(f"{thread}.jsonl" for thread in started)
    found = [path for name, path in rollouts.items() if name.endswith(endings)]
    renamed = [path for name, path in rollouts.items() if not re.search(r"-[0-9a-f]{12}\.jsonl$", name)]
    if len(found) < len(started) and len(renamed) <= _MOST_RENAMED:
        found += [path for path in renamed if _thread_of(path) in started]
    return found


def _folder_of_days(folder: str) -> str:
    if os.path.basename(folder) == _ARCHIVE:
        return os.path.join(os.path.dirname(folder), "sessions")
    tree = re.fullmatch(r"(.*?)\d{4}[/\\]\d\d[/\\]\d\d", folder)
    return os.path.normpath(tree[1]) if tree else ""


def _thread_of(path: str) -> str:
    try:
        records = first_records(path) if os.path.isfile(path) else iter(())
        return read_head(path, next(records, {}), records).session.id
    except OSError:
        return ""
