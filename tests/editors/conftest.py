import pytest

from tests.editors.shop import Shop
from tests.editors.tools import path_without_fornax


@pytest.fixture(autouse=True)
def no_server_on_path(monkeypatch):
    monkeypatch.setenv("PATH", path_without_fornax())
    for name in ("UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "XDG_BIN_HOME", "NVIM_APPNAME", "VIMRUNTIME", "VIMINIT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def shop(tmp_path, scratch_home):
    return Shop(tmp_path / "shop")
