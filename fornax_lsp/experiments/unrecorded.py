"""Changes that a script or a tool may have made, and that the transcript does not show."""

from __future__ import annotations

from fornax_lsp.experiments import git
from fornax_lsp.experiments.agent_edits import History
from fornax_lsp.experiments.reversals import Choice, Reversal
from fornax_lsp.experiments.staging import Files
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.experiments.undo import changed_files, commit_before, undo
from fornax_verifiers.model.events import Origin
from fornax_verifiers.paths import is_source


def unrecorded_changes(tree: Tree, history: History, since: Origin, choice: Choice) -> Files | None:
    """Git's version of each source file written since then that the recorded edits do not explain. None without git.

    The user's uncommitted work may be among them, so they can cast doubt on an answer, but never give one.
    """
    since = max(since, history.start)
    if not (commit := commit_before(tree, history, since)):
        return None
    paths = [path for path in changed_files(tree, history, commit, since) if is_source(path) and choice(path)]
    committed_at = min(since, Origin(git.time_of(tree.root, commit), "", 0))
    recorded = undo(tree, history, committed_at, set(paths).__contains__, strict=False).reversals
    explained = {reversal.path: reversal.undone for reversal in recorded}
    older = (Reversal(path, tree.read(path), data) for path, data in git.contents(tree.root, commit, paths).items())
    return {
        item.path: item.undone
        for item in older
        if item.undone not in (item.current, explained.get(item.path, item.current))
    }
