"""Watches chosen source files. No watch is recursive, so dependency folders cost nothing."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable

from fornax_watchers.change_thread import Wakeups, tell
from fornax_watchers.folders import real_path, stamp


class FileWatch:
    """Calls `on_change`, on its own thread, with a watched path that may have been written, made or removed."""

    def __init__(self, on_change: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        self._on_change = on_change
        # On Windows a watch holds its folder open, which keeps git and the user from removing or renaming it.
        self._wakeups = Wakeups(self._look, on_notice, only_sweeps=os.name == "nt")
        self._lock = threading.Lock()
        self._files: dict[str, tuple[str, object]] = {}  # Each path's target, which a link sets apart, and its stamp.

    def watch(self, paths: Iterable[str]) -> None:
        """Watch just these files from now on. They need not exist."""
        wanted = {path for path in paths if "\0" not in path}
        with self._lock:
            if wanted == self._files.keys():
                return
            self._files = {path: self._files.get(path) or (real_path(path), stamp(path)) for path in wanted}
            folders = {os.path.dirname(name) for path, (target, _) in self._files.items() for name in (path, target)}
        self._wakeups.watch(dict.fromkeys(folders, False))

    def stop(self) -> None:
        self._wakeups.stop()

    def _look(self, touched: set[str] | None) -> None:
        changed = []
        with self._lock:
            for path, (target, before) in self._files.items():
                if touched is None or path in touched or target in touched:
                    now = stamp(path)
                    if touched or now != before:
                        self._files[path] = (target, now)
                        changed.append(path)
        for path in changed:
            tell(self._on_change, path)
