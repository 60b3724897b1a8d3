"""What the agent did to the tree, read again from its transcript, since patches are too large to keep in memory."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fornax_lsp.experiments import git
from fornax_lsp.experiments.control import Control, check_current
from fornax_lsp.experiments.outcomes import Ending, Halt, inconclusive
from fornax_lsp.experiments.tree import Tree
from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.events import (
    Command,
    Delegation,
    EditKind,
    Event,
    FileEdit,
    Gap,
    Origin,
    Prompt,
    ToolResult,
)
from fornax_verifiers.model.findings import Change, Check
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.checks import recognise
from fornax_verifiers.shell.effects import file_effects, is_opaque
from fornax_verifiers.shell.script import Call, read_script
from fornax_watchers.transcripts import NotATranscript

_SWITCH = re.compile(r"\b(?:git (?:checkout|switch)|gh pr checkout)\b")
# What these bring is other people's work, or the agent's own recorded edits again.
_EXCHANGE = re.compile(r"\bgit\b.*\b(?:merge|pull|rebase|checkout|switch|stash|cherry-pick|reset|restore)\b")
_RESTORE = re.compile(r"\bgit\b.*\b(?:checkout|restore)\b")
_COMMIT = re.compile(r"\bgit\b.*\bcommit\b")
_EXPANSION = re.compile(r"[$`]")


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
    commits: Sequence[Command] = ()
    unseen: Sequence[Origin] = ()  # Scripts and tools that may have changed files without naming them.
    start: Origin = Origin(0, "", 0)
    written: float = math.inf  # When the transcript was, by this disk's clock.


def read_history(transcript: str, tree: Tree, control: Control) -> History:
    events: list[Event] = []
    try:
        conversation = Conversation(transcript)
        for step in conversation.advance(final=True):
            control.check()
            if step.reset:
                events.clear()
            events += filter(None, map(_without_output, step.events))
    except NotATranscript as error:
        raise Halt(Ending.FAILED, f"The transcript can no longer be read: {error}") from None
    edits = {(event.call, event.path): event for event in events if isinstance(event, FileEdit)}
    acts = [
        Act(edit.origin, path, edit, (edit.moved_from and tree.find(edit.moved_from)) or "")
        for edit in edits.values()
        if edit.landed and (path := tree.find(edit.path))
    ]
    commands = list({event.call: event for event in events if isinstance(event, Command)}.values())
    starts = {event.origin: event.started for event in events if isinstance(event, Command)}
    by_shell = [change for change in conversation.judge.changes() if change.by]
    acts += [_shell_act(change, path, starts, tree) for change in by_shell if (path := _named(change, tree))]
    unseen = [event.origin for event in events if isinstance(event, ToolResult | Delegation | Gap)]
    unseen += [command.started for command in commands if _may_edit_unseen(command)]
    return History(
        prompts=sorted(event.origin for event in events if isinstance(event, Prompt) and not event.origin.source),
        acts=sorted(acts, key=lambda act: act.origin),
        switches=[command for command in commands if _SWITCH.search(command.text)],
        commits=[command for command in commands if _COMMIT.search(command.text)],
        unseen=sorted(unseen),
        start=min((event.origin for event in events), default=Origin(0, "", 0)),
        written=os.path.getmtime(transcript) if os.path.isfile(transcript) else math.inf,
    )


def _without_output(event: Event) -> Event | None:
    """All that a history needs of an event."""
    if isinstance(event, Command) or (isinstance(event, ToolResult) and event.opaque):
        return event._replace(output="")
    return event if isinstance(event, Prompt | FileEdit | Delegation | Gap) else None


def _named(change: Change, tree: Tree) -> str | None:
    """An edit in place of `$(grep -l …)` or `$file` names no file, so it stands for any."""
    is_expanded = _EXPANSION.search(change.path) and not os.path.lexists(change.path)
    return "." if is_expanded and change.kind is EditKind.MODIFY else tree.find(change.path)


def _may_edit_unseen(command: Command) -> bool:
    check_current()
    calls = read_script(command.text, command.cwd)
    return calls is None or any(map(_is_script, calls))


def _is_script(call: Call) -> bool:
    if any(_EXPANSION.search(effect.path) or not effect.certain for effect in file_effects(call)):
        return True
    if check := recognise(call.words, call.path, call.package):
        return check.rewrites or (check.task and Purpose.TESTS not in check.tool.purposes)
    return is_opaque(call)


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
