"""The steps inside a shell script that the agent wrote and then ran."""

from __future__ import annotations

from collections.abc import Iterator

from fornax_verifiers.ledger.edits import file_after
from fornax_verifiers.ledger.facts import Action, Execution
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.paths import is_absolute, resolve
from fornax_verifiers.shell.outcomes import share_out
from fornax_verifiers.shell.script import read_script

SHELLS = frozenset({"bash", "sh", "zsh"})
LONGEST_SCRIPT = 20_000


def steps_of_own_scripts(scene: Scene) -> Iterator[tuple[Execution, Action]]:
    """Newest first. A script may stop anywhere, so a step counts only if the script printed how it ended."""
    for execution in scene.executions:
        for action in reversed(execution.actions):
            source = _source_of(action, execution, scene)
            calls = read_script(source, "") if 0 < len(source) < LONGEST_SCRIPT else None
            if not calls:
                continue
            output = next((text.text for text in scene.texts_of(execution)), "")
            for call, outcome in reversed(list(zip(calls, share_out(calls, output, None), strict=True))):
                if outcome.status is not None and call.words and not call.step.conditional:
                    yield execution, Action(tuple(call.step.words), tuple(call.words), True, outcome.status)


def _source_of(action: Action, execution: Execution, scene: Scene) -> str:
    word = "".join(action.words[1:2] if action.words[:1] and action.words[0] in SHELLS else action.words[:1])
    if not word.endswith(".sh"):
        return ""
    if not is_absolute(word) and any(each.inner[:1] == ("cd",) for each in execution.actions):
        return ""
    path = resolve(scene.root, word)
    edit = next((each for each in scene.edits if each.path == path and each.start < execution.start), None)
    return (edit and edit.landed and file_after(edit)) or ""
