"""Puts a probe at every change, so that one run tells which tests reach which, and which files are loaded at all."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from fornax_lsp.experiments.proof.changes import Change, Changes
from fornax_lsp.experiments.proof.grammars import Language, text_of
from fornax_lsp.experiments.proof.probe_code import ProbeCode
from fornax_lsp.experiments.proof.splices import Splice, spliced
from fornax_lsp.experiments.proof.syntax import Source, Statement
from fornax_watchers.decoding import decode_text

_GO_TEST = re.compile(r"\.((?!TestMain\b)(?:Test|Example|Fuzz)\w*)[^/]*$")
_CONSTANT_FUNCTION = re.compile(r"[^(]*(?:\([^)]*\)[^(]*)??\bconst\b[^(]*\bfn\b")


class Test(NamedTuple):
    """As much as a probe could tell of the test that was running. Any part may be empty."""

    runner: str
    file: str  # As the runner spells it.
    name: str


class Reach(NamedTuple):
    tests: Mapping[int, frozenset[Test]]  # By the number of a change.
    loaders: Mapping[str, frozenset[Test]]  # By path, what loaded the file or executed a change in it.


class Probes:
    def __init__(self, changes: Changes, witnesses: Iterable[Source], log: str) -> None:
        """The `witnesses` are unchanged files, which only tell whether they are loaded."""
        self._changes, self._log = changes, log
        self._sources = {source.path: source for source in witnesses} | changes.sources
        self._numbers = {path: number for number, path in enumerate(self._sources, len(changes.all))}
        self._places = {change: list(self._find_places(change)) for change in changes.all if change.anchors}

    def can_tell(self, change: Change) -> bool:
        return bool(self._places.get(change))

    def is_exact(self, change: Change) -> bool:
        """False if the change lies in a heading, which may have an effect while the body below is never entered."""
        return all(is_exact for _, is_exact in self._places[change])

    def files(self) -> dict[str, bytes]:
        data = {path: source.data for path, source in self._sources.items()}
        splices = self._splices(self._places, self._sources, trap=False)
        return spliced(data, splices)

    def traps(self, changes: Iterable[Change]) -> list[Splice]:
        chosen = list(changes)
        return self._splices(chosen, dict.fromkeys(change.path for change in chosen), trap=True)

    def read(self, log: bytes) -> Reach:
        found: dict[int, set[Test]] = {}
        for line in decode_text(log).split("\n"):
            if len(row := line.split("\t", 3)) == 4 and row[0].isdecimal():
                found.setdefault(int(row[0]), set()).add(_test(*row[1:]))
        tests = {change.number: frozenset(found.get(change.number, ())) for change in self._changes.all}
        loaders = {path: frozenset(found.get(number, ())) for path, number in self._numbers.items()}
        for change in self._places:
            loaders[change.path] |= tests[change.number]
        return Reach(tests, loaders)

    def _splices(self, changes: Iterable[Change], paths: Iterable[str], *, trap: bool) -> list[Splice]:
        count = len(self._changes.all) + len(self._numbers)
        codes = {
            path: ProbeCode(self._sources[path].grammar.language, self._numbers[path], count, self._log, trap)
            for path in paths
        }
        opening, probes, closing = [], [], []
        for path, code in codes.items():
            source, loaded = self._sources[path], None if trap else self._numbers[path]
            if code.language is Language.GO:
                clauses = (child.end_byte for child in source.root.children if child.type == "package_clause")
                opening += [Splice(path, end, end, code.opening(loaded)) for end in clauses]
            elif text := code.opening(loaded):
                opening.append(source.at_top(text))
            closing.append(Splice(path, len(source.data), len(source.data), code.closing(loaded)))
        for change in changes:
            source, code = self._sources[change.path], codes[change.path]
            for statement in dict.fromkeys(statement for statement, _ in self._places[change]):
                if (body := statement.body).brackets:
                    probes.append(
                        Splice(change.path, body.start, body.start, body.brackets[0] % code.call(change.number))
                    )
                    probes.append(Splice(change.path, body.end, body.end, body.brackets[1]))
                else:
                    probes.append(source.before(statement, code.statement(change.number)))
        return [*opening, *probes, *closing]

    def _find_places(self, change: Change) -> Iterator[tuple[Statement, bool]]:
        source = self._sources[change.path]
        for anchor in change.anchors:
            if (place := _place(source, anchor)) and _may_run_code(source, place[0].node):
                yield place


def _place(source: Source, anchor: Node) -> tuple[Statement, bool] | None:
    """The statement that is executed when this node is, and whether the reverse holds too."""
    grammar = source.grammar
    # In Go, `else` has no clause of its own.
    node: Node | None = anchor.next_sibling if anchor.type == "else" and grammar.language is Language.GO else anchor
    entered = source.body_at.get(node.id) if node and node != anchor else None
    while node:
        statement = source.statement_at.get(node.id)
        is_whole_function = node == anchor and node.type in grammar.functions
        if (node.type in grammar.functions or node.type in grammar.clauses) and not is_whole_function:
            entered = source.body_of(node)
        if entered and entered.statements:
            return entered.statements[0], False
        if statement and statement.body.node.type not in grammar.lists and node.type not in grammar.clauses:
            return statement, True
        node = node.parent
    return None


def _may_run_code(source: Source, node: Node) -> bool:
    """Rust works out constants while it compiles, where a probe cannot run."""
    above = source.function_around(node)
    return source.grammar.language is not Language.RUST or bool(above and not _CONSTANT_FUNCTION.match(text_of(above)))


def _test(runner: str, file: str, name: str) -> Test:
    if runner == "go":
        name = match[1] if (match := _GO_TEST.search(name)) else ""
    elif runner == "cargo" and (name == "main" or not re.fullmatch(r"[\w:]+", name)):
        name = ""
    return Test(runner, file, name)
