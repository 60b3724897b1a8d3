"""Packs that hold the right answers to cases at the edge of what the product can do."""

from tests.evals.figures import Rate, table
from tests.evals.marking import missed_cases


def score(pack, findings):
    missed = missed_cases(pack, findings)
    return {"sha256": pack.digest, "right": Rate.of(case.id not in missed for case in pack.cases), "missed": missed}


def lost(before, after):
    """The cases that were right and are not now. A gain elsewhere does not make up for one."""
    return sorted(set(after["missed"]) - set(before["missed"]))


def failed_gates(result, pin):
    return [f"{id} was right when the rate was pinned" for id in lost(pin, result)] if pin else []


def show(results, pins):
    rows, misses = [], []
    for name, result in results.items():
        pinned = Rate(pins[name]["right"], result["right"].whole) if name in pins else None
        gained = pinned is not None and result["right"].part > pinned.part
        rows.append((name, result["right"], pinned or "no", "keep the gain: make eval-pin" if gained else ""))
        misses += [f"  {id}: {fault}" for id, found in result["missed"].items() for fault in found]
    header = ("pack", "right", "pinned", "note")
    return "\n".join(["hard tier", table(header, *rows), *(["missed:", *misses] if misses else [])])
