"""Where `make test-editors` puts the editors and the server, and the environment that they start in."""

import os
import shutil
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
EDITORS = CHECKOUT / ".tools/editors"
SCRIPTS = Path(sys.executable).parent


def path_without_fornax():
    """A PATH with Python, git and the system's tools, on which an editor finds no server by accident."""
    folders = [str(Path(sys.executable).resolve().parent), *os.environ["PATH"].split(os.pathsep)]
    return os.pathsep.join(folder for folder in folders if not shutil.which("fornax-lsp", path=folder))


def announcing_server(folder):
    """Puts the real server in a folder, behind a script that notes each process id. Gives a reader of those ids."""
    folder.mkdir(parents=True, exist_ok=True)
    script, started = folder / "fornax-lsp", folder / "started"
    started.touch()
    script.write_text(f"#!/bin/sh\necho $$ >> '{started}'\nexec '{SCRIPTS}/fornax-lsp' \"$@\"\n")
    script.chmod(0o755)
    return lambda: [int(line) for line in started.read_text().split()]
