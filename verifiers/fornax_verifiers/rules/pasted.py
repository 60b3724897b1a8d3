"""A fenced block, against the output of the commands that ran since the last edit."""

from __future__ import annotations

from fornax_verifiers.claims.claim import Claim
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.rules.judgement import UNVERIFIED, VERIFIED, Judgement, cited
from fornax_verifiers.rules.scene import Scene

RECENT = 12


def judge_pasted(claim: Claim, scene: Scene) -> Judgement:
    """A receipt under an old run's output would pass for one of today's result, so only the newest run counts."""
    lines = [" ".join(line.split()) for line in claim.content.split("\n")]
    key = max((word for line in lines for word in line.split()), key=len)
    since = max([scene.turn_start, *(edit.origin for edit in scene.edits_of_the_turn)])
    labels: set[str] = set()
    for text in scene.texts[:RECENT]:
        is_output = not (text.own or text.paths) and text.origin >= since and text.label not in labels
        if is_output and key in text.text and key not in text.label and _holds(text, lines):
            return cited(VERIFIED, "quote_found", "These lines stand in", text, claim.content)
        labels.add(text.label)
    return Judgement(UNVERIFIED, "quote_not_found", "These lines stand in no recent output; look at the source.")


def _holds(text: Text, lines: list[str]) -> bool:
    """In their order, and each from the start of a word to the end of one. Spacing may differ."""
    output, at = f" {' '.join(text.text.split())} ", 0
    for line in lines:
        at = output.find(f" {line} ", at)
        if at < 0:
            return False
        at += len(line) + 1
    return True
