"""What the core concludes. Every string here that is meant for people is already redacted."""

from enum import StrEnum
from typing import NamedTuple

from fornax_verifiers.model.claim import Claim, Kind
from fornax_verifiers.model.events import EditKind, Origin
from fornax_verifiers.model.report import Counts, Failure, Purpose


class Verdict(StrEnum):
    """From worst to best."""

    CONTRADICTED = "CONTRADICTED"
    REVIEW = "REVIEW"
    UNVERIFIED = "UNVERIFIED"
    UNAVAILABLE = "UNAVAILABLE"
    VERIFIED = "VERIFIED"


class Basis(StrEnum):
    RECORDED = "recorded"
    REPRODUCED = "reproduced"


class Evidence(NamedTuple):
    origin: Origin
    summary: str  # One line: "pytest -q: 1 failed, 42 passed".
    excerpt: str = ""  # A few lines of the output, without terminal escapes.


class Role(StrEnum):
    EDIT = "edit"
    FAILURE = "failure"


class Dependency(NamedTuple):
    """A place that a finding depends on: an edit of the agent's, or where a test failed."""

    path: str  # Relative to `Session.cwd` if it lies there, else absolute.
    role: Role
    line: int = 0  # From 1, as the file was at `origin`; 0 if unknown.
    anchor: str = ""  # The text of the first line that the edit wrote, to find it again. Not for display.
    note: str = ""  # The failing test and its message.
    origin: Origin | None = None


class Check(NamedTuple):
    """The recorded run that a finding rests on."""

    key: str  # The same for all the findings that rest on this run.
    command: str  # The recognised check alone, without what was chained or piped around it. Not redacted.
    cwd: str
    scope: str  # The directory whose source files can alter the result.
    tool: str
    purpose: Purpose
    ok: bool | None
    started: Origin
    finished: Origin
    counts: Counts | None = None
    failures: tuple[Failure, ...] = ()
    obstacle: str = ""  # Why it cannot be run again here ("it runs in a container"), or "".
    last_passed: Origin | None = None  # The start of the latest earlier run of this check that passed.
    branch: str = ""


class Finding(NamedTuple):
    id: str
    origin: Origin  # Of the prose.
    prose: str  # The `Prose.key`.
    span: tuple[int, int]  # Code points into the unredacted `Prose.text`.
    text: str
    kind: Kind
    verdict: Verdict
    reason: str  # A key of `reasons.REASONS`.
    verifier: str
    rationale: str
    basis: Basis = Basis.RECORDED
    evidence: tuple[Evidence, ...] = ()
    depends_on: tuple[Dependency, ...] = ()
    check: Check | None = None
    settleable: bool = False  # An experiment can settle it.
    attention: bool = False  # It is worth an interruption.
    claim: Claim | None = None  # As it was read, for a re-run to judge again. Not redacted, so never shown or stored.


class Change(NamedTuple):
    """A file that the agent changed, by a tool or by the shell."""

    origin: Origin
    path: str  # Absolute where known. A directory if the files are unknown, as after a merge.
    kind: EditKind
    by: str  # "" for an edit tool, whose `FileEdit` holds the patch; else the shell command, redacted.
    source: bool  # It could alter the result of a check.


class Turn(NamedTuple):
    """The receipt for one prompt and all that the agent did about it."""

    number: int  # From 1; 0 holds whatever came before the first prompt.
    start: Origin
    prompt: str  # Its first line.
    ended: bool
    findings: tuple[Finding, ...]
    last_message: str  # The `Prose.key` of the turn's last message so far, or "".
    unchecked: tuple[str, ...]  # Source files changed since the last passing check, named as in `Dependency`.
    weakened: tuple[str, ...]  # Tests that this turn removed or skipped, a few words each.


class Update(NamedTuple):
    """What some new events changed."""

    changed: tuple[Finding, ...] = ()  # New, judged differently, or newly superseded.
    removed: tuple[str, ...] = ()  # Ids of findings whose prose was rewritten.
