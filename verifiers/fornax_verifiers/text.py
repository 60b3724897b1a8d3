"""Makes recorded text safe to read and to show."""

import re
from functools import lru_cache

from fornax_verifiers.redaction import redact

# A window title, link or other string; a colour or cursor move; any other escape.
_ESCAPE = (
    r"\x1b(?:[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\[[0-?]*+[ -/]*+[@-~]"
    r"|[ -/]*+[0-~])"
)
_TO_LINE_START = r"\x1b\[[01]?G"
# The marks that reorder text on the screen go too, since they can make a command look like another.
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"
_SURROGATE = r"[\ud800-\udfff]"
_ASCII_CONTROLS = bytes([*range(0x09), *range(0x0B, 0x20), 0x7F])


def plain(text: str) -> str:
    """The text as a terminal would leave it: no escapes or control characters, and only LF between lines."""
    if text.isprintable():
        return text
    if "\x9b" in text:
        text = text.replace("\x9b", "\x1b[")
    if "\x1b" in text:
        text = re.sub(_ESCAPE, "", re.sub(_TO_LINE_START, "\r", text))
    if "\r" in text:
        # Progress bars redraw their line, and the last drawing is the one that stays.
        text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    if text.isascii():
        return text.encode().translate(None, _ASCII_CONTROLS).decode()
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_CONTROL, "", re.sub(_SURROGATE, "\ufffd", text))


@lru_cache(maxsize=512)
def one_line(text: str, limit: int = 120) -> str:
    """The text for a summary: plain, redacted, folded onto one line, and at most `limit` characters long."""
    # Redaction comes before the cut, which could leave half a secret that no pattern knows.
    words = redact(plain(text)).split(maxsplit=limit)
    line = " ".join(words)
    return line if len(line) <= limit else line[: max(limit - 1, 0)].rstrip() + "…"


def last_lines(text: str, limit: int) -> str:
    """The whole lines among its last characters: a cut within a line could leave half a secret, unrecognised."""
    return text if len(text) <= limit else text[-limit:].partition("\n")[2]
