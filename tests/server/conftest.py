import pytest

from tests.board.shop import make_shop
from tests.server.editor import Editor
from tests.transcripts import Story


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path.resolve() / "my shop")


@pytest.fixture
def story(shop):
    return Story.for_project(shop)


@pytest.fixture
async def start(capfd, monkeypatch):
    """Starts editors. A test fails if its server logged an error."""
    editors = []
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")  # Under which pygls garbles whatever two threads send.

    async def start_editor(*folders, **how):
        editors.append(Editor())
        await editors[-1].start(*folders, **how)
        return editors[-1]

    yield start_editor
    for editor in editors:
        await editor.stop()
    assert "fornax ERROR" not in capfd.readouterr().err
