"""Where bytes become text."""

import webencodings


def decode_text(raw: bytes, errors: str = "replace") -> str:
    """UTF-8, or what a byte-order mark says. With `errors="strict"` it raises `UnicodeDecodeError`."""
    return webencodings.decode(raw, webencodings.UTF8, errors)[0]
