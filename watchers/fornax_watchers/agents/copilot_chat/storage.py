"""VS Code's folder for each workspace, which alone tells whose a chat is."""

import os
import posixpath

from fornax_verifiers.model.events import Session
from fornax_watchers.adapters.fields import Record, embedded, mapping, resolve, string
from fornax_watchers.folders import names_in, small_text
from fornax_watchers.heads import ALL_BUT_COMPLETENESS, Head, Shape, id_or_name
from fornax_watchers.worktrees import Workspaces


def chat_folders(place: str, workspaces: Workspaces) -> list[str]:
    stores = (os.path.join(place, name) for name in names_in(place))
    return [os.path.join(store, "chatSessions") for store in stores if workspaces.worktree_of(_project_of(store))]


def read_head(path: str, first: Record) -> Head:
    """A chat leaves out the calls of some tools, and what the user did in its terminal."""
    document, store = mapping(first.get("v", first)), os.path.dirname(os.path.dirname(os.path.abspath(path)))
    name = id_or_name(document.get("sessionId"), path)
    return Head(Session("copilot-chat", name, _project_of(store), ALL_BUT_COMPLETENESS), Shape.DOCUMENT)


def _project_of(store: str) -> str:
    """Of a workspace with several folders, the one that holds its file. A remote workspace has none."""
    note = embedded(small_text(os.path.join(store, "workspace.json")))
    address = string(note.get("folder")) or posixpath.dirname(string(note.get("workspace")))
    return resolve(address) if address.startswith("file://") else ""
