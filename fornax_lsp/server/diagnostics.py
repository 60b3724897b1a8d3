"""Which marks are diagnostics, how loud they are, and what they say."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.receipt import STALE
from fornax_lsp.board.wording import message, message_elsewhere, quoted
from fornax_lsp.server.finding_page import STALE_REASON
from fornax_lsp.server.marks import At, Mark, Marker
from fornax_lsp.server.settings import Settings
from fornax_verifiers.model.findings import Role, Verdict
from fornax_verifiers.text import one_line

SOURCE = "fornax"
# A row for each kind of finding. A place that its row does not name gets no diagnostic.
ALARM = dict.fromkeys((At.CLAIM, At.FAILURE, At.BEND, At.EDIT, At.CULPRIT), Severity.Error)
WARNING = dict.fromkeys((At.CLAIM, At.BEND), Severity.Warning)
WARNING |= dict.fromkeys((At.EDIT, At.CULPRIT), Severity.Information)
DOUBT = {At.CLAIM: Severity.Hint, At.CULPRIT: Severity.Information}
RECEIPT = {At.CULPRIT: Severity.Information}
OUTDATED = dict.fromkeys((At.CLAIM, At.CHANGE, At.CULPRIT), Severity.Information)
EVIDENCE_SHOWN = 5


def diagnostics(
    marks: list[Mark], settings: Settings, marker: Marker, reason_uri: Callable[[str], str], *, raw: bool
) -> list[types.Diagnostic]:
    """In a raw transcript, the evidence is in that same file."""
    made: dict[object, types.Diagnostic] = {}
    for mark in marks:
        standing, start = mark.standing, mark.range.start
        if (level := severity(standing, mark.at, settings)) is None:
            continue
        text = _text(mark)
        # Two conversations may say the same of the same line.
        key = standing.finding.id if mark.at is At.CLAIM else (start.line, standing.code, text)
        if key not in made:
            reason = STALE_REASON if standing.code == STALE else standing.finding.reason
            made[key] = types.Diagnostic(
                range=mark.range,
                message=text,
                severity=level,
                code=standing.code,
                code_description=types.CodeDescription(href=reason_uri(reason)),
                source=SOURCE,
                related_information=list(_related(mark, marker, raw)),
                data={"id": standing.finding.id},
            )
    return list(made.values())


def severity(standing: Standing, at: At, settings: Settings) -> Severity | None:
    default, chosen = _row(standing).get(at), settings.level(standing.code)
    is_told_at_a_bend = at is At.EDIT and any(bend.path for bend in standing.finding.bends)
    if not standing.stands or chosen == "off" or is_told_at_a_bend:
        return None
    return Severity[chosen.capitalize()] if chosen != "default" and (default or at is At.CLAIM) else default


def _row(standing: Standing) -> dict[At, Severity]:
    if standing.attention:
        return ALARM if standing.code == Verdict.CONTRADICTED else WARNING
    return OUTDATED if standing.code == STALE else RECEIPT if standing.code == Verdict.VERIFIED else DOUBT


def _text(mark: Mark) -> str:
    if mark.at is At.CULPRIT:
        return mark.note
    if mark.at is At.CLAIM:
        return message(mark.standing)
    if mark.at is At.BEND:
        return f"{message_elsewhere(mark.standing)}\n{mark.note}"
    failure = f"\n{one_line(mark.note, 200)}" if mark.at is At.FAILURE and mark.note else ""
    return message_elsewhere(mark.standing) + failure


def _related(mark: Mark, marker: Marker, raw: bool) -> Iterator[types.DiagnosticRelatedInformation]:
    standing = mark.standing
    finding, thread = standing.finding, standing.thread
    for piece in finding.evidence[:EVIDENCE_SHOWN]:
        location = marker.evidence(thread, piece.origin, raw=raw)
        yield types.DiagnosticRelatedInformation(location=location, message=piece.summary)
    for place in marker.places(standing)[:EVIDENCE_SHOWN] if mark.at is At.CLAIM and standing.attention else ():
        if place.location and place.role is Role.FAILURE:
            yield types.DiagnosticRelatedInformation(location=place.location, message=place.note or "It failed here.")
    if mark.at is not At.CLAIM or not finding.evidence:
        said = f"The claim: {quoted(finding)}" + (
            "" if finding.evidence else ". Nothing recorded before it bears on it."
        )
        yield types.DiagnosticRelatedInformation(location=marker.claim(standing), message=said)
