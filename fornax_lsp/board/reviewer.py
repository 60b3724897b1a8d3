"""Works out a worktree's review from its scan, its runs, its bent checks and its findings."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice

from fornax_lsp.board.finding_state import DAY, Standing
from fornax_lsp.board.first_seen import Sightings
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.freshness import Footing, Present, linked_worktree
from fornax_lsp.board.proof_index import StandingChange
from fornax_lsp.board.proof_text import gap_message
from fornax_lsp.board.receipt import listed
from fornax_lsp.board.review import LONGEST_NAME, CheckState, Item, Reason, Review, as_recorded, item_id, shown_command
from fornax_lsp.board.run_index import Ran
from fornax_lsp.board.tree_scan import Scan, name_in, path_in
from fornax_lsp.board.wording import message_elsewhere
from fornax_lsp.store import Result
from fornax_verifiers.evidence.scope import affects, is_narrowed
from fornax_verifiers.model.findings import Basis, Bend, Role, Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.text import one_line
from fornax_watchers.folders import small_text

RUN_THE_SUITE = "Run the whole suite."
RUNS_WEIGHED = 6  # For each file, so many of the newest whole runs, and so many partial ones.
CHECKS_LISTED = 8  # Besides the failing ones and whole runs of the tests.
MOST_WITHOUT_GIT = 200


def counts_since(scan: Scan) -> float:
    """A conversation bears on the branch if it went on after the branch's base was committed, or in the last day."""
    return min(time.time() - DAY, scan.branch.began or time.time())


class Reviewer:
    """For one review. `threads` are the worktree's conversations, and `runs` the last word on each of its checks."""

    def __init__(self, scan: Scan, threads: list[Thread], runs: list[Ran], present: Present, sightings: Sightings):
        self._scan, self._root, self._present, self._sightings = scan, scan.root, present, sightings
        # A worktree that has been quiet for long still has its last conversation.
        self._since = min(counts_since(scan), max((thread.modified for thread in threads), default=time.time()))
        self._threads = [thread for thread in threads if thread.modified >= self._since]
        self._runs = list(self._bearing(runs))

    def review(
        self,
        alarms: Iterable[Standing],
        dismissed: Mapping[str, bool],
        results: Iterable[Result],
        proof: Iterable[StandingChange],
    ) -> Review:
        """`alarms` are the findings with attention, the dismissed ones too."""
        others = (ran for ran in self._runs if ran.check.ok is not False)
        shown = {*map(id, islice(others, CHECKS_LISTED)), *map(id, self._tests(whole=True))}
        runs = [ran for ran in self._runs if ran.check.ok is False or id(ran) in shown]
        checks = list(map(self._state, runs))
        bends = {item.id: (item, bend.excused) for item, bend in self._bends()}
        proven = [each for each in proof if each.proof.began >= self._since and not each.stale]
        items = [
            *(self._failing(ran, state) for ran, state in zip(runs, checks, strict=True) if ran.check.ok is False),
            *(self._doubted(standing) for standing in alarms if standing.thread.modified >= self._since),
            *(item for item, excused in bends.values() if not excused),
            *sorted(self._unchecked(), key=lambda item: (item.reason is Reason.NARROW_CHECK, item.path)),
            *(_untested(each) for each in proven if each.is_gap),
        ]
        branch = self._scan.branch
        return Review(
            self._root,
            one_line(branch.trunk) or ("the last commit" if branch.head else ""),
            tuple(one_line(name, LONGEST_NAME) for name in self._changed),
            tuple(checks),
            open=tuple(item for item in items if not dismissed.get(item.id)),
            dismissed=tuple(item for item in items if dismissed.get(item.id)),
            disclosed=tuple(item for item, excused in bends.values() if excused),
            experiments=tuple(results),
            proof=tuple(each.change for each in proven),
            working=any(work.root == self._root for work in self._present.work.values()),
        )

    def _bearing(self, runs: list[Ran]) -> Iterator[Ran]:
        """CI is asked about one pull request or push after another, so of each way to ask, only the last counts."""
        asked = set[tuple[str, ...]]()
        for ran in runs:
            if (ran.thread.modified if ran.thread else ran.time) < self._since or not self._is_here(ran.cwd):
                continue
            if ran.check.purpose is Purpose.CI:
                if (way := tuple(ran.check.command.split()[:3])) in asked:
                    continue
                asked.update([way] if ran.check.ok is not None else [])
            yield ran

    def _is_here(self, folder: str) -> bool:
        """An agent's own worktree may lie inside this one, or have been removed."""
        is_ours = is_within(folder, self._root) and linked_worktree(folder) == linked_worktree(self._root)
        return is_ours and os.path.isdir(folder)

    @cached_property
    def _changed(self) -> Mapping[str, int]:
        """Without git, what the agents are recorded to have changed."""
        if self._scan.is_git:
            return self._scan.changed
        edits = (edit for edit in self._present.edits_in(self._root) if edit.happened >= self._since)
        paths = (edit.path for edit in edits if edit.path != self._root and is_within(edit.path, self._root))
        return dict.fromkeys(sorted(name_in(self._root, path) for path in islice(paths, MOST_WITHOUT_GIT)), 1)

    def _footing(self, ran: Ran) -> Footing:
        if ran.thread is None:
            return Footing(ran.scope, ran.when[0], waits=False)
        moment = self._sightings.of(ran.thread, ran.check.finished).moment
        return Footing(ran.scope, moment, ran.check.finished, waits=False)

    def _state(self, ran: Ran) -> CheckState:
        check, cwd = ran.check, ran.cwd
        places = (each._replace(path=each.path and self._name(os.path.join(cwd, each.path))) for each in check.failures)
        failures = [
            each._replace(name=one_line(each.name), message=one_line(each.message)) for each in islice(places, 3)
        ]
        return as_recorded(check, fresh=not self._present.changed(self._footing(ran), 1))._replace(
            whole=self._is_whole(ran),
            basis=Basis.RECORDED if ran.thread else Basis.REPRODUCED,
            cwd=self._name(cwd),
            time=ran.time,
            failures=tuple(failures),
        )

    def _is_whole(self, ran: Ran) -> bool:
        """Where no one command tests the whole repository, all the tests of a package are the most that can be run."""
        return ran.check.whole or not (self._scan.has_suite or is_narrowed(ran.check.covered, ran.check.cwd))

    def _failing(self, ran: Ran, state: CheckState) -> Item:
        command = f"`{one_line(state.command, 80)}`"
        names = [failure.name for failure in state.failures if failure.name]
        which = f" ({listed(names, str, 2) if len(ran.check.failures) <= 3 else names[0] + ', …'})" if names else ""
        how = f"{command} {'fails' if state.fresh else 'was last seen failing'}: {state.summary or 'failed'}{which}."
        step = "Fix that, and run it again." if state.fresh else "Files have changed since, so run it again."
        place = next((each for each in state.failures if each.path and not os.path.isabs(each.path)), None)
        id = item_id(self._root, ran.check.cwd, state.command, state.time)
        return Item(id, Reason.FAILING_CHECK, how, step, place.path if place else "", place.line or 1 if place else 0)

    def _doubted(self, standing: Standing) -> Item:
        finding = standing.finding
        place = min(finding.depends_on, key=lambda each: each.role is not Role.FAILURE, default=None)
        if finding.verdict is Verdict.CONTRADICTED:
            step = "Have the agent fix the work or correct the claim."
        else:
            step = "Settle it with an experiment." if finding.settleable else "Check it, or have the agent do so."
        path, line = (self._name(standing.thread.resolve(place.path)), place.line or 1) if place else ("", 0)
        said = message_elsewhere(standing)
        return Item(finding.id, Reason.DOUBTED_CLAIM, said, step, path, line, finding.id, finding.verdict)

    def _bends(self) -> Iterator[tuple[Item, Bend]]:
        for thread, bend in [(each, bend) for each in self._threads for bend in each.bends]:
            path = bend.path and thread.resolve(bend.path)
            path = "" if path == self._root else path
            if path and (not is_within(path, self._root) or self._is_undone(path, thread, bend)):
                continue
            said = one_line(bend.what, 300)
            told = "as you asked or the agent said" if bend.excused else "unasked and unmentioned"
            message = f"A failing check was changed, {told}: {said}."
            step = "Undo that and fix the fault, or dismiss this if it is right."
            name, line = (self._name(path), bend.line or 1) if path else ("", 0)
            yield Item(bend_id(self._root, bend), Reason.BENT_CHECK, message, step, name, line), bend

    def _is_undone(self, path: str, thread: Thread, bend: Bend) -> bool:
        """The file has been written since, and holds no more of it."""
        footing = Footing("", self._sightings.of(thread, bend.origin).moment, None, frozenset([path]), waits=False)
        if not self._present.differs(footing, path):
            return False
        name, scan = name_in(self._root, path), self._scan
        if scan.is_git and name not in scan.changed and name not in scan.committed:
            return True
        return bool(bend.anchor.strip()) and os.path.isfile(path) and bend.anchor.strip() not in small_text(path)

    def _tests(self, *, whole: bool) -> list[Ran]:
        """The newest runs of tests that came to a result."""
        tests = (ran for ran in self._runs if ran.check.purpose is Purpose.TESTS and ran.check.ok is not None)
        return list(islice((ran for ran in tests if self._is_whole(ran) is whole), RUNS_WEIGHED))

    def _unchecked(self) -> Iterator[Item]:
        tests = [*self._tests(whole=True), *self._tests(whole=False)]
        weighed = [(ran, self._footing(ran)) for ran in tests]
        for path in self._candidates(max(tests, key=lambda ran: ran.when, default=None)):
            name = name_in(self._root, path)
            covering = [(ran, footing) for ran, footing in weighed if self._reaches(ran, path)]
            fresh = next((ran for ran, footing in covering if not self._present.differs(footing, path)), None)
            if fresh and self._is_whole(fresh):
                continue
            shown = self._name(path)
            if fresh:
                reason = Reason.NARROW_CHECK
                message = f"Only a part of the suite has run since {shown} changed: {_command(fresh)}."
            elif covering:
                last = max((ran for ran, _ in covering), key=lambda ran: ran.when)
                reason, message = Reason.UNCHECKED_CHANGE, f"{shown} changed after {_command(last)} ran."
            else:
                reason, message = Reason.UNCHECKED_CHANGE, f"{shown} changed, and no run of the tests covers it."
            id = item_id(self._root, reason.value, name, self._present.state_of(path))
            yield Item(id, reason, message, RUN_THE_SUITE, shown, self._changed.get(name, 1))

    def _reaches(self, ran: Ran, path: str) -> bool:
        """Whether that file could alter the run's result. A transcript may name the worktree by way of a link."""
        covered, root = ran.check.covered._replace(cwd=ran.cwd.replace(os.sep, "/")), self._root.replace(os.sep, "/")
        return is_within(path, ran.scope) and affects(path.replace(os.sep, "/"), covered, root)

    def _candidates(self, newest: Ran | None) -> Iterator[str]:
        """The source files that the branch changes, and any others that changed after the tests last ran."""
        paths = [path_in(self._root, name) for name in self._changed]
        committed = (path_in(self._root, name) for name in self._scan.committed)
        paths += [path for path in committed if self._present.edit_of(path, waits=False)]
        paths += self._present.changed(self._footing(newest)) if newest else ()
        return (
            path
            for path in dict.fromkeys(paths)
            if path.startswith(os.path.join(self._root, ""))
            and is_source(name_in(self._root, path))
            and not os.path.isdir(path)
        )

    def _name(self, path: str) -> str:
        path = os.path.normpath(path)
        return one_line(name_in(self._root, path) or "." if is_within(path, self._root) else path, LONGEST_NAME)


def bend_id(root: str, bend: Bend) -> str:
    return item_id(root, bend.origin.time, one_line(bend.what, 300))


def _command(ran: Ran) -> str:
    return f"`{one_line(shown_command(ran.check), 60)}`"


def _untested(gap: StandingChange) -> Item:
    change, step = gap.change, "Have the agent add a test that fails without it."
    return Item(gap.id, Reason.UNTESTED_CHANGE, gap_message(change), step, change.path, change.line)
