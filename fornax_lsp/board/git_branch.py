"""Where a worktree's branch began, and which of its files differ from there."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from fornax_lsp.git_process import run_git
from fornax_verifiers.paths import is_source

TRUNKS = ("main", "master", "trunk", "develop")
PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", "--ignore-submodules", "--no-renames", "--no-color")
MOST_PLACED = 200  # With more changed files than this, the rest are pointed at by their first line.
_FIRST_HUNK = re.compile(rb"^@@ -\S+ \+(\d+)", re.MULTILINE)


class Branch(NamedTuple):
    name: str = ""  # Empty on a detached HEAD.
    head: str = ""  # Empty before the first commit.
    base: str = ""  # The commit where it left its trunk. With no trunk to leave, its own head.
    trunk: str = ""  # Such as "origin/main".
    began: float = 0.0  # When the base was committed.
    trunks: tuple[tuple[str, str], ...] = ()  # The candidates and their commits, which decided the base.


class Status(NamedTuple):
    branch: str
    head: str
    dirty: frozenset[str]  # Tracked files that differ from the head.
    untracked: frozenset[str]


def read_status(root: str) -> Status | None:
    """None where git is missing, or knows no repository."""
    words = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules", "-uall", "-z")
    if (listing := run_git(root, "status", *words)) is None:
        return None
    records = split_paths(listing)
    headers = dict(record[2:].partition(" ")[::2] for record in records if record[0] == "#")
    fields = {"1": 8, "u": 10}  # How many stand before the path, for an ordinary and an unmerged file.
    return Status(
        headers.get("branch.head", "").replace("(detached)", ""),
        headers.get("branch.oid", "").replace("(initial)", ""),
        frozenset(record.split(" ", fields[record[0]])[-1] for record in records if record[0] in fields),
        frozenset(record[2:] for record in records if record[0] == "?" and not record.endswith("/")),
    )


def read_branch(root: str, status: Status, earlier: Branch) -> Branch:
    """The base is the latest commit that the head shares with any trunk, here or on a remote."""
    if not status.head:
        return Branch(status.branch)
    patterns = ["refs/remotes/*/HEAD", *(f"refs/{at}/{name}" for at in ("heads", "remotes/*") for name in TRUNKS)]
    rows = _lines(root, "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", *patterns)
    pairs = ((name, commit) for name, _, commit in (row.partition(" ") for row in rows))
    trunks = tuple(pair for pair in pairs if _is_trunk_of(pair[0], status.branch))
    if (status.branch, status.head, trunks) == (earlier.name, earlier.head, earlier.trunks):
        return earlier
    shared = _lines(root, "merge-base", status.head, *(commit for _, commit in trunks)) if trunks else []
    base = shared[0] if shared else status.head
    names = sorted((name for name, _ in trunks), key=lambda name: (name.endswith("/HEAD"), (name, base) not in trunks))
    began = _lines(root, "rev-list", "-1", "--timestamp", base)
    return Branch(
        status.branch, status.head, base, names[0] if shared else "", float(began[0].split()[0]) if began else 0, trunks
    )


def changed_files(root: str, status: Status, branch: Branch) -> dict[str, int]:
    """What differs from the base, uncommitted work included, each with the first line that does."""
    tracked = status.dirty if branch.base == branch.head else differing(root, branch.base)
    lines = dict.fromkeys(sorted({*tracked, *status.untracked}), 1)
    sources = sorted(filter(is_source, tracked), key=os.fsencode)[:MOST_PLACED]
    if sources and branch.base:
        named = (f":(literal){name}" for name in sources)
        patch = run_git(root, "diff", *PLAIN_DIFF, "-U0", f"-O{os.devnull}", branch.base, "--", *named) or b""
        sections = (b"\n" + patch).split(b"\ndiff --git ")[1:]
        for name, section in zip(sources, sections, strict=True) if len(sections) == len(sources) else ():
            lines[name] = max(int(hunk[1]), 1) if (hunk := _FIRST_HUNK.search(section)) else 1
    return lines


def differing(root: str, *commits: str) -> list[str]:
    """The files that differ between two commits, or between one and the disk."""
    # A list of names alone would hold every file that was merely touched.
    rows = split_paths(run_git(root, "diff", *PLAIN_DIFF, "--numstat", "-z", *commits, "--"))
    return [row.split("\t", 2)[2] for row in rows]


def own_files(root: str) -> tuple[str, ...]:
    folders = _lines(root, "rev-parse", "--absolute-git-dir")
    return tuple(os.path.normpath(f"{folder}/{name}") for folder in folders for name in ("HEAD", "index", "logs/HEAD"))


def committed_today(root: str) -> frozenset[str]:
    words = ("--since=24.hours.ago", "--min-parents=1", "-n50", "--format=", "--name-only", "--no-show-signature", "-z")
    return frozenset(split_paths(run_git(root, "log", *PLAIN_DIFF, *words)))


def contents_at(root: str, commit: str, names: list[str]) -> dict[str, bytes | None]:
    """What those files held in that commit, with None for each that it lacks."""
    names = [name for name in names if "\n" not in name]
    asked = b"".join(os.fsencode(f"{commit}:{name}\n") for name in names)
    answer = (run_git(root, "cat-file", "--batch", stdin=asked) or b"") if names else b""
    contents: dict[str, bytes | None] = {}
    start = 0
    for name in names if answer else ():
        end = answer.index(b"\n", start)
        size = answer[start:end].rpartition(b" ")[2]
        contents[name] = answer[end + 1 : end + 1 + int(size)] if size.isdigit() else None
        start = end + 1 + (int(size) + 1 if size.isdigit() else 0)
    return contents


def split_paths(listing: bytes | None) -> list[str]:
    return [path for path in os.fsdecode(listing or b"").split("\0") if path]


def _is_trunk_of(candidate: str, branch: str) -> bool:
    """A trunk is measured against its own copy on a remote, never against another trunk."""
    return candidate.endswith(f"/{branch}") if branch in TRUNKS else True


def _lines(root: str, *words: str) -> list[str]:
    return os.fsdecode(run_git(root, *words) or b"").splitlines()
