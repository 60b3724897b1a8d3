"""What a run covers, apart from how it ended."""

from typing import NamedTuple

from fornax_verifiers.model.report import Purpose


class Reach(NamedTuple):
    """What narrows a run. With nothing set, it covers its whole directory."""

    targets: tuple[str, ...] = ()  # Paths, test ids and bare filters.
    filters: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    package: str = ""


class RunScope(NamedTuple):
    """The fields of a run by which it is compared with files and with other runs."""

    name: str = ""
    words: tuple[str, ...] = ()  # Only the program.
    tools: frozenset[str] = frozenset()
    purposes: tuple[Purpose, ...] = ()
    language: str = ""
    cwd: str = ""
    reach: Reach = Reach()
