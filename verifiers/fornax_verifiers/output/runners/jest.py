"""Jest and Vitest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Part, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import MISSED_COVERAGE, N, located, out_of, plural, tally, tests_report, with_names
from fornax_verifiers.output.scan import Match, Passage, Reader, Run, runs_of

SCRIPT = r"\.(?:[cm]?[jt]sx?|vue|svelte)"
STACK_FRAME = rf"^[ \t]*+(?:at|❯) (?:[^(\n]{{0,200}}\(|\S{{1,200}} )?(?:file://)?([^\s(][^(\n]{{0,400}}?):({N}):\d"

_JEST_SUMMARY = (
    rf"^ *+(?:Test Suites: ++(?P<suites>\d.*)\n *+)?Tests: ++(?P<tests>(?:{N} \w++, ){{0,5}}{N} total)$"
    r"|^ *+Test Suites: ++(?P<only_suites>\d.* total)$|^No tests found, exiting with code \d"
)
_JEST_FILE = rf"^ ?(PASS|FAIL) {{1,2}}(?: ?[\w@/-]++ {{1,2}})?(\S+?{SCRIPT})(?: \([\d.]++ ?m?s.*\))?$"
_JEST_PROBLEM = r"^ *+● (?!Console$|Validation |Deprecation |Cannot log after)(.+)"
_JEST_TREE = r"^( {2,}+)(?:([✓√✕×○✎]) )?(\S.*?)(?: \([\d.]++ ?m?s\))?$"

_FIGURES = r"\d[^(\n]*+\(\d++\)|no tests"
_VITEST_SUMMARY = (
    rf"^ *+(?:Test Files  (?P<suites>{_FIGURES})\n *+)?Tests  (?P<tests>{_FIGURES})$"
    rf"(?:\n *+Type Errors  (?P<types>.*))?(?:\n *+Errors  (?P<errors>{N}) errors?$)?"
    rf"|^ *+Test Files  (?P<only_suites>{_FIGURES})$|^No test files found, exiting with code \d"
)
_PROJECT = r"(?:\|[^|\n]{1,80}\| | [\w@/:-]{1,80}  )?"
_VITEST_FILE = rf"^ *+([✓❯↓]) {_PROJECT}(\S++) ++\(({N}) tests?([^)\n]*+)\)"
_VITEST_PROBLEM = rf"^ *+FAIL  {_PROJECT}(\S+?{SCRIPT})(?:( > .*)| \[ .* \])$"
_VITEST_TEST = rf"^ *+([✓×]) {_PROJECT}(\S+?{SCRIPT})( > .*?)(?: \d++m?s)?(?: \(retry x\d+\))?$"


def read_jest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_JEST_SUMMARY, mark=_JEST_FILE):
        files = run.under(_JEST_FILE)
        unnamed = [("FAIL", "", run.until(_JEST_FILE))]
        failures = []
        passes = []
        for word, path, output in unnamed + [(match[1], match[2], output) for match, output in files]:
            tests = list(_jest_tree(output)) if path and output.has("✓", "√", "✕", "×") else []
            passes += [name for name, mark in tests if mark in "✓√"]
            if word == "FAIL":
                detailed = [
                    located(_jest_name(match[1], path), details, STACK_FRAME, details.first_line(), path=path)
                    for match, details in output.under(_JEST_PROBLEM)
                ]
                failures += with_names(detailed, [Failure(name, path) for name, mark in tests if mark in "✕×"])
        counts, suites = _figures(run.closing)
        missed = run.has("Jest: ") and run.first(r"^Jest: .*(?:threshold|Coverage data)")
        yield tests_report(
            "jest",
            run,
            counts,
            failures=failures,
            passes=passes,
            parts=[Part(match[2], match[1] == "PASS") for match, _ in files],
            suites=suites,
            trouble=MISSED_COVERAGE if missed else _failed_files(counts, suites),
            stopped=_is_short(run.closing, counts),
            broken=run.has("● Test suite failed to run") and not (suites and not suites.failed),
        )


def _jest_name(title: str, path: str) -> str:
    return path if path and title == "Test suite failed to run" else title


def _jest_tree(output: Passage) -> Iterator[tuple[str, str]]:
    """Each test of a verbose report, named as its failure would be."""
    groups: list[str] = []
    for row in output.until(r"\n\n").every(_JEST_TREE):
        del groups[len(row[1]) // 2 - 1 :]
        if row[2]:
            yield " › ".join([*groups[:20], row[3]]), row[2]
        else:
            groups.append(row[3][:300])


def read_vitest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    mark = f"{_VITEST_FILE}|{_VITEST_PROBLEM}|{_VITEST_TEST}"
    for run in runs_of(text, closing=_VITEST_SUMMARY, mark=mark, opening=r"^ *+(?:RUN|DEV)  v\d"):
        counts, suites = _figures(run.closing)
        tests = run.every(_VITEST_TEST) if run.has(" > ") else []
        listed = [Failure(test[2] + test[3], test[2]) for test in tests if test[1] == "×"]
        yield tests_report(
            "vitest",
            run,
            counts,
            failures=with_names(_vitest_failures(run), listed),
            passes=[test[2] + test[3] for test in tests if test[1] == "✓"],
            parts=[
                Part(row[2], {"✓": True, "❯": False}.get(row[1]), out_of(row[3], tally(row[4])))
                for row in run.every(_VITEST_FILE)
                if row[1] != "❯" or "failed" in row[4] or row[3] == "0"
            ],
            suites=suites,
            trouble=_vitest_trouble(run) or _failed_files(counts, suites),
            stopped=_is_short(run.closing, counts),
            broken=run.has(" Failed Suites ") and any(not match[2] for match in run.every(_VITEST_PROBLEM)),
        )


def _vitest_failures(run: Run) -> list[Failure]:
    failures: list[Failure] = []
    for match, below in reversed(run.under(_VITEST_PROBLEM) if run.has("FAIL  ") else []):
        name, path, details = match[1] + (match[2] or ""), match[1], below.until("^⎯")
        if details.first_line() or not failures:
            failures.append(located(name, details, STACK_FRAME, details.first_line(), path=path))
        else:
            # Tests that failed with the same error are listed together above it.
            shared = failures[-1]
            failures.append(Failure(name, path, shared.line if shared.path == path else 0, shared.message))
    return failures[::-1]


def _vitest_trouble(run: Run) -> str:
    errors = run.closing["errors"] if run.closing else None
    if not errors and run.has("Vitest caught "):
        errors = run.value(rf"^Vitest caught ({N}) unhandled error")
    if errors:
        return plural(int(errors), "unhandled error")
    if run.after.has("ERROR: Coverage for ") and run.closing:
        return MISSED_COVERAGE
    return "type errors" if run.closing and "failed" in (run.closing["types"] or "") else ""


def _figures(summary: Match | None) -> tuple[Counts | None, Counts | None]:
    """The counts of tests and of files. `grep` may have left either line alone."""
    if not summary:
        return None, None
    files = summary["suites"] or summary["only_suites"]
    suites = tally(files) if files else None
    return None if summary["only_suites"] else tally(summary["tests"] or ""), suites


def _is_short(summary: Match | None, counts: Counts | None) -> bool:
    """When a run is interrupted or a worker dies, the total holds tests that have no result."""
    total = pattern(rf"({N})(?: total|\))$").search(summary["tests"] or "") if summary else None
    return bool(total and counts and not counts.failed and counts.passed + counts.skipped < int(total[1]))


def _failed_files(counts: Counts | None, suites: Counts | None) -> str:
    if suites and suites.failed and not (counts and counts.failed):
        return f"{plural(suites.failed, 'test file')} failed"
    return ""


READERS = (
    Reader(read_jest, ("Tests: …total…", "Test Suites:", "PASS …", "FAIL …", "No tests found,")),
    Reader(
        read_vitest,
        (
            "Tests  …",
            "Test Files  …",
            "RUN  v…",
            "FAIL  …",
            "✓ … test…)",
            "✓ … > …",
            "× … > …",
            "❯ … test…)",
            "No test files found,",
        ),
    ),
)
