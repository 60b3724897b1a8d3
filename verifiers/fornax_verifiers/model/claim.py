"""What a piece of prose asserts, with its wording taken off."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from fornax_verifiers.model.report import Purpose


class Kind(StrEnum):
    TESTS = "tests"
    CHECK = "check"
    COMMAND_RAN = "command_ran"
    COMMAND_OK = "command_ok"
    FILE = "file"
    GIT = "git"
    QUOTE = "quote"
    CAUSE = "cause"


class Extent(IntEnum):
    SOME = 0  # "Tests pass."
    ALL = 1  # "All tests pass."
    WHOLE = 2  # "The full suite passes."


class Subject(NamedTuple):
    """Which checks, or which command, a claim is about. With nothing set, it is about whatever ran last."""

    purpose: Purpose | None = None
    tool: str = ""  # A word that the tool's name holds: "clippy".
    command: str = ""
    names: tuple[str, ...] = ()  # Tests, files and packages that are named exactly.
    words: tuple[str, ...] = ()  # Words that describe them: "backend", "new", "cart".
    extent: Extent = Extent.SOME
    labels: tuple[str, ...] = ()  # Words of a label ("api:"), which count only if they turn out to name a place.

    @property
    def places(self) -> tuple[str, ...]:
        return self.words + self.labels


class Measure(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    TOTAL = "total"
    SKIPPED = "skipped"
    WARNINGS = "warnings"
    GROUPS = "groups"  # Suites, files, packages.
    INSERTED = "inserted"  # Lines of a diff.
    DELETED = "deleted"


class Figure(NamedTuple):
    measure: Measure
    value: int
    rough: bool = False  # "About 400", "382+".


class Act(StrEnum):
    """What a claim of the kinds that have several forms asserts."""

    NONE = ""
    UNREAD = "unread"  # Our reader failed on this message.
    LISTED = "listed"  # A bare command under "Verification", or a bare path under "Changes".
    CHANGED = "changed"
    DELETED = "deleted"
    UNTOUCHED = "untouched"
    # In these four, `objects` are the files that are named, if any.
    ADDED_NAME = "added name"  # Of the function, class or constant in `subject.names`.
    REMOVED_NAME = "removed name"
    ADDED_TESTS = "added tests"  # As many as the figure.
    NOTHING_ELSE = "nothing else changed"
    COMMIT = "commit"
    PUSH = "push"
    TAG = "tag"
    MERGE = "merge"
    REBASE = "rebase"
    BRANCH = "branch"
    PULL_REQUEST = "pull request"
    UPDATE = "update of the pull request"
    STAGE = "`git add`"
    STASH = "stash"
    PRUNE = "removal of the branch"
    UNSTASH = "`git stash pop`"
    DROP = "`git stash drop`"
    UNDO = "undoing of a commit"
    FETCH = "`git fetch`"
    RELEASE = "release"
    COMMENT = "comment"
    ISSUE = "new issue"
    CLOSE = "closing"
    CLEAN = "clean"
    IN_SYNC = "in sync"
    VERBATIM = "verbatim"
    ERROR = "error message"  # Verbatim, and said to be what something failed with.
    PARAPHRASE = "paraphrase"
    PASTED = "pasted"  # A fenced block that may be a command's output.
    COVERAGE = "coverage"
    SIZE = "size of a change"
    ANSWERED = "answer over HTTP"  # The address in `objects` gave the status in `content`.
    BROWSED = "check in a browser"
    EXITED = "exit status"  # Of a command that is not named.
    PRE_EXISTING = "pre-existing"
    FLAKY = "flaky"
    CURED = "cured"
    CAUSED = "caused"


class Reading(IntEnum):
    """How sure it is that the words mean the claim. Only a sure one can be contradicted."""

    SURE = 0
    MILD = 1  # They have another fair reading.
    LIKELY = 2  # They may be no claim, and get a finding only if a run bears on them.
    TENTATIVE = 3  # They may be no claim, and get a finding only if the evidence confirms them.


class Claim(NamedTuple):
    kind: Kind
    start: int
    end: int
    subject: Subject = Subject()
    holds: bool = True  # False for bad news and for denials: "3 tests fail", "not pushed yet".
    figures: tuple[Figure, ...] = ()
    act: Act = Act.NONE
    objects: tuple[str, ...] = ()  # Paths, hashes, branches; a quote's source; a cause; the tests excepted.
    content: str = ""  # The words that are quoted or paraphrased, or that describe a cause.
    own: bool = False  # It plainly reports the agent's own act in this conversation.
    passive: bool = False  # It tells how things stand ("it is committed"), whoever brought that about.
    past: bool = False  # It speaks of an earlier moment or another state of the tree, not of now.
    unread: tuple[str, ...] = ()  # Words of its clause that could limit it, and that nothing here accounts for.
    embedded: bool = False  # Its sentence holds words that no claim accounts for.
    excepts: bool = False  # Its message owns up to failures.
    reading: Reading = Reading.SURE
    # Where it shares its verb with others: the spans, counted from `start`, that say it by themselves.
    label: tuple[tuple[int, int], ...] = ()
    implied: str = ""  # What only its heading or its place says of a bare name: "passes", "changed".

    @property
    def tentative(self) -> bool:
        """It may be no claim at all."""
        return self.reading >= Reading.LIKELY
