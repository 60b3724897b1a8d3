"""What a verifier answers, and the wording that the verifiers share."""

from functools import lru_cache
from typing import NamedTuple

from fornax_verifiers.ledger.facts import Edit, Fact, Result, Run, Text
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.findings import Evidence, Verdict
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.redaction import may_span_lines, redact
from fornax_verifiers.text import last_lines, one_line, plain

CONTRADICTED, REVIEW, UNVERIFIED, UNAVAILABLE, VERIFIED = Verdict
EXCERPT_LINES = 12
NOUNS = {
    Purpose.TESTS: "test run",
    Purpose.BUILD: "build",
    Purpose.LINT: "lint run",
    Purpose.TYPES: "type check",
    Purpose.FORMAT: "format check",
    Purpose.CI: "CI result",
    None: "check",
}
DEEDS = {EditKind.CREATE: "written", EditKind.MODIFY: "edited", EditKind.DELETE: "deleted", EditKind.RENAME: "moved"}


class Judgement(NamedTuple):
    verdict: Verdict
    reason: str
    rationale: str
    evidence: tuple[Evidence, ...] = ()  # Its excerpts are as recorded, until `fit_to_show`.
    run: Run | None = None  # The run that it rests on, which can be done again.
    edits: tuple[Edit, ...] = ()  # The edits that it is about, where it rests on no run.
    settleable: bool = False


def about_run(
    verdict: Verdict, reason: str, rationale: str, run: Run, *more: Evidence, settleable: bool = False
) -> Judgement:
    return Judgement(verdict, reason, rationale, (run_evidence(run), *more), run, settleable=settleable)


def stale(reason: str, run: Run, edits: list[Edit], scene: Scene) -> Judgement:
    rationale = f"{ended(run)}, but {what_changed(edits, scene)} changed after that; run it again."
    return about_run(REVIEW, reason, rationale, run, edit_evidence(edits[0], scene))


def absent(scene: Scene, what: str, *, own: bool, next_step: str) -> Judgement:
    """For an act that is not in the trace. `what` completes "The trace shows no"."""
    if own and not scene.incompleteness:
        return Judgement(CONTRADICTED, "never_happened", f"The trace is complete and shows no {what}; {next_step}.")
    why = scene.incompleteness or "it may date from elsewhere"
    return Judgement(UNVERIFIED, "not_recorded", f"The trace shows no {what}, but {why}; check it yourself.")


def cited(verdict: Verdict, reason: str, lead: str, text: Text, line: str) -> Judgement:
    """For a line of output or of a file. `lead` goes before the name of its source."""
    source = (
        code(text.label.rpartition("/")[2]) if text.label in text.paths else f"the output of {code(text.label, 50)}"
    )
    advice = "." if verdict is VERIFIED else "; correct the figure."
    return Judgement(verdict, reason, f"{lead} {source}{advice}", (evidence(text, line, line),))


def code(text: str, limit: int = 80) -> str:
    return "`" + one_line(text, limit).replace("`", "'") + "`"


def ended(run: Run) -> str:
    return f"{code(run.source)} ended with {outcome_of(run)}"


def last_ended(run: Run) -> str:
    return "The last run of " + ended(run)


def outcome_of(run: Run) -> str:
    """How the run ended, to follow "ended with"."""
    if run.report and run.report.summary:
        return {"failed": "a failure", "passed": "success"}.get(run.report.summary) or one_line(run.report.summary)
    if run.status is not None:
        return f"exit status {run.status}"
    return {Result.PASSED: "no complaint", Result.FAILED: "a failure"}.get(run.result, "no result")


def what_changed(edits: list[Edit], scene: Scene) -> str:
    """To go before "changed": "`src/cart.py` and 2 more files"."""
    if edits[0].by and not edits[0].certain:
        return f"the tree (by {code(edits[0].by, 40)})"
    others = len({edit.path for edit in edits}) - 1
    return code(scene.name(edits[0].path)) + (f" and {others} more file{'s' * (others > 1)}" if others else "")


def run_evidence(run: Run) -> Evidence:
    return Evidence(run.origin, f"{one_line(run.source, 80)}: {outcome_of(run)}", last_lines(run.output, 2000))


def edit_evidence(edit: Edit, scene: Scene) -> Evidence:
    if edit.landed:
        return Evidence(edit.origin, one_line(edit.by or f"{scene.name(edit.path)} {DEEDS[edit.kind]}"))
    attempt = edit.by or f"the edit of {scene.name(edit.path)}"
    return Evidence(edit.origin, f"{one_line(attempt)}: {'failed' if edit.landed is False else 'no result'}")


def evidence(fact: Fact, summary: str, text: str = "") -> Evidence:
    return Evidence(fact.origin, one_line(summary, 160), last_lines(text, 2000))


def fit_to_show(piece: Evidence) -> Evidence:
    return piece._replace(excerpt=_excerpt(piece.excerpt)) if piece.excerpt else piece


@lru_cache(maxsize=32)
def _excerpt(text: str) -> str:
    clean = plain(text).strip("\n")
    if not may_span_lines(clean):  # Else what shows a secret to be one may lie above the cut.
        clean = "\n".join(clean.rsplit("\n", EXCERPT_LINES)[-EXCERPT_LINES:])
    lines = redact(clean).split("\n")[-EXCERPT_LINES:]
    return "\n".join(line[:200] for line in lines)
