"""Where each turn of a conversation starts, and whether it has ended."""

from __future__ import annotations

from bisect import bisect_right, insort
from dataclasses import dataclass
from operator import attrgetter

from fornax_verifiers.ledger.timeline import BEGINNING, END_OF_TIME
from fornax_verifiers.model.events import (
    Command,
    DelegateSeen,
    Delegation,
    Event,
    FileEdit,
    Gap,
    Origin,
    Prompt,
    Prose,
    TurnEnd,
)

START = attrgetter("start")


@dataclass(slots=True)
class Exchange:
    start: Origin
    prompt: str  # Its first line, as it was typed.
    stopped: Origin | None = None
    active: Origin = BEGINNING  # The last thing that the agent did in it.
    acted: Origin = BEGINNING  # The last edit or command. What it says after that is its closing word.
    last_message: str = ""


class Exchanges:
    """Number 0 holds whatever came before the first prompt."""

    def __init__(self) -> None:
        self.all = [Exchange(BEGINNING, "")]

    def note(self, event: Event) -> None:
        if isinstance(event, Prompt):
            insort(self.all, Exchange(event.origin, event.text.strip()[:2000].partition("\n")[0]), key=START)
            return
        exchange = self.all[-1]
        if event.origin < exchange.start:
            exchange = self.all[self.number_at(event.origin)]
        if isinstance(event, TurnEnd):
            exchange.stopped = event.origin
        elif isinstance(event, Prose):
            exchange.active, exchange.last_message = max(exchange.active, event.origin), event.key
        elif not event.origin.source and not isinstance(event, (Gap, DelegateSeen)):
            # A background command that ends after the turn does not reopen it.
            exchange.active = max(exchange.active, event.started if isinstance(event, Command) else event.origin)
            if isinstance(event, (Command, FileEdit, Delegation)):
                exchange.acted = max(exchange.acted, event.started if isinstance(event, Command) else event.origin)

    def number_at(self, origin: Origin) -> int:
        return len(self.all) - 1 if origin >= self.all[-1].start else bisect_right(self.all, origin, key=START) - 1

    def end_of(self, number: int) -> Origin:
        return self.all[number + 1].start if number + 1 < len(self.all) else END_OF_TIME

    def has_ended(self, number: int) -> bool:
        exchange = self.all[number]
        return number + 1 < len(self.all) or (exchange.stopped is not None and exchange.stopped >= exchange.active)
