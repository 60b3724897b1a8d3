"""The tests that failed in an experiment's runs, with their places, as they are stored and shown."""

from __future__ import annotations

import os

from fornax_lsp.experiments.results import Result
from fornax_lsp.store import FailedTest
from fornax_verifiers.text import one_line

MOST_FAILURES = 50


def failed_tests(result: Result) -> tuple[FailedTest, ...]:
    """Those of either arm. A test that fails in both has the baseline's line, which is that of the user's file."""
    runs = [*result.record.intervention[:1], *result.record.baseline[:1]]
    failures = {name: failure for run in runs for name, failure in run.failing.items()}
    cwd = result.question.setting.cwd
    return tuple(
        FailedTest(one_line(each.name, 400), _file(cwd, each.path), each.line, one_line(each.message, 200))
        for each in list(failures.values())[:MOST_FAILURES]
    )


def _file(cwd: str, printed: str) -> str:
    path = os.path.join(cwd, printed)
    return os.path.realpath(path) if os.path.isfile(path) and one_line(printed, 4096) == printed else ""
