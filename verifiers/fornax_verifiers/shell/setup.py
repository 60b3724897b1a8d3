"""The steps of a command line that prepare its shell, and so must come along when a check in it is run again."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from fornax_verifiers.paths import resolve
from fornax_verifiers.shell.step import Step

SOURCING = frozenset({"source", "."})
SETTERS = SOURCING | {"", "export", "unset", "ulimit", "umask"}
# Shell functions that switch the tools on PATH.
SWITCHES = frozenset(
    ("nvm use", "fnm use", "rvm use", "sdk use", "pyenv shell", "rbenv shell", "module load", "pyenv activate")
) | {f"{manager} activate" for manager in ("conda", "mamba", "micromamba")}
SUBSTITUTION = re.compile(r"\$\(|`")
MINDS_ITS_FOLDER = re.compile(r"\$\(|`|\$\{?PWD\b")


class Setup(NamedTuple):
    step: Step
    program: str
    cwd: str
    optional: bool = False  # The line goes on if it fails.


def is_setup(program: str, words: Sequence[str]) -> bool:
    if program == "set":  # Only exporting bears on a check. Tracing and early exits belong to the line.
        return any(word == "allexport" or re.fullmatch(r"[-+][a-z]*a[a-z]*", word) for word in words[1:])
    if program == "eval":  # As of `direnv export`. Any other text may be any act.
        return len(words) == 2 and bool(SUBSTITUTION.match(words[1]))
    return program in SETTERS or " ".join(words[:2]) in SWITCHES


def with_setup(step: Step, setups: Sequence[Setup], launch: str) -> str:
    """Shell source that does the step again from `launch`."""
    source, next_in = step.source, launch
    for setup in reversed(setups):
        if _is_idle(setup, source):
            continue
        text, joiner = setup.step.source, "; " if setup.optional else " && "
        if (script := setup.step.words[-1:]) and _is_activation(setup, script[0]):
            # Grants are kept by a command's text, so this spelling stays.
            text, joiner = ". '" + resolve(setup.cwd, script[0]).replace("'", "'\\''") + "'", " && "
        elif setup.program in ("", "export") and not MINDS_ITS_FOLDER.search(text):
            joiner = " && "
        elif setup.cwd != next_in:
            source, next_in = f"cd {shlex.quote(next_in)} && {source}", setup.cwd
        source = text + joiner + source
    return source if next_in == launch else f"cd {shlex.quote(next_in)} && {source}"


def _is_activation(setup: Setup, script: str) -> bool:
    return setup.program in SOURCING and script.endswith("/activate") and script[0] != "$"


def _is_idle(setup: Setup, rest: str) -> bool:
    """`OUT=$(git push)` is an act, unless what follows uses its result."""
    if setup.program or not SUBSTITUTION.search(setup.step.source):
        return False
    names = (re.escape(item.partition("=")[0]) for item in setup.step.assignments)
    return not any(name.endswith("PATH") or re.search(rf"(?:\$\{{?|export (?:\w+ )*){name}\b", rest) for name in names)
