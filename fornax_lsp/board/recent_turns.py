"""The recent part of a conversation, kept for its view. However long the transcript, this stays small."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from fornax_lsp.board.markdown import Passage
from fornax_verifiers.model.events import (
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
from fornax_verifiers.model.findings import Finding

TURNS, CALLS, MESSAGES, CHARACTERS = 20, 300, 200, 200_000
SLACK = 1.5  # Cutting seldom keeps the lines that the user is reading in place.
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
    reading: str = ""  # What a verifier read in that result.
    claims: dict[str, tuple[int, int]] = field(default_factory=dict)  # The findings in a message, and their spans.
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
                earlier = self.items.get(("prose", event.key))
                self.items["prose", event.key] = Item(event.origin, event, claims=earlier.claims if earlier else {})
            elif told := _call(event):
                key, call = told
                earlier = self.items.get(key)
                began = event.started if isinstance(event, Command) else earlier.origin if earlier else event.origin
                self.items[key] = Item(began, call, event.origin)
        self._trim()

    def note(self, findings: list[Finding]) -> None:
        """File each finding under its message, and say beside each check what its output showed."""
        for finding in findings:
            if message := self.items.get(("prose", finding.prose)):
                message.claims[finding.id] = finding.span
        summaries = {piece.origin: piece.summary for finding in findings if finding.check for piece in finding.evidence}
        for item in self.items.values() if summaries else ():
            if item.result in summaries and isinstance(item.content, Call) and item.content.verb == "ran":
                # A summary begins with the command, which the call's line already shows.
                item.reading, item.text = summaries[item.result].partition(": ")[2], ""

    def in_order(self) -> list[Item]:
        return sorted(self.items.values(), key=lambda item: item.origin)

    def turns(self) -> int:
        """How many turns the items can lie in: one for each prompt, and what is left of the turn before."""
        return sum(type(item.content) is Prompt for item in self.items.values()) + 1

    def _trim(self) -> None:
        by_kind: dict[type, list[Item]] = {Prompt: [], Prose: [], Call: []}
        for item in self.items.values():
            by_kind[type(item.content)].append(item)
        starts = _start(by_kind[Prompt], TURNS), _start(by_kind[Prose], MESSAGES), _start_by_size(by_kind[Prose])
        start, calls_start = max(filter(None, starts), default=None), _start(by_kind[Call], CALLS)
        if start or calls_start:
            self.is_cut = True
            self.items = {
                key: item
                for key, item in self.items.items()
                if not (start and item.origin < start)
                and not (calls_start and item.origin < calls_start and type(item.content) is Call)
            }


def _start(items: list[Item], limit: int) -> Origin | None:
    """Where the items to keep begin, or None while there is room for all."""
    return sorted(item.origin for item in items)[-limit] if len(items) > limit * SLACK else None


def _start_by_size(items: list[Item]) -> Origin | None:
    messages = [item.content for item in items if isinstance(item.content, Prose)]
    size = sum(len(message.text) for message in messages)
    if size > CHARACTERS * SLACK:
        for number, message in enumerate(sorted(messages)):
            size -= len(message.text)
            if size <= CHARACTERS:
                return message.origin if number else None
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
            return event.origin, Call(f"gap in the record at line {event.origin.line}", "", event.reason)
    return None
