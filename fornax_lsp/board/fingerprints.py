"""What each file of interest held, and since when. Only digests are kept."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, takewhile
from operator import attrgetter
from typing import NamedTuple

from fornax_lsp.store import Store

ABSENT, UNSEEN = "absent", "unseen"
VERSIONS_KEPT = 5000  # A day of saving at every pause, after which an undo still finds its way back.
MOST_WATCHED = 150
LARGEST_READ = 16 << 20  # A larger file is known by its size and time.
CLOCK_TICK = 2.0  # Within one tick of the coarsest file system, a file can change and keep its times.


class Version(NamedTuple):
    since: float  # 0 for what the file is only presumed to have held before we first saw it.
    digest: str
    saved: bool  # The user saved it in the editor.


class Account(NamedTuple):
    """What a scan of its tree knows of a file."""

    earlier: str | None = None  # The digest that git says it had, or "" for the present one.
    scanned: float = 0.0  # When the scan before this one was made, if ever.
    unattended: bool = False  # That was by an earlier process.


NO_ACCOUNT = Account()


@dataclass(slots=True)
class FileHistory:
    versions: list[Version] = field(default_factory=list)
    looked: float = 0.0
    signature: tuple[int, ...] | None = None

    def at(self, moment: float) -> str | None:
        """None if that is before all that we know."""
        index = self._count_until(moment)
        return self.versions[index - 1].digest if index else None

    def is_presumed_at(self, moment: float) -> bool:
        return len(self.versions) > 1 and not self.versions[0].since and self.versions[1].since > moment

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
        self._wanted: dict[str, None] = {}  # The files to watch, the latest wish last.
        self.files: dict[str, FileHistory] = {}

    def look(self, path: str, *, saved: bool = False, watch: bool = False, account: Account = NO_ACCOUNT) -> bool:
        """Bring what we know of the file up to date, and say whether that changed anything."""
        earlier, scanned, unattended = account
        if watch:
            self._wanted[path] = self._wanted.pop(path, None)
        if path not in self.files and not path.startswith(tuple(self._restored)):
            self._load(path + "\n")
        history = self.files.setdefault(path, FileHistory())
        digest, written, touched = _read(path, history)
        now, count = time.time(), len(history.versions)
        if not count and earlier is not None:
            self._add(path, Version(0.0, earlier or digest, False))
            if digest != (earlier or digest):
                written = (touched if scanned else written) or _folder_time(path)
        last = history.versions[-1] if history.versions else None
        if last is None or (not count and digest != last.digest):
            self._add(path, Version(min(written, now), digest, saved))
        elif digest != last.digest:
            # The file's own time says when it changed while nobody looked, but cannot be before our last look.
            earliest = max(history.looked, last.since) + 1e-6
            self._add(path, Version(max(min(touched or now, now), earliest), digest, saved))
        elif scanned and unattended and now > written > (unseen := max(scanned, last.since) + 1e-6):
            # It was written and is the same again, so it may have held anything in between.
            self._add(path, Version(unseen, UNSEEN, False))
            self._add(path, Version(written, digest, saved))
        elif saved and not last.saved:
            self._add(path, history.versions.pop()._replace(saved=True))  # The disk told us before the editor did.
        history.looked = now
        return not count or history.versions[-1] is not last

    def open(self, path: str, text: str) -> bool:
        """Look at a file that the editor has just loaded as `text`, which is what an undo will return to."""
        changed = self.look(path, watch=True)
        first, *later = self.files[path].versions
        digest = digest_of(text.encode("utf-8", "replace"))
        if changed and not later and first.digest != digest and first.since > time.time() - CLOCK_TICK:
            # It was written again before we heard that it had been opened.
            self.files[path].versions.insert(0, loaded := Version(0.0, digest, False))
            self._unsaved[_key(path, loaded)] = loaded
        return changed

    def restore(self, root: str) -> None:
        """Take in what earlier processes saw under that folder."""
        self._restored.add(folder := os.path.join(root, ""))
        self._load(folder)

    def changed_after(self, moment: float) -> Iterator[str]:
        """The newest first."""
        if self._by_age is None:
            self._by_age = sorted(((file.versions[-1].since, path) for path, file in self.files.items()), reverse=True)
        return (path for _, path in takewhile(lambda change: change[0] > moment, self._by_age))

    def likeliest(self) -> list[str]:
        """The files that were asked for or that changed most recently."""
        return [*islice(reversed(self._wanted), MOST_WATCHED), *islice(self.changed_after(0), MOST_WATCHED)]

    def save(self, beside: Mapping[str, Sequence[object]] | None = None) -> None:
        """The rows `beside` are saved in the same step."""
        if self._unsaved or beside:
            self._store.add_fingerprints({**self._unsaved, **(beside or {})})
            self._unsaved = {}

    def _add(self, path: str, version: Version) -> None:
        versions = self.files[path].versions
        versions.append(version)
        del versions[:-VERSIONS_KEPT]
        self._unsaved[_key(path, version)], self._by_age = version, None

    def _load(self, prefix: str) -> None:
        found: dict[str, list[Version]] = {}
        for key, row in self._store.fingerprints("file\n" + prefix).items():
            found.setdefault(key.removeprefix("file\n").rpartition("\n")[0], []).append(Version(*row))
        for path, versions in found.items():
            self.files.setdefault(path, FileHistory(sorted(versions)[-VERSIONS_KEPT:]))
            self._by_age = None


def _key(path: str, version: Version) -> str:
    return f"file\n{path}\n{version.since!r}"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _folder_time(path: str) -> float:
    """A file that is gone went no later than its folder last changed."""
    while (folder := os.path.dirname(path)) != path:
        with suppress(OSError):
            return os.path.getmtime(folder)
        path = folder
    return 0.0


def _read(path: str, history: FileHistory) -> tuple[str, float, float]:
    """The file's digest, when it was written, and when anything about it last changed. The times are 0 if it is absent.

    It is not read again while its times and size are the same.
    """
    try:
        status = os.stat(path)
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        touched = max(status.st_ctime, status.st_mtime)  # On Windows the first is when it was created.
        if signature == history.signature and history.looked > touched + CLOCK_TICK:
            digest = history.versions[-1].digest
        elif not stat.S_ISREG(status.st_mode):
            digest = "special"
        elif status.st_size > LARGEST_READ:
            digest = f"{status.st_size} {status.st_mtime_ns}"
        else:
            with open(path, "rb") as file:
                digest = digest_of(file.read())
    except (OSError, ValueError):
        history.signature = None
        return ABSENT, 0.0, 0.0
    history.signature = signature
    return digest, status.st_mtime, touched
