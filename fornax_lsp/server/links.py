"""Turns the files, lines and tests that a page names into links. They lead only to files of the worktree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from lsprotocol import types

from fornax_lsp.board.markdown import link_names
from fornax_lsp.server.documents import Documents
from fornax_verifiers.paths import is_within
from fornax_watchers.folders import real_path

PLACE = re.compile(r"(?P<path>[^:]+)(?::(?P<line>\d+)(?:[-–:]\d+)?|::.+)?")


class Links:
    """`known` holds the places of tests, and of files that are named for one line. `folders` are where names start."""

    def __init__(
        self, documents: Documents, root: str, folders: Iterable[str] = (), known: Mapping[str, types.Location] = {}
    ) -> None:
        self._documents, self._root, self._known = documents, root, known
        self._folders = list(dict.fromkeys(filter(None, [*folders, root])))

    def add_to(self, markdown: str) -> str:
        return link_names(markdown, self._known, self._target)

    def _target(self, name: str) -> str | None:
        if location := self._known.get(name):
            return href(location)
        if not (self._root and (place := PLACE.fullmatch(name))):
            return None
        for path in (os.path.join(folder, place["path"]) for folder in self._folders):
            if os.path.isfile(path) and is_within(real := real_path(path), self._root):
                return self._documents.uri(real) + (f"#L{place['line']}" if place["line"] else "")
        return None


def href(location: types.Location) -> str:
    return f"{location.uri}#L{location.range.start.line + 1}"
