"""A project and agent folders of their own for a benchmark."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.board.shop import make_shop
from tests.conftest import UNSET, scratch_folders

SOURCE = "".join(f"def function_{number}(argument):\n    return argument + {number}\n" for number in range(150))


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        with mock.patch.dict(os.environ, {name: str(path) for name, path in scratch_folders(home).items()}):
            for name in UNSET:
                os.environ.pop(name, None)
            yield make_shop(home / "shop")
