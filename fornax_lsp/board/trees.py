"""The worktrees as they were last scanned. The store keeps when that was, for the next process to go on from."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from fornax_lsp.board import thread_cache
from fornax_lsp.board.finding_state import DAY
from fornax_lsp.board.fingerprints import Account, Fingerprints
from fornax_lsp.board.git_branch import Branch
from fornax_lsp.board.tree_scan import Scan, scan_tree
from fornax_lsp.store import Store


class Trees:
    def __init__(self, store: Store, fingerprints: Fingerprints) -> None:
        self._store, self._prints = store, fingerprints
        self.scans: dict[str, Scan] = {}  # Those of this process, by root.
        self._restored: dict[str, Scan] = {}

    def scanner(self, root: str) -> Callable[[], Scan]:
        """The slow part of a scan, for any thread to run. `take` takes its answer."""
        if root not in self._restored:
            moment, head = self._store.fingerprints(_key(root)).get(_key(root), (0.0, ""))
            self._restored[root] = Scan(root, moment, Branch(head=head))
            if moment // DAY != time.time() // DAY:  # Once a day, for a user who never starts the server too.
                self._store.prune()
                thread_cache.prune()
            self._prints.restore(root)
        return partial(scan_tree, self.scans.get(root, self._restored[root]), frozenset(self._prints.files))

    def take(self, scan: Scan) -> set[str]:
        """Fingerprint what the scan suspects, and name the files that did change."""
        last = self.scans.get(scan.root)
        if last and last.time > scan.time:
            return set()
        scanned = (last or self._restored[scan.root]).time
        changed = {
            path
            for path in scan.suspects
            if self._prints.look(path, account=Account(scan.earlier.get(path), scanned, unattended=last is None))
        }
        self.scans[scan.root] = scan
        self._prints.save({_key(scan.root): (scan.time, scan.branch.head)})
        return changed


def _key(root: str) -> str:
    return f"tree\n{root}\n"
