"""What git's own lines show of the history, wherever they were printed: by a hook, a script or a later look."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fornax_verifiers.ledger.facts import GitFact, Text
from fornax_verifiers.ledger.git import SIGNS
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act
from fornax_verifiers.output import patterns

HASH = re.compile(r"[0-9a-f]{7,40}")
ASKS_GIT = re.compile(r"\b(?:git|gh|jj)\b")
LOGGED = r"^[0-9a-f]{7,40} (?:\(.*?\) )?(.*)"
OF_A_RANGE = r"git log [^;&|]*\w(?<!HEAD)\.\.[^;&|]*(?:&1)?$"  # `HEAD..main` lists those of others.
SUBJECT = r"""-a?m ['"](?:\$\(cat <<\S+\s+)?([^'"\n]{12,})"""

Line = tuple[Text, str]


def shown_by(name: str, scene: Scene) -> GitFact | Text | None:
    """The act or the output that gives this hash as a commit's."""
    for fact in scene.git:
        if fact.ok and any(
            HASH.fullmatch(each) and (each.startswith(name) or name.startswith(each)) for each in fact.names
        ):
            return fact
    holding = (text for text in scene.records if name[:7] in text.text)
    return next((text for text in holding if _is_gits(text, name[:7], scene)), None)


def _is_gits(text: Text, name: str, scene: Scene) -> bool:
    """A long output is kept in a file and read from there, and a label holds only the start of a long command."""
    steps = scene.steps_of(text)
    echoed = " ".join(word for step in steps if step.echoes for word in step.inner)
    if text.text.count(name) <= echoed.count(name):
        return False  # The agent printed it.
    return bool(
        (ASKS_GIT.search(text.label) and "gh issue" not in text.label)
        or re.search(rf"(?m)^(?:\[\S+ {name}\w*\] |commit {name}\w{{33}})", text.text)
        or any(step.inner[:1] == ("git",) for step in steps)
    )


def logged_since(commit: GitFact, scene: Scene) -> Line | None:
    """A later log that begins with the commit's subject, which no earlier one had."""
    subject = match[1].strip() if (match := patterns.first(SUBJECT, commit.source)) else ""
    for text, lines in reversed(list(_logs(scene))) if subject else ():
        if any(line[1].startswith(subject) for line in lines):
            return (text, lines[0][0]) if text.origin >= commit.origin and lines[0][1].startswith(subject) else None
    return None


def listing_of(count: int, scene: Scene) -> Line | None:
    """A log of a range, in this turn and since the last commit, that lists so many."""
    last = next((fact.origin for fact in scene.git if fact.act is Act.COMMIT and fact.ok), scene.turn_start)
    for text, lines in _logs(scene):
        if text.origin >= max(last, scene.turn_start) and len(lines) == count and re.search(OF_A_RANGE, text.label):
            return text, lines[0][0]
    return None


def merge_of(number: str, scene: Scene) -> Line | None:
    """GitHub puts a pull request's number into the subject of the commit that merges it."""
    for text, lines in _logs(scene):
        for line in lines:
            if line[1].endswith(f"(#{number})") or line[1].startswith(f"Merge pull request #{number} "):
                return text, line[0]
    return None


def rejected_push(scene: Scene) -> Line | None:
    """Git's complaint in this turn's output of a script, or of a shell on another machine."""
    for text in scene.records:
        is_output = text.origin > scene.turn_start and not text.paths
        if is_output and (line := patterns.first(SIGNS[Act.PUSH].failed, text.text)):
            return text, line[0].strip()
    return None


def _logs(scene: Scene) -> Iterator[tuple[Text, list[re.Match[str]]]]:
    for text in scene.records:
        if "git log" in text.label and (lines := patterns.every(LOGGED, text.text)):
            yield text, lines
