import os
import shutil
from pathlib import Path

import pytest

from fornax_lsp.experiments import comparison
from fornax_lsp.experiments.bubblewrap import bubblewrap_problem
from fornax_lsp.experiments.isolation import OPT_OUT, Isolation


@pytest.fixture(autouse=True)
def fewest_repeats(monkeypatch):
    """These suites are so quick that each arm would run six times."""
    monkeypatch.setattr(comparison, "SPARE_SECONDS", 0)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def needs():
    def require(*tools):
        for tool in tools:
            if problem := bubblewrap_problem() if tool == "bwrap" else not shutil.which(tool) and f"{tool} is missing":
                (pytest.fail if os.environ.get("FORNAX_REQUIRE_TOOLS") else pytest.skip)(problem)

    return require


@pytest.fixture
def bubblewrap(needs):
    needs("bwrap")


@pytest.fixture(scope="session")
def path_without_bubblewrap(tmp_path_factory):
    stand_ins = {}
    for folder in os.get_exec_path():
        if Path(folder, "bwrap").exists():
            stand_ins[folder] = tmp_path_factory.mktemp("tools")
            for tool in Path(folder).iterdir():
                if tool.name != "bwrap":
                    (stand_ins[folder] / tool.name).symlink_to(tool)
    return os.pathsep.join(str(stand_ins.get(folder, folder)) for folder in os.get_exec_path())


@pytest.fixture
def no_bubblewrap(monkeypatch, path_without_bubblewrap):
    monkeypatch.setenv("PATH", path_without_bubblewrap)


@pytest.fixture
def landlock(no_bubblewrap):
    if problem := Isolation.LANDLOCK.problem():
        (pytest.fail if os.environ.get("FORNAX_REQUIRE_TOOLS") else pytest.skip)(problem)


@pytest.fixture
def no_sandbox(monkeypatch):
    monkeypatch.setenv(OPT_OUT, "1")


@pytest.fixture(params=["bubblewrap", "landlock"])
def sandbox(request):
    request.getfixturevalue(request.param)
    return request.param


@pytest.fixture(params=["bubblewrap", "landlock", "copy"])
def isolation(request):
    request.getfixturevalue("no_sandbox" if request.param == "copy" else request.param)
    return request.param
