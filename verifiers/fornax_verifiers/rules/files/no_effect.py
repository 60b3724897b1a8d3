"""A `sed -i` succeeds whether or not its pattern matches. What the agent looked at next may show that it did not."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.facts import Action, Edit, Execution
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.model.events import State
from fornax_verifiers.paths import ends_with
from fornax_verifiers.rules.wording import code, evidence
from fornax_verifiers.shell.filters import SEARCHES, read_filter

SUBSTITUTION = re.compile(r"\bs([/|#@])(.+?)(?<!\\)\1(.*?)(?<!\\)\1")
SPECIAL = re.compile(r"[\\&$*\[^]")


def doubt_of_effect(edit: Edit, scene: Scene) -> Doubt | None:
    if not edit.by.startswith(("sed ", "perl ")):
        return None
    name, script = edit.path.rpartition("/")[2], SUBSTITUTION.search(edit.by)
    new = script[3] if script and not SPECIAL.search(script[3]) else ""
    for execution in reversed([each for each in scene.executions if each.origin >= edit.origin]):
        steps = execution.actions[edit.start[1] + 1 :] if execution.account is edit.account else execution.actions
        if any(step.inner[:1] == ("git",) and step.inner[1:2] not in (("diff",), ("status",)) for step in steps):
            break
        if (
            len(steps) == 1
            and execution.state is State.FINISHED
            and _shows_no_change(steps[0], name, new, execution, scene)
        ):
            but = f"{code(' '.join(steps[0].words), 50)} then showed no such change; look at the file"
            return Doubt(Ground.NOT_COVERED, but, "file_differs", (evidence(execution, " ".join(steps[0].words)),))
    reads = [text for text in scene.records if text.label == edit.path and text.origin > edit.origin]
    if new and script and reads and new not in reads[-1].text and script[2].replace("\\", "") in reads[-1].text:
        return Doubt(Ground.NOT_COVERED, "the file still held the old text after that; look at it", "file_differs")
    return None


def _shows_no_change(step: Action, name: str, new: str, execution: Execution, scene: Scene) -> bool:
    output = "".join(text.text for text in scene.texts_of(execution))
    words, names_it = step.inner, any(ends_with(word, name) for word in step.inner)
    if words[:2] in (("git", "diff"), ("git", "status")) and not {"--cached", "--staged", "--check"} & set(words):
        is_of_all = all(word[:1] == "-" for word in words[2:])
        return (names_it or is_of_all) and step.status == 0 and (not output.strip() or "working tree clean" in output)
    if not (new and names_it):
        return False
    if words[0] in SEARCHES:  # A search shows something only if the new text would have matched.
        search = read_filter(list(words))
        return search is not None and not search.inverted and search.passes(new) and new not in output
    return words[0] == "cat" and len(words) == 2 and new not in output
