"""Guesses at the tree as it was when the check last passed. Nobody kept that tree, so each guess is tried by a run."""

from __future__ import annotations

import contextlib
import os

from fornax_lsp.experiments import git
from fornax_lsp.experiments.agent_edits import History
from fornax_lsp.experiments.outcomes import Halt
from fornax_lsp.experiments.patches import lf, text_after
from fornax_lsp.experiments.reversals import Reversal, Undoing
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.experiments.undo import like, undo
from fornax_verifiers.model.events import FileEdit, Origin
from fornax_verifiers.paths import is_source, is_test
from fornax_verifiers.redaction import MASK

OTHERS = "Changes that the transcript does not record, your own among them, were searched too."
FROM_GIT = (
    "Git's version stood in for some files, so uncommitted work from before the last passing run was searched too."
)


def suspects(tree: Tree, history: History, since: Origin) -> list[Undoing]:
    """From the narrowest guess to the widest. Tests are kept at first, since undoing a test cures any failure."""
    agents, notes = _agents_edits(tree, history, since)
    # Git keeps whole seconds, so a commit of the very second may have come before or after.
    commits = dict.fromkeys(git.commit_at(tree.root, since.time - lead) for lead in (0, 1))
    committed, *older = [_committed(tree, commit) for commit in commits]
    snapshots = _snapshots(tree, history, since)
    recent = {path: data for path, data in (committed | snapshots).items() if _touched(tree, path, since.time)}
    guesses = [
        (agents, notes),
        (recent | agents, (*notes, OTHERS)),
        (agents | recent, (*notes, OTHERS)),
        *((agents | files, (OTHERS, FROM_GIT)) for files in (committed, *older)),
    ]
    found: dict[tuple[Reversal, ...], Undoing] = {}
    for keep_tests in (True, False):
        for files, told in guesses:
            chosen = sorted(path for path in files if not (keep_tests and is_test(path)))
            every = (Reversal(path, tree.read(path), files[path]) for path in chosen)
            if reversals := tuple(reversal for reversal in every if reversal.current != reversal.undone):
                found.setdefault(reversals, Undoing(reversals, told))
    return list(found.values())


def _agents_edits(tree: Tree, history: History, since: Origin) -> tuple[dict[str, bytes | None], tuple[str, ...]]:
    """File by file, so that an edit which someone has overwritten leaves only its own file to the wider guesses."""
    files: dict[str, bytes | None] = {}
    notes: list[str] = []
    for path in dict.fromkeys(act.path for act in history.acts if act.origin >= since and is_source(act.path)):
        with contextlib.suppress(Halt):
            undoing = undo(tree, history, since, path.__eq__)
            files |= {reversal.path: reversal.undone for reversal in undoing.reversals}
            notes += undoing.notes
    return files, tuple(dict.fromkeys(notes))


def _committed(tree: Tree, commit: str) -> dict[str, bytes | None]:
    changed = git.changed_since(tree.root, commit) if commit else []
    return {path: git.content(tree.root, commit, path) for path in changed if _is_source_file(tree, path)}


def _snapshots(tree: Tree, history: History, since: Origin) -> dict[str, bytes | None]:
    """Whole files that the transcript holds from around that time: after the last edit, or else before the next."""
    earlier = {act.path: act.what for act in history.acts if act.origin < since}
    later = {act.path: act.what for act in reversed(history.acts) if act.origin >= since}
    texts = {path: what.before for path, what in later.items() if isinstance(what, FileEdit)}
    texts |= {path: text for path, what in earlier.items() if isinstance(what, FileEdit) and (text := text_after(what))}
    usable = {path: text for path, text in texts.items() if text and MASK not in text and _is_source_file(tree, path)}
    return {path: like(tree.read(path), lf(text)) for path, text in usable.items()}


def _is_source_file(tree: Tree, path: str) -> bool:
    return is_source(path) and tree.find(path) == path and not os.path.isdir(os.path.join(tree.root, path))


def _touched(tree: Tree, path: str, time: float) -> bool:
    try:
        return os.stat(os.path.join(tree.root, path)).st_ctime > time
    except OSError:
        return True
