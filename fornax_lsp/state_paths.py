"""Where Fornax keeps its state. The hook imports this, so it stays free of heavy imports."""

from __future__ import annotations

import os


def fornax_home() -> str:
    return os.path.abspath(os.environ.get("FORNAX_HOME") or os.path.expanduser("~/.fornax"))


def config_file() -> str:
    return os.path.join(fornax_home(), "config.toml")


def state_path(*parts: str) -> str:
    """A path under our state folder. Nothing is created."""
    return os.path.join(fornax_home(), "lsp", *parts)


def state_folder(*parts: str) -> str:
    """A folder under our state folder, created so that only the user can enter it. Raises `OSError`."""
    os.makedirs(fornax_home(), mode=0o700, exist_ok=True)
    for depth in range(len(parts) + 1):
        os.makedirs(state_path(*parts[:depth]), mode=0o700, exist_ok=True)
    return state_path(*parts)
