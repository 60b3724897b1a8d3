"""An experiment's result, and the JSON object that the command line and the server answer with."""

from __future__ import annotations

import hashlib
import itertools
from enum import StrEnum
from typing import Any, NamedTuple

from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.lab import Record
from fornax_lsp.experiments.outcomes import Ending, Outcome
from fornax_lsp.experiments.questions import Question
from fornax_lsp.experiments.reversals import diff
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.text import one_line

MOST_TESTS, MOST_FILES, LONGEST_DIFF = 200, 500, 200_000


class Arm(StrEnum):
    BASELINE = "baseline"
    INTERVENTION = "intervention"


class Observation(NamedTuple):
    id: str
    summary: str
    failures: tuple[str, ...] = ()


class Result(NamedTuple):
    question: Question
    computed_at: str
    isolation: Isolation
    outcome: Outcome  # Redacted.
    record: Record

    @property
    def notes(self) -> list[str]:
        return [one_line(note, 1000) for note in self.record.undoing.notes]

    @property
    def diff(self) -> str:
        changed = (reversal for reversal in self.record.undoing.reversals if reversal.current != reversal.undone)
        text = ""
        for reversal in itertools.islice(changed, MOST_FILES):
            text += diff(reversal)
            if len(text) > LONGEST_DIFF:
                break
        if len(text) <= LONGEST_DIFF and next(changed, None) is None:
            return text
        return text[:LONGEST_DIFF].rpartition("\n")[0] + "\n[the rest is left out]\n"

    def runs(self, arm: Arm) -> list[Run]:
        return self.record.baseline if arm is Arm.BASELINE else self.record.intervention

    def evidence(self, arm: Arm) -> list[Observation]:
        """Each run of that arm, or where nothing was to be run, its file."""
        prefix = f"{self.question.id}:{arm}"
        if self.question.setting.command or self.outcome.name is not Ending.COMPLETED:
            return [
                Observation(f"{prefix}:{number}", run.summary, tuple(map(one_line, sorted(run.failing)[:MOST_TESTS])))
                for number, run in enumerate(self.runs(arm), 1)
            ]
        (reversal,) = self.record.undoing.reversals
        data = reversal.current if arm is Arm.BASELINE else reversal.undone
        held = "absent" if data is None else f"{len(data):,} bytes, SHA-256 {hashlib.sha256(data).hexdigest()}"
        return [Observation(f"{prefix}:1", f"{one_line(reversal.path)}: {held}")]

    def as_json(self) -> dict[str, Any]:
        outcome, question = self.outcome, self.question
        evidence = {arm: self.evidence(arm) for arm in Arm}
        body: dict[str, Any] = {"reason": outcome.text}
        if outcome.name is Ending.COMPLETED:
            body = {"hypothesis_claim_id": question.claim, "hypothesis_relation": outcome.relation.value}
            body["summary"] = " ".join([outcome.text, *self.notes])
            body |= {f"{arm}_evidence_ids": [seen.id for seen in evidence[arm]] for arm in Arm}
        return {
            "experiment_id": question.id,
            "experiment_version": question.version,
            "computed_at": self.computed_at,
            "isolation": self.isolation.value,
            "outcome": {outcome.name.value: body},
            "evidence": {arm.value: [seen._asdict() for seen in evidence[arm]] for arm in Arm},
            "diff": self.diff,
            "culprits": [culprit._asdict() for culprit in outcome.culprits],
            "root": question.setting.tree.root,
            "changes": [change.as_json() for change in self.record.changes],
        }
