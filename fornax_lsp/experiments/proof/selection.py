"""Narrows the check to some of its tests, and stops it at the first failure, without rewriting its command.

Other test files are emptied or left out of the copy, which works behind `make` and `npm test` too. A runner that
ignores the rest merely runs more tests.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from fornax_lsp.experiments.lab import RunOptions
from fornax_lsp.experiments.proof.grammars import Language, language_of
from fornax_lsp.experiments.proof.probes import Test
from fornax_lsp.experiments.staging import Files
from fornax_verifiers.model.report import Failure
from fornax_verifiers.paths import ends_with
from fornax_verifiers.shell.script import read_script

MOST_NAMES = 300  # More would not fit a command line everywhere.
_TEST_MODULE = re.compile(
    r"(?:^|/)(?:test_[^/]*|tests|[^/]*_test)\.py$|[._-](?:test|spec)\.[cm]?[jt]sx?$|_test\.go$|(?:^|/)tests/[^/]*\.rs$"
)

Tests = frozenset[Test] | None  # None for all of them.


class Selection(NamedTuple):
    files: Files
    options: RunOptions


def is_test_module(path: str) -> bool:
    """A file that holds tests, and not helpers or data for them."""
    return bool(_TEST_MODULE.search(path))


class Selector:
    def __init__(self, command: str, files: Iterable[str]) -> None:
        self.modules = list(filter(is_test_module, files))
        calls = read_script(command, "") or []
        self._named = {posixpath.basename(word).partition("::")[0] for call in calls for word in call.words}
        # Words that are put after the command reach a runner only if that is called last, and by its own name.
        self._last = calls[-1].words if calls and command.rstrip().endswith(calls[-1].step.source) else []
        self._found: dict[str, list[str]] = {}

    def modules_of(self, test: Test) -> list[str]:
        if test.file not in self._found:
            spelled = test.file
            fitting = (path for path in self.modules if ends_with(spelled, path) or ends_with(path, spelled))
            self._found[spelled] = list(fitting) if spelled else []
        return self._found[test.file]

    def pick(self, tests: frozenset[Test]) -> Tests:
        """None if one of them cannot be told from the rest, as when code runs while the tests are being collected."""
        return tests if tests and all(test.name or self.modules_of(test) for test in tests) else None

    def select(self, tests: Tests, *, stop: bool) -> Selection:
        names = sorted({test.name for test in tests or ()})
        names = names if all(names) and len(names) <= MOST_NAMES else []
        runners = {test.runner for test in tests or ()}
        variables = {"PYTEST_ADDOPTS": ["-x"] * stop, "GOFLAGS": ["-failfast"] * stop}
        arguments: list[str] = []
        functions = sorted({name.rpartition("::")[2] for name in names})
        if runners == {"pytest"} and functions and all(re.fullmatch(r"[\w.]+", name) for name in functions):
            variables["PYTEST_ADDOPTS"].append(f"-k '{' or '.join(functions)}'")
        elif runners == {"go"} and names:
            variables["GOFLAGS"].append(f"-run=^({'|'.join(names)})$")
        if self._calls("unittest"):
            arguments = ["-f"] * stop + [
                word for name in names if "-k" not in self._last for word in ("-k", f"*{name}")
            ]
        elif self._calls("vitest") and stop and not any(word.startswith("--bail") for word in self._last):
            arguments = ["--bail=1"]
        elif self._last[:2] == ["cargo", "test"] and runners == {"cargo"} and names:
            arguments = ["--"] * ("--" not in self._last) + names
        flags = tuple((name, " ".join(words)) for name, words in variables.items() if words)
        return Selection(self._without_others(tests or ()), RunOptions(tuple(arguments), flags))

    def among(self, tests: Tests, failures: Collection[Failure]) -> Tests:
        """Those of the tests that these failures seem to be, or all of them."""
        if tests is None:
            parts = [failure.name.partition("[")[0].partition(".py::") for failure in failures]
            by_pytest = frozenset(Test("pytest", f"{file}.py", name) for file, _, name in parts if name)
            return self.pick(by_pytest)
        return frozenset(test for test in tests if any(self._is(test, failure) for failure in failures)) or tests

    def _is(self, test: Test, failure: Failure) -> bool:
        if test.name:
            return bool(re.search(rf"(?<!\w){re.escape(test.name)}(?!\w)", failure.name))
        return bool(failure.path) and posixpath.basename(failure.path) == posixpath.basename(test.file)

    def _calls(self, runner: str) -> bool:
        return runner in self._last[:1] or self._last[1:3] == ["-m", runner]

    def _without_others(self, tests: Collection[Test]) -> Files:
        if not all(map(self.modules_of, tests)):
            return {}
        kept = {path for test in tests for path in self.modules_of(test)}
        # Go's test files share their helpers. A JavaScript runner fails a file without tests.
        languages = set(map(language_of, kept)) & {Language.PYTHON, Language.SCRIPT}
        # A test that is compiled before it runs has its source under the same name.
        stems = {posixpath.splitext(posixpath.basename(path))[0] for path in (*kept, *self._named)}
        others = (path for path in self.modules if posixpath.splitext(posixpath.basename(path))[0] not in stems)
        return {path: b"" if path.endswith(".py") else None for path in others if language_of(path) in languages}
