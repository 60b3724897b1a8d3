import gc

import pytest

from fornax_lsp.cli.main import main
from tests.board.shop import commit, make_shop
from tests.cli.shell import Done
from tests.platforms import HAS_GIT


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """Every command runs in an empty project, as if its output were piped."""
    folder = tmp_path.resolve() / "shop"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("NO_COLOR", "FORCE_COLOR", "NVIM_APPNAME", "FORNAX_DEBUG", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A real repository with one commit, as the current directory."""
    folder = make_shop(tmp_path.resolve() / "real" / "shop")
    if HAS_GIT:
        commit(folder, "Begin")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def fornax(capsys):
    """Runs a command in this process, which is much quicker than `shell.run_fornax`."""

    def command(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return Done(code, *capsys.readouterr())

    threshold = gc.get_threshold()
    yield command
    gc.set_threshold(*threshold)
