"""Tells, from /proc, whether a socket belongs to one of the check's own processes."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

_LISTENING = b"0A"


class OwnSockets:
    def __init__(self, ancestor: int) -> None:
        self._ancestor = ancestor
        # A descriptor that held each port, and its target. One look at it spares a search for every connection.
        self._ports: dict[int, tuple[str, str]] = {}

    def has_port(self, port: int) -> bool:
        if (known := self._ports.get(port)) and _target(known[0]) == known[1]:
            return True
        rows = [row for table in ("tcp", "tcp6") for row in _rows(table) if row[3] == _LISTENING]
        rows += [row for table in ("udp", "udp6") for row in _rows(table)]
        if holder := self._holder({row[9] for row in rows if row[1].endswith(b":%04X" % port)}):
            self._ports[port] = holder
        return holder is not None

    def has_abstract_name(self, name: bytes) -> bool:
        shown = b"@" + name.replace(b"\0", b"@")
        # A connection that has not been accepted yet is listed under that name too, with no inode.
        return self._holder({row[6] for row in _rows("unix") if b" ".join(row[7:]) == shown} - {b"0"}) is not None

    def _holder(self, inodes: set[bytes]) -> tuple[str, str] | None:
        """A descriptor of one of these sockets, if there is one and all of them are ours."""
        wanted = {f"socket:[{int(inode)}]" for inode in inodes}
        held = {target: link for link in (self._descriptors() if wanted else ()) if (target := _target(link)) in wanted}
        return next((link, target) for target, link in held.items()) if wanted and wanted == held.keys() else None

    def _descriptors(self) -> Iterator[str]:
        children: dict[int, list[int]] = {}
        for name in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
                children.setdefault(int(stat.read().rpartition(b")")[2].split()[1]), []).append(int(name))
        family = list(children.get(self._ancestor, ()))
        for process in family:
            family += children.get(process, ())
            with contextlib.suppress(OSError):
                yield from (f"/proc/{process}/fd/{name}" for name in os.listdir(f"/proc/{process}/fd"))


def _rows(table: str) -> list[list[bytes]]:
    with contextlib.suppress(FileNotFoundError), open(f"/proc/net/{table}", "rb") as file:
        return [line.split() for line in file.readlines()[1:]]
    return []  # The kernel has no IPv6.


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:
        return ""
