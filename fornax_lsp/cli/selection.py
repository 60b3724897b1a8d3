"""Which transcripts a command is about: those that the user names, or this project's."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from fornax_lsp.state_paths import state_path
from fornax_watchers.folders import real_path
from fornax_watchers.worktrees import checkout_of

if TYPE_CHECKING:
    from fornax_watchers.discovery import Found

NONE_IN_FOLDER = "there is no transcript in this folder"
NONE_IN_PROJECT = "no agent has a transcript for this project; `fornax doctor` shows where Fornax looked"


def project_transcripts(max_age: float | None = None, root: str = "") -> list[Found]:
    """Newest first."""
    from fornax_watchers.discovery import find_transcripts

    return find_transcripts([root or project_root()], max_age=max_age, spool=state_path("spool"))


def project_root(folder: str = os.curdir) -> str:
    """The worktree that holds the folder, or the folder itself outside git."""
    real = real_path(folder)
    checkout = checkout_of(real)
    return checkout.root if checkout else real
