"""The review: how one worktree stands now, over all its conversations and agents. All its text is redacted."""

from __future__ import annotations

import hashlib
import re
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.board.proofs import ProvenChange
from fornax_lsp.store import Result
from fornax_verifiers.model.findings import Basis, Check
from fornax_verifiers.model.report import Failure, Purpose
from fornax_verifiers.text import one_line

LONGEST_NAME = 4096
HOOKED = re.compile(r"(?:[\w=./-]+ )*?git (?:-[cC] \S+ )*(commit|push)(?!\S)")  # Also behind a wrapper.


class Reason(StrEnum):
    """From the most pressing."""

    FAILING_CHECK = "failing_check"
    DOUBTED_CLAIM = "doubted_claim"
    BENT_CHECK = "bent_check"
    UNCHECKED_CHANGE = "unchecked_change"
    NARROW_CHECK = "narrow_check"
    UNTESTED_CHANGE = "untested_change"


class Ended(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCLEAR = "unclear"


class CheckState(NamedTuple):
    """The last word on one check."""

    command: str
    purpose: Purpose
    result: Ended
    whole: bool
    fresh: bool  # No source file in its scope is known to differ from what it ran on.
    basis: Basis
    summary: str  # "1 failed, 42 passed".
    cwd: str  # From the root.
    time: float
    failures: tuple[Failure, ...] = ()  # Their paths are from the root, where they lie in it.


class Item(NamedTuple):
    id: str  # For `Board.dismiss`. It changes with what it is about, so a dismissal never hides a later fault.
    reason: Reason
    message: str
    step: str  # What to do next.
    path: str = ""  # From the root.
    line: int = 0  # From 1; 0 if there is no path.
    finding: str | None = None
    verdict: str = ""  # Of that finding.


class Review(NamedTuple):
    root: str
    base: str = ""  # What `changed` is measured against, in words.
    changed: tuple[str, ...] = ()
    checks: tuple[CheckState, ...] = ()  # The newest first.
    open: tuple[Item, ...] = ()
    dismissed: tuple[Item, ...] = ()
    disclosed: tuple[Item, ...] = ()  # Bent checks that the user asked for, or that the agent told of.
    experiments: tuple[Result, ...] = ()  # Those that still speak for these files. Their reports stay in the store.
    proof: tuple[ProvenChange, ...] = ()  # The answers of the latest proof that still hold.
    working: bool = False  # A turn is in progress.

    @property
    def ready(self) -> bool:
        return not self.open

    @property
    def is_failing(self) -> bool:
        """Dismissed or not."""
        return any(check.result is Ended.FAILED for check in self.checks)


def as_recorded(check: Check, *, fresh: bool) -> CheckState:
    """As far as its transcript alone can tell."""
    result = {True: Ended.PASSED, False: Ended.FAILED, None: Ended.UNCLEAR}[check.ok]
    command, ended = shown_command(check), check.finished.time
    return CheckState(command, check.purpose, result, check.whole, fresh, Basis.RECORDED, check.summary, ".", ended)


def shown_command(check: Check) -> str:
    """Where git's hooks ran the check, the rest of the command, such as a commit's message, says nothing of it."""
    hooked = HOOKED.match(check.command)
    return f"git {hooked[1]}" if hooked else one_line(check.command, LONGEST_NAME)


def item_id(*identity: object) -> str:
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]


def tree_key(root: str) -> str:
    """Stands for a finding's id in a result that is about the whole worktree."""
    return f"tree {root}"
