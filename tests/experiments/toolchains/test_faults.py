"""Each fault has its own outcome, and leaves no process, no copy and no mark on the tree."""

import errno
import json
import shutil
import signal
import subprocess
import threading
import uuid

import pytest

from fornax_lsp.experiments import copy_layout, processes
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.staging import stage_folder, sweep
from tests.experiments.projects import (
    EVERYTHING,
    FORNAX,
    PYTHON,
    SHOP,
    UNITTEST,
    answer,
    eventually,
    experiment,
    grant,
    is_running,
    put,
    snapshot,
    spec,
)


@pytest.fixture
def marker():
    return f"fornax-test-{uuid.uuid4().hex}"


@pytest.fixture
def hanging(root, marker, needs):
    """A command that never ends, and whose daemon leaves the process group."""
    needs("ps")
    put(root, SHOP | {"hang.py": "import os, time\nif not os.fork():\n    os.setsid()\ntime.sleep(600)\n"})
    return f"{PYTHON} hang.py {marker}; true"


def test_a_timeout_is_inconclusive(root, isolation, hanging, marker):
    result = experiment(root, hanging, seconds=0.7)

    assert answer(result) == "inconclusive"
    assert "timeout of 0.7 s" in result.outcome.text
    assert not is_running(marker)


def test_a_cancel_is_inconclusive(root, isolation, hanging, marker):
    control = Control()
    threading.Thread(target=lambda: eventually(lambda: is_running(marker)) and control.cancelled.set()).start()

    result = experiment(root, hanging, control=control)

    assert (answer(result), result.outcome.text) == ("inconclusive", "The experiment was cancelled.")
    assert not is_running(marker)


def test_a_daemon_does_not_outlive_a_run_that_ends_by_itself(root, isolation, hanging, marker):
    assert answer(experiment(root, f"({hanging}) & {UNITTEST}")) == "supports"
    assert not is_running(marker)


@pytest.mark.parametrize(("stop", "leftovers"), [(signal.SIGKILL, True), (signal.SIGTERM, False)])
def test_when_fornax_is_killed_its_processes_go_and_its_copy_is_swept(
    root, tmp_path, isolation, hanging, marker, stop, leftovers
):
    grant(*EVERYTHING)
    put(tmp_path, {"spec.json": json.dumps(spec(hanging)), "stages/someone-elses": ""})
    before, stages = snapshot(root), tmp_path / "stages"
    words = ["experiment", "run", "--spec", tmp_path / "spec.json", "--source", root, "--staging-root", stages]
    with subprocess.Popen([FORNAX, *words], stdout=subprocess.DEVNULL) as fornax:
        eventually(lambda: is_running(marker))
        fornax.send_signal(stop)

    eventually(lambda: not is_running(marker))
    assert snapshot(root) == before
    assert any(stages.glob("fornax-*")) == leftovers
    with stage_folder(str(stages)):
        pass
    assert [path.name for path in stages.iterdir()] == ["someone-elses"]


def test_a_sweep_spares_a_copy_that_is_in_use(tmp_path):
    with stage_folder(str(tmp_path)) as stage:
        sweep(str(tmp_path))

        assert (tmp_path / stage).is_dir()


def test_a_copy_that_a_run_made_read_only_is_still_removed(root):
    assert answer(experiment(put(root, SHOP), f"mkdir -p a/b && chmod 0 a/b a && {UNITTEST}")) == "supports"


def test_a_disk_that_fills_while_copying(root, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", no_space)

    result = experiment(put(root, SHOP))

    assert answer(result) == "failed"
    assert result.outcome.text.startswith("The disk is full")


def test_a_disk_that_fills_during_a_run_is_no_failing_test(root, bubblewrap):
    result = experiment(put(root, SHOP), "echo data > /dev/full")

    assert answer(result) == "failed"
    assert result.outcome.text.startswith("The disk is full")


def test_a_tree_too_large_to_copy_is_refused(root, monkeypatch):
    monkeypatch.setattr(copy_layout, "LARGEST_COPY", 10)

    assert answer(experiment(put(root, SHOP))) == "unsupported"


@pytest.mark.parametrize("command", ["absent-runner -q", f"{PYTHON} -m absent_runner", "absent-runner 2>&1 | tail"])
def test_a_missing_tool_is_named(root, command):
    result = experiment(put(root, SHOP), command)

    assert answer(result) == "failed"
    assert "is missing" in result.outcome.text
    assert "absent" in result.outcome.text


@pytest.mark.parametrize("path", ["../secret", "/etc/secret", "out/secret", "a/../../secret", ".git/config"])
def test_a_path_that_leaves_the_tree_is_blocked(root, tmp_path, path):
    put(tmp_path, {"secret": "mine"})
    (put(root, SHOP) / "out").symlink_to(tmp_path)

    result = experiment(root, path=path)

    assert answer(result) == "blocked"
    assert f"{path} leaves the tree" in result.outcome.text
    assert (tmp_path / "secret").read_text() == "mine"


def test_a_directory_that_leaves_the_tree_is_blocked(root):
    assert answer(experiment(put(root, SHOP), observe={"command": UNITTEST, "cwd": ".."})) == "blocked"


@pytest.mark.parametrize("command", ["docker compose exec app pytest", "ssh build.invalid pytest"])
def test_a_check_that_runs_elsewhere_is_unsupported_before_any_grant_is_looked_at(root, command):
    assert answer(experiment(put(root, SHOP), command, effects=[])) == "unsupported"


def test_output_is_bounded_and_its_end_is_still_read(root):
    result = experiment(put(root, SHOP), f"yes {'x' * 200} | head -c 20000000; echo; {UNITTEST}")

    assert answer(result) == "supports"
    assert len(result.record.baseline[0].output) < processes.KEPT_HEAD + processes.KEPT_TAIL + 100
