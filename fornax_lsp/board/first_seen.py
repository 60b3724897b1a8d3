"""When each claim was first seen, and on which files: the footing from which it goes stale."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from fornax_lsp.board.finding_index import Entry, twin_key
from fornax_lsp.board.fingerprints import Fingerprints
from fornax_lsp.board.followed_transcript import Judged, Thread
from fornax_lsp.board.freshness import Footing
from fornax_lsp.store import Store
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Verdict

OUTCOMES = (Kind.TESTS, Kind.CHECK, Kind.CAUSE)  # An edit can undo these. It cannot undo "I pushed" or "I ran it".
RUNS_KEPT = 1000


class Sighting(NamedTuple):
    ran: float
    said: float
    witnessed: bool  # We were watching when the run ended. Otherwise first sight proves nothing.


class Sightings:
    def __init__(self, store: Store, fingerprints: Fingerprints) -> None:
        self._store, self._prints = store, fingerprints
        self._by_run: dict[object, Sighting] = {}
        self._unsaved: dict[str, Sighting] = {}

    def enter(self, thread: Thread, judged: Judged, earlier: Entry | None) -> Entry:
        """`earlier` is the same finding before it was judged again."""
        finding = judged.finding
        entry = Entry(thread, judged, twin_key(thread, finding))
        if not thread.root:  # Its files are not here, so nothing can be known of them.
            entry.footing = Footing(frozenset(), "", 0.0, 0.0, finding.origin)
            return entry
        entry.files = frozenset(thread.resolve(dependency.path) for dependency in finding.depends_on)
        if judged.superseded or not (finding.kind in OUTCOMES and (finding.check or entry.files)):
            return entry
        for path in entry.files - self._prints.files.keys():
            self._prints.look(path)
        ran, said, entry.witnessed = self._sighting(entry, earlier)
        entry.footing = Footing(entry.files, scope_of(entry), ran, said, finding.origin)
        return entry

    def save(self) -> None:
        if self._unsaved:
            self._store.add_fingerprints(self._unsaved)
            self._unsaved = {}

    def _sighting(self, entry: Entry, earlier: Entry | None) -> Sighting:
        finding, witnessed, now = entry.finding, entry.judged.witnessed, time.time()
        key = f"claim\n{entry.twin}"
        stored = self._store.fingerprints(key).get(key)
        if earlier and earlier.footing and earlier.finding.origin == finding.origin:
            sighting = Sighting(earlier.footing.ran, earlier.footing.said, earlier.witnessed)
        else:
            sighting = Sighting(*stored) if stored else Sighting(witnessed or now, now, witnessed is not None)
        # Saying it again does not make a run fresh again. A REVIEW has weighed the edits since, so it starts anew.
        if finding.check and finding.verdict is not Verdict.REVIEW:
            run = (entry.thread.path, finding.check.key, finding.check.finished)
            sighting = self._by_run.setdefault(run, sighting)
            if len(self._by_run) > RUNS_KEPT:
                del self._by_run[next(iter(self._by_run))]
        if not stored:
            self._unsaved[key] = sighting
        return sighting


def scope_of(entry: Entry) -> str:
    """The folder whose source files can alter the result, and never more than the finding's own worktree."""
    if entry.finding.check is None:
        return ""
    scope, root = entry.thread.resolve(entry.finding.check.scope or "."), entry.thread.root
    return root if root.startswith(os.path.join(scope, "")) else scope
