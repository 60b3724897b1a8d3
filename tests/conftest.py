import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Toolchain managers find their toolchains through the home folder, which the tests replace.
TOOLCHAINS = {
    name: os.environ.get(name, os.path.expanduser(folder))
    for name, folder in {"RUSTUP_HOME": "~/.rustup", "PYENV_ROOT": "~/.pyenv"}.items()
}
UNSET = ("OPENCODE_DB", "GEMINI_CLI_HOME")  # These would lead to real agent folders too.


def scratch_folders(home):
    return {
        "HOME": home,
        "USERPROFILE": home,
        "CLAUDE_CONFIG_DIR": home / ".claude",
        "CODEX_HOME": home / ".codex",
        "COPILOT_HOME": home / ".copilot",
        "APPDATA": home / "AppData/Roaming",
        "XDG_DATA_HOME": home / ".local/share",
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_STATE_HOME": home / ".local/state",
        "XDG_CACHE_HOME": home / ".cache",
        "FORNAX_HOME": home / ".fornax",
    }


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """The product reads agent folders by default, so no test may see the real ones."""
    home = tmp_path_factory.mktemp("home")
    for name, folder in (scratch_folders(home) | TOOLCHAINS).items():
        monkeypatch.setenv(name, str(folder))
    for name in UNSET:
        monkeypatch.delenv(name, raising=False)
    return home
