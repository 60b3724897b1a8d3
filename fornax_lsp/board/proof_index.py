"""The latest proof of each worktree, and how much of it still speaks for today's files."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fornax_lsp.board.finding_state import DAY
from fornax_lsp.board.freshness import Footing, Present
from fornax_lsp.board.proofs import PROOF_SLOT, ProvenChange, State, changes_of, is_settled
from fornax_lsp.board.review import item_id
from fornax_lsp.store import Result
from fornax_verifiers.paths import is_test, relative
from fornax_watchers.decoding import decode_text


class Proof(NamedTuple):
    root: str
    finding: str  # The key of its result.
    began: float
    changes: tuple[ProvenChange, ...]


class StandingChange(NamedTuple):
    change: ProvenChange  # At its present lines.
    stale: bool
    proof: Proof
    id: str  # By which it is dismissed. It lasts as long as the change's lines do.
    dismissed: bool

    @property
    def is_gap(self) -> bool:
        return self.change.state is State.UNTESTED and not self.stale


class Proofs:
    def __init__(self, present: Present, dismissed: Mapping[str, bool]) -> None:
        self._present, self._dismissed = present, dismissed
        self._kept: dict[str, Proof] = {}
        self._under_way: dict[str, Proof] = {}

    def keep(self, result: Result) -> None:
        """A proof that settled nothing leaves the last one standing."""
        changes = changes_of(result.outcome) if result.slot == PROOF_SLOT else []
        if result.outcome and is_settled(changes):
            proof = Proof(result.outcome["root"], result.finding, result.began, tuple(changes))
            self._kept[proof.root] = max(proof, self._kept.get(proof.root, proof), key=lambda each: each.began)

    def show_under_way(self, proof: Proof) -> None:
        self._under_way[proof.root] = proof

    def end(self, root: str, finding: str) -> bool:
        """Says whether that proof was being shown."""
        is_shown = root in self._under_way and self._under_way[root].finding == finding
        if is_shown:
            del self._under_way[root]
        return is_shown

    def latest(self) -> list[Proof]:
        """Those of the last day, which source files show."""
        return [proof for proof in (self._kept | self._under_way).values() if proof.began >= time.time() - DAY]

    def files(self) -> set[str]:
        return {os.path.join(proof.root, change.path) for proof in self.latest() for change in proof.changes}

    def in_file(self, path: str, lines: Sequence[str]) -> Iterator[StandingChange]:
        """`lines` are the file as it is shown. A change whose own lines have been edited is left out."""
        for proof in self.latest():
            yield from self._standing(proof, relative(path, proof.root), lines)

    def on_disk(self, root: str) -> list[StandingChange]:
        """Of the last proof that has ended."""
        if (proof := self._kept.get(root)) is None:
            return []
        names = dict.fromkeys(change.path for change in proof.changes)
        return [each for name in names for each in self._standing(proof, name, _lines(os.path.join(root, name)))]

    def _standing(self, proof: Proof, name: str, lines: Sequence[str]) -> Iterator[StandingChange]:
        found = [now for change in proof.changes if change.path == name and (now := change.found_in(lines))]
        changed = self._present.changed(Footing(proof.root, proof.began, waits=False)) if found else ()
        # Any edit may free a change from its tests, but only a new test closes a gap. Rust keeps tests in any file.
        has_new_tests = any(is_test(relative(path, proof.root)) or path.endswith(".rs") for path in changed)
        for change in found:
            stale = bool(changed) if change.state is State.TESTED else has_new_tests
            id = item_id(proof.root, name, change.checksums)
            yield StandingChange(change, stale, proof, id, self._dismissed.get(id, False))


def _lines(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return decode_text(file.read()).split("\n")
    except OSError:
        return []
