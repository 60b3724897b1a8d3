"""A review in words and in JSON. The editors, the command line and the stop hook share these."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from fornax_lsp.board.markdown import code, escape
from fornax_lsp.board.proof_text import markdown_table, tally
from fornax_lsp.board.receipt import listed
from fornax_lsp.board.review import CheckState, Ended, Item, Reason, Review
from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_source
from fornax_verifiers.text import one_line

SCHEMA_VERSION = 1
NOUNS = {
    Reason.FAILING_CHECK: "failing check",
    Reason.DOUBTED_CLAIM: "doubted claim",
    Reason.BENT_CHECK: "bent check",
    Reason.UNCHECKED_CHANGE: "unchecked change",
    Reason.NARROW_CHECK: "partly checked change",
    Reason.UNTESTED_CHANGE: "untested change",
}
OF_MANY_FILES = {
    Reason.UNCHECKED_CHANGE: "No run of the tests has seen the changes to",
    Reason.NARROW_CHECK: "Only a part of the suite has run since the changes to",
}
NO_CHECKS = "No check has run."
FILES_IN_MARKDOWN = 50


class Point(NamedTuple):
    """One item, or all those that differ only in their file."""

    mark: str
    message: str
    step: str
    items: tuple[Item, ...]


def review_mark(review: Review) -> str:
    """Red means that something is wrong, and a tick must be earned. It is "" for neither."""
    if review.open:
        return "✕" if any(map(is_wrong, review.open)) else "!"
    return "✓" if _has_passed(review) and not review.dismissed else ""


def review_line(review: Review) -> str:
    """The answer. It holds no word from a transcript or a project, so it is safe in a status bar."""
    if review.open:
        counts = Counter(map(_noun, review.open))
        why = "Not ready: " + ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
    elif review.dismissed:
        why = f"Ready: {len(review.dismissed):,} dismissed, and nothing else is open"
    elif _has_passed(review):
        why = "Ready: the whole suite passed"
    else:
        why = "Ready: " + ("no source file changed" if not any(map(is_source, review.changed)) else "nothing is open")
    return f"{review_mark(review)} {why}".lstrip()


def is_wrong(item: Item) -> bool:
    return item.reason is Reason.FAILING_CHECK or item.verdict == Verdict.CONTRADICTED


def points(items: Iterable[Item]) -> Iterator[Point]:
    for reason, group in groupby(items, key=lambda item: item.reason):
        alike = tuple(group)
        if reason in OF_MANY_FILES and len(alike) > 1:
            files = listed([item.path for item in alike], lambda path: f"`{path}`", 5)
            yield Point("!", f"{OF_MANY_FILES[reason]} {files}.", alike[0].step, alike)
        else:
            yield from (Point("✕" if is_wrong(item) else "!", item.message, item.step, (item,)) for item in alike)


def check_mark(check: CheckState) -> str:
    return {Ended.FAILED: "✕", Ended.UNCLEAR: "?"}.get(check.result) or ("✓" if check.fresh else "↻")


def check_facts(check: CheckState) -> list[str]:
    """Its result, how much it ran, whether it speaks for these files, and whose word that is."""
    old = "last seen failing" if check.result is Ended.FAILED else "stale"
    return [
        check.summary or check.result,
        "whole" if check.whole else "part",
        "fresh" if check.fresh else old,
        check.basis,
    ]


def check_name(check: CheckState) -> str:
    return one_line(check.command, 100) + ("" if check.cwd == "." else f" (in {check.cwd})")


def changed_title(review: Review) -> str:
    count = len(review.changed)
    return f"{count or 'No'} changed file{'s' * (count != 1)}" + (f", against {review.base}" if review.base else "")


def review_markdown(review: Review) -> str:
    """For a pull request. Others will read it, so it holds no prompt and no path of this machine."""
    blocks = [f"### Fornax review: {review_line(review)}", checks_table(review.checks) if review.checks else NO_CHECKS]
    sections = {
        "Open": [f"{point.mark} {_placed(point)} *{escape(point.step)}*" for point in points(review.open)],
        "Experiments": [escape(result.summary or result.headline) for result in review.experiments],
        "Changed openly": list(map(_placed, points(review.disclosed))),
        "Dismissed": list(map(_placed, points(review.dismissed))),
    }
    blocks += [f"**{title}**\n\n" + "\n".join(f"- {row}" for row in rows) for title, rows in sections.items() if rows]
    blocks += [f"**Proof**: {tally(review.proof)}", markdown_table(review.proof)] if review.proof else []
    files = f": {listed(review.changed, code, FILES_IN_MARKDOWN)}" if review.changed else "."
    return "\n\n".join([*blocks, f"**{escape(changed_title(review))}**{files}"]) + "\n"


def checks_table(checks: Iterable[CheckState]) -> str:
    rows = [
        [
            check_mark(check),
            code(check_name(check)).replace("\\|", "|").replace("|", "\\|"),
            *map(escape, check_facts(check)),
        ]
        for check in checks
    ]
    head = ["| | Check | Result | Ran | Now | Basis |", "|---|---|---|---|---|---|"]
    return "\n".join([*head, *(f"| {' | '.join(row)} |" for row in rows)])


def review_json(review: Review) -> dict[str, Any]:
    """Its keys are promised: add to them, and never change one."""
    return {
        "schema_version": SCHEMA_VERSION,
        "ready": review.ready,
        "answer": review_line(review),
        "changed": list(review.changed),
        "checks": [
            check._asdict() | {"failures": [each._asdict() for each in check.failures]} for check in review.checks
        ],
        "open": list(map(_item_json, review.open)),
        "dismissed": list(map(_item_json, review.dismissed)),
        "disclosed": list(map(_item_json, review.disclosed)),
        "experiments": [{"headline": each.headline, "summary": each.summary} for each in review.experiments],
        "changes": [change.as_json() for change in review.proof],
    }


def _item_json(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "reason": item.reason,
        "message": item.message,
        "step": item.step,
        "path": item.path or None,
        "line": item.line or None,
        "finding": item.finding,
    }


def _placed(point: Point) -> str:
    item = point.items[0]
    is_named = len(point.items) > 1 or not item.path or item.path in item.message
    return escape(point.message) + ("" if is_named else f" ({code(f'{item.path}:{item.line}')})")


def _noun(item: Item) -> str:
    return "contradicted claim" if item.verdict == Verdict.CONTRADICTED else NOUNS[item.reason]


def _has_passed(review: Review) -> bool:
    whole = (check for check in review.checks if check.purpose is Purpose.TESTS and check.whole)
    return any(check.result is Ended.PASSED and check.fresh for check in whole) and not review.is_failing
