"""The caller's hold on a running experiment: progress, cancelling and the time limit."""

from __future__ import annotations

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar

from fornax_lsp.board.proofs import ProvenChange
from fornax_lsp.experiments.outcomes import inconclusive

CANCELLED = "The experiment was cancelled."
POLL_SECONDS = 0.05  # How long a wait may go without looking for a cancel.


class Overrun(Exception):
    """One run took longer than it was given. The experiment may go on."""


class Control:
    """Any thread may cancel. `progress` and `on_changes` are called on the experiment's thread."""

    def __init__(self, progress: Callable[[str], None] = lambda _: None) -> None:
        self.progress = progress
        self.on_changes: Callable[[Sequence[ProvenChange]], None] = lambda _: None  # A proof's answers so far.
        self.cancelled = threading.Event()
        self.background = False  # Nobody waits for it, so its runs give way to all other work.
        self._limit = self._deadline = self._run_deadline = math.inf

    def allow(self, seconds: float) -> None:
        self._limit, self._deadline = seconds, time.monotonic() + seconds

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """After so long, `check` raises `Overrun`."""
        self._run_deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._run_deadline = math.inf

    @contextlib.contextmanager
    def in_charge(self) -> Iterator[None]:
        """Makes this the control that `check_current` asks, on this thread."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check(self) -> None:
        """Raises `Halt` if the experiment must stop."""
        if self.cancelled.is_set():
            raise inconclusive(CANCELLED)
        if self.seconds_left() <= 0:
            raise inconclusive(f"The timeout of {self._limit:g} s elapsed before there was an answer.")
        if time.monotonic() > self._run_deadline:
            raise Overrun


_current: ContextVar[Control | None] = ContextVar("control", default=None)


def check_current() -> None:
    """`Control.check` for the experiment on this thread, so that whatever reads a file or asks git can be cancelled."""
    if control := _current.get():
        control.check()


def is_cancelled() -> bool:
    control = _current.get()
    return control is not None and control.cancelled.is_set()
