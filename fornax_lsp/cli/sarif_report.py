"""The SARIF 2.1.0 report. Review tools raise an alert for every result, so verified claims are left out."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from fornax_lsp.cli.batch import Judged, Unread
from fornax_lsp.cli.commands import version
from fornax_lsp.cli.terminal import safe
from fornax_verifiers.model.findings import Finding, Verdict
from fornax_verifiers.model.reasons import REASONS

Json = dict[str, Any]

_LEVELS = {
    Verdict.CONTRADICTED: "error",
    Verdict.REVIEW: "warning",
    Verdict.UNVERIFIED: "note",
    Verdict.UNAVAILABLE: "note",
}


def sarif_report(transcripts: Sequence[Judged], unread: Sequence[Unread]) -> Json:
    results = [
        _result(finding, judged.path)
        for judged in transcripts
        for finding in judged.findings
        if finding.verdict in _LEVELS
    ]
    notifications = [_notification("error", message, path) for path, message in unread] + [
        _notification("warning", problem.message, problem.path or judged.path, problem.line)
        for judged in transcripts
        for problem in judged.problems
    ]
    rules = [_rule(reason) for reason in sorted({result["ruleId"] for result in results})]
    run = {
        "tool": {"driver": {"name": "fornax", "version": version(), "rules": rules}},
        "invocations": [{"executionSuccessful": not unread, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(reason: str) -> Json:
    return {
        "id": reason,
        "shortDescription": {"text": reason.replace("_", " ").capitalize()},
        "fullDescription": {"text": REASONS[reason]},
    }


def _result(finding: Finding, transcript: str) -> Json:
    related = [
        _location(evidence.origin.source or transcript, evidence.origin.line) | {"message": _message(evidence.summary)}
        for evidence in finding.evidence
    ] + [
        _location(safe(dependency.path), dependency.line) | {"message": _message(dependency.note or dependency.role)}
        for dependency in finding.depends_on
    ]
    return {
        "ruleId": finding.reason,
        "level": _LEVELS[finding.verdict],
        "message": _message(f"{finding.verdict}: “{finding.text}”. {finding.rationale}"),
        "locations": [_location(finding.origin.source or transcript, finding.origin.line)],
        "relatedLocations": [location | {"id": number} for number, location in enumerate(related, 1)],
        "partialFingerprints": {"findingId/v1": finding.id},
        "properties": {"verdict": finding.verdict, "kind": finding.kind, "basis": finding.basis},
    }


def _notification(level: str, text: str, path: str, line: int = 0) -> Json:
    return {"level": level, "message": _message(text), "locations": [_location(path, line)]}


def _message(text: str) -> Json:
    # SARIF reads `[words](address)` as a link and `{0}` as a placeholder, even in plain text.
    return {"text": safe(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(path: str, line: int) -> Json:
    pure = PurePath(path)
    uri = pure.as_uri() if pure.is_absolute() else quote(os.fsencode(pure.as_posix()))
    region = {"region": {"startLine": line}} if line > 0 else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
