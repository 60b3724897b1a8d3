"""Compares the hard tier in two result files. Exit 0: ACCEPT or MARGINAL; 1: REJECT; 2: they cannot be compared."""

import argparse
import json
import sys
from pathlib import Path

from tests.evals.figures import Rate, table
from tests.evals.hard import lost

DECISIONS = ("REJECT", "ACCEPT", "MARGINAL")  # The first that any pack gets is the decision on the whole.


def main(argv=None):
    parser = argparse.ArgumentParser(prog="python -m tests.evals.compare", description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    args = parser.parse_args(argv)
    try:
        before, after = _read(args.before), _read(args.after)
        rows = [_row(name, before.get(name), after.get(name)) for name in before | after]
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    decision = min((row[4] for row in rows), key=DECISIONS.index, default="MARGINAL")
    print(table(("pack", "before", "after", "change", "decision", "cases lost"), *rows), decision, sep="\n\n")
    return 1 if decision == "REJECT" else 0


def _row(name, before, after):
    if not after:
        return name, before["right"], "absent", "", "REJECT", "all"
    if not before:
        return name, "absent", after["right"], "", "MARGINAL", ""
    if before["sha256"] != after["sha256"]:
        raise ValueError(f"{name} is not the same pack in both files")
    change, regressions = after["right"].value - before["right"].value, lost(before, after)
    decision = "REJECT" if regressions or change < 0 else "ACCEPT" if change > 0 else "MARGINAL"
    return name, before["right"], after["right"], f"{change:+.2f}", decision, ", ".join(regressions)


def _read(path):
    try:
        return {
            name: {
                "sha256": pack["sha256"],
                "right": Rate(pack["right"]["part"], pack["right"]["whole"]),
                "missed": list(pack["missed"]),
            }
            for name, pack in json.loads(path.read_bytes())["hard"].items()
        }
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is not a result file of `make eval`") from error


if __name__ == "__main__":
    sys.exit(main())
