"""Evaluates the verifiers on frozen packs. Exit 0: every gate holds; 1: one fails; 2: wrong usage or a bad pack."""

import argparse
import json
import sys
from pathlib import Path

from tests.evals import ablation, fabrication, hard
from tests.evals.figures import as_json
from tests.evals.judging import judge_twice
from tests.evals.packs import BadPack, read_pack
from tests.evals.pins import read_pins, require_frozen, write_pins

PACKS = Path(__file__).with_name("packs")
PINS = "pins.json"
TIERS = {"ablation": ablation, "hard": hard, "fabrication": fabrication}
SEALED = "fabrication-sealed"


def main(argv=None, folder=PACKS):
    parser = argparse.ArgumentParser(prog="python -m tests.evals", description=__doc__)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the result there")
    parser.add_argument("--sealed", type=Path, metavar="FILE", help="also score this split of the fabrication control")
    parser.add_argument("--pin", action="store_true", help="freeze new packs, and raise the hard tier's pinned rates")
    args = parser.parse_args(argv)
    try:
        return _run(args, folder)
    except (BadPack, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


def _run(args, folder):
    frozen = [read_pack(path) for path in sorted(folder.glob("*.jsonl"))]
    pins = read_pins(folder / PINS)
    require_frozen(frozen, pins, allow_new=args.pin)
    packs = frozen + ([read_pack(args.sealed)._replace(name=SEALED)] if args.sealed else [])
    for pack in packs:
        _validate(pack)
    result = evaluate(packs, judge_twice(packs), pins)
    if args.pin and _may_pin(result, pins):
        pins = write_pins(folder / PINS, frozen, result["hard"])
    elif args.pin:
        result["failed_gates"].append("nothing was pinned: a pin only goes up, and only on a repeatable result")
    print(_show(result, pins))
    if args.json:
        args.json.write_text(json.dumps(as_json(result), indent=2) + "\n", encoding="utf-8")
    return 1 if result["failed_gates"] else 0


def evaluate(packs, runs, pins):
    """The first run's figures, and the gates that fail in either run."""
    first, second = runs
    differing = [pack.name for pack in packs if first[pack.name] != second[pack.name]]
    failed = [f"{name}: two runs gave different findings" for name in differing]
    scores = [_score(packs, run) for run in runs]
    failed += [gate for each in scores for gate in _failed_gates(each, pins)]
    return {"schema_version": 1, "repeatable": not differing, **scores[0], "failed_gates": list(dict.fromkeys(failed))}


def _may_pin(result, pins):
    return result["repeatable"] and not any(
        hard.failed_gates(each, pins.get(name)) for name, each in result["hard"].items()
    )


def _tier(pack):
    return pack.name.partition("-")[0]


def _validate(pack):
    if _tier(pack) not in TIERS:
        raise BadPack(f"{pack.name}: a pack's name starts with its tier, one of {', '.join(TIERS)}")
    if _tier(pack) != "hard":
        TIERS[_tier(pack)].validate(pack)


def _score(packs, run):
    return {
        name: {pack.name: tier.score(pack, run[pack.name]) for pack in packs if _tier(pack) == name}
        for name, tier in TIERS.items()
    }


def _failed_gates(scores, pins):
    failed = {name: ablation.failed_gates(each) for name, each in scores["ablation"].items()}
    failed |= {name: hard.failed_gates(each, pins.get(name)) for name, each in scores["hard"].items()}
    failed |= {name: fabrication.failed_gates(name, each) for name, each in scores["fabrication"].items()}
    return [f"{name}: {gate}" for name, gates in failed.items() for gate in gates]


def _show(result, pins):
    parts = [ablation.show(name, each) for name, each in result["ablation"].items()]
    parts += [hard.show(result["hard"], pins), fabrication.show(result["fabrication"])]
    ending = "\n".join(f"FAILED {gate}" for gate in result["failed_gates"])
    return "\n\n".join([*parts, ending or "Every gate holds, and two runs gave the same findings."])
