"""A thread that wakes when files change.

The system's events are only hints, as they can be lost. So everything is also looked at from time to time, seldom
enough to cost nothing, or often once events have proved unreliable.
"""

from __future__ import annotations

import errno
import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from fornax_verifiers.paths import is_within
from fornax_watchers.folders import real_path, stamp

log = logging.getLogger(__name__)

# Without a filter our own reads would wake us. All watches have the same one, as a second would silence the first.
_KINDS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent, events.EventsLostEvent),
]
_LIMITS = (errno.ENOSPC, errno.EMFILE, errno.ENFILE)
_WATCHDOG_LOG = logging.getLogger("watchdog.observers.inotify")
# The pause between sweeps: at least, at most, and as a multiple of what the last one cost.
_WATCHING = (3.0, 120.0, 2000)
_POLLING = (0.5, 2.0, 30)
_ONLY_SWEEPING = (0.5, 3.0, 300)

News = TypeVar("News")
Place = tuple[str, bool]  # A folder, and whether to watch the folders in it too.


class Wakeups(events.FileSystemEventHandler):
    """Calls `look` on its own thread with the paths that changed, or with None when any may have."""

    def __init__(
        self, look: Callable[[set[str] | None], None], on_notice: Callable[[str], None], *, only_sweeps: bool = False
    ) -> None:
        self._look = look
        self._only_sweeps = only_sweeps
        self._on_notice = on_notice
        self._condition = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="fornax-watch", daemon=True)
        self._wanted: dict[str, bool] = {}
        self._aliases: dict[str, list[str]] = {}  # The wanted folders, by their real paths.
        self._changed: set[str] = set()
        self._removed: set[str] = set()  # Folders whose watch has died.
        self._reminders: dict[str, float] = {}
        self._sweep_due = False
        self._trouble = ""
        self._polling = False
        self._observer: BaseObserver | None = None
        self._watches: dict[Place, tuple[ObservedWatch, int]] = {}
        self.stopped = False

    def watch(self, folders: Mapping[str, bool]) -> None:
        """Watch just these folders, which need not exist, and look at everything soon."""
        with self._condition:
            self._wanted, self._sweep_due = dict(folders), True
            if self._thread.ident is None and not self.stopped:
                self._thread.start()
            self._condition.notify()

    def remind(self, path: str, delay: float) -> None:
        """Look at the path after so many seconds, as if it had changed. To be called from `look`."""
        self._reminders[path] = time.monotonic() + delay

    def stop(self) -> None:
        with self._condition:
            self.stopped = True
            self._condition.notify()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(timeout=5)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._condition:
            if isinstance(event, events.EventsLostEvent):
                self._trouble = "the system dropped some file events"
            for path in filter(None, map(os.fsdecode, (event.src_path, event.dest_path))):
                self._note(path, isinstance(event, events.DirDeletedEvent | events.DirMovedEvent))
            if self._is_due():
                self._condition.notify()

    def _note(self, path: str, folder_removed: bool) -> None:
        for real, aliases in self._aliases.items():
            if is_within(real, path):
                self._sweep_due = True
                if folder_removed:
                    self._removed.add(path)
            elif is_within(path, real):
                self._changed.update(alias + path[len(real) :] for alias in aliases)

    def _is_due(self) -> bool:
        return bool(self.stopped or self._sweep_due or self._changed or (self._trouble and not self._polling))

    def _run(self) -> None:
        _WATCHDOG_LOG.addFilter(self._overhear)
        next_sweep = 0.0
        while True:
            with self._condition:
                self._condition.wait_for(self._is_due, min([next_sweep, *self._reminders.values()]) - time.monotonic())
                if self.stopped:
                    break
                sweep = self._sweep_due or time.monotonic() >= next_sweep or bool(self._trouble and not self._polling)
                changed, self._changed, self._sweep_due = self._changed, set(), False
            for path in [path for path, moment in self._reminders.items() if moment <= time.monotonic()]:
                del self._reminders[path]
                changed.add(path)
            began = time.thread_time()
            if changed:
                tell(self._look, changed)
            if sweep:
                if not self._only_sweeps:
                    self._arm()
                tell(self._look, None)
                least, most, factor = _ONLY_SWEEPING if self._only_sweeps else _POLLING if self._polling else _WATCHING
                next_sweep = time.monotonic() + min(most, max(least, factor * (time.thread_time() - began)))
        _WATCHDOG_LOG.removeFilter(self._overhear)
        if self._observer:
            self._observer.stop()

    def _overhear(self, record: logging.LogRecord) -> bool:
        """When watches run out for a folder that appears later, watchdog only logs it."""
        for argument in record.args if isinstance(record.args, tuple) else ():
            if isinstance(argument, OSError) and argument.errno in _LIMITS:
                with self._condition:
                    self._trouble = _cause(argument)
                    self._condition.notify()
        return True

    def _arm(self) -> None:
        """Bring the watches in line with the folders that exist now. Those that were set keep working when polling."""
        aliases: dict[str, list[str]] = {}
        wanted = self._wanted
        for folder in wanted:
            aliases.setdefault(real_path(folder), []).append(folder)
        with self._condition:
            self._aliases, removed, self._removed = aliases, self._removed, set()

        def places() -> set[Place]:
            return {_nearest(real, any(wanted[name] for name in names)) for real, names in aliases.items()}

        needed = places()
        for place, (watch, inode) in list(self._watches.items()):
            if place not in needed or _inode(place[0]) != inode or any(is_within(place[0], gone) for gone in removed):
                del self._watches[place]
                with suppress(KeyError, OSError):
                    self._started_observer().unschedule(watch)
        for place in () if self._polling else needed - self._watches.keys():
            self._schedule(place)
        if places() != needed:
            self._sweep_due = True  # A folder came or went before its parent was being watched.
        if self._trouble and not self._polling:
            self._polling = True
            tell(
                self._on_notice, f"Fornax now polls for changes, as {self._trouble}. Findings may come a little later."
            )

    def _schedule(self, place: Place) -> None:
        folder, recursive = place
        try:
            inode = _inode(folder)
            watch = self._started_observer().schedule(self, folder, recursive=recursive, event_filter=_KINDS)
            self._watches[place] = (watch, inode)
        except (FileNotFoundError, NotADirectoryError):
            self._sweep_due = True  # It has just gone, and may be back already.
        except PermissionError:
            return  # The sweeps will see it, if it can be seen at all.
        except (OSError, RuntimeError) as error:
            self._trouble = _cause(error)

    def _started_observer(self) -> BaseObserver:
        if self._observer is None:
            observer = Observer()
            observer.start()
            self._observer = observer
        return self._observer


def tell(callback: Callable[[News], None], news: News) -> None:
    """A listener's fault costs it this one piece of news."""
    try:
        callback(news)
    except Exception:
        log.exception("A change could not be handled")


def _nearest(folder: str, recursive: bool) -> Place:
    """The folder, or while it is missing the nearest one above it."""
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder, recursive = os.path.dirname(folder), False
    return folder, recursive


def _inode(folder: str) -> int:
    return (stamp(folder) or (0, 0, 0))[2]


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in _LIMITS:
        return "the system's limit on file watches is reached (on Linux, see `sysctl fs.inotify`)"
    return f"files cannot be watched ({error})"
