"""One look at a whole worktree: which files were written since the last look, and how it differs from its base.

It changes nothing and shares nothing, so it may run on any thread.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from fornax_lsp.board import git_branch
from fornax_lsp.board.fingerprints import ABSENT, CLOCK_TICK, digest_of
from fornax_lsp.board.git_branch import Branch, Status
from fornax_lsp.board.usual_suites import scripted_suites, standard_suites
from fornax_lsp.git_process import run_git
from fornax_verifiers.paths import is_source

NEWEST_AT_FIRST = 300  # A run that is older than so many files is stale without a look at the rest.
MOST_WITHOUT_GIT = 5000  # Nothing tells a project from a home folder there.
LARGEST_RECALLED = 1 << 20


class Scan(NamedTuple):
    root: str
    time: float = 0.0  # When it began; 0 stands for no scan yet.
    branch: Branch = Branch()
    is_git: bool = False
    oldest: float = 0.0  # When the tree's oldest file was written.
    suspects: tuple[str, ...] = ()  # The source files that may have changed since the last scan.
    # By git's account, the digest that a new suspect had before. "" if it is the one that it has now.
    earlier: Mapping[str, str] = {}
    changed: Mapping[str, int] = {}  # The files that differ from the base, from the root, with the first such line.
    committed: frozenset[str] = frozenset()  # With no trunk to compare with: the files of today's commits.
    has_suite: bool = False  # The files at its root name a command that runs its tests.
    git_files: tuple[str, ...] = ()  # One of these is rewritten by a checkout, a commit or a pull.


def scan_tree(last: Scan, known: Collection[str]) -> Scan:
    """`known` holds the files that have a fingerprint."""
    root, began = last.root, time.time()
    status = git_branch.read_status(root) if os.path.lexists(os.path.join(root, ".git")) else None
    if status:
        names = [*git_branch.split_paths(run_git(root, "ls-files", "-z")), *status.untracked]
    else:
        names = list(islice(_walk(root), MOST_WITHOUT_GIT))
    files = dict(_regular_files(root, [*names, ".git", ".git/HEAD"]))
    if last.time:
        written = [name for name, file in files.items() if max(file.st_ctime, file.st_mtime) > last.time - CLOCK_TICK]
    else:
        newest = sorted(files, key=lambda name: -files[name].st_mtime)
        written = list(islice(filter(is_source, newest), NEWEST_AT_FIRST))
    folder = os.path.join(root, "")
    unlisted = (path for path in known if path.startswith(folder) and name_in(root, path) not in files)
    suspects = {path_in(root, name) for name in written if is_source(name)}.union(unlisted)
    oldest = min((file.st_mtime for file in files.values()), default=0.0)
    scan = Scan(root, began, oldest=oldest, has_suite=bool(standard_suites(root) or scripted_suites(root)))
    if status is None:
        return scan._replace(suspects=tuple(suspects))
    branch = git_branch.read_branch(root, status, last.branch)
    earlier = _earlier_digests(last, status, written, files, known)
    is_alone = branch.head and not branch.trunk
    return scan._replace(
        branch=branch,
        is_git=True,
        suspects=tuple(suspects.union(earlier)),
        earlier=earlier,
        changed=git_branch.changed_files(root, status, branch),
        committed=git_branch.committed_today(root) if is_alone else frozenset(),
        git_files=last.git_files or git_branch.own_files(root),
    )


def path_in(root: str, name: str) -> str:
    return os.path.join(root, name.replace("/", os.sep))


def name_in(root: str, path: str) -> str:
    """As git names a file that lies under that root."""
    return path[len(root.rstrip(os.sep)) + 1 :].replace(os.sep, "/")


def _earlier_digests(
    last: Scan, status: Status, written: list[str], files: Mapping[str, os.stat_result], known: Collection[str]
) -> dict[str, str]:
    """A file without a fingerprint was clean at the last scan, so it held what that scan's head holds."""
    root, head = last.root, last.branch.head or status.head
    moved = git_branch.differing(root, head, status.head) if status.head and head != status.head else []
    new = {
        name
        for name in {*status.dirty, *status.untracked, *moved}
        if is_source(name) and path_in(root, name) not in known
    }
    small = [name for name in new if name not in files or files[name].st_size <= LARGEST_RECALLED]
    contents = git_branch.contents_at(root, head, small) if head else {}
    digests = {name: ABSENT if content is None else digest_of(content) for name, content in contents.items()}
    if last.branch.head:
        digests |= {name: "" for name in written if name not in new and is_source(name)}
    return {path: digest for name, digest in digests.items() if (path := path_in(root, name)) not in known}


def _regular_files(root: str, names: list[str]) -> Iterator[tuple[str, os.stat_result]]:
    folder = os.path.join(root, "")
    for name in names:
        with suppress(OSError):
            if stat.S_ISREG((status := os.lstat(folder + name)).st_mode):
                yield name, status


def _walk(root: str) -> Iterator[str]:
    for parent, folders, names in os.walk(root):
        prefix = f"{name_in(root, parent)}/".lstrip("/")
        folders[:] = [
            name
            for name in folders
            if is_source(f"{prefix}{name}/file") and not os.path.lexists(os.path.join(parent, name, ".git"))
        ]
        yield from (prefix + name for name in names)
