"""cargo test and cargo-nextest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Failure, Part, Purpose, Report
from fornax_verifiers.output.results import N, counted_part, described, located, summed, tally, tests_report, with_names
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of

_RESULT = rf"^(?: *+1 )?test result: (?:ok|FAILED)\. ({N} passed; .*)"
_RUNNING = r"^running \d++ tests?$"
_BINARY = r"^ *+(?:Running (?:unittests )?(\S++) \((?:.*[/\\])?([\w-]+?)-[0-9a-f]{16}(?:\.exe)?\)|(Doc-tests \S++))$"
_TEST = r"^test (\S++(?: - .{0,300}?\(line \d++\))?)(?: - (?:should panic|compile(?: fail)?))? \.\.\. (ok|FAILED)$"
_RERUN = r"^error: (?:test failed|doctest failed|\d++ targets? failed)"
_PANIC = rf"panicked at (?:'.{{0,500}}?', )?([^\s:]++):({N}):\d"

_CONDENSED = rf"^(?:✓ )?(cargo (?:test|nextest)): ({N} passed[\w, ]*+)\(\d++ (?:suites?|binary|binaries), [\d.]++s\)$"

_NEXTEST_SUMMARY = rf"^ *+Summary \[ *+[\d.]++s\] (?P<ran>{N})(?P<of>/{N})? tests? run: (?P<counts>.*)"
_NEXTEST_TEST = (
    r"^ *+(PASS|LEAK|FAIL|TIMEOUT|ABORT|SIG[A-Z]++|TRY \d++ PASS) \[ *+[\d.]++s\] (?:\([ \d/─]++\) )?(\S++) (\S++)$"
)


def read_cargo_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    invocation: list[tuple[str, Run]] = []
    names: set[str] = set()
    for run in runs_of(text, closing=_RESULT, mark=f"{_TEST}|{_RERUN}", opening=_RUNNING):
        previous = invocation[-1][1] if invocation else None
        above = Passage(text, previous.end if previous else 0, run.captured[0][0] if run.captured else run.span[0])
        headers = above.every(_BINARY)
        name = (headers[-1][3] or f"{headers[-1][2]} ({headers[-1][1]})") if headers else ""
        if previous and (above.has("    Finished ") or name in names):
            yield _cargo_report(invocation, above.until(r"^ *+(?:Compiling|Finished) "))
            invocation, names = [], set()
        if invocation and not run.closing and not run.first(f"{_RUNNING}|{_TEST}"):
            continue  # Only cargo's advice on how to run the last binary again.
        invocation.append((name, run))
        names.update([name] if name else [])
    if invocation:
        yield _cargo_report(invocation, Passage(text, invocation[-1][1].span[1]))


def _cargo_report(binaries: list[tuple[str, Run]], below: Passage) -> Report:
    """One invocation runs a binary for each target, and ends with no line of its own."""
    last = binaries[-1][1]
    whole = Passage(last.text, binaries[0][1].start, max(below.end, last.end))
    parts, failures, passes = [], [], []
    for index, (name, run) in enumerate(binaries, 1):
        counts = tally(run.closing[1]) if run.closing else None
        name = name or f"binary {index}"
        parts.append(counted_part(name, counts) if counts else Part(name, None))
        tests = [(_stable(test[1]), test[2]) for test in run.every(_TEST)]
        passes += [test for test, word in tests if word == "ok"]
        if not counts or counts.failed:
            failures += _cargo_failures(run, [test for test, word in tests if word == "FAILED"])
    counted = [part.counts for part in parts if part.counts]
    total = summed(counted) if counted else None
    crashed = not (total and total.failed) and whole.has("\nerror: ", "error: test failed") and whole.first(_RERUN)
    report = tests_report(
        "cargo test",
        last,
        total,
        failures=failures,
        passes=passes,
        parts=parts,
        trouble="a test binary failed" if crashed else "",
        stopped=bool(last.closing) and (len(counted) < len(parts) or below.first(_BINARY) is not None),
    )
    return report._replace(captured=tuple(span for _, run in binaries for span in run.captured))


def _cargo_failures(run: Run, names: list[str]) -> list[Failure]:
    detailed = [_panic(_stable(match[1]), details) for match, details in run.under(r"^---- (.+) stdout ----$")]
    recap = run.every(r"^failures:\n((?: {4}\S.*+\n)++)")
    names += [_stable(line.strip()) for line in recap[-1][1].splitlines()] if recap else []
    return with_names(detailed, map(Failure, names))


def _stable(name: str) -> str:
    """A documentation test is named after its line, which moves with every edit."""
    return name.partition(" (line ")[0]


def _panic(name: str, details: Passage) -> Failure:
    return located(name, details, _PANIC, details.value(r"panicked at \S++\n(.*)") or details.value(r"^ *+Error: .*"))


def read_nextest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    opening = r"^ *+Starting \d++ tests? across \d"
    for run in runs_of(text, closing=_NEXTEST_SUMMARY, mark=_NEXTEST_TEST, opening=opening, has_recap=True):
        tests = run.under(_NEXTEST_TEST) + run.after.until(opening).under(_NEXTEST_TEST)
        failures: dict[str, Failure] = {}
        passes = []
        for test, details in tests:
            if test[1].endswith(("PASS", "LEAK")):
                passes.append(f"{test[2]} {test[3]}")
            elif (name := f"{test[2]} {test[3]}") not in failures:
                failures[name] = _panic(name, details)
        counts = tally(run.closing["counts"]) if run.closing else None
        stopped = bool(run.closing and run.closing["of"] and counts and not counts.failed)
        yield tests_report("cargo nextest", run, counts, failures=failures.values(), passes=passes, stopped=stopped)


def read_condensed(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """rtk, which agents put before a command to save tokens, prints one line for the whole run."""
    for line in Passage(text).every(_CONDENSED):
        counts = tally(line[2])
        ok = False if counts.failed else True if counts.passed else None
        summary = described(counts) if ok is not None else "no tests ran"
        yield Report(line[1], Purpose.TESTS, ok, summary, counts, empty=ok is None, is_a_sum=True, span=line.span())


READERS = (
    Reader(read_condensed, ("cargo test: … passed…", "cargo nextest: … passed…"), reads_prefixes=True),
    Reader(read_cargo_test, ("test result:", "... ok", "... FAILED", "running … tests\n", "error: test failed,")),
    Reader(read_nextest, ("Summary […", "PASS […", "FAIL […")),
)
