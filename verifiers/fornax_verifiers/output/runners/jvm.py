"""Maven and Gradle, which build and test in one run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Failure, Part, Purpose, Report
from fornax_verifiers.output.checkers.checker import checker_report, place
from fornax_verifiers.output.results import (
    N,
    counted_part,
    diagnostic,
    distinct,
    located,
    out_of,
    summed,
    tally,
    tally_labelled,
    tests_report,
)
from fornax_verifiers.output.scan import Match, Passage, Reader, Run, runs_of

_LEVEL = r"^(?:\[(?:INFO|WARNING|ERROR)\] )?"
_FIGURES = rf"Tests run: (?P<total>{N}), (?P<figures>Failures: {N}, Errors: {N}, Skipped: {N})"
_MODULE_TOTAL = rf"{_LEVEL}{_FIGURES}(?:, Flakes: \d++)?$"
_CLASS_TOTAL = rf"{_LEVEL}{_FIGURES}, Time elapsed: .*? in (?P<name>\S++)$"
_MAVEN_PROBLEM = r"^\[ERROR\] (\S++)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
_MAVEN_RECAP = rf"^\[ERROR\] {{3}}([\w$]++\.[^\s:>]++)(?::({N}))?\S*+ (.*)"
_MAVEN_ERROR = rf"^\[ERROR\] (?P<path>\S.{{0,400}}?\.(?:java|kt)): ?[\[(](?P<line>{N}), ?\d++[\])] (?P<message>.*)"

_TASK = r"^> Task (\S++)(?: ([A-Z-]++))?$"
_TEST_TASK = r"^> Task (\S*:(?:test(?:\w*UnitTest)?|(?!compile|process|generate)[a-z]\w*Test))(?: ([A-Z-]++))?$"
_GRADLE_TOTAL = rf"^({N}) tests? completed(, .*)"
_GRADLE_TEST = r"^(?!> Task)([^\s>][^>\n]*+> .+) (PASSED|FAILED)$"
_GRADLE_ERRORS = (
    place("java") + r"error: (?P<message>.+)",
    rf"^e: (?:file://)?(?P<path>\S+?\.kts?):(?P<line>{N}):\d++ (?P<message>.+)",
)


def read_maven(text: str, hints: Sequence[str]) -> Iterator[Report]:
    mark = rf"{_LEVEL}Tests run: \d++, Failures|^\[ERROR\] COMPILATION ERROR"
    previous_failed = False
    for run in runs_of(text, closing=rf"{_LEVEL}BUILD (SUCCESS|FAILURE)$", mark=mark):
        errors = distinct(map(diagnostic, run.every(_MAVEN_ERROR)))
        modules = run.above(_MODULE_TOTAL)
        classes = run.every(_CLASS_TOTAL)
        succeeded = run.closing[1] == "SUCCESS" if run.closing else None
        is_broken = bool(errors) and not (previous_failed and not run.has("COMPILATION ERROR")) and not succeeded
        previous_failed = succeeded is False
        tests = _maven_tests(run, modules, classes) if modules or classes or run.has("No tests to run.") else None
        if tests and succeeded is False and tests.ok is not False:
            # Later modules, or the integration tests, may never have run.
            tests = tests._replace(
                ok=None, closed=False, empty=False, summary=f"{tests.summary}, then the build failed"
            )
        yield from _with_build("mvn", run, tests, False if is_broken else succeeded, errors if is_broken else ())


def _maven_tests(run: Run, modules: list[tuple[Match, Passage]], classes: list[Match]) -> Report:
    parts = [
        counted_part(_module_name(above) or f"module {index}", _maven_counts(total))
        for index, (total, above) in enumerate(modules, 1)
    ]
    by_class = [counted_part(total["name"], _maven_counts(total)) for total in classes]
    failures = [_maven_failure(match[1], details) for match, details in run.under(_MAVEN_PROBLEM)]
    # Surefire's own total closes a module's tests, and with -q it is all that Maven prints.
    is_last = bool(modules) and not (classes and classes[-1].start() > modules[-1][0].start())
    closing = modules[-1][0] if is_last else run.closing if not classes else None
    report = tests_report(
        "mvn",
        Run(run, closing, run.every(r"T E S T S$")[:1] or classes) if closing or classes else run,
        summed(part.counts for part in parts or by_class if part.counts),
        failures=failures or [Failure(row[1], "", int(row[2] or 0), row[3]) for row in run.every(_MAVEN_RECAP)],
        parts=parts if len(parts) > 1 else by_class,
    )
    return report._replace(other_counts=tuple(part.counts for part in by_class if part.counts and len(parts) > 1))


def _module_name(above: Passage) -> str:
    goals = above.every(r"^\[INFO\] --- .* @ (\S++) ---$")
    return goals[-1][1] if goals else ""


def _maven_counts(total: Match) -> Counts:
    return out_of(total["total"], tally_labelled(total["figures"]))


def _maven_failure(name: str, details: Passage) -> Failure:
    owner = name.partition("(")[0].rpartition(".")[0].rpartition(".")[2].partition("$")[0]
    frames = [frame for frame in details.every(rf"\((\w++)(\.\w++):({N})\)$") if frame[1] == owner]
    path, line = (frames[0][1] + frames[0][2], int(frames[0][3])) if frames else ("", 0)
    return Failure(name, path, line, details.first_line())


def read_gradle(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=r"^BUILD (SUCCESSFUL|FAILED) in \d.*", mark=f"{_TASK}|{_GRADLE_TOTAL}"):
        succeeded = run.closing[1] == "SUCCESSFUL" if run.closing else None
        errors = distinct(diagnostic(match) for source in _GRADLE_ERRORS for match in run.every(source))
        yield from _with_build("gradle", run, _gradle_tests(run, succeeded), succeeded, () if succeeded else errors)


def _gradle_tests(run: Run, succeeded: bool | None) -> Report | None:
    """Gradle counts tests only when some fail. A task that is up to date passed before, on the same inputs."""
    states = {"FAILED": False, "NO-SOURCE": None, "SKIPPED": None}
    tasks = {task[1]: Part(task[1], states.get(task[2], True)) for task in run.every(_TEST_TASK)}
    totals = [out_of(total[1], tally(total[2])) for total in run.every(_GRADLE_TOTAL)]
    tests = run.under(_GRADLE_TEST)
    has_failed = run.has("There were failing tests")
    if not (tasks or totals or tests or has_failed):
        return None
    found_none = run.has("No tests found for given includes") or all(task.ok is None for task in tasks.values())
    failures = [
        located(test[1], details.until(r"\n\n"), rf" at (\w++\.\w++):({N})$", details.first_line())
        for test, details in tests
        if test[2] == "FAILED"
    ]
    is_empty = found_none and not (totals or tests or has_failed)
    report = tests_report(
        "gradle",
        run,
        summed(totals) if totals or is_empty else None,
        failures=failures,
        passes=[test[1] for test, _ in tests if test[2] == "PASSED"],
        parts=tasks.values() if succeeded else [task for task in tasks.values() if task.ok is False],
        trouble="tests failed" if has_failed and not (totals or failures) else "",
    )
    if not succeeded and report.ok is not False:
        return report._replace(ok=None, closed=report.empty, summary="the build ended before the tests did")
    return report._replace(captured=())


def _with_build(
    tool: str, run: Run, tests: Report | None, succeeded: bool | None, errors: tuple[Failure, ...]
) -> Iterator[Report]:
    """Failing tests fail the build too, but that says nothing against the code compiling."""
    if tests:
        yield tests
    if errors or succeeded or (succeeded is False and not (tests and tests.ok is False)):
        counts = Counts(failed=len(errors))
        report = checker_report(
            tool, Purpose.BUILD, bool(succeeded), counts, errors, run.span, closed=bool(run.closing)
        )
        yield report._replace(broken=bool(errors))


READERS = (
    Reader(read_maven, ("Tests run:", "BUILD SUCCESS", "BUILD FAILURE", "COMPILATION ERROR")),
    Reader(read_gradle, ("BUILD SUCCESSFUL", "BUILD FAILED", "> Task :…", "tests completed,", "test completed,")),
)
