import signal
import subprocess

import pytest

from tests.cli.shell import FALSE_CLAIM, FORNAX, PATIENCE, TRUE_CLAIM, read_until, told_in
from tests.platforms import WINDOWS


@pytest.fixture
def watch():
    started = []

    def start():
        # A test runner that was started in the background ignores Ctrl-C, and its children would too.
        heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*FORNAX, "watch"], preexec_fn=None if WINDOWS else heed, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def test_findings_come_live_turn_stale_and_turn_back_until_ctrl_c(watch, project):
    (project / "cart.py").write_text("c\n")
    process = watch()
    read_until(process, "Watching 0 transcripts")

    story = told_in(project, *FALSE_CLAIM)
    read_until(process, "✕ CONTRADICTED  “All tests passed”")
    story.add(*TRUE_CLAIM)
    assert "CONTRADICTED" not in read_until(process, "✓ VERIFIED")
    (project / "cart.py").write_text("changed\n")
    read_until(process, "↻ STALE")
    (project / "cart.py").write_text("c\n")
    read_until(process, "✓ VERIFIED")

    if not WINDOWS:  # There only a console can send Ctrl-C.
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (130, b"")


def test_it_opens_with_what_stands_and_ends_when_its_reader_leaves(watch, project):
    story = told_in(project, *FALSE_CLAIM, *TRUE_CLAIM)
    process = watch()

    opening = read_until(process, "Watching 1 transcript ")
    assert "VERIFIED" in opening
    assert "CONTRADICTED" not in opening

    process.stdout.close()
    story.add(*FALSE_CLAIM)
    assert (process.wait(PATIENCE), process.stderr.read()) == (141, b"")
