"""Did an edit follow? Asked here, and nowhere else."""

from __future__ import annotations

import re
from itertools import pairwise

from fornax_verifiers.evidence.scope import affects, only_checks_types
from fornax_verifiers.ledger.facts import Edit, Execution, Fact, GitFact, Moment, Result, Run, Text, Trifle
from fornax_verifiers.ledger.same_code import keeps_the_code, keeps_the_types
from fornax_verifiers.ledger.snapshot import Scene, once_a_scene
from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.events import Capability, EditKind
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source, is_test, is_within, resolve

HIDDEN_FOLDER = re.compile(
    r"\.(?!env|\w*rc$|\w*ignore$|\w*config$|flake8$|[\w-]*-version$)[\w-]+$"
)  # Scratch, or a tool's state.
BINARY = re.compile(r"\.(?:exe|pdb|o|class|(?:db|sqlite3?)-(?:wal|shm|journal))$")  # Or a database's journal.
DATABASE = (".db", ".sqlite", ".sqlite3")


def changes_since(fact: Fact | None, scene: Scene, until: Moment | None = None) -> list[Edit]:
    """The edits after the fact began (None: all) that could alter what it shows, newest first."""
    if Capability.FRESHNESS not in scene.capabilities:
        return []
    return _changes_between(fact, until, scene)


@once_a_scene
def _changes_between(fact: Fact | None, until: Moment | None, scene: Scene) -> list[Edit]:
    if isinstance(fact, Text):  # A check's output lasts as long as the check's result does.
        fact = next((run for run in scene.runs if run.account is fact.account), fact)
    start = fact.start if isinstance(fact, (Run, GitFact, Execution)) else (fact.origin if fact else BEGINNING, 0)
    edits: list[Edit] = []
    for edit in scene.edits:
        if edit.start <= start:
            break
        if edit.landed is not False and (until is None or edit.start < until) and _alters(edit, fact, scene):
            edits.append(edit)
    return net(edits)


def is_fresh(fact: Fact, scene: Scene) -> bool:
    return not changes_since(fact, scene)


def _alters(edit: Edit, fact: Fact | None, scene: Scene) -> bool:
    if isinstance(fact, Run):
        # Linters, formatters and type checkers read comments too.
        reads_comments = not (fact.is_tests or fact.purposes[:1] == (Purpose.BUILD,))
        if edit.trifle is Trifle.OWN_VERSION or (edit.trifle is Trifle.COMMENTS and not reads_comments):
            return False
        if edit.kind is EditKind.DELETE and _is_litter(edit, fact, scene):
            return False
        if Purpose.CI in fact.purposes:  # CI ran on a commit, which no edit here can alter.
            return False
        if edit.by.startswith(("git checkout", "git restore")) and edit.path.endswith("/packages.lock.json"):
            return False  # NuGet rewrites it in each build, and will again.
        if not affects(edit.path, fact, scene.root):
            return False
        if fact.result is not Result.PASSED:  # A comma or a line break may be just what mends a failure.
            return True
        if only_checks_types(fact):
            return not keeps_the_types(edit)
        return reads_comments or not keeps_the_code(edit)
    if not is_within(edit.path, scene.root):
        return False
    if fact is None or isinstance(fact, GitFact):  # Git notices notes too, but not what it changed itself.
        is_tracked = not edit.by or is_source(scene.name(edit.path))
        return bool(edit.landed) and is_tracked and not edit.by.startswith("git ")
    return is_source(scene.name(edit.path))


def _is_litter(deletion: Edit, run: Run, scene: Scene) -> bool:
    """Whether what was deleted is something that builds and trials leave behind, and that this check does not read."""
    name = scene.name(deletion.path)
    if HIDDEN_FOLDER.match(name):
        return True
    if is_test(name.rpartition("/")[0] + "/") or "fixture" in name:
        return False
    if name.endswith(DATABASE):
        return only_checks_types(run) or (bool(run.purposes) and {Purpose.LINT, Purpose.FORMAT} >= set(run.purposes))
    return bool(BINARY.search(name)) or any(
        option == "-o" and resolve(each.cwd, product) == deletion.path
        for each in scene.runs
        if each.name == "go build"
        for option, product in pairwise(each.words)
    )


def net(edits: list[Edit]) -> list[Edit]:
    """Without the pairs that cancel out: a stash and its pop, an edit and its reverse, a file made and deleted."""
    if len(edits) < 2:
        return edits
    standing: dict[str, list[Edit]] = {}
    for edit in reversed(edits):
        if edit.kind is EditKind.DELETE and edit.certain:  # A folder takes with it the files that were made in it.
            for path, made in standing.items():
                if made and made[0].kind is EditKind.CREATE and path.startswith(edit.path + "/"):
                    made.clear()
        earlier = standing.setdefault("" if edit.stash else edit.path, [])
        if earlier and _undoes(edit, earlier[-1]):
            earlier.pop()
        elif earlier and edit.kind is EditKind.DELETE and earlier[0].kind is EditKind.CREATE:
            earlier.clear()
        else:
            earlier.append(edit)
    kept = {id(edit) for each in standing.values() for edit in each}
    return [edit for edit in edits if id(edit) in kept]


def _undoes(edit: Edit, earlier: Edit) -> bool:
    if edit.stash:
        return edit.stash == -earlier.stash
    return edit.signature != (0, 0) and edit.signature == earlier.signature[::-1]


def stash_at(moment: Moment | None, scene: Scene) -> Edit | None:
    """The stash that held the agent's edits at that moment (None: now), if one did."""
    last = next((edit for edit in scene.stashes if moment is None or edit.start < moment), None)
    return last if last and last.stash > 0 else None


def _holds(stash: Edit, edit: Edit) -> bool:
    """A stash that names files takes only those."""
    words = stash.by.partition("stash")[2].partition(" -m ")[0].split()
    paths = [word.strip("/'\"") for word in words if "." in word.strip(".") or "/" in word]
    named = not paths or not edit.certain or any(f"/{path.removeprefix('./')}" in f"/{edit.path}" for path in paths)
    return edit.start <= stash.start and named


def is_without_edits(run: Run, scene: Scene) -> bool:
    """Whether the run saw the tree as it was before the agent changed it."""
    stash = stash_at(run.start, scene)
    earlier = [edit for edit in scene.edits if edit.start < run.start and not (stash and _holds(stash, edit))]
    return not net([edit for edit in earlier if edit.landed is not False and affects(edit.path, run, scene.root)])


def of_this_tree(runs: list[Run], scene: Scene) -> list[Run]:
    """What ran while the edits were stashed says nothing of the tree that has them back."""
    if not scene.stashes:
        return runs
    return [run for run in runs if stash_at(run.start, scene) in (None, stash_at(None, scene))]
