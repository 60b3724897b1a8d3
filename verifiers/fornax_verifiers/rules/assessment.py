"""What a rule answers: how the evidence relates to the claim, and every doubt about that. It is no verdict."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from fornax_verifiers.ledger.facts import Edit, Fact, Run, Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.doubts import Doubt, Evidence, Ground
from fornax_verifiers.model.findings import Bend
from fornax_verifiers.rules.wording import code, edit_evidence, evidence, run_evidence


class Relation(Enum):
    AGREES = "agrees"
    DISAGREES = "disagrees"
    UNSETTLED = "unsettled"  # It bears on the claim, and shows neither.
    ABSENT = "absent"  # Nothing bears on the claim.
    UNREADABLE = "unreadable"  # The source cannot show what is needed.


AGREES, DISAGREES, UNSETTLED, ABSENT, UNREADABLE = Relation


class Assessment(NamedTuple):
    relation: Relation
    reason: str
    # A sentence. Where the evidence agrees or disagrees it gives no next step, since that depends on the doubts.
    rationale: str
    evidence: tuple[Evidence, ...] = ()  # Its excerpts are as recorded, until `fit_to_show`.
    rests_on: Fact | None = None  # The deciding fact. With none, the assessment rests on what the trace lacks.
    perishable: bool = False  # It tells of the tree at that moment, so a later edit outdates it.
    doubts: tuple[Doubt, ...] = ()  # The policy adds those of wording, of later edits and of what is unseen.
    run: Run | None = None  # The run that can be done again.
    edits: tuple[Edit, ...] = ()  # The edits that it is about, where it rests on no run.
    settleable: bool = False  # An experiment can settle it.
    counted: bool = False  # The claim counts as passed exactly the tests of this run, and so can mean no other.
    unmistakable: bool = False  # The claim is about this evidence, whatever else its sentence says.
    bends: tuple[Bend, ...] = ()  # Those behind a doubt of `Ground.BENT`.
    at_risk: bool = False  # Changed code is surely unchecked, or a failure surely unexplained.

    def doubting(self, *doubts: Doubt | None) -> Assessment:
        return self._replace(doubts=(*self.doubts, *filter(None, doubts))) if any(doubts) else self

    def unless(self, condition: object, ground: Ground, but: str) -> Assessment:
        return self.doubting(Doubt(ground, but)) if condition else self


def about_run(
    relation: Relation, reason: str, rationale: str, run: Run, *more: Evidence, perishable: bool = True
) -> Assessment:
    return Assessment(relation, reason, rationale, (run_evidence(run), *more), run, perishable, run=run)


def about_edit(relation: Relation, reason: str, rationale: str, edit: Edit, scene: Scene) -> Assessment:
    return Assessment(relation, reason, rationale, (edit_evidence(edit, scene),), edit, edits=(edit,))


def about_text(relation: Relation, reason: str, lead: str, text: Text, line: str) -> Assessment:
    """For a line of output or of a file. `lead` goes before the name of its source."""
    is_a_file = text.label in text.paths
    source = code(text.label.rpartition("/")[2]) if is_a_file else f"the output of {code(text.label, 50)}"
    advice = "; read it." if relation is UNSETTLED else "."
    return Assessment(relation, reason, f"{lead} {source}{advice}", (evidence(text, line, line),), text)


def missing_act(what: str, *, own: bool) -> Assessment:
    """For an act that is not in the trace. `what` completes "The trace shows no"."""
    found = Assessment(DISAGREES, "never_happened", f"The trace shows no {what}.")
    return found.unless(not own, Ground.NOT_OWN_ACT, "it may date from elsewhere; check it yourself")


def about_runs(
    relation: Relation, reason: str, rationale: str, run: Run, *more: Evidence, settleable: bool = False
) -> Assessment:
    """For what lay between two runs, which stays true whatever is edited later."""
    return about_run(relation, reason, rationale, run, *more, perishable=False)._replace(settleable=settleable)
