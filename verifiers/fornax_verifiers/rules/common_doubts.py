"""The doubts that hold for every kind of claim, so that no rule has to remember them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from fornax_verifiers.evidence.name_match import words_of
from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.evidence.unseen import Hidden, unseen_since
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Fact, GitFact, Result, Run, Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Kind, Reading
from fornax_verifiers.model.doubts import Doubt, Evidence, Ground
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.rules.assessment import AGREES, DISAGREES, Assessment
from fornax_verifiers.rules.hearsay import is_a_recap
from fornax_verifiers.rules.wording import code, edit_evidence, what_changed

TESTS_PASSED = regex(r"(?i)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b")
SHORT_RECORD = 10  # With no more commands and edits than this, words have little else to be about.
MAY_MEND = re.compile(
    r"(?i)\.(?:sh|py|ps1|rb|m?js)\b|<<|\b(?:make|docker|ssh|mcp_\w+|fix|patch|gen|generate|codemod|migrate|update|apply"
    r"|seed|reset|restore|setup|install|tests?|check|verify)(?![\w-])"
)


def with_common_doubts(claim: Claim, found: Assessment, scene: Scene) -> Assessment:
    if found.relation not in (AGREES, DISAGREES):
        return found
    if found.rests_on and found.perishable:
        found = found.doubting(*_of_later_edits(found.rests_on, scene))
    if found.relation is AGREES and found.perishable and isinstance(found.rests_on, Run):
        found = found.doubting(_of_delegated_work(found.rests_on, scene))
    if found.relation is DISAGREES:
        found = found.doubting(*_of_the_unseen(found.rests_on, scene), *of_the_wording(claim, found.run))
        is_long = len(scene.executions) + len(scene.edits) > SHORT_RECORD
        but = "the rest of the sentence may point elsewhere; see what it means"
        found = found.unless(claim.embedded and is_long and not found.unmistakable, Ground.EMBEDDED, but)
        recap = found.reason == "never_happened" and is_a_recap(claim, scene)
        found = found.unless(recap, Ground.NOT_OWN_ACT, "the agent may be telling of earlier work; check it yourself")
    return found


def of_the_wording(claim: Claim, run: Run | None) -> Iterator[Doubt]:
    # Words that the command line shares, such as "under the race detector", describe that very run.
    unread = words_of(" ".join(claim.unread))
    if claim.unread and not (run and 0 < len(unread) <= 2 * len(unread & words_of(run.source))):
        yield Doubt(Ground.UNREAD, f"{code(' '.join(claim.unread), 40)} may limit the claim; see what it means")
    if claim.reading is not Reading.SURE:
        yield Doubt(Ground.WORDING, "the words have another fair reading; see what they mean")
    elif claim.past and claim.kind is not Kind.GIT:
        yield Doubt(Ground.WORDING, "the claim may be about an earlier state; see which is meant")


def _of_later_edits(fact: Fact, scene: Scene) -> Iterator[Doubt]:
    failed = isinstance(fact, Run) and fact.result is not Result.PASSED
    reason = "git_unsettled" if isinstance(fact, GitFact) else "stale_failure" if failed else "stale_pass"
    if edits := changes_since(fact, scene):
        but = f"{what_changed(edits, scene)} changed after that; run it again"
        yield Doubt(Ground.STALE, but, reason, (edit_evidence(edits[0], scene),))
    # An edit takes two records, its call and its result, so the loss of one hides none.
    if len(gaps := unseen_since(fact.origin, scene, Hidden.RECORDS)) > 1:
        but = "later records are unreadable and may hide an edit; run it again"
        yield Doubt(Ground.LOST, but, reason, (Evidence(gaps[0].origin, gaps[0].what),))


def _of_delegated_work(run: Run, scene: Scene) -> Doubt | None:
    """A sub-agent that only looks leaves a pass standing. One that was asked to change code as good as surely did."""
    agent = next((each for each in unseen_since(run.origin, scene, Hidden.SUB_AGENT) if each.changes), None)
    if agent is None or run.result is not Result.PASSED or Purpose.CI in run.purposes:
        return None
    but = "then a sub-agent, whose work is not recorded, was asked to change code; run it again"
    return Doubt(Ground.LOST, but, "stale_pass", (Evidence(agent.origin, agent.what),))


def _of_the_unseen(fact: Fact | None, scene: Scene) -> Iterator[Doubt]:
    if fact is None:
        for unseen in unseen_since(None, scene)[:1]:
            yield Doubt(Ground.UNSEEN, f"{unseen.kind.value}; check it yourself")
        return
    doubts: dict[Ground, Doubt] = {}
    for unseen in unseen_since(fact.origin, scene):
        if unseen.kind is Hidden.SUB_AGENT:
            doubt = Doubt(Ground.HEARSAY, "a sub-agent's unrecorded work came after that; check it yourself")
        elif unseen.kind is Hidden.CHECKER and isinstance(fact, Run) and (fact.is_tests or "hook" not in unseen.what):
            continue  # It mends no test. A hook may mend what a linter found.
        else:
            is_idle = unseen.kind is Hidden.PROGRAM and not MAY_MEND.search(unseen.what)
            what = "a gap in the record" if unseen.kind is Hidden.RECORDS else code(unseen.what, 50)
            but = f"{what} came after that, and may have altered it; check it yourself"
            doubt = Doubt(Ground.PROGRAM if is_idle else Ground.UNSEEN, but)
        doubts.setdefault(doubt.ground, doubt)
    yield from doubts.values()
    if isinstance(fact, Run) and fact.is_tests and (text := _unattributed_pass(fact, scene)):
        yield Doubt(Ground.UNSEEN, f"then {code(text.label, 50)} told of tests that passed; run it again")


def _unattributed_pass(run: Run, scene: Scene) -> Text | None:
    """A program that we do not take for a runner may have run them again."""
    known = {each.account for each in scene.runs if each.is_tests and each.report}
    later = takewhile(lambda text: text.origin > run.origin, scene.records)
    outputs = (text for text in later if text.account not in known and not text.paths)
    return next((text for text in outputs if TESTS_PASSED.search(text.text[-2000:]) and "git " not in text.label), None)
