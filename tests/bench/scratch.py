"""A project and agent folders of their own for a benchmark."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.board.shop import make_shop

FOLDERS = {
    "HOME": "",
    "CLAUDE_CONFIG_DIR": "claude",
    "CODEX_HOME": "codex",
    "COPILOT_HOME": "copilot",
    "XDG_CONFIG_HOME": "config",
    "XDG_DATA_HOME": "data",
    "FORNAX_HOME": "f",
}
SOURCE = "".join(f"def function_{number}(argument):\n    return argument + {number}\n" for number in range(150))


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        with mock.patch.dict(os.environ, {name: str(home / part) for name, part in FOLDERS.items()}):
            yield make_shop(home / "shop")
