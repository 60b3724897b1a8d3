"""What the folder of an agent must declare.

The hook loads every declaration after every tool call. So a declaration imports its readers only inside the methods
that need them, and this file imports next to nothing.
"""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would take longer than all the declarations.
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source
    from fornax_watchers.worktrees import Workspaces


class Agent:
    name: str  # In reports, and for `fornax install`.
    title: str
    shows = "commands, exit status, output, edits and sub-agents"
    cannot_show: tuple[str, ...]
    records_every_act = True  # If not, none of its transcripts has that capability.
    database_table = ""  # A table that only its SQLite database has.

    hook_events: tuple[str, ...] = ()  # Those that `fornax install` registers for.
    hooks_add = "a receipt at the end of each turn"
    hooks_note = ""  # What the user must know for the hooks to run.
    # An entry is {"hooks": [HANDLER]}. If not, it is the handler itself, and the file has a version.
    hooks_are_grouped = True
    settings_allow_comments = False
    payloads_join_transcript = False  # They have the same call ids, so neither counts twice.
    transcript_is_ready_at_stop = True  # If not, a turn's end is judged on the payloads.

    def places(self) -> list[str]:
        """The folders and databases that hold its transcripts, the usual one first. They need not exist."""
        raise NotImplementedError

    def folders(self, workspaces: Workspaces) -> list[str]:
        """The folders to search and watch for these workspaces."""
        return [place for place in self.places() if place not in self.databases()]

    def databases(self) -> list[str]:
        return []

    def owner_of(self, path: str) -> str:
        """The transcript that this file goes with, if its path alone tells."""
        return ""

    def project_key(self, folder: str) -> str:
        """What its transcripts say of a directory, where they do not name it."""
        return ""

    def recognises(self, record: Record) -> bool:
        """Whether a line, or a whole JSON document, is of this agent and of no other."""
        raise NotImplementedError

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        """Of a file whose `first` record it recognises."""
        raise NotImplementedError

    def heads_in_database(self, file: str) -> dict[str, Head]:
        """Each conversation by its address, `FILE#ID`, newest first. Raises `OSError`."""
        raise NotImplementedError

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        """With `delegated`, it is read as part of another conversation."""
        raise NotImplementedError

    def sent(self, payload: Record) -> bool:
        """Whether a hook's payload is of this agent and of no other. No payload names its agent."""
        return False

    def last_message(self, payload: Record) -> str:
        """The turn's last words, where the payload of its end lacks them."""
        return ""

    def settings_file(self) -> str:
        """Where its hooks are registered."""
        raise NotImplementedError

    def stop_reply(self, message: str, feedback: str) -> str:
        """What a stop hook prints to show the user a `message`, and to send the agent back with `feedback`."""
        reply = {"systemMessage": message} if message else {}
        if feedback:
            reply |= {"decision": "block", "reason": feedback}
        return json.dumps(reply) if reply else ""


def located(variable: str, default: str, *below: str) -> str:
    """A path under the folder that the variable names."""
    return os.path.abspath(os.path.expanduser(os.path.join(os.environ.get(variable) or default, *below)))


def editor_data(editor: str, *below: str) -> str:
    """A path under the `User` folder of VS Code or one of its forks."""
    variable, default = {
        "darwin": ("", "~/Library/Application Support"),
        "win32": ("APPDATA", "~/AppData/Roaming"),
    }.get(sys.platform, ("XDG_CONFIG_HOME", "~/.config"))
    return located(variable, default, editor, "User", *below)


def transcript_named(payload: Record) -> str:
    """The transcript's path in a hook's payload, with forward slashes."""
    path = payload.get("transcript_path")
    return path.replace("\\", "/") if isinstance(path, str) else ""
