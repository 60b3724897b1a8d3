"""dotnet test, under the console logger, the terminal logger and Microsoft.Testing.Platform."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Report
from fornax_verifiers.output.results import N, counted_part, located, summed, tally_labelled, tests_report
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of

_SUMMARY = (
    rf"^ *+(?:Passed|Failed|Skipped)! ++- (?P<console>Failed: ++{N}, .*?Total: ++{N})"
    rf"(?:, Duration: [^-\n]*+(?:- (?P<name>.*))?)?"
    r"|^Test summary: (?P<terminal>total: .*)"
    r"|^(?:Test Run (?:Successful|Failed|Aborted)\.\n)?Total tests: \w++(?P<verbose>"
    r"(?:\n ++(?:Passed|Failed|Skipped): \d++)++)"
    r"|^Test run summary: .*(?:\n(?!  total:).*+){0,40}+(?P<platform>(?:\n  "
    r"(?:total|failed|succeeded|skipped): \d++)++)"
    r"|^No test (?:is available in|matches the given testcase filter) .*"
)
_TEST = r"^ *+(Passed|Failed|passed|failed) ([\w.+]++(?:\(.*\))?|[A-Z].*?) [\[(](?:< )?\d[\d ms]*+[\])]$"
_TERMINAL_FAILURE = (
    rf"^ *+(\S[^(\n]*+)\(({N})\): error TESTERROR: ?\n? *+([^\n]{{1,500}}?) \([\d ms<]++\): (?:Error Message: )?(.*)"
)
_FRAME = rf" in ([^\n:]{{1,400}}+(?::\\[^\n:]{{1,400}}+)?):(?:line )?({N})$"


def read_dotnet_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    projects: list[Run] = []
    names: set[str] = set()
    for run in runs_of(text, closing=_SUMMARY, mark=r"^ *+(?:Passed|Failed) \S.* \[[<\d ms]++\]$|: error TESTERROR"):
        name = run.closing["name"] if run.closing else None
        is_total = projects and (last := projects[-1].closing) and (last["terminal"] or last["platform"])
        if projects and (is_total or name in names or run.has("Determining projects to restore")):
            yield _report(projects)
            projects, names = [], set()
        projects.append(run)
        names.update([name] if name else [])
    if projects:
        yield _report(projects)


def _report(projects: list[Run]) -> Report:
    last = projects[-1]
    whole = Passage(last.text, projects[0].start, last.end)
    parts = [
        counted_part(run.closing["name"] or f"project {index}", _counts(run))
        for index, run in enumerate(projects, 1)
        if run.closing
    ]
    tests = whole.under(_TEST)
    failures = [
        located(test[2], details, _FRAME, details.value(r"Error Message:\n(.*)") or details.first_line())
        for test, details in tests
        if test[1].lower() == "failed"
    ]
    if whole.has("TESTERROR"):
        failures += [Failure(match[3], match[1], int(match[2]), match[4]) for match in whole.every(_TERMINAL_FAILURE)]
    around = Passage(last.text, whole.start, last.after.end)
    return tests_report(
        "dotnet test",
        last,
        summed(part.counts for part in parts if part.counts) if parts else None,
        failures=failures,
        passes=[test[2] for test, _ in tests if test[1].lower() == "passed"],
        parts=parts,
        trouble="the test run was aborted" if around.has("Test Run Aborted", "test run was aborted") else "",
    )


def _counts(run: Run) -> Counts:
    figures = run.closing and (
        run.closing["console"] or run.closing["terminal"] or run.closing["verbose"] or run.closing["platform"]
    )
    return tally_labelled(figures or "")


READERS = (
    Reader(
        read_dotnet_test,
        (
            "- Failed:",
            "Test summary:",
            "Total tests:",
            "Test run summary:",
            "Failed … ms]",
            "Passed … ms]",
            "TESTERROR:",
            "No test is available",
            "No test matches",
        ),
    ),
)
