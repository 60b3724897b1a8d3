"""Reads the end of a transcript for the stop hook. A claim sees a bounded past, so a long start need not be judged."""

from __future__ import annotations

import os
import time

from fornax_lsp.pipeline import Conversation
from fornax_lsp.state_paths import state_path

TAIL_BYTES = 8 << 20


def read_last_turn(path: str, seconds: float) -> Conversation | None:
    """The conversation's end, with all of its last turn. None if time ran out."""
    deadline, size = time.monotonic() + seconds, TAIL_BYTES
    _remove_checkpoints()
    while True:
        conversation = Conversation(path, last_bytes=size)
        if any(time.monotonic() > deadline for _ in conversation.advance(final=True)):
            return None
        if not conversation.transcript.is_cut or any(turn.number for turn in conversation.judge.turns(last=1)):
            return conversation
        size *= 4


def _remove_checkpoints() -> None:
    """Version 0.1 kept recorded output there, secrets included."""
    if os.path.isdir(folder := state_path("checkpoints")):
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
