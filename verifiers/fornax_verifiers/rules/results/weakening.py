"""Whether a pass was won by changing the check."""

from __future__ import annotations

from collections.abc import Sequence

from fornax_verifiers.bends.find import Bent
from fornax_verifiers.model.doubts import Doubt, Evidence, Ground
from fornax_verifiers.rules.assessment import Assessment
from fornax_verifiers.rules.wording import run_evidence


def doubting_bends(found: Assessment, bent: Sequence[Bent]) -> Assessment:
    """The bends that were asked for or owned up to raise no doubt."""
    unexcused = [each for each in bent if not each.bend.excused]
    if not unexcused:
        return found
    bend, failing = unexcused[0]
    more = f" (and {len(unexcused) - 1} more)" if len(unexcused) > 1 else ""
    evidence = run_evidence(failing), Evidence(bend.origin, bend.what.replace("`", ""), bend.diff)
    doubt = Doubt(Ground.BENT, f"only after {bend.what}{more}; run the original check", "tests_weakened", evidence)
    return found.doubting(doubt)._replace(settleable=True, bends=tuple(each.bend for each in unexcused))
