"""Runs one command to its end, or until the experiment must stop, and keeps a bounded part of its output."""

from __future__ import annotations

import os
import selectors
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fornax_lsp.experiments.control import POLL_SECONDS, Control
from fornax_watchers.decoding import decode_text

KEPT_HEAD, KEPT_TAIL = 256 << 10, 768 << 10  # Bytes. Runners give their results at the end.
SUPERVISOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "supervisor.py")


class Finished(NamedTuple):
    exit_code: int
    output: str  # Both streams.


def run_process(argv: Sequence[str], cwd: str, environment: Mapping[str, str], control: Control) -> Finished:
    """Whether this returns or raises, no process of the command is left."""
    control.check()
    # Leaving the block closes the supervisor's stdin, which makes it kill the command, and waits for it.
    with subprocess.Popen(
        [sys.executable, "-I", "-S", SUPERVISOR, *argv],
        cwd=cwd,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        output = _collect(process, control)
        return Finished(process.wait(), output)


def _collect(process: subprocess.Popen[bytes], control: Control) -> str:
    assert process.stdout
    kept, dropped = bytearray(), 0
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            control.check()
            ended = process.poll() is not None
            if selector.select(POLL_SECONDS):
                if not (chunk := os.read(process.stdout.fileno(), 1 << 16)):
                    break
                kept += chunk
                excess = max(len(kept) - KEPT_HEAD - KEPT_TAIL, 0)
                del kept[KEPT_HEAD : KEPT_HEAD + excess]
                dropped += excess
            elif ended:  # A daemon that could not be killed still holds the pipe.
                break
    if dropped:
        kept[KEPT_HEAD:KEPT_HEAD] = f"\n[{dropped:,} bytes of output left out]\n".encode()
    return decode_text(bytes(kept))
