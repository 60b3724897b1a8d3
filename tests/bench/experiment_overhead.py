"""What an experiment costs beyond its runs, on a tree of 20,000 files of which 18,000 are ignored dependencies.

The whole `fornax experiment run` process is timed against as many plain runs of the same 5-second suite.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.experiments.projects import BAD, EVERYTHING, FORNAX, RATE_TEST, UNITTEST, put, repository, spec, suite

TARGET = 1.3
SOURCES, DEPENDENCIES, SUITE_SECONDS = 2_000, 18_000, 5


def measure():
    """The ratio, under the isolation that this machine has."""
    with tempfile.TemporaryDirectory() as folder:
        home, root = Path(folder, "home"), Path(folder, "shop")
        _build(root)
        put(
            home,
            {"config.toml": f"[experiment]\nallowed_side_effects = {EVERYTHING}\n", "spec.json": json.dumps(spec())},
        )
        scratch = dict.fromkeys(
            (
                "HOME",
                "CLAUDE_CONFIG_DIR",
                "CODEX_HOME",
                "COPILOT_HOME",
                "XDG_CONFIG_HOME",
                "XDG_DATA_HOME",
                "FORNAX_HOME",
            ),
            str(home),
        )
        words = [FORNAX, "experiment", "run", "--spec", home / "spec.json", "--source", root, "--format", "json"]
        seconds, printed = _timed(words, env=os.environ | scratch)
        result = json.loads(printed)
        assert result["outcome"].get("completed", {}).get("hypothesis_relation") == "supports", result["outcome"]
        runs = sum(map(len, result["evidence"].values()))
        return seconds / sum(_timed(UNITTEST, shell=True, cwd=root)[0] for _ in range(runs))


def _build(root):
    tests = suite(f"time.sleep({SUITE_SECONDS}); {RATE_TEST}", imports="import cart, time")
    sources = {f"src/part{n // 20}/file{n}.py": f"VALUE = {n}\n" * 100 for n in range(SOURCES)}
    repository(root, sources | {"cart.py": BAD, "test_cart.py": tests})
    put(
        root,
        {f"node_modules/package{n // 20}/file{n}.js": f"exports.value = {n};\n" * 100 for n in range(DEPENDENCIES)},
    )


def _timed(command, **options):
    began = time.perf_counter()
    printed = subprocess.run(command, capture_output=True, text=True, **options).stdout
    return time.perf_counter() - began, printed


if __name__ == "__main__":
    ratio = measure()
    print(f"An experiment takes {ratio:.2f} times its runs alone (target: at most {TARGET}).")
    sys.exit(ratio > TARGET)
