"""A project's own settings: the names of its check commands. They grant nothing."""

import os
import re
import unicodedata
from typing import Any, NamedTuple

from fornax_verifiers.model.report import Purpose
from fornax_verifiers.shell.checks import NamedCheck
from fornax_watchers.decoding import decode_text

FILES = {".fornax.toml": (), "pyproject.toml": ("tool", "fornax")}


class Project(NamedTuple):
    checks: tuple[NamedCheck, ...] = ()
    problems: tuple[str, ...] = ()


def load_project(directory: str) -> Project:
    """The settings nearest to where the agent worked, looking no higher than its repository."""
    if not os.path.isdir(directory):
        # The transcript comes from another machine, as in CI, so the project is where we stand.
        directory = os.curdir
    folder = os.path.abspath(directory)
    while True:
        for name, keys in FILES.items():
            if project := _read(os.path.join(folder, name), keys):
                return project
        if os.path.exists(os.path.join(folder, ".git")) or os.path.dirname(folder) == folder:
            return Project()
        folder = os.path.dirname(folder)


def parse_toml(text: str) -> dict[str, Any]:
    """Its lines may end in any way. Raises `ValueError`."""
    import tomllib  # Most projects have no settings, and start-up time counts.

    lines = re.split(r"\r\n?|\n", text)
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError as error:
        # What was pasted from a web page may look right and hold a curly quote or a no-break space.
        place = re.search(r"line (\d+), column (\d+)", str(error))
        char = lines[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
        if char.isascii():
            raise
        raise ValueError(f"{error}, which holds a {unicodedata.name(char, ascii(char)).lower()}") from error


def _read(path: str, keys: tuple[str, ...]) -> Project | None:
    try:
        with open(path, "rb") as file:
            text = decode_text(file.read(), "strict")
        if keys and ".".join(keys) not in text:
            return None
        table: Any = parse_toml(text)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        return Project(problems=(f"{path} cannot be read, so its checks are not known: {error}",))
    for key in keys:
        table = table.get(key, {}) if isinstance(table, dict) else {}
    return _checks(path, table.get("checks", {}) if isinstance(table, dict) else table)


def _checks(path: str, table: object) -> Project:
    if not isinstance(table, dict):
        return Project(problems=(f'{path}: checks must be a table, such as checks.tests = ["./scripts/test"].',))
    checks: list[NamedCheck] = []
    problems: list[str] = []
    for key, given in table.items():
        commands = given if isinstance(given, list) else [given]
        if key not in tuple(Purpose):
            problems.append(f"{path}: checks.{key} is ignored; the kinds are {', '.join(Purpose)}.")
        elif not all(isinstance(command, str) and command.strip() for command in commands):
            problems.append(f"{path}: checks.{key} is ignored; it must be a command or a list of commands.")
        else:
            checks += [NamedCheck(command, Purpose(key)) for command in commands]
    return Project(tuple(checks), tuple(problems))
