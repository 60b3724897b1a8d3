"""The agent-neutral record of a conversation: all that an adapter may tell the verifiers.

Events are named tuples because a long transcript makes millions of them. Paths use forward slashes, and are absolute
wherever the record gives a directory to resolve them against. Text holds no lone surrogates.
"""

from enum import StrEnum
from typing import NamedTuple


class Capability(StrEnum):
    """Something that a source can show. A verifier that lacks one answers UNAVAILABLE."""

    COMMANDS = "commands"  # Which commands ran, and their exit status where the agent keeps it.
    OUTPUT = "output"  # What they printed, and what files held when they were read.
    EDITS = "edits"  # Which files the agent changed.
    COMPLETENESS = "completeness"  # Every act is recorded, so an act that is missing did not happen.
    FRESHNESS = "freshness"  # Runs and edits are recorded in order, so a result can be seen to be stale.


ALL_CAPABILITIES = frozenset(Capability)


class Session(NamedTuple):
    """What a transcript says about itself."""

    agent: str  # "claude-code", "codex", "opencode" or "gemini".
    id: str  # The conversation's own id; a sub-agent's differs from its parent's.
    cwd: str  # Where the agent was started, or "" if the transcript does not say.
    capabilities: frozenset[Capability] = ALL_CAPABILITIES


class Origin(NamedTuple):
    """Where and when something was recorded. Origins sort into the order in which things happened."""

    time: float  # Seconds since the epoch. It never decreases within one file; a record without one inherits the last.
    source: str  # "" for the transcript itself, else the path of the other file (a sub-agent's, the hook spool).
    line: int  # From 1. In a database or a single JSON document, the message's ordinal.
    part: int = 0  # Orders the events of one record.


class Prompt(NamedTuple):
    """Words that the user typed, which start a turn. Notifications, summaries and hook feedback are not prompts."""

    origin: Origin
    text: str


class Prose(NamedTuple):
    """The agent's own words to the user, verbatim. A later event with the same key replaces this one."""

    origin: Origin
    key: str  # Unique in the conversation, and the same on every reading.
    text: str
    message: str = ""  # The model response that it belongs to. Calls of that response had not run yet.


class TurnEnd(NamedTuple):
    """The agent stopped, or was stopped, and waits for the user."""

    origin: Origin


class State(StrEnum):
    PENDING = "pending"  # Called; no result yet.
    BACKGROUND = "background"  # Still running when the call returned.
    FINISHED = "finished"
    INTERRUPTED = "interrupted"  # Stopped by the user, a timeout or a kill.
    REFUSED = "refused"  # Never ran: the user, a hook, a policy or a malformed call prevented it.


class Command(NamedTuple):
    """All that is known of one shell command at `origin`.

    A command is told again, whole and under the same `call`, whenever more is known: when it is called, when it goes
    to the background, when it ends. The core keeps the best account that precedes each claim.
    """

    origin: Origin
    call: str
    started: Origin
    text: str  # Shell source. An argv is joined with shell quoting; `bash -lc SCRIPT` may be given as SCRIPT.
    cwd: str  # Where it started, before any `cd` of its own.
    state: State
    output: str = ""  # Both streams, without the agent's own headers.
    exit_code: int | None = None  # None where the record does not show it. A failure of unknown code is 1.
    truncated: bool = False  # The agent kept only part of the output.
    message: str = ""  # The model response that made the call.
    branch: str = ""  # The git branch, where the record names it.


class EditKind(StrEnum):
    CREATE = "create"
    MODIFY = "modify"
    DELETE = "delete"
    RENAME = "rename"


class Hunk(NamedTuple):
    """One run of a unified diff."""

    lines: tuple[str, ...]  # Each starts with " ", "-" or "+", and has no line ending.
    old_start: int = 0  # From 1; 0 where the record gives no position.
    new_start: int = 0


class FileEdit(NamedTuple):
    """A change to one file by an edit tool. A later event with the same `call` and `path` replaces this one."""

    origin: Origin
    call: str
    path: str
    kind: EditKind
    landed: bool | None  # False if it failed or was refused; None while it has no result.
    hunks: tuple[Hunk, ...] = ()
    replacements: tuple[tuple[str, str], ...] = ()  # Exact (old, new) strings, where the tool works that way.
    before: str | None = None  # The whole file before, where it is recorded.
    after: str | None = None  # The whole file after, where it is recorded.
    moved_from: str = ""  # For a rename; `path` is the new name.
    branch: str = ""


class FileRead(NamedTuple):
    origin: Origin
    call: str
    path: str
    content: str  # Without the tool's line numbers.


class ToolResult(NamedTuple):
    """The result of any other tool."""

    origin: Origin
    call: str
    name: str
    summary: str  # Its main argument, for people: a pattern, an address, a task's description.
    output: str  # "" for a sub-agent's report, which is prose and no evidence.
    opaque: bool  # It could have run commands or changed files unseen. Searches, plans and to-do lists could not.
    failed: bool = False


class Delegation(NamedTuple):
    """Work was handed to a sub-agent. The trace is incomplete unless a `DelegateSeen` with this key exists."""

    origin: Origin
    key: str
    summary: str = ""


class DelegateSeen(NamedTuple):
    """The sub-agent of that `Delegation` has a transcript, and its acts are among these events."""

    origin: Origin
    key: str


class Gap(NamedTuple):
    """Something is missing from the trace here: an unreadable record, a lost start."""

    origin: Origin
    reason: str


Event = Prompt | Prose | TurnEnd | Command | FileEdit | FileRead | ToolResult | Delegation | DelegateSeen | Gap
