"""The recent part of a conversation, kept for its view. However long the transcript, this stays small."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from fornax_lsp.board.markdown import Passage
from fornax_verifiers.events import (
    Command,
    Delegation,
    EditKind,
    Event,
    FileEdit,
    FileRead,
    Gap,
    Origin,
    Prompt,
    Prose,
    State,
    ToolResult,
)
from fornax_verifiers.findings import Evidence

# What is kept when a limit is passed by half. Cutting seldom keeps the lines that the user is reading in place.
TURNS, CALLS, MESSAGES, CHARACTERS = 20, 300, 200, 200_000
LONGEST_SUBJECT = 4000  # Far more than is shown, so that a secret in the part shown is still whole for redaction.
VERBS = {EditKind.CREATE: "created", EditKind.MODIFY: "edited", EditKind.DELETE: "deleted", EditKind.RENAME: "moved"}
STATES = {
    State.PENDING: "no result yet",
    State.BACKGROUND: "in the background",
    State.INTERRUPTED: "interrupted",
    State.REFUSED: "never ran",
}


class Call(NamedTuple):
    """One tool call, not yet redacted."""

    verb: str
    subject: str
    outcome: str = ""
    is_path: bool = False


@dataclass(slots=True)
class Item:
    origin: Origin  # Where it began.
    content: Prompt | Prose | Call
    result: Origin | None = None  # Where a call's result is recorded.
    finding: str = ""  # What a verifier read in that result.
    text: str = ""  # As Markdown. Most items of a long transcript are dropped before they need it.
    passage: Passage | None = None


class Recent:
    def __init__(self) -> None:
        self.items: dict[object, Item] = {}
        self.is_cut = False

    def add(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Prompt):
                self.items[event.origin] = Item(event.origin, event._replace(text=event.text[:LONGEST_SUBJECT]))
            elif isinstance(event, Prose):
                self.items["prose", event.key] = Item(event.origin, event)
            elif told := _call(event):
                key, call = told
                earlier = self.items.get(key)
                began = event.started if isinstance(event, Command) else earlier.origin if earlier else event.origin
                self.items[key] = Item(began, call, event.origin)
        self._trim()

    def note(self, evidence: list[Evidence]) -> None:
        """Say beside each command what its output showed."""
        summaries = {piece.origin: piece.summary for piece in evidence}
        for item in self.items.values() if summaries else ():
            if item.result in summaries and isinstance(item.content, Call) and item.content.verb == "ran":
                item.finding, item.text = summaries[item.result], ""

    def in_order(self) -> list[Item]:
        return sorted(self.items.values(), key=lambda item: item.origin)

    def _trim(self) -> None:
        prompts, calls, messages = [], [], []
        for key, item in self.items.items():
            kind = type(item.content)
            (calls if kind is Call else messages if kind is Prose else prompts).append((item.origin, key))
        starts = [
            sorted(origin for origin, _ in kept)[-limit]
            for kept, limit in ((prompts, TURNS), (messages, MESSAGES))
            if len(kept) > limit * 1.5
        ]
        if start := self._start_within_size([key for _, key in messages]):
            starts.append(start)
        dropped = [key for origin, key in prompts + calls + messages if origin < max(starts)] if starts else []
        if len(calls) > CALLS * 1.5:
            dropped += [key for _, key in sorted(calls, key=lambda call: call[0])[:-CALLS]]
        for key in dropped:
            self.items.pop(key, None)
            self.is_cut = True

    def _start_within_size(self, keys: list[object]) -> Origin | None:
        messages = [content for key in keys if isinstance(content := self.items[key].content, Prose)]
        size = sum(len(message.text) for message in messages)
        if size <= CHARACTERS * 1.5:
            return None
        for message in sorted(messages):
            size -= len(message.text)
            if size <= CHARACTERS:
                return message.origin
        return None


def _call(event: Event) -> tuple[object, Call] | None:
    match event:
        case Command():
            outcome = STATES.get(event.state) or (f"exit {event.exit_code}" if event.exit_code else "")
            return event.call, Call("ran", event.text[:LONGEST_SUBJECT], outcome)
        case FileEdit():
            outcome = {True: "", False: "did not land", None: "no result yet"}[event.landed]
            return (event.call, event.path), Call(VERBS[event.kind], event.path, outcome, is_path=True)
        case FileRead():
            return (event.call, event.path), Call("read", event.path, is_path=True)
        case ToolResult():
            return event.call, Call(f"used {event.name}", event.summary[:LONGEST_SUBJECT], "failed" * event.failed)
        case Delegation():
            return ("delegation", event.key), Call("delegated", event.summary[:LONGEST_SUBJECT])
        case Gap():
            return event.origin, Call("gap in the record", "", event.reason)
    return None
