"""The Linux calls that Python does not wrap."""

from __future__ import annotations

import ctypes
import functools
import os

PR_SET_NO_NEW_PRIVS = 38


def system_call(number: int, *arguments: int | bytes) -> int:
    """Bytes are passed by their address. Raises `OSError`."""
    return _checked(_libc().syscall(*(_word(argument) for argument in (number, *arguments))))


def prctl(option: int, value: int) -> None:
    _checked(_libc().prctl(*map(_word, (option, value, 0, 0, 0))))


def _word(argument: int | bytes) -> ctypes.c_long | bytes:
    return ctypes.c_long(argument) if isinstance(argument, int) else argument


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)
