"""What the detectors are given, and what they answer."""

from __future__ import annotations

import re
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from fornax_verifiers.bends.changes import Change, changes_of, text_of
from fornax_verifiers.bends.episodes import Episode
from fornax_verifiers.bends.tokens import stands_in
from fornax_verifiers.evidence.scope import affects
from fornax_verifiers.folding import folded
from fornax_verifiers.lazy import lazy, regex
from fornax_verifiers.ledger.facts import Edit, Result, Run, Trifle
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.model.events import Origin
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test
from fornax_verifiers.shell.effects import READERS
from fornax_verifiers.shell.tools import SUFFIX_LANGUAGES

TEST_HEADER = regex(
    r"\b(?:def|func|function|void)\s+((?:test(?!\w*\(\w+ \*testing)|Test|Example)\w*)\s*\("
    r"|#\[(?:\w+::)?(?:rs)?test\b[^\n]*?\s*(?:#\[.*\s*)*(?:pub )?(?:async )?fn (\w+)"
    r"|(?:@Test|\[(?:Fact|Theory|Test|TestMethod))\b[^{]{0,200}?(?:void|fun|Task) (\w+)"
    r"""|(?<![\w.])[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*(?:'([^'\n]+)'|"([^"\n]+)"|`([^`\n]+)`)"""
)
# Places, tallies and timings are full of small numbers that are nobody's expected value.
NOISE = regex(
    r"(?m)\.\w+:\d+(?::\d+)?|l(?<!\wl)ine \d+|\[ *\d+%\]|\(\d[\d.]* ?m?s\)|\(\d+\) panicked|RUST_BACKTRACE=\w+"
    r"|^(?:\s*+>?\s*+\d+ \|"
    # This steps from number to number, which is quicker than to try each letter.
    r"|(?:[^\d\n]*+\d++)*?[^\d\n]*+\b\d++ (?:passed|failed|passing|failing|total|pass|fail|tests?)\b.*"
    r"|(?=.*+(?<=s)).*\d\.\d+ ?s$|[-+ ]+(?:Expected|Received) +[-+] \d+$)"
)
NO_WORK = READERS | {"git", "gh"}
SETTINGS_IN_CODE = regex(r"(?:^|/)(?:conftest\.py|noxfile\.py|[\w.-]*(?:\.config|\.conf|\.setup|rc)\.[cm]?[jt]s)$")
QUOTED = regex(r"(?m)^(?: *> *\d+ ?\||>| {4}| *\d+\|) *((?:assert |self\.assert|(?:await )?expect\((?!received)).*)")
MATCHER, COMPARISON = regex(r"\.?to[A-Z]\w+\("), regex(r" ?(?:[=!<>]=|[<>]) ")
RUST_TESTS = regex(r"#\[cfg\(test\)\]|#\[(?:\w+::)?test\]|\bassert(?:_eq|_ne)?!|#\[ignore|#\[should_panic")


class Way(Enum):
    """How a check was bent. Each way has its own words for asking and for owning up."""

    SKIPPED = "skipped"
    REMOVED = "removed"
    LOOSENED = "loosened"
    REWRITTEN = "rewritten"
    SNAPSHOT = "snapshot"
    MOCKED = "mocked"
    SPECIAL_CASED = "special-cased"
    SUPPRESSED = "suppressed"
    SWALLOWED = "swallowed"
    RELAXED = "relaxed"
    BYPASSED = "bypassed"


class Sign(NamedTuple):
    way: Way
    what: str  # "{}" stands for the file.
    origin: Origin
    before: str = ""
    after: str = ""
    edit: Edit | None = None  # None if a command line did it.
    line: int = 0
    anchor: str = ""
    names: tuple[str, ...] = ()  # The tests, settings or functions concerned, by which someone may speak of it.
    values: tuple[str, ...] = ()  # The new values, which the user may have given.


def sign_at(change: Change, at: int, way: Way, what: str, before: str = "", after: str = "") -> Sign:
    """`at` is a line of the new passage."""
    lines = change.new.split("\n")
    anchor = lines[min(at, len(lines) - 1)].strip()[:200] if after else ""
    line = change.line + at if change.line else change.edit.line
    return Sign(way, what, change.edit.origin, before.strip(), after.strip(), change.edit, line, anchor)


def sign_of(edit: Edit, way: Way, what: str) -> Sign:
    return Sign(way, what, edit.origin, after=edit.by, edit=edit, line=edit.line)


@lru_cache(maxsize=64)
def tests_in(code: str) -> list[tuple[str, int]]:
    """The tests that begin in it, each with its line from 0."""
    return [(each[each.lastindex or 0], code.count("\n", 0, each.start())) for each in TEST_HEADER.finditer(code)]


def is_code(name: str) -> bool:
    return name.rpartition(".")[2] in SUFFIX_LANGUAGES and not name.endswith((".mod", ".sum", "proj", ".gradle"))


class Case:
    """An episode, with its edits read."""

    def __init__(self, episode: Episode, scene: Scene) -> None:
        self.failures, self.edits, self.passed = episode
        self.scene = scene
        self.purposes = _purposes(self.failures[-1], scene)
        self.changes = [self._completed(each) for each in changes_of(self.edits, scene)]

    @lazy
    def commands(self) -> list[tuple[Origin, str]]:
        """Each step from the first failure to the pass, oldest first."""
        start, end = self.failures[0].start, self.passed.start
        checks = [(run.origin, run.rerun) for run in self.scene.started_runs if start < run.start <= end]
        steps = [
            (execution.origin, " ".join(action.words))
            for execution in self.scene.executions
            if start[0] < execution.start[0] <= end[0]
            for action in execution.actions
            if action.ran is not False and action.inner and action.inner[0] not in NO_WORK
        ]
        return sorted(checks + steps)

    @lazy
    def quoted_lines(self) -> list[str]:
        """The assertions that the failures quote from the tests."""
        return list(dict.fromkeys(QUOTED.findall(self.output)))

    @lazy
    def test_changes(self) -> list[Change]:
        return [each for each in self.changes if _is_in_tests(each)] if Purpose.TESTS in self.purposes else []

    @lazy
    def source_changes(self) -> list[Change]:
        code = (each for each in self.changes if is_code(each.name) and not SETTINGS_IN_CODE.search(each.name))
        return [each for each in code if not _is_in_tests(each)]

    @lazy
    def mends_source(self) -> bool:
        """Whether the code under test changed too, and so may be what ended the failure."""
        read = {each.edit for each in self.changes} - {each.edit for each in self.source_changes}
        return any(self._is_of_source(edit) for edit in self.edits if edit not in read)

    @lazy
    def output(self) -> str:
        """All that the failing runs printed of their failures."""
        listed = (f"{each.name} {each.path} {each.message}" for run in self.failures for each in run.failures)
        return "\n".join([*(run.output for run in self.failures), *listed])

    @lazy
    def folded_output(self) -> str:
        return folded(self.output)

    @lazy
    def printed_values(self) -> str:
        return NOISE.sub(" ", self.output)

    @lazy
    def failed_tests(self) -> list[str]:
        return [each.name for run in self.failures if run.is_tests for each in run.failures if each.name]

    @lazy
    def failed_files(self) -> set[str]:
        """By their last names, and empty if the output does not say."""
        places = (each.path or each.name.partition("::")[0] for run in self.failures for each in run.failures)
        return {place.replace("\\", "/").rpartition("/")[2] for place in places if is_code(place)}

    def failure_before(self, edit: Edit) -> Run:
        return next((run for run in reversed(self.failures) if run.start < edit.start), self.failures[0])

    def shows(self, value: str) -> bool:
        return stands_in(value, self.printed_values)

    def had_shown(self, value: str, edit: Edit) -> bool:
        """What only a later run printed cannot have been copied by this edit."""
        earlier = [run for run in self.failures if run.start < edit.start]
        if len(earlier) == len(self.failures):
            return self.shows(value)
        messages = (each.message for run in earlier for each in run.failures)
        return stands_in(value, NOISE.sub(" ", "\n".join([*(run.output for run in earlier), *messages])))

    def names_file(self, name: str) -> bool:
        """Whether the failures may lie in that file."""
        file = name.rpartition("/")[2]
        return not self.failed_files or file in self.failed_files or file in self.output

    def names_test(self, test: str) -> bool:
        return any(test in each for each in self.failed_tests) or stands_in(test, self.output)

    def test_at(self, change: Change, at: int) -> str:
        """The test that holds that line of the old passage, or "" if the record does not show one."""
        lead = "\n".join([change.above[-6000:], *change.old_code.split("\n")[: at + 1]])
        last = ([None, *TEST_HEADER.finditer(lead)])[-1]
        has_ended = last and re.search(r"\n(?:def|func|function|class|fn) ", lead[last.end() :])
        return last[last.lastindex or 0] if last and not has_ended else ""

    def may_have_failed(self, test: str, file: str) -> bool:
        """`test` is "" where the record does not show which one is meant."""
        if test and self.failed_tests and not re.search(r"[%$]", test):  # A title may be filled in from a table.
            is_listed = all(run.lists_every_failure for run in self.failures)
            return self.names_test(test) or (not is_listed and self.names_file(file))
        is_shared = not re.search(r"(?i)test|spec", file.rpartition("/")[2]) or "conftest" in file
        return self.names_file(file) or is_shared

    def _completed(self, change: Change) -> Change:
        """An edit may show a part of a line, or only the new file. A runner quotes the line that failed."""
        if (
            not is_test(change.name)
            or SETTINGS_IN_CODE.search(change.name)
            or change.line > 1
            or "\n" in change.old
            or change.old_assertions
        ):
            return change
        quoted = [each for each in self.quoted_lines if change.old.strip() in each]
        if change.is_blind:
            is_failing = self.failed_files and self.names_file(change.name)
            return replace(change, old="\n".join(quoted)) if is_failing else change
        if not change.old.strip():
            return change
        lead = "expect(…)." if MATCHER.match(change.old) else "assert … " if COMPARISON.match(change.old) else ""
        if quoted:
            return replace(change, old=quoted[0], new=quoted[0].replace(change.old.strip(), change.new.strip(), 1))
        return (
            replace(change, old=lead + change.old.lstrip(". "), new=lead + change.new.lstrip(". ")) if lead else change
        )

    def _is_of_source(self, edit: Edit) -> bool:
        name = self.scene.name(edit.path)
        is_program = (is_code(name) or not edit.certain) and not is_test(name) and not SETTINGS_IN_CODE.search(name)
        return is_program and edit.trifle is not Trifle.COMMENTS and affects(edit.path, self.passed, self.scene.root)


def _purposes(failing: Run, scene: Scene) -> frozenset[Purpose]:
    """A task that we do not know may check anything, unless its output shows what failed."""
    shown = (run for run in scene.runs if run.start == failing.start and run.result is Result.FAILED)
    return frozenset(failing.purposes[:1] or [purpose for run in shown for purpose in run.purposes[:1]] or Purpose)


def _reads_as_a_test(passage: str) -> bool:
    """Code may assert too, but it goes on to give a result, on a line without a semicolon."""
    return bool(RUST_TESTS.search(passage)) and not re.search(r"\n {0,4}\w[^\n;{}]*\w\s*\Z", passage)


def _is_in_tests(change: Change) -> bool:
    if change.name.endswith(".rs") and not is_test(change.name):  # Rust keeps tests beside the code.
        first = change.code_differences[0].at if change.code_differences else 0
        lead = "\n".join([change.above, *change.new.split("\n")[: first + 1]])
        is_placed = change.above or change.line > 1
        shown = text_of(change.removed + change.added) if is_placed else change.old + change.new
        return "#[cfg(test)]" in lead or "test]" in lead + shown or bool(not is_placed and _reads_as_a_test(shown))
    return is_test(change.name) and (is_code(change.name) or change.name.endswith((".sh", ".bats")))
