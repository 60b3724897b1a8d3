"""Joins hook payloads with the transcript by call id, so that they add what it lacks and nothing counts twice."""

from __future__ import annotations

from fornax_verifiers.model.events import Command, Event, FileEdit, State
from fornax_watchers.adapters.base import Recent

Act = Command | FileEdit
Key = tuple[str, str]


class PayloadMerge:
    def __init__(self) -> None:
        self.recorded: Recent[Key, None] = Recent(4096)
        self.lacking: Recent[Key, Act] = Recent(128)  # What the transcript told, if a payload could add to it.
        self.offered: Recent[Key, Act] = Recent(128)  # What a payload told, until the transcript has a result.

    def add(self, events: list[Event], from_hooks: bool) -> list[Event]:
        if from_hooks:
            acts = (self._from_hook(event) for event in events if isinstance(event, Command | FileEdit))
            return [act for act in acts if act]
        return [self._from_transcript(event) if isinstance(event, (Command, FileEdit)) else event for event in events]

    def _from_transcript(self, act: Act) -> Act:
        key = _key(act)
        self.recorded.put(key, None)
        self.lacking.pop(key, None)
        if key in self.offered:
            return _improved(act, self.offered[key] if _is_pending(act) else self.offered.pop(key))
        if _is_pending(act) or (isinstance(act, FileEdit) and act.landed and act.before is None):
            self.lacking.put(key, act)
        return act

    def _from_hook(self, act: Act) -> Act | None:
        key = _key(act)
        told = self.lacking.pop(key, None)
        if key not in self.recorded or (told and _is_pending(told)):
            self.offered.put(key, act)
        if key not in self.recorded:
            return act
        return better if told and (better := _improved(told, act)) != told else None


def _key(act: Act) -> Key:
    return act.call, act.path if isinstance(act, FileEdit) else ""


def _is_pending(act: Act) -> bool:
    return act.state is State.PENDING if isinstance(act, Command) else act.landed is None


def _improved(told: Act, offer: Act) -> Act:
    """The transcript keeps the last word on when and what, as a payload is redacted and stamped on arrival."""
    if isinstance(told, Command) and isinstance(offer, Command) and _is_pending(told):
        return told._replace(
            state=offer.state, output=offer.output, exit_code=offer.exit_code, truncated=offer.truncated
        )
    if isinstance(told, FileEdit) and isinstance(offer, FileEdit):
        if _is_pending(told):
            told = told._replace(landed=offer.landed, kind=offer.kind, hunks=told.hunks or offer.hunks)
        return told._replace(before=offer.before) if told.before is None and told.landed else told
    return told
