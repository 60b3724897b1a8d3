"""The failures in a CI log that came as a file or from a tool, and not from `gh`."""

from __future__ import annotations

import re
from functools import lru_cache

from fornax_verifiers.ledger.facts import Result, Run, Text
from fornax_verifiers.ledger.run_result import merge
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.model.run_scope import Reach
from fornax_verifiers.output import patterns
from fornax_verifiers.output.read import read_reports
from fornax_verifiers.shell.outcomes import View
from fornax_verifiers.text import plain

STAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7}Z "  # As GitHub Actions writes it.


def failures_in_log(text: Text, root: str) -> tuple[Run, ...]:
    start = text.text[:2000]
    return _failures(text, root) if "Z " in start and patterns.first(STAMP, start) else ()


@lru_cache(maxsize=8)
def _failures(text: Text, root: str) -> tuple[Run, ...]:
    log = re.sub(rf"(?m)^\d{{1,7}}[:-](?={STAMP})", "", plain(text.text))  # A search numbers its lines.
    reports = read_reports(log)
    merged = (merge([each for each in reports if each.purpose is purpose]) for purpose in Purpose)
    return tuple(
        Run(
            account=text.account,
            start=(text.origin, 0),
            source=text.label.rpartition("/")[2] if text.label in text.paths else text.label,
            words=(report.tool,),
            name=report.tool,
            tools=frozenset(each.tool for each in reports if each.purpose is report.purpose),
            purposes=(report.purpose,),
            language="",
            cwd=root,
            reach=Reach(),
            result=Result.FAILED,
            status=None,
            report=report,
            output=log[max(0, report.span[1] - 12_000) : report.span[1]],
            view=View.PIECE,
            obstacle="it ran in CI",
            remote=True,
        )
        for report in merged
        if report and report.ok is False
    )
