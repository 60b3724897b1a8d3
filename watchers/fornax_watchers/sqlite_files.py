"""Opens an agent's live SQLite database, read-only."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fornax_watchers.decoding import decode_text
from fornax_watchers.folders import stamp


def tables_in(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


@contextmanager
def connect(file: str) -> Iterator[sqlite3.Connection]:
    """Raises `OSError` for any fault of the database."""
    with open(file, "rb") as raw:
        logs_ahead = raw.read(19)[18:] == b"\x02"
    # Even to read, SQLite would make the log and its index if the agent is not running and has left none.
    mode = "immutable=1" if logs_ahead and not stamp(os.path.realpath(file) + "-wal") else "mode=ro"
    try:
        with closing(sqlite3.connect(f"{Path(file).absolute().as_uri()}?{mode}", uri=True, timeout=2)) as database:
            database.text_factory = decode_text
            yield database
    except sqlite3.Error as error:
        raise OSError(str(error)) from error
