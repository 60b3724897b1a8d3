"""What every adapter has: a place in its file, the events made so far, and the calls that await a result."""

from __future__ import annotations

from collections import OrderedDict
from itertools import islice
from typing import TypeVar

from fornax_verifiers.model.events import (
    Command,
    Delegation,
    Event,
    Origin,
    Prompt,
    Prose,
    Session,
    ToolResult,
    TurnEnd,
)
from fornax_watchers.adapters.fields import Record, seconds, string

Key = TypeVar("Key")
Value = TypeVar("Value")

OUTPUT_LIMIT = 1 << 20  # Characters kept of an output that is gathered from several records or from a file.
LOST_START = "the start of the conversation is not in this transcript"
LOST_CALL = "a tool's result is recorded without its call"
_MOST_AWAITED = 64  # The search for files that never come must not slow every later read.


class Unreadable(Exception):
    """A record of a known type that lacks what the type must hold."""


class Recent(OrderedDict[Key, Value]):
    """A dictionary that forgets its oldest entries, so that memory does not grow with the transcript."""

    def __init__(self, limit: int = 512) -> None:
        super().__init__()
        self.limit = limit

    def put(self, key: Key, value: Value) -> None:
        self[key] = value
        if len(self) > self.limit:
            self.popitem(last=False)


class Adapter:
    """Turns the records of one file into events. It sees no other adapter, so the order of files cannot matter."""

    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        self.path = path
        self.session_id = session.id
        self.cwd = session.cwd
        self.source = string(path) if delegated else ""  # Set when it is read as part of another conversation.
        self.events: list[Event] = []
        self.unknown_types: dict[str, int] = {}
        self.delegates: Recent[str, Delegation] = Recent(4096)  # Not yet seen, by each name that they may go by.
        self.delegations: Recent[str, Delegation] = Recent(1024)  # The same, seen or not.
        self.unanswered: Recent[str, ToolResult] = Recent(32)  # Calls of opaque tools that have no result yet.
        self.time = 0.0
        self.line = 0
        self.part = 0
        self.said = 0
        self.turn_open = False

    def feed(self, record: Record) -> None:
        """Append the record's events to `events`. Raises `Unreadable`."""
        raise NotImplementedError

    def counts_on(self, line: bytes) -> bool:
        """Whether a line must be fed even when only a tail is read, since the keys of later prose count it."""
        return False

    def delegate_files(self) -> list[str]:
        """The sub-agents' transcripts that exist now."""
        return []

    def names(self) -> list[str]:
        """What a parent may call this sub-agent: keys of its `delegates`."""
        return [self.session_id]

    def read_side_files(self) -> None:
        """Append the events that have become known through files other than transcripts."""

    def move_to(self, timestamp: object) -> None:
        moment = seconds(timestamp)
        if moment > self.time:
            self.time = moment

    def here(self) -> Origin:
        self.part += 1
        return Origin(self.time, self.source, self.line, self.part - 1)

    def prompt(self, text: str) -> None:
        if not self.source and text.strip():
            self.turn_open = True
            self.events.append(Prompt(self.here(), text))

    def prose(self, key: str, text: str, message: str = "") -> str:
        """Gives the key. Without one from the record, its ordinal in this conversation serves."""
        if self.unanswered:  # The agent has gone on without their results, but they may have acted all the same.
            self.events += self.unanswered.values()
            self.unanswered.clear()
        if not self.source and text.strip():
            self.turn_open = True
            self.said += 1
            key = key or f"{self.session_id}:{self.said}"
            self.events.append(Prose(self.here(), key, text, message))
        return key

    def end_turn(self) -> None:
        if not self.source and self.turn_open:
            self.turn_open = False
            self.events.append(TurnEnd(self.here()))

    def await_opaque(self, call: str, tool: str) -> None:
        self.unanswered.put(call, ToolResult(self.here(), call, tool, "", "", opaque=True))

    def delegate(self, call: str, summary: str) -> Delegation:
        delegation = Delegation(self.here(), call, summary)
        self.delegates.put(call, delegation)
        self.delegations.put(call, delegation)
        self.events.append(delegation)
        return delegation

    def name_delegate(self, call: str, name: str) -> None:
        if name and call in self.delegates:
            self.delegates.put(name, self.delegates[call])
        if name and call in self.delegations:
            self.delegations.put(name, self.delegations[call])

    def delegate_reported(self, name: str) -> None:
        """A sub-agent that ran beside its parent has worked until now, so its delegation is told again."""
        if name in self.delegations:
            self.events.append(self.delegations[name]._replace(origin=self.here()))
        elif name:
            self.delegate(name, "")

    def awaited_delegates(self) -> dict[str, float]:
        """The latest sub-agents that have been named but not seen, with when each began."""
        latest = islice(reversed(self.delegates.items()), _MOST_AWAITED)
        return {name: delegation.origin.time for name, delegation in latest if name != delegation.key}

    def pass_over(self, kind: str) -> None:
        if kind in self.unknown_types or len(self.unknown_types) < 100:
            self.unknown_types[kind] = self.unknown_types.get(kind, 0) + 1


def with_more_output(command: Command, more: str) -> Command:
    """The command with what a poll added to its output. Past the limit, the middle goes."""
    output = command.output + more
    if len(output) <= OUTPUT_LIMIT or not command.output:
        return command._replace(output=output)
    return command._replace(output=f"{output[: OUTPUT_LIMIT // 4]}\n{output[-OUTPUT_LIMIT // 2 :]}", truncated=True)
