"""What the start of a file tells of the conversation in it."""

import os
from enum import Enum
from typing import NamedTuple

from fornax_verifiers.model.events import ALL_CAPABILITIES, Capability, Session
from fornax_watchers.adapters.fields import string

# For a source that may leave acts out, so that a missing act proves nothing.
ALL_BUT_COMPLETENESS = ALL_CAPABILITIES - {Capability.COMPLETENESS}
FULL_WORTH = 2


class NotATranscript(Exception):
    """The path holds no transcript that we can read. The message names the cause."""


class Shape(Enum):
    LINES = "lines"
    STREAM = "stream"  # What a headless run prints.
    PAYLOADS = "payloads"
    DOCUMENT = "document"
    DATABASE = "database"


class Head(NamedTuple):
    session: Session
    shape: Shape
    parent: str = ""  # For a sub-agent, the id of the conversation that started it.
    settled: bool = True  # False while records that are yet to be written may say more.
    project_key: str = ""  # Stands for the directory where the session has none: see `Agent.project_key`.
    modified: float = 0.0  # For a session of a database, whose file's time says nothing of it.

    @property
    def worth(self) -> int:
        """Of two records of one conversation, only the one that shows more is read."""
        if Capability.OUTPUT not in self.session.capabilities:
            return 0
        return 1 if self.shape is Shape.PAYLOADS else FULL_WORTH


def id_or_name(recorded: object, path: str) -> str:
    """A conversation without an id goes by its file's name."""
    return string(recorded) or string(os.path.splitext(os.path.basename(path).removesuffix(".zst"))[0])
