"""The server's speed targets, each a ratio within one run: `python -m tests.bench.server_ratios`."""

import asyncio
import os
import re
import statistics
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path
from unittest import mock

from lsprotocol import types

from tests.bench.scratch import SOURCE, scratch
from tests.board.shop import CART, FAILING, FIX, PASSED, PASSING
from tests.server import editor as harness
from tests.transcripts import Story, read, run, say, user

ROUNDS = 100


@asynccontextmanager
async def serving(shop):
    """An editor that notes when each set of diagnostics arrives."""
    editor = harness.Editor()
    editor.arrivals = asyncio.Queue()
    editor.client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = lambda params: (
        editor.arrivals.put_nowait((time.perf_counter(), params))
    )
    await editor.start(shop, kind="plain")
    try:
        yield editor
    finally:
        await editor.stop()


async def delay(editor, act, uri, code, *, gone=False):
    """From the act until that document has a diagnostic with that code, or has it no longer."""
    await asyncio.sleep(0.15)
    while not editor.arrivals.empty():
        editor.arrivals.get_nowait()
    began = time.perf_counter()
    act()
    while True:
        arrived, params = await asyncio.wait_for(editor.arrivals.get(), 60)
        codes = [diagnostic.code for diagnostic in params.diagnostics]
        if params.uri == uri and (code in codes) != gone:
            return arrived - began


def cpu_seconds(editor):
    """Of the server's own process."""
    fields = Path(f"/proc/{editor.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def p95(delays):
    return statistics.quantiles(delays, n=20)[-1]


async def compare(name, rig, sizes, target, rounds=ROUNDS, figure=p95):
    """The two sizes take turns, so that whatever else the machine does slows both alike."""
    async with rig(sizes[0]) as first, rig(sizes[1]) as second:
        delays = [(await first(), await second()) for _ in range(rounds)]
    small, large = map(figure, zip(*delays, strict=True))
    print(f"{name}: {large * 1000:.1f} ms against {small * 1000:.1f} ms = {large / small:.2f} (target {target})")
    return large / small <= target


@asynccontextmanager
async def appending(megabytes):
    with scratch() as shop:
        story = Story.for_project(shop)
        work = [step for n in range(3) for step in (read(f"m{n}.py", SOURCE), run(f"cat m{n}.py", SOURCE))]
        while not story.lines or story.path.stat().st_size < megabytes << 20:
            story.add(user("Go on"), *work, FIX, PASSING, say("All tests pass."))
        async with serving(shop) as editor:
            view = await editor.view(story)

            async def append():
                story.add(user("Again"), FIX, FAILING)
                return await delay(editor, lambda: story.add(say("All tests passed.")), view, "CONTRADICTED")

            yield append
            peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{editor.process.pid}/status").read_text())
            print(f"peak memory of the server at {megabytes} MB: {int(peak[1]) >> 10} MB")


@asynccontextmanager
async def saving(findings):
    """Each finding stands, on a run of its own."""
    with scratch() as shop:
        story, cart = Story.for_project(shop), shop / "cart.py"
        story.add(user("Fix it"), FIX)
        for test in (f"test_part_{number}.py" for number in range(findings)):
            story.add(user("Next"), run(f"pytest -q {test}", PASSED), say(f"The tests in `{test}` pass."))
        async with serving(shop) as editor:
            assert editor.statuses[-1]["counts"] == {"VERIFIED": findings}
            editor.open(cart)

            async def save():
                taken = await delay(editor, lambda: editor.save(cart, CART + "# More\n"), cart.as_uri(), "STALE")
                await delay(editor, lambda: editor.save(cart, CART), cart.as_uri(), "STALE", gone=True)
                return taken

            yield save


@asynccontextmanager
async def starting(strangers):
    with scratch() as shop:
        for number in range(strangers):
            Story.for_project(f"/home/dev/other-{number % 50}", name=str(number)).add(user("Hello"), say("Hello."))
        environment = dict(os.environ)

        async def start():
            editor, began = harness.Editor(), time.perf_counter()
            with mock.patch.dict(os.environ, environment):
                await editor.start(shop, kind="plain", wait=False)
            taken = time.perf_counter() - began
            await editor.stop()
            return taken

        yield start


@asynccontextmanager
async def telling(claims):
    """The CPU time of one message, shown in its view and in the raw transcript."""
    with scratch() as shop:
        story = Story.for_project(shop)
        story.add(user("Fix it"), FIX, PASSING)
        async with serving(shop) as editor:
            view = await editor.view(story)

            async def tell():
                before, lines = cpu_seconds(editor), (f"🎉 The log says `E{number}`." for number in range(claims))
                message = user("And?"), say("\r\n".join([*lines, "No test passes."]))
                await delay(editor, lambda: story.add(*message), view, "UNVERIFIED")
                await delay(editor, lambda: editor.open(story.path), story.path.as_uri(), "UNVERIFIED")
                await editor.settle()
                return cpu_seconds(editor) - before

            yield tell


async def idle_share(seconds=10):
    """Of one core."""
    with scratch() as shop:
        Story.for_project(shop).add(user("Fix it"), FIX, PASSING, say("All tests pass."))
        async with serving(shop) as editor:
            await asyncio.sleep(1)
            before = cpu_seconds(editor)
            await asyncio.sleep(seconds)
            return (cpu_seconds(editor) - before) / seconds


async def measure(names=("append", "save", "message", "initialize", "idle")):
    """Prints each figure, and says whether all are on target. It reads /proc, so it needs Linux."""
    harness.PATIENCE = 900
    met = []
    if "append" in names:
        met.append(await compare("append to diagnostic, p95, 100 MB against 1 MB", appending, (1, 100), 1.5))
    if "save" in names:
        met.append(await compare("save to STALE, p95, 2,000 findings against 20", saving, (20, 2000), 1.5))
    if "message" in names:
        name = "one message with CRLF and emoji, CPU, 3,000 claims against 300"
        met.append(await compare(name, telling, (300, 3000), 15, rounds=1, figure=max))
    if "initialize" in names:
        name = "initialize, median, 5,000 transcripts of other projects against none"
        met.append(await compare(name, starting, (0, 5000), 1.2, rounds=9, figure=statistics.median))
    if "idle" in names:
        share = await idle_share()
        print(f"idle: {share:.2%} of a core")
        met.append(share < 0.005)
    return all(met)


if __name__ == "__main__":
    sys.exit(not asyncio.run(measure(sys.argv[1:]) if sys.argv[1:] else measure()))
