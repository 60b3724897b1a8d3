"""Guards against an answer that is really about changes which the intervention left in place."""

from __future__ import annotations

from typing import NamedTuple

from fornax_lsp.experiments.failures import unlike_failures
from fornax_lsp.experiments.lab import Lab
from fornax_lsp.experiments.outcomes import inconclusive, listed
from fornax_lsp.experiments.reversals import Scope, Undoing, undone_files
from fornax_lsp.experiments.staging import Files
from fornax_lsp.experiments.undo import BEGINNING, undo
from fornax_lsp.experiments.unrecorded import unrecorded_changes
from fornax_verifiers.paths import is_source

_SEARCH = "Find the cause searches further."


class Rest(NamedTuple):
    """What lies between the intervention and the tree as it was when the conversation began."""

    edits: Undoing  # All the agent's.
    has_more_edits: bool  # Than the intervention has undone.
    unrecorded: Files | None  # None if a script ran, and git cannot tell what it did.
    passed_earlier: bool

    @property
    def is_nothing(self) -> bool:
        return not (self.has_more_edits or self.edits.left or self.passed_earlier) and self.unrecorded == {}


def rest_of_conversation(lab: Lab, scope: Scope) -> Rest:
    tree, history, recorded = lab.setting.tree, scope.history, lab.setting.recorded
    edits = undo(tree, history, BEGINNING, lambda _: True, strict=False)
    more = any(is_source(reversal.path) for reversal in set(edits.reversals).difference(lab.record.undoing.reversals))
    has_unseen = history.unseen or any(act.is_exchange for act in history.acts)
    unrecorded = unrecorded_changes(tree, history, BEGINNING, is_source) if has_unseen else {}
    return Rest(edits, more, unrecorded, bool(recorded and recorded.last_passed))


def require_old_failure(lab: Lab, rest: Rest) -> None:
    """Raises `Halt` unless a failure that outlasts all the agent's edits is older than the conversation."""
    lead = "The check fails without the agent's recorded edits too, but"
    if rest.passed_earlier:
        raise inconclusive(f"{lead} it passed earlier in this conversation, so something else broke it. {_SEARCH}")
    if rest.edits.left:
        raise inconclusive(f"{lead} its earlier edits to {listed(list(rest.edits.left))} can no longer be undone.")
    if rest.unrecorded is None:
        raise inconclusive(f"{lead} a script ran that may have changed files, and there is no git to tell which.")
    if rest.unrecorded and _matter(lab, rest.unrecorded):
        raise inconclusive(
            f"{lead} not once {listed(list(rest.unrecorded))} is back to git's version. The transcript does not show "
            f"who changed that: a script of the agent's, or you. {_SEARCH}"
        )


def require_no_half_way_state(lab: Lab, scope: Scope) -> None:
    """Raises `Halt` if the intervention's result hangs on what a script did beside the recorded edits."""
    if not any(origin >= scope.since for origin in scope.history.unseen):
        return
    files = unrecorded_changes(lab.setting.tree, scope.history, scope.since, scope.choice)
    if files and _matter(lab, files):
        raise inconclusive(
            f"Undoing the recorded edits may leave a half-way state. A script or you also changed {listed(list(files))}"
            f", and with git's version of that the result is another. {_SEARCH}"
        )


def _matter(lab: Lab, files: Files) -> bool:
    record = lab.record
    run = lab.run({**undone_files(record.undoing.reversals), **files}, "undoing changes that are not recorded")
    differs = run.result != record.intervention[0].result
    return differs or bool(unlike_failures(record.intervention, [run], [*record.undoing.paths, *files]))
