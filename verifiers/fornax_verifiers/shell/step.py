"""The unit that all shell source is reduced to."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

QUOTED_ESCAPE = re.compile(r'\\(["\\$`])')


@dataclass(slots=True)
class Step:
    """One simple command."""

    words: list[str]
    joiner: str = ";"  # How it follows the step before: ";", "&&", "||" or "|".
    source: str = ""  # As written, with its assignments and without its redirections.
    assignments: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)  # Where its standard output is sent.
    stdin: str = ""  # A here-document.
    shell: tuple[int, ...] = ()  # The subshells that enclose it; a `cd` lasts as long as they do.
    masked: bool = False  # The exit status of the whole says nothing about it.
    conditional: bool = False  # It lies in a branch or a loop, and so may not have run.
    repeated: bool = False  # It lies in a loop.


def unquoted(string: str) -> str:
    """What stands between double quotes. Expansions stay as they are written."""
    return QUOTED_ESCAPE.sub(lambda match: match[1], string[1:-1]) if "\\" in string else string[1:-1]
