"""Decoding of the files that people type: settings and specs."""

from __future__ import annotations

import codecs


def decode_typed_file(raw: bytes) -> str:
    """The text, whichever byte-order mark an editor or PowerShell gave it. Raises `UnicodeDecodeError`."""
    utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return raw.decode("utf-16" if utf16 else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
