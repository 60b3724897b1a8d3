"""Keeps packs frozen, and the hard tier's rates from falling."""

import json

from tests.evals.packs import BadPack


def read_pins(path):
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise BadPack(f"{path}: {error}") from error


def require_frozen(packs, pins, *, allow_new):
    digests = {pack.name: pack.digest for pack in packs}
    for name, pin in pins.items():
        if name not in digests:
            raise BadPack(f"{name} is pinned, but its file is gone")
        if digests[name] != pin["sha256"]:
            raise BadPack(f"{name} differs from its pinned digest. Restore it: new cases go in a new pack.")
    if not allow_new and (new := sorted(digests.keys() - pins.keys())):
        raise BadPack(f"{new[0]} is not pinned yet. Freeze it with: make eval-pin")


def write_pins(path, packs, hard_results):
    pins = {pack.name: {"sha256": pack.digest} for pack in packs}
    for name, result in hard_results.items():
        pins[name] |= {"right": result["right"].part, "missed": sorted(result["missed"])}
    path.write_text(json.dumps(pins, indent=2) + "\n", encoding="utf-8")
    return pins
