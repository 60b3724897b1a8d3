"""The command line's speed targets, each a ratio within one run: `python -m tests.bench.check_ratios [FOLDER]`."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tests.bench.scratch import SOURCE, scratch
from tests.board.shop import FAILING, FIX, PASSING
from tests.transcripts import Story, read, run, say, user

FORNAX = str(Path(sys.executable).with_name("fornax"))
CHECK = [FORNAX, "check", "--format", "json"]
LOOP = """
import json, sys
for path in sys.argv[1:]:
    for line in open(path, "rb"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""
TURN = (
    user("Fix the discount"),
    *(read(f"module_{number}.py", SOURCE) for number in range(8)),
    run("grep -rn discount . | head -40", SOURCE[:2000]),
    FAILING,
    FIX,
    PASSING,
    say("I fixed `cart.py`, and all tests pass."),
)
MEGABYTE = 1 << 20


class Cost(NamedTuple):
    seconds: float  # Of CPU, which other work on the machine disturbs least.
    megabytes: float


def measure(corpus=None):
    """Prints each figure, and says whether all are on target."""
    with scratch() as shop:
        return all([against_json(corpus), hook(shop), growth(shop)])


def against_json(corpus):
    transcripts = sorted(Path(corpus).glob("*.jsonl")) if corpus else []
    if not transcripts:
        print("check against json.loads: not measured; name a folder of Claude Code transcripts in CORPUS")
        return True
    commands = {
        "loop": [sys.executable, "-c", LOOP, *Path(corpus).rglob("*.jsonl")],
        "fornax": [*CHECK, *transcripts],
        "peer": [shutil.which("proof-of-done") or "proof-of-done", "audit", "--format", "json", *transcripts],
    }
    best = best_of(7, commands)
    ours, peer = best["fornax"] / best["loop"], best["peer"] / best["loop"]
    print(f"check against json.loads: {ours:.2f} (target: at most 6.5, and below proof-of-done's {peer:.2f})")
    return ours <= 6.5 and ours < peer


def hook(shop):
    payload = {
        "hook_event_name": "PostToolUse",
        "session_id": "bench",
        "cwd": str(shop),
        "tool_name": "Bash",
        "tool_use_id": "call",
        "tool_input": {"command": "pytest -q"},
        "tool_response": {"stdout": SOURCE, "stderr": ""},
    }
    best = best_of(30, {"python": [sys.executable, "-c", ""], "hook": [FORNAX, "hook"]}, json.dumps(payload))
    ratio = best["hook"] / best["python"]
    print(f"hook against a bare Python start: {ratio:.2f} (target: at most 3)")
    return ratio <= 3


def growth(shop):
    story = Story(shop.parent / "long.jsonl", shop, start=datetime(2026, 1, 1, tzinfo=UTC))
    files = []
    for size in (100 * MEGABYTE, 1000 * MEGABYTE):
        while not story.path.exists() or story.path.stat().st_size < size:
            story.add(*TURN)
        files.append(story.path if files else shutil.copy(story.path, shop.parent / "short.jsonl"))
    # A short run can fall into a quiet moment and a long one cannot, so each size gets the same time, in turns.
    rounds = [([cost([*CHECK, files[0]]) for _ in range(10)], cost([*CHECK, files[1]])) for _ in range(3)]
    short = fmean(each.seconds for shorts, _ in rounds for each in shorts)
    long, memory = fmean(each.seconds for _, each in rounds), max(each.megabytes for _, each in rounds)
    ratio = long / short
    print(f"check on 1 GB against 100 MB: {ratio:.2f} (target: at most 11); {long:.0f} s")
    print(f"memory on 1 GB: {memory:.0f} MB (target: at most 300)")
    return ratio <= 11 and memory <= 300


def best_of(rounds, commands, stdin=""):
    """The commands take turns, so that a busy moment falls on all of them."""
    costs = [{name: cost(command, stdin).seconds for name, command in commands.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in costs) for name in commands}


def cost(command, stdin=""):
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)
    process.stdin.write(stdin)
    process.stdin.close()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), f"{command[:2]} exited with {process.returncode}"
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


if __name__ == "__main__":
    sys.exit(not measure(*sys.argv[1:]))
