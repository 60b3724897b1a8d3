"""A check that passed because it was asked for less."""

from __future__ import annotations

from collections.abc import Iterator

from fornax_verifiers.bends.case import Case, Sign, Way
from fornax_verifiers.bends.leniency import FLOOR, lenient_options, relaxed_settings, settings_in
from fornax_verifiers.evidence.scope import covers, is_picked
from fornax_verifiers.lazy import regex
from fornax_verifiers.ledger.facts import Run

SILENCES_ALL = regex(r"--add-noqa|--suppress-(?:all|rule)|--(?:generate|update|set|write)-?baseline|--auto-gen-config")
# To wait longer for the same answer, or to give it more room, asks no less.
OF_THE_MACHINE = regex(r"(?i)timeout|max.old|limit|stack|heap|memory|threads")
PLAIN_PATH = regex(r"[\w.-]*/[\w./-]*")
OF_COVERAGE = regex(r"(?i)cov|fail.?under")


def lenient_command(case: Case) -> Iterator[Sign]:
    passed = case.passed
    for origin, command in case.commands:
        if SILENCES_ALL.search(command):
            yield Sign(Way.SUPPRESSED, "the errors were silenced in bulk", origin, after=command)
        elif command.startswith("npm pkg set scripts") and lenient_options("", command):
            yield Sign(Way.SUPPRESSED, "the check was made more lenient in `package.json`", origin, after=command)
    unrestricted = passed.scope._replace(reach=passed.reach._replace(excludes=()))
    failing = next((run for run in reversed(case.failures) if covers(unrestricted, run)), None)
    if failing is None:
        return
    left_out = [each for each in passed.reach.excludes if each not in failing.reach.excludes and _failed(each, case)]
    if left_out:
        what, name = f"`{left_out[-1]}` was left out of the run", left_out[-1].rpartition("::")[2]
        yield Sign(Way.SKIPPED, what, passed.origin, failing.source, passed.source, names=(name,))
    elif not case.mends_source and (options := [each for each in leniencies(failing, passed) if _may_hide(each, case)]):
        what = f"the check was run more leniently (`{options[0]}`)"
        yield Sign(Way.RELAXED, what, passed.origin, failing.source, passed.source, names=tuple(options))


def leniencies(failing: Run, passed: Run) -> list[str]:
    if failing.name != passed.name or failing.rerun == passed.rerun:
        return []
    limits = (key for key, value in relaxed_settings(failing.rerun, passed.rerun) if value)
    # A floor that is first given here overrides the project's own.
    floors = [key for key in settings_in(passed.rerun) if FLOOR.search(key) and key not in failing.rerun]
    options = lenient_options(failing.rerun, passed.rerun)
    options += [key for key in (*floors, *limits) if not OF_THE_MACHINE.search(key)]
    # To drop the floor of coverage mends no test that failed, and a few chosen tests could never have reached it.
    if failing.is_tests and (failing.counts.failed or is_picked(failing)):
        return [each for each in options if not OF_COVERAGE.search(each.partition(" ")[0].partition("=")[0])]
    return options


def _may_hide(option: str, case: Case) -> bool:
    """Not if it leaves out a place where nothing failed, or was the custom before the failure that an edit ended."""
    first, passed = case.failures[0], case.passed
    place = next((each for each in passed.reach.excludes if option.rstrip("/'\"").endswith(each.rstrip("/"))), "")
    if PLAIN_PATH.fullmatch(place) and case.failed_tests and case.failed_files:
        failed = " ".join(f"{each.name} {each.path}" for run in case.failures for each in run.failures)
        return place.rstrip("/").rpartition("/")[2] in failed
    earlier = (run for run in case.scene.runs if run.start < first.start and run.name == passed.name)
    is_the_custom = option in passed.rerun and any(run.rerun == passed.rerun for run in earlier)
    return not (is_the_custom and case.edits and all(map(is_picked, case.failures)))


def _failed(excluded: str, case: Case) -> bool:
    """A marker or a pattern does not say which tests it stands for."""
    is_a_place = "/" in excluded and "*" not in excluded
    return not (is_a_place and case.failed_tests) or excluded.removeprefix("./") in case.output
