"""A run of which only a count is recorded, as with `cargo test | grep -c "test result: ok"`."""

from __future__ import annotations

from dataclasses import replace

from fornax_verifiers.ledger.facts import Edit, Result, Run
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Counts, Purpose, Report
from fornax_verifiers.shell.outcomes import View


def with_its_count(run: Run, runs: list[Run], edits: list[Edit]) -> Run:
    """It passed if as many binaries said "ok" as the last whole run had, and none can have been added since."""
    earlier = (each for each in runs if each.start < run.start and each.name == run.name and each.cwd == run.cwd)
    whole = (each for each in earlier if each.reach == run.reach and each.view in (View.WHOLE, View.FILTERED))
    known = next((each for each in whole if each.result is Result.PASSED and each.report), None)
    if known is None or known.report is None or known.output.count("test result: ok") != run.passing_parts:
        return run
    since = (edit for edit in edits if known.start < edit.start < run.start)
    if any(_may_add_a_binary(edit) for edit in since):
        return run
    count = run.passing_parts
    report = Report(run.name, Purpose.TESTS, True, f"all {count} test binaries ok", suites=Counts(count))
    return replace(run, result=Result.PASSED, report=report)


def _may_add_a_binary(edit: Edit) -> bool:
    if edit.path.endswith("Cargo.toml"):
        return not edit.trifle
    return (edit.path.endswith(".rs") and edit.kind is not EditKind.MODIFY) or edit.by.startswith("git ")
