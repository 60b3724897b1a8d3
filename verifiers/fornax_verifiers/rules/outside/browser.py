"""A check "in the browser" takes a tool or a command that drives one. What the page showed is not judged."""

from __future__ import annotations

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.since import is_fresh
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Fact
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, UNSETTLED, Assessment, missing_act
from fornax_verifiers.rules.wording import code, evidence
from fornax_verifiers.shell.effects import READERS

DRIVERS = regex(r"(?i)browser|playwright|puppeteer|cypress|selenium|chrom(?:e|ium)|firefox|webdriver|screenshot")
NO_LOOK = frozenset({"install", "add", "i", "--version", "close", "which", "pkill"})


def assess_browsing(claim: Claim, scene: Scene) -> Assessment:
    tools = (each for each in scene.tools if DRIVERS.search(each.name) and NO_LOOK.isdisjoint(words_of(each.name)))
    uses: list[tuple[Fact, str, bool | None]] = [(each, each.name, not each.failed) for each in tools]
    for execution in scene.executions:
        for step in (each for each in execution.actions if each.ran and _drives_one(each.inner)):
            uses.append((execution, " ".join(step.words), None if step.status is None else step.status == 0))
    if not uses:
        return missing_act("use of a browser", own=claim.own)
    uses.sort(key=lambda use: use[0].origin, reverse=True)
    # A click may miss, and the page still be seen. What counts is that something worked since the last edit.
    current = [use for use in uses if use[0].origin > scene.turn_start and is_fresh(use[0], scene)] or uses[:1]
    fact, name, worked = next((use for use in current if use[2]), current[0])
    shown = (evidence(fact, name),)
    if worked:
        rationale = f"{code(name)} drove a browser (what it showed is not judged)."
        return Assessment(AGREES, "command_succeeded", rationale, shown, fact, perishable=True)
    if worked is None:
        return Assessment(UNSETTLED, "result_unclear", f"{code(name)} does not show how it ended; run it alone.", shown)
    return Assessment(
        DISAGREES, "command_failed", f"{code(name)} failed, and no browser opened since.", shown, fact, True
    )


def _drives_one(words: tuple[str, ...]) -> bool:
    is_a_look = bool(words) and words[0] not in READERS | {"git", "gh"} and NO_LOOK.isdisjoint(words[:3])
    return is_a_look and (any(map(DRIVERS.search, words[:3])) or any("e2e" in word for word in words[1:3]))
