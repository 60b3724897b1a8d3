"""Where Codex keeps a sub-agent's rollout."""

from __future__ import annotations

import os
import re
import time

from fornax_watchers.detect_format import NotATranscript, identify
from fornax_watchers.folders import names_in

_DAY = 86400
_MOST_RENAMED = 100


def child_rollouts(parent: str, started: dict[str, float]) -> list[str]:
    """The rollouts of these threads, given when each started: beside the parent, or in that day's folder."""
    beside = os.path.dirname(parent)
    folders = {beside}
    tree = re.fullmatch(r"(.*?)\d{4}[/\\]\d\d[/\\]\d\d", beside)
    if tree:
        # Folders are named in the local time of a machine that may not be this one.
        moments = {max(0, moment + shift) for moment in started.values() for shift in (-_DAY, 0, _DAY)}
        folders |= {tree[1] + time.strftime(os.path.join("%Y", "%m", "%d"), time.gmtime(when)) for when in moments}
    paths = [os.path.join(folder, name) for folder in sorted(folders) for name in names_in(folder)]
    endings = tuple(f"{thread}.jsonl" for thread in started)
    found = [path for path in paths if path.endswith(endings)]
    renamed = [path for path in paths if path.endswith(".jsonl") and not re.search(r"-[0-9a-f]{12}\.jsonl$", path)]
    if len(found) < len(started) and len(renamed) <= _MOST_RENAMED:
        found += [path for path in renamed if _thread_of(path) in started]
    return found


def _thread_of(path: str) -> str:
    try:
        return identify(path).session.id
    except NotATranscript:
        return ""
