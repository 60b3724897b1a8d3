"""Stand-ins for dependency folders, for when nothing can be mounted.

A plain link would lead back to the original: by an editable install, a script's first line, a workspace's link. A full
copy would be slow. So a mirror is a real folder whose packages are links, and whose ways back lead to the copy.
"""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from pathlib import Path

from fornax_lsp.experiments.control import check_current
from fornax_lsp.experiments.copy_entries import Content, Entries, Entry, File, Folder, Link, children
from fornax_lsp.experiments.tree import Tree
from fornax_verifiers.paths import is_within

# Where an ignored folder of this name holds installed packages.
VENDORED = frozenset({"vendor", "Pods", "bower_components", "__pypackages__", ".pixi", ".conda"})
PACKAGE_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp", "__pycache__"})
# The folders that lead to the packages, as paths from the dependency folder. All others are packages.
_SCAFFOLD = re.compile(r"\.?bin|@[^/]+|composer|lib(?:/(?:python|pypy)[^/]*(?:/site-packages)?)?")
_LARGEST_SCRIPT = 256 << 10


def is_virtual_environment(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg")) or os.path.isdir(os.path.join(folder, "conda-meta"))


def is_dependency_folder(folder: str, ignored: bool, name: str = "") -> bool:
    name = name or os.path.basename(folder)
    by_name = name == "node_modules" or (ignored and name in VENDORED)
    return (by_name and os.path.isdir(folder)) or is_virtual_environment(folder)


def mirror(source: str, path: str, tree: Tree, copy: str) -> Entries:
    """The entries that stand in, at `path` in the copy, for the dependency folder `source`."""
    entries: Entries = {}

    def redirect(text: str) -> str:
        if not is_within(source, tree.root):
            text = Tree(source).moved(text, os.path.join(tree.root, path))
        return tree.moved(text, copy)

    def visit(inside: str, *, whole: bool) -> None:
        check_current()
        folder = os.path.join(source, inside)
        entries[posixpath.join(path, inside).rstrip("/")] = Folder()
        local = _installed_from_folders(folder) if inside.endswith("site-packages") else set()
        for entry in children(folder):
            below = posixpath.join(inside, entry.name)
            if entry.name in PACKAGE_CACHES:
                continue
            if entry.is_symlink():
                entries[f"{path}/{below}"] = Link(redirect(_link_text(entry.path, source)))
            elif entry.is_file() and entry.stat().st_size <= _LARGEST_SCRIPT:
                entries[f"{path}/{below}"] = _small_file(entry.path, redirect(_text(entry.path)), copy)
            elif entry.is_dir() and (whole or entry.name in local or _SCAFFOLD.fullmatch(below)):
                visit(below, whole=whole or entry.name in local)
            else:
                entries[f"{path}/{below}"] = Link(entry.path)

    visit("", whole=False)
    return entries


def _link_text(link: str, source: str) -> str:
    """A relative link within the dependency folder stays as it is. Any other is made absolute."""
    text = os.readlink(link)
    target = os.path.normpath(os.path.join(os.path.dirname(link), text))
    return text if is_within(target, source) else target


def _installed_from_folders(site_packages: str) -> set[str]:
    """The project's own packages. An installer may replace them, so they are copied rather than linked."""
    records = [origin.with_name("RECORD") for origin in Path(site_packages).glob("*.dist-info/direct_url.json")]
    return {line.partition("/")[0] for record in records if record.exists() for line in _text(str(record)).split("\n")}


def _small_file(source: str, redirected: str, copy: str) -> Entry:
    if copy not in redirected:
        return File(source)
    first, _, rest = redirected.partition("\n")
    if first.startswith(f"#!{copy}") and (" " in first or len(first) > 127):
        # The kernel cannot take such an interpreter's path. These lines are a command to sh and a string to Python.
        redirected = f"#!/bin/sh\n'''exec' {shlex.quote(first[2:])} \"$0\" \"$@\"\n' '''\n{rest}"
    return Content(os.fsencode(redirected), os.stat(source).st_mode)


def _text(path: str) -> str:
    return os.fsdecode(Path(path).read_bytes())
