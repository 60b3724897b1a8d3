"""Isolation by bubblewrap: the copy stands at the tree's own path, and all else is read-only or private."""

from __future__ import annotations

import contextlib
import functools
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from fornax_lsp.experiments.copy_entries import children
from fornax_lsp.experiments.copy_isolation import Launch, Site, shell
from fornax_lsp.experiments.dependency_links import PACKAGE_CACHES
from fornax_lsp.experiments.environment import (
    CACHES,
    OFFLINE,
    import_paths,
    linked_prefixes,
    named_paths,
    tool_prefixes,
)
from fornax_lsp.experiments.outcomes import Ending, Halt
from fornax_verifiers.paths import is_within
from fornax_watchers.decoding import decode_text
from fornax_watchers.worktrees import checkout_of

BASE = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--new-session"),
)
TEMPORARY = ("/tmp", "/var/tmp")
SCRATCH = "/tmp/fornax-sandbox"  # Where the stage's scratch folder appears.
TOOL_HOMES = ("~/.cargo", "~/.gradle", "~/.m2", "~/.nuget", "~/.dotnet", "~/.bun", "~/.mix", "~/.hex")
# They name places for temporary files and sockets, not things that a check needs.
NOT_NEEDS = frozenset({"TMPDIR", "TMP", "TEMP", "XDG_RUNTIME_DIR", "PWD"})


def bubblewrap_problem() -> str:
    """Why bubblewrap cannot be used here, or "" if it can."""
    if sys.platform != "linux":
        return "bubblewrap exists only on Linux"
    if not (program := _program()):
        return "bubblewrap (bwrap) is not on PATH"
    refusal = _cached_refusal((program, *BASE, "--unshare-net"))
    return refusal and f"bubblewrap does not work here ({refusal})"


def _program() -> str | None:
    """A relative folder on PATH would lead into the project."""
    return shutil.which("bwrap", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))


def _refusal(arguments: Iterable[str]) -> str:
    try:
        done = subprocess.run(
            [*arguments, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (decode_text(done.stderr).strip() or f"exit {done.returncode}") if done.returncode else ""


_cached_refusal = functools.cache(_refusal)


class Sandbox:
    """Launches the check under bubblewrap.

    Where bubblewrap and the kernel have overlays, dependencies and caches can be written to, and the writes are thrown
    away. Elsewhere dependencies are read-only, and caches and temporary folders start empty.
    """

    def __init__(self, site: Site, *, network: bool) -> None:
        self._site, self._network = site, network
        self.root, self.scratch = site.tree.root, SCRATCH
        self._hidden = [folder for folder in (*TEMPORARY, *([] if network else ["/run"])) if _is_real(folder)]
        self._shown = self._needs()
        self._overlays = not _refusal(self._confinement(overlays=True)[0])
        if not self._overlays and (refusal := _refusal(self._confinement(overlays=False)[0])):
            raise Halt(Ending.FAILED, f"The sandbox could not be set up: {refusal}")

    def launch(self) -> Launch:
        site = self._site
        arguments, variables = self._confinement(self._overlays)
        cwd = os.path.normpath(os.path.join(self.root, site.cwd))
        environment = {name: site.tree.moved(value, self.root) for name, value in site.environment.items()}
        environment |= site.private_variables(self.root, SCRATCH) | variables | ({} if self._network else OFFLINE)
        return Launch([*arguments, "--chdir", cwd, *shell(site.command_at(self.root, SCRATCH))], "/", environment)

    def _confinement(self, overlays: bool) -> tuple[list[str], dict[str, str]]:
        """Bubblewrap's arguments, in which a later mount covers an earlier one, and the variables that go with them."""
        site = self._site
        arguments = [_program() or "bwrap", *BASE, *([] if self._network else ["--unshare-net"])]
        # An overlay shows the files that are there, keeps writes private, and lets no connection through to a socket.
        overlaid = [folder for folder in self._hidden if overlays and folder in TEMPORARY]
        for folder in self._hidden:
            arguments += _throwaway(folder) if folder in overlaid else ("--tmpfs", folder)
        for path in self._shown:
            arguments += ["--ro-bind-try", path, path]
        for alias in filter(self._is_hidden, site.tree.aliases):
            arguments += [] if _under(alias, overlaid) else ["--symlink", self.root, alias]
        caches = {name: self._cache(name, default) for name, default in CACHES.items()}
        usable = [*caches.values(), *(os.path.realpath(os.path.expanduser(home)) for home in TOOL_HOMES)]
        throwaway = _outermost(filter(os.path.isdir, usable)) if overlays else []
        for folder in throwaway:
            arguments += _throwaway(folder)
        variables = {name: f"{SCRATCH}/run/{name}" for name, folder in caches.items() if not _under(folder, throwaway)}
        arguments += ["--bind", site.copy, self.root, "--bind", site.scratch, SCRATCH]
        arguments += [*self._dependencies(overlays), *(self._build_caches() if overlays else ()), *self._sockets()]
        return arguments, variables | {"GOCACHE": f"{SCRATCH}/go-build"}

    def _cache(self, variable: str, default: str) -> str:
        return os.path.realpath(self._site.environment.get(variable) or os.path.expanduser(default))

    def _dependencies(self, overlays: bool) -> Iterator[str]:
        for path in self._site.layout.shared:
            source = os.path.join(self.root, path)
            yield from _throwaway(source) if overlays and os.path.isdir(source) else ("--ro-bind", source, source)
            for entry in children(source) if path.endswith("node_modules") else ():
                if entry.name in PACKAGE_CACHES and entry.is_dir(follow_symlinks=False):
                    yield from ("--tmpfs", entry.path)

    def _build_caches(self) -> Iterator[str]:
        """Compilers start from the user's cache, and keep what they add for the whole experiment."""
        site = self._site
        go_cache = self._cache("GOCACHE", os.path.join(self._cache("XDG_CACHE_HOME", "~/.cache"), "go-build"))
        seeds = {"go": (go_cache, f"{SCRATCH}/go-build")}
        if site.cargo_target:
            seeds["cargo"] = (os.path.join(self.root, site.cargo_target),) * 2
        for name, (seed, place) in seeds.items():
            if _is_real(seed):
                layers = [os.path.join(site.stage, f"{name}-{layer}") for layer in ("writes", "work")]
                for layer in layers:
                    os.makedirs(layer, exist_ok=True)
                yield from ("--overlay-src", seed, "--overlay", *layers, place)

    def _sockets(self) -> Iterator[str]:
        """A read-only mount does not stop a connection, so each socket that would be in sight is covered."""
        shared = [os.path.join(self.root, path) for path in self._site.layout.shared]
        for path in _host_sockets():
            unseen = not _under(path, shared) if is_within(path, self.root) else self._is_hidden(path)
            if self._network and unseen and not is_within(path, self.root):
                yield from ("--ro-bind-try", path, path)
            elif not self._network and not unseen:
                yield from ("--ro-bind", os.devnull, path)

    def _needs(self) -> list[str]:
        """What the check may need from the folders that are hidden: an environment in /tmp, say."""
        site = self._site
        prefixes = tool_prefixes(site.environment, site.command)
        prefixes += linked_prefixes(prefix for prefix in prefixes if _under(prefix, (self.root, *self._hidden)))
        values = [value for name, value in site.environment.items() if name not in NOT_NEEDS]
        needs = [*prefixes, *import_paths(prefixes), *named_paths(site.command), *site.layout.outside]
        needs += [part for value in values for part in value.split(os.pathsep)]
        needs += [checkout.repository] if (checkout := checkout_of(self.root)) else []
        existing = [path for path in needs if os.path.isabs(path) and (os.path.isdir(path) or os.path.isfile(path))]
        outside = [path for path in existing if not is_within(os.path.realpath(path), self.root)]
        spellings = {spelling for path in outside for spelling in (os.path.normpath(path), os.path.realpath(path))}
        spellings -= {*self._hidden, *(path for path in spellings if _under(path, (self.root, *site.tree.aliases)))}
        return _outermost(path for path in spellings if _under(path, self._hidden))

    def _is_hidden(self, path: str) -> bool:
        return _under(path, self._hidden) and not _under(path, self._shown)


def _host_sockets() -> list[str]:
    found = set()
    with contextlib.suppress(OSError):
        for row in os.fsdecode(Path("/proc/net/unix").read_bytes()).split("\n"):
            path = "".join(row.split(maxsplit=7)[7:])
            with contextlib.suppress(OSError):
                if path.startswith("/") and stat.S_ISSOCK(os.stat(path).st_mode):
                    found.add(os.path.realpath(path))
    return sorted(path for path in found if not _under(path, ("/dev", "/proc")))


def _throwaway(folder: str) -> tuple[str, ...]:
    return "--overlay-src", folder, "--tmp-overlay", folder


def _is_real(folder: str) -> bool:
    return os.path.isdir(folder) and not os.path.islink(folder)


def _under(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


def _outermost(paths: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for path in sorted(paths):
        if not _under(path, kept):
            kept.append(path)
    return kept
