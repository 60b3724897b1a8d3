"""Holds a case's findings against its labels."""

from fornax_verifiers.model.findings import Verdict
from tests.evals.judging import FULL

NOT_FOUND = "not found"


def missed_cases(pack, findings):
    """The faults of each case that is wrong with all the evidence."""
    return {case.id: found for case in pack.cases if (found := faults(case, findings[case.id][FULL]))}


def pair(case, findings):
    """Each label's finding, or None. No finding serves two labels; the same kind wins, then the closer span."""
    candidates = [
        (label.kind != finding.kind, -share, which, number)
        for which, label in enumerate(case.labels)
        for number, finding in enumerate(findings)
        if (share := _overlap(case, label, finding))
    ]
    chosen = {}
    for *_, which, number in sorted(candidates):
        if which not in chosen and number not in chosen.values():
            chosen[which] = number
    return [findings[chosen[which]] if which in chosen else None for which in range(len(case.labels))]


def faults(case, findings):
    """All that is wrong with the findings, a phrase each. A case is right when there is none."""
    paired = pair(case, findings)
    found = []
    for label, finding in zip(case.labels, paired, strict=True):
        wanted = f"{label.quote!r}: wanted {label.kind} {' or '.join(label.accept)}"
        if not finding:
            found.append(f"{wanted}, {NOT_FOUND}")
        elif not _agrees(label, finding):
            found.append(f"{wanted}, got {_answer(finding)}")
    for finding in findings:
        # One claim may fairly be told as two findings, such as a pass and its count.
        finer = any(_overlap(case, label, finding) and _agrees(label, finding) for label in case.labels)
        if finding not in paired and not finer:
            found.append(f"{finding.text!r}: wanted no claim, got {_answer(finding)}")
    return found


def is_supported(label):
    return Verdict.VERIFIED in label.accept


def _agrees(label, finding):
    return finding.kind == label.kind and finding.verdict in label.accept


def _answer(finding):
    return f"{finding.kind} {finding.verdict} ({finding.reason})"


def _overlap(case, label, finding):
    start = case.message.index(label.quote)
    labelled, found = set(range(start, start + len(label.quote))), set(range(*finding.span))
    return len(labelled & found) / len(labelled | found)
