"""The answer to `fornax/review`: each worktree's review, ready for a tree or a list."""

from __future__ import annotations

from collections.abc import Callable

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.review import CheckState, Review
from fornax_lsp.board.review_report import (
    NOUNS,
    changed_title,
    check_facts,
    check_mark,
    check_name,
    points,
    review_line,
    review_mark,
)
from fornax_lsp.server.actions import Actions
from fornax_lsp.server.custom_messages import Json
from fornax_lsp.server.reviews import Entry, Reviews

FILES_LISTED = 200


def worktree_json(review: Review, reviews: Reviews, actions: Actions, finding_json: Callable[[Standing], Json]) -> Json:
    def entry_json(entry: Entry) -> Json:
        point, first = entry.point, entry.point.items[0]
        parts = point.items[:FILES_LISTED] if len(point.items) > 1 else ()
        return {
            "id": f"{first.reason} files" if parts else first.id,
            "reason": first.reason,
            "noun": NOUNS[first.reason],
            "mark": point.mark,
            "label": entry.label,
            "message": point.message,
            "step": point.step,
            "location": entry.location,
            "finding": entry.standing and finding_json(entry.standing),
            "actions": entry.actions,
            "parts": [entry_json(reviews.entry(review, part)) for item in parts for part in points([item])],
        }

    def check_json(check: CheckState) -> Json:
        failures = [
            {
                "label": each.name or each.path,
                "note": each.message,
                "location": reviews.file(review, each.path, each.line),
            }
            for each in check.failures
        ]
        return {
            "label": check_name(check),
            "mark": check_mark(check),
            "facts": check_facts(check),
            "failures": failures,
        }

    return {
        "path": review.root,
        "ready": review.ready,
        "mark": review_mark(review),
        "answer": review_line(review),
        "working": review.working,
        "actions": actions.suite(review.root),
        "open": list(map(entry_json, reviews.open(review))),
        "checks": list(map(check_json, review.checks)),
        "changedTitle": changed_title(review),
        "changed": [{"label": name, "location": reviews.file(review, name)} for name in review.changed[:FILES_LISTED]],
        "disclosed": list(map(entry_json, reviews.disclosed(review))),
        "dismissed": list(map(entry_json, reviews.dismissed(review))),
    }
