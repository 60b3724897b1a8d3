"""The board adds the present to the findings: freshness, dismissals, re-runs and experiments."""

from __future__ import annotations

import math
import time
from collections.abc import Container, Iterable, Iterator, KeysView
from contextlib import suppress
from itertools import chain, islice

from fornax_lsp.board.finding_index import Entries, Entry
from fornax_lsp.board.finding_state import DAY, Standing, Summary, Touched
from fornax_lsp.board.fingerprints import Fingerprints
from fornax_lsp.board.first_seen import Sightings
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import Footing, Present
from fornax_lsp.board.moved_claims import carry_over
from fornax_lsp.board.proof_index import Proofs
from fornax_lsp.board.proofs import PROOF_SLOT
from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.review import Review, tree_key
from fornax_lsp.board.reviewer import Reviewer
from fornax_lsp.board.run_index import Ran, Runs
from fornax_lsp.board.standings import Standings
from fornax_lsp.board.thread_facts import Judged, Recorded
from fornax_lsp.board.tree_scan import Scan
from fornax_lsp.board.trees import Trees
from fornax_lsp.store import Culprit, OwnRun, Result, Store
from fornax_verifiers.model.events import Origin
from fornax_watchers.discovery import Found
from fornax_watchers.transcripts import NotATranscript

__all__ = ["DAY", "Board", "OutOfTime", "Touched"]

# One file shows its newest findings, so a save costs the same however many there are.
RUNS_PER_FILE, RECEIPTS_PER_FILE, ALARMS_PER_FILE, CLAIMS_SEARCHED = 5, 10, 50, 300
LATEST, FOREMOST = 8, 2
RERUN_SLOT = "rerun"


class OutOfTime(Exception):
    """The deadline came before the transcript's end."""


class Board:
    """Use it from one thread. Paths of source files are real paths."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.started = time.time()
        self._threads: dict[str, Thread] = {}
        self._by_real_path: dict[str, Thread] = {}
        self._entries = Entries()
        self._prints = Fingerprints(store)
        self.trees = Trees(store, self._prints)
        self._present, self._sightings = Present(self._prints), Sightings(store, self.trees)
        self._standings = Standings(self._entries, self._present)
        self._reviews: dict[str, Review] = {}
        self.proofs = Proofs(self._present, self._standings.dismissed)
        self._has_store = False
        self.latest: list[Thread] = []  # The newest few conversations.
        self.unscanned: set[str] = set()  # The worktrees where something may have been written since the last scan.

    def read(self, found: Found, deadline: float = math.inf) -> Thread:
        """Read a transcript to its end, or recall it. Raises `NotATranscript`, `OSError` or `OutOfTime`."""
        known = self.thread(found.path)
        thread = known or Thread(found, self.started)
        if known or not thread.is_cached:
            for _ in chain([None], thread.read(found.modified, final=True)):
                if time.monotonic() > deadline:
                    raise OutOfTime
        if not known:
            thread.remember()
        self.absorb(thread)
        if thread.root in self.unscanned:
            self.scan(thread.root)
        return thread

    def absorb(self, thread: Thread) -> Touched:
        """Take in what the thread has read."""
        if not self._has_store:
            self.reload_store()
        if thread.root and thread.root not in self.trees.scans:
            self.scan(thread.root)
        is_known, news = thread.path in self._threads, thread.news()
        if news.reset and thread.judge:
            stored = self._standings.dismissed.keys() | self._standings.results.keys()
            standing = (each.finding for each in news.judged if not each.superseded)
            if carry_over(standing, thread.judge, self.store, stored):
                self.reload_store()
        self._threads[thread.path] = self._by_real_path[thread.real_path] = thread
        self._rank([*self.latest, thread])
        entries = self._entries.by_thread.setdefault(thread, {})
        gone = list(entries) if news.reset else news.removed.union(judged.finding.id for judged in news.judged)
        files = self._remove([entries[finding] for finding in gone if finding in entries])
        self._enter(thread, news.judged)
        files.update(*(judged.files for judged in news.judged))
        if news.reset and is_known:
            self._index_anew(thread)
        for twin in news.superseded_twins:
            self._standings.retired[twin] = thread
            self._standings.reconsider(self._entries.twins.get(twin, ()))
        self._present.add_edits(news.edits)
        self._present.set_work(thread, thread.work())
        # History has been scanned for, and its files are watched only if something is at stake in them.
        stakes = (path for judged in news.judged if judged.finding.attention or is_known for path in judged.files)
        changed = {path for path in {*news.editing, *stakes} if self._prints.look(path, watch=True)}
        self._files_changed(changed.union(edit.path for edit in news.edits))
        self._add_runs(thread, news.runs)
        if news.may_have_written and thread.root:
            self.unscanned.add(thread.root)
        findings = frozenset(judged.finding.id for judged in news.judged)
        files = files if thread in self.latest else set()  # Of history, `moved` names the few that matter.
        return Touched(findings, frozenset([thread]), frozenset(files | changed))

    def forget(self, path: str) -> None:
        if thread := self._threads.pop(path, None):
            self._by_real_path.pop(thread.real_path, None)
            self._remove(list(self._entries.by_thread[thread].values()))
            del self._entries.by_thread[thread]
            self._present.set_work(thread, None)
            self._rank(self._threads.values())
            self._index_anew(thread)

    def look(self, path: str, *, saved: bool = False, opened_as: str | None = None) -> bool:
        """Look at a file that the user opened or saved, or that changed on disk. Say whether that changed anything."""
        prints = self._prints
        changed = prints.look(path, saved=saved, watch=True) if opened_as is None else prints.open(path, opened_as)
        if changed:
            self._files_changed({path})
        return changed

    def scan(self, root: str) -> Touched:
        """Look at the whole worktree, and wait for that."""
        self.unscanned.discard(root)
        return self.take_scan(self.trees.scanner(root)())

    def take_scan(self, scan: Scan) -> Touched:
        self._reviews.pop(scan.root, None)
        if changed := self.trees.take(scan):
            self._files_changed(changed)
        return Touched(files=frozenset(changed))

    def reload_store(self) -> None:
        """Take in what other windows have dismissed or run."""
        self._has_store = True
        self._standings.dismissed |= self.store.decisions()
        for result in self.store.results():
            self._keep(result)
        self._add_own_runs()
        self._reviews.clear()
        self._standings.reconsider(entry for entries in self._entries.by_thread.values() for entry in entries.values())

    def dismiss(self, id: str) -> None:
        """A finding, or an item of a review."""
        self._decide(id, dismissed=True)

    def restore(self, id: str) -> None:
        self._decide(id, dismissed=False)

    def mark(self, finding: str) -> float:
        """Fingerprint the tree for something that is about to run on it. The answer is that result's `began`."""
        if root := next((root for root in self.trees.scans if tree_key(root) == finding), ""):
            self.scan(root)
        elif entry := self._find(finding):
            self.scan(entry.thread.root or entry.thread.resolve("."))
            for path in entry.judged.files:
                self.look(path)
        return time.time()

    def record(self, result: Result) -> None:
        for culprit in result.culprits:
            self.look(culprit.path)
        self._keep(result)
        self._standings.reconsider(filter(None, [self._entries.find(result.finding)]))
        self._reviews.clear()
        self.store.add_result(result)

    def record_run(self, run: OwnRun) -> None:
        """A check that Fornax ran on the tree as it is."""
        self._standings.add_runs(run.root, [Ran.of_own(run)])
        self._reviews.clear()
        self.store.add_run(run)

    def roots(self) -> list[str]:
        """The worktrees that have a conversation, the most recently active first."""
        return list(dict.fromkeys(thread.root for thread in self.threads() if thread.root))

    def runs(self, root: str) -> Runs:
        return self._standings.runs[root]

    def review(self, root: str) -> Review:
        """As of the worktree's last scan, and of every change to a file that was told since."""
        if not self._has_store:
            self.reload_store()
        if root not in self.trees.scans:
            self.scan(root)
        if root not in self._reviews:
            threads = [thread for thread in self._threads.values() if thread.root == root]
            doubted = [*self.alarms(), *(each for each in self.dismissed_findings() if each.finding.attention)]
            reviewer = Reviewer(
                self.trees.scans[root], threads, self.runs(root).standing(), self._present, self._sightings
            )
            self._reviews[root] = reviewer.review(
                [each for each in doubted if each.thread.root == root],
                self._standings.dismissed,
                (result for result in self._experiments(root) if result.slot != PROOF_SLOT),
                self.proofs.on_disk(root),
            )
            self._sightings.save()
        return self._reviews[root]

    def thread(self, path: str) -> Thread | None:
        return self._threads.get(path)

    def thread_at(self, real_path: str) -> Thread | None:
        return self._by_real_path.get(real_path)

    def threads(self) -> list[Thread]:
        return sorted(self._threads.values(), key=lambda thread: thread.modified, reverse=True)

    def standing(self, finding: str, thread: Thread | None = None) -> Standing | None:
        """Without `thread`, it is fit to be run again: a conversation known only from the cache is read for that."""
        if thread and finding not in self._entries.by_thread.get(thread, {}):
            self._take_withheld([thread])
        entry = self._entries.by_thread.get(thread, {}).get(finding) if thread else self._find_in_full(finding)
        return self._standings.of(entry) if entry else None

    def standings(self, thread: Thread | None = None) -> list[Standing]:
        self._take_withheld(threads := [thread] if thread else list(self._threads.values()))
        entries = [entry for each in threads for entry in self._entries.by_thread.get(each, {}).values()]
        return list(map(self._standings.of, sorted(entries, key=lambda e: (e.finding.origin, e.finding.span))))

    def siblings(self, finding: str) -> list[Standing]:
        """Every claim that rests on the same run, this one too."""
        entry = self._find_in_full(finding)
        if entry is None or (check := entry.finding.check) is None:
            return [self._standings.of(entry)] if entry else []
        others = self._entries.by_thread[entry.thread].values()
        return [self._standings.of(e) for e in others if e.finding.check and e.finding.check.key == check.key]

    def recent(self) -> Iterator[Standing]:
        """The standing findings of the last day, newest first, each once however often it was forked."""
        return self._current(self._entries.newest(time.time() - DAY))

    def alarms(self) -> list[Standing]:
        """The standing findings with attention, of any age, newest first."""
        self._standings.settle_alarms()
        return sorted(self._standings.alarms.values(), key=_recency, reverse=True)

    def dismissed_findings(self) -> list[Standing]:
        """Those that would stand if they were restored, newest first."""
        ids = {id for id, is_dismissed in self._standings.dismissed.items() if is_dismissed}
        found = (each[id] for each in self._entries.by_thread.values() for id in ids & each.keys())
        entries = {entry.judged.twin: entry for entry in found}
        standings = (self._standings.of(entry) for entry in entries.values() if entry.is_open)
        return sorted((each for each in standings if each._replace(dismissed=False).stands), key=_recency, reverse=True)

    def catch_up(self, seconds: float) -> bool:
        """Do some of the work that `moved` and `summary` would, and say whether that was all of it."""
        return self._standings.settle(seconds)

    def moved(self) -> Touched:
        """The conversations and files where a recent finding stands differently than at the last call."""
        return self._standings.moved()

    def resting_on(self, path: str) -> list[Standing]:
        """The recent findings that depend on this file, newest first."""
        entries = list(islice(self._entries.newest(time.time() - DAY, path), CLAIMS_SEARCHED))
        alarms = [e for e in entries if e.judged.finding.attention or e.judged.finding.id in self._standings.results]
        shown = {*alarms[:ALARMS_PER_FILE], *entries[:RECEIPTS_PER_FILE]}
        return list(self._current(entry for entry in entries if entry in shown))

    def stale_because(self, path: str) -> list[Standing]:
        """One recent finding for each run that this file has made stale, newest first.

        Claims that rest on no run have nothing to re-run, so the newest stands for them all, and only if it is alone.
        """
        runs: dict[object, Standing] = {}
        for entry in islice(self._entries.newest(time.time() - DAY), CLAIMS_SEARCHED):
            if entry.footing and path in self._standings.of(entry).changed and (now := self._standings.current(entry)):
                check = now.finding.check
                runs.setdefault(check and (entry.thread.root, check.cwd, check.command), now)
                if len(runs) - (None in runs) == RUNS_PER_FILE:
                    break
        return [standing for run, standing in runs.items() if run] or list(runs.values())

    def blamed(self) -> dict[str, list[tuple[Standing, Culprit]]]:
        """The hunks that experiments found guilty, by file, while their results and findings stand."""
        hunks: dict[str, list[tuple[Standing, Culprit]]] = {}
        for finding, results in self._standings.results.items():
            entry = self._entries.find(finding) if any(result.culprits for result in results) else None
            if entry and entry.finding.origin.time >= time.time() - DAY and (now := self._standings.of(entry)).stands:
                for result in (shown.result for shown in now.results if not shown.stale):
                    for culprit in result.culprits:
                        hunks.setdefault(culprit.path, []).append((now, culprit))
        return hunks

    def summary(self, muted: Container[str] = ()) -> Summary:
        """The codes that are `muted` are counted, but are never the worst."""
        self._standings.settle()
        pressing = {code: found for code in MARKS if (found := self._standings.pressing[code])}
        worst = next((max(found.values(), key=_recency) for code, found in pressing.items() if code not in muted), None)
        watched = sum(bool(thread.root) for thread in self._threads.values())
        return Summary(watched, +self._standings.counts, {code: len(found) for code, found in pressing.items()}, worst)

    def watched_files(self) -> KeysView[str]:
        """Every file with a fingerprint."""
        return self._prints.files.keys()

    def files_to_watch(self) -> list[str]:
        """Those of them that are the likeliest to change. The editor's events and scans tell of the others."""
        return self._prints.likeliest()

    def _experiments(self, root: str) -> Iterator[Result]:
        """The results that still speak for that worktree's files."""
        for finding, results in self._standings.results.items():
            if finding == tree_key(root):
                yield from (each for each in results if not self._present.changed(Footing(root, each.began), 1))
            elif (entry := self._entries.find(finding)) and entry.thread.root == root:
                shown = self._standings.of(entry).results
                yield from (each.result for each in shown if not each.stale and each.result.slot != RERUN_SLOT)

    def _enter(self, thread: Thread, judged: list[Judged]) -> None:
        entries = [self._sightings.enter(thread, each) for each in judged]
        for entry in entries:
            self._entries.put(entry)
        self._standings.reconsider(entries)
        self._sightings.save()

    def _remove(self, entries: list[Entry]) -> set[str]:
        """Names the files where they were shown."""
        for entry in entries:
            self._entries.remove(entry)
        self._standings.reconsider(entries)
        return {path for entry in entries for path in entry.judged.files}

    def _take_withheld(self, threads: Iterable[Thread]) -> None:
        for thread in threads:
            if thread in self._entries.by_thread and (withheld := thread.withheld()):
                self._enter(thread, withheld)

    def _find(self, finding: str) -> Entry | None:
        if entry := self._entries.find(finding):
            return entry
        self._take_withheld(self._threads.values())
        return self._entries.find(finding)

    def _find_in_full(self, finding: str) -> Entry | None:
        entry = self._find(finding)
        if entry is None or not entry.thread.is_cached:
            return entry
        with suppress(NotATranscript, OSError):
            for _ in entry.thread.read(entry.thread.modified):
                pass
            self.absorb(entry.thread)
        return self._entries.find(finding)

    def _current(self, entries: Iterable[Entry]) -> Iterator[Standing]:
        return filter(None, map(self._standings.current, entries))

    def _rank(self, threads: Iterable[Thread]) -> None:
        self.latest = sorted(set(threads), key=lambda thread: thread.modified, reverse=True)[:LATEST]
        self._standings.foremost = self.latest[:FOREMOST]

    def _add_runs(self, thread: Thread, runs: list[Recorded]) -> None:
        ended = ((each, each.check.finished) for each in runs)
        dated = (Ran((min(at.time, thread.modified), at), *each, thread) for each, at in ended)
        self._standings.add_runs(thread.root, dated)

    def _index_anew(self, gone: Thread) -> None:
        """What that conversation held no longer supersedes anything."""
        standings = self._standings
        self._reviews.clear()
        standings.retired = {twin: thread for twin, thread in standings.retired.items() if thread is not gone}
        standings.runs.pop(gone.root, None)
        for thread in self._threads.values():
            if thread.root == gone.root:
                standings.reconsider(self._entries.by_thread[thread].values())
                self._add_runs(thread, thread.runs)
        self._add_own_runs()

    def _add_own_runs(self) -> None:
        for run in self.store.runs():
            self._standings.add_runs(run.root, [Ran.of_own(run)])

    def _decide(self, id: str, *, dismissed: bool) -> None:
        entry = self._entries.find(id)
        for each in [twin.finding.id for twin in self._entries.twins[entry.judged.twin]] if entry else [id]:
            self._standings.dismissed[each] = dismissed
            (self.store.dismiss if dismissed else self.store.restore)(each)
        self._standings.reconsider(filter(None, [entry]))
        self._reviews.clear()

    def _keep(self, result: Result) -> None:
        """Reports and diffs can be large, so they stay in the store until a page needs them."""
        self.proofs.keep(result)
        slots = {kept.slot: kept for kept in self._standings.results.get(result.finding, ())}
        if result.slot not in slots or slots[result.slot].began <= result.began:
            slots[result.slot] = result._replace(report="", diffs=(), outcome=None)
        self._standings.results[result.finding] = sorted(slots.values(), key=lambda kept: kept.began)

    def _files_changed(self, paths: set[str]) -> None:
        self._reviews.clear()
        self._standings.files_changed(paths)
        self._prints.save()


def _recency(standing: Standing) -> tuple[Origin, tuple[int, int]]:
    return standing.finding.origin, standing.finding.span
