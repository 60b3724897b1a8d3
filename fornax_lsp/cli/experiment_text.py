"""Experiments as text for a terminal: the templates, a preview and a result."""

from __future__ import annotations

from fornax_lsp.board.receipt import MARKS
from fornax_lsp.board.wording import quoted
from fornax_lsp.cli.finding_text import COLOURS
from fornax_lsp.cli.proof_text import print_changes
from fornax_lsp.cli.terminal import paint, safe, say
from fornax_lsp.config import SideEffect
from fornax_lsp.experiments.consent import require_showable, visible
from fornax_lsp.experiments.grants import MEANINGS, Grants, in_order, needed, require
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_lsp.experiments.questions import spec_obstacle
from fornax_lsp.experiments.report import run_lines
from fornax_lsp.experiments.results import Arm, Result
from fornax_lsp.experiments.spec import TEMPLATES, RevertParams, Spec
from fornax_lsp.experiments.tree import leaves_any_tree
from fornax_verifiers.model.findings import Finding
from fornax_verifiers.text import one_line

DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
MOST_FAILURES, MOST_DIFF_LINES = 10, 80


def print_templates() -> None:
    for template in TEMPLATES:
        print(f"{paint(template.kind, 'bold')}  {_eligibility(template.eligible)}")
        say(template.description, indent=2)
        say(f"side effects: {', '.join(template.side_effects) or 'none'}", indent=2)
        say(f"parameters: {', '.join(template.parameters) or 'none'}", indent=2)
        print()
    say(
        f'A spec with "observe": {{"command": "pytest -q"}} also runs that check, and needs {SideEffect.PROCESS_SPAWN}.'
    )


def print_preview(spec: Spec, grants: Grants) -> None:
    hypothesis, intervention, obstacle = spec.hypothesis, spec.intervention, spec_obstacle(spec)
    isolation, declared = Isolation.available(), frozenset(spec.allowed_side_effects or ())
    needs = frozenset() if obstacle else needed(runs=bool(spec.observe), isolation=isolation)
    say(f"Experiment {visible(spec.id)}, version {spec.version}", "bold")
    expected = [f"expects {seen.signal_class}: {seen.description}" for seen in hypothesis.expected_observations]
    _section("Hypothesis", f"claim {hypothesis.claim_id}", hypothesis.narrative or "", *expected)
    _section("Baseline", spec.baseline.description, *(f"evidence {name}" for name in spec.baseline.evidence_ids))
    if spec.preconditions:
        _section("Preconditions (not checked)", *spec.preconditions)
    params, observe = intervention.params, spec.observe
    _section(
        "Intervention",
        f"{intervention.kind}  {'NOT ELIGIBLE' if obstacle else 'ELIGIBLE'}",
        intervention.description,
        f"{visible(params.path)} gets {len(params.content.encode()):,} bytes"
        if isinstance(params, RevertParams)
        else "",
        f"runs `{visible(observe.command)}` in {visible(observe.cwd)}, for at most {spec.seconds:g} s in all"
        if observe
        else "",
    )
    effects = [_effect(effect, declared, grants) for effect in in_order(needs | declared)]
    _section("Side effects", *effects or ["none"])
    _section("Risk", f"NOT ELIGIBLE: {obstacle}" if obstacle else _risk(spec, needs, declared, grants, isolation))
    say("\nThis was a preview: nothing was staged, run or stored.")


def print_result(result: Result, settled: Finding | None = None) -> None:
    """It leads with the answer in words, and then with the verdict that this gave the claim, if any."""
    outcome, command = result.outcome, result.question.setting.command
    if outcome.name is not Ending.COMPLETED:
        print(paint(outcome.name.upper(), "bold", "yellow" if outcome.name is Ending.INCONCLUSIVE else "red"))
    else:
        say(outcome.headline[:1].upper() + outcome.headline[1:], "bold")
    if settled:
        verdict = f"{MARKS[settled.verdict]} {settled.verdict} (reproduced): "
        say(quoted(settled), indent=4, lead="  " + paint(verdict, COLOURS[settled.verdict]))
    said = settled.rationale if settled else outcome.text
    for sentence in (said, *result.notes):
        say(sentence, indent=2)
    if result.record.changes:
        print()
        print_changes(result.record.changes)
        print()
    if result.record.runs:
        say(f"Ran `{one_line(command)}` {result.isolation.place}.", "dim", indent=2)
    for arm in () if result.record.changes else Arm:
        if evidence := result.evidence(arm):
            lines = run_lines(result.runs(arm)) or [evidence[0].summary]
            failures = [f"  ✕ {name}" for name in evidence[0].failures]
            more = [f"  and {len(failures) - MOST_FAILURES} more"] if len(failures) > MOST_FAILURES else []
            _section(f"{arm.capitalize()} evidence", *lines, *failures[:MOST_FAILURES], *more)
    if result.diff and result.evidence(Arm.INTERVENTION):
        _print_diff("The guilty change" if outcome.culprits else "What was undone", result.diff)


def _print_diff(heading: str, diff: str) -> None:
    _section(heading)
    lines = diff.removesuffix("\n").split("\n")
    for line in lines[:MOST_DIFF_LINES]:
        print("  " + paint(line, *filter(None, [DIFF_COLOURS.get(line[:1])])))
    if len(lines) > MOST_DIFF_LINES:
        say(f"{len(lines) - MOST_DIFF_LINES:,} more lines are in --format json.", "dim", indent=2)


def _effect(effect: SideEffect, declared: frozenset[SideEffect], grants: Grants) -> str:
    if effect not in declared:
        return f"{effect}: NOT granted (it is needed, and the spec does not name it)"
    return f"{effect}: {'granted' if effect in grants.allowed else 'NOT granted'} (to {MEANINGS[effect]})"


def _risk(
    spec: Spec, needs: frozenset[SideEffect], declared: frozenset[SideEffect], grants: Grants, isolation: Isolation
) -> str:
    for path in (spec.intervention.params.path, spec.observe.cwd if spec.observe else "."):
        if leaves_any_tree(path):
            return f"It would be BLOCKED. The path {path} leaves the tree."
    try:
        require_showable(spec.observe.command if spec.observe else "")
        require(needs, declared, grants)
    except Halt as halt:
        return f"It would be BLOCKED. {halt}"
    if not spec.observe:
        return "Low: one file changes in a temporary copy, and nothing is run."
    if isolation is Isolation.COPY:
        return "High: the command runs in a copy, but nothing confines it."
    if SideEffect.WRITE_OUTSIDE in declared and isolation is not Isolation.BUBBLEWRAP:
        return "High: the command cannot write to the tree, but it can to your other files."
    if SideEffect.NETWORK_CALL in declared:
        return "High: the command cannot write to your files, but it can read them, and reach the network."
    return "Moderate: the command can read your files, but it cannot write to them or reach the network."


def _eligibility(eligible: bool) -> str:
    return paint("ELIGIBLE", "green") if eligible else paint("NOT ELIGIBLE", "yellow")


def _section(heading: str, *lines: str) -> None:
    print("\n" + paint(heading, "bold"))
    for line in filter(None, lines):
        say(safe(line).replace("\n", " "), indent=2)
