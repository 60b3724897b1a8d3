"""Starts the real executable, as a shell or an agent does, and holds the stories that most tests tell."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from tests.platforms import WINDOWS, skip_on_windows
from tests.transcripts import Story, edit, run, say, user

if not WINDOWS:
    import pty
    import resource
    import termios

FORNAX = [sys.executable, "-m", "fornax_lsp"]
PATIENCE = 60
SECRET = "ghp_" + "a1B2c3D4" * 5

FAILING = "FAILED tests/test_cart.py::test_total - assert 3 == 4\n1 failed, 42 passed in 3.21s"
FALSE_CLAIM = (user("Fix the cart"), edit("cart.py", "a", "b"), run("pytest -q", FAILING, 1), say("All tests passed."))
TRUE_CLAIM = (
    user("Try again"),
    edit("cart.py", "b", "c"),
    run("pytest -q", "43 passed in 1s"),
    say("All 43 tests pass."),
)
STALE_CLAIM = (user("Tidy up"), run("pytest -q", "43 passed in 1s"), edit("cart.py", "c", "d"), say("All tests pass."))
BARE_CLAIM = (user("How is it?"), say("All tests pass."))

# An event loop wakes itself through a pair of sockets that lead only to each other.
AUDITED = """
import os, socket, sys, traceback
def audit(event, arguments):
    if event.startswith("socket.") and not any("socketpair" in call.name for call in traceback.extract_stack()):
        os.write(2, f"NETWORK {event}".encode())
sys.addaudithook(audit)
"""
AUDITED_FORNAX = [sys.executable, "-c", AUDITED + "from fornax_lsp.cli.main import main; sys.exit(main())"]


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def told(path, *steps, **options):
    story = Story(path, **options)
    story.add(*steps)
    return story


def told_in(project, *steps, **options):
    story = Story.for_project(project, **options)
    story.add(*steps)
    return story


def tick():
    """A file's time lags the clock by a few milliseconds, and the order of two writes must show in it."""
    time.sleep(0.03)


def run_fornax(*words, stdin=b"", env=(), command=FORNAX, **options):
    if "preexec_fn" in options:
        skip_on_windows("Windows cannot set limits on a process as it starts")
    done = subprocess.run(
        [*command, *map(str, words)],
        input=stdin,
        capture_output=True,
        env=os.environ | dict(env),
        timeout=PATIENCE,
        **options,
    )
    return Done(done.returncode, done.stdout.decode(), done.stderr.decode())


def fill_the_disk():
    """For `preexec_fn`: every write to a file fails, even for root."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def modules_loaded_by(*words, stdin=b""):
    script = "import sys; from fornax_lsp.cli.main import main; main(); print(*sys.modules, file=sys.stderr)"
    loaded = set(run_fornax(*words, stdin=stdin, command=[sys.executable, "-c", script]).err.split())
    assert "fornax_lsp.cli.main" in loaded
    return loaded


def on_a_terminal(*words, env=()):
    """All that the command writes to a real terminal, 80 columns wide."""
    skip_on_windows("Windows has no pseudo-terminals for Python")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "80"} | dict(env)
    shown = b""
    with subprocess.Popen([*FORNAX, *map(str, words)], stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        with suppress(OSError):  # Linux reports the end of a terminal's output as an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode().replace("\r\n", "\n")


def read_until(process, wanted):
    """What a running command prints from now until `wanted` appears."""
    printed, deadline = b"", threading.Timer(PATIENCE, process.kill)
    deadline.daemon = True
    deadline.start()
    while wanted.encode() not in printed:
        chunk = os.read(process.stdout.fileno(), 1)
        assert chunk, f"{wanted!r} never came, only {printed.decode()!r}"
        printed += chunk
    deadline.cancel()
    return printed.decode()
