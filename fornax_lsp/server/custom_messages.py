"""The JSON of Fornax's own messages, which `docs/protocol.md` describes."""

from __future__ import annotations

import os
from collections import Counter
from itertools import islice
from typing import Any

from fornax_lsp.board.board import Board
from fornax_lsp.board.finding_state import Standing
from fornax_lsp.board.followed_transcript import Thread
from fornax_lsp.board.receipt import receipt_line
from fornax_lsp.board.review import Review
from fornax_lsp.board.review_report import review_line
from fornax_lsp.board.tree_scan import path_in
from fornax_lsp.board.wording import label, message
from fornax_lsp.server.actions import Actions
from fornax_lsp.server.diagnostics import severity
from fornax_lsp.server.lenses import by_line
from fornax_lsp.server.marks import At, Mark, Marker
from fornax_lsp.server.present_view import turn_now
from fornax_lsp.server.reviews import unchecked
from fornax_lsp.server.settings import Settings
from fornax_verifiers.model.findings import Turn
from fornax_verifiers.text import one_line

Json = dict[str, Any]
TURNS_LISTED, FINDINGS_LISTED = 10, 100  # For each conversation, and for each turn.
PARTS_IN_STATUS, FILES_MARKED = 2, 500


def status_json(
    board: Board, reviews: list[Review], marker: Marker, settings: Settings, *, loading: bool, folders: list[str]
) -> Json:
    summary = board.summary(muted={code.upper() for code, level in settings.severity.items() if level == "off"})
    worst = summary.worst and {
        "id": summary.worst.finding.id,
        "code": summary.worst.code,
        "attention": summary.worst.attention,
        "text": one_line(summary.worst.finding.text, 400),
        "label": label(summary.worst.finding),
        "message": message(summary.worst),
        "location": marker.claim(summary.worst),
    }
    text = "reading transcripts" if loading and not worst else _answer(reviews)
    marked = ((review.root, item) for review in reviews for item in unchecked(review))
    open_findings = {item.finding for review in reviews for item in review.open}
    counts = dict(summary.counts)
    return {
        "transcripts": summary.transcripts,
        "loading": loading,
        "text": text,
        "counts": counts,
        "worst": worst,
        "folders": folders,
        "review": {"path": reviews[0].root, "answer": review_line(reviews[0])} if reviews else None,
        "attention": len(open_findings - {None}),
        "unchecked": [
            {"uri": marker.documents.uri(path_in(root, item.path)), "message": item.message}
            for root, item in islice(marked, FILES_MARKED)
        ],
    }


def _answer(reviews: list[Review]) -> str:
    """Silence must not look broken, so without a review it says so."""
    if not reviews:
        return "no transcripts watched"
    parts = review_line(reviews[0]).split(", ")
    where = f" in {one_line(os.path.basename(reviews[0].root), 24)}" if len(reviews) > 1 else ""
    return ", ".join(parts[:PARTS_IN_STATUS]) + ", …" * (len(parts) > PARTS_IN_STATUS) + where


def claims_json(board: Board, marker: Marker, settings: Settings, actions: Actions, asked: Json) -> Json:
    """Places cost a look at each file, so only a request for one conversation gets them."""
    transcript, alarms = asked.get("transcript"), board.alarms()

    def findings_json(standings: list[Standing]) -> list[Json]:
        return [finding_json(each, marker, settings, actions, with_places=bool(transcript)) for each in standings]

    def turn_json(thread: Thread, turn: Turn) -> Json:
        standings = list(filter(None, (board.standing(each.id, thread) for each in turn.findings[-FINDINGS_LISTED:])))
        codes = {standing.finding.id: standing.code for standing in standings}
        return {
            "number": turn.number,
            "prompt": one_line(turn.prompt),
            "time": turn.start.time,
            "receipt": receipt_line(turn_now(turn, standings), codes),
            "findings": findings_json(standings),
        }

    def conversation_json(thread: Thread) -> Json:
        own, is_brief = [standing for standing in alarms if standing.thread is thread], asked.get("turns") == 0
        turns = [] if is_brief else thread.turns()[0 if transcript else -TURNS_LISTED :]
        listed = {finding.id for turn in turns for finding in turn.findings[-FINDINGS_LISTED:]}
        return {
            "transcript": thread.path,
            "agent": thread.session.agent,
            "title": thread.title,
            "time": thread.modified,
            "working": thread.working,
            "uri": marker.view_uri(thread),
            "attention": dict(Counter(standing.code for standing in own)),
            "turns": [turn_json(thread, turn) for turn in turns],
            "earlier": [] if is_brief else findings_json([each for each in own if each.finding.id not in listed]),
        }

    worktrees: dict[str, list[Json]] = {}
    for thread in board.threads():
        if thread.root and transcript in (None, thread.path):
            worktrees.setdefault(thread.root, []).append(conversation_json(thread))
    return {"worktrees": [{"path": path, "conversations": listed} for path, listed in worktrees.items()]}


def finding_json(
    standing: Standing, marker: Marker, settings: Settings, actions: Actions, *, with_places: bool = True
) -> Json:
    finding, thread = standing.finding, standing.thread
    level = severity(standing, At.CLAIM, settings)
    return _state(standing) | {
        "line": finding.origin.line,
        "text": one_line(finding.text, 400),
        "label": label(finding),
        "agent": thread.session.agent,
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
        "places": [place._asdict() for place in marker.places(standing)] if with_places else [],
        "actions": actions.all(standing, None),
        "results": [
            {"id": shown.result.slot, "headline": shown.result.headline, "stale": shown.stale}
            for shown in standing.results
        ],
    }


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
