"""A whole command line, read: each step unwrapped, with the directory that it runs in."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest

from fornax_verifiers.paths import resolve
from fornax_verifiers.shell.setup import Setup, is_setup
from fornax_verifiers.shell.step import Step
from fornax_verifiers.shell.syntax import parse
from fornax_verifiers.shell.wrappers import unwrap

SHELLS = frozenset({"bash", "sh", "zsh", "dash"})
POWERSHELLS = frozenset({"pwsh", "powershell"})
EVERYDAY = frozenset("cd echo git gh grep rg head tail cat sed ls".split())  # No wrapper, and most of all calls.
STARTS_A_SHELL = SHELLS | POWERSHELLS | {"cmd"}
CMDLETS = {
    "set-location": "cd",
    "sl": "cd",
    "chdir": "cd",
    "cd": "cd",
    "push-location": "cd",
    "pop-location": "popd",
    "write-host": "echo",
    "write-output": "echo",
    "get-content": "cat",
    "get-childitem": "ls",
    "select-string": "grep",
    "select-object": "tail",
    "out-string": "cat",
    "remove-item": "rm",
    "move-item": "mv",
    "copy-item": "cp",
    "set-content": "tee",
    "out-file": "tee",
    "tee-object": "tee",
}
POWERSHELL_SIGNS = re.compile(r"\$env:|\$LASTEXITCODE|-(?<=[a-z]-)(?:Object|Location|Content|Item)\b|\.(?<=\s\.)\\\w")
# In a path from a drive, even a last backslash escapes nothing.
DRIVE_PATH = r"""(?<=")[A-Za-z]:\\[^"\n]*+|\b[A-Za-z]:\\[^\s"';&|]*+"""
SCRATCH = "/tmp/mktemp"  # Stands for any folder that `mktemp` makes.
VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)\})")
HEREDOC_THEN_MORE = re.compile(r"^([^\n<]{0,300}<<-? ?['\"]?\w+['\"]?[^\n;]{0,300});.*$", re.MULTILINE)


@dataclass(slots=True)
class Call:
    """A step, seen through its wrappers."""

    step: Step
    program: str  # The bare name of the one that does the work, or "".
    words: list[str]  # From that name on.
    path: str  # That program as it was written.
    cwd: str
    launch: str  # Where `setup` and the step's source must be run from to do the same again.
    setup: tuple[Setup, ...] = ()  # What has prepared its shell.
    package: str = ""
    elsewhere: str = ""


def read_script(source: str, cwd: str) -> list[Call] | None:
    """None if it cannot be read, in which case it may have done anything. The calls are shared: change none."""
    return _remembered(source, cwd) if len(source) < 1000 else _read_any_shell(source, cwd)


def _read_any_shell(source: str, cwd: str) -> list[Call] | None:
    if cwd[1:3] == ":/" or _is_powershell(source):
        source = _from_powershell(source)
    return _read(source, cwd, 0)


_remembered = lru_cache(maxsize=256)(_read_any_shell)  # Agents run the same few checks again and again.


def _is_powershell(source: str) -> bool:
    return "<<" not in source and bool(POWERSHELL_SIGNS.search(" " + source[:300]))


def _from_powershell(source: str) -> str:
    """Simple PowerShell differs from the Bourne shell in little but spelling."""
    source = re.sub(DRIVE_PATH, lambda path: path[0].replace("\\", "/"), source)
    source = re.sub(r"\\(?=[\w.*])", "/", source).replace("$LASTEXITCODE", "$?")
    source = re.sub(r"\$env:(\w+) ?= ?", r"export \1=", source)
    return re.sub(r"(^|[;\n] ?)& ", r"\1", source)


def _read(source: str, cwd: str, depth: int) -> list[Call] | None:
    steps = parse(source)
    if steps is None and "<<" in source:
        steps = parse(HEREDOC_THEN_MORE.sub(r"\1", source))  # The grammar cannot read `cat <<EOF > f; more`.
    if steps is None:
        return None
    calls: list[Call] = []
    directories: dict[tuple[int, ...], str] = {(): cwd}
    variables: dict[str, str] = {}
    setup: tuple[Setup, ...] = ()
    inner: list[Call] = []
    for step, following in zip_longest(steps, steps[1:]):
        shell = step.shell
        while shell not in directories:
            shell = shell[:-1]
        here = directories[shell]
        if variables:
            step.words = [_expand(word, variables) for word in step.words]
            step.writes = [_expand(word, variables) for word in step.writes]
        if setup and setup[-1].step.shell:  # What a subshell has set up ends with it.
            setup = tuple(each for each in setup if step.shell[: len(each.step.shell)] == each.step.shell)
        call = _call(step, here, setup)
        if call.program in ("cd", "pushd"):
            targets = [word for word in call.words[1:] if word == "-" or word[:1] != "-"]
            if targets[1:] and targets[0].lower() == "/d":  # With this flag, cmd changes the drive too.
                del targets[0]
            targets = [SCRATCH if word.startswith("$(mktemp") else word for word in targets]
            directories[step.shell] = cwd if targets in ([], ["-"]) else resolve(here, targets[0])
        elif call.program == "popd":
            directories[step.shell] = cwd
        elif call.program in ("", "export"):
            plain = [item for item in step.assignments if "$(" not in item and "`" not in item]
            variables.update({item.partition("=")[0]: SCRATCH for item in step.assignments if "(mktemp" in item})
            variables.update(item.partition("=")[::2] for item in plain)
        if following and step.source and is_setup(call.program, call.words):
            setup += (Setup(step, call.program, here, optional=following.joiner != "&&"),)
        if step.joiner == "|":
            for piped in inner[:-1]:
                piped.step.masked = True
        inner = ((call.program in STARTS_A_SHELL or call.elsewhere) and _inner_calls(call, depth)) or [call]
        calls += inner
    return calls


def _expand(word: str, variables: dict[str, str]) -> str:
    return VARIABLE.sub(lambda match: variables.get(match[1] or match[2], match[0]), word) if "$" in word else word


def _call(step: Step, cwd: str, setup: tuple[Setup, ...]) -> Call:
    if step.words and step.words[0] in EVERYDAY:
        return Call(step, step.words[0], step.words[:], step.words[0], cwd, cwd, setup)
    words, path, directory, package, elsewhere = unwrap(step.words)
    if words and (alias := CMDLETS.get(words[0].lower())):
        words = ["head" if "-First" in words else alias, *words[1:]]
    here = resolve(cwd, directory) if directory else cwd
    return Call(step, "".join(words[:1]), words, path, here, cwd, setup, package, elsewhere)


def _inner_calls(call: Call, depth: int) -> list[Call] | None:
    """The calls of `bash -lc '...'`, which take its place."""
    words, outer = call.words, call.step
    if depth > 3 or not words:
        return None
    if words[0] in SHELLS and len(words) > 2 and words[-2].startswith("-") and words[-2].endswith("c"):
        source = words[-1]
    elif words[0] in POWERSHELLS or words[0] == "cmd":
        flag = next((at for at, word in enumerate(words) if word.lower() in ("-command", "-c", "/c")), len(words))
        source = _from_powershell(" ".join(words[flag + 1 :]))
    elif call.elsewhere and len(words) == 1 and " " in call.path:
        source = call.path
    else:
        return None
    inner = _read(source, call.cwd, depth + 1)
    if not inner:
        return None
    inner[0].step.joiner = outer.joiner
    for each in inner:
        each.elsewhere, each.setup = each.elsewhere or call.elsewhere, call.setup + each.setup
        each.step.masked |= outer.masked
        each.step.conditional |= outer.conditional
        each.step.writes += outer.writes
    return inner
