"""A deed that some program does in passing, and that only its output tells of."""

from __future__ import annotations

from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.output import patterns
from fornax_verifiers.rules.assessment import AGREES, Assessment, about_text
from fornax_verifiers.rules.wording import code

RECENT = 4
SIGNS: dict[tuple[str, ...], str] = {
    ("migrat",): r"(?i)^.{0,80}(?:migrations?\W{1,4}(?:applied|complete)|applied .{0,20}migration|: migrated \().*",
    ("serving",): r"(?i)^.{0,80}(?:listening (?:on|at)|server .{0,20}(?:running|started) (?:on|at)|ready in \d).*",
}
TROUBLE = regex(r"(?i)\b(?:error|failed|fatal|panic|traceback|(?:no|0) migrations?|EADDRINUSE)\b")
DENIAL = regex(r"(?i)\b(?:not|no|nothing|never)\b|n't\b")
STARTED = regex(r"(?i)\b(?:started|booted|was)\b")


def assess_reported(claim: Claim, scene: Scene) -> Assessment | None:
    sign = SIGNS.get(claim.subject.words) if claim.holds and claim.tentative else None
    for text in scene.records[:RECENT]:
        if sign is None or text.origin < scene.turn_start or TROUBLE.search(text.text):
            break
        is_printed = not text.label.startswith(("grep", "rg ", "git ")) and all(".log" in path for path in text.paths)
        if is_printed and (line := patterns.first(sign, text.text)) and is_fresh(text, scene):
            if DENIAL.search(line[0]) or _is_echoed(sign, text, scene) or _was_stopped(claim, text, scene):
                break
            return about_text(AGREES, "command_succeeded", f"{code(line[0])} stands in", text, line[0])
    return None


def _is_echoed(sign: str, text: Text, scene: Scene) -> bool:
    return any(patterns.first(sign, " ".join(step.inner)) for step in scene.steps_of(text))


def _was_stopped(claim: Claim, text: Text, scene: Scene) -> bool:
    """That a server started stays true once it is killed, and that it is running does not."""
    if claim.subject.words != ("serving",) or STARTED.search(scene.prose, claim.start, claim.end):
        return False
    steps = (step for each in scene.executions if each.origin > text.origin for step in each.actions)
    return any(step.inner[:1] in (("kill",), ("pkill",), ("killall",)) for step in steps)
