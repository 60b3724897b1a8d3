"""Copies one file as cheaply as the system allows. It is never a hard link, through which a write would get back."""

from __future__ import annotations

import ctypes
import functools
import os
import shutil
import sys
from collections.abc import Callable

from fornax_lsp.experiments.control import check_current

CHUNK = 32 << 20  # Bytes. A larger file is copied in pieces, between which a cancel is seen.


def copy_file(source: str, place: str, size: int) -> None:
    # A clone needs APFS and one volume, so any refusal only means that the bytes are copied.
    if (clone := _clonefile()) and clone(os.fsencode(source), os.fsencode(place), 0) == 0:
        return
    if size <= CHUNK:
        shutil.copyfile(source, place)
        return
    with open(source, "rb") as reader, open(place, "wb") as writer:
        while piece := reader.read(CHUNK):
            check_current()
            writer.write(piece)


@functools.cache
def _clonefile() -> Callable[[bytes, bytes, int], int] | None:
    """The copy-on-write twin of macOS."""
    return getattr(ctypes.CDLL(None), "clonefile", None) if sys.platform == "darwin" else None
