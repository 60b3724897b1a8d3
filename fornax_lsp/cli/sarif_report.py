"""The SARIF 2.1.0 report. Review tools raise an alert for every result, so verified claims are left out.

GitHub code scanning shows only results that lie in the repository, so each is put on a source line if it has one.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from fornax_lsp.cli.batch import Judged, Unread
from fornax_lsp.cli.commands import version
from fornax_lsp.cli.selection import project_root
from fornax_lsp.cli.terminal import safe
from fornax_verifiers.model.findings import Finding, Role, Verdict
from fornax_verifiers.model.reasons import REASONS
from fornax_verifiers.paths import is_absolute, relative, resolve
from fornax_watchers.folders import real_path

Json = dict[str, Any]

_LEVELS = {Verdict.CONTRADICTED: "error"}  # With attention, the others are warnings. Without it, all are notes.
_HELP = "Run `fornax detail` for the evidence, or `fornax review --run` to run the checks again in a sandbox."


def sarif_report(transcripts: Sequence[Judged], unread: Sequence[Unread]) -> Json:
    results = [
        _result(finding, judged)
        for judged in transcripts
        for finding in judged.findings
        if finding.verdict is not Verdict.VERIFIED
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
        "help": {"text": f"{REASONS[reason]} {_HELP}"},
    }


def _result(finding: Finding, judged: Judged) -> Json:
    claim = _location(finding.origin.source or judged.path, finding.origin.line) | {"message": _message("The claim")}
    evidence = [
        _location(piece.origin.source or judged.path, piece.origin.line) | {"message": _message(piece.summary)}
        for piece in finding.evidence
    ]
    # Where a test failed says the most, unless the doubt is about an edit.
    first = Role.FAILURE if finding.verdict is Verdict.CONTRADICTED else Role.EDIT
    places = sorted(finding.depends_on, key=lambda each: each.role is not first)
    sources = [
        _location(name, each.line or 1) | {"message": _message(each.note or each.role)}
        for each in places
        if (name := _in_repository(each.path, judged.cwd))
    ]
    primary, related = (sources[0], [claim, *evidence, *sources[1:]]) if sources else (claim, evidence)
    return {
        "ruleId": finding.reason,
        "level": _LEVELS.get(finding.verdict, "warning") if finding.attention else "note",
        "message": _message(f"{finding.verdict}: “{finding.text}”. {finding.rationale}"),
        "locations": [primary],
        "relatedLocations": [location | {"id": number} for number, location in enumerate(related, 1)],
        "partialFingerprints": {"findingId/v1": finding.id, "primaryLocationLineHash": f"{finding.id}:1"},
        "properties": {
            "verdict": finding.verdict,
            "kind": finding.kind,
            "basis": finding.basis,
            "attention": finding.attention,
        },
    }


def _in_repository(path: str, cwd: str) -> str:
    """From the repository's root, or "" if it lies elsewhere. The root on another machine is the agent's folder."""
    root = cwd
    if os.path.isdir(cwd):
        root, cwd = (PurePath(folder).as_posix() for folder in (project_root(cwd), real_path(cwd)))
    name = relative(resolve(cwd, path), root)
    return "" if is_absolute(name) or name == "." or name.startswith("../") else safe(name)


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
