"""Writing files so that a crash or a full disk loses nothing, and naming them."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path


def replace_file(path: Path, content: bytes) -> None:
    """Readers see the old file or the new. It keeps its mode, a link to it stays a link, and a new one is private."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_name(*key: object) -> str:
    """A name that gives nothing away, and is safe whatever the key holds."""
    return hashlib.sha256(ascii(key).encode()).hexdigest()[:32]
