"""Whether an act that is not in the trace could be somebody else's, which the agent was told of or has read about."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Act, Claim, Kind
from fornax_verifiers.model.doubts import Doubt, Ground
from fornax_verifiers.paths import ends_with

FIRST_PERSON = re.compile(r"(?:^|\W)(?:I|I['’]ve|[Ww]e|[Ww]e['’]ve)(?: \w+){0,2}? \W{0,2}$|^I\W")
LONGEST_REPORT = 500  # In a longer text, words of git and of files are more often part of an explanation.
SENTENCE = re.compile(r"[.:;!] |\n")
HUNK = re.compile(r"\n(?:diff --git|--- a/|\+\+\+ b/|@@ )")
LISTS_PULLS = re.compile(r"\bgh (?:pr (?:list|status)|search prs)|(?:list|search)_pull_requests")


def doubt_of_hearsay(claim: Claim, name: str, scene: Scene) -> Doubt | None:
    """A claim without "I" may describe a diff, a history or a note that names the same thing."""
    lead = scene.prose[max(0, claim.start - 30) : claim.start]
    lead = SENTENCE.split(lead)[-1]
    if FIRST_PERSON.search(lead) or FIRST_PERSON.match(scene.prose[claim.start : claim.end]):
        return None
    if claim.act is Act.PULL_REQUEST and _has_listed_pull_requests(scene):
        return Doubt(Ground.NOT_OWN_ACT, "the words may tell of those that were listed; see GitHub")
    opens_a_sentence = scene.prose[claim.start : claim.end].lstrip("*_")[:1].isupper()
    if scene.edits_of_the_turn or any(not fact.seen_only for fact in scene.git if fact.origin > scene.turn_start):
        but = "the words may describe something else; check it yourself"
        return Doubt(Ground.NOT_OWN_ACT, but) if len(scene.prose) > LONGEST_REPORT else None
    # The agent has done nothing in this turn, so it is more likely reviewing, planning or explaining.
    told = [each.text for each in scene.speech if each.by_user]
    if name and any(name in text and HUNK.search("\n" + text) for text in told + [text.text for text in scene.records]):
        return Doubt(Ground.NO_CLAIM, "the agent has read a diff of it")
    if claim.kind is Kind.GIT and not (scene.edits or opens_a_sentence):
        return Doubt(Ground.NO_CLAIM, "there was no work to do that with")
    read = (text.text for text in scene.records if not any(ends_with(path, name) for path in text.paths))
    if len(scene.prose) > LONGEST_REPORT or (
        name and claim.kind is not Kind.GIT and any(name in each for each in read)
    ):
        return Doubt(Ground.NOT_OWN_ACT, "the agent may be telling of what it read; check it yourself")
    return None


def is_a_recap(claim: Claim, scene: Scene) -> bool:
    """An agent that has only looked around, and writes at length without "I", is telling how it found the project."""
    says_i = re.search(r"\bI\b", scene.prose[max(0, claim.start - 30) : claim.end])
    return not (scene.edits or says_i) and bool(scene.records) and len(scene.prose) > LONGEST_REPORT


def _has_listed_pull_requests(scene: Scene) -> bool:
    return any(LISTS_PULLS.search(text.label) for text in scene.records if text.origin > scene.turn_start)
