"""Runs git in the user's tree without running anything of the project's, and without writing to the repository.

A repository's settings can name programs, often tracked scripts that an agent may have edited: filters, hooks, a file
system monitor, a way to fetch missing objects. All of these are turned off here. A caller that diffs passes
`--no-ext-diff --no-textconv --ignore-submodules` besides, since a submodule has settings of its own.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Callable

from fornax_verifiers.paths import is_within

# These would lead git, ours or a test's, to a repository other than the one where it stands.
REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "diff.autoRefreshIndex=false", "log.showSignature=0")
# They never pass a file through a filter, so the filters need not be looked up first.
_NEVER_FILTER = frozenset("branch check-attr config merge-base rev-list rev-parse show-ref symbolic-ref".split())
_POLL_SECONDS = 0.05
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # Under an editor, Windows would flash a console for each call.


def run_git(root: str, *words: str, stdin: bytes = b"", check: Callable[[], None] = lambda: None) -> bytes | None:
    """Its output, or None if git is missing or refuses. `check` is called while it runs, and may raise to end it."""
    drivers = [] if words[0] in _NEVER_FILTER else list(filter_drivers(root, check))
    if any("=" in driver for driver in drivers):
        return None  # Such a name cannot be written after -c, so its filter could not be turned off.
    off = [f"filter.{driver}.{key}=" for driver in drivers for key in ("clean", "smudge", "process", "required")]
    options = [word for setting in (*_SETTINGS, *off) for word in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    environment.pop("GIT_CONFIG", None)  # It would show `git config` other settings than the rest of git obeys.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "file" if words[0] == "clone" else "none"}
    environment["PATH"] = _path_outside(root)
    try:
        return _output(
            [_program(environment["PATH"]), "--no-optional-locks", *options, *words], root, environment, stdin, check
        )
    except OSError:
        return None


def filter_drivers(root: str, check: Callable[[], None] = lambda: None) -> dict[str, bool]:
    """Each filter that the settings define, and whether it rewrites a file on its way out of git."""
    drivers: dict[str, bool] = {}
    listing = run_git(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", check=check)
    for key in filter(None, os.fsdecode(listing or b"").split("\0")):
        driver, _, setting = key.removeprefix("filter.").rpartition(".")
        drivers[driver] = drivers.get(driver, False) or setting in ("smudge", "process")
    return drivers


def _path_outside(root: str) -> str:
    """PATH may lead into the project, as it does in an activated environment. A tree that is the home folder may."""
    root = os.path.realpath(root)
    is_home = is_within(os.path.realpath(os.path.expanduser("~")), root)
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    trusted = [folder for folder in folders if is_home or not is_within(os.path.realpath(folder), root)]
    return os.pathsep.join(trusted) or os.defpath


def _program(search_path: str) -> str:
    """Windows would look in our own working directory first, which is often the project. Raises `OSError`."""
    if os.name != "nt":
        return "git"
    for folder in filter(os.path.isabs, search_path.split(os.pathsep)):
        if os.path.isfile(program := os.path.join(folder, "git.exe")):
            return program
    raise FileNotFoundError("git.exe")


def _output(
    argv: list[str], root: str, environment: dict[str, str], stdin: bytes, check: Callable[[], None]
) -> bytes | None:
    check()
    # `communicate` cannot go on writing to a pipe after a timeout.
    with tempfile.TemporaryFile() if stdin else open(os.devnull, "r+b") as given:
        given.write(stdin)
        given.seek(0)
        with subprocess.Popen(
            argv,
            cwd=root,
            env=environment,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=_NO_WINDOW,
        ) as process:
            try:
                while True:
                    try:
                        output, _ = process.communicate(timeout=_POLL_SECONDS)
                        return output if process.returncode == 0 else None
                    except subprocess.TimeoutExpired:
                        check()
            finally:
                process.kill()
