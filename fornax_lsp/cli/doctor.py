"""`fornax doctor`: what Fornax can see in this project, and what to do about each gap."""

from __future__ import annotations

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fornax_lsp.cli.commands import version
from fornax_lsp.cli.doctor_agents import examine_agent
from fornax_lsp.cli.doctor_notes import Note, absent, fine, gap, print_section
from fornax_lsp.cli.doctor_sandbox import examine_sandbox
from fornax_lsp.cli.neovim_plugin import is_current, plugin_folder
from fornax_lsp.cli.selection import project_root, project_transcripts
from fornax_lsp.cli.terminal import counted, paint, shown_path
from fornax_lsp.config import SideEffect, load_config
from fornax_lsp.experiments.grants import needed
from fornax_lsp.experiments.isolation import Isolation
from fornax_lsp.project_settings import load_project
from fornax_lsp.state_paths import config_file, state_path
from fornax_lsp.store import FILE_NAME, Store
from fornax_watchers.agents import AGENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "marks:\n  ✓ in order  · for your information  ! needs you"


def run(args: argparse.Namespace) -> int:
    print(paint(f"Fornax {version()}", "bold"), paint(f"· project {shown_path(project_root())}", "dim"))
    transcripts = project_transcripts()
    gaps = 0
    for name, agent in AGENTS.items():
        gaps += print_section(agent.title, examine_agent(name, [found for found in transcripts if found.agent == name]))
    gaps += print_section("Experiments and their sandbox", _experiments())
    gaps += print_section("Settings and state", [*_settings(), *_state()])
    gaps += print_section("Editors", [_neovim()])
    print()
    if not transcripts:
        print("No agent has worked in this project yet. Start one here, or try `fornax demo`.")
    print(f"{counted(gaps, 'gap')} to look at, marked with !." if gaps else "Nothing needs mending.")
    return 0


def _experiments() -> Iterator[Note]:
    yield from examine_sandbox()
    needs = needed(runs=True, isolation=Isolation.available())
    config = load_config()
    if needs <= config.experiment.allowed_side_effects:
        yield fine("config.toml lets experiments run.")
    else:
        wanted = ", ".join(f'"{effect}"' for effect in SideEffect if effect in needs)
        yield absent(
            "The editor asks before it runs a check, and the command line is blocked.",
            f"To allow both, set allowed_side_effects = [{wanted}] under [experiment] in {shown_path(config_file())}.",
        )
    yield (fine if config.verify.rerun_on_save else absent)(
        f"Re-run on save is {'on' if config.verify.rerun_on_save else 'off'}."
    )


def _settings() -> Iterator[Note]:
    config, project = load_config(), load_project(os.curdir)
    for problem in (*config.problems, *project.problems):
        yield gap(problem)
    if not os.path.exists(config_file()):
        yield absent(f"There is no {shown_path(config_file())}, so the defaults apply.")
    elif not config.problems:
        yield fine(f"{shown_path(config_file())} is valid.")
    if project.checks:
        yield fine(f"This project names its checks: {', '.join(f'`{command}`' for command, _ in project.checks)}.")


def _state() -> Iterator[Note]:
    folder = Path(state_path())
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as probe:
            probe.write(b"probe")
    except OSError as error:
        yield gap(
            f"Nothing can be saved in {shown_path(folder)}: {error.strerror}.",
            "Verdicts still work, but hooks record nothing, the gate stays open and dismissals are forgotten. "
            "Mend that, or point FORNAX_HOME elsewhere.",
        )
        return
    notices: list[str] = []
    if os.path.exists(state_path(FILE_NAME)):
        store = Store(on_notice=notices.append)
        store.dismissals()
        store.close()
    yield from map(gap, notices) if notices else [fine(f"State is kept in {shown_path(folder)}.")]


def _neovim() -> Note:
    if is_current():
        return fine("The Neovim plugin is installed.")
    if plugin_folder().exists():
        return gap("The Neovim plugin is from another installation or version.", "Run `fornax install neovim`.")
    return absent("The Neovim plugin is not installed.", "Run `fornax install neovim`." if shutil.which("nvim") else "")
