"""Writing for people: colour where it is wanted, wrapping, and marks that every terminal can show."""

from __future__ import annotations

import argparse
import codecs
import io
import os
import sys
from contextlib import suppress
from functools import lru_cache
from typing import TextIO

from fornax_verifiers.redaction import redact
from fornax_verifiers.text import plain

_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}
_STAND_INS = {"✓": "+", "✕": "x", "—": "-", "–": "-", "·": "|", "…": "...", "→": "->", "─": "-", "│": "|", "›": ">"}
_STAND_INS |= {"↻": "~", "○": "o", "←": "<-", "“": '"', "”": '"', "‘": "'", "’": "'"}
_WIDEST = 110  # Longer lines are hard to read, however wide the window is.


class Refusal(Exception):
    """The command cannot do what was asked. Its text names the cause, and the exit code is 2."""


def prepare_streams() -> None:
    """A character that the terminal's encoding lacks gets a stand-in, instead of ending the command."""
    codecs.register_error("fornax-stand-in", _stand_in)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # The caller closed it, and wants only the exit code.
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            # Windows would write to a file or a pipe in its local code page, which few readers expect.
            is_legacy = os.name == "nt" and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if is_legacy else None, errors="fornax-stand-in", newline="\n")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_STAND_INS.get(char, "?") for char in error.object[error.start : error.end]), error.end


@lru_cache(maxsize=1024)  # Findings repeat their paths and their evidence.
def safe(text: str) -> str:
    """Text that we did not write (a path, an error's message), with no escape or secret left in it."""
    return redact(plain(text))


def complain(message: str, colour: str = "red") -> None:
    with suppress(OSError):
        sys.stdout.flush()  # Where both streams go to one place, they stay in order.
    with suppress(OSError):  # There is nowhere left to complain of that.
        print(paint("fornax:", "bold", colour, stream=sys.stderr), safe(message).rstrip(), file=sys.stderr)


def warn(message: str) -> None:
    complain(message, "yellow")


def succeed(message: str) -> None:
    say(message, indent=2, lead=paint("✓ ", "green"))


def paint(text: str, *styles: str, stream: TextIO | None = None) -> str:
    if not text or not styles or not _wants_colour(stream or sys.stdout):
        return text
    return f"\x1b[{';'.join(_STYLES[style] for style in styles)}m{text}\x1b[0m"


def _wants_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    # Windows' old console shows escapes as they are. Each newer terminal sets one of these.
    is_able = os.name != "nt" or not {"WT_SESSION", "TERM_PROGRAM", "TERM"}.isdisjoint(os.environ)
    is_able &= stream.isatty() and os.environ.get("TERM") != "dumb"
    return is_able or os.environ.get("FORCE_COLOR", "") not in ("", "0")


def say(text: str, *styles: str, indent: int = 0, lead: str = "") -> None:
    """Prints a paragraph at `indent`. `lead`, which is that wide on screen, fills the first line's margin."""
    for number, line in enumerate(wrap(text, indent)):
        print((lead if lead and not number else " " * indent) + paint(line, *styles))


def wrap(text: str, indent: int) -> list[str]:
    """Only a terminal gets wrapped lines, so that grep finds whole sentences."""
    if not sys.stdout.isatty():
        return [text]
    import shutil
    import textwrap

    width = max(min(shutil.get_terminal_size().columns, _WIDEST) - indent - 1, 20)
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]


def shown_path(path: str | os.PathLike[str]) -> str:
    """On one line, and with `~` for the home folder, as a shell would take it back."""
    name, home = os.fspath(path), os.path.expanduser("~")
    return safe("~" + name[len(home) :] if name.startswith(home + os.sep) else name).replace("\n", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)
