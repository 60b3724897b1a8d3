"""The server's parts, and its life from `initialize` to the end."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from fornax_lsp.board.board import Board, Touched
from fornax_lsp.board.updater import Live
from fornax_lsp.server.actions import Actions
from fornax_lsp.server.client import Client
from fornax_lsp.server.custom_messages import Json, status_json
from fornax_lsp.server.documents import Documents, name_of
from fornax_lsp.server.experiments import Experiments
from fornax_lsp.server.generated_documents import Shelf, sweep_leftovers
from fornax_lsp.server.marks import Marker
from fornax_lsp.server.publisher import Publisher
from fornax_lsp.server.settings import Settings, concerns_us, read_settings
from fornax_lsp.store import Store
from fornax_verifiers.paths import is_source, is_within, relative
from fornax_watchers.folders import real_path

STATUS = "fornax/status"
TRANSCRIPT_SUFFIXES = (".jsonl", ".ndjson", ".json")
STORE_PATIENCE = 0.1  # The store is used on the loop, so a lock held elsewhere is not waited for long.

Found = TypeVar("Found")


class App:
    """Everything here runs on the event loop: pygls corrupts its stream if other threads write to it."""

    def __init__(self, ls: LanguageServer) -> None:
        self.ls, self.client = ls, Client(ls)
        self.trusted = True
        self.board = Board(Store(self._notice_from_any_thread, patience=STORE_PATIENCE))
        self.documents = Documents()
        self.shelf = Shelf(self.client.notice, self.documents.open)
        self.marker = Marker(self.board, self.documents, self.shelf)
        self.experiments = Experiments(self)
        self.actions = Actions(self.experiments)
        self.publisher = Publisher(ls, self.client, self.board, self.shelf, self.marker, self.actions)
        self.pages, self.proof_marks = self.publisher.pages, self.publisher.proof_marks
        self.reviews = self.pages.reviews
        self.live = Live(self.board, self._changed, self.client.notice)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._life: asyncio.Task[None] | None = None
        self._problems: list[str] = []
        self._was_loading = True
        self._has_started, self._next_sweep = asyncio.Event(), asyncio.Event()

    @property
    def settings(self) -> Settings:
        return self.publisher.settings

    def initialize(self, params: types.InitializeParams) -> None:
        """No file is touched before the editor has its answer."""
        self._loop = asyncio.get_running_loop()
        self.publisher.settings, self._problems = read_settings(params.initialization_options)
        self.trusted = self.actions.trusted = not self.settings.untrusted
        self.documents.codec = self.ls.workspace.position_codec
        uris = [folder.uri for folder in params.workspace_folders or ()] or [self.ls.workspace.root_uri]
        self.documents.workspaces = _folders(uris) or [os.getcwd()]
        self.documents.root_uri = next(filter(None, uris), "")

    def start(self) -> None:
        for problem in self._problems:
            self.client.notice(problem)
        self._life = self._life or asyncio.create_task(self._run())

    async def stop(self) -> None:
        if self._life:
            self._life.cancel()
            await asyncio.wait([self._life])

    def configure(self, given: Any) -> None:
        if not concerns_us(given):
            return
        self.publisher.settings, problems = read_settings(given)
        for problem in problems:
            self.client.notice(problem)
        self._reconfigure()

    def change_workspaces(self, event: types.WorkspaceFoldersChangeEvent) -> None:
        removed = _folders(folder.uri for folder in event.removed)
        kept = [folder for folder in self.documents.workspaces if folder not in removed]
        self.documents.workspaces = list(dict.fromkeys([*kept, *_folders(folder.uri for folder in event.added)]))
        self._reconfigure()

    def opened(self, uri: str, text: str) -> None:
        name = self.documents.put(uri, text)
        is_transcript = name.endswith(TRANSCRIPT_SUFFIXES) and os.path.isabs(name) and self.live.visit(name)
        if not is_transcript and self._is_source(name):
            self.live.look(name, opened_as=text)
        self.publisher.edited(name)

    def saved(self, uri: str) -> None:
        if copy := self.documents.open.get(name := name_of(uri)):
            copy.is_typed_in = False
        if self._is_source(name) and not self.board.thread_at(name):
            self.live.look(name, saved=True)
            self.experiments.saved(name)

    def files_changed(self, events: Iterable[types.FileEvent]) -> None:
        for path in {name_of(event.uri) for event in events}:
            self.live.file_event(path)

    def closed(self, uri: str) -> None:
        self.documents.open.pop(name := name_of(uri), None)
        self.live.leave(name)
        self.publisher.edited(name)

    def refresh(self, finding: str) -> None:
        standing = self.board.standing(finding)
        files = (standing.thread.resolve(each.path) for each in standing.finding.depends_on) if standing else ()
        self.live.tell(Touched(threads=frozenset([standing.thread] if standing else []), files=frozenset(files)))

    async def once_read(self, look: Callable[[], Found | None]) -> Found | None:
        """What `look` finds, as soon as the history has been read that far."""
        await self._has_started.wait()
        while (found := look()) is None and self._was_loading:
            await self._next_sweep.wait()
        return found

    def refresh_files(self, paths: Iterable[str]) -> None:
        self.live.tell(Touched(files=frozenset(paths)))

    def status(self) -> Json:
        return status_json(
            self.board,
            self.reviews.all(),
            self.marker,
            self.settings,
            loading=self.live.loading,
            folders=self.shelf.folders(),
        )

    async def _run(self) -> None:
        loop = asyncio.get_running_loop()
        if os.name == "posix":
            loop.add_signal_handler(signal.SIGTERM, lambda: loop.create_task(self._terminate()))
        try:
            self.shelf.is_virtual = await self.client.take_virtual_documents()
            self.shelf.open()
            self._has_started.set()
            self.live.tell(Touched())
            self.client.watch_files()
            async with asyncio.TaskGroup() as group:
                group.create_task(self.live.run(*self._scope()))
                group.create_task(self.publisher.keep_sweeping(after=self._swept))
                group.create_task(asyncio.to_thread(sweep_leftovers))
        finally:
            await self.experiments.close()
            self.shelf.close()
            self.board.store.close()

    async def _terminate(self) -> None:
        await self.stop()
        os._exit(128 + signal.SIGTERM)  # An orderly exit would wait for the thread that reads stdin.

    def _scope(self) -> tuple[list[str], list[str], float]:
        workspaces = self.documents.workspaces
        return workspaces, self.settings.folders(workspaces), self.settings.max_age_hours * 3600

    def _reconfigure(self) -> None:
        self.live.reconfigure(*self._scope())
        self.live.tell(Touched())

    def _changed(self, touched: Touched) -> None:
        self.publisher.changed(touched)
        self.experiments.after_turns.threads_changed(touched.threads)
        if self._was_loading:
            self.client.show_loading(
                self.live.loaded, self.live.waiting or int(self.live.loading and self.live.loaded > 0)
            )

    def _swept(self) -> None:
        self._next_sweep.set()
        self._next_sweep.clear()
        self.client.refresh_lenses()
        self.ls.protocol.notify(STATUS, self.status())
        if self._was_loading and not self.live.loading:
            self._was_loading = False
            self.client.show_loading(self.live.loaded, 0)
            self.board.store.prune()
            gc.freeze()  # Otherwise each full collection walks the whole history, and delays whatever append it meets.

    def _is_source(self, name: str) -> bool:
        if not os.path.isabs(name) or self.shelf.owns(name):
            return False
        return name in self.board.watched_files() or is_source(self._relative(name))

    def _relative(self, path: str) -> str:
        """From the innermost worktree or workspace: the folders above it say nothing of what a file is."""
        roots = [*map(real_path, self.documents.workspaces), *(thread.root for thread in self.board.threads())]
        return relative(
            path,
            max((root for root in roots if root and is_within(path, root)), key=len, default=os.path.dirname(path)),
        )

    def _notice_from_any_thread(self, text: str) -> None:
        if self._loop and not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.client.notice, text)


def _folders(uris: Iterable[str | None]) -> list[str]:
    return [os.path.normpath(path) for uri in uris if uri and (path := to_fs_path(uri))]
