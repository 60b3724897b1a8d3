"""A fenced block, against the output of the commands that ran since the last edit."""

from __future__ import annotations

from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.rules.assessment import ABSENT, AGREES, Assessment, about_text
from fornax_verifiers.text import plain

RECENT = 12
FURTHEST = 40
SEARCHES = ("grep", "rg ", "Grep", "git grep")  # Source that can print those words does not show that it did.
TROUBLE = regex(r"(?i)\berr|error|fail|panic|fatal|exception|cannot|denied|invalid|not found")
TALLY = regex(r"(?i)\bpass|\bok\b|succe|\b(?:\d+|no) (?:errors?|fail)")
PRESENT = regex(r"(?i)\b(?:still|now)\b")
# What a CI log puts before each line (its job, its step and the time), or a task runner (the package and the task).
STAMP = regex(r"(?m)^(?:(?:[^\t\n]*+\t){0,2}\d{4}-\d\d-\d\dT[\d:.]++Z |[\w@/-]++(?::[\w-]++){1,2}: )")


def assess_pasted(claim: Claim, scene: Scene) -> Assessment:
    """A receipt under an old run's output would pass for one of today's result, so only the newest run counts."""
    lines = [" ".join(line.split()) for line in claim.content.split("\n")]
    key = max((word for line in lines for word in line.split()), key=len)
    labels: set[str] = set()
    for text in scene.texts[:RECENT]:
        is_output = not (text.own or text.paths) and text.origin >= scene.turn_start and text.label not in labels
        if (
            is_output
            and key in text.text
            and key not in text.label
            and _holds(text, lines)
            and is_fresh(text, scene)
            and not _is_outdated(text, scene)
        ):
            return about_text(AGREES, "quote_found", "These lines stand in", text, claim.content)
        labels.add(text.label)
    lead = scene.prose[max(claim.start - 200, 0) : claim.start].rstrip("`\n").rpartition("\n")[2]
    if _is_bad_news(claim.content) and not PRESENT.search(lead) and (older := _once_printed(lines, key, scene)):
        return about_text(AGREES, "quote_found", "These words stand in", older, claim.content)
    return Assessment(ABSENT, "quote_not_found", "These lines stand in no recent output; look at the source.")


def _is_bad_news(block: str) -> bool:
    return TROUBLE.search(block) is not None and not TALLY.search(block)


def _once_printed(lines: list[str], key: str, scene: Scene) -> Text | None:
    """An error is often quoted in part, and after it was mended. It vouches for nothing that holds now."""
    parts = [part.strip() for line in lines for part in line.replace("…", "...").split("...")]
    for text in scene.records[:FURTHEST]:
        if not text.paths and key.strip(".…") in text.text and key not in text.label and "\n@@ " not in text.text:
            output = " ".join(plain(text.text).split())
            if not text.label.startswith(SEARCHES) and all(part in output for part in parts):
                return text
    return None


def _holds(text: Text, lines: list[str]) -> bool:
    """In their order, and each whole, since "42 passed" is the end of "1 failed, 42 passed". Spacing may differ."""
    return _has_lines(text.text, lines) or _has_lines(STAMP.sub("", plain(text.text)), lines)


def _has_lines(text: str, lines: list[str]) -> bool:
    firsts = {line.partition(" ")[0] for line in lines}
    output = (" ".join(words) for line in text.split("\n") if (words := line.split()) and words[0] in firsts)
    return all(line in output for line in lines)


def _is_outdated(text: Text, scene: Scene) -> bool:
    """Whether it is the output of a check that has run again since."""
    purposes = {run.purposes[:1] for run in scene.runs[:RECENT] if run.account is text.account}
    return any(run.origin > text.origin and run.purposes[:1] in purposes for run in scene.runs[:RECENT])
