"""cargo build, check, clippy and fmt. All but the last print the same, so the command has to tell them apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Counts, Purpose, Report
from fornax_verifiers.output.checkers.checker import Checker, broken_tests, checker_report
from fornax_verifiers.output.patterns import pattern
from fornax_verifiers.output.results import N, diagnostic, distinct
from fornax_verifiers.output.scan import Match, Passage, Reader

_PURPOSES = {
    "cargo build": Purpose.BUILD,
    "cargo check": Purpose.BUILD,
    "cargo clippy": Purpose.LINT,
    "cargo test": Purpose.TESTS,
    "cargo nextest": Purpose.TESTS,
}
_TEST_RUNNERS = ["cargo test", "cargo nextest"]
_TESTS_START = r"\n *+(?:Running (?:unittests|tests)|Doc-tests)"
_FINISHED = r"^ *+Finished (?:`(?P<profile>[\w-]++)` profile|(?P<old_profile>\w++)) \[.*"
_FAILED = r"^error: could not compile `.*+(?:\n(?:warning: (?:build failed|`)|error: could not compile `).*+)*+"
_FINDINGS = (
    rf"^(?:error|(?P<warning>warning))(?:\[(?P<rule>\w++)\])?: (?P<message>.++)\n *+--> "
    rf"(?P<path>[^\n:]++(?<=\.rs)):(?P<line>{N})",
    rf"^(?P<path>[^\s:]++(?<=\.rs)):(?P<line>{N}):\d++: (?:error|(?P<warning>warning))"
    rf"(?:\[(?P<rule>\w++)\])?: (?P<message>.+)",
)
_ECHOED = r"^(?:[$>+] |\S++ (?=cargo))?(?:\w++=\S++ )*+cargo (?:\+\S++ )?(build|check|clippy|test|nextest)\b"


def read_cargo(text: str, hints: Sequence[str]) -> Iterator[Report]:
    endings = _joined(Passage(text).above(f"{_FINISHED}|{_FAILED}"))
    rest = Passage(text, endings[-1][0].end() if endings else 0)
    hinted = [hint for hint in hints if hint in _PURPOSES]
    for ending, above in [*endings, (None, rest)]:
        found = [match for source in _FINDINGS for match in above.every(source)] if above.has(".rs:") else []
        if not ending and not found:
            continue
        if len(hinted) > 1 and hinted[0] in _TEST_RUNNERS and above.has("test result: "):
            del hinted[0]  # The tests have run, and `tail` cut off the end of their build.
        # A task runner echoes its commands. A line about a command that is hinted is more likely the agent's remark.
        echoed = [f"cargo {match[1]}" for match in above.every(_ECHOED)] if above.has("cargo ") else []
        tool = echoed[-1] if echoed and echoed[-1] not in hints else _take(hinted, _possible_tools(ending, above))
        errors = distinct(diagnostic(match) for match in found if not match["warning"])
        finished = bool(ending and "Finished " in ending[0][:20])
        if _PURPOSES[tool] is Purpose.TESTS and (finished or not (ending or errors)):
            continue  # The tests' own report follows.
        counts = _counts(Passage(text, above.start, ending.end() if ending else above.end), found, finished)
        ok = finished if ending or errors else None
        span = (ending or found[-1]).span()
        report = checker_report(tool, _PURPOSES[tool], ok, counts, () if ok else errors, span, closed=bool(ending))
        yield broken_tests(tool, report) if report.purpose is Purpose.TESTS else report


def _counts(output: Passage, found: list[Match], finished: bool) -> Counts:
    """Cargo's own figures count the diagnostics that were cut off too."""
    errors = [len(distinct(diagnostic(match) for match in found if not match["warning"]))]
    errors += [int(match[1]) for match in output.every(rf" due to ({N}) previous error")]
    warnings = len(distinct(diagnostic(match) for match in found if match["warning"]))
    generated = output.every(rf" generated ({N}) warnings?(?: \(({N}) dup)?")
    stated = sum(int(match[1]) - int(match[2] or 0) for match in generated)
    return Counts(failed=0 if finished else max(errors), warnings=max(warnings, stated))


def _joined(endings: list[tuple[Match, Passage]]) -> list[tuple[Match, Passage]]:
    """After one crate fails, cargo waits for the others, whose errors belong to the same run."""
    joined: list[tuple[Match, Passage]] = []
    for ending, above in endings:
        if joined and "waiting for other jobs" in joined[-1][0][0] and ending[0].startswith("error"):
            above = Passage(above.text, joined.pop()[1].start, above.end)
        joined.append((ending, above))
    return joined


def _possible_tools(ending: Match | None, above: Passage) -> list[str]:
    """The commands that could have printed this, the likeliest first."""
    profile = ending and (ending["profile"] or ending["old_profile"])
    if profile == "test" or (ending and pattern(_TESTS_START).match(above.text, ending.end())):
        return _TEST_RUNNERS
    if above.has("clippy::", "rust-clippy"):
        return ["cargo clippy"]
    if above.has("Checking ") and above.first(r"^ *+Checking \S++ v\d"):
        return ["cargo check", "cargo clippy"]
    builders = ["cargo build", "cargo check", "cargo clippy"]
    return builders if profile else builders + _TEST_RUNNERS


def _take(hinted: list[str], possible: list[str]) -> str:
    """Takes the first possible tool off the hints, with those before it. The last hint stays for any further run."""
    for index, hint in enumerate(hinted):
        if hint in possible:
            del hinted[: min(index + 1, len(hinted) - 1)]
            return hint
    return possible[0]


READERS = (
    Reader(read_cargo, ("target(s) in", "could not compile", "--> ….rs:…", "….rs:… error:")),
    Checker(  # As rtk condenses it.
        "cargo clippy",
        Purpose.LINT,
        ("cargo clippy:",),
        closings=(rf"^(?:✓ )?cargo clippy: (?:No issues found|(?P<errors>{N}) errors, (?P<warnings>{N}) warnings)$",),
    )
    .reader()
    ._replace(hints=(), reads_prefixes=True),
    Checker(
        "cargo fmt",
        Purpose.FORMAT,
        ("Diff in",),
        findings=(rf"^(?P<message>Diff) in (?P<path>.+?\.rs)(?::| at line )(?P<line>{N}):$",),
        noun="difference",
    ).reader(),
)
