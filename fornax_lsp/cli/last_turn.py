"""Reads the end of a transcript for the stop hook. A claim sees a bounded past, so a long start need not be judged."""

from __future__ import annotations

import os
import time

from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.cli.load_board import found_at
from fornax_lsp.state_paths import state_path

TAIL_BYTES = 8 << 20


def read_last_turn(path: str, seconds: float) -> Thread | None:
    """The conversation's end, with all of its last turn, which has just ended. None if time ran out."""
    deadline, size, found = time.monotonic() + seconds, TAIL_BYTES, found_at(path)
    _remove_checkpoints()
    while True:
        thread = Thread(found, time.time(), may_recall=False, last_bytes=size)
        if any(time.monotonic() > deadline for _ in thread.read(found.modified, final=True)):
            return None
        thread.end_turn()
        if not thread.conversation().transcript.is_cut or any(turn.number for turn in thread.turns()):
            return thread
        size *= 4


def _remove_checkpoints() -> None:
    """Version 0.1 kept recorded output there, secrets included."""
    if os.path.isdir(folder := state_path("checkpoints")):
        import shutil

        shutil.rmtree(folder, ignore_errors=True)
