"""`fornax hook`. The agent waits for it after every tool call, so it is quick, bounded in time, and never fails.

The exit code is always 0, since an agent takes 2 as an order to go on, and shows any other as an error.
"""

from __future__ import annotations

import gc
import os
import signal
import sys

from fornax_lsp.state_paths import state_path
from fornax_watchers.spool import append_payload

if sys.platform == "win32":
    import threading

TYPE_CHECKING = False  # Importing `typing` would take longer than the rest of this file.
if TYPE_CHECKING:
    import argparse

_SECONDS_FOR_STDIN, _SECONDS_TO_RECORD = 2, 3
_SECONDS_FOR_RECEIPT, _SECONDS_FOR_GATE = 5, 20  # Of reading. A receipt is not worth a long wait.
_LARGEST_PAYLOAD = 64 << 20


class _OutOfTime(BaseException):
    """No `except Exception` below us may swallow it."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "`fornax install AGENT` sets this up. The payload goes, redacted, to a private spool.\n"
        "When a turn ends, the review's answer is shown to you. The exit code is always 0."
    )
    parser.add_argument("--gate", action="store_true", help="hand a false claim, a bent check or unchecked work back")


def run_hook(words: list[str]) -> int:
    try:
        try:
            _handle(gate="--gate" in words)
        finally:
            _allow(0)
    except BaseException as fault:
        if os.environ.get("FORNAX_DEBUG"):
            from fornax_lsp.cli.terminal import complain

            complain(f"the hook gave up: {fault!r}")
    gc.freeze()  # Python's last collection, on its way out, would be a tenth of our time.
    return 0


def _handle(*, gate: bool) -> None:
    if sys.stdin.isatty():
        print("fornax: an agent runs this, with a payload on stdin. See `fornax hook --help`.", file=sys.stderr)
        return
    raw = _read_stdin()
    _allow(_SECONDS_TO_RECORD)
    call = append_payload(state_path("spool"), raw)
    if call and call.is_stop:
        seconds = _SECONDS_FOR_GATE if gate else _SECONDS_FOR_RECEIPT
        _allow(2 * seconds)  # The reply must still be worked out after the reading.
        from fornax_lsp.cli.stop_hook import answer_stop

        if reply := answer_stop(call, gate=gate, seconds=seconds):
            os.write(sys.stdout.fileno(), reply.encode() + b"\n")


def _read_stdin() -> bytes:
    """Whatever has come by the deadline, in case the agent leaves the pipe open."""
    chunks: list[bytes] = []
    size = 0

    def read() -> None:
        nonlocal size
        while chunk := os.read(sys.stdin.fileno(), 1 << 20):
            # Too much is still read to its end, since a closed pipe would be an error for the agent.
            if (size := size + len(chunk)) <= _LARGEST_PAYLOAD:
                chunks.append(chunk)

    if sys.platform == "win32":  # Nothing interrupts a read there, so it is left behind.
        (reader := threading.Thread(target=read, daemon=True)).start()
        reader.join(_SECONDS_FOR_STDIN)
    else:
        try:
            _allow(_SECONDS_FOR_STDIN)
            read()
        except _OutOfTime:
            pass
    return b"".join(chunks) if size <= _LARGEST_PAYLOAD else b""


def _allow(seconds: int) -> None:
    """Whatever is running after that long is interrupted. 0 lifts the limit."""
    if sys.platform == "win32":  # It has no alarm, so the process is ended instead.
        for earlier in threading.enumerate():
            if isinstance(earlier, threading.Timer):
                earlier.cancel()
        if seconds:
            threading.Timer(seconds, os._exit, [0]).start()
    else:
        signal.signal(signal.SIGALRM, _interrupt)
        signal.alarm(seconds)


def _interrupt(number: int, frame: object) -> None:
    raise _OutOfTime
