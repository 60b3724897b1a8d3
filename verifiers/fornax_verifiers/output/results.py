"""Turns what a reader saw into a report, by rules that hold for every tool."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from fornax_verifiers.model.report import Counts, Failure, Part, Purpose, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.scan import Match, Passage, Run
from fornax_verifiers.text import one_line

N = r"\d{1,9}"  # Bounded, since `int` refuses a very long number.
MISSED_COVERAGE = "coverage is below the required level"

_LONGEST_MESSAGE = 500
_WORDS = {
    "passed": "pass passed passing succeeded",
    "failed": "fail failed failing failure failures error errors cancelled invalid timed",
    "skipped": "skip skipped pending todo ignored xfailed xpassed incomplete skips expected",
    "deselected": "deselected filtered excluded",
    "warnings": "warning warnings",
}
_FIELDS = {word: field for field, words in _WORDS.items() for word in words.split()}
_LIBRARY = r"node_modules|^node:|^internal/|site-packages|/lib/python3|/gems/|^ext:|^https?:|/rustc/|^vendor/"


def tests_report(
    tool: str,
    run: Run,
    counts: Counts | None,
    *,
    failures: Iterable[Failure] = (),
    passes: Iterable[str] = (),
    parts: Iterable[Part] = (),
    suites: Counts | None = None,
    trouble: str = "",
    broken: bool = False,
    stopped: bool = False,
) -> Report:
    """A test run's report.

    `trouble` names what failed the run besides its tests. `stopped` says that its summary covers only a part of it.
    """
    closed = run.closing is not None and not stopped
    parts = tuple({part.name: part for part in parts}.values())
    failed = distinct(failures)
    if broken:
        trouble = trouble or "tests could not be built or loaded"
    if run.closing and counts:
        # The runner's own count outranks lines that look like failures, which a passing test may have printed.
        bad = bool(counts.failed or trouble or (suites and suites.failed))
        failed = failed if bad else ()
    else:
        bad = bool(failed or trouble or (counts and counts.failed)) or any(part.ok is False for part in parts)
    empty = closed and not bad and counts is not None and not counts.passed
    names = {failure.name for failure in failed}
    figures = described(counts) if counts else f"{len(failed)} failed" if failed and not broken else ""
    ending = "no tests ran" if empty else "" if closed or broken else "incomplete" if stopped else "no summary seen"
    return Report(
        tool,
        Purpose.TESTS,
        ok=False if bad else True if closed and not empty else None,
        summary=", ".join(filter(None, [figures, trouble, ending])) or ("failed" if bad else "passed"),
        counts=counts,
        parts=parts,
        failures=failed,
        passes=tuple(name for name in dict.fromkeys(passes) if name not in names),
        suites=suites,
        closed=closed,
        broken=broken,
        empty=empty,
        span=run.span,
        captured=run.captured,
    )


def parts_report(tool: str, purpose: Purpose, parts: Sequence[Part], span: tuple[int, int]) -> Report:
    """The report of a tool that only runs others, such as hooks. Those that were skipped decide nothing."""
    counts = count_parts(parts)
    failures = tuple(Failure(part.name) for part in parts if part.ok is False)
    ok = False if failures else True if counts.passed else None
    return Report(tool, purpose, ok, described(counts), counts, tuple(parts), failures, span=span)


def tally(summary: str) -> Counts:
    """The counts in a summary such as "1 failed, 42 passed"."""
    return _counts((word, number) for number, word in pattern(rf"(?<![\d.])({N}) ([a-z]+)").findall(summary))


def tally_labelled(summary: str) -> Counts:
    """The counts in a summary such as "Failed: 1, Passed: 42"."""
    return _counts(pattern(rf"\b([a-z]+)[:= ] *+({N})\b").findall(summary.lower()))


def out_of(total: int | str, counts: Counts) -> Counts:
    """Completes the counts of a runner that gives a total in place of its passes."""
    return counts._replace(passed=max(int(total) - counts.failed - counts.skipped, 0))


def summed(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def count_parts(parts: Sequence[Part]) -> Counts:
    results = [part.ok for part in parts]
    return Counts(results.count(True), results.count(False), results.count(None))


def counted_part(name: str, counts: Counts) -> Part:
    return Part(name, False if counts.failed else True if counts.passed else None, counts)


def described(counts: Counts) -> str:
    fields = ("failed", "passed", "skipped", "deselected")
    return ", ".join(f"{getattr(counts, field)} {field}" for field in fields if getattr(counts, field))


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def located(name: str, details: Passage, frame: str, message: str = "", *, path: str = "") -> Failure:
    """A failure at the first frame in the test's own file, or else at the first outside a library.

    `frame` has two groups: a path and a line.
    """
    frames = [match for match in details.every(frame) if not pattern(_LIBRARY).search(match[1])]
    own = [match for match in frames if match[1].replace("\\", "/").endswith(path)]
    if own:
        return Failure(name, path or own[0][1], int(own[0][2]), message)
    return Failure(name, path, 0, message)


def diagnostic(match: Match) -> Failure:
    """A checker's finding, from whichever of the groups `rule`, `path`, `line` and `message` a pattern has."""
    found = {name: (value or "").strip() for name, value in match.groupdict().items()}
    return Failure(found.get("rule", ""), found.get("path", ""), int(found.get("line") or 0), found.get("message", ""))


def distinct(failures: Iterable[Failure]) -> tuple[Failure, ...]:
    """Tools repeat their failures in a recap, and a message may be a whole minified file."""
    return tuple(
        failure._replace(message=one_line(failure.message, _LONGEST_MESSAGE))
        if len(failure.message) > _LONGEST_MESSAGE
        else failure
        for failure in dict.fromkeys(failures)
    )


def with_names(detailed: Iterable[Failure], listed: Iterable[Failure]) -> list[Failure]:
    """The failures whose details were seen, and then those known only from a list."""
    failures = list(detailed)
    names = {failure.name for failure in failures}
    return failures + [failure for failure in listed if failure.name not in names]


def _counts(pairs: Iterable[tuple[str, str]]) -> Counts:
    totals = dict.fromkeys(_WORDS, 0)
    for word, number in pairs:
        if word in _FIELDS:
            totals[_FIELDS[word]] += int(number)
    return Counts(**totals)
