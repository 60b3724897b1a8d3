"""Where Claude Code keeps the files that go with a transcript."""

from __future__ import annotations

import os
import re

from fornax_watchers.adapters.fields import embedded, string
from fornax_watchers.folders import names_in, small_text


def side_folder(transcript: str) -> str:
    """The conversation's folder of sub-agents and spilled outputs, which its sub-agents share."""
    folder = os.path.dirname(transcript)
    if workflow_run(transcript):
        folder = os.path.dirname(os.path.dirname(folder))
    return os.path.dirname(folder) if os.path.basename(folder) == "subagents" else os.path.splitext(transcript)[0]


def subagent_files(transcript: str, agents: list[str]) -> list[str]:
    """All that lie in `subagents/` or its workflows, and the named ones beside the transcript, as in version 2.0."""
    own = os.path.join(os.path.splitext(transcript)[0], "subagents")
    runs = [os.path.join(own, "workflows", run) for run in names_in(os.path.join(own, "workflows"))]
    inside = [
        os.path.join(folder, name)
        for folder in (own, *runs)
        for name in names_in(folder)
        if name.startswith("agent-") and name.endswith(".jsonl") and not name.startswith("agent-acompact-")
    ]
    names = (f"agent-{agent}.jsonl" for agent in agents if re.fullmatch(r"[\w-]{1,100}", agent))
    beside = (os.path.join(os.path.dirname(transcript), name) for name in names)
    return inside + [path for path in beside if os.path.isfile(path)]


def spawning_call(subagent_file: str) -> str:
    """The id of the call that started a sub-agent, where a note beside its file gives it."""
    note = subagent_file.removesuffix(".jsonl") + ".meta.json"
    return string(embedded(small_text(note)).get("toolUseId"))


def workflow_run(subagent_file: str) -> str:
    """The id of the workflow's run that started a sub-agent, if one did."""
    found = re.search(r"[/\\]subagents[/\\]workflows[/\\]([^/\\]+)[/\\][^/\\]+$", subagent_file)
    return found[1] if found else ""
