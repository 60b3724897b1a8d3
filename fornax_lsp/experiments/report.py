"""The page about a result: the baseline and the intervention apart, test by test, and what was undone."""

from __future__ import annotations

from fornax_lsp.board.markdown import code, escape, fenced
from fornax_lsp.board.proof_text import markdown_table
from fornax_lsp.experiments.results import MOST_TESTS, Arm, Result
from fornax_lsp.experiments.runs import Run
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.redaction import redact

EXCERPT_LINES, EXCERPT_WIDTH = 25, 200
ARMS = {Arm.BASELINE: "Baseline: the tree as it is", Arm.INTERVENTION: "Intervention: with the change undone"}


def markdown(result: Result) -> str:
    """It follows the result's headline and summary, so it repeats neither."""
    setting = result.question.setting
    blocks = [
        f"{escape(result.question.title)}: {code(setting.command)} in {code(setting.cwd)}, {result.isolation.place}."
    ]
    blocks += map(escape, result.notes)
    if result.record.changes:
        return "\n\n".join([*blocks, markdown_table(result.record.changes)])
    if result.record.intervention:
        blocks += _table(result.record.baseline[0], result.record.intervention[0])
    if result.diff:
        blocks += ["### What was undone", fenced(result.diff, "diff")]
    for arm, heading in ARMS.items():
        if runs := result.runs(arm):
            blocks += [f"### {heading}", "\n".join(f"- {escape(line)}" for line in run_lines(runs))]
            blocks += [fenced(excerpt(runs[0]))] if runs[0].output.strip() else []
    return "\n\n".join(blocks)


def run_lines(runs: list[Run]) -> list[str]:
    """One line if every run came out the same, else one for each."""
    if len(runs) > 1 and len({run.result for run in runs}) == 1:
        return [f"{runs[0].summary}, in each of {len(runs)} runs"]
    return [f"run {number}: {run.summary}" for number, run in enumerate(runs, 1)]


def excerpt(run: Run) -> str:
    # Redaction comes before the cut, which could leave half a key that no pattern knows.
    lines = redact(run.output).rstrip().split("\n")[-EXCERPT_LINES:]
    return "\n".join(line[:EXCERPT_WIDTH] for line in lines)


def _table(baseline: Run, intervention: Run) -> list[str]:
    names = {*baseline.failing, *intervention.failing}
    if not names:
        return []
    ordered = sorted(names, key=lambda name: ((name in baseline.failing) == (name in intervention.failing), name))
    rows = [
        f"| {code(name)} | {_cell(name, baseline)} | {_cell(name, intervention)} |" for name in ordered[:MOST_TESTS]
    ]
    rest = [f"| and {len(names) - MOST_TESTS:,} more | | |"] if len(names) > MOST_TESTS else []
    return ["### Test by test", "\n".join(["| test | baseline | intervention |", "|---|---|---|", *rows, *rest])]


def _cell(name: str, run: Run) -> str:
    if name in run.failing:
        return "✕ fails"
    if name in run.report.passes:
        return "✓ passes"
    if run.broken:
        return "— may not have run"
    # Most runners do not name the tests that pass, and a reverted test may be gone altogether.
    return "✓ does not fail" if run.report.purpose is Purpose.TESTS else "✓ absent"
