"""Works out what today's files would hold without some of the agent's edits, keeping everyone else's work."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Callable, Sequence

from fornax_lsp.experiments import git
from fornax_lsp.experiments.agent_edits import Act, History
from fornax_lsp.experiments.outcomes import Halt, inconclusive, listed
from fornax_lsp.experiments.patches import Conflict, is_recorded, lf, side, text_after, unpatch
from fornax_lsp.experiments.reversals import Reversal, Undoing
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.model.events import EditKind, FileEdit, Origin
from fornax_verifiers.model.findings import Change
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.redaction import MASK

BEGINNING = Origin(float("-inf"), "", 0)
BOM = "\ufeff"

Choice = Callable[[str], bool]  # Whether the edits to this path are to be undone.


class Unrecorded(Exception):
    """The record does not hold what the file was before."""


def last_editing_prompt(history: History, claim: Origin, choice: Choice) -> Origin:
    """The user's last prompt before the claim that led to chosen edits. Notes count only if there is no source."""
    chosen = [act for act in history.acts if not act.is_exchange and choice(act.path) and act.origin < claim]
    last = max((act.origin for act in chosen if is_source(act.path)), default=chosen[-1].origin if chosen else claim)
    return max((prompt for prompt in history.prompts if prompt <= last), default=BEGINNING)


def undo(tree: Tree, history: History, since: Origin, choice: Choice, named: Sequence[str] = ()) -> Undoing:
    """Undoes the chosen edits from `since` on. A `named` file that the agent did not edit goes back to git's."""
    window = [act for act in history.acts if act.origin >= since]
    acts = [each for act in window if not act.is_exchange for each in _file_by_file(act, tree, window)]
    reversals: list[Reversal] = []
    notes: list[str] = []
    from_git: list[str] = []
    for story in _stories(acts):
        paths = list(dict.fromkeys(path for act in story for path in (act.path, act.moved_from) if path))
        if not any(map(choice, paths)):
            continue
        try:
            files, patched = _undo_story(tree, story, paths)
        except Halt:
            if any(is_source(path) or path in named for path in paths):
                raise
            notes.append(f"{paths[0]} was left as it is: the edit to it cannot be undone, and it is no source file.")
            continue
        from_git += [] if patched else paths
        reversals += [Reversal(path, tree.read(path), data) for path, data in files.items()]
    for path in sorted(set(named).difference(reversal.path for reversal in reversals)):
        time = max(since.time, history.prompts[0].time if history.prompts else 0)
        reversals.append(Reversal(path, tree.read(path), _from_git(tree, path, time, created=False)))
        from_git.append(path)
    if from_git:
        notes.append(
            f"The transcript does not hold what {listed(from_git)} had before, so git's version was used. "
            "That also drops any uncommitted work there from before the agent's edit."
        )
    if exchanges := [act.what.by for act in window if act.is_exchange and isinstance(act.what, Change)]:
        notes.append(f"What `{exchanges[-1]}` did to the tree was kept.")
    return Undoing(tuple(sorted(item for item in reversals if item.current != item.undone)), tuple(notes))


def _file_by_file(act: Act, tree: Tree, window: Sequence[Act]) -> list[Act]:
    """Where a command named a folder, a pattern or nothing, git tells which files it may have changed."""
    if isinstance(act.what, FileEdit) or os.path.isfile(os.path.join(tree.root, act.path)):
        return [act]
    if not (commit := git.commit_at(tree.root, act.origin.time - 1)):
        return [act] if is_source(act.path) else []
    changed = [path for path in git.changed_since(tree.root, commit) if tree.find(path) == path]
    paths = [
        path for path in changed if act.path == "." or is_within(path, act.path) or fnmatch.fnmatch(path, act.path)
    ]
    # A file that was made and removed again is in no commit, but its earlier edits must not be looked for.
    paths += [other.path for other in window if isinstance(other.what, FileEdit) and other.path == act.path]
    return [act._replace(path=path) for path in dict.fromkeys(paths)]


def _stories(acts: Sequence[Act]) -> list[list[Act]]:
    """The acts, in order, grouped by file. A rename joins the stories of its two names."""
    stories: dict[str, list[Act]] = {}
    for act in acts:
        story = stories.setdefault(act.path, [])
        if act.moved_from and (other := stories.setdefault(act.moved_from, story)) is not story:
            story += other
            stories |= {path: story for path, told in stories.items() if told is other}
        story.append(act)
    return [
        sorted(story, key=lambda act: act.origin) for story in {id(told): told for told in stories.values()}.values()
    ]


def _undo_story(tree: Tree, story: Sequence[Act], paths: Sequence[str]) -> tuple[dict[str, bytes | None], bool]:
    """The files before the story, and whether its own record was enough to tell."""
    files = {path: tree.read(path) for path in paths}
    edits = [(act, act.what) for act in story if isinstance(act.what, FileEdit)]
    try:
        if len(edits) < len(story):
            raise Unrecorded
        for act, edit in reversed(edits):
            try:
                earlier = _before(files[act.path], edit)
            except Conflict:
                raise inconclusive(
                    f"The agent's edit to {act.path} (line {act.origin.line} of the transcript) no longer applies: "
                    "those lines have changed since, or stand more than once, so it cannot be undone without guessing."
                ) from None
            files[act.path] = None
            files[act.moved_from or act.path] = earlier
    except Unrecorded:
        first = {act.path: act.what.kind for act in reversed(story)}
        new = {path for path, kind in first.items() if kind in (EditKind.CREATE, EditKind.RENAME)}
        return {path: _from_git(tree, path, story[0].origin.time, created=path in new) for path in paths}, False
    return files, True


def _before(data: bytes | None, edit: FileEdit) -> bytes | None:
    text = None if data is None else data.decode(errors="surrogateescape")
    if _masks(edit) > (text or "").count(MASK):
        raise Unrecorded
    if edit.kind is EditKind.DELETE:
        if text is not None:
            raise Conflict
        if edit.before is None and not edit.hunks:
            raise Unrecorded
        return (side(edit.hunks, "-") if edit.before is None else edit.before).encode()
    if text is None:
        raise Conflict
    if edit.kind is EditKind.CREATE:
        written = text_after(edit) or side(edit.hunks, "+")
        if (edit.after is not None or edit.hunks) and lf(text).split() != written.split():
            raise Conflict
        return None
    if is_recorded(edit):
        return like(data, unpatch(lf(text), edit))
    if edit.kind is EditKind.RENAME:
        return data
    if edit.before is None:
        raise Unrecorded
    return like(data, lf(edit.before))


def like(model: bytes | None, text: str) -> bytes:
    """The text with the line endings and byte-order mark of `model`, which records do not keep."""
    model = model or b""
    if model.count(b"\r\n") * 2 > model.count(b"\n"):
        text = text.replace("\n", "\r\n")
    return ((BOM if model.startswith(BOM.encode()) else "") + text).encode(errors="surrogateescape")


def _masks(edit: FileEdit) -> int:
    """A hook's record is redacted when it is stored, and a mask must never stand in for the secret."""
    patch = "".join(line for hunk in edit.hunks for line in hunk.lines)
    strings = "".join(text for pair in edit.replacements for text in pair)
    return max((text or "").count(MASK) for text in (edit.before, edit.after, patch, strings))


def _from_git(tree: Tree, path: str, time: float, *, created: bool) -> bytes | None:
    commit = git.commit_at(tree.root, time)
    data = git.content(tree.root, commit, path) if commit else None
    if commit and data == tree.read(path):
        # Git keeps whole seconds, so that commit may have come just after the edit.
        data = git.content(tree.root, git.commit_at(tree.root, time - 1), path)
    if data is None and not (created and commit):
        raise inconclusive(f"Neither the transcript nor git holds what {path} had before, so it cannot be reverted.")
    return data
