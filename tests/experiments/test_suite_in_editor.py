"""Run the whole suite, through the real server."""

import asyncio

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from tests.experiments.projects import BAD, GOOD, UNITTEST, snapshot
from tests.experiments.test_editor import desk  # noqa: F401
from tests.server.conftest import start  # noqa: F401
from tests.server.editor import as_json

RUN_SUITE = "fornax.runSuite"


async def test_it_asks_first_and_answers_with_the_review(desk):  # noqa: F811
    desk.hears_a_true_claim()
    editor = await desk.open()
    desk.cart.write_text(desk.cart.read_text().replace(GOOD, BAD))
    before = snapshot(desk.root)

    desk.answer = "Cancel"
    declined = as_json(await editor.execute(RUN_SUITE, root=str(desk.root)))
    desk.answer = "Run once"
    review = as_json(await editor.execute(RUN_SUITE))

    assert all(f"Command: {UNITTEST}\n" in prompt.message for prompt in desk.prompts) and len(desk.prompts) == 2
    assert [item["reason"] for item in declined["open"]] == ["unchecked_change"]
    assert [item["reason"] for item in review["open"]] == ["failing_check"]
    assert [(check["basis"], check["fresh"]) for check in review["checks"]] == [("reproduced", True)]
    assert snapshot(desk.root) == before


async def test_it_can_be_cancelled_and_runs_only_in_the_workspace(desk, tmp_path):  # noqa: F811
    desk.hears_a_true_claim()
    editor = await desk.open()
    desk.gate.touch()

    running = asyncio.create_task(editor.execute(RUN_SUITE))
    await desk.waits_at_the_gate()
    await editor.execute("fornax.cancel", root=str(desk.root))

    assert [check["basis"] for check in as_json(await running)["checks"]] == ["recorded"]
    with pytest.raises(JsonRpcInvalidParams):
        await editor.execute(RUN_SUITE, root=str(tmp_path))
