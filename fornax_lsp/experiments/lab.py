"""Where the runs of one experiment take place: a staged copy, an isolation, and the record of both arms."""

from __future__ import annotations

import contextlib
import math
import os
import shlex
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from fornax_lsp.board.proofs import ProvenChange
from fornax_lsp.experiments.bubblewrap import Sandbox
from fornax_lsp.experiments.confined_copy import ConfinedCopy
from fornax_lsp.experiments.confinement_rules import SETUP_FAILED
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.copy_entries import File, children
from fornax_lsp.experiments.copy_isolation import Launch, PlainCopy, Site
from fornax_lsp.experiments.copy_layout import survey
from fornax_lsp.experiments.environment import cargo_target, project_environment
from fornax_lsp.experiments.isolation import CONFINERS, Isolation
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_lsp.experiments.processes import run_process
from fornax_lsp.experiments.reversals import Undoing
from fornax_lsp.experiments.runs import Run
from fornax_lsp.experiments.staging import Copy, Files, remove, stage_folder
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.model.findings import Check
from fornax_verifiers.paths import is_source, is_within
from fornax_verifiers.text import plain


@dataclass(frozen=True)
class Setting:
    """What is run, and where."""

    tree: Tree
    command: str  # Empty if nothing is to be run.
    cwd: str
    recorded: Check | None = None  # The agent's own run of it.
    # When that run ended, or None if the transcript shows an edit since. It is known once the plan is made.
    undisturbed_since: Callable[[], float | None] = lambda: None


@dataclass
class Record:
    """What has been seen so far. It outlives the lab, so that an experiment which halts still shows it."""

    undoing: Undoing = field(default_factory=lambda: Undoing(()))
    baseline: list[Run] = field(default_factory=list)
    intervention: list[Run] = field(default_factory=list)
    tree_changed: bool = True  # Since the recorded run. It is looked at only where an answer hangs on it.
    runs: int = 0  # Those of the search and the canaries too.
    changes: list[ProvenChange] = field(default_factory=list)  # Of a proof.


class RunOptions(NamedTuple):
    """How one run differs from the recorded check: it may pick some of the tests, and have a limit of its own."""

    arguments: tuple[str, ...] = ()  # Put after the command.
    variables: tuple[tuple[str, str], ...] = ()  # Flags, put after those that each variable already holds.
    seconds: float = math.inf  # Then `Overrun` is raised.

    def applied(self, launch: Launch, *, background: bool) -> Launch:
        *program, source = launch.argv
        source = " ".join([source, *map(shlex.quote, self.arguments)])
        added = {name: f"{launch.environment.get(name, '')} {flags}".strip() for name, flags in self.variables}
        nice = ["/usr/bin/env", "nice", "-n", "19"] if background else []
        return launch._replace(argv=[*nice, *program, source], environment={**launch.environment, **added})


AS_RECORDED = RunOptions()


class Lab:
    def __init__(self, setting: Setting, site: Site, launcher: Sandbox | PlainCopy, record: Record, control: Control):
        self.setting, self.record, self.control = setting, record, control
        self._site, self._launcher = site, launcher
        kept = {site.cargo_target or "", ".git"} if isinstance(launcher, PlainCopy) else {site.cargo_target or ""}
        self._copy = Copy(site.copy, site.layout.entries, kept, control)

    def run(self, files: Files, step: str, options: RunOptions = AS_RECORDED) -> Run:
        """Runs the check on the tree with these files in place of its own."""
        self.record.runs += 1
        self.control.progress(f"Run {self.record.runs}: {step}")
        self._copy.arrange(files)
        remove(os.path.join(self._site.scratch, "run"))
        os.makedirs(os.path.join(self._site.scratch, "run", "tmp"))
        launch, began = options.applied(self._launcher.launch(), background=self.control.background), time.monotonic()
        with self.control.within(options.seconds):
            code, output = run_process(launch.argv, launch.cwd, launch.environment, self.control)
        output = plain(output).replace(self._site.copy, self.setting.tree.root)
        if code and output.startswith(("bwrap: ", "sandbox-exec: ", SETUP_FAILED)):
            raise Halt(Ending.FAILED, f"The sandbox could not be set up: {output.strip()}")
        run = Run.read(self.setting.command, code, output, time.monotonic() - began)
        return run._replace(confined=isinstance(self._launcher, ConfinedCopy))

    def staged(self, files: Files) -> list[bytes | None]:
        """What the copy holds at these paths once they are in place."""
        self._copy.arrange(files)
        return [Tree(self._site.copy).read(path) for path in files]

    def files(self) -> list[str]:
        """The files that were copied, from the root."""
        return [path for path, entry in self._site.layout.entries.items() if isinstance(entry, File)]

    def token_file(self) -> tuple[str, Path]:
        """A file that is absent at the start of each run: its path for the run, and for us."""
        return f"{self._launcher.scratch}/run/token", Path(self._site.scratch, "run", "token")

    def tree_has_changed(self) -> bool:
        """Whether a source file was written, moved or removed after the recorded run."""
        if (moment := self.setting.undisturbed_since()) is None:
            return True
        entries = self._site.layout.entries
        sources = [entry.source for path, entry in entries.items() if isinstance(entry, File) and is_source(path)]
        tree = self.setting.tree
        if any(tree.may_have_changed(source, moment) for source in sources):
            return True
        # A removal shows only in its folder's time, which a new cache or note beside the sources moves as well.
        folders = [folder for folder in set(map(os.path.dirname, sources)) if tree.may_have_changed(folder, moment)]
        return not all(_last_gained_no_source(tree, folder) for folder in folders)


@contextlib.contextmanager
def open_lab(
    setting: Setting,
    undoings: Sequence[Undoing],
    record: Record,
    control: Control,
    *,
    isolation: Isolation,
    network: bool,
    staging_root: str | None,
    write_outside: bool = False,
) -> Iterator[Lab]:
    tree, cwd = setting.tree, setting.tree.locate(setting.cwd)
    varied = {reversal.path for undoing in undoings for reversal in undoing.reversals}
    with stage_folder(staging_root) as stage:
        control.progress("Copying the tree")
        copy, scratch = os.path.join(stage, "tree", os.path.basename(tree.root)), os.path.join(stage, "scratch")
        os.makedirs(copy)
        os.mkdir(scratch)
        mounts = isolation is Isolation.BUBBLEWRAP
        layout = survey(tree, copy, varied, control, mounts=mounts)
        folder = os.path.normpath(os.path.join(tree.root, cwd))
        environment, target = project_environment(tree, folder), cargo_target(tree, folder)
        _require_outside_build(varied, target)
        site = Site(tree, setting.command, cwd, environment, layout, target, stage, copy, scratch)
        launcher: Sandbox | PlainCopy
        if not (setting.command and isolation.confines):
            launcher = PlainCopy(site)
        elif mounts:
            launcher = Sandbox(site, network=network)
        else:
            launcher = ConfinedCopy(site, CONFINERS[isolation], network=network, write_outside=write_outside)
        yield Lab(setting, site, launcher, record, control)


def _require_outside_build(varied: Collection[str], target: str | None) -> None:
    if target and (inside := [path for path in varied if is_within(path, target)]):
        raise Halt(Ending.UNSUPPORTED, f"{inside[0]} is Cargo's output, which is built anew in the copy.")


def _last_gained_no_source(tree: Tree, folder: str) -> bool:
    """Whether a cache or a note was written there when the folder last changed, or since."""
    changed = os.stat(folder).st_ctime - 0.01
    return any(
        not is_source(entry.name) and tree.may_have_changed(entry.path, changed)
        for entry in children(folder)
        if entry.name != ".git"
    )
