"""Guesses at the tree as it was when the check last passed. Nobody kept that tree, so each guess is tried by a run."""

from __future__ import annotations

import os

from fornax_lsp.experiments import git
from fornax_lsp.experiments.agent_edits import History
from fornax_lsp.experiments.patches import lf, text_after
from fornax_lsp.experiments.reversals import Reversal, Scope, Undoing, undone_files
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
    # An edit that someone has overwritten leaves only its own file to the wider guesses.
    undoing = undo(tree, history, since, is_source, strict=False)
    agents, notes = dict(undone_files(undoing.reversals)), undoing.notes
    # Git keeps whole seconds, so a commit of the very second may have come before or after.
    commits = dict.fromkeys(git.commit_at(tree.root, since.time - lead) for lead in (0, 1))
    committed, *older = [_committed(tree, commit) for commit in commits]
    snapshots = _snapshots(tree, history, since)
    recent = {path: data for path, data in (committed | snapshots).items() if tree.may_have_changed(path, since.time)}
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
                found.setdefault(reversals, Undoing(reversals, told, Scope(history, since, is_source, every_file=True)))
    return list(found.values())


def _committed(tree: Tree, commit: str) -> dict[str, bytes | None]:
    changed = git.changed_since(tree.root, commit) if commit else []
    return git.contents(tree.root, commit, [path for path in changed if _is_source_file(tree, path)])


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
