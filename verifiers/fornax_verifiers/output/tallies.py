"""The plain sum that a home-made test script ends with. Only a command that is known to run tests is asked for one."""

from __future__ import annotations

from fornax_verifiers.lazy import regex
from fornax_verifiers.model.report import Counts, Purpose, Report

TALLIES = (
    regex(r"(?i)\b(?P<passed>\d{1,7}) (?:tests? )?pass(?:ed|ing)?\W{1,4}(?P<failed>\d{1,7}) (?:tests? )?fail"),
    regex(r"(?i)\bpass(?:ed|es)?[:=] *(?P<passed>\d{1,7})\W{1,12}fail(?:ed|ures)?[:=] *(?P<failed>\d{1,7})\b"),
)
ENDING = 1500


def read_tally(text: str, tool: str) -> Report | None:
    """Both figures must be there, and only once."""
    if "fail" not in text[-ENDING:].lower():
        return None
    found = [match for tally in TALLIES for match in tally.finditer(text, max(0, len(text) - ENDING))]
    if len(found) != 1 or "test result:" in text:
        return None
    passed, failed = int(found[0]["passed"]), int(found[0]["failed"])
    summary = f"{failed} failed, {passed} passed" if failed else f"{passed} passed"
    counts = Counts(passed, failed)
    return (
        Report(tool, Purpose.TESTS, not failed, summary, counts, span=found[0].span(), is_a_sum=True)
        if passed
        else None
    )
