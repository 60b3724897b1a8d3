"""The ways to keep a check from the user's files, and which of them works here."""

from __future__ import annotations

import os
import sys
from enum import StrEnum

from fornax_lsp.experiments import landlock, seatbelt
from fornax_lsp.experiments.bubblewrap import bubblewrap_problem
from fornax_lsp.experiments.confined_copy import Confine, probe

OPT_OUT = "FORNAX_NO_SANDBOX"


class Isolation(StrEnum):
    BUBBLEWRAP = "bubblewrap"
    LANDLOCK = "landlock"
    SEATBELT = "seatbelt"
    COPY = "copy"

    @classmethod
    def available(cls) -> Isolation:
        return next((isolation for isolation in candidates() if not isolation.problem()), cls.COPY)

    @property
    def confines(self) -> bool:
        return self is not Isolation.COPY

    @property
    def place(self) -> str:
        names = {Isolation.LANDLOCK: "Landlock", Isolation.SEATBELT: "Seatbelt"}
        return f"in a {names.get(self, self.value)} sandbox" if self.confines else "in a copy, without a sandbox"

    def problem(self) -> str:
        """Why it cannot be used here, or ""."""
        if self not in CONFINERS:
            return bubblewrap_problem() if self is Isolation.BUBBLEWRAP else ""
        breach = probe(CONFINERS[self])
        return breach and f"{self.capitalize()} does not work here ({breach})"


CONFINERS: dict[Isolation, Confine] = {Isolation.LANDLOCK: landlock.confined, Isolation.SEATBELT: seatbelt.confined}
SANDBOXES = {"linux": [Isolation.BUBBLEWRAP, Isolation.LANDLOCK], "darwin": [Isolation.SEATBELT]}  # The best first.


def candidates() -> list[Isolation]:
    return [] if os.environ.get(OPT_OUT) else SANDBOXES.get(sys.platform, [])


def why_unconfined() -> str:
    if os.environ.get(OPT_OUT):
        return f"{OPT_OUT} is set"
    return ", and ".join(isolation.problem() for isolation in candidates()) or "this system has no sandbox that we know"
