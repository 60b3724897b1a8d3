"""CTest, GoogleTest, XCTest and Swift Testing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Report
from fornax_verifiers.output.results import N, counted_part, located, out_of, summed, tests_report, with_names
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of

_CTEST_SUMMARY = rf"^\d++% tests passed(?:, ({N}) tests? failed)? out of ({N})$|^No tests were found!!!$"
_CTEST_TEST = r"^ *+\d++/\d++ Test ++#\d++: (.{1,300}?) \.++ *+(?:\*\*\*)?(\w.{0,80}?) ++[\d.]++ sec$"
_CTEST_RECAP = r"^[ \t]++\d++ - (.+?) \(([\w ]{1,40}+)\)(?: .*)?$"

_GTEST_SUMMARY = (
    rf"^\[  PASSED  \] ({N}) tests?\.$(?:\n\[  SKIPPED \] ({N}) test.*+"
    rf"(?:\n\[  SKIPPED .*+)*+)?(?:\n\[  FAILED  \] ({N}) test.*)?"
)
_GTEST_TEST = r"^\[ ++(OK|FAILED) ++\] ([^\s,]++).*\(\d++ ms\)$"

_XCTEST_SUMMARY = (
    rf"^(?:Test Suite '(?P<suite>[^'\n]++)' (?:passed|failed) at .*+\n)?[ \t]*+Executed (?P<total>{N}) tests?, with "
    rf"(?:(?P<skipped>{N}) tests? skipped and )?(?P<failures>{N}) failures? .*"
)
_XCTEST_TEST = r"^Test [Cc]ase '(?:-\[)?([^'\]\n]++)\]?' (passed|failed) "
_XCTEST_ISSUE = rf"^([^\n:]++):({N}): error: (?:-\[)?([\w. ]+?)\]? : (.*)"
_XCODE_ENDING = r"^\*\* TEST (SUCCEEDED|FAILED) \*\*$"
_SWIFT_SUMMARY = (
    rf"^(?:\S ++)?Test run with (?P<tests>{N}) tests?(?: in \d++ suites?)? (?P<verdict>passed|failed) after .*"
)
_SWIFT_TEST = r'^\S ++Test ("[^"\n]++"|\w++\(\S*+) (?:with \d++ test cases? )?(passed|failed|skipped)'
_SWIFT_ISSUE = rf'^\S ++Test ("[^"\n]++"|\w++\(\S*+) recorded an issue.{{0,300}}? at ([^\s:]++):({N}):\d++: (.*)'


def read_ctest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_CTEST_SUMMARY, mark=_CTEST_TEST, opening=r"^Test project \S"):
        results = {row[1]: row[2] for row in run.every(_CTEST_TEST) + run.after.every(_CTEST_RECAP)}
        skipped = [word for word in results.values() if word == "Skipped"]
        counts = None
        if run.closing:
            # CTest counts a skipped test as passed.
            counts = out_of(run.closing[2] or 0, Counts(failed=int(run.closing[1] or 0), skipped=len(skipped)))
        yield tests_report(
            "ctest",
            run,
            counts,
            failures=[
                Failure(name, message=word)
                for name, word in results.items()
                if word not in ("Passed", "Skipped") and "Disabled" not in word
            ],
            passes=[name for name, word in results.items() if word == "Passed"],
        )


def read_googletest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_GTEST_SUMMARY, mark=_GTEST_TEST):
        tests = run.above(_GTEST_TEST)
        summary = run.closing
        yield tests_report(
            "googletest",
            run,
            Counts(
                int(summary[1]), int(summary[3] or sum(test[1] == "FAILED" for test, _ in tests)), int(summary[2] or 0)
            )
            if summary
            else None,
            failures=[
                located(test[2], above, rf"^([^\n:]++):({N}): Failure$", above.value(r": Failure\n(.*)"))
                for test, above in tests
                if test[1] == "FAILED"
            ],
            passes=[test[2] for test, _ in tests if test[1] == "OK"],
        )


def read_swift_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """`swift test` runs XCTest and then Swift Testing, and each reports even when it has no tests."""
    opening = r"^Test Suite '(?:All|Selected) tests' started"
    whole = Passage(text)
    for output in [whole.until(opening), *(below for _, below in whole.under(opening))]:
        start = output.start
        for summary in output.every(_SWIFT_SUMMARY):
            yield from _swift_report(Passage(text, start, summary.end()))
            start = summary.end()
        yield from _swift_report(Passage(text, start, output.end))


def _swift_report(output: Passage) -> Iterator[Report]:
    classic = [(_dotted(test[1]), test[2]) for test in output.every(_XCTEST_TEST)]
    modern = [(test[1].strip('"'), test[2]) for test in output.every(_SWIFT_TEST)]
    totals, summary = output.every(_XCTEST_SUMMARY), output.first(_SWIFT_SUMMARY)
    marks = [*totals[-1:], *output.every(f"{_XCTEST_TEST}|{_SWIFT_TEST}")[-1:]]
    last_word = output.first(_XCODE_ENDING)
    if not marks and not summary and not last_word:
        return
    parts = []
    # Every suite has a total, and only the outermost counts the run. Both frameworks count issues, not tests.
    is_total = bool(totals) and totals[-1]["suite"] in (None, "All tests", "Selected tests")
    if is_total:
        issues = int(totals[-1]["failures"])
        failed = issues and (sum(word == "failed" for _, word in classic) or min(issues, int(totals[-1]["total"])) or 1)
        parts.append(
            counted_part("XCTest", out_of(totals[-1]["total"], Counts(0, failed, int(totals[-1]["skipped"] or 0))))
        )
    if summary:
        words = [word for _, word in modern]
        failed = max(words.count("failed"), 1) if summary["verdict"] == "failed" else 0
        parts.append(counted_part("Swift Testing", out_of(summary["tests"], Counts(0, failed, words.count("skipped")))))
    is_unfinished = output.has("Test run started.") or bool(modern)
    closing = summary or (totals[-1] if is_total and not is_unfinished else None) or last_word
    issues_seen = [Failure(_dotted(row[3]), row[1], int(row[2]), row[4]) for row in output.every(_XCTEST_ISSUE)]
    issues_seen += [Failure(row[1].strip('"'), row[2], int(row[3]), row[4]) for row in output.every(_SWIFT_ISSUE)]
    first_issues = {failure.name: failure for failure in reversed(issues_seen)}
    report = tests_report(
        "swift test",
        Run(output, closing, [] if closing else marks),
        summed(part.counts for part in parts if part.counts) if parts else None,
        failures=with_names(
            reversed(first_issues.values()), [Failure(name) for name, word in classic + modern if word == "failed"]
        ),
        passes=[name for name, word in classic + modern if word == "passed"],
        parts=parts,
        trouble="a failure" if last_word and last_word[1] == "FAILED" else "",
    )
    if report.empty and not is_total:
        # XCTest's result was cut off, and it may hold all the tests.
        report = report._replace(empty=False, closed=False, summary="no summary seen")
    yield report


def _dotted(name: str) -> str:
    """On macOS a test is "-[Module.Class method]"."""
    return name.replace(" ", ".")


READERS = (
    Reader(read_ctest, ("…% tests passed…", "Test #…", "Test  #…", "No tests were found!!!")),
    Reader(read_googletest, ("[  PASSED  ]", "[  FAILED  ]")),
    Reader(read_swift_test, ("Executed … with …", "Test run with", "Test Case '…", "recorded an issue", "** TEST")),
)
