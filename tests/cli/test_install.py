import json
import os
import shlex
from pathlib import Path

import pytest

import fornax_lsp
from fornax_watchers.hook_setup import HOOKED_AGENTS, installed_commands, settings_file
from tests.cli.shell import FALSE_CLAIM, SECRET, fill_the_disk, run_fornax, told_in
from tests.platforms import WINDOWS, make_link, needs_modes

THEIRS = {
    "version": 1,
    "theme": "sépia",
    "env": {"GITHUB_TOKEN": SECRET},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify-send done"}]}]},
}


def given_settings(text, agent="claude-code"):
    path = Path(settings_file(agent))
    path.parent.mkdir(parents=True)
    path.write_bytes(text.encode())
    return path


def commands(agent="claude-code"):
    return installed_commands(json.loads(Path(settings_file(agent)).read_text()))


def everything_under(folder):
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


@pytest.mark.parametrize("agent", HOOKED_AGENTS)
@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), ("\t", "\r\n")])
def test_installing_twice_is_once_and_uninstalling_restores_every_byte(fornax, agent, indent, newline):
    original = (json.dumps(THEIRS, indent=indent, ensure_ascii=False) + "\n").replace("\n", newline)
    path = given_settings(original, agent)

    assert fornax("install", agent).code == 0
    once = path.read_bytes()
    assert "already" in fornax("install", agent).out
    assert path.read_bytes() == once
    assert len(commands(agent)) == 1
    assert b"notify-send done" in once

    assert fornax("uninstall", agent).code == 0
    assert path.read_bytes() == original.encode()


def test_the_installed_command_works_without_a_path_and_the_gate_can_be_turned_off(fornax, project):
    story = told_in(project, *FALSE_CLAIM)
    stop = {"hook_event_name": "Stop", "session_id": story.id, "transcript_path": str(story.path)}

    fornax("install", "claude-code", "--gate")
    [gate] = [command for command in commands() if "--gate" in command]

    reply = run_fornax(command=shlex.split(gate), stdin=json.dumps(stop).encode(), env={"PATH": ""})
    assert reply.json["decision"] == "block"
    fornax("install", "claude-code")
    assert commands() == [gate.removesuffix(" --gate")]


def test_codex_users_are_told_to_trust_the_hook(fornax):
    assert "trust" in fornax("install", "codex").out


@pytest.mark.parametrize("target", ["neovim", *HOOKED_AGENTS])
def test_a_dry_run_changes_nothing(fornax, scratch_home, target):
    assert "Would" in fornax("install", target, "--dry-run").out
    assert everything_under(scratch_home) == {}

    fornax("install", target)
    installed = everything_under(scratch_home)

    assert "Would" in fornax("uninstall", target, "--dry-run").out
    assert everything_under(scratch_home) == installed


def test_a_dry_run_shows_our_keys_and_no_secret(fornax):
    given_settings(json.dumps({"token": SECRET}))

    shown = fornax("install", "claude-code", "--dry-run").out

    assert '"PostToolUseFailure"' in shown
    assert SECRET not in shown


@pytest.mark.parametrize("target", ["neovim", *HOOKED_AGENTS])
def test_uninstalling_what_is_not_there_creates_nothing(fornax, scratch_home, target):
    assert fornax("uninstall", target).code == 0
    assert everything_under(scratch_home) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('\n{"a": 1,\n', "line 2"),
        ('{\n// mine\n"a": 1}', "comments are not JSON"),
        ("[]", "JSON object"),
        ('{"a": 1, "a": 2}', "stands twice"),
        ('{"hooks": []}', '"hooks" is not an object'),
    ],
)
def test_settings_that_cannot_be_written_back_whole_are_left_alone(fornax, text, cause):
    path = given_settings(text)

    done = fornax("install", "claude-code")

    assert done.code == 2
    assert f"{path} was left alone" in done.err
    assert cause in done.err
    assert path.read_text() == text


@needs_modes
def test_a_link_into_dotfiles_stays_a_link_and_the_file_keeps_its_mode(fornax, project):
    path, real = given_settings("\ufeff{}"), project / "dotfile.json"
    path.rename(real)
    real.chmod(0o640)
    make_link(path, real)

    fornax("install", "claude-code")

    assert path.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert commands()


def test_a_full_disk_loses_no_settings(scratch_home):
    given_settings(json.dumps(THEIRS))
    before = everything_under(scratch_home)

    done = run_fornax("install", "claude-code", preexec_fn=fill_the_disk)

    assert done.code == 2
    assert "cannot be written" in done.err
    assert everything_under(scratch_home) == before


def plugin(application="nvim"):
    return Path(os.environ["XDG_DATA_HOME"], application + "-data" * WINDOWS, "site/pack/fornax/start/fornax")


def test_the_neovim_plugin_is_a_native_package_that_can_start_this_installation(fornax):
    fornax("install", "neovim")

    shipped = Path(fornax_lsp.__path__[0], "neovim/plugin/fornax.lua")
    assert (plugin() / "plugin/fornax.lua").read_bytes() == shipped.read_bytes()
    command = json.loads((plugin() / "server.json").read_text())["cmd"]
    assert "usage: fornax serve" in run_fornax("--help", command=command, env={"PATH": ""}).out


def test_an_upgrade_leaves_no_old_file_and_uninstalling_leaves_other_packages(fornax):
    fornax("install", "neovim")
    (plugin() / "plugin/old.lua").touch()
    packages = plugin().parents[2]
    (packages / "theirs").mkdir()

    fornax("install", "neovim")
    assert not (plugin() / "plugin/old.lua").exists()
    assert "up to date" in fornax("install", "neovim").out

    fornax("uninstall", "neovim")
    assert os.listdir(packages) == ["theirs"]


def test_another_neovim_profile_gets_its_own_copy(fornax, monkeypatch):
    monkeypatch.setenv("NVIM_APPNAME", "lazyvim")

    fornax("install", "neovim")

    assert (plugin("lazyvim").exists(), plugin().exists()) == (True, False)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_folder_that_we_did_not_place_is_left_alone(fornax, command):
    plugin().mkdir(parents=True)
    (plugin() / "mine.lua").touch()

    assert fornax(command, "neovim").code == 2
    assert os.listdir(plugin()) == ["mine.lua"]
