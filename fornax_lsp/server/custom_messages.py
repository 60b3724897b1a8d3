"""The JSON of Fornax's own messages, which `docs/protocol.md` describes."""

from __future__ import annotations

from typing import Any

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import receipt_line
from fornax_lsp.board.wording import message, status_line
from fornax_lsp.server.actions import Actions
from fornax_lsp.server.diagnostics import severity
from fornax_lsp.server.lenses import by_line
from fornax_lsp.server.marks import At, Mark, Marker
from fornax_lsp.server.present_view import turn_now
from fornax_lsp.server.settings import Settings
from fornax_verifiers.model.findings import Turn
from fornax_verifiers.text import one_line

Json = dict[str, Any]
TURNS_LISTED, FINDINGS_LISTED = 10, 100  # For each conversation, and for each turn.


def status_json(board: Board, marker: Marker, settings: Settings, *, loading: bool, folders: list[str]) -> Json:
    summary = board.summary(muted={code.upper() for code, level in settings.severity.items() if level == "off"})
    worst = summary.worst and {
        "id": summary.worst.finding.id,
        "code": summary.worst.code,
        "attention": summary.worst.attention,
        "text": one_line(summary.worst.finding.text, 400),
        "message": message(summary.worst),
        "location": marker.claim(summary.worst),
    }
    text = "reading transcripts" if loading and not worst else status_line(summary)
    counts = dict(summary.counts)
    return {
        "transcripts": summary.transcripts,
        "loading": loading,
        "text": text,
        "counts": counts,
        "worst": worst,
        "folders": folders,
    }


def claims_json(board: Board, marker: Marker, settings: Settings, actions: Actions) -> Json:
    def turn_json(thread: Thread, turn: Turn) -> Json:
        standings = list(filter(None, (board.standing(each.id, thread) for each in turn.findings[-FINDINGS_LISTED:])))
        return {
            "number": turn.number,
            "prompt": one_line(turn.prompt),
            "time": turn.start.time,
            "receipt": receipt_line(
                turn_now(turn, standings), {standing.finding.id: standing.code for standing in standings}
            ),
            "findings": [finding_json(standing, marker, settings, actions) for standing in standings],
        }

    worktrees: dict[str, list[Json]] = {}
    for thread in board.threads():
        if thread.root:
            conversation = {
                "transcript": thread.path,
                "agent": thread.session.agent,
                "title": thread.title,
                "time": thread.modified,
                "working": thread.working,
                "uri": marker.view_uri(thread),
                "turns": [turn_json(thread, turn) for turn in thread.turns()[-TURNS_LISTED:]],
            }
            worktrees.setdefault(thread.root, []).append(conversation)
    return {"worktrees": [{"path": path, "conversations": listed} for path, listed in worktrees.items()]}


def finding_json(standing: Standing, marker: Marker, settings: Settings, actions: Actions) -> Json:
    finding, thread = standing.finding, standing.thread
    level = severity(standing, At.CLAIM, settings)
    return _state(standing) | {
        "line": finding.origin.line,
        "text": one_line(finding.text, 400),
        "kind": finding.kind,
        "verdict": finding.verdict,
        "basis": finding.basis,
        "reason": finding.reason,
        "verifier": finding.verifier,
        "rationale": finding.rationale,
        "dismissed": standing.dismissed,
        "severity": level and level.value,
        "message": message(standing),
        "location": marker.claim(standing),
        "evidence": [
            {"line": piece.origin.line, "summary": piece.summary, "location": marker.evidence(thread, piece.origin)}
            for piece in finding.evidence
        ],
        "depends_on": list(dict.fromkeys(one_line(dependency.path, 4096) for dependency in finding.depends_on)),
        "actions": actions.all(standing, None),
        "results": [
            {"id": shown.result.slot, "headline": shown.result.headline, "stale": shown.stale}
            for shown in standing.results
        ],
    }


def places_json(standing: Standing, marker: Marker) -> list[Json]:
    return [place._asdict() for place in marker.places(standing)]


def marks_json(marks: list[Mark]) -> list[Json]:
    worst = {id(line[0]) for line in by_line(marks)}
    return [_state(mark.standing) | {"range": mark.range, "worst": id(mark) in worst} for mark in marks]


def _state(standing: Standing) -> Json:
    return {
        "id": standing.finding.id,
        "code": standing.code,
        "freshness": standing.freshness,
        "standing": standing.stands,
        "attention": standing.attention,
    }
