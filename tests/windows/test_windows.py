"""What only Windows can show."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from fornax_lsp import git_process
from fornax_lsp.cli import own_executable
from fornax_lsp.cli.main import main
from fornax_lsp.server.documents import Documents, name_of
from fornax_lsp.server.generated_documents import Shelf
from fornax_watchers.discovery import find_transcripts
from fornax_watchers.folders import as_listed
from fornax_watchers.hook_setup import installed_commands, settings_file
from tests.board.conftest import Desk
from tests.board.shop import FALSE_CLAIM, TRUE_CLAIM, make_shop
from tests.cli.shell import FORNAX, PATIENCE, run_fornax, told_in
from tests.platforms import WINDOWS
from tests.transcripts import Story, edit, user

pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows: see `make test-windows`")

LAUNCHER = Path(sysconfig.get_path("scripts"), "fornax.exe")


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path.resolve() / "My Shop")


def install_from(folder, monkeypatch):
    folder.mkdir()
    shutil.copy(LAUNCHER, folder)
    monkeypatch.setattr(sys, "argv", [str(folder / "fornax")])
    return main(["install", "claude-code", "--gate"])


def installed():
    return installed_commands(json.loads(Path(settings_file("claude-code")).read_bytes()))


def stop_payload(story):
    return json.dumps({"hook_event_name": "Stop", "session_id": story.id, "transcript_path": str(story.path)}).encode()


@pytest.mark.parametrize("folder", ["tools", "Jo's tools"])
@pytest.mark.parametrize("shell", ["cmd", "powershell", "bash"])
def test_each_shell_can_start_the_installed_hook(tmp_path, monkeypatch, shop, folder, shell):
    if shell != "cmd" and not shutil.which("git"):
        pytest.skip("Wine has neither a working PowerShell nor Git Bash")
    monkeypatch.setenv("PATH", f"{tmp_path / folder};{os.environ['PATH']}")  # For a disk without short names.
    assert install_from(tmp_path / folder, monkeypatch) == 0
    [gate] = [command for command in installed() if "--gate" in command]
    git_bash = Path(os.environ["PROGRAMFILES"], "Git/bin/bash.exe")
    start = {"cmd": gate, "powershell": ["powershell", "-NoProfile", "-Command", gate], "bash": [git_bash, "-c", gate]}

    done = subprocess.run(
        start[shell],
        shell=shell == "cmd",
        input=stop_payload(told_in(shop, *FALSE_CLAIM)),
        capture_output=True,
        timeout=PATIENCE,
    )

    assert not set(gate) & set("\"'\\")
    assert json.loads(done.stdout)["decision"] == "block"


@pytest.mark.parametrize("on_path", [True, False])
def test_a_path_that_needs_quotes_gives_way_to_path_or_is_refused(tmp_path, monkeypatch, capsys, on_path):
    monkeypatch.setattr(own_executable, "_short_name", lambda path: path)
    monkeypatch.setenv("PATH", str(tmp_path / "my tools") if on_path else "")

    code = install_from(tmp_path / "my tools", monkeypatch)

    if on_path:
        assert installed() == ["fornax hook", "fornax hook --gate"]
    else:
        assert (code, os.path.exists(settings_file("claude-code"))) == (2, False)
        assert "Put its folder on PATH" in capsys.readouterr().err


def test_the_quoted_command_of_the_first_release_is_reported_and_replaced(capsys):
    path = Path(settings_file("claude-code"))
    path.parent.mkdir()
    path.write_text(
        json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"'{LAUNCHER}' hook"}]}]}})
    )

    main(["doctor"])
    main(["install", "claude-code"])

    assert "cannot be started" in capsys.readouterr().out
    assert installed() == [f"{LAUNCHER.as_posix()} hook"]


def test_the_hook_ends_though_its_stdin_stays_open(shop):
    with subprocess.Popen([*FORNAX, "hook", "--gate"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hook:
        hook.stdin.write(stop_payload(told_in(shop, *FALSE_CLAIM)))
        hook.stdin.flush()

        assert hook.wait(PATIENCE) == 0
        assert json.loads(hook.stdout.read())["decision"] == "block"


def test_git_is_taken_from_path_and_never_from_the_project(shop, tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    for folder in (shop, tmp_path / "tools"):
        (folder / "git.exe").touch()
    monkeypatch.chdir(shop)
    monkeypatch.setenv("PATH", f".;{shop};{tmp_path / 'tools'}")
    monkeypatch.setattr(git_process, "_output", lambda argv, *_: os.fsencode(argv[0]))

    assert git_process.run_git(str(shop), "rev-parse") == os.fsencode(tmp_path / "tools/git.exe")


def test_a_view_that_is_held_open_is_still_kept_up_to_date():
    notices = []
    shelf = Shelf(notices.append, ())
    shelf.open()
    name = shelf.page_name("review")
    shelf.put(name, "A long first text")

    with open(name, "rb"):
        assert shelf.put(name, "The second")

    assert (Path(name).read_text(), shelf.page_name("review"), notices) == ("The second", name, [])
    shelf.close()


def test_a_conversation_in_lower_case_belongs_to_its_workspace_and_a_save_outdates_it(shop):
    desk = Desk(shop)
    desk.story = Story(desk.story.path, cwd=str(shop).lower())
    desk.add(*TRUE_CLAIM)
    desk.open("cart.py")
    fresh = desk.freshness()

    desk.save("cart.py", "RATE = 0\n")

    assert [found.worktree for found in find_transcripts([str(shop)])] == [str(shop)]
    assert (fresh, desk.freshness()) == (["current"], ["stale"])
    desk.board.store.close()


def test_a_later_edit_in_another_case_outdates_a_claim(shop):
    told_in(
        shop, *TRUE_CLAIM, user("More"), edit(str(shop / "cart.py").upper(), "RATE = 0.9", "RATE = 0"), user("Stop")
    )

    assert "STALE" in run_fornax("detail", cwd=shop).out


def test_a_path_is_spelled_as_the_disk_lists_it(shop):
    """macOS needs this, and a disk that ignores case can show it."""
    assert as_listed(str(shop.parent / "my shop/CART.PY")) == str(shop / "cart.py")
    assert as_listed(str(shop.parent / "my shop/New/A.py")) == str(shop / "New/A.py")


@pytest.mark.parametrize("drive", ["c%3A", "C:"])
def test_a_file_is_addressed_as_the_editor_spells_drives(shop, drive):
    documents = Documents()
    documents.root_uri = f"file:///{drive}/elsewhere"
    letter = shop.drive[0].upper() if drive[0].isupper() else shop.drive[0].lower()
    uri = f"file:///{letter}{drive[1:]}{(shop / 'cart.py').as_uri()[10:]}"

    assert (name_of(uri), documents.uri(name_of(uri))) == (str(shop / "cart.py"), uri)


def test_the_demo_runs_and_says_what_it_leaves_out(tmp_path):
    done = run_fornax("demo", "--dir", tmp_path / "my demo")

    assert (done.code, done.err) == (0, "")
    assert "✕ CONTRADICTED  “All tests pass" in done.out
    assert "run Fornax in WSL" in done.out
    assert "✕ Not ready: 1 failing check, 1 contradicted claim" in done.out
