"""What the agent did to the tree, read again from its transcript, since patches are too large to keep in memory."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from fornax_lsp.experiments import git
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.outcomes import Ending, Halt, inconclusive
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.events import Command, FileEdit, Origin, Prompt
from fornax_verifiers.model.findings import Change, Check
from fornax_watchers.transcripts import NotATranscript

_SWITCH = re.compile(r"\b(?:git (?:checkout|switch)|gh pr checkout)\b")
# What these bring is other people's work, or the agent's own recorded edits again.
_EXCHANGE = re.compile(r"\bgit\b.*\b(?:merge|pull|rebase|checkout|switch|stash|cherry-pick|reset|restore)\b")
_RESTORE = re.compile(r"\bgit\b.*\b(?:checkout|restore)\b")


class Act(NamedTuple):
    """One change of the agent's to the tree."""

    origin: Origin
    path: str  # From the root. For a shell command it may be a folder or a pattern.
    what: FileEdit | Change
    moved_from: str = ""
    is_exchange: bool = False  # Git merged, switched or stashed.


class History(NamedTuple):
    prompts: list[Origin]
    acts: list[Act]  # In order.
    switches: list[Command]  # Commands that may have changed the branch.


def read_history(transcript: str, tree: Tree, control: Control) -> History:
    prompts: list[Origin] = []
    edits: dict[tuple[str, str], FileEdit] = {}
    switches: dict[str, Command] = {}
    starts: dict[Origin, Origin] = {}
    try:
        conversation = Conversation(transcript)
        for step in conversation.advance(final=True):
            control.check()
            if step.reset:
                prompts, edits, switches = [], {}, {}
            for event in step.events:
                if isinstance(event, Prompt) and not event.origin.source:
                    prompts.append(event.origin)
                elif isinstance(event, FileEdit):
                    edits[event.call, event.path] = event
                elif isinstance(event, Command):
                    starts[event.origin] = event.started
                    if _SWITCH.search(event.text):
                        switches[event.call] = event._replace(output="")
    except NotATranscript as error:
        raise Halt(Ending.FAILED, f"The transcript can no longer be read: {error}") from None
    acts = [
        Act(edit.origin, path, edit, (edit.moved_from and tree.find(edit.moved_from)) or "")
        for edit in edits.values()
        if edit.landed and (path := tree.find(edit.path))
    ]
    by_shell = [change for change in conversation.judge.changes() if change.by]
    acts += [_shell_act(change, path, starts, tree) for change in by_shell if (path := tree.find(change.path))]
    return History(sorted(prompts), sorted(acts, key=lambda act: act.origin), list(switches.values()))


def _shell_act(change: Change, path: str, starts: Mapping[Origin, Origin], tree: Tree) -> Act:
    """It is dated by its command's start, since the same command may go on to commit the change."""
    one_file = _RESTORE.search(change.by) and os.path.isfile(os.path.join(tree.root, path))
    is_exchange = bool(_EXCHANGE.search(change.by)) and not one_file
    return Act(starts.get(change.origin, change.origin), path, change, is_exchange=is_exchange)


def require_same_branch(check: Check, tree: Tree, history: Callable[[], History]) -> None:
    """Some agents record the branch only when they start, so one that the agent itself switched to counts as well."""
    recorded, current = check.branch, git.branch(tree.root)
    if not recorded or recorded == current or not git.has_branch(tree.root, recorded):
        return
    earlier = [command for command in history().switches if command.started <= check.started]
    if not (current and earlier and current in re.split(r"""[\s;&|'"]+""", earlier[-1].text)):
        now = f"the branch {current}" if current else "a detached HEAD"
        raise inconclusive(f"The check ran on the branch {recorded}, and the tree is now on {now}. Switch back first.")
