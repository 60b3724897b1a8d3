"""What one run of one tool reported."""

from enum import StrEnum
from typing import NamedTuple


class Purpose(StrEnum):
    """What a tool checks."""

    TESTS = "tests"
    BUILD = "build"
    LINT = "lint"
    TYPES = "types"
    FORMAT = "format"
    CI = "ci"


class Failure(NamedTuple):
    """A failing test, or a checker's error."""

    name: str  # The test as the runner prints it ("tests/test_cart.py::test_total"); for a checker, the rule or "".
    path: str = ""  # As printed, so usually relative to where the tool ran.
    line: int = 0
    message: str = ""


class Counts(NamedTuple):
    passed: int = 0
    failed: int = 0  # Tests that failed or erred; for a checker, its errors.
    skipped: int = 0  # Also ignored, pending and to-do tests, and expected failures.
    deselected: int = 0  # Left out by a filter.
    warnings: int = 0


class Part(NamedTuple):
    """A piece of a run with a result of its own: a test binary, package, file, project, hook or CI job."""

    name: str
    ok: bool | None  # None if it was skipped or is still pending.
    counts: Counts | None = None


class Report(NamedTuple):
    tool: str  # Lower case, as people type it: "pytest", "cargo test", "go vet", "tsc", "pre-commit", "gh".
    purpose: Purpose
    ok: bool | None  # None if the text shows no result either way.
    summary: str  # A few words for a rationale: "1 failed, 42 passed".
    counts: Counts | None = None  # Summed over the parts; None if the tool printed none.
    parts: tuple[Part, ...] = ()
    failures: tuple[Failure, ...] = ()
    passes: tuple[str, ...] = ()  # The passing tests, where the output names them.
    suites: Counts | None = None  # Files, suites or packages, where the tool counts those too.
    closed: bool = True  # The tool's own closing line was seen, so this is the result of the whole run.
    broken: bool = False  # Tests could not run for a compile, import or collection error.
    empty: bool = False  # The run found no test to execute.
    is_a_sum: bool = False  # A script added it up over the whole run.
    span: tuple[int, int] = (0, 0)  # Where in the text the lines that give the result lie.
    label: str = ""  # The task, package, service or CI job that its lines were prefixed with: "@app/web:test".
    other_counts: tuple[Counts, ...] = ()  # Other fair ways to count the run, such as with its subtests.
    captured: tuple[tuple[int, int], ...] = ()  # Where tests were running, and so could print anything.
