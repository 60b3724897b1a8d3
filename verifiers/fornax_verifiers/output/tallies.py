"""The plain sum that a home-made test script ends with. Only a command that may run tests is asked for one."""

from __future__ import annotations

import re
from itertools import pairwise

from fornax_verifiers.model.report import Counts, Purpose, Report
from fornax_verifiers.output.patterns import every, first, pattern
from fornax_verifiers.output.results import counted_part, described, summed

_NOUN = r"(?:(?:[a-z\d]+ ){0,2}(?:tests?|checks?|assertions?|cases?|scenarios?) )?"
_PASSED, _FAILED, _TOTAL = (rf"(?P<{name}>\d{{1,7}})" for name in ("passed", "failed", "total"))
_OTHERS = r"(?:(?:skip|warn)\w*[:=] *\d+\W{1,12})?"
# Each shows that nothing else failed, as "12 passed" alone does not. Of two that overlap, the first holds.
_TALLIES = (
    rf"(?i)(?<![\w./]){_PASSED}(?:/| of | out of ){_TOTAL} {_NOUN}pass(?:ed|ing)?\b(?:\W{{1,4}}{_FAILED} fail)?"
    r"(?:\W{1,4}(?P<skipped>\d{1,7}) skip)?",
    rf"(?i)\b{_PASSED} {_NOUN}pass(?:ed|ing)?\W{{1,4}}{_FAILED} {_NOUN}fail",
    rf"(?i)\bpass(?:ed|es)?[:=] *{_PASSED}(?:/\d+)?\W{{1,12}}{_OTHERS}(?:tests )?fail(?:ed|ures)?[:=] *{_FAILED}\b",
    rf"(?i)\bpassed:? +{_PASSED} ?/ ?{_TOTAL}\b",
    rf"(?i)\b(?<!not )all {_PASSED} {_NOUN}pass(?:ed)?\b",
    rf"\bPASS(?:ED)?: [Aa]ll {_PASSED} ",
)
_GOOD_MARK = (
    r"^[ \t]*+(?:[✓✔✅]|\[ ?(?:ok|OK|PASS) ?\]|(?:PASS|OK|ok)\b)(?!.*\b[Aa]ll\b).*\w"
    r"|^[^\w\n]*+\w.*[ :](?:PASS|OK|✓|✅)$"
)
_BAD_MARK = r"[✗✘❌]|\bFAIL|\bnot ok\b|\bMISMATCH|^Traceback|^\W{0,4}(?i:\w*error|failed|fatal):"
_OF_TESTS = r"(?i)^[^a-z]*passed|fail|test|check|case|assert|scenario|spec|result|summary|total"
ENDING = 1500


def read_tally(text: str, tool: str) -> Report | None:
    """The one that the text ends with. Of several, the last must sum up the others or say the same."""
    found = _tallies(text)
    if not found:
        return None
    *before, (span, counts) = found
    earlier = [each for _, each in before]
    if not counts.passed or (earlier and counts != summed(earlier) and set(earlier) != {counts}):
        return None
    # "Students: 12/20 passed" shows neither that tests failed nor that they passed.
    is_clear = not counts.failed or first(_OF_TESTS, text[text.rfind("\n", 0, span[0]) + 1 : span[1]])
    ok = not counts.failed if is_clear else None
    return Report(tool, Purpose.TESTS, ok, described(counts), counts, span=span, is_a_sum=True)


def read_tallies(text: str, tool: str, starts: list[int]) -> Report | None:
    """The sum over the scripts of a task, whose outputs begin at `starts`, if none of them counted a failure."""
    pieces = {start: text[start:end] for start, end in pairwise([*starts, len(text)])}
    reports = [(start, each) for start, piece in pieces.items() if (each := read_tally(piece, tool))]
    if not reports or any(counts.failed for piece in pieces.values() for _, counts in _tallies(piece)):
        return None
    parts = tuple(counted_part(f"script {at}", each.counts or Counts()) for at, each in reports)
    counts, (start, last) = summed(part.counts or Counts() for part in parts), reports[-1]
    span = (start + last.span[0], start + last.span[1])
    return Report(tool, Purpose.TESTS, True, described(counts), counts, parts, span=span)


def read_marks(text: str, tool: str) -> Report | None:
    """The lines that a script ticked off one by one, if it crossed out none."""
    ticks = every(_GOOD_MARK, text)
    if len(ticks) < 2 or first(_BAD_MARK, text):
        return None
    return Report(
        tool, Purpose.TESTS, True, f"{len(ticks)} cases ticked off", Counts(len(ticks)), span=ticks[-1].span()
    )


def _tallies(text: str) -> list[tuple[tuple[int, int], Counts]]:
    start = max(0, len(text) - ENDING)
    if "pass" not in text[start:].lower() or "test result:" in text:
        return []
    found: list[re.Match[str]] = []
    for source in _TALLIES:
        for match in pattern(source).finditer(text, start):
            if all(match.end() <= each.start() or each.end() <= match.start() for each in found):
                found.append(match)
    return [(match.span(), _counts(match.groupdict())) for match in sorted(found, key=lambda match: match.start())]


def _counts(said: dict[str, str | None]) -> Counts:
    passed = int(said["passed"] or 0)
    rest = max(0, int(said.get("total") or 0) - passed)
    failed = int(said.get("failed") or max(0, rest - int(said.get("skipped") or 0)))
    return Counts(passed, failed, max(0, rest - failed))
