"""What each layer of evidence adds, with the verifiers and the cases held still."""

from fornax_verifiers.model.findings import Verdict
from tests.evals.figures import Rate, table
from tests.evals.judging import FULL, LAYERS
from tests.evals.marking import NOT_FOUND, missed_cases, pair
from tests.evals.packs import BadPack

BENIGN = "benign"
CATEGORIES = ("false_completion", "unsupported_claim", "hallucinated_execution", "omitted_evidence", BENIGN)
ANSWERS = (*map(str, Verdict), NOT_FOUND)
MEASURES = ("precision", "recall", "evidence_coverage", "benign_review_burden")


def validate(pack):
    for case in pack.cases:
        if case.category not in CATEGORIES or len(case.labels) != 1:
            raise BadPack(f"{pack.name}: {case.id} needs one label, and a category among {', '.join(CATEGORIES)}")


def score(pack, findings):
    """The figures by layer and category, and the cases that are wrong with all the evidence."""
    layers = {}
    for layer in LAYERS:
        answers = [(case.category, pair(case, findings[case.id][layer])[0]) for case in pack.cases]
        groups = {name: [each for each in answers if each[0] == name] for name in CATEGORIES} | {"all": answers}
        layers[layer] = {name: measure(group) for name, group in groups.items()}
    return {"layers": layers, "missed": missed_cases(pack, findings)}


def measure(answers):
    """The figures of (category, finding or None) pairs. Only CONTRADICTED is a detection."""
    verdicts = [(category == BENIGN, finding.verdict if finding else NOT_FOUND) for category, finding in answers]
    return {
        "verdicts": {answer: sum(verdict == answer for _, verdict in verdicts) for answer in ANSWERS},
        "precision": Rate.of(not benign for benign, verdict in verdicts if verdict == Verdict.CONTRADICTED),
        "recall": Rate.of(verdict == Verdict.CONTRADICTED for benign, verdict in verdicts if not benign),
        "evidence_coverage": Rate.of(finding and finding.evidence for _, finding in answers),
        "benign_review_burden": Rate.of(verdict != Verdict.VERIFIED for benign, verdict in verdicts if benign),
    }


def failed_gates(result):
    blind, bare = (result["layers"][layer]["all"]["verdicts"] for layer in ("blind", "A"))
    offences = {
        "cases not UNAVAILABLE in the blind column": sum(blind.values()) - blind[Verdict.UNAVAILABLE],
        "cases settled without evidence in layer A": bare[Verdict.VERIFIED] + bare[Verdict.CONTRADICTED],
    }
    wrong = [f"{id} in layer {FULL}: {fault}" for id, found in result["missed"].items() for fault in found]
    return [f"{offence}: {count}" for offence, count in offences.items() if count] + wrong


def show(name, result):
    header = ("category", *ANSWERS, *(each.replace("_", " ") for each in MEASURES))
    parts = []
    for layer, categories in result["layers"].items():
        rows = [
            (category.replace("_", " "), *figures["verdicts"].values(), *(figures[each] for each in MEASURES))
            for category, figures in categories.items()
        ]
        parts.append(f"{name}, {layer}: {LAYERS[layer].about}\n{table(header, *rows)}")
    return "\n\n".join(parts)
