"""go test (plain, verbose and JSON) and gotestsum."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from fornax_verifiers.model.report import Counts, Failure, Part, Report
from fornax_verifiers.output.results import N, count_parts, diagnostic, out_of, plural, tally, tests_report
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of
from fornax_verifiers.text import plain

COMPILE_ERROR = rf"^(?:vet: )?(?P<path>[^\s:]++(?<=\.go)):(?P<line>{N}):\d++: (?P<message>.+)"

_PACKAGE = (
    r"^(?P<word>ok|FAIL|\?)[ \t]++(?P<name>\S++)[ \t]++"
    r"(?P<rest>(?:[\d.]++s|\(cached\))(?:[ \t].*)?|\[(?:no test files|build failed|setup failed)\])$"
)
_TEST = r"^ *+--- (PASS|FAIL|SKIP): (\S++) \([\d.]++s\)$"
_STARTED = r"^=== (?:RUN|CONT|NAME) ++(\S++)$"
_UNBUILT = r"^# \S++ \[\S++(?<=\.test\])$"
_LOGGED = rf"^[ \t]++(\S+?\.go):({N}): ?(.*)"
_EVENT = r'^\{"(?:Time|Action|ImportPath)":.*\}$'

_DONE = rf"^DONE (?:\d++ runs, )?({N}) tests?(.*) in [\dm.]++s$"
_RECAP = r"^=== FAIL: (\S++) (\S*+)(?: \(re-run \d+\))? \([\d.]++s\)$"


def read_go_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    if "DONE " in text and Passage(text).first(_DONE):
        return
    packages: list[Run] = []
    names: set[str] = set()
    # Vet builds the tests too, and heads their errors in the same way.
    mark = f"{_TEST}|{_STARTED}|{_UNBUILT}" if "go test" in hints else f"{_TEST}|{_STARTED}"
    for run in runs_of(text, closing=_PACKAGE, mark=mark):
        name = run.closing["name"] if run.closing else ""
        if name in names or (packages and _ends_invocation(packages[-1])):
            yield _go_report(packages)
            packages, names = [], set()
        packages.append(run)
        names.add(name)
    if packages:
        yield _go_report(packages)


def _ends_invocation(package: Run) -> bool:
    """A bare FAIL ends a failing invocation, unless it is the next package's own, which has its result below."""
    rest = package.text[package.end : package.end + 11]
    return (rest + "\n").startswith("\nFAIL\n") and rest != "\nFAIL\nFAIL\t"


def _go_report(packages: list[Run]) -> Report:
    parts, failures = [], []
    results: list[tuple[str, str]] = []
    broken = False
    for run in packages:
        word, rest = (run.closing["word"], run.closing["rest"]) if run.closing else ("", "")
        tests = [(test[2], test[1]) for test in run.every(_TEST)] if run.has("--- ") else []
        if word == "ok":
            tests = [test for test in tests if test[1] != "FAIL"]
        elif rest.endswith(" failed]") or (not run.closing and run.first(_UNBUILT)):
            broken = True
        else:
            failures += _go_failures(run, [name for name, result in tests if result == "FAIL"])
        results += tests
        if run.closing:
            ok = None if word == "?" or "[no tests to run]" in rest else word == "ok"
            parts.append(Part(run.closing["name"], ok, _count(tests, _top_level) if run.has("--- PASS") else None))
    last = packages[-1]
    if broken:
        failures += map(diagnostic, Passage(last.text, packages[0].start, last.end).every(COMPILE_ERROR))
    suites = count_parts(parts)
    # Without -v the passing tests are not listed, so there is nothing to count.
    is_verbose = any(result != "FAIL" for _, result in results)
    counts = _count(results, _top_level) if is_verbose else None if suites.passed or suites.failed else Counts()
    trouble = f"{plural(suites.failed, 'package')} failed" if suites.failed and not broken else ""
    if last.closing and not suites.failed and _ends_invocation(last):
        trouble = "a package failed"  # Its own lines were cut off.
    report = tests_report(
        "go test",
        last,
        counts if last.closing or is_verbose else None,
        failures=failures,
        passes=[name for name, result in results if result == "PASS"],
        parts=parts,
        suites=suites if parts else None,
        trouble=trouble,
        broken=broken,
    )
    if report.ok and not counts:
        report = report._replace(summary=f"{plural(suites.passed, 'package')} ok")
    parents = {name.rpartition("/")[0] for name, _ in results}
    others: tuple[Counts, ...] = (
        _count(results, bool),
        _count(results, lambda name: name not in parents),
        _count(results, lambda name: "/" in name),
    )
    if report.ok and 2 < len(parents) <= 6:  # The cases of one table. In a longer list, any number would be found.
        others += tuple(_count(results, partial(_is_case_of, parent)) for parent in sorted(parents - {""}))
    if not is_verbose:  # Only the failures are listed.
        others = (_count(results, _top_level), *others)
    return report._replace(
        other_counts=others if len(parents) > 1 else (),
        captured=tuple(span for run in packages for span in run.captured if not broken),
    )


def _is_case_of(parent: str, name: str) -> bool:
    return name.rpartition("/")[0] == parent


def _top_level(name: str) -> bool:
    return "/" not in name


def _count(results: list[tuple[str, str]], counts: Callable[[str], bool]) -> Counts:
    words = [result for name, result in results if counts(name)]
    return Counts(words.count("PASS"), words.count("FAIL"), words.count("SKIP"))


def _go_failures(run: Run, names: list[str]) -> list[Failure]:
    """A test's log lies below its result, or with -v below its start."""
    logs: dict[str, Failure] = {}
    if names:
        for heading, below in run.under(f"{_TEST}|{_STARTED}"):
            name = heading[2] or heading[3]
            if failure := _logged(name, below):
                logs[name] = failure
    return [logs.get(name, Failure(name)) for name in names]


def _logged(name: str, log: Passage) -> Failure | None:
    if lines := log.every(_LOGGED):
        # What fails a test tends to be the last thing that it logs. Testify puts its message on a line below.
        return Failure(name, lines[-1][1], int(lines[-1][2]), lines[-1][3] or log.value(r"^[ \t]++Error:(.*)"))
    if panic := log.value(r"^panic: .*"):
        frame = log.first(rf"^\t(\S+?_test\.go):({N})")
        return Failure(name, frame[1], int(frame[2]), panic) if frame else Failure(name, message=panic)
    return None


def read_go_json(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """The events hold the verbose output in pieces, with the packages interleaved."""
    events = Passage(text).every(_EVENT)
    finished: list[str] = []
    running: dict[str, list[str]] = {}
    for line in events:
        try:
            event = json.loads(line[0])
        except (ValueError, RecursionError):
            continue
        package = str(event.get("Package"))
        (running.setdefault(package, []) if "Package" in event else finished).append(str(event.get("Output", "")))
        if event.get("Action") in ("pass", "fail", "skip") and "Test" not in event:
            finished += running.pop(package, [])
    verbose = "".join(finished + [piece for pieces in running.values() for piece in pieces])
    for report in read_go_test(plain(verbose), hints):
        yield report._replace(span=events[-1].span(), captured=())


def read_gotestsum(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_DONE, mark=_RECAP):
        failures = [_logged(match[2], log) or Failure(match[2] or match[1]) for match, log in run.under(_RECAP)]
        broken = run.has("\n=== Errors\n")
        figures = tally(run.closing[2].rpartition(",")[0] if broken else run.closing[2]) if run.closing else None
        report = tests_report(
            "go test",
            run,
            out_of(run.closing[1], figures) if run.closing and figures else None,
            failures=failures + [diagnostic(match) for match in run.every(COMPILE_ERROR) if broken],
            passes=[match[1] for match in run.every(r"^PASS (?=\S++ \()\S*?\.((?:Test|Example|Fuzz)\S*+)")],
            broken=broken,
        )
        if run.closing and " runs, " in run.closing[0]:
            # With --rerun-fails the figures count every attempt, so they cannot tell whether the last one passed.
            report = report._replace(ok=None, failures=(), counts=None, summary="failing tests were run again")
        yield report


READERS = (
    Reader(
        read_go_test,
        ("ok  …", "FAIL\t…", "FAIL  …", "--- FAIL:", "--- PASS:", "=== RUN", "[no test files]", "# ….test]\n"),
    ),
    Reader(read_go_json, ('…"Action":"…',)),
    Reader(read_gotestsum, ("DONE …", "=== FAIL:")),
)
