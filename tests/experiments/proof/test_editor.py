"""The proof through the real server."""

# ruff: noqa: F811

import asyncio
import os
from pathlib import Path

import pytest
from lsprotocol import types

from tests.experiments.projects import EVERYTHING, UNITTEST, Agent, grant, repository, suite
from tests.experiments.proof.proving import rewrites
from tests.server.conftest import start  # noqa: F401
from tests.server.editor import as_json, until

PROVE = "fornax.experiment.prove"
AFTER_TURN = "[verify]\nprove_after_turn = true\n"
OLD = "def rate():\n    return 8\n"
CART = "def rate():\n    return 9\n\n\ndef tax():\n    return 1\n"
HOLDS = "self.assertEqual(cart.rate(), 9)"
GAP = ("UNTESTED", "Information", "def tax():")
PROVEN = [(1, "tested", False), (4, "untested", False)]


@pytest.fixture
def agent(root):
    return Agent(repository(root, {"cart.py": OLD})).hears()


def works(agent, test=HOLDS, said="All tests pass."):
    rewrites(agent, {"cart.py": CART, "test_cart.py": suite(test)}).runs(UNITTEST).says(said)


async def opened(start, root):
    editor = await start(root)
    editor.open(root / "cart.py")
    return editor


async def marks(editor, root):
    proof = await editor.ask("fornax/proof", uri=(root / "cart.py").as_uri())
    return [(mark["range"]["start"]["line"], mark["state"], mark["stale"]) for mark in proof]


async def shows(editor, root, wanted):
    async def is_shown():
        return await marks(editor, root) == wanted

    await until(is_shown)


async def test_a_lens_proves_and_the_marks_follow_the_file(root, agent, start):
    grant(*EVERYTHING)
    works(agent)
    editor, cart = await opened(start, root), root / "cart.py"
    (lens,) = [each.command for each in await until(lambda: editor.lenses(cart)) if each.command.command == PROVE]

    result = as_json(await editor.execute(PROVE, **lens.arguments[0]))

    assert [change["state"] for change in result["changes"]] == ["tested", "untested"]
    assert await marks(editor, root) == PROVEN
    await editor.shows(cart, GAP)
    assert "`test_cart.T.test_0`" in await editor.hover(cart, types.Position(line=1, character=6))
    assert await editor.hover(cart, types.Position(line=5, character=6)) is None
    reply = (await editor.ask("fornax/reply", finding=lens.arguments[0]["finding"]))["text"]
    assert "- `cart.py:5-6`: the new function `tax`" in reply
    assert "rate" not in reply

    assert await marks(await opened(start, root), root) == PROVEN
    editor.type(cart, "# Mine.\n" + CART)
    assert await marks(editor, root) == [(2, "tested", False), (5, "untested", False)]
    editor.save(cart, CART.replace("return 1", "return 2"))
    await shows(editor, root, [(1, "tested", True)])


async def test_a_dismissed_gap_keeps_its_mark_and_loses_its_diagnostic(root, agent, start):
    grant(*EVERYTHING)
    works(agent)
    editor, cart = await opened(start, root), root / "cart.py"
    await editor.execute(PROVE, (await until(editor.findings))[-1]["id"])
    (gap,) = await editor.shows(cart, GAP)
    (dismiss,) = [each for each in await editor.actions(cart, gap.range) if "Dismiss this" in each["title"]]

    await editor.execute(dismiss["command"]["command"], **dismiss["command"]["arguments"][0])

    await editor.shows(cart)
    assert await marks(editor, root) == PROVEN


async def test_answers_show_while_it_runs_and_outlast_a_cancel(root, agent, start):
    grant(*EVERYTHING)
    works(agent, "cart.rate() == 9 or __import__('time').sleep(600)")
    editor = await opened(start, root)
    finding = (await until(editor.findings))[-1]["id"]
    partial = [(1, "unknown", False), (4, "untested", False)]

    proving = asyncio.ensure_future(editor.execute(PROVE, finding))
    await shows(editor, root, partial)
    await editor.execute("fornax.cancel", finding)

    assert as_json(await proving)["outcome"] == {"inconclusive": {"reason": "The experiment was cancelled."}}
    assert await marks(editor, root) == partial


@pytest.mark.parametrize("said", ["All tests pass.", "Over to you."])
async def test_it_runs_by_itself_at_low_priority_when_a_turn_ends_green(root, agent, start, said):
    grant(*EVERYTHING, more=AFTER_TURN)
    editor = await start(root)

    works(agent, f"{HOLDS}; assert os.nice(0) == 19 or 'fornax' not in open('cart.py').read()", said)

    await shows(editor, root, PROVEN)
    assert editor.client.messages == []


@pytest.mark.parametrize(
    ("effects", "setting", "test"),
    [(EVERYTHING, "", HOLDS), (EVERYTHING[:1], AFTER_TURN, HOLDS), (EVERYTHING, AFTER_TURN, "self.fail()")],
)
async def test_nothing_runs_by_itself_without_the_setting_a_grant_and_green_tests(
    root,
    agent,
    start,
    effects,
    setting,
    test,
):
    grant(*effects, more=setting)
    editor = await start(root)

    works(agent, test)

    async def is_idle():
        findings = await editor.findings()
        return findings and all(action["command"] != "fornax.cancel" for action in findings[-1]["actions"])

    await until(editor.findings)
    await editor.settle()
    await until(is_idle)
    assert await marks(editor, root) == []
    assert not list(Path(os.environ["FORNAX_HOME"]).glob("lsp/proofs"))
