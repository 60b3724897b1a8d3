"""The documents that the server writes: conversation views and pages. They are files, or virtual if the client can."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
import tempfile
import time
from collections import deque
from collections.abc import Callable, Container
from itertools import count

from filelock import FileLock

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.server.document_names import file_stem, key_in, key_of_view, tab_name, view_title
from fornax_lsp.server.documents import SCHEME
from fornax_lsp.state_paths import state_folder, state_path
from fornax_watchers.folders import real_path

VIEWS, PAGES, LOCKS = "views", "pages", "servers"
VERSIONS_KEPT = 200
ATTEMPTS = 5


class Shelf:
    """Each server has folders of its own, and holds a lock for as long as they are in use."""

    def __init__(self, on_notice: Callable[[str], None], open_names: Container[str]) -> None:
        self.is_virtual = False
        self.texts: dict[str, str] = {}  # By the document's name.
        self.transcripts: dict[str, str] = {}  # By the name of their view.
        self._on_notice, self._open_names = on_notice, open_names
        self._view_names: dict[str, tuple[str, bool]] = {}  # By transcript, and whether it had a task to be named by.
        self._versions: dict[str, deque[int]] = {}
        self._id = secrets.token_hex(4)
        self._root = real_path(state_path())
        self._spare = ""  # A temporary folder, for when FORNAX_HOME cannot be written.
        self._lock: FileLock | None = None

    def open(self) -> None:
        if self.is_virtual:
            return
        try:
            self._lock = FileLock(os.path.join(state_folder(LOCKS), self._id), mode=0o600, thread_local=False)
            self._lock.acquire(timeout=1)
            for kind in (VIEWS, PAGES):
                state_folder(kind, self._id)
        except OSError as error:
            self._move_out(error)

    def close(self) -> None:
        _remove(self._id)
        if self._spare:
            shutil.rmtree(self._spare, ignore_errors=True)
        if self._lock:
            self._lock.release()

    def folders(self) -> list[str]:
        return [] if self.is_virtual else [os.path.join(self._root, kind, self._id) for kind in (VIEWS, PAGES)]

    def view_name(self, thread: Thread) -> str:
        """It stays the same once the conversation has a task, or the editor has it open."""
        name, is_final = self._view_names.get(thread.path, ("", False))
        if not name or (thread.title and not is_final and name not in self._open_names):
            self.transcripts.pop(name, None)
            name = self._new_view_name(thread)
            self._view_names[thread.path], self.transcripts[name] = (name, bool(thread.title)), thread.path
        return name

    def page_name(self, key: str, title: str = "") -> str:
        if self.is_virtual:
            return f"{SCHEME}:/{PAGES}/{key}" + (f"/{tab_name(title)}" if title else ".md")
        return os.path.join(self._root, PAGES, self._id, key, *[file_stem(title)] * bool(title)) + ".md"

    def key_of(self, name: str) -> str:
        return key_of_view(self.transcripts[name]) if name in self.transcripts else key_in(name)

    def written_views(self) -> set[str]:
        folder = f"{SCHEME}:/{VIEWS}/" if self.is_virtual else os.path.join(self._root, VIEWS, "")
        return {name for name in self.texts if name.startswith(folder)}

    def owns(self, name: str) -> bool:
        return name.startswith((f"{SCHEME}:", *(os.path.join(self._root, kind, "") for kind in (VIEWS, PAGES))))

    def put(self, name: str, text: str) -> bool:
        """Say whether that changed it."""
        if self.texts.get(name) == text and (self.is_virtual or os.path.exists(name)):
            return False
        try:
            if not (self.is_virtual or self._write(name, text)):
                return False
        except OSError as error:
            self.texts.pop(name, None)
            self._move_out(error)
            return False
        self.texts[name] = text
        self._versions.setdefault(name, deque(maxlen=VERSIONS_KEPT)).append(hash(text))
        return True

    def once_held(self, name: str, text: str) -> bool:
        """Whether the text is a version of ours, untouched by the user."""
        return hash(text) in self._versions.get(name, ())

    def remove(self, name: str) -> None:
        self.texts.pop(name, None)
        self._versions.pop(name, None)
        self._view_names.pop(self.transcripts.pop(name, ""), None)
        with contextlib.suppress(OSError):
            os.remove(name)

    def _new_view_name(self, thread: Thread) -> str:
        title = view_title(thread.title, thread.session.agent)
        if self.is_virtual:
            return f"{SCHEME}:/{VIEWS}/{key_of_view(thread.path)}/{tab_name(title)}"
        stem = os.path.join(self._root, VIEWS, self._id, file_stem(title))
        names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
        return next(name for name in names if name not in self.transcripts)

    def _write(self, name: str, text: str) -> bool:
        """An editor sees the old text or the new, and a kill leaves no half of one among the views.

        False if another program keeps the file to itself, which then holds the old text until the next change.
        """
        draft = os.path.join(self._root, PAGES, self._id, ".draft")
        for folder in {os.path.dirname(name), os.path.dirname(draft)}:
            if not os.path.isdir(folder):
                if self._spare:
                    os.makedirs(folder, mode=0o700, exist_ok=True)
                else:
                    state_folder(*os.path.relpath(folder, self._root).split(os.sep))
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content := text.encode("utf-8", "replace"))
        try:
            os.replace(draft, name)
        except PermissionError:
            if name not in self.texts or not os.path.exists(name):
                raise
            return _overwrite(name, content)
        return True

    def _move_out(self, error: OSError) -> None:
        if self._spare:
            return
        with contextlib.suppress(OSError):
            self._view_names, self.transcripts = {}, {}
            self._root = self._spare = real_path(tempfile.mkdtemp(prefix="fornax-lsp-"))
            cause = error.strerror or error
            self._on_notice(f"{state_path()} cannot be written ({cause}), so conversation views are in {self._spare}.")


def _overwrite(name: str, content: bytes) -> bool:
    """Windows does not replace a file that any program has open, but most programs let it be written."""
    for _ in range(ATTEMPTS):
        try:
            with open(name, "r+b") as file:
                file.write(content)
                file.truncate()
            return True
        except PermissionError:
            time.sleep(0.01)  # A virus scanner lets go in a moment.
    return False


def sweep_leftovers() -> None:
    """Remove the folders of servers that were killed. A server that lives holds its lock."""
    names: set[str] = set()
    for kind in (VIEWS, PAGES, LOCKS):
        with contextlib.suppress(OSError):
            names.update(os.listdir(state_path(kind)))
    for name in names:
        with contextlib.suppress(OSError), FileLock(os.path.join(state_folder(LOCKS), name), timeout=0, mode=0o600):
            _remove(name)


def _remove(server: str) -> None:
    for kind in (VIEWS, PAGES):
        shutil.rmtree(state_path(kind, server), ignore_errors=True)
    with contextlib.suppress(OSError):
        os.remove(state_path(LOCKS, server))
