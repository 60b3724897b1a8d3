"""Pushes diagnostics, and keeps the views and pages in step with the board.

What a change touches directly goes out at once. Everything else that it could affect follows in a sweep, which gives
way to requests and to newer changes, so the first costs the same however much is on the board.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable, Iterable
from itertools import islice

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from fornax_lsp.board.board import DAY, Board, Touched
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.pages import evidence_page, reason_page
from fornax_lsp.server.client import Client
from fornax_lsp.server.diagnostics import diagnostics
from fornax_lsp.server.documents import Documents
from fornax_lsp.server.generated_documents import Shelf
from fornax_lsp.server.marks import Marker
from fornax_lsp.server.settings import Settings
from fornax_verifiers.text import one_line

SETTLE, LONGEST_BURST = 0.03, 10  # A burst of changes shares one sweep, which waits for so many pauses at most.
SWEEP_SLICE, SWEEP_PAUSE = 0.0005, 0.001
FILES_AT_ONCE = 8
RELOAD_PATIENCE = 3.0  # An editor reloads a view in the background only when the user returns to it.

log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self, ls: LanguageServer, client: Client, board: Board, documents: Documents, shelf: Shelf, marker: Marker
    ) -> None:
        self.settings = Settings.model_validate({})
        self._ls, self._client, self._board = ls, client, board
        self._documents, self._shelf, self._marker = documents, shelf, marker
        self._published: dict[str, tuple[str, list[types.Diagnostic]]] = {}
        self._views: set[str] = set()
        self._pages: dict[str, str] = {}  # The finding of each page of evidence.
        self._reloads: dict[str, asyncio.TimerHandle] = {}
        self._is_due = asyncio.Event()

    def changed(self, touched: Touched) -> None:
        self._is_due.set()
        for thread in touched.threads:
            self.publish(self.put_view(thread))
            if thread.real_path in self._documents.open:
                self.publish(thread.real_path)
        for path in islice(touched.files, FILES_AT_ONCE):
            self.publish(path)

    def edited(self, name: str) -> None:
        """The editor's copy is new. Editors move or drop squiggles when it changes, so they are sent again."""
        if reload := self._reloads.pop(name, None):
            reload.cancel()
        self.publish(name, again=True)
        self._await_reload(name)

    def publish(self, name: str, *, again: bool = False) -> None:
        uri, (old_uri, old) = self._documents.uri(name), self._published.get(name, ("", []))
        new = self._diagnostics(name)
        if old and old_uri != uri:
            self._send(old_uri, [])
            old = []
        if new != old or (again and new):
            self._send(uri, new)
        self._published.pop(name, None)
        if new:
            self._published[name] = uri, new

    def put_view(self, thread: Thread) -> str:
        name = self._put(lambda: self._shelf.view_name(thread), thread.view().text)
        self._views.add(name)
        self._await_reload(name)
        return name

    def put_page(self, standing: Standing) -> tuple[str, str]:
        """Its name and its text."""
        finding = standing.finding.id
        text = evidence_page(standing, self._board.store.results(finding) if standing.results else [])
        name = self._put(
            lambda: self._shelf.page_name(f"{one_line(standing.finding.text, 32).lower()} {finding}"), text
        )
        self._pages[name] = finding
        return name, text

    async def keep_sweeping(self, after: Callable[[], None]) -> None:
        while True:
            await self._is_due.wait()
            for _ in range(LONGEST_BURST):
                self._is_due.clear()
                await asyncio.sleep(SETTLE)
                if not self._is_due.is_set():
                    break
            try:
                await self._sweep()
                after()
            except Exception:
                log.exception("The board could not be shown")

    async def _sweep(self) -> None:
        views = {self._shelf.view_name(thread): thread for thread in self._board.threads()}
        for name in self._views - views.keys():
            self.publish(name)
            self._shelf.remove(name)
        self._views &= views.keys()
        for name in views.keys() - self._shelf.texts.keys():
            self.put_view(views[name])
        for name in self._pages.keys() & self._documents.open.keys():
            if standing := self._board.standing(self._pages[name]):
                self.put_page(standing)
        names = dict.fromkeys([*self._documents.open, *self._published, *views, *self._board.blamed()])
        deadline = time.monotonic() + SWEEP_SLICE

        async def give_way() -> None:
            nonlocal deadline
            if time.monotonic() > deadline:
                await asyncio.sleep(SWEEP_PAUSE)
                deadline = time.monotonic() + SWEEP_SLICE

        for standing in self._board.recent():
            names |= dict.fromkeys(_files_to_alarm(standing))
            await give_way()
        for name in names:
            self.publish(name)
            await give_way()

    def _diagnostics(self, name: str) -> list[types.Diagnostic]:
        is_open = name in self._documents.open
        viewed = self._marker.viewed(name)
        if viewed and not is_open and viewed.modified < time.time() - DAY:
            return []  # Last week's conversations do not belong in the list of problems.
        marks = self._marker.marks(name)
        raw = bool(marks) and marks[0].standing.thread.real_path == name
        return diagnostics(marks, self.settings, self._marker, self._reason_uri, raw=raw)

    def _reason_uri(self, reason: str) -> str:
        name = self._shelf.page_name(f"reason-{reason}")
        if name not in self._shelf.texts:
            name = self._put(lambda: self._shelf.page_name(f"reason-{reason}"), reason_page(reason))
        return self._documents.uri(name)

    def _put(self, naming: Callable[[], str], text: str) -> str:
        name = naming()
        if self._shelf.put(name, text) and self._shelf.is_virtual and name in self._documents.open:
            self._client.refresh_document(self._documents.uri(name))
        if name != naming():  # The disk is full, and the shelf has moved.
            self._is_due.set()
            return self._put(naming, text)
        return name

    def _await_reload(self, name: str) -> None:
        copy = self._documents.open.get(name)
        is_behind = copy and copy.text != self._shelf.texts.get(name, copy.text)
        if copy and is_behind and name not in self._reloads and self._shelf.once_held(name, copy.text):
            self._reloads[name] = asyncio.get_running_loop().call_later(RELOAD_PATIENCE, self._stop_waiting, name)

    def _stop_waiting(self, name: str) -> None:
        if copy := self._documents.open.get(name):
            copy.is_overdue = True
            self.publish(name)

    def _send(self, uri: str, made: list[types.Diagnostic]) -> None:
        self._ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri=uri, diagnostics=made))


def _files_to_alarm(standing: Standing) -> Iterable[str]:
    if standing.attention:
        return (standing.thread.resolve(dependency.path) for dependency in standing.finding.depends_on)
    return standing.changed
