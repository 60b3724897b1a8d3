"""Where the part of the server that runs things meets the part that shows things."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from pygls.lsp.server import LanguageServer

from fornax_lsp.board.board import Board

RERUN = "fornax.rerun"
REVERT = "fornax.experiment.revert"
ATTRIBUTE = "fornax.experiment.attribute"
CANCEL = "fornax.cancel"


class Offer(NamedTuple):
    """Something that can be run about a finding. Each is a code action, and the first few are lenses too."""

    title: str
    command: str
    paths: tuple[str, ...] = ()  # The command's `paths`, where it has any.


class Host(Protocol):
    """The server, as experiments see it. Use it only on the event loop's thread."""

    ls: LanguageServer
    board: Board

    @property
    def trusted(self) -> bool:
        """False in an untrusted workspace, where nothing may be offered or run."""

    def refresh(self, finding: str) -> None:
        """Show this finding again: an experiment on it began or ended."""
