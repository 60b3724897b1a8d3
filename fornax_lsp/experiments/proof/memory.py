"""What earlier proofs settled, so that a later one repeats only what has been touched. It is disposable."""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from fornax_lsp.board.proofs import State
from fornax_lsp.experiments.lab import Lab, Setting
from fornax_lsp.experiments.proof.changes import Change, Changes, digest
from fornax_lsp.experiments.proof.probes import Reach, Test
from fornax_lsp.experiments.proof.selection import Selector, is_test_module
from fornax_lsp.experiments.reversals import Reversal
from fornax_lsp.state_paths import state_folder, state_path
from fornax_verifiers.paths import is_source

MOST_KEPT = 2000  # For one check of one tree.
_ANSWERS = TypeAdapter(dict[str, tuple[State, tuple[str, ...]]])


class Prints(NamedTuple):
    now: dict[str, str]  # Of each source file.
    rest: str  # Of all but the tests, as they were before the changes.


def take_prints(lab: Lab, reversals: Sequence[Reversal]) -> Prints:
    """Call it before the first run, so that they are of the files that are copied."""
    now = {}
    for path in filter(is_source, lab.files()):
        lab.control.check()
        with contextlib.suppress(OSError):
            now[path] = _print(lab.setting.tree.read(path))
    before = now | {reversal.path: _print(reversal.undone) for reversal in reversals}
    return Prints(now, digest(sorted(item for item in before.items() if item[1] and not is_test_module(item[0]))))


class Memory:
    """An answer holds for as long as these stay the same:

    - the change, the tests that reach it, and their files;
    - every other change that those tests reach, and what else is new in the files of them all;
    - the rest of the tree, as it was before the changes.
    """

    def __init__(self, setting: Setting, prints: Prints, changes: Changes, reach: Reach, selector: Selector):
        self._changes, self._reach, self._selector = changes, reach, selector
        self._name = f"{digest(setting.tree.root, setting.cwd, setting.command)}.json"
        self._prints, self._rest = prints
        self._remainders = {path: self._remainder(path) for path in changes.current}
        # Nothing tells which tests use a file that has no probe.
        self._unprobed = [self._prints.get(path) for path in changes.current if not self._has_probes(path)]
        self._answers: dict[str, tuple[State, tuple[str, ...]]] = {}
        with contextlib.suppress(OSError, ValidationError):
            self._answers = _ANSWERS.validate_json(Path(state_path("proofs", self._name)).read_bytes())

    def recall(self, change: Change) -> tuple[State, tuple[str, ...]] | None:
        return self._answers.get(self._key(change))

    def note(self, change: Change, state: State, tests: tuple[str, ...]) -> None:
        self._answers.pop(key := self._key(change), None)
        self._answers[key] = state, tests

    def save(self) -> None:
        with contextlib.suppress(OSError):
            with tempfile.NamedTemporaryFile(dir=state_folder("proofs"), delete=False) as file:
                file.write(_ANSWERS.dump_json(dict(list(self._answers.items())[-MOST_KEPT:])))
            os.replace(file.name, state_path("proofs", self._name))

    def _key(self, change: Change) -> str:
        tests = self._selector.pick(self._reach.tests[change.number])
        if tests is None:
            return digest(change.identity, change.line, sorted(self._prints.items()))
        near = [other for other in self._changes.all if self._may_meet(other, tests)]
        own = [self._selector.modules_of(test) for test in tests]
        # A test whose file is not known may stand in any, even beside the code.
        modules = {path for paths in own for path in paths} if all(own) else set(self._selector.modules)
        paths = {other.path for other in near} if all(own) else set(self._changes.current)
        paths |= {path for path in self._changes.current if all(other.path != path for other in self._changes.all)}
        twins = [other for other in self._changes.all if other.identity == change.identity]
        return digest(
            change.identity,
            twins.index(change),
            sorted((test.name, self._selector.modules_of(test)) for test in tests),
            [self._prints.get(path) for path in sorted(modules)],
            sorted(other.identity for other in near),
            [self._remainders[path] for path in sorted(paths)],
            self._unprobed,
            self._rest,
        )

    def _may_meet(self, other: Change, tests: frozenset[Test]) -> bool:
        reaching = self._reach.tests[other.number]
        if not reaching:
            return not other.in_function  # A constant of a compiled language has no probe.
        return self._selector.pick(reaching) is None or not reaching.isdisjoint(tests)

    def _has_probes(self, path: str) -> bool:
        return path in self._changes.sources or is_test_module(path)

    def _remainder(self, path: str) -> str:
        """The file's lines that belong to no change: its imports, constants and inline tests among them."""
        own = [change for change in self._changes.all if change.path == path]
        taken = {line for change in own for line in range(change.line, change.end_line + 1)}
        lines = enumerate((self._changes.current[path] or b"").split(b"\n"), 1)
        return digest([line.rstrip() for number, line in lines if number not in taken and line.strip()])


def _print(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()
