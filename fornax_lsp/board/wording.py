"""What is said about a finding, in plain text. Editors and the command line use the same words."""

from __future__ import annotations

import os

from fornax_lsp.board.finding_state import Freshness, Standing
from fornax_lsp.board.receipt import MARKS, STALE, listed
from fornax_verifiers.model.findings import Basis, Finding, Verdict
from fornax_verifiers.model.report import Failure
from fornax_verifiers.paths import relative
from fornax_verifiers.redaction import redact
from fornax_verifiers.text import one_line, plain

UNKNOWN = "Fornax was not watching when this ran, so it cannot tell whether the files have changed since."
SUPERSEDED = "A later run or claim has superseded this."
DISMISSED = "You dismissed this."
LONGEST_COMMAND, LONGEST_GROUNDS = 12, 36
FAILURES_IN_REPLY = 10


def message(standing: Standing) -> str:
    """The sentence of its diagnostic on the claim."""
    if standing.last_seen_failing:
        return f"{standing.finding.rationale} {freshness_note(standing)}"
    return freshness_note(standing) if standing.code == STALE else standing.finding.rationale


def message_elsewhere(standing: Standing) -> str:
    """The same away from the claim, where the reader has not seen what was said."""
    return f"The agent said {quoted(standing.finding)}. {message(standing)}"


def freshness_note(standing: Standing) -> str:
    if standing.freshness is not Freshness.STALE:
        return {Freshness.UNKNOWN: UNKNOWN, Freshness.SUPERSEDED: SUPERSEDED}.get(standing.freshness, "")
    finding, files = standing.finding, changed_files(standing, 3)
    if standing.last_seen_failing:
        return f"It was last seen failing, and {files} changed since; run it again to know where this stands."
    if finding.check is None:
        return f"{files} changed since this was claimed, so the verdict ({finding.verdict.lower()}) is out of date."
    ran = "passed" if finding.check.ok and finding.basis is Basis.RECORDED else "ran"
    return (
        f"{files} changed since `{one_line(finding.check.command, 60)}` {ran}; run it again to know where this stands."
    )


def changed_files(standing: Standing, most: int) -> str:
    return listed(standing.changed, lambda path: shown_path(standing, path), most)


def shown_path(standing: Standing, path: str) -> str:
    name = relative(path, standing.thread.root)
    return "the working tree" if name == "." else one_line(name)


def headline(standing: Standing) -> str:
    """A few words for a lens: the verdict, and the evidence for it."""
    finding = standing.finding
    if standing.dismissed:
        return f"Dismissed · {finding.verdict.lower()}"
    if standing.freshness is Freshness.SUPERSEDED:
        return f"Superseded · {finding.verdict.lower()} at the time"
    if standing.code == STALE:
        files = listed(standing.changed, lambda path: one_line(os.path.basename(shown_path(standing, path)), 24), 1)
        return f"{MARKS[STALE]} Stale · {files} changed since"
    verdict = f"{MARKS[finding.verdict]} {finding.verdict.capitalize()}"
    if standing.last_seen_failing:
        return f"{verdict} · last seen failing"
    if finding.basis is Basis.REPRODUCED:
        rerun = next(shown.result for shown in reversed(standing.results) if shown.result.verdict)
        return f"{verdict} · reproduced · {one_line(rerun.headline, LONGEST_GROUNDS - len('reproduced'))}"
    # A receipt must not promise more than we know. For the rest, the hover says it.
    is_unsure = standing.freshness is Freshness.UNKNOWN and finding.verdict is Verdict.VERIFIED
    return f"{verdict} · {_grounds(finding)}" + " · freshness unknown" * is_unsure


def _grounds(finding: Finding) -> str:
    """A row of lenses does not wrap, so this is short."""
    if not finding.evidence or finding.verdict not in (Verdict.VERIFIED, Verdict.CONTRADICTED):
        return finding.reason.replace("_", " ")
    command, _, result = finding.evidence[0].summary.partition(": ")
    if finding.check and result and len(command) > LONGEST_COMMAND:
        return one_line(f"{finding.check.tool or one_line(command, LONGEST_COMMAND)}: {result}", LONGEST_GROUNDS)
    return one_line(finding.evidence[0].summary, LONGEST_GROUNDS)


def reply(standing: Standing) -> str:
    """The finding and its evidence, for the user to paste to the agent."""
    finding = standing.finding
    paragraphs = [f"You said {quoted(finding, 400)}. {message(standing)}"]
    for piece in finding.evidence:
        source = "Recorded" if piece in standing.recorded.evidence else "Run again in a copy of the tree"
        excerpt = redact(plain(piece.excerpt)).strip("\n").split("\n") if piece.excerpt else []
        paragraphs.append("\n".join([f"{source}: {piece.summary}", *(f"    {line}" for line in excerpt)]))
    if failures := finding.check.failures if finding.check and standing.failing else ():
        named = [f"- {_failure(standing, each)}" for each in failures[:FAILURES_IN_REPLY]]
        rest = [f"- and {len(failures) - len(named)} more"] * (len(failures) > len(named))
        paragraphs.append("\n".join(["Failing:", *named, *rest]))
    paragraphs += [
        f"Tried in a copy of the tree: {shown.result.summary}"
        for shown in standing.results
        if not shown.stale and shown.result.summary != finding.rationale
    ]
    if standing.code != Verdict.VERIFIED:
        paragraphs.append("Please check this, then fix the work or correct the claim.")
    return "\n\n".join(paragraphs) + "\n"


def _failure(standing: Standing, failure: Failure) -> str:
    place = relative(failure.path, standing.thread.root) + f":{failure.line}" * bool(failure.line)
    named = f"{failure.name} ({place})" if failure.name and failure.path else failure.name or place
    return one_line(": ".join(filter(None, (named, failure.message))), 400)


def label(finding: Finding) -> str:
    """What a list or a tree calls it."""
    return one_line(finding.label, 120)


def quoted(finding: Finding, limit: int = 80) -> str:
    return f"“{one_line(finding.text, limit).rstrip('.')}”"
