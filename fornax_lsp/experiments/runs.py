"""One run of the check, read test by test, and the signs that it says more about the sandbox than about the code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fornax_lsp.experiments.outcomes import Ending, Halt, inconclusive
from fornax_verifiers.model.findings import Check
from fornax_verifiers.model.report import Counts, Failure, Purpose, Report
from fornax_verifiers.rerun import read_run
from fornax_verifiers.text import one_line

# As a loader words them. A test may well mention these errors, or expect one of a parser.
_MISSING_IMPORT = re.compile(
    r"^(?:E +)?(?:ModuleNotFoundError: No module named|ImportError(?:: cannot import name|: Failed to import| while)"
    r"|(?:Error(?: \[\w+\])?: )?Cannot find (?:module|package) |(?:\w+::)?LoadError:"
    r"|SyntaxError: The requested module)",
    re.MULTILINE,
)
_BAD_SYNTAX = re.compile(r'^(?:E +)?(?:(?:Syntax|Indentation|Tab)Error: |File "[^"<]+", line \d+$)')
_SOURCE_SHOWN = re.compile(r'^(?:E)? +File "[^"<\n]+\.py", line \d+$|^(?:# )?\S+\.[cm]?[jt]sx?:\d+$', re.MULTILINE)
_LOAD_ERROR = re.compile(
    r"ImportError|ModuleNotFoundError|SyntaxError|IndentationError|ERR_MODULE_NOT_FOUND|Cannot find module|LoadError"
)
_FILE_NAME = re.compile(r"[^\s:]+\.(?:py|[cm]?[jt]sx?|rb)")
_MISSING_TOOL = re.compile(
    r"python[\d.]*: No module named |Failed to spawn|could not determine executable|no such command: "
    r"|: command not found|: not found$|rustup could not choose",
    re.MULTILINE,
)
_HINDRANCES = {
    "a server or the network, which it could not reach": re.compile(
        r"(?i:connection ?refused|network is unreachable|could not connect|cannot connect to|could not resolve host)"
        r"|ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN|failure in name resolution|Name or service not known"
        r"|UnknownHostException|no such host|Network connectivity is disabled|--offline was specified|offline mode"
        r"|(?:ENOENT|[Nn]o such file).{0,200}\.sock\b|\.sock\b.{0,200}[Nn]o such file"
        r"|\.connect\([^\n]{0,200}\n(?:[^\n]{0,200}\n)?[E ]{0,20}FileNotFoundError"
    ),
    "to write outside the tree, where the sandbox is read-only": re.compile(r"(?i:read-only file system)|EROFS"),
    "a port that is taken": re.compile(r"(?i:address already in use)|EADDRINUSE"),
    "to rename a folder across the sandbox's mounts": re.compile(r"(?i:cross-device link)|EXDEV"),
}
_REFUSAL = {
    "something that the sandbox refuses, such as a write outside the copy": re.compile(
        r"(?:[:\]] |\()(?i:permission denied|operation not permitted)|EACCES|EPERM|AccessDeniedException"
    )
}
_DISK_FULL = re.compile(r"(?i:no space left on device|disk quota exceeded)")
VOLATILE = re.compile(r"0x[0-9a-f]+|\d+(?:\.\d+)? ?m?s(?:ec\w*)?\b|\d+:\d\d(?::\d\d)?|/tmp/\S+")
_KILLED = 137


class Run(NamedTuple):
    exit_code: int
    output: str  # Plain and bounded, with the copy's path changed back to the tree's. Not redacted.
    report: Report
    seconds: float
    confined: bool = False  # By Landlock or Seatbelt, whose refusals look like any lack of permission.

    @classmethod
    def read(cls, command: str, exit_code: int, output: str, seconds: float) -> Run:
        return cls(exit_code, output, read_run(command, output, exit_code), seconds)

    @property
    def ok(self) -> bool:
        """A pipe can hide a failure from the status, and a later step can fail after the tests have passed."""
        return self.exit_code == 0 and self.report.ok is not False

    @property
    def tests_run(self) -> int:
        return self._tests.passed + self._tests.failed

    @property
    def tests_passed(self) -> int:
        return self._tests.passed

    @property
    def _tests(self) -> Counts:
        """Go counts only packages."""
        report = self.report
        return (report.counts or report.suites or Counts()) if report.purpose is Purpose.TESTS else Counts()

    @property
    def failing(self) -> dict[str, Failure]:
        """The tests that ran and failed, or a checker's errors, by a name that does not move with their line."""
        if self.report.purpose is Purpose.TESTS:
            return _by_name(failure for failure in self.report.failures if not self._is_load_error(failure))
        return {" ".join(filter(None, (item.path, item.name, item.message))): item for item in self.report.failures}

    @property
    def broken(self) -> bool:
        """Some of the code could not be imported or built, so its tests did not run."""
        if self.ok or self.report.broken:
            return self.report.broken
        if self.report.failures:
            return self.report.purpose is Purpose.TESTS and any(map(self._is_load_error, self.report.failures))
        unparsed = _SOURCE_SHOWN.search(self.output) and _LOAD_ERROR.search(self.output)
        return bool(unparsed or _MISSING_IMPORT.search(self.output))

    @property
    def result(self) -> tuple[bool, bool, frozenset[str], int]:
        """What must be equal for two runs to have come out the same."""
        return self.ok, self.broken, frozenset(self.failing), self.report.counts.failed if self.report.counts else 0

    @property
    def summary(self) -> str:
        said = self.report.summary if self.report.counts or self.tests_run else "passed" if self.ok else "failed"
        return one_line(f"{said} (exit {self.exit_code})")

    @property
    def last_words(self) -> str:
        """How it ended, without what differs from run to run."""
        return VOLATILE.sub("", self.output.rstrip().rpartition("\n")[2][-500:])

    @property
    def load_error(self) -> str:
        said = [line for line in self.output.split("\n") if _LOAD_ERROR.search(line)]
        messages = [failure.message for failure in self.report.failures if failure.message]
        worded = [line for line in said if re.search(r"Error(?: \[\w+\])?: ", line)]
        return one_line([*reversed(worded), *messages, *said, self.summary][0].removeprefix("E ").lstrip("# "))

    def _is_load_error(self, failure: Failure) -> bool:
        whole_file = _FILE_NAME.fullmatch(failure.name) and _LOAD_ERROR.search(self.output)
        unparsed = _BAD_SYNTAX.match(failure.message) and _SOURCE_SHOWN.search(self.output)
        return bool(whole_file or unparsed or _MISSING_IMPORT.match(failure.message))


def _by_name(failures: Iterable[Failure]) -> dict[str, Failure]:
    """Tests of two files may share a name, and neither may be lost."""
    found: dict[str, Failure] = {}
    seen: Counter[str] = Counter()
    for failure in sorted(set(failures)):
        seen[failure.name] += 1
        found[failure.name if seen[failure.name] == 1 else f"{failure.name} ({seen[failure.name]})"] = failure
    return found


def require_tools(run: Run) -> None:
    """Raises `Halt` if the check could not even start, which a pipe would hide from the status."""
    if run.tests_run or (run.ok and run.report.counts):
        return
    if (match := _MISSING_TOOL.search(run.output)) or run.exit_code in (126, 127):
        said = _line_at(run.output, match.start() if match else len(run.output.rstrip()))
        raise Halt(
            Ending.FAILED, f"A tool that the check needs is missing from the project's environment and PATH: {said}"
        )


def require_no_hindrance(run: Run, recorded: Check | None) -> None:
    """Raises `Halt` if the run may have failed for something that it lacked here, and the agent's run did not."""
    if run.ok:
        return
    if match := _DISK_FULL.search(run.output):
        raise Halt(Ending.FAILED, f"The disk is full: {_line_at(run.output, match.start())}")
    if run.exit_code == _KILLED:
        raise inconclusive("The check was killed, perhaps for want of memory.")
    known = "\n".join(failure.message for failure in recorded.failures) if recorded else ""
    for need, sign in (_HINDRANCES | (_REFUSAL if run.confined else {})).items():
        if (matches := list(sign.finditer(run.output))) and not sign.search(known):
            said = _line_at(run.output, matches[-1].end())
            raise inconclusive(f"The check seems to need {need}, so its failure says nothing about the code: {said}")


def _line_at(text: str, at: int) -> str:
    return one_line(text[text.rfind("\n", 0, at) + 1 :].partition("\n")[0], 200)
