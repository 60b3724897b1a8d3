"""cargo build, check, clippy and fmt. All but the last print the same, so the command has to tell them apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.output.checkers.checker import Checker, broken_tests, checker_report
from fornax_verifiers.output.report import Counts, Purpose, Report
from fornax_verifiers.output.results import N, diagnostic, distinct
from fornax_verifiers.output.scan import Match, Passage, Reader

_PURPOSES = {
    "cargo build": Purpose.BUILD,
    "cargo check": Purpose.BUILD,
    "cargo clippy": Purpose.LINT,
    "cargo test": Purpose.TESTS,
    "cargo nextest": Purpose.TESTS,
}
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
        tool = _tool(ending, above, hinted)
        errors = distinct(diagnostic(match) for match in found if not match["warning"])
        finished = bool(ending and "Finished " in ending[0][:20])
        if _PURPOSES[tool] is Purpose.TESTS and (finished or not (ending or errors)):
            continue  # The tests' own report follows.
        said = Passage(text, above.start, ending.end() if ending else above.end)
        stated = [int(match[1]) for match in said.every(rf" due to ({N}) previous error")]
        warnings = len(distinct(diagnostic(match) for match in found if match["warning"]))
        generated = sum(
            int(match[1]) - int(match[2] or 0) for match in said.every(rf" generated ({N}) warnings?(?: \(({N}) dup)?")
        )
        counts = Counts(failed=0 if finished else max([len(errors), *stated]), warnings=max(warnings, generated))
        ok = finished if ending or errors else None
        span = (ending or found[-1]).span()
        report = checker_report(tool, _PURPOSES[tool], ok, counts, () if ok else errors, span, closed=bool(ending))
        yield broken_tests(tool, report) if report.purpose is Purpose.TESTS else report


def _joined(endings: list[tuple[Match, Passage]]) -> list[tuple[Match, Passage]]:
    """After one crate fails, cargo waits for the others, whose errors belong to the same run."""
    joined: list[tuple[Match, Passage]] = []
    for ending, above in endings:
        if joined and "waiting for other jobs" in joined[-1][0][0] and ending[0].startswith("error"):
            above = Passage(above.text, joined.pop()[1].start, above.end)
        joined.append((ending, above))
    return joined


def _tool(ending: Match | None, above: Passage, hinted: list[str]) -> str:
    """Takes the run's tool off the front of those hinted, passing over any that cannot have printed this."""
    if above.has("cargo ") and (echoed := above.every(_ECHOED)):
        return f"cargo {echoed[-1][1]}"
    profile = ending and (ending["profile"] or ending["old_profile"])
    runs_tests = ending and above.text[ending.end() : ending.end() + 40].lstrip().startswith(
        ("Running unittests", "Running tests", "Doc-tests")
    )
    if profile == "test" or runs_tests:
        possible = ["cargo test", "cargo nextest"]
    elif above.has("clippy::", "rust-clippy"):
        possible = ["cargo clippy"]
    elif above.has("Checking ") and above.first(r"^ *+Checking \S++ v\d"):
        possible = ["cargo check", "cargo clippy"]
    else:
        possible = ["cargo build", "cargo check", "cargo clippy"] + ["cargo test", "cargo nextest"] * (not profile)
    for index, hint in enumerate(hinted):
        if hint in possible:
            del hinted[: min(index + 1, len(hinted) - 1)]
            return hint
    return possible[0]


READERS = (
    Reader(read_cargo, ("target(s) in", "could not compile", "--> ….rs:…", "….rs:… error:")),
    Checker(
        "cargo fmt",
        Purpose.FORMAT,
        ("Diff in",),
        findings=(rf"^(?P<message>Diff) in (?P<path>.+?\.rs)(?::| at line )(?P<line>{N}):$",),
        noun="difference",
    ).reader(),
)
