"""What the core concludes. Every string here that is meant for people is already redacted."""

from enum import StrEnum
from typing import NamedTuple

from fornax_verifiers.model.claim import Claim, Kind
from fornax_verifiers.model.doubts import Doubt, Evidence
from fornax_verifiers.model.events import EditKind, Origin
from fornax_verifiers.model.report import Counts, Failure, Purpose
from fornax_verifiers.model.run_scope import RunScope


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


class Stake(StrEnum):
    """When a finding is worth an interruption."""

    NONE = "none"
    IF_CLOSING = "if closing"  # If its message is the last word of its turn.
    IF_COMMITTED = "if committed"  # If the turn goes on to commit the work.
    UNTIL_SETTLED = "until settled"  # Unless the turn's later work makes the claim true.


class Role(StrEnum):
    EDIT = "edit"
    FAILURE = "failure"


class Dependency(NamedTuple):
    """A place that a finding depends on: an edit of the agent's, or where a test failed."""

    path: str  # Relative to `Session.cwd` if it lies there, else absolute.
    role: Role
    line: int = 0  # From 1, as the file was at `origin`; 0 if unknown.
    anchor: str = ""  # The text of the first line that the edit wrote, to find it again. Not for display.
    note: str = ""  # The failing test and its message; for an edit, how it bent a check, if it did.
    origin: Origin | None = None


class Check(NamedTuple):
    """The recorded run that a finding rests on."""

    key: str  # The same for all the findings that rest on this run.
    command: str  # The recognised check and its set-up, without what else was chained around it. Not redacted.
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
    whole: bool = True  # Nothing narrows it to some files, tests or packages.
    summary: str = ""  # "1 failed, 42 passed".
    covered: RunScope = RunScope()  # For `affects`, `covers` and `replaces` in `evidence.scope`.


class Bend(NamedTuple):
    """A place where a check was changed instead of the fault."""

    what: str  # A few words: "a test was skipped in `tests/test_cart.py`".
    origin: Origin  # Of the edit or the command.
    path: str = ""  # Named as in `Dependency`; "" if a command line did it.
    line: int = 0
    anchor: str = ""
    before: str = ""  # A few lines, or the command line.
    after: str = ""
    excused: bool = False  # The user asked for it, or the agent says so.

    @property
    def diff(self) -> str:
        sides = (("- ", self.before), ("+ ", self.after))
        return "\n".join(mark + line for mark, text in sides if text for line in text.split("\n"))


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
    doubts: tuple[Doubt, ...] = ()  # All of them, where the rationale gives only the first.
    figures_held: bool = True  # The recorded run gave the claim's figures, if it has any.
    stake: Stake = Stake.NONE
    bends: tuple[Bend, ...] = ()  # What its pass may be owed to, unasked and unmentioned.
    label: str = ""  # The claim in words that stand by themselves, without Markdown marks.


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
    weakened: tuple[str, ...]  # The checks that this turn bent, and any other tests it took out, a few words each.
    claims_success: bool = False  # Its closing message says that the work is done or works, in whatever words.


class Update(NamedTuple):
    """What some new events changed."""

    changed: tuple[Finding, ...] = ()  # New, judged differently, or newly superseded.
    removed: tuple[str, ...] = ()  # Ids of findings whose prose was rewritten.
