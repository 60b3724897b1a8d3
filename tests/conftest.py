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


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """The product reads agent folders by default, so no test may see the real ones."""
    home = tmp_path_factory.mktemp("home")
    folders = {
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
    for name, folder in (folders | TOOLCHAINS).items():
        monkeypatch.setenv(name, str(folder))
    for name in ("OPENCODE_DB", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return home
