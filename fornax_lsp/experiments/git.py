"""What git knows about the user's tree. Nothing here writes to the repository, not even to its index."""

from __future__ import annotations

import os
import subprocess

from fornax_lsp.experiments.outcomes import Ending, Halt

# These would lead git, ours or a test's, to a repository other than the one where it stands.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
NO_DOWNLOADS = {"GIT_NO_LAZY_FETCH": "1", "GIT_LFS_SKIP_SMUDGE": "1"}
PATIENCE_SECONDS = 60


def branch(root: str) -> str:
    """Empty on a detached HEAD, and where there is no repository."""
    return _line(root, "branch", "--show-current")


def has_branch(root: str, name: str) -> bool:
    return _git(root, "show-ref", "--verify", f"refs/heads/{name}") is not None


def commit_at(root: str, time: float) -> str:
    """The last commit of this branch by then, or its first if all came later. Empty if there is none."""
    walk = ("rev-list", "--first-parent", "-1")
    return _line(root, *walk, f"--before=@{max(int(time), 0)} +0000", "HEAD") or _line(
        root, *walk, "--max-parents=0", "HEAD"
    )


def content(root: str, commit: str, path: str) -> bytes | None:
    """The file as a checkout would write it, or None if that commit lacks it."""
    return _git(root, "cat-file", "--filters", f"{commit}:./{path}")


def changed_since(root: str, commit: str) -> list[str]:
    """The files that may differ from that commit, untracked ones included."""
    changed = _paths(root, "diff", "-z", "--name-only", "--no-renames", "--relative", "--ignore-submodules", commit)
    untracked = _paths(root, "ls-files", "-z", "--others", "--exclude-standard")
    return sorted({*changed, *(path for path in untracked if not path.endswith("/"))})


def ignored(root: str) -> set[str]:
    """The topmost ignored files and folders."""
    listing = _paths(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in listing}


def borrow_repository(root: str, copy: str) -> None:
    """Gives the empty folder `copy` a repository of its own, which reads the original's objects and has no remote."""
    if _git(root, "clone", "--shared", "--no-checkout", "--template=", "--origin=origin", ".", copy) is not None:
        _git(copy, "config", "--remove-section", "remote.origin")
        _git(copy, "read-tree", "HEAD")


def _paths(root: str, *words: str) -> list[str]:
    return [os.fsdecode(path) for path in (_git(root, *words) or b"").split(b"\0") if path]


def _line(root: str, *words: str) -> str:
    return os.fsdecode(_git(root, *words) or b"").removesuffix("\n")


def _git(root: str, *words: str) -> bytes | None:
    """None if git is missing or refuses."""
    environment = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    quiet = ("--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "diff.autoRefreshIndex=false")
    try:
        done = subprocess.run(
            ["git", *quiet, *words],
            cwd=root,
            env=environment | NO_DOWNLOADS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
    except OSError:
        return None
    except subprocess.TimeoutExpired:
        raise Halt(Ending.FAILED, f"`git {words[0]}` gave no answer in {PATIENCE_SECONDS} s.") from None
    return done.stdout if done.returncode == 0 else None
