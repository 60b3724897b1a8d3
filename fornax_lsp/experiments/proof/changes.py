"""Splits what was edited into the changes that the proof asks about, each with the ways to take it away."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from fornax_lsp.experiments.proof import companions
from fornax_lsp.experiments.proof.companions import Names, Removal
from fornax_lsp.experiments.proof.grammars import Language, grammar_of
from fornax_lsp.experiments.proof.knockouts import knockout
from fornax_lsp.experiments.proof.line_diff import line_hunks
from fornax_lsp.experiments.proof.splices import Splice, spliced
from fornax_lsp.experiments.proof.syntax import Source
from fornax_lsp.experiments.proof.tokens import Role, Token, names
from fornax_lsp.experiments.proof.tree_diff import Differences, Lone, Scope, differences
from fornax_lsp.experiments.reversals import Reversal
from fornax_verifiers.paths import is_source, is_test

# Lock files, and declarations that only a type checker reads.
_NO_CODE = re.compile(r"(?:[.-]lock(?:\.json|\.yaml|b)?|/?go\.sum|\.pyi|\.d\.[cm]?ts)$")
_TYPES = (
    "type_declaration",
    "struct_item",
    "enum_item",
    "union_item",
    "trait_item",
    "type_item",
    "impl_item",
    "mod_item",
)
LARGEST_PARSED = 1 << 20  # Bytes.


class Attempt(NamedTuple):
    """One way to take a change away."""

    splices: tuple[Splice, ...]
    members: frozenset[int]  # The numbers of all the changes that it takes away.


@dataclass(eq=False)
class Change:
    number: int
    path: str
    line: int
    end_line: int
    identity: str  # The same for as long as its old and new code are.
    name: str = ""  # Of the declaration that it is, or lies in.
    is_function: bool = False  # It is a new function, and not a hunk.
    in_function: bool = False
    anchors: tuple[Node, ...] = ()  # It is executed when one of these is. Empty without a grammar.
    attempts: list[Attempt] = field(default_factory=list)  # The narrowest first.


@dataclass
class Changes:
    all: list[Change] = field(default_factory=list)
    current: dict[str, bytes | None] = field(default_factory=dict)
    sources: dict[str, Source] = field(default_factory=dict)  # Today's files, where a grammar can read them.
    fragile: set[str] = field(default_factory=set)  # Names that an attempt may leave undefined.

    def files(self, splices: Iterable[Splice]) -> dict[str, bytes]:
        return companions.without_idle_imports(self.current, spliced(self.current, splices))

    def add(self, path: str, line: int, end_line: int, *spelling: object) -> Change:
        self.all.append(change := Change(len(self.all), path, line, end_line, digest(path, *spelling)))
        return change


def is_provable(path: str) -> bool:
    return is_source(path) and not is_test(path) and not _NO_CODE.search(path)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def find_changes(reversals: Sequence[Reversal], check: Callable[[], None] = lambda: None) -> Changes:
    """`check` is called between files, and may raise."""
    found = Changes(current={reversal.path: reversal.current for reversal in reversals})
    compared: list[tuple[Source, Source, Differences]] = []
    deleted: list[Source] = []
    for reversal in (each for each in reversals if is_provable(each.path)):
        check()
        comparison = _compare(reversal)
        if comparison and reversal.current is None:
            deleted.append(comparison[0])
        elif comparison:
            compared.append(comparison)
            found.sources[reversal.path] = comparison[1]
        elif reversal.current is not None:
            for hunk in line_hunks(reversal, check):
                change = found.add(reversal.path, hunk.line, hunk.end_line, hunk.spelling)
                change.attempts = [Attempt((hunk.undo,), frozenset({change.number}))]
    declared = frozenset(name for source in found.sources.values() for name in source.declared)
    gone = [companions.removed_file(old, declared) for old in deleted]
    for old, new, different in compared:
        # Go shares its names across a package, so what has only moved to another file must not come back.
        is_shared = new.grammar.language is Language.GO
        lost = [lone for lone in different.removed if not (is_shared and lone.declaration.names <= declared)]
        gone += companions.removals(old, new, lost)
        for scope, function in different.functions:
            _add_function(found, new, scope, function)
    _add_hunks(found, _hunks(compared), gone, check)
    return found


def _compare(reversal: Reversal) -> tuple[Source, Source, Differences] | None:
    sides = reversal.undone or b"", reversal.current or b""
    if not (grammar := grammar_of(reversal.path)) or max(map(len, sides)) > LARGEST_PARSED:
        return None
    try:
        old, new = (Source(reversal.path, data, grammar) for data in sides)
        return None if old.unreadable or new.unreadable else (old, new, differences(old, new))
    except RecursionError:  # Blocks within blocks, hundreds deep.
        return None


def _add_function(found: Changes, source: Source, scope: Scope, function: Node) -> None:
    if body := source.body_of(function):
        lines = source.line(function.start_byte), source.line(function.end_byte - 1)
        change = found.add(source.path, *lines, scope.names, _spelled(source.tokens_of(function)))
        change.name, change.is_function, change.in_function = ".".join(scope.names), True, True
        change.anchors = (body.statements[0].node,)
        change.attempts = [Attempt(knockout(source, function, body), frozenset({change.number}))]


def _hunks(compared: Sequence[tuple[Source, Source, Differences]]) -> list[Names]:
    """A declaration that came or went is a hunk only if no other change uses it: otherwise it shows through those."""
    old_uses: set[str] = set()
    new_uses: set[str] = set()
    for _, new, different in compared:
        for hunk in (*different.hunks, *(lone.hunk for lone in (*different.added, *different.removed))):
            old_uses |= names(hunk.old, Role.NAME)
            new_uses |= names(hunk.new, Role.NAME)
        new_uses.update(*(names(new.tokens_of(function)) for _, function in different.functions))

    def is_idle(lone: Lone, uses: set[str]) -> bool:
        return not lone.declaration.names & uses and lone.statement.node.type not in _TYPES

    hunks = []
    for _, new, different in compared:
        added = [lone.hunk for lone in different.added if is_idle(lone, new_uses)]
        # A member can matter without being named, as an override does.
        removed = [lone.hunk for lone in different.removed if is_idle(lone, old_uses) and lone.hunk.scope.names]
        in_order = sorted([*different.hunks, *added, *removed], key=lambda hunk: hunk.start)
        hunks += [Names.of(new.path, hunk) for hunk in in_order]
    return hunks


def _add_hunks(found: Changes, hunks: Sequence[Names], gone: Sequence[Removal], check: Callable[[], None]) -> None:
    groups: dict[Change, list[int]] = {}
    owners: list[Change] = []
    for index, each in enumerate(hunks):
        source, hunk = found.sources[each.path], each.hunk
        line, end_line = source.line(hunk.start), source.line(hunk.end - 1)
        last = owners[-1] if index and hunks[index - 1][:2] == each[:2] else None
        # Hunks that share a line are one change, and so are a heading and the line below it.
        opens = hunks[index - 1].hunk.opens
        if last is None or line > max(last.end_line, source.line(opens) + 1 if opens else 0):
            last = found.add(each.path, line, end_line, hunk.scope.names)
            last.name, last.in_function = ".".join(hunk.scope.names), hunk.scope.function is not None
        last.end_line, last.anchors = max(last.end_line, end_line), (*last.anchors, *hunk.anchors)
        last.identity = digest(last.identity, _spelled(hunk.old), _spelled(hunk.new))
        owners.append(last)
        groups.setdefault(last, []).append(index)
        found.fragile |= each.introduces | each.retires | (names(hunk.old, Role.MEMBER) - each.new)
    found.fragile.update(name for removal in gone for name in removal.names)
    families: dict[int, frozenset[int]] = {}
    for index in range(len(hunks)):
        check()
        if index not in families:
            families |= dict.fromkeys(family := companions.closure([index], hunks, companions.goes_with), family)
    for change, own in groups.items():
        check()
        narrow = companions.closure(own, hunks, companions.needs)
        for undone in dict.fromkeys([narrow, narrow.union(*(families[index] for index in own))]):
            splices = companions.brought_back((hunks[index] for index in undone), gone)
            splices += [splice for index in sorted(undone) for splice in hunks[index].hunk.undo]
            change.attempts.append(Attempt(tuple(splices), frozenset(owners[index].number for index in undone)))


def _spelled(tokens: Iterable[Token]) -> list[str]:
    return [token.text for token in tokens]
