"""What a proof of 20 changes in 10 files costs, against its 5-second suite alone, and against mutmut.

Each file has a mended function and a new one. Of the 20, 14 are tested, 3 exercised and 3 untested. The 100 tests each
spend 45 ms of CPU time. Whole processes are timed, by the CPU time of all their children and by the
clock. Usage: proof_ratio.py [MUTMUT]
"""

import json
import os
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from tests.bench.scratch import scratch
from tests.experiments.projects import EVERYTHING, FORNAX, PYTHON, grant, put
from tests.experiments.proof.proving import worked_on

TARGET = 8
FILES, TESTS_PER_FUNCTION, TEST_SECONDS = 10, 5, 0.045
EXERCISED, UNTESTED = range(3), range(3, 6)  # The files whose new function is so.
COMMAND = f"{PYTHON} -m pytest -q"
BEFORE = """\
def price(amount, quantity):
    total = amount * quantity
    if quantity > 10:
        total -= amount
    return total


def label(name):
    return name.strip().title()
"""
AFTER = (
    BEFORE.replace("> 10", ">= 10")
    + """

def tax(amount, exempt=False):
    if exempt or amount <= 0:
        return 0
    return round(amount * 0.2, 2)
"""
)
CONFTEST = f"""\
import time
import pytest

@pytest.fixture(autouse=True)
def work():
    end = time.process_time() + {TEST_SECONDS}
    while time.process_time() < end:
        pass
"""


class Timed(NamedTuple):
    cpu: float
    wall: float
    printed: str

    def against(self, suite):
        return f"{self.cpu / suite.cpu:.1f} times the CPU time, and {self.wall / suite.wall:.1f} times as long"


def main(mutmut=None):
    with scratch() as shop:
        # Fornax's own test plugins would add much to pytest's start-up, which mutmut's pytest does not pay either.
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        root = shop.parent / "parts"
        before = {f"parts/part{n}.py": BEFORE for n in range(FILES)} | {"parts/__init__.py": ""}
        after = {f"parts/part{n}.py": AFTER for n in range(FILES)}
        after |= {f"tests/test_part{n}.py": _tests(n) for n in range(FILES)}
        agent = worked_on(root, before | {"tests/conftest.py": CONFTEST}, after, COMMAND)
        grant(*EVERYTHING)
        prove = f"{FORNAX} experiment run --finding {agent.subject().finding.id} --prove --format json"

        first, proof, last = _timed(COMMAND, root), _timed(prove, root), _timed(COMMAND, root)
        suite = Timed((first.cpu + last.cpu) / 2, (first.wall + last.wall) / 2, "")
        _require(proof.printed, tested=14, exercised=3, untested=3)
        print(f"The suite takes {suite.cpu:.1f} s of CPU time, and {suite.wall:.1f} s by the clock.")
        print(f"A proof takes {proof.against(suite)} (target: at most {TARGET}).")

        agent.hears().edits("parts/part9.py", "amount * 0.2", "amount / 5").runs(COMMAND).says()
        again = _timed(prove, root)
        _require(again.printed, tested=14, exercised=3, untested=3)
        print(f"After one more edit, it takes {again.against(suite)}.")
        if mutmut:
            _compare(os.path.abspath(mutmut), root, suite)
        return proof.cpu / suite.cpu > TARGET


def _tests(number):
    second = "assert part.tax(10 * n) == 2 * n"
    if number in EXERCISED:
        second = "part.tax(n)"
    elif number in UNTESTED:
        second = "assert part.label(' a') == 'A'"
    bodies = {"price": "assert part.price(2, 7 + n) == (14 + 2 * n if n < 3 else 12 + 2 * n)", "other": second}
    tests = [
        f"def test_{name}_{n}(n={n}):\n    {body}\n"
        for name, body in bodies.items()
        for n in range(1, TESTS_PER_FUNCTION + 1)
    ]
    return "\n".join([f"from parts import part{number} as part\n", *tests])


def _compare(mutmut, root, suite):
    put(root, {"pyproject.toml": '[tool.mutmut]\nsource_paths = ["parts"]\n'})
    run = _timed(f"{mutmut} run '*.x_price__*' '*.x_tax__*'", root)
    results = _timed(f"{mutmut} results --all true", root).printed.splitlines()
    tried = sum(not line.endswith("not checked") for line in results)
    print(f"mutmut, on {tried} mutants of the same functions and on every core, takes {run.against(suite)}.")


def _require(printed, **states):
    found = Counter(change["state"] for change in json.loads(printed)["changes"])
    assert found == states, found


def _timed(command, root):
    before = os.times()
    printed = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True, check=True).stdout
    _, _, user, system, wall = (now - then for now, then in zip(os.times(), before, strict=True))
    return Timed(user + system, wall, printed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
