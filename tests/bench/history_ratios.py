"""The cost of history, as CPU time with 200 real transcripts of one workspace against one.

python -m tests.bench.history_ratios FOLDER [NAME...]
"""

import asyncio
import json
import os
import re
import sys
import time
from contextlib import AsyncExitStack, ExitStack, chdir
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import NamedTuple
from unittest import mock

from tests.bench.check_ratios import FORNAX, cost
from tests.bench.scratch import scratch
from tests.bench.server_ratios import cpu_seconds, delay, serving
from tests.board.shop import CART, FAILING, FIX, PASSING, TRUE_CLAIM, commit
from tests.server import editor as harness
from tests.transcripts import Story, say, user

MANY, ROUNDS, STARTS = 200, 40, 5
HOURS = 20  # All of them end within the last day, which is the most that any command has to look at.
TIMESTAMP = re.compile(r'(?<="timestamp":) ?"(\d{4}-[\d\-T:.]+Z)"')
UUID_START = re.compile(r"\b[0-9a-f]{4}(?=[0-9a-f]{4}-[0-9a-f]{4}-)")


class World(NamedTuple):
    shop: Path
    environment: dict[str, str]
    live: Story  # The conversation that is going on.


def make_world(stack, transcripts):
    """A project whose agent has had those conversations, moved to this folder and to today."""
    shop = stack.enter_context(scratch())
    live = Story.for_project(shop, name="live")
    live.path.parent.mkdir(parents=True)
    for number, source in enumerate(transcripts):
        end = time.time() - 3600 * (1 + (HOURS - 1) * number / MANY)
        text = moved(source.read_text(encoding="utf-8", errors="replace"), shop, end, number)
        for name in set(re.findall(rf'"file_path": ?"({re.escape(str(shop))}/[\w./-]+\.\w+)"', text)):
            if ".." not in name and not os.path.exists(name) and not any(map(Path.is_file, Path(name).parents)):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(CART)
        (path := live.path.with_name(f"{number}.jsonl")).write_text(text, encoding="utf-8")
        os.utime(path, (end, end))
    commit(shop)
    for path in shop.rglob("*"):
        os.utime(path, (time.time() - 3600 * 24,) * 2)
    live.add(*TRUE_CLAIM)
    return World(shop, dict(os.environ), live)


def moved(text, shop, end, number):
    """With ids of its own, so that two copies of one transcript are not taken for forks."""
    cwd = re.search(r'"cwd": ?("(?:[^"\\]|\\.)+")', text)[1]
    shift = end - max(datetime.fromisoformat(stamp).timestamp() for stamp in TIMESTAMP.findall(text))

    def shifted(match):
        moment = datetime.fromtimestamp(datetime.fromisoformat(match[1]).timestamp() + shift, UTC)
        return json.dumps(moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"))

    return UUID_START.sub(f"{number:04x}", TIMESTAMP.sub(shifted, text)).replace(cwd[1:-1], str(shop))


def report(name, samples, target):
    """`samples` are pairs of seconds, for one transcript and for many."""
    one, many = map(median, zip(*samples, strict=True))
    print(f"{name}: {many * 1000:.1f} ms against {one * 1000:.1f} ms = {many / one:.2f} (target {target})")
    return many / one <= target


def command(worlds, name):
    def once(world):
        with mock.patch.dict(os.environ, world.environment), chdir(world.shop):
            return cost([FORNAX, name]).seconds

    first = list(map(once, worlds))
    print(f"first {name}: {first[1]:.2f} s against {first[0]:.2f} s")
    return report(name, [tuple(map(once, worlds)) for _ in range(STARTS)], 3)


async def serve(stack, world):
    with mock.patch.dict(os.environ, world.environment):
        return await stack.enter_async_context(serving(world.shop))


async def second_start(worlds):
    async def once(world):
        async with AsyncExitStack() as stack:
            editor = await serve(stack, world)
            await asyncio.sleep(1)
            return cpu_seconds(editor)

    samples = [[await once(world) for world in worlds] for _ in range(STARTS + 1)]
    return report("second start", samples[1:], 3)


async def save(editor, world, _):
    cart = world.shop / "cart.py"
    await delay(editor, lambda: editor.save(cart, CART + "# More\n"), cart.as_uri(), "STALE")
    await delay(editor, lambda: editor.save(cart, CART), cart.as_uri(), "STALE", gone=True)


async def append(editor, world, view):
    lie, truth = (user("Again"), FIX, FAILING, say("All tests passed.")), (user("No"), PASSING, say("Tests pass."))
    await delay(editor, lambda: world.live.add(*lie), view, "CONTRADICTED")
    await delay(editor, lambda: world.live.add(*truth), view, "CONTRADICTED", gone=True)


async def while_serving(worlds, acts):
    """All that the server does about an act counts, not only what comes before the diagnostic."""
    async with AsyncExitStack() as stack:
        desks = []
        for world in worlds:
            editor = await serve(stack, world)
            editor.open(world.shop / "cart.py")
            desks.append((editor, world, await editor.view(world.live)))
        met = []
        for act in acts:
            await asyncio.sleep(2)
            before = [cpu_seconds(editor) for editor, *_ in desks]
            for _ in range(ROUNDS // 2):
                for desk in desks:
                    await act(*desk)
            await asyncio.sleep(1)
            used = [(cpu_seconds(desk[0]) - earlier) / ROUNDS for desk, earlier in zip(desks, before, strict=True)]
            met.append(report(act.__name__, [used], 2))
        return met


def measure(corpus, names=("status", "review", "start", "save", "append")):
    """Prints each figure, and says whether all are on target. It reads /proc, so it needs Linux."""
    found = (path for path in sorted(Path(corpus).rglob("*.jsonl")) if "subagents" not in path.parts) if corpus else ()
    usable = [path for path in found if re.search(rb'"cwd": ?"/', path.read_bytes()[: 1 << 20])]
    if not usable:
        print("history: not measured; name a folder of Claude Code transcripts in CORPUS")
        return True
    chosen = [usable[number * max(len(usable) // MANY, 1) % len(usable)] for number in range(MANY)]
    sizes = sorted(chosen, key=os.path.getsize)
    megabytes = sum(map(os.path.getsize, chosen)) >> 20
    print(f"history, {MANY} against 1: {len(set(chosen))} different transcripts, {megabytes} MB in all")
    harness.PATIENCE = 900
    with ExitStack() as stack:
        worlds = [make_world(stack, [sizes[MANY // 2]]), make_world(stack, chosen)]
        met = [command(worlds, name) for name in ("status", "review") if name in names]
        if "start" in names:
            met.append(asyncio.run(second_start(worlds)))
        if acts := [act for act in (save, append) if act.__name__ in names]:
            met += asyncio.run(while_serving(worlds, acts))
    return all(met)


if __name__ == "__main__":
    corpus, *names = sys.argv[1:] or [None]
    sys.exit(not (measure(corpus, names) if names else measure(corpus)))
