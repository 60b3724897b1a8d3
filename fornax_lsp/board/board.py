"""The board adds the present to the findings: freshness, dismissals, re-runs and experiments."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Container, Iterable, Iterator, KeysView
from itertools import islice
from typing import NamedTuple

from fornax_lsp.board.finding_index import Entries, Entry
from fornax_lsp.board.finding_state import Freshness, Shown, Standing, Summary
from fornax_lsp.board.fingerprints import Fingerprints
from fornax_lsp.board.first_seen import Sightings, scope_of
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import Footing, Present
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.reproduced import reproduced
from fornax_lsp.store import Culprit, Result, Store
from fornax_watchers.discovery import Found

DAY = 86400.0
# One file shows its newest findings, so a save costs the same however many there are.
RUNS_PER_FILE, RECEIPTS_PER_FILE, ALARMS_PER_FILE, CLAIMS_SEARCHED = 5, 10, 50, 300


class Touched(NamedTuple):
    """What may look different now."""

    findings: frozenset[str] = frozenset()
    threads: frozenset[Thread] = frozenset()
    files: frozenset[str] = frozenset()


class Board:
    """Use it from one thread. Paths of source files are real paths."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.started = time.time()
        self._threads: dict[str, Thread] = {}
        self._entries = Entries()
        self._prints = Fingerprints(store)
        self._present, self._sightings = Present(self._prints), Sightings(store, self._prints)
        self._dismissed: set[str] = set()
        self._results: dict[str, list[Result]] = {}
        self._epoch = 0  # Counts changes, so that a standing is worked out once for each.
        self._has_store = False

    def read(self, found: Found) -> Thread:
        """Read a transcript to its end. Raises `NotATranscript` or `OSError`."""
        thread = self.thread(found.path) or Thread(found, self.started)
        for _ in thread.read(found.modified, final=True):
            pass
        self.absorb(thread)
        return thread

    def absorb(self, thread: Thread) -> Touched:
        """Take in what the thread has read."""
        if not self._has_store:
            self.reload_store()
        is_new, self._threads[thread.path] = thread.path not in self._threads, thread
        entries, news = self._entries.by_thread.setdefault(thread, {}), thread.news()
        files = self._prints.look_within(thread.root) if thread.root and (is_new or news.is_witnessed) else set()
        gone = (set(entries) if news.reset else news.removed) - {judged.finding.id for judged in news.judged}
        if news.reset:
            self._entries.forget_runs(thread)
        for finding in gone & set(entries):
            files |= entries[finding].files
            self._entries.remove(thread, finding)
        for judged in news.judged:
            earlier = entries.get(judged.finding.id)
            entry = self._sightings.enter(thread, judged, earlier)
            self._entries.put(entry)
            files |= entry.files | (earlier.files if earlier else frozenset())
        for path in news.editing:
            self._prints.look(path)
        files |= {edit.path for edit in news.edits if edit.path in self._prints.files and self._prints.look(edit.path)}
        self._present.add_edits(news.edits)
        self._sightings.save()
        self._changed()
        return Touched(frozenset(judged.finding.id for judged in news.judged), frozenset([thread]), frozenset(files))

    def forget(self, path: str) -> None:
        if thread := self._threads.pop(path, None):
            for finding in list(self._entries.by_thread[thread]):
                self._entries.remove(thread, finding)
            del self._entries.by_thread[thread]
            self._entries.forget_runs(thread)
            self._changed()

    def look(self, path: str, *, saved: bool = False, opened_as: str | None = None) -> bool:
        """Look at a file that the user opened or saved, or that changed on disk. Say whether that changed anything."""
        changed = self._prints.look(path, saved=saved) if opened_as is None else self._prints.open(path, opened_as)
        if changed:
            self._changed()
        return changed

    def reload_store(self) -> None:
        """Take in what other windows have dismissed or run."""
        self._has_store = True
        self._dismissed |= self.store.dismissals()
        for result in self.store.results():
            self._keep(result)
        self._changed()

    def dismiss(self, finding: str) -> None:
        entry = self._entries.find(finding)
        for twin in self._entries.twins[entry.twin] if entry else ():
            self._dismissed.add(twin.finding.id)
            self.store.dismiss(twin.finding.id)
        self._changed()

    def mark(self, finding: str) -> float:
        """Fingerprint the tree for something that is about to run on it. The answer is that result's `began`."""
        if entry := self._entries.find(finding):
            self._prints.look_within(entry.thread.root or entry.thread.resolve("."))
            for path in entry.files:
                self._prints.look(path)
            self._changed()
        return time.time()

    def record(self, result: Result) -> None:
        for culprit in result.culprits:
            self._prints.look(culprit.path)
        self._keep(result)
        self._changed()
        self.store.add_result(result)

    def thread(self, path: str) -> Thread | None:
        return self._threads.get(path)

    def thread_at(self, real_path: str) -> Thread | None:
        return next((thread for thread in self._threads.values() if thread.real_path == real_path), None)

    def threads(self) -> list[Thread]:
        return sorted(self._threads.values(), key=lambda thread: thread.modified, reverse=True)

    def standing(self, finding: str, thread: Thread | None = None) -> Standing | None:
        entry = self._entries.by_thread.get(thread, {}).get(finding) if thread else self._entries.find(finding)
        return self._standing(entry) if entry else None

    def standings(self, thread: Thread | None = None) -> list[Standing]:
        threads = [thread] if thread else self._threads.values()
        entries = [entry for each in threads for entry in self._entries.by_thread.get(each, {}).values()]
        return [self._standing(entry) for entry in sorted(entries, key=lambda e: (e.finding.origin, e.finding.span))]

    def siblings(self, finding: str) -> list[Standing]:
        """Every claim that rests on the same run, this one too."""
        entry = self._entries.find(finding)
        if entry is None or (check := entry.finding.check) is None:
            return [self._standing(entry)] if entry else []
        others = self._entries.by_thread[entry.thread].values()
        return [self._standing(e) for e in others if e.finding.check and e.finding.check.key == check.key]

    def recent(self) -> Iterator[Standing]:
        """The standing findings of the last day, newest first, each once however often it was forked."""
        return self._standing_of(self._entries.newest(time.time() - DAY))

    def resting_on(self, path: str) -> list[Standing]:
        """The recent findings that depend on this file, newest first."""
        entries = list(islice(self._entries.newest(time.time() - DAY, path), CLAIMS_SEARCHED))
        alarms = [e for e in entries if e.finding.attention or e.finding.id in self._results]
        shown = {*alarms[:ALARMS_PER_FILE], *entries[:RECEIPTS_PER_FILE]}
        return list(self._standing_of(entry for entry in entries if entry in shown))

    def stale_because(self, path: str) -> list[Standing]:
        """One recent finding for each run that this file has made stale, newest first.

        Claims that rest on no run have nothing to re-run, so the newest stands for them all, and only if it is alone.
        """
        runs: dict[object, Standing] = {}
        for entry in islice(self._entries.newest(time.time() - DAY), CLAIMS_SEARCHED):
            if entry.footing is None:
                continue
            finding, check = entry.finding, entry.finding.check
            run = (entry.thread.root, check.cwd, check.command) if check else None
            if run not in runs and (finding.id in self._results or self._present.differs(entry.footing, path)):
                runs.update((run, standing) for standing in self._standing_of([entry]) if path in standing.changed)
            if len(runs) - (None in runs) == RUNS_PER_FILE:
                break
        return [standing for run, standing in runs.items() if run] or list(runs.values())

    def blamed(self) -> dict[str, list[tuple[Standing, Culprit]]]:
        """The hunks that experiments found guilty, by file, while their results and findings stand."""
        hunks: dict[str, list[tuple[Standing, Culprit]]] = {}
        for finding, results in self._results.items():
            entry = self._entries.find(finding) if any(result.culprits for result in results) else None
            if entry and entry.finding.origin.time >= time.time() - DAY and (standing := self._standing(entry)).stands:
                for result in (shown.result for shown in standing.results if not shown.stale):
                    for culprit in result.culprits:
                        hunks.setdefault(culprit.path, []).append((standing, culprit))
        return hunks

    def summary(self, muted: Container[str] = ()) -> Summary:
        """The codes that are `muted` are counted, but are never the worst."""
        standings = list(self.recent())
        order = list(MARKS)
        worst = min(
            (each for each in standings if each.pressing and each.code not in muted),
            key=lambda s: order.index(s.code),
            default=None,
        )
        watched = sum(bool(thread.root) for thread in self._threads.values())
        return Summary(watched, Counter(standing.code for standing in standings), worst)

    def watched_files(self) -> KeysView[str]:
        return self._prints.files.keys()

    def _standing_of(self, entries: Iterable[Entry]) -> Iterator[Standing]:
        for entry in entries:
            twins = self._entries.twins[entry.twin]
            # Whichever fork went on knows best, and a claim that any of them has superseded is history.
            if len(twins) > 1 and (
                any(twin.judged.superseded for twin in twins)
                or entry is not max(twins, key=lambda t: (t.finding.id in self._results, t.thread.modified))
            ):
                continue
            if (standing := self._standing(entry)).stands:
                yield standing

    def _standing(self, entry: Entry) -> Standing:
        if entry.cached is None or entry.cached[0] != self._epoch:
            entry.cached = self._epoch, self._work_out(entry)
        return entry.cached[1]

    def _work_out(self, entry: Entry) -> Standing:
        finding, superseded = entry.finding, entry.judged.superseded
        changed = self._present.changed(entry.footing) if entry.footing and not superseded else ()
        known, results = entry.witnessed or entry.footing is None, []
        for result in self._results.get(finding.id, ()):
            files = entry.files.union(culprit.path for culprit in result.culprits)
            since = self._present.changed(Footing(files, scope_of(entry), result.began, result.began, None))
            results.append(Shown(result, bool(since)))
            # After an undo, the recorded verdict may fit the tree again while the re-run's does not.
            if result.verdict and (changed or not since):
                finding, changed, known = reproduced(finding, result), since, True
        if superseded or (finding is entry.finding and self._entries.is_overtaken(entry, stale=bool(changed))):
            freshness, changed = Freshness.SUPERSEDED, ()
        else:
            freshness = Freshness.STALE if changed else Freshness.CURRENT if known else Freshness.UNKNOWN
        dismissed = any(twin.finding.id in self._dismissed for twin in self._entries.twins[entry.twin])
        closing = entry.judged.closing
        return Standing(finding, entry.finding, entry.thread, freshness, changed, dismissed, closing, tuple(results))

    def _keep(self, result: Result) -> None:
        """Reports and diffs can be large, so they stay in the store until a page needs them."""
        slots = {kept.slot: kept for kept in self._results.get(result.finding, ())}
        if result.slot not in slots or slots[result.slot].began <= result.began:
            slots[result.slot] = result._replace(report="", diffs=(), outcome=None)
        self._results[result.finding] = sorted(slots.values(), key=lambda kept: kept.began)

    def _changed(self) -> None:
        self._epoch += 1
        self._present.work = [work for thread in self._threads.values() if (work := thread.work())]
        self._prints.save()
