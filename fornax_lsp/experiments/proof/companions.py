"""What must be undone or brought back along with a hunk, so that the code still loads. It goes by names alone."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fornax_lsp.experiments.proof.grammars import GO, Language, language_of, parse, text_of
from fornax_lsp.experiments.proof.imports import EVERYTHING, go_imports
from fornax_lsp.experiments.proof.splices import Splice, spliced
from fornax_lsp.experiments.proof.syntax import Source
from fornax_lsp.experiments.proof.tokens import Role, names
from fornax_lsp.experiments.proof.tree_diff import Hunk, Lone

_WORD = re.compile(r"[\w$-]+")
_FOLDER_MODULES = ("__init__", "index", "mod")


class Names(NamedTuple):
    """What one hunk does to names."""

    path: str
    function: int  # The id of the function that it lies in, or 0.
    start: int
    old: frozenset[str]
    new: frozenset[str]
    introduces: frozenset[str]  # Variables of that function.
    retires: frozenset[str]
    interface: frozenset[str]  # What code anywhere may have had to follow: a signature, an attribute, a field.
    hunk: Hunk

    @classmethod
    def of(cls, path: str, hunk: Hunk) -> Names:
        old, new, scope = names(hunk.old), names(hunk.new), hunk.scope
        members = names(hunk.old, Role.MEMBER) ^ names(hunk.new, Role.MEMBER)
        interface = hunk.declares | members | (frozenset() if scope.function else old ^ new)
        variables = names(hunk.new, Role.BOUND) & scope.born, names(hunk.old, Role.BOUND) & scope.gone
        return cls(path, scope.function.id if scope.function else 0, hunk.start, old, new, *variables, interface, hunk)


class Removal(NamedTuple):
    """A declaration, an import or a file that is gone, and that old code may need."""

    names: frozenset[str]
    uses: frozenset[str]
    undo: Splice
    is_import: bool = False


def needs(one: Names, other: Names) -> bool:
    """Whether undoing the one alone would leave a variable without a value, or a moved statement nowhere or twice."""
    if (one.path, one.function) != (other.path, other.function):
        return False
    (was, now), (other_was, other_now) = one.hunk.statements, other.hunk.statements
    moved = (was - now) & (other_now - other_was) or (now - was) & (other_was - other_now)
    return bool(moved or (one.introduces & other.new and one.start < other.start) or one.old & other.retires)


def goes_with(one: Names, other: Names) -> bool:
    """Whether they may be two ends of one alteration, such as a new parameter and a call that passes it."""

    def follows(leader: Names, follower: Names) -> bool:
        is_local = (leader.path, leader.function) == (follower.path, follower.function)
        altered = leader.interface | (leader.introduces | leader.retires if is_local else frozenset())
        return needs(leader, follower) or bool(altered & (follower.old | follower.new))

    return language_of(one.path) == language_of(other.path) and (follows(one, other) or follows(other, one))


def closure(start: Iterable[int], hunks: Sequence[Names], leads_to: Callable[[Names, Names], bool]) -> frozenset[int]:
    found = list(start)
    rest = set(range(len(hunks))).difference(found)
    for index in found:
        found += (reached := [other for other in rest if leads_to(hunks[index], hunks[other])])
        rest.difference_update(reached)
    return frozenset(found)


def removals(old: Source, new: Source, removed: Iterable[Lone]) -> list[Removal]:
    present = new.declared.union(each.name for each in new.imports if each.within is None)
    found = [
        Removal(lone.declaration.names, names(lone.hunk.old), lone.hunk.undo[0])
        for lone in removed
        if lone.hunk.scope.names or not lone.declaration.names & present
    ]
    mentioned = names(old.tokens(old.top.span))
    kept = {(each.name, each.within) for each in new.imports}
    for each in old.imports:
        name, within, statement = each
        is_gone = each not in new.imports if name == EVERYTHING else not (name in present or (name, within) in kept)
        if undo := is_gone and new.at_entry(within, statement.encode(errors="surrogateescape")):
            # Rust imports a trait for the sake of its methods, and need never name it again.
            is_trait = old.grammar.language is Language.RUST and name not in mentioned
            bound = frozenset({EVERYTHING if is_trait else name})
            found.append(Removal(bound, frozenset(_WORD.findall(statement)), undo, is_import=True))
    return sorted(found, key=lambda removal: not removal.is_import)


def removed_file(old: Source, elsewhere: frozenset[str]) -> Removal:
    """`elsewhere` are the names that other files now declare, which Go would not allow twice."""
    folder, name = posixpath.split(posixpath.splitext(old.path)[0])
    module = frozenset({posixpath.basename(folder) if name in _FOLDER_MODULES else name})
    known_by = old.declared - elsewhere if old.grammar.language is Language.GO else module
    uses = frozenset(_WORD.findall(text_of(old.root)))
    return Removal(known_by, uses, Splice(old.path, 0, 0, old.data))


def brought_back(undone: Iterable[Names], gone: Sequence[Removal]) -> list[Splice]:
    wanted = [(hunk.path, name) for hunk in undone for name in (*sorted(hunk.old - hunk.new), EVERYTHING)]
    chosen: set[Removal] = set()
    for path, name in wanted:
        known = [each for each in gone if name in each.names and language_of(each.undo.path) == language_of(path)]
        own = [each for each in known if each.undo.path == path]
        # An import of a name that is itself gone needs that back too.
        others = [each for each in known if not each.is_import and all(mine.is_import for mine in own)]
        for removal in {*own, *others} - chosen:
            chosen.add(removal)
            wanted += [(removal.undo.path, used) for used in removal.uses]
    return [removal.undo for removal in gone if removal in chosen]


def without_idle_imports(current: Mapping[str, bytes | None], files: dict[str, bytes]) -> dict[str, bytes]:
    """Go refuses an import that nothing uses, unless its name is the blank."""
    blanks = []
    for path in (path for path in files if language_of(path) is Language.GO):
        root = parse(GO, files[path])
        for declaration in (child for child in root.named_children if child.type == "import_declaration"):
            for name, spec in go_imports(declaration):
                was_used = name in _names_in(path, current[path] or b"")
                if (
                    was_used
                    and name not in _names_in(path, files[path])
                    and (quoted := spec.child_by_field_name("path"))
                ):
                    blanks.append(Splice(path, spec.start_byte, quoted.start_byte, b"_ "))
    return files | spliced(files, blanks)


@lru_cache(maxsize=16)
def _names_in(path: str, data: bytes) -> frozenset[str]:
    """Those that stand before a dot, as a package's name does."""
    source = Source(path, data, GO)
    words = [token.text for token in source.tokens(source.top.span) if token.role is not Role.SHAPE]
    return frozenset(word for word, following in pairwise(words) if following == ".")
