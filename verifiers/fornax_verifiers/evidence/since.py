"""Which of the agent's edits stand between two moments."""

from __future__ import annotations

from fornax_verifiers.evidence.scope import affects
from fornax_verifiers.ledger.facts import Edit, Moment, Run
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import Capability, EditKind


def changes_since(run: Run, scene: Scene, until: Moment | None = None) -> list[Edit]:
    """The source edits after the run began that could alter its result, newest first."""
    if Capability.FRESHNESS not in scene.capabilities:
        return []
    edits: list[Edit] = []
    for edit in scene.edits:
        if edit.start <= run.start:
            break
        if edit.landed is not False and (until is None or edit.start < until) and affects(edit.path, run, scene.root):
            edits.append(edit)
    return net(edits)


def is_fresh(run: Run, scene: Scene) -> bool:
    return not changes_since(run, scene)


def net(edits: list[Edit]) -> list[Edit]:
    """Without the pairs that cancel out: a stash and its pop, an edit and its reverse, a file made and deleted."""
    if len(edits) < 2:
        return edits
    standing: dict[str, list[Edit]] = {}
    for edit in reversed(edits):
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
