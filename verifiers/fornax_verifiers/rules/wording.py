"""The wording that the rules share."""

from functools import lru_cache

from fornax_verifiers.ledger.facts import Edit, Fact, Run, outcome_of
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.doubts import Evidence
from fornax_verifiers.model.events import EditKind
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.redaction import may_span_lines, redact
from fornax_verifiers.text import last_lines, one_line, plain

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


def code(text: str, limit: int = 80) -> str:
    return "`" + one_line(text, limit).replace("`", "'") + "`"


def ended(run: Run) -> str:
    return f"{code(run.source)} ended with {outcome_of(run)}"


def last_ended(run: Run) -> str:
    return "The last run of " + ended(run)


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
