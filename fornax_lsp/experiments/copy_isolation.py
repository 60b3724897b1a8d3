"""What every isolation knows about a staged check, and the plainest of them: a copy at another path."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from typing import NamedTuple

from fornax_lsp.experiments import git
from fornax_lsp.experiments.copy_layout import Layout
from fornax_lsp.experiments.environment import import_paths, tool_prefixes
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.paths import is_within

_CARGO_TARGET_CHOICE = re.compile(r"""(\bCARGO_TARGET_DIR=|--target-dir[= ]+)(?:'[^']*'|"[^"]*"|\\.|[^\s'";&|)])+""")


class Launch(NamedTuple):
    argv: list[str]
    cwd: str
    environment: Mapping[str, str]


class Site(NamedTuple):
    """A check, staged."""

    tree: Tree
    command: str
    cwd: str  # From the root.
    environment: Mapping[str, str]  # As it would be in the tree itself.
    layout: Layout
    cargo_target: str | None  # From the root.
    stage: str
    copy: str
    scratch: str  # Writable, and outside the copy. Its folder `run` is emptied before each run.

    def private_variables(self, root: str, scratch: str) -> dict[str, str]:
        """For a run that sees the copy at `root`, and the scratch folder at `scratch`."""
        variables = {"TMPDIR": f"{scratch}/run/tmp", "PWD": os.path.normpath(os.path.join(root, self.cwd))}
        # They also outrank a shared folder that Cargo's own settings name.
        return variables | dict.fromkeys(("CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"), self._target(root, scratch))

    def command_at(self, root: str, scratch: str) -> str:
        target = shlex.quote(self._target(root, scratch))
        return _CARGO_TARGET_CHOICE.sub(lambda match: match[1] + target, self.tree.moved_in_shell(self.command, root))

    def _target(self, root: str, scratch: str) -> str:
        return os.path.join(root, self.cargo_target) if self.cargo_target else f"{scratch}/cargo-target"


class PlainCopy:
    """Launches the check in the copy, with every path to the tree that we can see leading there too."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self.root, self.scratch = site.copy, site.scratch
        if site.command and os.path.exists(os.path.join(site.tree.root, ".git")):
            git.borrow_repository(site.tree.root, site.copy)

    def launch(self) -> Launch:
        site, root = self._site, self._site.tree.root
        environment = dict(site.environment)
        # An environment in the tree is mirrored. One outside it can only be outranked.
        outside = [prefix for prefix in tool_prefixes(environment, site.command) if not is_within(prefix, root)]
        if editable := [path for path in import_paths(outside) if site.tree.find(path)]:
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, [environment.get("PYTHONPATH"), *editable]))
        environment = {name: site.tree.moved(value, site.copy) for name, value in environment.items()}
        environment |= site.private_variables(site.copy, site.scratch) | {"GIT_CEILING_DIRECTORIES": site.stage}
        return Launch(shell(site.command_at(site.copy, site.scratch)), environment["PWD"], environment)


def shell(command: str) -> list[str]:
    """Agents run their commands in bash."""
    return [shutil.which("bash") or shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", command]
