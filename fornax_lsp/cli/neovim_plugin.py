"""Places the Neovim plugin as a native package, and takes it away."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
from pathlib import Path

import fornax_lsp
from fornax_lsp.cli.own_executable import fornax_command
from fornax_lsp.cli.terminal import Refusal, say, shown_path, succeed

_SERVER_FILE = "server.json"  # Tells the plugin how to start us, and marks the folder as ours.


def install_plugin(*, dry_run: bool) -> None:
    folder = plugin_folder()
    if is_current():
        succeed(f"The Neovim plugin in {shown_path(folder)} is up to date.")
        return
    _refuse_if_foreign(folder)
    if dry_run:
        say(f"Would place the Neovim plugin in {shown_path(folder)}. Nothing was changed.")
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Neovim loads all that lies in `start`, so the new copy is put together beside it.
    with tempfile.TemporaryDirectory(dir=folder.parent.parent) as workshop:
        fresh = Path(workshop, "new")
        for name, content in _wanted().items():
            (fresh / name).parent.mkdir(parents=True, exist_ok=True)
            (fresh / name).write_bytes(content)
        if folder.exists():
            folder.rename(Path(workshop, "old"))
        fresh.rename(folder)
    succeed(f"Placed the Neovim plugin in {shown_path(folder)}.")
    say("Restart Neovim (0.11 or later), then try :Fornax and :checkhealth fornax.", indent=2)
    say("lazy.nvim ignores native packages. If you use it, add this to your spec:", "dim", indent=2)
    print(f"    {{ dir = {json.dumps(shown_path(folder), ensure_ascii=False)}, lazy = false }}")


def uninstall_plugin(*, dry_run: bool) -> None:
    folder = plugin_folder()
    _refuse_if_foreign(folder)
    if not folder.exists():
        succeed("The Neovim plugin is not installed, so there is nothing to remove.")
    elif dry_run:
        say(f"Would remove {shown_path(folder)}. Nothing was changed.")
    else:
        shutil.rmtree(folder)
        for parent in folder.parents[:2]:
            if not any(parent.iterdir()):
                parent.rmdir()
        succeed(f"Removed the Neovim plugin from {shown_path(folder)}.")


def plugin_folder() -> Path:
    windows = os.name == "nt"
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/AppData/Local" if windows else "~/.local/share")
    application = (os.environ.get("NVIM_APPNAME") or "nvim") + ("-data" if windows else "")
    return Path(data, application, "site/pack/fornax/start/fornax").absolute()


def is_current() -> bool:
    return _files(plugin_folder()) == _wanted()


def _wanted() -> dict[Path, bytes]:
    server = json.dumps({"cmd": [*fornax_command(), "serve"]}) + "\n"
    return _files(Path(fornax_lsp.__path__[0], "neovim")) | {Path(_SERVER_FILE): server.encode()}


def _files(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _refuse_if_foreign(folder: Path) -> None:
    if folder.is_symlink() or (folder.exists() and not (folder / _SERVER_FILE).exists()):
        raise Refusal(f"{folder} was not put there by `fornax install`, so it is left alone. Move it away first.")
