"""Works out what today's files would hold without some of the agent's edits, keeping everyone else's work."""

from __future__ import annotations

import fnmatch
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fornax_lsp.experiments import git
from fornax_lsp.experiments.agent_edits import Act, History
from fornax_lsp.experiments.control import check_current
from fornax_lsp.experiments.outcomes import Halt, inconclusive, listed
from fornax_lsp.experiments.patches import Conflict, is_recorded, lf, side, text_after, unpatch
from fornax_lsp.experiments.reversals import Choice, Reversal, Undoing
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.model.events import EditKind, FileEdit, Origin
from fornax_verifiers.model.findings import Change
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.redaction import MASK

BEGINNING = Origin(float("-inf"), "", 0)
BOM = "\ufeff"
MOST_NOTES = 5
_MAKES_A_FILE = (EditKind.CREATE, EditKind.RENAME)
CLOCK_SLACK = 60  # Seconds by which a file may seem older than the record of the act that wrote it.


class Unrecorded(Exception):
    """The record does not hold what the file was before."""


class Wanted(NamedTuple):
    """A file that git must give."""

    before: Origin
    created: bool  # The agent may have made it, so git need not have it.


def last_editing_prompt(history: History, claim: Origin, choice: Choice) -> Origin:
    """The user's last prompt before the claim that led to chosen edits. Notes count only if there is no source."""
    earlier = [act for act in history.acts if not act.is_exchange and act.origin < claim]
    chosen = [act for act in earlier if choice(act.path)] or [act for act in earlier if act.path == "."]
    last = max((act.origin for act in chosen if is_source(act.path)), default=chosen[-1].origin if chosen else claim)
    return max((prompt for prompt in history.prompts if prompt <= last), default=BEGINNING)


def undo(
    tree: Tree, history: History, since: Origin, choice: Choice, named: Sequence[str] = (), *, strict: bool = True
) -> Undoing:
    """Undoes the chosen edits from `since` on. A `named` file that the agent did not edit goes back to git's.

    An edit to a source file that cannot be undone raises `Halt`, or unless `strict`, leaves that file as it is.
    """
    window = [act for act in history.acts if act.origin >= since]
    acts = [each for act in window if not act.is_exchange for each in _file_by_file(act, tree, history)]
    files: dict[str, bytes | None] = {}
    unrecorded: dict[str, Wanted] = {}
    faults: dict[str, Halt] = {}
    for story in _stories(acts):
        paths = list(dict.fromkeys(path for act in story for path in (act.path, act.moved_from) if path))
        try:
            files |= _undo_story(tree, story, paths) if any(map(choice, paths)) else {}
        except Unrecorded:
            first = {act.path: act.what.kind for act in reversed(story)}
            unrecorded |= {path: Wanted(story[0].origin, first.get(path) in _MAKES_A_FILE) for path in paths}
        except Halt as halt:
            check_current()
            faults |= dict.fromkeys(paths, halt)
    for path in sorted(set(named).difference(files, unrecorded, faults)):
        unrecorded[path] = Wanted(max(since, history.start), created=False)
    from_git = _from_git(tree, history, unrecorded, faults)
    left = [path for path in faults if is_source(path) or path in named]
    if left and strict:
        raise faults[left[0]]
    notes = [
        f"{path} was left as it is: the edit to it cannot be undone, and it is no source file."
        for path in faults
        if path not in left
    ][:MOST_NOTES]
    if from_git:
        notes.append(
            f"The transcript does not hold what {listed(list(from_git))} had before, so git's version was used. "
            "That also drops any uncommitted work there from before the agent's edit."
        )
    if exchanges := [act.what.by for act in window if act.is_exchange and isinstance(act.what, Change)]:
        notes.append(f"What `{exchanges[-1]}` did to the tree was kept.")
    every = (Reversal(path, tree.read(path), data) for path, data in sorted((files | from_git).items()))
    return Undoing(tuple(item for item in every if item.current != item.undone), tuple(notes), left=tuple(left))


def commit_before(tree: Tree, history: History, moment: Origin) -> str:
    later = [command.text for command in history.commits if command.started >= moment]
    return git.commit_at(tree.root, moment.time, later)


def changed_files(tree: Tree, history: History, commit: str, since: Origin) -> list[str]:
    """The files that may differ from the commit, but for those that were last written before `since`."""
    time = min(since.time, history.written) - CLOCK_SLACK
    changed = git.changed_since(tree.root, commit)
    return [path for path in changed if tree.find(path) == path and tree.may_have_changed(path, time)]


def _file_by_file(act: Act, tree: Tree, history: History) -> list[Act]:
    """Where a command named a folder, a pattern or nothing, git tells which files it may have changed."""
    if isinstance(act.what, FileEdit) or os.path.isfile(os.path.join(tree.root, act.path)):
        return [act]
    if not (commit := commit_before(tree, history, act.origin)):
        return [act] if is_source(act.path) else []
    edits = {other.path: other for other in reversed(history.acts) if other.path != act.path}
    made_later = {path for path, first in edits.items() if first.origin > act.origin and _creates(first)}
    paths = [
        path
        for path in changed_files(tree, history, commit, act.origin)
        if act.path == "." or is_within(path, act.path) or fnmatch.fnmatch(path, act.path)
        if path not in made_later
    ]
    # A file that was made and removed again is in no commit, but its earlier edits must not be looked for.
    paths += [other.path for other in history.acts if isinstance(other.what, FileEdit) and other.path == act.path]
    return [act._replace(path=path) for path in dict.fromkeys(paths)]


def _creates(act: Act) -> bool:
    """A shell's `>` may as well overwrite a file."""
    return isinstance(act.what, FileEdit) and act.what.kind is EditKind.CREATE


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


def _undo_story(tree: Tree, story: Sequence[Act], paths: Sequence[str]) -> dict[str, bytes | None]:
    """The files before the story. Raises `Unrecorded` if its own record is not enough to tell."""
    edits = [(act, act.what) for act in story if isinstance(act.what, FileEdit)]
    if len(edits) < len(story):
        raise Unrecorded
    files = {path: tree.read(path) for path in paths}
    for act, edit in reversed(edits):
        check_current()
        try:
            earlier = _before(files[act.path], edit)
        except Conflict:
            raise inconclusive(
                f"The agent's edit to {act.path} (line {act.origin.line} of the transcript) no longer applies: "
                "those lines have changed since, or stand more than once, so it cannot be undone without guessing."
            ) from None
        files[act.path] = None
        files[act.moved_from or act.path] = earlier
    return files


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


def _from_git(
    tree: Tree, history: History, wanted: Mapping[str, Wanted], faults: dict[str, Halt]
) -> dict[str, bytes | None]:
    """Asks git once for all the files of one command. Those that it cannot give are added to `faults`."""
    by_moment: dict[Origin, list[str]] = {}
    for path, want in wanted.items():
        by_moment.setdefault(want.before, []).append(path)
    files: dict[str, bytes | None] = {}
    for moment, paths in by_moment.items():
        commit = commit_before(tree, history, moment)
        found = git.contents(tree.root, commit, paths) if commit else dict.fromkeys(paths)
        if commit and (same := [path for path in paths if _holds(tree, path, found.get(path))]):
            # Git keeps whole seconds, so that commit may have come just after the edit.
            found |= git.contents(tree.root, commit_before(tree, history, moment._replace(time=moment.time - 1)), same)
        for path in paths:
            if path not in found:
                faults[path] = git.filtered(path)
            elif found[path] is None and not (wanted[path].created and commit):
                faults[path] = inconclusive(
                    f"Neither the transcript nor git holds what {path} had before, so it cannot be reverted."
                )
            else:
                files[path] = found[path]
    return files


def _holds(tree: Tree, path: str, data: bytes | None) -> bool:
    return not os.path.isdir(os.path.join(tree.root, path)) and tree.read(path) == data
