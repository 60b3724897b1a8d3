"""Isolation where there is no bubblewrap: a copy at another path, confined by Landlock or by Seatbelt."""

from __future__ import annotations

import functools
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from fornax_lsp.experiments.confinement_rules import SETUP_FAILED, Rules
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.copy_isolation import Launch, PlainCopy, Site
from fornax_lsp.experiments.environment import CACHES, OFFLINE
from fornax_lsp.experiments.outcomes import Halt
from fornax_lsp.experiments.processes import run_process
from fornax_verifiers.text import one_line
from fornax_watchers.worktrees import checkout_of

Confine = Callable[[list[str], Rules], list[str]]

PROBE_SECONDS = 30
_PROBE = """\
import socket, sys
from contextlib import suppress
stage, tree, port = sys.argv[1:]
with suppress(OSError):
    open(tree + "/written", "w").close()
with suppress(OSError):
    socket.socket().connect(("127.0.0.1", int(port)))
    print("connected")
open(stage + "/written", "w").close()
"""


class ConfinedCopy(PlainCopy):
    """Nothing can be mounted, so dependencies are read-only and caches start empty."""

    def __init__(self, site: Site, confine: Confine, *, network: bool, write_outside: bool) -> None:
        super().__init__(site)
        root = site.tree.root
        borrowed = [os.path.join(root, path) for path in (*site.layout.shared, ".git")]
        borrowed += [checkout.repository] if (checkout := checkout_of(root)) else []
        real = sorted({os.path.realpath(path) for path in borrowed} - {root})
        self._confine, self._rules = confine, Rules(site.stage, root, real, network, write_outside)

    def launch(self) -> Launch:
        argv, cwd, environment = super().launch()
        private = {name: f"{self.scratch}/run/{name}" for name in CACHES} | {"GOCACHE": f"{self.scratch}/go-build"}
        offline = {} if self._rules.network else OFFLINE
        return Launch(self._confine(argv, self._rules), cwd, {**environment, **private, **offline})


@functools.cache
def probe(confine: Confine) -> str:
    """Why this confinement cannot be trusted here, or "". It is tried on a tree and a loopback port of our own."""
    try:
        with tempfile.TemporaryDirectory(prefix="fornax-probe-") as folder:
            return _breach(confine, Path(folder).resolve())
    except (OSError, Halt) as error:
        return f"it could not be tried: {error}"


def _breach(confine: Confine, folder: Path) -> str:
    stage, tree, control = folder / "stage", folder / "tree", Control()
    stage.mkdir()
    tree.mkdir()
    control.allow(PROBE_SECONDS)
    with socket.create_server(("127.0.0.1", 0)) as server:
        argv = [sys.executable, "-I", "-S", "-c", _PROBE, str(stage), str(tree), str(server.getsockname()[1])]
        code, output = run_process(confine(argv, Rules(str(stage), str(tree))), str(stage), os.environ, control)
    if (tree / "written").exists():
        return "it let a write to the tree through"
    if "connected" in output.split("\n"):
        return "it let a connection to a loopback port through"
    if code or not (stage / "written").exists():
        return one_line(output.strip().rpartition("\n")[2].removeprefix(SETUP_FAILED), 200) or f"exit {code}"
    return ""
