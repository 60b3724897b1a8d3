"""Copies of this checkout, for installers to work on."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
# Taken before the tests replace the home folder, where pip may keep the address of its index.
INSTALLER_ENVIRONMENT = dict(os.environ)


def succeed(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, env=INSTALLER_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def clone(folder):
    """A repository of the files as they are now, so that what is not committed yet is tested too."""
    source = folder / "source"
    listing = succeed("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    for name in listing.split("\0"):
        if (CHECKOUT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, source / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy"]):
        succeed(*git, *words, cwd=source)
    return source
