"""The folder where an experiment works: made, put back in order before each run, removed, and swept after a crash."""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
import secrets
import stat
import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextvars import Context

from filelock import BaseFileLock, FileLock, Timeout

from fornax_lsp.experiments.control import POLL_SECONDS, Control, check_current, is_cancelled
from fornax_lsp.experiments.copy_entries import Content, Entries, Entry, File, Folder, Link, children
from fornax_lsp.experiments.file_copy import copy_file
from fornax_lsp.experiments.outcomes import inconclusive
from fornax_lsp.experiments.tree import upwards
from fornax_lsp.state_paths import state_folder, state_path

_STAGE = re.compile(r"(fornax-stage-[0-9a-f]{12})(?:\.lock)?")
PATIENCE_SECONDS = 0.4  # For the removal of a cancelled experiment's copy.

Files = Mapping[str, bytes | None]  # By path from the root; None for a file that must be absent.
Signature = tuple[int, int, int, int]


@contextlib.contextmanager
def stage_folder(staging_root: str | None) -> Iterator[str]:
    """A new private folder. Its lock tells a sweep that it is in use, and dies with us."""
    parent = os.path.realpath(staging_root or state_folder("staging"))
    os.makedirs(parent, mode=0o700, exist_ok=True)
    sweep(parent)
    folder = os.path.join(parent, f"fornax-stage-{secrets.token_hex(6)}")
    lock = _locked(folder, timeout=-1)
    try:
        os.mkdir(folder, 0o700)
        yield folder
    finally:
        # A large copy takes seconds to remove, and whoever cancelled does not wait for that.
        removal = threading.Thread(target=Context().run, args=(_discard, folder, lock))
        removal.start()
        removal.join(PATIENCE_SECONDS)
        while removal.is_alive() and not is_cancelled():
            removal.join(POLL_SECONDS)


def sweep(staging_root: str | None = None) -> None:
    """Removes the stages of processes that are gone, and nothing else."""
    parent = staging_root or state_path("staging")
    for name in {match[1] for entry in children(parent) if (match := _STAGE.fullmatch(entry.name))}:
        with contextlib.suppress(Timeout, OSError):
            _discard(folder := os.path.join(parent, name), _locked(folder, timeout=0))


def _locked(folder: str, timeout: float) -> BaseFileLock:
    lock = FileLock(f"{folder}.lock", timeout=timeout, mode=0o600, thread_local=False)
    lock.acquire()
    return lock


def _discard(folder: str, lock: BaseFileLock) -> None:
    # What cannot be removed now is left to the next sweep, and must not cost the result.
    with contextlib.suppress(OSError):
        remove(folder)
        os.unlink(f"{folder}.lock")
    lock.release()


def remove(path: str) -> None:
    """Removes anything, folders that a run made read-only included, and follows no link."""
    if os.path.isdir(path) and not os.path.islink(path):
        check_current()
        os.chmod(path, 0o700)
        for entry in children(path):
            if entry.is_dir(follow_symlinks=False):
                remove(entry.path)
            else:
                os.unlink(entry.path)
        os.rmdir(path)
    elif os.path.lexists(path):
        os.unlink(path)


class Copy:
    """The tree's stand-in. Every run starts from the same files, whatever the last one left behind."""

    def __init__(self, folder: str, entries: Entries, kept: Collection[str], control: Control) -> None:
        """What is under the `kept` paths is left alone between runs."""
        self.folder = folder
        self._entries, self._kept, self._control = entries, kept, control
        self._placed: dict[str, tuple[Entry, Signature]] = {}
        self._originals: dict[str, Signature] = {}
        self._varied: set[str] = set()

    def arrange(self, files: Files) -> None:
        """Makes the copy equal to the tree as it was first copied, but for these files."""
        self._varied.update(files)
        wanted = dict(self._entries)
        for path, data in files.items():
            if data is None:
                wanted.pop(path, None)
            else:
                wanted |= dict.fromkeys(reversed([*upwards(path)][1:-1]), Folder())
                wanted[path] = Content(data, self._mode(path, data))
        self._drop_emptied_folders(wanted, [path for path, data in files.items() if data is None])
        intact = set(self._tidy("", wanted))
        for path, entry in wanted.items():
            if path not in intact:
                self._control.check()
                self._place(path, entry)

    def _drop_emptied_folders(self, wanted: Entries, absent: list[str]) -> None:
        """Python would import the empty folder of a package that the agent created."""
        held = Counter(map(posixpath.dirname, wanted if absent else ()))
        for path in absent:
            for folder in [*upwards(path)][1:-1]:
                if folder in self._kept or held[folder]:
                    break
                if wanted.pop(folder, None):
                    held[posixpath.dirname(folder)] -= 1

    def _mode(self, path: str, data: bytes) -> int:
        entry = self._entries.get(path)
        if isinstance(entry, File) and os.path.exists(entry.source):
            return os.stat(entry.source).st_mode
        return 0o755 if data.startswith(b"#!") else 0o644

    def _tidy(self, folder: str, wanted: Entries) -> Iterator[str]:
        """Removes what is not as it should be, and yields the paths of the rest."""
        for child in children(os.path.join(self.folder, folder)):
            self._control.check()
            path = posixpath.join(folder, child.name)
            entry = wanted.get(path)
            if path in self._kept:
                yield path
            elif isinstance(entry, Folder) and child.is_dir(follow_symlinks=False):
                os.chmod(child.path, 0o755)
                yield path
                yield from self._tidy(path, wanted)
            elif entry and self._placed.get(path) == (entry, _signature(child.stat(follow_symlinks=False))):
                yield path
            else:
                remove(child.path)

    def _place(self, path: str, entry: Entry) -> None:
        place = os.path.join(self.folder, path)
        match entry:
            case Folder():
                os.mkdir(place)
            case Link(target):
                os.symlink(target, place)
            case Content(data, mode):
                with open(place, "xb") as file:
                    file.write(data)
                os.chmod(place, stat.S_IMODE(mode))
            case File(source):
                if not self._copy_file(source, path, place):
                    return
        self._placed[path] = (entry, _signature(os.lstat(place)))

    def _copy_file(self, source: str, path: str, place: str) -> bool:
        original = os.stat(source) if os.access(source, os.R_OK) else None
        signature = _signature(original) if original else (0, 0, 0, 0)
        if self._originals.setdefault(path, signature) != signature:
            raise inconclusive(f"{path} was changed while the experiment ran. Run it again.")
        if original:
            copy_file(source, place, original.st_size)
            os.chmod(place, stat.S_IMODE(original.st_mode))
            # A build tool must see that a varied file is new, and that the rest is as old as it was.
            if path not in self._varied:
                os.utime(place, ns=(original.st_atime_ns, original.st_mtime_ns))
        return original is not None


def _signature(status: os.stat_result) -> Signature:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
