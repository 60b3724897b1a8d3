"""Pushes diagnostics, and keeps the views and pages in step with the board.

What a change touches directly goes out at once. The open documents, and whatever else the board says has moved, follow
in a sweep, which gives way to requests and to newer changes. So a change costs the same however much is on the board.
"""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Callable
from itertools import islice

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from fornax_lsp.board.board import DAY, Board, Touched
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.server.actions import Actions
from fornax_lsp.server.client import Client
from fornax_lsp.server.diagnostics import diagnostics
from fornax_lsp.server.document_names import Kind
from fornax_lsp.server.generated_documents import Shelf
from fornax_lsp.server.marks import Marker
from fornax_lsp.server.proof_marks import ProofMarks
from fornax_lsp.server.served_pages import Pages
from fornax_lsp.server.settings import Settings

SETTLE, LONGEST_BURST = 0.03, 10  # A burst of changes shares one sweep, which waits for so many pauses at most.
SWEEP_SLICE, SWEEP_PAUSE = 0.0005, 0.001
FILES_AT_ONCE = 8
RELOAD_PATIENCE = 3.0  # An editor reloads a view in the background only when the user returns to it.

log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self, ls: LanguageServer, client: Client, board: Board, shelf: Shelf, marker: Marker, actions: Actions
    ) -> None:
        self.settings = Settings.model_validate({})
        self._ls, self._client, self._board = ls, client, board
        self._documents, self._shelf, self._marker = marker.documents, shelf, marker
        self.pages = Pages(board, shelf, marker, actions, self._rewritten)
        self.proof_marks = ProofMarks(board, marker.documents)
        self._published: dict[str, tuple[str, list[types.Diagnostic]]] = {}
        self._reloads: dict[str, asyncio.TimerHandle] = {}
        self._is_due = asyncio.Event()
        self._doubts_all = True

    def changed(self, touched: Touched) -> None:
        self._is_due.set()
        self._doubts_all |= not any(touched)
        self._marker.forget_views()
        for thread in touched.threads:
            self.publish(self.pages.view(thread).name)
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
        while not self._board.catch_up(SWEEP_SLICE):
            await asyncio.sleep(SWEEP_PAUSE)
        doubts_all, self._doubts_all, moved = self._doubts_all, False, self._board.moved()
        views = self._put_views()
        names = dict.fromkeys([*self._documents.open, *filter(None, map(views.get, moved.threads)), *moved.files])
        names |= dict.fromkeys(self._board.proofs.files())
        if doubts_all:
            names |= dict.fromkeys([*views.values(), *self._published, *self._board.blamed()])
            names |= dict.fromkeys(path for standing in self._board.recent() for path in standing.marked_files())
        for name in self._documents.open.keys() & self._shelf.texts.keys():
            if not self._marker.viewed(name):
                self.pages.by_key(self._shelf.key_of(name))
        deadline = time.monotonic() + SWEEP_SLICE
        for name in names:
            self.publish(name)
            if time.monotonic() > deadline:
                await asyncio.sleep(SWEEP_PAUSE)
                deadline = time.monotonic() + SWEEP_SLICE

    def _put_views(self) -> dict[Thread, str]:
        views = {thread: self._shelf.view_name(thread) for thread in self._board.threads()}
        for name in self._shelf.written_views().difference(views.values()):
            self.publish(name)
            self._shelf.remove(name)
        for thread, name in views.items():
            if name not in self._shelf.texts:
                self.pages.view(thread)
        return views

    def _diagnostics(self, name: str) -> list[types.Diagnostic]:
        is_open = name in self._documents.open
        viewed = self._marker.viewed(name)
        if viewed and not is_open and viewed.modified < time.time() - DAY:
            return []  # Last week's conversations do not belong in the list of problems.
        # Of a conversation that is over and closed, only what has attention does.
        is_history = viewed and not (is_open or viewed in self._board.latest or viewed.modified > self._board.started)
        if viewed and is_history and not self._marker.alarms(viewed):
            return []
        if viewed:
            self.pages.view(viewed)  # A dismissal or a re-run changes it too.
        marks = [mark for mark in self._marker.marks(name) if mark.standing.attention or not is_history]
        raw = bool(marks) and marks[0].standing.thread.real_path == name
        found = diagnostics(marks, self.settings, self._marker, self._reason_uri, raw=raw)
        return found + self.proof_marks.diagnostics(name)

    def _reason_uri(self, reason: str) -> str:
        name = self._shelf.page_name(f"{Kind.REASON}-{reason}")
        return self._documents.uri(name if name in self._shelf.texts else self.pages.reason(reason).name)

    def _rewritten(self, name: str) -> None:
        """`name` is "" if the shelf has moved, and everything with it."""
        if not name:
            self._doubts_all = True
            self._is_due.set()
        elif name in self._documents.open:
            if self._shelf.is_virtual:
                self._client.refresh_document(self._documents.uri(name))
            self._await_reload(name)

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
