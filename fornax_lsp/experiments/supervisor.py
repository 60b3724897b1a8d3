"""Runs one command, and sees to it that nothing which it started outlives it or us.

This is a script, run by its path with only the standard library. Its stdin is a pipe from Fornax that carries nothing:
the pipe closes when Fornax cancels the run or dies, however it dies.
"""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading

PR_SET_CHILD_SUBREAPER = 36


def supervise(command: list[str]) -> int:
    _adopt_orphans()
    no_input = (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    child = os.posix_spawn(
        command[0], command, os.environ, file_actions=[no_input], setsid=True, setsigdef=ignored_by_python
    )
    signal.signal(signal.SIGTERM, lambda *_: _kill_group(child))
    threading.Thread(target=_await_hang_up, args=(child,), daemon=True).start()
    # Orphans are reaped as they end, since a suite may wait for its own daemon to disappear.
    while (ended := os.wait())[0] != child:
        pass
    _kill_group(child)
    _kill_orphans()
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def _adopt_orphans() -> None:
    """On Linux, a daemon that leaves the process group then becomes our child."""
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError):
            import ctypes

            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _await_hang_up(child: int) -> None:
    os.read(0, 1)
    _kill_group(child)


def _kill_group(leader: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def _kill_orphans() -> None:
    while orphans := [pid for pid in _children() if _kill(pid)]:
        for pid in orphans:
            os.waitpid(pid, 0)


def _kill(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return False
    return True


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1:]))
