"""Where the part of the server that runs things meets the part that shows things."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from pygls.lsp.server import LanguageServer

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing

RERUN = "fornax.rerun"
REVERT = "fornax.experiment.revert"
ATTRIBUTE = "fornax.experiment.attribute"
PROVE = "fornax.experiment.prove"
CANCEL = "fornax.cancel"
RUN_SUITE = "fornax.runSuite"


class Offer(NamedTuple):
    """Something that can be run about a finding. Each is a code action, and the first few are lenses too."""

    title: str
    command: str
    arguments: Mapping[str, Any]  # Besides `finding`.


class Runner(Protocol):
    """Experiments, as lenses and code actions see them."""

    def offers(self, standing: Standing, path: str | None) -> list[Offer]:
        """Best first. `path` is the source file that the user is in, or None on the claim."""

    def running(self, finding_id: str) -> str | None:
        """A few words on what is running for that finding."""

    def suite_running(self, root: str) -> bool:
        """Whether that worktree's whole suite is."""


class Host(Protocol):
    """The server, as experiments see it. Use it only on the event loop's thread."""

    ls: LanguageServer
    board: Board

    @property
    def trusted(self) -> bool:
        """False in an untrusted workspace, where nothing may be offered or run."""

    def refresh(self, finding: str) -> None:
        """Show this finding again: an experiment on it began or ended."""

    def refresh_files(self, paths: Iterable[str]) -> None:
        """Show these source files again."""
