"""Facts in the order of their timestamps, of which a claim sees a bounded number."""

from __future__ import annotations

from bisect import bisect_left, insort
from operator import attrgetter
from typing import Generic, TypeVar

from fornax_verifiers.ledger.facts import Fact
from fornax_verifiers.model.events import Origin

AnyFact = TypeVar("AnyFact", bound=Fact)
ORIGIN = attrgetter("account.origin")
BEGINNING = Origin(float("-inf"), "", 0)
END_OF_TIME = Origin(float("inf"), "", 0)


class Timeline(Generic[AnyFact]):
    def __init__(self, lookback: int) -> None:
        self.lookback = lookback
        self.facts: list[AnyFact] = []
        self.dropped = False

    def add(self, fact: AnyFact) -> None:
        if not self.facts or self.facts[-1].account.origin <= fact.account.origin:
            self.facts.append(fact)
        else:
            insort(self.facts, fact, key=ORIGIN)

    def before(self, moment: Origin) -> list[AnyFact]:
        """The best account of each call that was on record at that moment, newest first."""
        found: list[AnyFact] = []
        end = bisect_left(self.facts, moment, key=ORIGIN)
        while end > 0 and len(found) < self.lookback:
            stretch = self.facts[max(0, end - self.lookback) : end]
            found += [fact for fact in reversed(stretch) if (until := fact.account.until) is None or until >= moment]
            end -= self.lookback
        return found[: self.lookback]

    def after(self, moment: Origin) -> list[AnyFact]:
        first = bisect_left(self.facts, moment, key=ORIGIN)
        return [fact for fact in self.facts[first:] if fact.account.until is None]

    def forget_old(self) -> None:
        """Keeps several lookbacks, so that late records can still re-judge recent claims."""
        if len(self.facts) > 6 * self.lookback:
            del self.facts[: -4 * self.lookback]
            self.dropped = True

    def reaches(self, moment: Origin) -> bool:
        """Whether all that a claim at that moment would see is still here."""
        return not self.dropped or self.facts[2 * self.lookback].account.origin < moment
