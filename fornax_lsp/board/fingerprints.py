"""What each file of interest held, and since when. Only digests are kept."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from fornax_lsp.store import Store

ABSENT = "absent"
VERSIONS_KEPT = 5000  # A day of saving at every pause, after which an undo still finds its way back.
LARGEST_READ = 16 << 20  # A larger file is known by its size and time.
CLOCK_TICK = 2.0  # Within one tick of the coarsest file system, a file can change and keep its times.


class Version(NamedTuple):
    since: float
    digest: str
    saved: bool  # The user saved it in the editor.


@dataclass(slots=True)
class FileHistory:
    versions: list[Version] = field(default_factory=list)
    looked: float = 0.0
    signature: tuple[int, ...] | None = None

    def at(self, moment: float) -> str | None:
        """None if that is before all that we know."""
        index = self._count_until(moment)
        return self.versions[index - 1].digest if index else None

    def saved_between(self, start: float, end: float) -> bool:
        return any(self.versions[index].saved for index in range(self._count_until(start), self._count_until(end)))

    def latest(self, cutoff: float) -> str | None:
        """What it holds now, leaving out what changed after `cutoff` unless the user saved it."""
        return next((v.digest for v in reversed(self.versions) if v.saved or v.since <= cutoff), None)

    def _count_until(self, moment: float) -> int:
        return bisect_right(self.versions, moment, key=attrgetter("since"))


class Fingerprints:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._restored: set[str] = set()
        self._unsaved: dict[str, Version] = {}
        self._by_age: list[tuple[float, str]] | None = None
        self.files: dict[str, FileHistory] = {}

    def look(self, path: str, *, saved: bool = False) -> bool:
        """Bring what we know of the file up to date, and say whether that changed anything."""
        if path not in self.files:
            self._load(path + "\n")
        history = self.files.setdefault(path, FileHistory())
        last = history.versions[-1] if history.versions else None
        digest, changed_at = _read(path, history)
        now = time.time()
        if last is None:
            version = Version(min(changed_at or 0.0, now), digest, saved)
        elif digest != last.digest:
            # The file's own time says when it changed while nobody looked, but cannot be before our last look.
            earliest = max(history.looked, last.since) + 1e-6
            version = Version(max(min(changed_at or now, now), earliest), digest, saved)
        elif saved and not last.saved:
            version = history.versions.pop()._replace(saved=True)  # The disk told us before the editor did.
        else:
            history.looked = now
            return False
        history.looked = now
        history.versions.append(version)
        self._by_age = None
        del history.versions[:-VERSIONS_KEPT]
        self._unsaved[_key(path, version)] = version
        return True

    def open(self, path: str, text: str) -> bool:
        """Look at a file that the editor has just loaded as `text`, which is what an undo will return to."""
        changed = self.look(path)
        first, *later = self.files[path].versions
        digest = _digest(text.encode("utf-8", "replace"))
        if changed and not later and first.digest != digest and first.since > time.time() - CLOCK_TICK:
            # It was written again before we heard that it had been opened.
            self.files[path].versions.insert(0, loaded := Version(0.0, digest, False))
            self._unsaved[_key(path, loaded)] = loaded
        return changed

    def look_within(self, root: str) -> set[str]:
        """Look at every known file under that folder, those of earlier sessions too, and name the changed ones."""
        folder = os.path.join(root, "")
        if folder not in self._restored:
            self._restored.add(folder)
            self._load(folder)
        return {path for path in list(self.files) if path.startswith(folder) and self.look(path)}

    def changed_after(self, moment: float) -> Iterator[str]:
        """The newest first."""
        if self._by_age is None:
            self._by_age = sorted(((file.versions[-1].since, path) for path, file in self.files.items()), reverse=True)
        return (path for _, path in takewhile(lambda change: change[0] > moment, self._by_age))

    def save(self) -> None:
        if self._unsaved:
            self._store.add_fingerprints(self._unsaved)
            self._unsaved = {}

    def _load(self, prefix: str) -> None:
        found: dict[str, list[Version]] = {}
        for key, row in self._store.fingerprints("file\n" + prefix).items():
            found.setdefault(key.removeprefix("file\n").rpartition("\n")[0], []).append(Version(*row))
        for path, versions in found.items():
            self.files.setdefault(path, FileHistory(sorted(versions)[-VERSIONS_KEPT:]))
            self._by_age = None


def _key(path: str, version: Version) -> str:
    return f"file\n{path}\n{version.since!r}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _read(path: str, history: FileHistory) -> tuple[str, float | None]:
    """The file's digest and when it last changed. It is not read again while its times and size are the same."""
    try:
        status = os.stat(path)
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if signature == history.signature and history.looked > status.st_ctime + CLOCK_TICK:
            return history.versions[-1].digest, status.st_ctime
        if not stat.S_ISREG(status.st_mode):
            digest = "special"
        elif status.st_size > LARGEST_READ:
            digest = f"{status.st_size} {status.st_mtime_ns}"
        else:
            with open(path, "rb") as file:
                digest = _digest(file.read())
    except (OSError, ValueError):
        history.signature = None
        return ABSENT, None
    history.signature = signature
    return digest, status.st_ctime
