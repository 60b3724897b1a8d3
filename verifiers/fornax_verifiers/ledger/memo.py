"""Costly conclusions about the past, which hold until a record of that time arrives late."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.events import Origin

Conclusion = TypeVar("Conclusion")
MOST = 256


class Memo:
    def __init__(self) -> None:
        self._kept: dict[Hashable, Any] = {}
        self._until = BEGINNING

    def get(self, key: Hashable, until: Origin, conclude: Callable[[], Conclusion]) -> Conclusion:
        """`conclude` may look at nothing that was recorded after `until`."""
        if key not in self._kept:
            if len(self._kept) >= MOST:
                del self._kept[next(iter(self._kept))]
            self._kept[key], self._until = conclude(), max(self._until, until)
        return cast(Conclusion, self._kept[key])

    def forget_from(self, origin: Origin) -> None:
        if origin <= self._until:
            self._kept, self._until = {}, BEGINNING
