"""What a proof of 20 changes in 10 files costs, against its 5-second suite alone, and against mutmut.

Each file has a mended function and a new one. Of the 20, 14 are tested, 3 exercised and 3 untested. The 100 tests each
spend 45 ms of CPU time. Whole processes are timed. Usage: proof_ratio.py [MUTMUT]
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter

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


def main(mutmut=None):
    with scratch() as shop:
        root = shop.root.parent / "parts"
        before = {f"parts/part{n}.py": BEFORE for n in range(FILES)} | {"parts/__init__.py": ""}
        after = {f"parts/part{n}.py": AFTER for n in range(FILES)}
        after |= {f"tests/test_part{n}.py": _tests(n) for n in range(FILES)}
        agent = worked_on(root, before | {"tests/conftest.py": CONFTEST}, after, COMMAND)
        grant(*EVERYTHING)
        prove = f"{FORNAX} experiment run --finding {agent.subject().finding.id} --prove --format json"

        alone = [_timed(COMMAND, root)[0]]
        seconds, printed = _timed(prove, root)
        alone.append(_timed(COMMAND, root)[0])
        suite = sum(alone) / len(alone)
        _require(printed, tested=14, exercised=3, untested=3)
        print(f"A proof takes {seconds / suite:.1f} times its suite: {seconds:.1f} s against {suite:.1f} s", end=" ")
        print(f"(target: at most {TARGET}).")

        agent.hears().edits("parts/part9.py", "amount * 0.2", "amount / 5").runs(COMMAND).says()
        again, printed = _timed(prove, root)
        _require(printed, tested=14, exercised=3, untested=3)
        print(f"After one more edit, it takes {again / suite:.1f} times: {again:.1f} s.")
        if mutmut:
            _compare(os.path.abspath(mutmut), root, suite)
        return seconds / suite > TARGET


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
    for children in (1, os.cpu_count()):
        subprocess.run(["rm", "-rf", root / "mutants"], check=True)
        seconds, _ = _timed(f"{mutmut} run --max-children {children} '*.x_price__*' '*.x_tax__*'", root)
        results = _timed(f"{mutmut} results --all true", root)[1].splitlines()
        tried = sum(not line.endswith("not checked") for line in results)
        print(f"mutmut, {children} at a time, takes {seconds / suite:.1f} times for {tried} mutants: {seconds:.1f} s.")


def _require(printed, **states):
    found = Counter(change["state"] for change in json.loads(printed)["changes"])
    assert found == states, found


def _timed(command, root):
    began = time.perf_counter()
    printed = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - began, printed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
