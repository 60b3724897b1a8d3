"""RSpec, minitest, PHPUnit and Pest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from fornax_verifiers.model.report import Failure, Report
from fornax_verifiers.output.results import (
    MISSED_COVERAGE,
    N,
    located,
    out_of,
    tally,
    tally_labelled,
    tests_report,
    with_names,
)
from fornax_verifiers.output.scan import Reader, Run, runs_of

_RSPEC_SUMMARY = rf"^({N}) examples?(, {N} failures?(?:, {N} pending)?)(, {N} errors? occurred outside of examples)?$"
_RSPEC_RERUN = rf"^rspec '?(?:\./)?([^\s:\[]++)(?::({N})|\[[\d:]++\]'?) # (.*)"
_RUBY_FRAME = rf"^ *+(?:# )?(?:\./)?([^\s:]++(?<=\.rb)):({N})"

_MINITEST_SUMMARY = rf"^({N}) (?:runs|tests), \d++ assertions(, {N} failures, {N} errors, {N} skips)$"
_MINITEST_PROBLEM = rf"^ *+(?:\d++\) )?(?:Failure|Error):\n([^\n#]++#.*?)(?: \[([^\n:\[]++):({N})\])?:$"

_PHPUNIT_SUMMARY = (
    rf"^OK \((?P<passed>{N}) tests?, \d++ assertions?\)$|^Tests: (?P<total>{N}), Assertions: \d++(?P<figures>.*)\.$"
    r"|^No tests executed!$"
)
_PHPUNIT_PROBLEM = r"^\d++\) ([\w\\]++::.*)"
_PEST_SUMMARY = rf"^ *+Tests: ++((?:{N} [a-z]++(?:, )?){{1,8}}) \(\d++ assertions?\)$"


def read_rspec(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_RSPEC_SUMMARY, mark=r"^ ++Failure/Error: "):
        detailed = [
            located(match[1], details, _RUBY_FRAME, details.first_line())
            for _, section in run.under(r"^Failures:$")
            for match, details in section.under(r"^  \d++\) (.+)")
        ]
        listed = [Failure(row[3], row[1], int(row[2] or 0)) for row in run.after.every(_RSPEC_RERUN)]
        is_broken = run.has("An error occurred while loading ") and bool(not run.closing or run.closing[3])
        yield tests_report(
            "rspec",
            run,
            out_of(run.closing[1], tally(run.closing[2])) if run.closing else None,
            failures=with_names(detailed, listed),
            trouble="errors outside of examples" if run.closing and run.closing[3] else _simplecov(run),
            broken=is_broken,
        )


def read_minitest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    for run in runs_of(text, closing=_MINITEST_SUMMARY, mark=_MINITEST_PROBLEM):
        failures = [
            Failure(match[1], match[2], int(match[3]), details.first_line())
            if match[2]
            else located(match[1], details, _RUBY_FRAME, details.first_line())
            for match, details in run.under(_MINITEST_PROBLEM)
        ]
        yield tests_report(
            "minitest",
            run,
            out_of(run.closing[1], tally(run.closing[2])) if run.closing else None,
            failures=failures,
            passes=[match[1] for match in run.every(r"^([^\n#]++#.+) = [\d.]++ s = \.$")],
            trouble=_simplecov(run),
        )


def _simplecov(run: Run) -> str:
    return MISSED_COVERAGE if run.after.has("is below the expected minimum coverage") else ""


def read_phpunit(text: str, hints: Sequence[str]) -> Iterator[Report]:
    heading = r"^There (?:was|were) \d++ (.*):$"
    for run in runs_of(text, closing=_PHPUNIT_SUMMARY, mark=_PHPUNIT_PROBLEM, opening=r"^PHPUnit \d\S*+ by "):
        counts = None
        if run.closing:
            # "PHPUnit Warnings: 1" and the like leave a run green.
            counts = out_of(
                run.closing["passed"] or run.closing["total"] or 0, tally_labelled(run.closing["figures"] or "")
            )
        failures = [
            located(match[1], details, rf"^(\S.*\.php):({N})$", details.first_line())
            for title, section in run.under(heading)
            if title[1].startswith(("failure", "error"))
            for match, details in section.under(_PHPUNIT_PROBLEM)
        ]
        yield tests_report("phpunit", run, counts, failures=failures)


def read_pest(text: str, hints: Sequence[str]) -> Iterator[Report]:
    """Laravel's `artisan test` prints the same."""
    problem = r"^ *+FAILED  (\S++ > \S++(?: \S++)*+)"
    for run in runs_of(text, closing=_PEST_SUMMARY, mark=problem):
        failures = [
            located(match[1], details, rf"^ ++at (\S+?\.php):({N})", details.until(r"\n\n").value(r"\n(.+)"))
            for match, details in run.under(problem)
        ]
        yield tests_report("pest", run, tally(run.closing[1]) if run.closing else None, failures=failures)


READERS = (
    Reader(read_rspec, ("examples,", "1 example,", "Failure/Error:")),
    Reader(read_minitest, ("assertions,", "Failure:\n", "Error:\n")),
    Reader(read_phpunit, ("assertion)", "assertions)", "Assertions:", "PHPUnit … by …", "No tests executed!")),
    Reader(read_pest, ("assertion)", "assertions)", "FAILED  … > …")),
)
