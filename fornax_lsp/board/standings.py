"""Works out how each finding stands, and keeps the totals. A change costs only the findings that it can affect."""

from __future__ import annotations

import heapq
import math
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from fornax_lsp.board.finding_index import Entries, Entry
from fornax_lsp.board.finding_state import DAY, Freshness, Shown, Standing, Touched
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import MOST_CHANGES, Footing, Present
from fornax_lsp.board.reproduced import reproduced
from fornax_lsp.board.run_index import Ran, Runs
from fornax_lsp.store import Result

CHANGES_OF_THE_OLD = 3  # So many are named on a finding of an earlier conversation.
ANY_FILE = ""


class Standings:
    def __init__(self, entries: Entries, present: Present) -> None:
        self._entries, self._present = entries, present
        self.dismissed: dict[str, bool] = {}
        self.results: dict[str, list[Result]] = {}
        self.runs: dict[str, Runs] = defaultdict(Runs)  # By the worktree.
        self.retired: dict[str, Thread] = {}  # The twins that a cached conversation has superseded.
        self.foremost: Sequence[Thread] = ()  # The conversations whose findings name every changed file.
        # Call `settle` before you read these.
        self.counts: Counter[str] = Counter()  # The standing findings of the last day, by code.
        self.pressing: dict[str, dict[Entry, Standing]] = defaultdict(dict)  # Those of them to act on, by code.
        self.alarms: dict[Entry, Standing] = {}  # Those with attention, of any age.
        self._counted: dict[Entry, Standing] = {}
        self._expiry: list[tuple[float, int, Entry]] = []
        self._unsettled: set[Entry] = set()
        # A stale finding stays so while any of the files that it names differs, so it watches only those.
        self._watching: dict[str, set[Entry]] = defaultdict(set)
        self._on_runs: set[Entry] = set()  # Those that a later run may supersede.
        self._moved_threads: set[Thread] = set()
        self._moved_files: set[str] = set()

    def of(self, entry: Entry) -> Standing:
        if entry.standing is None:
            entry.standing = self._work_out(entry)
        return entry.standing

    def current(self, entry: Entry) -> Standing | None:
        """How it stands, unless it is history or another fork's copy speaks for it."""
        twins = self._entries.twins[entry.judged.twin]
        # Whichever fork went on knows best, and a claim that any of them has superseded is history.
        if entry.judged.twin in self.retired or (
            len(twins) > 1
            and (
                any(twin.judged.superseded for twin in twins)
                or entry is not max(twins, key=lambda twin: (twin.finding.id in self.results, twin.thread.modified))
            )
        ):
            return None
        standing = self.of(entry)
        return standing if standing.stands else None

    def reconsider(self, entries: Iterable[Entry]) -> None:
        """These have come, gone or changed."""
        for entry in entries:
            for each in (entry, *self._entries.twins.get(entry.judged.twin, ())):
                each.standing = None
                self._unsettled.add(each)

    def files_changed(self, paths: Collection[str]) -> None:
        """With no paths, a turn has begun or ended, which decides whose changes count."""
        for path in (ANY_FILE, *paths):
            for entry in self._watching.pop(path, ()):
                entry.standing = None
                self._unsettled.add(entry)

    def add_runs(self, root: str, runs: Iterable[Ran]) -> None:
        if news := list(filter(self.runs[root].add, runs)):
            self._on_runs = {entry for entry in self._on_runs if entry.standing}
            new, ours = Runs(news), [entry for entry in self._on_runs if entry.thread.root == root]
            self.reconsider([entry for entry in ours if _is_answered(entry, self.of(entry), new)])

    def settle(self, seconds: float = math.inf) -> bool:
        """Say whether it got through them all in that time."""
        oldest, deadline = time.time() - DAY, time.monotonic() + seconds
        while self._expiry and self._expiry[0][0] < oldest:
            self._unsettled.add(heapq.heappop(self._expiry)[-1])
        while self._unsettled and time.monotonic() < deadline:
            self._settle_one(self._unsettled.pop(), oldest)
        return not self._unsettled

    def settle_alarms(self) -> None:
        """Every diagnostic needs these at once, and they are few."""
        for entry in [each for each in self._unsettled if self._may_alarm(each)]:
            self._unsettled.remove(entry)
            self._settle_one(entry, time.time() - DAY)

    def moved(self) -> Touched:
        """Where something stands differently than at the last call."""
        self.settle()
        moved = Touched(threads=frozenset(self._moved_threads), files=frozenset(self._moved_files))
        self._moved_threads, self._moved_files = set(), set()
        return moved

    def _may_alarm(self, entry: Entry) -> bool:
        return entry.judged.finding.attention or entry.judged.finding.id in self.results

    def _settle_one(self, entry: Entry, oldest: float) -> None:
        is_recent = entry.judged.finding.origin.time >= oldest
        matters = entry.is_open and (is_recent or self._may_alarm(entry)) and self._entries.holds(entry)
        now = self.current(entry) if matters else None
        if now and now.attention:
            self.alarms[entry] = now
        else:
            self.alarms.pop(entry, None)
        self._count(entry, now if is_recent else None)

    def _count(self, entry: Entry, now: Standing | None) -> None:
        before = self._counted.get(entry)
        if before == now:
            return
        self._moved_threads.add(entry.thread)
        if before:
            del self._counted[entry]
            self.counts[before.code] -= 1
            self.pressing[before.code].pop(entry, None)
            self._moved_files.update(before.marked_files())
        if now:
            self._counted[entry] = now
            self.counts[now.code] += 1
            if now.pressing or now.results:
                self._moved_files.update(now.marked_files())
            if now.pressing:
                self.pressing[now.code][entry] = now
            if not before:
                heapq.heappush(self._expiry, (now.finding.origin.time, id(entry), entry))

    def _work_out(self, entry: Entry) -> Standing:
        judged, footing, thread = entry.judged, entry.footing, entry.thread
        finding, is_foremost = judged.finding, thread in self.foremost
        dismissed = any(self.dismissed.get(twin.finding.id) for twin in self._entries.twins[judged.twin])
        standing = Standing(finding, finding, thread, Freshness.SUPERSEDED, (), dismissed, ())
        kept = self.results.get(finding.id, ())
        if not kept and (judged.superseded or _is_answered(entry, standing, self.runs[thread.root])):
            return standing
        most = MOST_CHANGES if is_foremost or kept else CHANGES_OF_THE_OLD
        changed = self._present.changed(footing, most) if footing and not judged.superseded else ()
        known, results = entry.witnessed or footing is None, []
        for result in kept:
            files = judged.files.union(culprit.path for culprit in result.culprits)
            since = self._present.changed(Footing(judged.scope, result.began, None, files))
            results.append(Shown(result, bool(since)))
            # After an undo, the recorded verdict may fit the tree again while the re-run's does not.
            if result.verdict and (changed or not since):
                finding, changed, known = reproduced(finding, result), since, True
        freshness = Freshness.STALE if changed else Freshness.CURRENT if known else Freshness.UNKNOWN
        standing = Standing(finding, judged.finding, thread, freshness, changed, dismissed, tuple(results))
        if footing or kept:
            for path in changed if changed and not (is_foremost or kept) else [ANY_FILE]:
                self._watching[path].add(entry)
        if judged.superseded or _is_answered(entry, standing, self.runs[thread.root]):
            return standing._replace(freshness=Freshness.SUPERSEDED, changed=())
        if finding.check:
            self._on_runs.add(entry)
        return standing


def _is_answered(entry: Entry, standing: Standing, runs: Runs) -> bool:
    """Whether another conversation in that worktree, or Fornax, has since answered the same question."""
    check, thread, failing = standing.finding.check, entry.thread, standing.failing
    if check is None or not thread.root:
        return False
    after = min(standing.finding.origin.time, thread.modified)
    for shown in standing.results:
        after = max(after, shown.result.began) if shown.result.verdict else after
    if runs.answer(check, after, thread, failing=failing):
        return True
    return bool(standing.changed) and not failing and runs.moved_on(check, entry.judged.scope, after, thread)
