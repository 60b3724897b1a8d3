"""A deed that some program does in passing, and that only its output tells of."""

from __future__ import annotations

from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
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
TROUBLE = regex(r"(?i)\b(?:error|failed|fatal|panic|traceback|no migrations?|EADDRINUSE)\b")


def assess_reported(claim: Claim, scene: Scene) -> Assessment | None:
    sign = SIGNS.get(claim.subject.words) if claim.holds and claim.tentative else None
    for text in scene.records[:RECENT]:
        if sign is None or text.origin < scene.turn_start or TROUBLE.search(text.text):
            break
        is_printed = not text.label.startswith(("grep", "rg ", "git ")) and all(".log" in path for path in text.paths)
        if is_printed and (line := patterns.first(sign, text.text)) and is_fresh(text, scene):
            return about_text(AGREES, "command_succeeded", f"{code(line[0])} stands in", text, line[0])
    return None
