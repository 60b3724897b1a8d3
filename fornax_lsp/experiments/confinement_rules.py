"""What a confined check may touch. Landlock and Seatbelt each enforce this in their own terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

SETUP_FAILED = "fornax sandbox: "  # Starts the output when the rules could not be put in force.


class Rules(NamedTuple):
    """All paths are real paths."""

    stage: str  # It may do anything here.
    tree: str  # It cannot even read files here, so that a path which still leads to the original fails aloud.
    borrowed: Sequence[str] = ()  # Dependencies and the repository: read, but never written, wherever they lie.
    network: bool = False
    write_outside: bool = False
