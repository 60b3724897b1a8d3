import pytest

pytest.register_assert_rewrite("tests.verifiers.stories")


@pytest.fixture(autouse=True)
def away_from_this_project(scratch_home, monkeypatch):
    """A story's directory does not exist, so its settings would be looked for in the current one."""
    monkeypatch.chdir(scratch_home)
