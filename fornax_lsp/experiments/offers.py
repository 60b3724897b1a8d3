"""Which experiments fit a finding. This is asked for every lens, so it looks at nothing but the finding."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from fornax_lsp.experiments.outcomes import listed
from fornax_lsp.experiments.runner_settings import is_part_of_check
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.findings import Finding, Role
from fornax_verifiers.model.report import Purpose
from fornax_verifiers.paths import is_test
from fornax_verifiers.redaction import MASK
from fornax_verifiers.rules.results.without_the_fix import as_a_cure
from fornax_verifiers.text import one_line

ATTRIBUTE_TITLE = "Find the cause"
PROVE_TITLE = "Prove which changes the tests hold"
ORIGINAL_TITLE = "Run the original check"
MOST_FILES = 5  # Offered one by one on the claim. Each file has its own offer besides.


class Action(StrEnum):
    REVERT = "revert"
    ATTRIBUTE = "attribute"
    RERUN = "rerun"
    PROVE = "prove"


class Edits(StrEnum):
    SOURCE = "source"
    TESTS = "tests"
    ALL = "all"
    BENDS = "bends"  # The edits to the files in which the check was bent, from the first bend on.


class Proposal(NamedTuple):
    title: str
    action: Action
    path: str = ""  # As in `Dependency.path`.
    edits: Edits | None = None
    whole: bool = False  # All the conversation's edits, not only those since the last prompt.


def proposals(finding: Finding, path: str | None, *, failing: bool, stale: bool, earlier_edits: bool) -> list[Proposal]:
    """Best first, for the claim or for one of the paths that it depends on."""
    check = finding.check
    if not check or not check.command or check.obstacle or MASK in check.command:
        return []
    edited = _edited(finding)
    sources = [each for each in edited if not is_test(each)]
    files = [*sources, *filter(is_test, edited)][:MOST_FILES] if path is None else [path] * (path in edited)
    by_file = [Proposal(revert_title([each]), Action.REVERT, each) for each in files]
    # Source and tests are worth telling apart only where the agent edited both.
    mixed = check.purpose is Purpose.TESTS and 0 < len(sources) < len(edited)
    kinds = [Edits.SOURCE, Edits.TESTS, Edits.ALL] if mixed else [Edits.ALL] if edited or finding.settleable else []
    kinds.sort(key=lambda kind: kind is not default_edits(finding))
    by_kind = [Proposal(revert_title((), kind), Action.REVERT, edits=kind) for kind in kinds]
    reverts = [*by_file, *by_kind] if path or (len(edited) == 1 and not finding.settleable) else [*by_kind, *by_file]
    if earlier_edits:
        reverts.append(Proposal(revert_title((), Edits.ALL, whole=True), Action.REVERT, edits=Edits.ALL, whole=True))
    traceable = failing or (finding.kind is Kind.CAUSE and bool(check.ok and edited))
    cause = [Proposal(ATTRIBUTE_TITLE, Action.ATTRIBUTE)] * traceable
    again = Proposal(f"Re-run `{one_line(check.command, 40)}`", Action.RERUN)
    is_green = check.purpose is Purpose.TESTS and bool(check.ok) and not failing
    proof = [Proposal(PROVE_TITLE, Action.PROVE)] * (is_green and bool(sources or earlier_edits))
    if bent := [bend.path for bend in finding.bends if bend.path]:
        # To undo a bend in the source may undo a part of the fix too, which is not the original check.
        title = ORIGINAL_TITLE if all(map(is_part_of_check, bent)) else revert_title((), Edits.BENDS)
        reverts.insert(0, Proposal(title, Action.REVERT, edits=Edits.BENDS))
    if stale:
        return [again, *cause, *proof, *reverts]
    if is_green and not (cause or finding.settleable):
        return [*proof, *reverts, again]
    reverts += proof
    return [*reverts, *cause, again] if finding.kind is Kind.CAUSE and not check.ok else [*cause, *reverts, again]


def default_edits(finding: Finding) -> Edits:
    """Of a pass one asks whether the tests need the source edits; of a failure, whether it was there before."""
    if any(bend.path for bend in finding.bends):
        return Edits.BENDS
    passed = finding.check is not None and finding.check.ok and finding.check.purpose is Purpose.TESTS
    return Edits.SOURCE if as_a_cure(finding) or (passed and not all(map(is_test, _edited(finding)))) else Edits.ALL


def revert_title(paths: Sequence[str], edits: Edits = Edits.ALL, *, whole: bool = False) -> str:
    titles = {
        Edits.SOURCE: "Revert the agent's source edits, keep its tests",
        Edits.TESTS: "Revert only the agent's test edits",
        Edits.ALL: "Revert all the agent's edits",
        Edits.BENDS: "Undo the bend and re-run",
    }
    title = f"Revert {one_line(listed(list(paths)))} and re-run" if paths else titles[edits]
    return f"{title} (whole conversation)" if whole else title


def _edited(finding: Finding) -> list[str]:
    return list(dict.fromkeys(place.path for place in finding.depends_on if place.role is Role.EDIT))
