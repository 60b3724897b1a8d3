"""What git knows about the user's tree. Each question ends at once if the experiment is cancelled."""

from __future__ import annotations

import io
import os
import time
from collections.abc import Collection, Sequence

from fornax_lsp.experiments.control import check_current
from fornax_lsp.experiments.outcomes import Ending, Halt, inconclusive
from fornax_lsp.git_process import filter_drivers, run_git

PATIENCE_SECONDS = 60


def branch(root: str) -> str:
    """Empty on a detached HEAD, and where there is no repository."""
    return _line(root, "branch", "--show-current")


def has_branch(root: str, name: str) -> bool:
    return _git(root, "show-ref", "--verify", f"refs/heads/{name}") is not None


def commit_at(root: str, time: float, later_commands: Collection[str] = ()) -> str:
    """The last commit of this branch by then, or its first if all came later. Empty if there is none.

    Git keeps whole seconds, so a commit of about that time is passed over if one of `later_commands` holds its subject.
    """
    walk, second = ("rev-list", "--first-parent"), int(max(time, 0))
    rows = _line(root, *walk, "-20", "--format=%ct %s", f"--before=@{second} +0000", "HEAD").split("\n")
    for header, row in zip(rows[::2], rows[1::2], strict=False):
        made, _, subject = row.partition(" ")
        if int(made) < second - 1 or not any(subject in command for command in later_commands):
            return header.removeprefix("commit ")
    return _line(root, *walk, "-1", "--max-parents=0", "HEAD")


def time_of(root: str, commit: str) -> int:
    return int(_line(root, "rev-list", "-1", "--timestamp", commit).partition(" ")[0] or 0)


def content(root: str, commit: str, path: str) -> bytes | None:
    """The file as a checkout would write it, or None if that commit lacks it. Raises `Halt` if we cannot tell."""
    if path not in (found := contents(root, commit, [path])):
        raise filtered(path)
    return found[path]


def contents(root: str, commit: str, paths: Sequence[str]) -> dict[str, bytes | None]:
    """As `content`, in one go. A file that only its filter could restore is left out, since none may run."""
    if not paths:
        return {}
    listed = [path for path in paths if "\n" not in path and not path.endswith("\r")]
    names = b"".join(os.fsencode(f"{commit}:./{path}\n") for path in listed)
    stream = io.BytesIO(_required(root, "cat-file", "--batch", stdin=names))
    found = {path: _next_blob(stream) for path in listed}
    smudging = {driver for driver, smudges in filter_drivers(root, check_current).items() if smudges}
    setting = _line(root, "config", "--get-regexp", r"^core\.(autocrlf|eol)$").lower()
    all_converted = any(value in setting.split() for value in ("true", "yes", "on", "1", "crlf"))
    for path, attributes in _attributes(root, paths).items():
        if found.get(path, b"") is None:
            continue
        if attributes.pop("filter", "") in smudging:
            found.pop(path, None)
        elif path not in found or all_converted or set(attributes.values()) - {"lf"}:
            # These conversions are git's own code, but it cannot make them in a batch.
            found[path] = _git(root, "cat-file", "--filters", f"{commit}:./{path}")
    return found


def filtered(path: str) -> Halt:
    return inconclusive(
        f"Git can restore {path} only through a filter, such as LFS, and Fornax runs no filter, so it cannot be "
        "reverted."
    )


def changed_since(root: str, commit: str) -> list[str]:
    """The files that may differ from that commit, untracked ones included."""
    options = ("--name-only", "--no-renames", "--relative", "--ignore-submodules", "--no-ext-diff", "--no-textconv")
    changed = _split(_required(root, "diff", "-z", *options, commit, "--"))
    untracked = _split(_required(root, "ls-files", "-z", "--others", "--exclude-standard"))
    return sorted({*changed, *(path for path in untracked if not path.endswith("/"))})


def ignored(root: str) -> set[str]:
    """The topmost ignored files and folders."""
    listing = _git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in _split(listing or b"")}


def borrow_repository(root: str, copy: str) -> None:
    """Gives the empty folder `copy` a repository of its own, which reads the original's objects and has no remote."""
    if _git(root, "clone", "--shared", "--no-checkout", "--template=", "--origin=origin", ".", copy) is not None:
        _git(root, "config", f"--file={copy}/.git/config", "--remove-section", "remote.origin")
        _git(root, f"--git-dir={copy}/.git", "read-tree", "HEAD")


def _next_blob(stream: io.BytesIO) -> bytes | None:
    *_, kind, size = stream.readline().split()
    if not size.isdigit():
        return None
    data = stream.read(int(size) + 1)[:-1]
    return data if kind == b"blob" else None


def _attributes(root: str, paths: Sequence[str]) -> dict[str, dict[str, str]]:
    """Those that make a checkout differ from what git stores."""
    wanted, names = ("filter", "eol", "ident", "working-tree-encoding"), os.fsencode("\0".join(paths) + "\0")
    fields = os.fsdecode(_required(root, "check-attr", "-z", "--stdin", *wanted, stdin=names)).split("\0")
    found: dict[str, dict[str, str]] = {path: {} for path in paths}
    for path, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        if value not in ("unspecified", "unset"):
            found[path][attribute] = value
    return found


def _split(listing: bytes) -> list[str]:
    return [os.fsdecode(path) for path in listing.split(b"\0") if path]


def _line(root: str, *words: str) -> str:
    return os.fsdecode(_git(root, *words) or b"").removesuffix("\n")


def _required(root: str, *words: str, stdin: bytes = b"") -> bytes:
    """For a question whose refusal must not pass for an empty answer."""
    if (output := _git(root, *words, stdin=stdin)) is None:
        raise inconclusive(f"`git {words[0]}` failed in {root}, so what the files held before is unknown.")
    return output


def _git(root: str, *words: str, stdin: bytes = b"") -> bytes | None:
    deadline = time.monotonic() + PATIENCE_SECONDS

    def check() -> None:
        check_current()
        if time.monotonic() > deadline:
            raise Halt(Ending.FAILED, f"`git {words[0]}` gave no answer in {PATIENCE_SECONDS} s.")

    return run_git(root, *words, stdin=stdin, check=check)
