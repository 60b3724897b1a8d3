"""The size of a change, against the last summary of a diff that git printed."""

from __future__ import annotations

import re

from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.claim import Claim, Measure
from fornax_verifiers.rules.judgement import REVIEW, UNVERIFIED, VERIFIED, Judgement, cited, code

SUMMARY = r"(?m)^ ?(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) deletions?\(-\))?"
MEASURES = (Measure.GROUPS, Measure.INSERTED, Measure.DELETED)


def judge_size(claim: Claim, scene: Scene) -> Judgement:
    since = max(
        [scene.turn_start, *(edit.origin for edit in scene.edits_of_the_turn if not edit.by.startswith("git "))]
    )
    for text in scene.texts:
        if text.origin < since:
            break
        summaries = list(re.finditer(SUMMARY, text.text)) if " changed" in text.text and not text.own else []
        for summary in summaries:
            counted = dict(zip(MEASURES, map(int, summary.groups("0")), strict=True))
            if all(counted[figure.measure] == figure.value for figure in claim.figures):
                return cited(VERIFIED, "quote_found", f"{code(summary[0])} stands in", text, summary[0])
        if summaries:  # The claim may count another range of commits.
            line = summaries[-1][0]
            return cited(REVIEW, "figure_unconfirmed", f"The figures differ from {code(line)}, in", text, line)
    return Judgement(UNVERIFIED, "quote_not_found", "No current summary of a diff gives that; see `git diff --stat`.")
