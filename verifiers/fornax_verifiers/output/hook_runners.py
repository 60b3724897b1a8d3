"""Tools that run other tools and say how each came out: pre-commit, prek, lefthook, hk and turbo."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Part, Purpose, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import N, parts_report, plural
from fornax_verifiers.output.scan import Match, Passage, Reader

_HOOK = r"^(\S.{0,200}?)(?<!\.)\.{3,}+(?:\([^)\n]++\))?(Passed|Failed|Skipped)$"
_LEFTHOOK = r"^(?:summary: \(done in |[✓✗] \d++ (?:passed|failed) · ).*+((?:\n *+(?:✔️?|✓|🥊|✗) .*+)++)"
_LEFTHOOK_ROW = r"^ *+(\S++) ++([^\s(:·]++(?:[ :][^\s(:·]++)*+)"
_LINT_STAGED_ROW = r"^ *+(\[COMPLETED\]|\[FAILED\]|✔|✖) ([a-z][^\n\[]{0,200}?)(?: \[\w++\])?$"
_LINT_STAGED_CHORE = re.compile(r" — \d+ files?|^package\.json")
_HK_START = r"^(?:\$ hk (?:check|run|fix)|hk \d\S*+ by @jdx|✔ files - Fetching )"
_HK_ROW = r"^([✔✗]) ([\w:-]++)(?: ++– .*)?$"

_TURBO_SUMMARY = (
    rf"^ *+Tasks: ++(?P<passed>{N}) successful, (?P<total>{N}) total$(?:\n *+(?:Cached|Time|Summary): .*+){{0,3}}"
    r"(?:\n *+Failed: ++(?P<failed>.*))?"
)
_TURBO_LABEL = r"^([@\w/][@\w./-]{0,80}+):([a-z][\w:-]{0,80}): "
_TASK_PURPOSES = {
    r"type-?check|check[:-]types|^types?$|^tsc$": Purpose.TYPES,
    r"\btests?\b|\be2e\b": Purpose.TESTS,
    r"\blint\b": Purpose.LINT,
    r"\b(?:format|fmt)\b": Purpose.FORMAT,
    r"\bbuild\b": Purpose.BUILD,
}


def read_pre_commit(text: str, hints: Sequence[str]) -> Iterator[Report]:
    results = {"Passed": True, "Failed": False, "Skipped": None}
    rounds: list[dict[str, Match]] = []
    for row in Passage(text).every(_HOOK):
        if not rounds or row[1] in rounds[-1]:
            rounds.append({})
        rounds[-1][row[1]] = row
    for hooks in rounds:
        rows = list(hooks.values())
        parts = [Part(row[1], results[row[2]]) for row in rows]
        yield parts_report(
            "prek" if "prek" in hints else "pre-commit", Purpose.LINT, parts, (rows[0].start(), rows[-1].end())
        )


def read_lefthook(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for summary in Passage(text).every(_LEFTHOOK):
        parts = [Part(row[2], row[1] not in ("🥊", "✗")) for row in Passage(summary[1]).every(_LEFTHOOK_ROW)]
        yield parts_report("lefthook", Purpose.LINT, parts, summary.span())


def read_lint_staged(text: str, hints: Sequence[str]) -> Iterator[Report]:
    if "Running tasks for staged" not in text:
        return
    rows = [row for row in Passage(text).every(_LINT_STAGED_ROW) if not _LINT_STAGED_CHORE.search(row[2])]
    if parts := list({row[2]: Part(row[2], row[1] in ("[COMPLETED]", "✔")) for row in rows}.values()):
        yield parts_report("lint-staged", Purpose.LINT, parts, (rows[0].start(), rows[-1].end()))


def read_hk(text: str, hints: Sequence[str]) -> Iterator[Report]:
    if "hk" not in hints and not Passage(text).first(_HK_START):
        return
    rows = [row for row in Passage(text).every(_HK_ROW) if row[2] not in ("files", "stash")]
    parts = list({row[2]: Part(row[2], row[1] == "✔") for row in rows}.values())
    if parts:
        # It ends with no summary, so steps that were still running may be missing.
        report = parts_report("hk", Purpose.LINT, parts, rows[-1].span())
        yield report._replace(ok=None if report.ok else report.ok, closed=False)


def read_turbo(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """One report for each kind of task, since a failing lint says nothing about the build beside it."""
    for summary, above in Passage(text).above(_TURBO_SUMMARY):
        succeeded = summary["passed"] == summary["total"]
        failed = [tuple(task.split("#", 1)) for task in (summary["failed"] or "").split(", ") if "#" in task]
        tasks = dict.fromkeys([*(label.groups() for label in above.every(_TURBO_LABEL)), *failed])
        failures = set(failed)
        by_purpose: dict[Purpose, list[Part]] = {}
        for package, task in tasks:
            if purpose := _purpose_of(task):
                ok = False if (package, task) in failures else succeeded or None
                by_purpose.setdefault(purpose, []).append(Part(f"{package}:{task}", ok))
        # When the tasks' own lines are cut off, only the command says what they were for.
        for purpose in by_purpose or [purpose for purpose in Purpose if purpose in hints and not failed]:
            parts = by_purpose.get(purpose, [])
            report = parts_report("turbo", purpose, parts, summary.span())
            ran = int(summary["total"])
            yield report._replace(
                ok=True if succeeded and ran else False if report.failures else None,
                summary=f"{summary['passed']} of {plural(ran, 'task')} succeeded",
                counts=None,
                suites=Counts(ran) if succeeded else report.counts if parts else None,
                empty=not ran and purpose is Purpose.TESTS,
            )


def _purpose_of(task: str) -> Purpose | None:
    return next((purpose for source, purpose in _TASK_PURPOSES.items() if pattern(source).search(task)), None)


READERS = (
    Reader(read_pre_commit, ("…......…",)),
    Reader(read_lefthook, ("summary: (done in", "passed · …", "failed · …")),
    Reader(read_lint_staged, ("Running tasks for staged",), reads_prefixes=True),
    Reader(read_hk, ("$ hk", "by @jdx", "files - Fetching"), ("hk",)),
    Reader(read_turbo, ("successful,",), reads_prefixes=True),
)
