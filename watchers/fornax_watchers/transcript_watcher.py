"""Tells when one of a workspace's transcripts appears, changes or goes."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from fornax_watchers.change_thread import Wakeups, tell
from fornax_watchers.discovery import Catalogue, Found, Scope

_POLL = ""  # Stands among the paths of a reminder, for the look at the active files.


class Watcher:
    """The callbacks come from its own thread: first for the transcripts that exist, newest first, then for changes."""

    def __init__(
        self,
        workspaces: Sequence[str],
        on_change: Callable[[Found], None],
        on_gone: Callable[[str], None],
        on_notice: Callable[[str], None],
        extra_folders: Sequence[str] = (),
        max_age: float | None = None,
        spool: str | None = None,
        on_scanned: Callable[[], None] | None = None,
    ) -> None:
        """`on_scanned` is called once all that existed at the start, or at a change of settings, has been told."""
        self._scope = Scope(tuple(workspaces), tuple(extra_folders), max_age, spool)
        self._on_change, self._on_gone, self._on_scanned = on_change, on_gone, on_scanned
        self._catalogue = Catalogue(self._scope)
        self._scanned: Scope | None = None
        self._has_poll_ahead = False
        self._wakeups = Wakeups(self._look, on_notice)

    def start(self) -> None:
        self._wakeups.watch(self._scope.folders())

    def stop(self) -> None:
        self._wakeups.stop()

    def reconfigure(self, workspaces: Sequence[str] | None = None, **settings: Any) -> None:
        """Change `workspaces`, `extra_folders`, `max_age` or `spool`. What is not given stays."""
        self._scope = self._scope._replace(
            workspaces=self._scope.workspaces if workspaces is None else tuple(workspaces), **settings
        )
        self.start()

    def _look(self, touched: set[str] | None) -> None:
        active = self._catalogue.active
        if touched and _POLL in touched:
            touched, self._has_poll_ahead = (touched - {_POLL}) | active.moved(), False
        try:
            if touched is None or touched:
                self._tell_news(touched)
        finally:
            if not self._has_poll_ahead and (pause := active.pause()):
                self._has_poll_ahead = True
                self._wakeups.remind(_POLL, pause)

    def _tell_news(self, touched: set[str] | None) -> None:
        scope = self._scope
        for news in self._catalogue.sweep(scope) if touched is None else self._catalogue.update(touched):
            if self._wakeups.stopped:
                return
            if isinstance(news, Found):
                tell(self._on_change, news)
            else:
                tell(self._on_gone, news)
        for file, moment in self._catalogue.databases.items():
            if moment:
                self._wakeups.remind(file, moment - time.time())
        if touched is None and scope is not self._scanned:
            self._scanned = scope
            if self._on_scanned:
                self._on_scanned()
