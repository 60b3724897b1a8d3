"""node:test and Bats, which print TAP into a pipe and their own formats on a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Failure, Part, Report
from fornax_verifiers.output.results import N, count_parts, located, out_of, tally, tally_labelled, tests_report
from fornax_verifiers.output.runners.jest import STACK_FRAME
from fornax_verifiers.output.scan import Passage, Reader, Run, runs_of

_NODE_SUMMARY = (
    rf"^(?:[#ℹ] (?:tests|suites) {N}\n){{0,2}}[#ℹ] pass {N}\n[#ℹ] fail {N}$"
    rf"(?:\n[#ℹ] (?:cancelled|skipped|todo) {N}$){{0,3}}"
)
_NODE_TAP = r"^ *+(ok|not ok) \d++ - (?=.*+\n *+---)(.*?)( # (?:SKIP|TODO).*)?$"
_NODE_SPEC = r"^ *+([✔✖]) (.*?) \([\d.]++ms\)$"
_RECAP = rf"^test at (.+):({N}):\d++\n✖ (.*?) \([\d.]++ms\)$"
_TAP_FRAME = rf"^ *+(?:location: '|(?:[^(\n]{{0,200}}\()?)(?:file://)?((?:[A-Z]:)?[^\s:'(]++):({N}):\d"

_PLAN = rf"^1\.\.({N})$(?=\n(?:not )?ok 1 (?!- )|\Z|\n\Z)"
_BATS_TEST = r"^(ok|not ok) \d++ (?!- )(.*?)(?: in \d++ms)?( # skip.*)?$"
_BATS_PRETTY = r"^ ?([✓✗]) (.*?)(?: \[\d++\])?$"
_BATS_SUMMARY = rf"^({N}) tests?(, {N} failures?(?:, {N} (?:skipped|not run|timed out)){{0,3}})(?: in \d++ seconds?)?$"
_BATS_FRAME = rf"in test file ([^\n,]++), line ({N})"


def read_node_test(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(
        text,
        closing=_NODE_SUMMARY,
        mark=rf"^ *+# Subtest: |{_RECAP}",
        opening=r"^TAP version \d++$(?=\n#)",
        has_recap=True,
    ):
        failures, passes = [], []
        for test, details in run.under(_NODE_TAP):
            if test[3] or details.until(r"^ *+\.\.\.$").has("type: 'suite'", "'subtestsFailed'"):
                continue
            if test[1] == "ok":
                passes.append(test[2])
            else:
                failures.append(_tap_failure(test[2], details))
        rows = run.every(_NODE_SPEC)
        groups = {match[1] for match in run.every(r"^ *+▶ (.*)")}
        passes += [row[2] for row in rows if row[1] == "✔" and row[2] not in groups]
        failures += [
            located(match[3], details, STACK_FRAME, details.first_line(), path=match[1])
            for match, details in (run.after if run.closing else run).under(_RECAP)
        ] or [Failure(row[2]) for row in rows if row[1] == "✖" and row[2] not in groups]
        counts = tally_labelled(run.closing[0]) if run.closing else None
        yield tests_report("node:test", run, counts, failures=failures, passes=passes)


def _tap_failure(name: str, details: Passage) -> Failure:
    message = details.value(r"^ *+error: (?:\|-\n *+)?(.*)").strip("'")
    stack = details.under(r"^ *+stack: \|-$")
    failure = located(name, stack[0][1], _TAP_FRAME, message) if stack else Failure(name)
    return failure if failure.path else located(name, details, _TAP_FRAME, message)


def read_bats(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """TAP has no closing line: the run is whole when it holds as many results as its plan announced."""
    plans = Passage(text).under(_PLAN)
    unplanned = [(None, Passage(text).until(_PLAN))]
    for plan, output in [*unplanned, *plans]:
        tests = output.under(_BATS_TEST)
        if not tests and not (plan and plan[1] == "0" and "bats" in hints):
            continue
        last = tests[-1][0] if tests else plan
        assert last
        counts = count_parts([Part(test[2], None if test[3] else test[1] == "ok") for test, _ in tests])
        is_whole = plan is not None and int(plan[1]) == len(tests)
        yield tests_report(
            "bats",
            Run(output, last if is_whole else None, [last]),
            counts,
            failures=[_bats_failure(test[2], below) for test, below in tests if test[1] == "not ok"],
            passes=[test[2] for test, _ in tests if test[1] == "ok" and not test[3]],
        )


def is_bats(run: Passage, hints: Sequence[str]) -> bool:
    """Bats and ExUnit end with the same words."""
    return not run.has("Finished in ") and ("bats" in hints or run.first(_BATS_PRETTY) is not None)


def read_pretty_bats(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for summary, above in Passage(text).above(_BATS_SUMMARY):
        run = Run(Passage(text, above.start, summary.end()), summary, [])
        tests = run.under(_BATS_PRETTY)
        if is_bats(run, hints):
            yield tests_report(
                "bats",
                run,
                out_of(summary[1], tally(summary[2])),
                failures=[_bats_failure(test[2], below) for test, below in tests if test[1] == "✗"],
                passes=[test[2] for test, _ in tests if test[1] == "✓"],
                stopped="not run" in summary[2],
            )


def _bats_failure(name: str, details: Passage) -> Failure:
    return located(name, details, _BATS_FRAME, details.value(r"^#? ++(`.*)"))


READERS = (
    Reader(read_node_test, ("# pass", "ℹ pass", "# Subtest:", "✖ failing tests:")),
    Reader(read_bats, ("ok 1 …", "not ok"), ("bats",)),
    Reader(read_pretty_bats, ("failures", "failure", "failures,", "failure,")),
)
