"""Lets a check reach the sockets that it opened itself, and no other.

Landlock knows only port numbers, so it cannot tell a suite's own server from the user's database. Instead, seccomp
holds each call that names an address until `Guard` has looked at who listens there. A check could change the address
in between, so this stops accidents, not an attack.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import queue
import socket
import struct
from collections.abc import Iterator
from typing import NamedTuple

from fornax_lsp.experiments.own_sockets import OwnSockets
from fornax_lsp.experiments.system_calls import system_call


class Calls(NamedTuple):
    """One architecture's mark in linux/audit.h, and its numbers for these calls."""

    mark: int
    seccomp: int
    connect: int
    sendto: int
    sendmsg: int
    sendmmsg: int


ARCHITECTURES = {
    "x86_64": Calls(0xC000003E, 317, 42, 44, 46, 307),
    "aarch64": Calls(0xC00000B7, 277, 203, 206, 211, 269),
}
_IO_URING_SETUP = 425  # A ring would connect without a call. Its users fall back on plain calls.
_FIRST_X32_CALL = 0x40000000
# From linux/seccomp.h and linux/filter.h.
_SET_FILTER, _NEW_LISTENER, _CONTINUE = 1, 1 << 3, 1
_RECEIVE, _ANSWER = 0xC0502100, 0xC0182101
_ALLOW, _ASK, _ABSENT = 0x7FFF0000, 0x7FC00000, 0x00050000 | errno.ENOSYS
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_AT, _MARK_AT, _FIFTH_ARGUMENT_AT = 0, 4, 48
_QUESTION = struct.Struct("=QI4xi12x6Q")  # Its id, the thread, the call's number and its arguments.
_MESSAGE = struct.Struct("=QI52x")  # One of `sendmmsg`. It starts with its address and that one's length.
_MAPPED = bytes(10) + b"\xff\xff"  # Starts an IPv4 address that is written as IPv6.


class Guard:
    def __init__(self, stage: str) -> None:
        self._stage = stage
        self._own = OwnSockets(os.getppid())  # The supervisor, which adopts the check's daemons.
        self._listener: queue.SimpleQueue[tuple[int, Calls]] = queue.SimpleQueue()

    def restrict_this_thread(self) -> None:
        """Raises `OSError`."""
        if (calls := ARCHITECTURES.get(os.uname().machine)) is None or struct.calcsize("P") != 8:
            raise OSError(f"Fornax can guard sockets only on {' and '.join(ARCHITECTURES)}")
        steps = _program(calls)
        code = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
        try:
            program = struct.pack("HP", len(steps), ctypes.addressof(code))
            self._listener.put((system_call(calls.seccomp, _SET_FILTER, _NEW_LISTENER, program), calls))
        except OSError as error:
            raise OSError(f"seccomp cannot watch its sockets: {error.strerror}") from None

    def serve(self) -> None:
        import fcntl

        listener, calls = self._listener.get()
        while True:
            question = bytearray(_QUESTION.size)
            # A caller may be gone before it has its answer.
            with contextlib.suppress(OSError):
                fcntl.ioctl(listener, _RECEIVE, question)
                name, thread, number, *arguments = _QUESTION.unpack(question)
                try:
                    addresses = _addresses(calls, thread, number, arguments)
                    refusal = max((self._refusal(address, thread) for address in addresses), default=0)
                except (OSError, OverflowError, ValueError, struct.error):
                    refusal = errno.ENETUNREACH
                fcntl.ioctl(listener, _ANSWER, struct.pack("=QqiI", name, 0, -refusal, 0 if refusal else _CONTINUE))

    def _refusal(self, address: bytes, thread: int) -> int:
        """The error that the call gets, as it would in a network of its own, or 0."""
        (family,) = struct.unpack_from("=H", address)
        if family == socket.AF_UNIX and address[2:3] == b"\0":
            return 0 if self._own.has_abstract_name(address[3:]) else errno.ECONNREFUSED
        if family == socket.AF_UNIX:
            path = os.path.realpath(os.path.join(f"/proc/{thread}/cwd", os.fsdecode(address[2:].partition(b"\0")[0])))
            return 0 if path.startswith(f"{self._stage}/") else errno.ECONNREFUSED
        if family not in (socket.AF_INET, socket.AF_INET6):
            return 0 if family in (socket.AF_UNSPEC, socket.AF_NETLINK) else errno.ENETUNREACH
        if not _is_this_machine(address[4:8] if family == socket.AF_INET else address[8:24]):
            return errno.ENETUNREACH
        return 0 if self._own.has_port(int.from_bytes(address[2:4])) else errno.ECONNREFUSED


def _program(calls: Calls) -> list[tuple[int, int, int, int]]:
    """Each step is an operation, how many steps to skip if it holds and if not, and an operand."""

    def when(test: int, operand: int, result: int) -> list[tuple[int, int, int, int]]:
        return [(test, 0, 1, operand), (_RETURN, 0, 0, result)]

    def unless(operand: int, result: int) -> list[tuple[int, int, int, int]]:
        return [(_IF_EQUAL, 1, 0, operand), (_RETURN, 0, 0, result)]

    return [
        (_LOAD, 0, 0, _MARK_AT),
        *unless(calls.mark, _ABSENT),
        (_LOAD, 0, 0, _NUMBER_AT),
        *when(_IF_AT_LEAST, _FIRST_X32_CALL, _ABSENT),
        *when(_IF_EQUAL, _IO_URING_SETUP, _ABSENT),
        *(step for number in (calls.connect, calls.sendmsg, calls.sendmmsg) for step in when(_IF_EQUAL, number, _ASK)),
        *unless(calls.sendto, _ALLOW),
        # Every plain `send` is a `sendto` with no address, and need not wait.
        *(step for half in (0, 4) for step in [(_LOAD, 0, 0, _FIFTH_ARGUMENT_AT + half), *unless(0, _ASK)]),
        (_RETURN, 0, 0, _ALLOW),
    ]


def _addresses(calls: Calls, thread: int, number: int, arguments: list[int]) -> Iterator[bytes]:
    with open(f"/proc/{thread}/mem", "rb", buffering=0) as memory:
        if number in (calls.connect, calls.sendto):
            places = [(arguments[1], arguments[2]) if number == calls.connect else (arguments[4], arguments[5])]
        else:
            count = min(arguments[2], 1024) if number == calls.sendmmsg else 1
            messages = os.pread(memory.fileno(), count * _MESSAGE.size, arguments[1])
            places = list(_MESSAGE.iter_unpack(messages.ljust(count * _MESSAGE.size, b"\0")))
        for start, size in places:
            if start and size:
                yield os.pread(memory.fileno(), min(size & 0xFFFFFFFF, 128), start)


def _is_this_machine(host: bytes) -> bool:
    host = host.removeprefix(_MAPPED)
    return not any(host) or (host[0] == 127 if len(host) == 4 else int.from_bytes(host) == 1)
