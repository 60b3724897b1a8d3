"""What cannot be derived from the transcripts, shared by all windows and the command line.

No method raises for a fault of the disk. What cannot be saved is kept in memory, and the user is told once. It is saved
as soon as another process's lock goes, or else with a later write. The stop hook imports this, so it stays free of
heavy imports.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from fornax_lsp.state_paths import state_folder, state_path

SCHEMA_VERSION = 1
FILE_NAME = "store.sqlite"
SCHEMA = """CREATE TABLE IF NOT EXISTS records (
    kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, saved REAL NOT NULL, PRIMARY KEY (kind, key)
) WITHOUT ROWID"""
KEEP_SECONDS = 30 * 86400  # Grants and dismissals are the user's decisions, and are kept for ever.
RETRY_SECONDS = 2.0  # After a fault, so that a locked store does not hold up every call.
LOCK_POLL_SECONDS = 0.5
LAST_CHARACTER = "\U0010ffff"

Answer = TypeVar("Answer")


class FileDiff(NamedTuple):
    """One file of an intervention, redacted. An absent file is ""."""

    path: str
    baseline: str
    intervention: str


class Culprit(NamedTuple):
    """A hunk that flips the result."""

    path: str  # Absolute.
    line: int  # From 1, as the file was when the experiment began.
    lines: int
    message: str


class FailedTest(NamedTuple):
    """A test that failed when Fornax ran it, or a checker's error."""

    name: str
    path: str  # Absolute, or "" if the output names no file that exists.
    line: int
    message: str

    @property
    def note(self) -> str:
        return ": ".join(filter(None, (self.name, self.message)))


class Result(NamedTuple):
    """A re-run or an experiment, as it is shown on its finding. All its text is already redacted."""

    finding: str
    slot: str  # Names the question asked. A later result replaces the one in its slot.
    began: float  # What `Board.mark` gave just before the tree was copied. The result goes stale against it.
    headline: str  # A few words for a lens: "2 tests fail without the fix".
    summary: str  # One plain sentence. With a verdict, the rationale.
    report: str = ""  # Markdown, with transcript text escaped: baseline and intervention apart.
    verdict: str = ""  # Only if it settled the claim, whose verdict then has the basis `reproduced`.
    reason: str = ""  # The `reason` of that verdict.
    outcome: Mapping[str, Any] | None = None  # The result object of an experiment.
    diffs: tuple[FileDiff, ...] = ()
    culprits: tuple[Culprit, ...] = ()
    failures: tuple[FailedTest, ...] = ()
    run: str = ""  # Only for a re-run: "pytest -q: 1 failed, 42 passed".
    excerpt: str = ""  # A few lines of that run's output.
    attention: bool | None = None  # Whether that verdict interrupts. Version 0.1 did not keep it.

    @property
    def is_rerun(self) -> bool:
        """It ran the check again for a verdict, and undid nothing."""
        return bool(self.verdict) and self.slot == "rerun"


class OwnRun(NamedTuple):
    """A check that Fornax ran on a worktree as it was. All its text is already redacted."""

    root: str
    cwd: str
    command: str
    began: float  # As in `Result`.
    ok: bool | None
    summary: str
    purpose: str
    whole: bool
    scope: str
    tool: str
    tools: Sequence[str]  # All that its output showed to have run.
    language: str
    failures: Sequence[Sequence[Any]]  # As in `FailedTest`.


class Grant(NamedTuple):
    """What "Always for this command" holds for."""

    root: str
    cwd: str
    command: str
    isolation: str


class Store:
    """Any thread may call it. The file is opened on first use."""

    def __init__(self, on_notice: Callable[[str], None] = lambda _: None, *, patience: float = 0.25) -> None:
        self.path = state_path(FILE_NAME)
        self.beacon = state_path("store.changed")  # Rewritten whenever other windows have something new to show.
        self._on_notice, self._patience = on_notice, patience
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._file: os.stat_result | None = None  # The one that the connection has open.
        self._unsaved: dict[tuple[str, str], str] = {}
        self._unannounced = False  # Other windows must hear of something among the unsaved.
        self._next_flush: threading.Timer | None = None  # While another process holds the lock.
        self._retry_at = 0.0
        self._told: set[str] = set()

    def dismiss(self, finding: str) -> None:
        self._write("dismissal", {finding: True}, announce=True)

    def restore(self, finding: str) -> None:
        self._write("dismissal", {finding: False}, announce=True)

    def decisions(self) -> dict[str, bool]:
        """All that was ever dismissed, with False for what was restored since."""
        return self._read("dismissal")

    def dismissals(self) -> set[str]:
        return {finding for finding, is_dismissed in self.decisions().items() if is_dismissed}

    def add_result(self, result: Result) -> None:
        self._write("result", {f"{result.finding}\n{result.slot}": result._asdict()}, announce=True)

    def results(self, finding: str = "") -> list[Result]:
        """Those of one finding, or of all, oldest first."""
        rows = self._read("result", finding and f"{finding}\n").values()
        return sorted(map(_as_result, rows), key=lambda result: result.began)

    def add_run(self, run: OwnRun) -> None:
        self._write("run", {f"{run.root}\n{run.cwd}\n{run.command}": run._asdict()}, announce=True)

    def runs(self) -> list[OwnRun]:
        """The latest of each command."""
        return [OwnRun(**row) for row in self._read("run").values()]

    def grant(self, grant: Grant) -> None:
        self._write("grant", {_grant_key(grant): True})

    def is_granted(self, grant: Grant) -> bool:
        return bool(self._read("grant", _grant_key(grant)))

    def add_fingerprints(self, rows: Mapping[str, Sequence[Any]]) -> None:
        """Keep what the board saw of files and when, under keys of its choosing."""
        self._write("fingerprint", rows)

    def fingerprints(self, prefix: str) -> dict[str, list[Any]]:
        return self._read("fingerprint", prefix)

    def first_time(self, key: str) -> bool:
        """True for exactly one caller, ever. False on any fault, so that the gate then lets the agent stop."""
        statement = "INSERT OR IGNORE INTO records VALUES ('once', ?, 'true', ?)"
        return bool(self._attempt(lambda db: db.execute(statement, (key, time.time())).rowcount))

    def prune(self) -> None:
        statement = "DELETE FROM records WHERE kind IN ('result', 'run', 'fingerprint', 'once') AND saved < ?"
        self._attempt(lambda db: db.execute(statement, (time.time() - KEEP_SECONDS,)))

    def close(self) -> None:
        with self._lock:
            self._flush_again()
            if self._next_flush:
                self._next_flush.cancel()
                self._next_flush = None
            self._disconnect()

    def _read(self, kind: str, prefix: str = "") -> dict[str, Any]:
        query = "SELECT key, value FROM records WHERE kind = ? AND key >= ? AND key < ?"
        with self._lock:
            rows = dict(
                self._attempt(lambda db: db.execute(query, (kind, prefix, prefix + LAST_CHARACTER)).fetchall()) or ()
            )
            rows |= {key: value for (of, key), value in self._unsaved.items() if of == kind and key.startswith(prefix)}
        return {key: json.loads(value) for key, value in rows.items()}

    def _write(self, kind: str, rows: Mapping[str, Any], *, announce: bool = False) -> None:
        with self._lock:
            self._unsaved |= {(kind, key): json.dumps(value) for key, value in rows.items()}
            self._unannounced |= announce
            if not self._next_flush:
                self._flush()

    def _flush(self) -> None:
        rows = [(kind, key, value, time.time()) for (kind, key), value in self._unsaved.items()]
        statement = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)"
        if rows and self._attempt(lambda db: db.executemany(statement, rows).rowcount, writes=True) is not None:
            self._unsaved.clear()
            if self._unannounced:
                self._unannounced = False
                with contextlib.suppress(OSError), open(self.beacon, "w", opener=_private) as beacon:
                    beacon.write(f"{time.time()}\n")

    def _flush_again(self) -> None:
        with self._lock:
            if self._next_flush:
                self._next_flush.cancel()
            self._next_flush, self._retry_at = None, 0.0
            self._flush()

    def _flush_later(self) -> None:
        if self._unsaved and not self._next_flush:
            self._next_flush = threading.Timer(LOCK_POLL_SECONDS, self._flush_again)
            self._next_flush.daemon = True
            self._next_flush.start()

    def _attempt(self, act: Callable[[sqlite3.Connection], Answer], *, writes: bool = False) -> Answer | None:
        """Do it in one transaction. None if the store cannot be used just now."""
        with self._lock:
            if time.monotonic() < self._retry_at:
                self._flush_later()
                return None
            try:
                with self._connect() as db:
                    return act(db)
            except (sqlite3.Error, OSError) as error:
                self._disconnect()
                if _has_code(error, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) and self._set_aside():
                    return self._attempt(act, writes=writes)
                if writes and _has_code(error, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                    self._flush_later()  # Reads go on meanwhile: a writer's lock does not hold them up.
                else:
                    self._retry_at = time.monotonic() + RETRY_SECONDS
                self._tell("fault", f"{self.path} cannot be used ({error}), so what is new is kept in memory.")
                return None

    def _connect(self) -> sqlite3.Connection:
        if self._connection and not self._is_in_place():
            self._disconnect()  # Writes to a file that was deleted or set aside would succeed, and be lost.
        if self._connection is None:
            state_folder()
            if not os.path.exists(self.path):
                os.close(_private(self.path, os.O_CREAT | os.O_WRONLY))
            self._file = os.stat(self.path)
            db = self._connection = sqlite3.connect(self.path, timeout=self._patience, check_same_thread=False)
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise sqlite3.NotSupportedError("a newer Fornax wrote it; upgrade this one")
            db.execute("PRAGMA synchronous = NORMAL")
            if version < SCHEMA_VERSION:
                self._create(db)
        return self._connection

    def _is_in_place(self) -> bool:
        try:
            return self._file is not None and os.path.samestat(self._file, os.stat(self.path))
        except FileNotFoundError:
            return False

    def _create(self, db: sqlite3.Connection) -> None:
        # SQLite does not wait for the lock that a change of journal needs, and two windows may start together.
        deadline = time.monotonic() + self._patience
        while True:
            try:
                db.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA}; PRAGMA user_version = {SCHEMA_VERSION}")
                return
            except sqlite3.OperationalError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _set_aside(self) -> bool:
        if "corrupt" in self._told:
            return False
        aside = f"{self.path}.corrupt-{time.time_ns()}"
        try:
            for suffix in ("-wal", "-shm", ""):
                with contextlib.suppress(FileNotFoundError):
                    os.rename(self.path + suffix, aside + suffix)
        except OSError:
            return False
        self._tell("corrupt", f"{self.path} was corrupt. It is now {aside}, and a new store was begun.")
        return True

    def _tell(self, topic: str, notice: str) -> None:
        if topic not in self._told:
            self._told.add(topic)
            self._on_notice(notice)


def _as_result(row: dict[str, Any]) -> Result:
    diffs = tuple(FileDiff(*diff) for diff in row["diffs"])
    culprits = tuple(Culprit(*culprit) for culprit in row["culprits"])
    failures = tuple(FailedTest(*failure) for failure in row.get("failures", ()))
    return Result(**row)._replace(diffs=diffs, culprits=culprits, failures=failures)


def _grant_key(grant: Grant) -> str:
    """A digest, because the command may hold a secret."""
    return hashlib.sha256(json.dumps(grant).encode()).hexdigest()


def _has_code(error: Exception, *codes: int) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in codes


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
