"""Bun, Deno, Mocha and Playwright."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import MISSED_COVERAGE, N, located, plural, summed, tally, tests_report, with_names
from fornax_verifiers.output.runners.jest import SCRIPT, STACK_FRAME
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of

_BUN_SUMMARY = (
    rf"^ *+(?P<counts>(?:{N} pass\n(?: *+{N} (?:skip|todo|filtered out)\n){{0,3}} *+)?{N} fail)$"
    rf"(?:\n *+(?P<errors>{N}) errors?$)?(?:\n *+(?:\d++ |snapshots:).*(?:calls|added|passed|failed)$){{0,2}}"
    rf"(?:\nRan (?P<total>{N}) tests? across (?P<files>{N}) files?\..*)?"
    r'|^error: regex ".*" matched 0 tests\..*|^The following filters did not match any test files.*'
)
_BUN_TEST = r"^\((pass|fail)\) (.*?)(?: \[[\d.]++m?s\])?$"
# With colour, Bun prints the marks that other runners use too.
_BUN_TEST_IN_COLOUR = r"^(?:\((?=pass|fail))?(pass|fail|✓|✗)\)? (.*?)(?: \[[\d.]++m?s\])?$"

_DENO_SUMMARY = rf"^(ok|FAILED) \| ({N} passed.*\| {N} failed.*)"
_DENO_TEST = r"^(?!test )(\S.*) \.\.\. (ok|FAILED) \(\d++[mµ]?s\)$"

_MOCHA_SUMMARY = rf"^ *+{N} passing \(\d++m?[smh]\)$(?:\n *+{N} pending$)?(?:\n *+{N} failing$)?"
_MOCHA_ROW = r"^( {2,}+)(?:([✔✓-]|\d++\)) )?(\S.*?)(?: \(\d++ms\))?$"
_MOCHA_PROBLEM = r"^  \d++\) ((?:.{1,500}\n {5,}+){0,10}?.{1,500}):$"

_OUTCOME = rf"{N} (?:failed|interrupted|flaky|skipped|did not run)\n(?: {{4}}\S.*+\n)*+ *+"
_PLAYWRIGHT_SUMMARY = (
    rf"^ *+(?:{_OUTCOME}){{0,5}}{N} passed \([\d.]++m?[smh]\)$(?:\n *+{N} errors? w\w+ not a part of any test)?"
    rf"|^  {N} (?:failed|interrupted|flaky)(?:\n {{4}}\S.* › .*+)++(?:\n  {N} (?:skipped|did not run)$){{0,2}}"
)
_SPEC = rf"(?:(\[[^\]\n]++\] › ))?(\S+?{SCRIPT}):({N}):\d++( › .*?)"
_RULE = r"(?: ─*+)? ?$"  # A heading is filled out to the width of the terminal.
_PLAYWRIGHT_TEST = rf"^ *+(✓|✘|ok|x) ++\d++ {_SPEC}(?: \(retry #\d+\))?(?: \([\d.]++m?[sm]\))?$"


def read_bun(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_BUN_SUMMARY, mark=_BUN_TEST, opening=r"^bun test v\d"):
        summary = run.closing
        figures = summary["counts"] or "0 pass" if summary else ""
        if summary and "pass" not in figures and not summary["total"]:
            continue  # "0 fail" alone could be anything.
        tests = run.above(_BUN_TEST_IN_COLOUR)
        failures: dict[str, Failure] = {}
        for test, above in tests:
            if test[1] in ("fail", "✗") and test[2] not in failures:
                errors = above.under(r"^(?:error|\w*Error): (.*)")
                error, details = errors[-1] if errors else (None, Passage(""))
                failures[test[2]] = located(test[2], details, STACK_FRAME, error[1] if error else "")
        counts = tally(figures) if summary else None
        if counts and "pass" not in figures and not counts.failed:
            counts = None  # The passes were cut off, and the total holds skipped tests too.
        errors_between = int(summary["errors"] or 0) if summary else 0
        report = tests_report(
            "bun test",
            run,
            counts,
            failures=failures.values(),
            passes=[test[2] for test, _ in tests if test[1] in ("pass", "✓")],
            trouble=plural(errors_between, "unhandled error") if errors_between else "",
            broken=bool(errors_between) and run.has("error: Cannot find ", "SyntaxError: ", "error: Unexpected "),
        )
        if counts and errors_between:  # Its summary counts these on a line of their own.
            report = report._replace(other_counts=(counts._replace(failed=errors_between),))
        if summary and summary["files"] and report.ok:
            report = report._replace(suites=Counts(int(summary["files"])))
        yield report


def read_deno(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_DENO_SUMMARY, mark=r"^running \d++ tests? from \S"):
        tests = run.every(_DENO_TEST)
        failures: dict[str, Failure] = {}
        for match, details in run.under(rf"^(\S.{{0,500}}?) => (\S+?):({N}):\d++$"):
            failure = Failure(match[1], match[2].removeprefix("./"), int(match[3]), details.value(r"^error: (.*)"))
            failures.setdefault(match[1], failure)
        yield tests_report(
            "deno test",
            run,
            tally(run.closing[2]) if run.closing else None,
            failures=with_names(failures.values(), [Failure(test[1]) for test in tests if test[2] == "FAILED"]),
            passes=[test[1] for test in tests if test[2] == "ok"],
        )


def read_mocha(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_MOCHA_SUMMARY, mark=r"^ {2,}+✔ "):
        if not run.closing:
            continue
        failures = [
            located(" ".join(match[1].split()), details, STACK_FRAME, details.first_line())
            for match, details in run.after.under(_MOCHA_PROBLEM)
        ]
        counts = tally(run.closing[0])
        if not counts.failed and run.closing.end() >= len(text) - 1 and run.has("✔ "):
            # The count of failures comes last, so `head` may have cut it off. The list above numbers them.
            counts = counts._replace(failed=len(run.every(r"^ {2,}+\d++\) ")) - len(run.every(_MOCHA_PROBLEM)))
        yield tests_report(
            "mocha",
            run,
            counts,
            failures=failures[: counts.failed],
            passes=_mocha_passes(run),
            trouble=MISSED_COVERAGE if run.after.has("ERROR: Coverage for ") else "",
        )


def _mocha_passes(output: Passage) -> Iterator[str]:
    groups: list[str] = []
    for row in output.every(_MOCHA_ROW):
        del groups[len(row[1]) // 2 - 1 :]
        if not row[2]:
            groups.append(row[3][:300])
        elif row[2] in "✔✓":
            yield " ".join([*groups[:20], row[3]])


def read_playwright(text: str, hints: Sequence[str]) -> Iterator[Report]:
    opening = r"^Running \d++ tests? using \d++ workers?"
    for run in runs_of(text, closing=_PLAYWRIGHT_SUMMARY, mark=_PLAYWRIGHT_TEST, opening=opening):
        summary = Passage(text, *run.span) if run.closing else Passage("")
        groups = summary.under(rf"^ {{0,2}}({N}) (\w++)")
        figures = {match[2]: int(match[1]) for match, _ in groups}
        counts = summed([tally(match[0]) for match, _ in groups] + [Counts(figures.get("flaky", 0))])
        # A name leaves out the line, which moves with every edit. Only the summary tells a failure from a retry.
        failing = [
            spec for match, below in groups if match[2] == "failed" for spec in below.every(rf"^ ++{_SPEC}{_RULE}")
        ]
        details = {_spec_name(*match.groups()): below for match, below in run.under(rf"^ *+\d++\) {_SPEC}{_RULE}")}
        failures = []
        for spec in failing:
            name = _spec_name(*spec.groups())
            below = details.pop(name, Passage(""))
            failure = located(name, below, STACK_FRAME, below.first_line(), path=spec[2])
            failures.append(failure._replace(line=failure.line or int(spec[3])))
        report = tests_report(
            "playwright",
            run,
            counts._replace(skipped=counts.skipped + figures.get("did", 0)) if run.closing else None,
            failures=failures,
            passes=[_spec_name(*test.groups()[1:]) for test in run.every(_PLAYWRIGHT_TEST) if test[1] in ("✓", "ok")],
            stopped="interrupted" in figures or (bool(run.closing) and not failures and _lacks_its_start(run)),
        )
        without_flaky = counts._replace(passed=counts.passed - figures.get("flaky", 0))
        yield report._replace(other_counts=(without_flaky,)) if without_flaky != counts else report


def _lacks_its_start(run: Run) -> bool:
    """Failures come first in the summary, so `tail` may leave only the count of passes."""
    before = run.text[run.start : run.span[0]]
    if before.endswith("\n\n") or before == "\n":  # The blank line that a summary starts after.
        return False
    above = before.rstrip(" \n").rpartition("\n")[2]
    return not above or pattern(rf"^ *+{_SPEC}$").match(above) is not None


def _spec_name(project: str | None, path: str, line: str, title: str) -> str:
    return f"{project or ''}{path}{title}"


READERS = (
    Reader(
        read_bun, ("fail\n", "pass\n", "bun test v…", "(fail)", "(pass)", "matched 0 tests.", "filters did not match")
    ),
    Reader(read_deno, ("ok | …", "FAILED | …", "running … from …")),
    Reader(read_mocha, ("passing (…",)),
    Reader(
        read_playwright,
        ("passed (…", "Running … using … worker…", "failed\n    … › …", "flaky\n", "✓ … › …", "✘ … › …"),
        ("playwright",),
    ),
)
