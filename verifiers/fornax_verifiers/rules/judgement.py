"""What a verifier answers, and the wording that the verifiers share."""

from __future__ import annotations

from typing import NamedTuple

from fornax_verifiers.findings import Evidence, Verdict
from fornax_verifiers.ledger.facts import Edit, Fact, Result, Run
from fornax_verifiers.redaction import redact
from fornax_verifiers.rules.scene import Scene
from fornax_verifiers.text import one_line, plain

CONTRADICTED, REVIEW, UNVERIFIED, UNAVAILABLE, VERIFIED = Verdict
EXCERPT_LINES = 12


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str
    rationale: str
    evidence: tuple[Evidence, ...] = ()
    run: Run | None = None  # The run that it rests on, which can be done again.
    edits: tuple[Edit, ...] = ()  # The edits that it is about, where it rests on no run.
    settleable: bool = False


def code(text: str, limit: int = 80) -> str:
    return "`" + one_line(text, limit).replace("`", "'") + "`"


def outcome_of(run: Run) -> str:
    """How the run ended, to follow "ended with"."""
    if run.report and run.report.summary:
        return {"failed": "a failure", "passed": "success"}.get(run.report.summary) or one_line(run.report.summary)
    if run.status is not None:
        return f"exit status {run.status}"
    return (
        "no complaint" if run.result is Result.PASSED else "a failure" if run.result is Result.FAILED else "no result"
    )


def run_evidence(run: Run) -> Evidence:
    return Evidence(run.origin, f"{one_line(run.source, 80)}: {outcome_of(run)}", excerpt(run.output))


def edit_evidence(edit: Edit, scene: Scene) -> Evidence:
    state = "" if edit.landed else " (failed)" if edit.landed is False else " (no result)"
    return Evidence(
        edit.origin, (one_line(edit.by) if edit.by else f"{edit.kind} {one_line(scene.name(edit.path))}") + state
    )


def evidence(fact: Fact, summary: str, text: str = "") -> Evidence:
    return Evidence(fact.origin, one_line(summary, 160), excerpt(text))


def excerpt(text: str) -> str:
    # Redacted before it is cut to lines, so that a key's header is still there to be recognised.
    lines = redact(plain(text[-4000:])).strip("\n").split("\n")[-EXCERPT_LINES:]
    return "\n".join(line[:200] for line in lines)


def what_changed(edits: list[Edit], scene: Scene) -> str:
    """To go before "changed": "`src/cart.py` and 2 more files"."""
    paths = list(dict.fromkeys(edit.path for edit in edits))
    if edits[0].by and not edits[0].certain:
        return f"the tree (by {code(edits[0].by, 40)})"
    more = f" and {len(paths) - 1} more file{'s' * (len(paths) > 2)}" if len(paths) > 1 else ""
    return code(scene.name(paths[0])) + more


def absent(scene: Scene, what: str, *, own: bool, next_step: str) -> Judgement:
    """For an act that is not in the trace. `what` completes "The trace shows no"."""
    if own and not scene.incompleteness:
        return Judgement(CONTRADICTED, "never_happened", f"The trace is complete and shows no {what}; {next_step}.")
    why = f", but {scene.incompleteness}" if scene.incompleteness else ", but it may date from elsewhere"
    return Judgement(UNVERIFIED, "not_recorded", f"The trace shows no {what}{why}; check it yourself.")


def about_run(verdict: Verdict, reason: str, rationale: str, run: Run, *more: Evidence) -> Judgement:
    return Judgement(verdict, reason, rationale, (run_evidence(run), *more), run)
