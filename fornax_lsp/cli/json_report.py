"""The JSON report. Its keys are promised: add to them, and never change one."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from fornax_lsp.cli.batch import Judged, Unread, count_by_kind
from fornax_lsp.cli.terminal import safe
from fornax_verifiers.model.findings import Finding

SCHEMA_VERSION = 1


def json_report(transcripts: Sequence[Judged], unread: Sequence[Unread]) -> dict[str, Any]:
    return {
        "schema_version": SCHEMA_VERSION,
        "transcripts": [_transcript(judged) for judged in transcripts],
        "summary": count_by_kind(transcripts),
        "errors": [{"path": path, "message": safe(message)} for path, message in unread],
    }


def _transcript(judged: Judged) -> dict[str, Any]:
    return {
        "path": judged.path,
        "agent": judged.agent,
        "problems": [
            _place(problem.line, problem.path) | {"message": safe(problem.message)} for problem in judged.problems
        ],
        "findings": [_finding(finding) for finding in judged.findings],
    }


def _finding(finding: Finding) -> dict[str, Any]:
    """A claim's words and an evidence's summary were redacted when they were made."""
    return {
        "id": finding.id,
        **_place(finding.origin.line, finding.origin.source),
        "time": _timestamp(finding.origin.time),
        "text": finding.text,
        "label": finding.label,
        "kind": finding.kind,
        "verdict": finding.verdict,
        "attention": finding.attention,
        "basis": finding.basis,
        "reason": finding.reason,
        "verifier": finding.verifier,
        "rationale": safe(finding.rationale),
        "evidence": [
            _place(evidence.origin.line, evidence.origin.source) | {"summary": evidence.summary}
            for evidence in finding.evidence
        ],
        "depends_on": list(dict.fromkeys(safe(dependency.path) for dependency in finding.depends_on)),
    }


def _place(line: int, other_file: str) -> dict[str, Any]:
    return {"line": line, "path": other_file} if other_file else {"line": line}


@lru_cache(maxsize=1)  # The findings of a message come together.
def _timestamp(seconds: float) -> str | None:
    try:
        return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if seconds else None
    except (OverflowError, OSError, ValueError):
        return None
