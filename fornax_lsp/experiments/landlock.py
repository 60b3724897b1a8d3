"""Runs one command under Landlock, which needs no privilege and no namespace.

`main` runs in a process of its own, with only the standard library. Landlock and seccomp bind one thread and what it
starts, so a thread confines itself and starts the command, while the others stay free to watch its sockets.
"""

from __future__ import annotations

import contextlib
import errno
import json
import os
import signal
import struct
import sys
import threading
from collections.abc import Collection, Iterator

from fornax_lsp.experiments import socket_guard
from fornax_lsp.experiments.confinement_rules import SETUP_FAILED, Rules
from fornax_lsp.experiments.system_calls import PR_SET_NO_NEW_PRIVS, prctl, system_call

# From linux/landlock.h. The calls have the same numbers on every architecture that the socket guard knows.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_WRITE_FILE, _READ_FILE, _TRUNCATE = 1 << 1, 1 << 2, 1 << 14
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 14))  # Remove, make and move each kind of entry.
_WRITE = _WRITE_FILE | _TRUNCATE | _CHANGE_FOLDER
_SCOPE_SIGNALS = 1 << 1
_OLDEST_VERSION, _VERSION_WITH_SCOPES = 3, 6  # Before 3, any file could be truncated.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm")


def confined(argv: list[str], rules: Rules) -> list[str]:
    packages = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    start = f"import sys; sys.path.append({packages!a}); from {__name__} import main; sys.exit(main(*sys.argv[1:]))"
    return [sys.executable, "-I", "-S", "-B", "-c", start, json.dumps(rules), *argv]


def main(rules: str, *command: str) -> int:
    started: list[int] = []
    wishes = Rules(*json.loads(rules))
    guard = socket_guard.Guard(wishes.stage)
    # A thread inherits the confinement of the one that starts it, so this one starts here.
    threading.Thread(target=guard.serve, daemon=True).start()

    def start() -> None:
        try:
            prctl(PR_SET_NO_NEW_PRIVS, 1)
            _restrict_files(wishes)
            if not wishes.network:
                guard.restrict_this_thread()
            ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
            started.append(os.posix_spawn(command[0], command, os.environ, setsigdef=ignored_by_python))
        except OSError as error:
            print(f"{SETUP_FAILED}{error.strerror or error}", file=sys.stderr)

    (thread := threading.Thread(target=start)).start()
    thread.join()
    code = os.waitstatus_to_exitcode(os.waitpid(started[0], 0)[1]) if started else 1
    return code if code >= 0 else 128 - code


def _restrict_files(rules: Rules) -> None:
    scopes = _SCOPE_SIGNALS if _version() >= _VERSION_WITH_SCOPES else 0
    handled = struct.pack("=QQQ", _WRITE | _READ_FILE, 0, scopes)
    ruleset = system_call(_CREATE_RULESET, handled, len(handled), 0)
    protected = [rules.tree, *rules.borrowed]
    devices = [device for device in _DEVICES if not any(path.startswith(f"{device}/") for path in protected)]
    for path in (*_all_but([rules.tree]), *rules.borrowed):
        _allow(ruleset, path, _READ_FILE)
    for path in (rules.stage, *(_all_but(protected) if rules.write_outside else devices)):
        _allow(ruleset, path, _WRITE | _READ_FILE)
    system_call(_RESTRICT_SELF, ruleset, 0)


def _version() -> int:
    try:
        version = system_call(_CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError as error:
        causes = {
            errno.EOPNOTSUPP: "it is turned off; add `landlock` to the kernel's `lsm=` parameter",
            errno.ENOSYS: "this kernel lacks it, or a container hides it; it needs Linux 6.2",
        }
        raise OSError(causes.get(error.errno or 0, f"the kernel refuses it: {error.strerror}")) from None
    if version < _OLDEST_VERSION:
        raise OSError(f"this kernel has its version {version}, and it needs {_OLDEST_VERSION}, from Linux 6.2")
    return version


def _all_but(excluded: Collection[str], folder: str = "/") -> Iterator[str]:
    """Landlock can only allow, and a folder's rule holds for all below it. So this goes around what is excluded."""
    with contextlib.suppress(PermissionError):
        for name in os.listdir(folder):
            path = os.path.join(folder, name)
            if path in excluded:
                continue
            if any(other.startswith(f"{path}/") for other in excluded):
                yield from _all_but(excluded, path)
            else:
                yield path


def _allow(ruleset: int, path: str, access: int) -> None:
    """A link is not followed: its target has the rules of the place where it lies."""
    try:
        place = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return
    if os.path.islink(path) or not os.path.isdir(path):
        access &= ~_CHANGE_FOLDER
    # What cannot take a rule stays forbidden.
    with contextlib.suppress(OSError):
        system_call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", access, place), 0)
    os.close(place)
