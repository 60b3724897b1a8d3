"""The variables of a run: the project's own tools first, and no cache that could answer for the reverted file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from fornax_lsp.experiments.copy_entries import children
from fornax_lsp.experiments.dependency_links import is_virtual_environment
from fornax_lsp.experiments.tree import Tree, upwards
from fornax_lsp.git_process import REPOSITORY_VARIABLES

# An editor that was started from the desktop often lacks these on its PATH.
USUAL_TOOL_FOLDERS = ("~/.local/bin", "~/.cargo/bin", "~/go/bin", "/usr/local/go/bin", "~/.bun/bin")
USUAL_ENVIRONMENTS = (".venv", "venv", "env", ".env")
# They name a cache of, or a way into, the original.
DROPPED: tuple[str, ...] = (*REPOSITORY_VARIABLES, "PYTHONPYCACHEPREFIX", "OLDPWD")
# They say that some other test run is in progress, such as the one that started Fornax.
DROPPED += ("PYTEST_CURRENT_TEST", "NODE_TEST_CONTEXT")
FIXED = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_NO_SYNC": "1",  # Syncing would install the copy into the user's environment.
    "TURBO_FORCE": "true",
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
}
# Tools insist on writing to these. By the variable that moves each, with where it is by default.
CACHES = {"XDG_CACHE_HOME": "~/.cache", "UV_CACHE_DIR": "~/.cache/uv", "npm_config_cache": "~/.npm"}
OFFLINE = {"UV_OFFLINE": "1", "CARGO_NET_OFFLINE": "true", "npm_config_update_notifier": "false"}


def project_environment(tree: Tree, cwd: str) -> dict[str, str]:
    """The variables as they would be in the tree itself, for a check that runs in the absolute folder `cwd`."""
    environment = {name: value for name, value in os.environ.items() if name not in DROPPED} | FIXED
    # Go would replay a cached result, which would make a repeat worthless.
    environment["GOFLAGS"] = f"{environment.get('GOFLAGS', '')} -count=1".strip()
    folders = list(upwards(cwd, tree.root))
    first = [os.path.join(folder, "node_modules", ".bin") for folder in folders]
    if found := next(filter(None, map(_virtual_environment, folders)), None):
        environment["VIRTUAL_ENV"] = found
        environment.pop("PYTHONHOME", None)
        first.insert(0, os.path.join(found, "bin"))
    last = map(os.path.expanduser, USUAL_TOOL_FOLDERS)
    search = [*filter(os.path.isdir, first), *os.get_exec_path(), *filter(os.path.isdir, last)]
    return environment | {"PATH": os.pathsep.join(dict.fromkeys(search))}


def _virtual_environment(folder: str) -> str | None:
    usual = [os.path.join(folder, name) for name in USUAL_ENVIRONMENTS]
    if found := next(filter(is_virtual_environment, usual), None):
        return found
    # Under another name it is taken only if it is the only one: .venv-docs beside .venv-3.12 is no choice of ours.
    others = [entry.path for entry in children(folder) if is_virtual_environment(entry.path)]
    return others[0] if len(others) == 1 else None


def cargo_target(tree: Tree, cwd: str) -> str | None:
    """Where the outermost Cargo project around `cwd` builds by default, as a path from the root."""
    projects = [folder for folder in upwards(cwd, tree.root) if os.path.isfile(os.path.join(folder, "Cargo.toml"))]
    return os.path.relpath(os.path.join(projects[-1], "target"), tree.root) if projects else None


def tool_prefixes(environment: Mapping[str, str], command: str) -> list[str]:
    """Where the tools that the command may use are installed: the folder above each `bin`."""
    folders = [*os.get_exec_path(environment), *map(os.path.dirname, named_paths(command))]
    return list(dict.fromkeys(map(_prefix, folders)))


def linked_prefixes(prefixes: Iterable[str]) -> set[str]:
    """Where the tools under these prefixes really are, as the interpreter of a virtual environment is elsewhere."""
    tools = [entry.path for prefix in prefixes for entry in children(f"{prefix}/bin") or children(prefix)]
    links = list(filter(os.path.islink, tools))
    targets = [os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link))) for link in links]
    return {_prefix(os.path.dirname(target)) for target in (*targets, *map(os.path.realpath, links))}


def _prefix(folder: str) -> str:
    return os.path.dirname(folder) if os.path.basename(folder) == "bin" else folder


def named_paths(command: str) -> list[str]:
    """The absolute paths in a command, quoted or bare."""
    matches = re.finditer(r"""'(/[^']*)'|"(/[^"]*)"|(?<![\w./])(/[^\s'";:|&<>()]+)""", command)
    return [match[match.lastindex or 0] for match in matches]


def import_paths(prefixes: Iterable[str]) -> list[str]:
    """The folders that editable installs, and other `.pth` files, add to these Python environments."""
    found: list[str] = []
    for prefix in filter(is_virtual_environment, prefixes):
        for file in Path(prefix).glob("lib/python*/site-packages/*.pth"):
            found += filter(os.path.isabs, os.fsdecode(file.read_bytes()).splitlines())
    return found
