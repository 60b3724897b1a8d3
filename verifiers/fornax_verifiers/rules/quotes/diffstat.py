"""The size of a change, against the last summary of a diff that git printed."""

from __future__ import annotations

import re

from fornax_verifiers.evidence.since import changes_since
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.rules.assessment import ABSENT, AGREES, UNSETTLED, Assessment, about_text
from fornax_verifiers.rules.wording import code

SUMMARY = r"(?m)^ ?(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?"
MEASURES = (Measure.GROUPS, Measure.INSERTED, Measure.DELETED)


def assess_size(claim: Claim, scene: Scene) -> Assessment:
    for text in scene.texts:
        if text.origin < scene.turn_start:
            break
        summaries = list(re.finditer(SUMMARY, text.text)) if " changed" in text.text and not text.own else []
        if summaries and changes_since(text, scene):
            break
        for summary in summaries:
            counted = dict(zip(MEASURES, map(int, summary.groups("0")), strict=True))
            if all(counted[figure.measure] == figure.value for figure in claim.figures):
                return about_text(AGREES, "quote_found", f"{code(summary[0])} stands in", text, summary[0])
        if summaries:  # The claim may count another range of commits.
            line = summaries[-1][0]
            return about_text(UNSETTLED, "figure_unconfirmed", f"The figures differ from {code(line)}, in", text, line)
    return Assessment(ABSENT, "quote_not_found", "No current summary of a diff gives that; see `git diff --stat`.")
