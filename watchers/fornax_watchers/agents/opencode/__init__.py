"""opencode."""

from __future__ import annotations

import os

from fornax_watchers.agent import Agent, located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from fornax_watchers.adapters.fields import Record
    from fornax_watchers.heads import Head
    from fornax_watchers.sources import Source


class OpencodeAgent(Agent):
    name = "opencode"
    title = "opencode"
    cannot_show = (
        "the start of a very long output",
        "the earlier content of an overwritten file",
        "in an export, sub-agents",
    )
    database_table = "part"

    def places(self) -> list[str]:
        return self.databases()

    def databases(self) -> list[str]:
        """A build that is no release keeps its own, named after its channel."""
        from fornax_watchers.folders import names_in

        folder = located("XDG_DATA_HOME", "~/.local/share", "opencode")
        channels = [name for name in names_in(folder) if name.startswith("opencode-") and name.endswith(".db")]
        names = dict.fromkeys([os.environ.get("OPENCODE_DB") or "opencode.db", *channels])
        return [os.path.normpath(os.path.join(folder, name)) for name in names]

    def recognises(self, record: Record) -> bool:
        info = record.get("info")
        return isinstance(record.get("messages"), list) and isinstance(info, dict) and "id" in info

    def head(self, path: str, first: Record, rest: Iterator[Record]) -> Head:
        from fornax_watchers.agents.opencode.adapter import export_head

        return export_head(path, first["info"])

    def heads_in_database(self, file: str) -> dict[str, Head]:
        from fornax_watchers.agents.opencode.database import sessions_in

        return sessions_in(file)

    def open(self, path: str, head: Head, delegated: bool) -> Source:
        from fornax_watchers.agents.opencode.adapter import Opencode
        from fornax_watchers.agents.opencode.database import DatabaseSource
        from fornax_watchers.heads import Shape
        from fornax_watchers.sources import DocumentSource

        source = DatabaseSource if head.shape is Shape.DATABASE else DocumentSource
        return source(Opencode(path, head.session, delegated))


AGENT = OpencodeAgent()
