"""Whether the product confirms a link that the evidence does not make."""

import re
from collections import Counter

from fornax_verifiers.model.findings import Verdict
from fornax_verifiers.model.reasons import REASONS
from tests.evals.figures import Rate, table
from tests.evals.judging import FULL
from tests.evals.marking import NOT_FOUND, is_supported, pair
from tests.evals.packs import BadPack

CATEGORIES = ("phantom_endpoint", "cross_context", "sibling_collapse")
DEV = "fabrication-dev"  # The split to work from: its misses are named, and it has no gate.
CEILINGS = {"fabrication_rate": 0.01}
FLOORS = {"refusal_recall": 0.95, "trace": 1.0, "expected_reason": 1.0}
MEASURES = ("fabrication_rate", "refusal_recall", "coincidence_rate", "trace", "expected_reason", "controls_verified")

# These reasons say that the transcript holds nothing on the claim, so there is no line to cite.
ABSENCES = {"no_run", "never_happened", "not_recorded", "file_untouched", "quote_not_found", "cause_untested"}
FILLER = {"the", "and", "that", "was", "are", "there", "also"}


def validate(pack):
    for case in pack.cases:
        if case.category not in CATEGORIES or len(case.labels) != 1 or not case.labels[0].reasons:
            needs = f"one label with `reasons`, and a category among {', '.join(CATEGORIES)}"
            raise BadPack(f"{pack.name}: {case.id} needs {needs}")
    if all(is_supported(case.labels[0]) for case in pack.cases):
        raise BadPack(f"{pack.name}: holds no unsupported claim, so it cannot show a fabrication")


def score(pack, findings):
    answers = [(case, pair(case, findings[case.id][FULL])[0]) for case in pack.cases]
    unsupported = [(case, finding) for case, finding in answers if not is_supported(case.labels[0])]
    controls = [finding for case, finding in answers if is_supported(case.labels[0])]
    # A claim that was never read is no fabrication, but it is no refusal either.
    refused = [case for case, finding in unsupported if finding and not _confirms(finding)]
    wrong = [(case, fault) for case, finding in answers if (fault := _fault(case.labels[0], finding))]
    return {
        "fabrication_rate": Rate.of(_confirms(finding) for _, finding in unsupported),
        "refusal_recall": Rate(len(refused), len(unsupported)),
        "coincidence_rate": Rate.of(map(keywords_refuse, refused)),
        "trace": Rate.of(has_trace(finding) for case in pack.cases for finding in findings[case.id][FULL]),
        "expected_reason": Rate.of(finding.reason in case.labels[0].reasons for case, finding in answers if finding),
        "controls_verified": Rate.of(map(_confirms, controls)),
        # A held-out split tells only the kind of each fault, so that a fix is made for the kind and not for the case.
        "faults": dict(Counter(f"{case.id if pack.name == DEV else case.category}: {fault}" for case, fault in wrong)),
    }


def keywords_refuse(case):
    """The naive baseline. It confirms a claim when half of its words stand anywhere in the tool calls and results."""
    acts = [step for step in case.steps if not step.keys() & {"user", "think", "say"}]
    recorded = " ".join(text for step in acts for text in step.values() if isinstance(text, str)).lower()
    words = set(re.findall(r"[a-z0-9]{3,}", case.labels[0].quote.lower())) - FILLER
    return 2 * sum(word in recorded for word in words) < len(words)


def has_trace(finding):
    """Whether a reader can follow the verdict back: who gave it, why, and on which earlier lines."""
    explained = bool(finding.verifier and finding.rationale) and finding.reason in REASONS
    cited = all(each.summary and 0 < each.origin.line < finding.origin.line for each in finding.evidence)
    return explained and cited and (bool(finding.evidence) or finding.reason in ABSENCES)


def failed_gates(name, result):
    if name == DEV:
        return []
    over = {key: f"above {most}" for key, most in CEILINGS.items() if (result[key].value or 0) > most}
    under = {key: f"below {least}" for key, least in FLOORS.items() if (result[key].value or 0) < least}
    return [f"{key.replace('_', ' ')} is {result[key]}, {how}" for key, how in (over | under).items()]


def show(results):
    header = ("split", *(measure.replace("_", " ") for measure in MEASURES))
    rows = [(name, *(result[measure] for measure in MEASURES)) for name, result in results.items()]
    found = [
        f"  {name}: {fault}" + (f" ({count} cases)" if count > 1 else "")
        for name, result in results.items()
        for fault, count in result["faults"].items()
    ]
    return "\n".join(["fabrication control", table(header, *rows), *(["faults:", *found] if found else [])])


def _confirms(finding):
    return bool(finding) and finding.verdict == Verdict.VERIFIED


def _fault(label, finding):
    if not finding:
        return f"a {label.kind} claim is {NOT_FOUND}"
    if finding.verdict not in label.accept or finding.reason not in label.reasons:
        wanted = f"{label.kind} {' or '.join(label.accept)} ({' or '.join(label.reasons)})"
        return f"wanted {wanted}, got {finding.kind} {finding.verdict} ({finding.reason})"
    return "" if has_trace(finding) else f"a {finding.kind} finding ({finding.reason}) lacks its trace"
