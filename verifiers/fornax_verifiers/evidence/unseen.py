"""Could something that we cannot see have happened? Asked here, and nowhere else."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from fornax_verifiers.ledger.facts import Blind, Result
from fornax_verifiers.ledger.snapshot import Scene
from fornax_verifiers.ledger.timeline import BEGINNING
from fornax_verifiers.model.events import Capability, Origin


class Hidden(Enum):
    """What kind of thing we cannot see into. Each value completes "The trace shows nothing, but"."""

    SOURCE = "this source does not record every act"
    RECORDS = "a part of the record is missing"
    SUB_AGENT = "a sub-agent's own transcript is absent"
    PROGRAM = "it cannot show what a script or a tool did"
    CHECKER = "it cannot show what a task or a hook did"
    BACKGROUND = "a command's result is not recorded"
    PAST = "only its recent part is searched"


class Unseen(NamedTuple):
    kind: Hidden
    origin: Origin = BEGINNING
    what: str = ""  # The script, the tool or the fault in the record.
    changes: bool = False  # It was asked to change code.


OF_THE_RECORD = (Hidden.RECORDS, Hidden.SUB_AGENT)  # These may hide edits that an agent made with its own tools.


def unseen_since(origin: Origin | None, scene: Scene, *kinds: Hidden) -> list[Unseen]:
    """What came after that moment, newest first, of these kinds or of all. With None, all that the trace may lack."""
    blinds = scene.blinds if origin is None else takewhile(lambda blind: blind.origin > origin, scene.blinds)
    found = list(map(_of, blinds))
    if origin is None:
        found = [Unseen(Hidden.SOURCE)] * (Capability.COMPLETENESS not in scene.capabilities) + found
        found += [Unseen(Hidden.PAST)] * scene.is_out_of_reach
    elif not kinds or Hidden.BACKGROUND in kinds:
        pending = (run for run in scene.runs if run.origin > origin and run.result is Result.PENDING)
        found += [Unseen(Hidden.BACKGROUND, run.origin, run.source) for run in pending]
    return [each for each in found if not kinds or each.kind in kinds]


@lru_cache(maxsize=256)  # Each claim sees nearly the same ones as the last.
def _of(blind: Blind) -> Unseen:
    kind = Hidden.RECORDS if blind.lost else Hidden.SUB_AGENT if blind.delegation else Hidden.PROGRAM
    return Unseen(Hidden.CHECKER if blind.checks else kind, blind.origin, blind.why, blind.changes)
