"""Keeps a board up to date from the transcripts, the source files and the store, on one asyncio loop."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from fornax_lsp.board.board import Board, Touched
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.tree_scan import name_in
from fornax_lsp.state_paths import state_path
from fornax_verifiers.paths import is_source, is_within
from fornax_watchers.discovery import Found
from fornax_watchers.folders import real_path
from fornax_watchers.source_file_watcher import FileWatch
from fornax_watchers.transcript_watcher import Watcher
from fornax_watchers.transcripts import NotATranscript, open_transcript
from fornax_watchers.worktrees import Workspaces

SLICE = 0.015  # Seconds of reading between two chances for everything else.
PAUSE = 0.001  # Long enough for the thread that reads requests to take its turn.
LEDGERS_KEPT, THREADS_KEPT = 12, 200
# Turns are abandoned and findings grow old with no event to say so.
TICK_WHILE_WORKING, TICK = 60.0, 900.0
# A scan waits for a burst of changes to end, and leaves a pause that grows with what it cost.
SCAN_DELAY, SCAN_PAUSE_FACTOR, LONGEST_SCAN_PAUSE = 0.1, 10, 3.0

log = logging.getLogger(__name__)


@dataclass
class Job:
    found: Found
    is_history: bool
    thread: Thread | None = None
    steps: Iterator[None] | None = None
    has_read: bool = False
    again: bool = False  # It changed while it was being read.


class Live:
    def __init__(self, board: Board, on_change: Callable[[Touched], None], on_notice: Callable[[str], None]) -> None:
        self.board = board
        self.loaded = 0  # Transcripts of the history that have been read.
        self._on_change, self._on_notice = on_change, on_notice
        self._jobs: dict[str, Job] = {}
        self._visitors: dict[str, Found] = {}  # Transcripts that the user opened from elsewhere.
        self._workspaces: Sequence[str] = ()
        self._told: set[str] = set()
        self._wake = asyncio.Event()
        self._scan_wanted = asyncio.Event()
        self._git_files: dict[str, str] = {}  # Those that a checkout, a commit or a pull rewrites, with their roots.
        self._is_scanning = True
        self._watcher: Watcher | None = None
        self._files: FileWatch | None = None

    @property
    def loading(self) -> bool:
        return self._is_scanning or self.waiting > 0

    @property
    def waiting(self) -> int:
        return sum(job.is_history for job in self._jobs.values())

    async def run(
        self, workspaces: Sequence[str], extra_folders: Sequence[str] = (), max_age: float | None = None
    ) -> None:
        """Until it is cancelled."""
        loop = asyncio.get_running_loop()

        def on_loop(handler: Callable[..., None]) -> Callable[..., None]:
            def call(*arguments: Any) -> None:
                with contextlib.suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(handler, *arguments)

            return call

        self._workspaces, notice = workspaces, on_loop(self._on_notice)
        self._files = FileWatch(on_loop(self._file_changed), notice)
        self._watcher = Watcher(
            workspaces,
            on_loop(self._discovered),
            on_loop(self._gone),
            notice,
            extra_folders=extra_folders,
            max_age=max_age,
            spool=state_path("spool"),
            on_scanned=on_loop(self._scanned),
        )
        self._watcher.start()
        try:
            self._watch()
            self.board.reload_store()
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_scanning())
                group.create_task(self._work())
        finally:
            self._watcher.stop()
            self._files.stop()

    def reconfigure(self, workspaces: Sequence[str], extra_folders: Sequence[str], max_age: float | None) -> None:
        self._workspaces = workspaces
        if self._watcher:
            self._watcher.reconfigure(workspaces, extra_folders=tuple(extra_folders), max_age=max_age)

    def look(self, path: str, *, saved: bool = False, opened_as: str | None = None) -> None:
        """The user opened or saved this source file, or it changed on disk."""
        if self.board.look(path, saved=saved, opened_as=opened_as):
            self.tell(Touched(files=frozenset([path])))
            self._scan_around(path)

    def file_event(self, path: str) -> None:
        """The editor saw this file or folder change. Most such are build output, which only git can tell."""
        if path in self.board.watched_files():
            self.look(path)
        else:
            self._scan_around(path)

    def rescan(self) -> None:
        """Anything may have changed on disk, as when the user returns to the editor."""
        self.board.unscanned.update(self.board.trees.scans)
        self._scan_wanted.set()

    def visit(self, path: str) -> bool:
        """Follow a file that the user opened, wherever it lies, if it is a transcript."""
        if any(real_path(job) == path for job in self._jobs) or self.board.thread_at(path):
            return True
        try:
            session = open_transcript(path).session
            root = Workspaces(self._workspaces).worktree_of(session.cwd)
            self._visitors[path] = Found(path, session.agent, session.cwd, root, os.path.getmtime(path))
        except (NotATranscript, OSError):
            return False
        self._enqueue(self._visitors[path], is_history=False)
        self._watch()
        return True

    def leave(self, path: str) -> None:
        if self._visitors.pop(path, None):
            self._gone(path)

    def _discovered(self, found: Found) -> None:
        self.leave(real_path(found.path) if self._visitors else "")
        self._enqueue(found, is_history=not self.board.thread(found.path) and found.modified < self.board.started)

    def _enqueue(self, found: Found, *, is_history: bool) -> None:
        if job := self._jobs.get(found.path):
            job.found, job.again, job.is_history = found, job.steps is not None, job.is_history and is_history
        elif not is_history or len(self._jobs) + len(self.board.threads()) < THREADS_KEPT:
            self._jobs[found.path] = Job(found, is_history)
        self._wake.set()

    def _gone(self, path: str) -> None:
        self._jobs.pop(path, None)
        self.board.forget(path)
        self.tell(Touched())

    def _scanned(self) -> None:
        self._is_scanning = False
        self.tell(Touched())

    def _file_changed(self, path: str) -> None:
        if path == self.board.store.beacon:
            self.board.reload_store()
            self.tell(Touched())
        elif path in self._git_files:
            self._scan_around(self._git_files[path])
        elif path not in self._visitors:
            self.look(path)
        elif os.path.exists(path):
            self._enqueue(self._visitors[path], is_history=False)
        else:
            self._gone(path)

    def _scan_around(self, path: str) -> None:
        for root in self.board.trees.scans:
            if is_within(path, root) and is_source(name_in(root, path)):
                self.board.unscanned.add(root)
                self._scan_wanted.set()

    async def _keep_scanning(self) -> None:
        while True:
            await self._scan_wanted.wait()
            await asyncio.sleep(SCAN_DELAY)
            self._scan_wanted.clear()
            began = time.monotonic()
            for root in list(self.board.unscanned):
                await self._scan(root)
            await asyncio.sleep(min(SCAN_PAUSE_FACTOR * (time.monotonic() - began), LONGEST_SCAN_PAUSE))

    async def _scan(self, root: str) -> None:
        self.board.unscanned.discard(root)
        try:
            touched = self.board.take_scan(await asyncio.to_thread(self.board.trees.scanner(root)))
        except Exception:
            log.exception("%s could not be scanned", root)
        else:
            self.tell(touched._replace(roots=frozenset([root])))

    async def _work(self) -> None:
        while True:
            if self._jobs:
                # What is being written now goes before the history, which comes newest first.
                job = min(self._jobs.values(), key=lambda job: (job.is_history, -job.found.modified * job.is_history))
                await self._advance(job)
                await asyncio.sleep(PAUSE)
                continue
            self._wake.clear()
            working = [thread for thread in self.board.threads() if thread.working]
            try:
                async with asyncio.timeout(TICK_WHILE_WORKING if working else TICK):
                    await self._wake.wait()
            except TimeoutError:
                for thread in working:
                    self.board.absorb(thread)
                self.tell(Touched())
                self.rescan()

    async def _advance(self, job: Job) -> None:
        path, touched = job.found.path, None
        try:
            is_done = await self._read_a_little(job)
            if job.found.worktree and job.found.worktree not in self.board.trees.scans:
                await self._scan(job.found.worktree)
            if self._jobs.get(path) is not job:
                return  # It was deleted meanwhile.
            del self._jobs[path]
            if not is_done:
                self._jobs[path] = job  # At the back, so that a long transcript does not starve the others.
                return
            if job.thread and (job.has_read or not self.board.thread(path)):
                touched = self.board.absorb(job.thread)
                for notice in set(job.thread.notices) - self._told:
                    self._told.add(notice)
                    self._on_notice(notice)
        except Exception as error:
            # One transcript must never take the others with it. It is read afresh when it next changes.
            if not isinstance(error, NotATranscript | FileNotFoundError):
                log.exception("%s could not be read", path)
            self._jobs.pop(path, None)
            self.board.forget(path)
            touched = Touched()
        self.loaded += job.is_history
        if job.again:
            self._enqueue(job.found, is_history=False)
        if touched is not None:
            self.tell(touched)
            self._bound_memory()

    async def _read_a_little(self, job: Job) -> bool:
        """Whether it reached the end."""
        known = self.board.thread(job.found.path)
        if job.steps is None:
            if known and known.root != job.found.worktree:
                self.board.forget(known.path)
                known = None
            # The newest is the likeliest to grow, and then only a ledger spares reading it all again.
            may_recall = job.is_history and bool(self.board.latest)
            job.thread = known or Thread(job.found, self.board.started, may_recall=may_recall)
            if job.thread.is_cached and not known:
                job.steps = iter(())
                return True
            job.steps = job.thread.read(job.found.modified)
        # Nothing else can see a thread before it is on the board, so a long history is read beside the loop.
        return _read_slice(job) if known else await asyncio.to_thread(_read_first, job)

    def _bound_memory(self) -> None:
        threads = [thread for thread in self.board.threads() if thread.path not in self._visitors]
        for thread in threads[LEDGERS_KEPT:]:
            if thread.path not in self._jobs and not thread.working:
                thread.rest()
        for thread in threads[THREADS_KEPT:]:
            self._gone(thread.path)

    def tell(self, touched: Touched) -> None:
        """The board has changed."""
        self._watch()
        if self.board.unscanned:
            self._scan_wanted.set()
        try:
            self._on_change(touched)
        except Exception:
            log.exception("A change could not be shown")

    def _watch(self) -> None:
        if self._files:
            self._git_files = {file: root for root, scan in self.board.trees.scans.items() for file in scan.git_files}
            self._files.watch(
                [*self.board.files_to_watch(), *self._git_files, *self._visitors, self.board.store.beacon]
            )


def _read_first(job: Job) -> bool:
    is_done = _read_slice(job)
    if is_done and job.thread:
        job.thread.remember()
    return is_done


def _read_slice(job: Job) -> bool:
    deadline = time.monotonic() + SLICE
    for _ in job.steps or ():
        job.has_read = True
        if time.monotonic() > deadline:
            return False
    return True
