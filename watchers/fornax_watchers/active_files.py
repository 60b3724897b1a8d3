"""The few files that an agent is likeliest to write next, which are looked at without waiting for an event.

macOS reports nothing about a file while it stays open, as Codex's transcripts and every database do.
"""

import time

from fornax_watchers.folders import Stamp, stamp

MOST_POLLED = 12
# Seconds between two looks, while one of the files has been written within so many seconds, and afterwards.
BUSY_PAUSE, BUSY_FOR, IDLE_PAUSE = 0.25, 120.0, 0.75


class ActiveFiles:
    def __init__(self) -> None:
        self._stamps: dict[str, Stamp] = {}

    def note(self, file: str, seen: Stamp | None) -> None:
        """`seen` is its stamp from before it was last read, or None if it is of no interest."""
        self._stamps.pop(file, None)
        if seen:
            self._stamps[file] = seen
        if len(self._stamps) > MOST_POLLED:
            del self._stamps[min(self._stamps, key=self._stamps.__getitem__)]

    def moved(self) -> set[str]:
        """Those that have changed since they were noted, or last given."""
        moved = {file: now for file, seen in self._stamps.items() if (now := stamp(file)) != seen}
        for file, now in moved.items():
            self.note(file, now)
        return set(moved)

    def pause(self) -> float | None:
        """How long to wait before the next look. None if there is nothing to look at."""
        if not self._stamps:
            return None
        return BUSY_PAUSE if time.time() - max(self._stamps.values())[0] / 1e9 < BUSY_FOR else IDLE_PAUSE
