"""Dates what a transcript records by this disk's clock, which gives each claim the footing from which it goes stale."""

from __future__ import annotations

from typing import NamedTuple

from fornax_lsp.board.finding_index import Entry
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import Footing
from fornax_lsp.board.thread_facts import Judged
from fornax_lsp.board.trees import Trees
from fornax_lsp.store import Store
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.findings import Verdict

OUTCOMES = (Kind.TESTS, Kind.CHECK, Kind.CAUSE)  # An edit can undo these. It cannot undo "I pushed" or "I ran it".


class Sighting(NamedTuple):
    moment: float
    witnessed: bool  # We were watching when it was recorded. Otherwise first sight proves nothing.


class Sightings:
    def __init__(self, store: Store, trees: Trees) -> None:
        self._store, self._trees = store, trees
        self._by_root: dict[str, dict[str, Sighting]] = {}
        self._unsaved: dict[str, Sighting] = {}

    def enter(self, thread: Thread, judged: Judged) -> Entry:
        finding, entry = judged.finding, Entry(thread, judged)
        check = finding.check
        if not thread.root:  # Its files are not here, so nothing can be known of them.
            entry.footing = Footing("", 0.0, finding.origin)
        elif not judged.superseded and finding.kind in OUTCOMES and (check or judged.files):
            # Saying it again does not make a run fresh again. A REVIEW has weighed the edits since, so it starts anew.
            origin = check.finished if check and finding.verdict is not Verdict.REVIEW else finding.origin
            moment, witnessed = self.of(thread, origin)
            entry.witnessed = witnessed and (check is None or self.of(thread, check.finished).witnessed)
            entry.footing = Footing(judged.scope, moment, origin, judged.files)
            if judged.weighed and origin != finding.origin:
                said = Footing(judged.scope, self.of(thread, finding.origin).moment, finding.origin, judged.files)
                entry.footing = entry.footing._replace(weighed=judged.weighed, said=said)
        return entry

    def of(self, thread: Thread, origin: Origin) -> Sighting:
        """When that was recorded. A fork's copy of a record gets the same answer, and so does a later process."""
        prefix = f"seen\n{thread.root}\n"
        if (known := self._by_root.get(thread.root)) is None:
            rows = self._store.fingerprints(prefix)
            known = self._by_root[thread.root] = {key[len(prefix) :]: Sighting(*row) for key, row in rows.items()}
        key = f"{origin.time!r} {origin.line}"
        if key not in known:
            # A record's time is cut off at the second or the millisecond, so it may lie just before the act.
            recorded = origin.time + (0.001 if origin.time % 1 else 1.0)
            if arrived := thread.arrival_of(origin):
                known[key] = self._unsaved[prefix + key] = Sighting(arrived, True)
            elif self._trees.scans[thread.root].oldest <= recorded <= thread.modified:
                known[key] = Sighting(recorded, False)
            else:
                # The agent's clock is off, or the tree is a later copy. No record is younger than its file, though.
                known[key] = self._unsaved[prefix + key] = Sighting(thread.modified, False)
        return known[key]

    def save(self) -> None:
        if self._unsaved:
            self._store.add_fingerprints(self._unsaved)
            self._unsaved = {}
