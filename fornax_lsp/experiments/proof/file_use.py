"""Tells a file that no test loads from one of which the tests use a built or installed copy."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from fornax_lsp.experiments import git
from fornax_lsp.experiments.canary import prove_used
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import Halt
from fornax_lsp.experiments.proof.changes import LARGEST_PARSED, Changes, is_provable
from fornax_lsp.experiments.proof.grammars import Language, grammar_of, language_of
from fornax_lsp.experiments.proof.probes import Reach
from fornax_lsp.experiments.proof.syntax import Source
from fornax_lsp.experiments.reversals import Reversal
from fornax_lsp.experiments.runs import Run
from fornax_lsp.experiments.tree import upwards
from fornax_verifiers.paths import is_within

MOST_WITNESSES = 12  # For each changed file.
_INTERPRETED = (Language.PYTHON, Language.SCRIPT)
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py")
_BUILT = re.compile(r"(?:^|/)(?:dist|build|out|generated|site-packages)/")
_SETTINGS = re.compile(r"\.config\.\w+$|(?:^|/)(?:setup|noxfile)\.py$")


class FileUse:
    """Files of one folder reach the tests by one route, so a neighbour that they load is a witness for the rest."""

    def __init__(self, lab: Lab, changes: Changes) -> None:
        self._lab, self._changes = lab, changes
        self._files = lab.files()
        self._by_folder: dict[str, list[str]] = {}
        for path in self._files:
            self._by_folder.setdefault(posixpath.dirname(path), []).append(path)
        interpreted = [path for path in changes.sources if language_of(path) in _INTERPRETED]
        self._neighbours = {path: self._find_neighbours(path) for path in interpreted}
        self._doubts: dict[str, str] = {}

    def witnesses(self) -> Iterable[Source]:
        paths = {path for some in self._neighbours.values() for path in some} - self._changes.current.keys()
        for path in sorted(paths):
            self._lab.control.check()
            data, grammar = self._lab.setting.tree.read(path), grammar_of(path)
            if grammar and data is not None and len(data) <= LARGEST_PARSED // 16:
                source = Source(path, data, grammar)
                yield from () if source.unreadable else [source]

    def doubt(self, path: str, reach: Reach, baseline: Run) -> str:
        """Why the check is not proven to use the copy's file, or ""."""
        if path not in self._doubts:
            self._doubts[path] = "" if reach.loaders.get(path) else self._doubt_of_unloaded(path, reach, baseline)
        return self._doubts[path]

    def _doubt_of_unloaded(self, path: str, reach: Reach, baseline: Run) -> str:
        if path not in self._neighbours:
            data = self._changes.current[path]
            try:
                prove_used(self._lab, [Reversal(path, data, data)], baseline)
            except Halt:
                self._lab.control.check()
                return f"A canary in {path} went unnoticed, so the check is not proven to compile the file."
            return ""
        if twin := self._twin(path):
            return f"No test loaded {path}. They may use its built copy, {twin}."
        if any(test.runner for other in self._neighbours[path] for test in reach.loaders.get(other, ())):
            return ""
        return f"No test loaded {path} or a file near it. They may use a built or installed copy."

    def _find_neighbours(self, path: str) -> list[str]:
        """The nearest files of its language, in its folder and those above it within its package."""
        found: list[str] = []
        for folder in [*upwards(path)][1:]:
            files = self._by_folder.get("" if folder == "." else folder, [])
            same = [each for each in files if language_of(each) == language_of(path) and each != path]
            # An entry point is the most likely to be loaded, and a changed file has its probe anyway.
            same.sort(
                key=lambda each: (_stem(each) not in ("__init__", "index"), each not in self._changes.sources, each)
            )
            is_top = folder in ("", ".") or any(posixpath.basename(each) in _MANIFESTS for each in files)
            if not (
                is_top and posixpath.dirname(path).removeprefix(folder).lstrip("/").split("/")[0] in ("src", "lib")
            ):
                found += [each for each in same if is_provable(each) and not _SETTINGS.search(each)]
            if is_top:
                break
        return found[:MOST_WITNESSES]

    def _twin(self, path: str) -> str | None:
        alike = [each for each in self._files if each != path and _stem(each) == _stem(path)]
        alike = [each for each in alike if language_of(each) == language_of(path)]
        ignored = git.ignored(self._lab.setting.tree.root) if alike else set()
        for each in alike:
            is_beside = posixpath.dirname(each) == posixpath.dirname(path)
            if is_beside or _BUILT.search(each) or any(is_within(each, folder) for folder in ignored):
                return each
        return None


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
