"""Experiments through the real server."""

import asyncio
import os
import re
import uuid
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcRequestCancelled

from tests.experiments.projects import (
    BAD,
    EVERYTHING,
    GOOD,
    RATE_TEST,
    SANDBOXED,
    UNITTEST,
    Agent,
    grant,
    is_running,
    repository,
    snapshot,
    suite,
)
from tests.server.conftest import start  # noqa: F401
from tests.server.editor import as_json, until

REVERT, ATTRIBUTE, RERUN = "fornax.experiment.revert", "fornax.experiment.attribute", "fornax.rerun"
ON_SAVE = "[verify]\nrerun_on_save = true\n"
CART = f"FIRST = 1\n\n\n{GOOD}"


class Desk:
    """A project, its agent and the user's editors. While the gate is shut, the suite waits in a process of its own."""

    def __init__(self, root, start):  # noqa: F811
        self.root, self.cart, self._start = root, root / "cart.py", start
        self.gate, self.marker = Path(os.environ["HOME"], "shut"), f"fornax-test-{uuid.uuid4().hex}"
        wait = f"os.path.exists({str(self.gate)!r}) and subprocess.run([sys.executable, 'wait.py', {self.marker!r}])"
        files = {
            "cart.py": CART,
            "wait.py": f"import os, time\nwhile os.path.exists({str(self.gate)!r}):\n    time.sleep(0.02)\n",
            "test_cart.py": suite(wait, RATE_TEST, imports="import cart, subprocess, sys"),
        }
        self.agent = Agent(repository(root, files)).hears()
        self.prompts, self.answer = [], "Run once"

    def hears_a_false_claim(self):
        self.agent.runs().edits("cart.py", "FIRST = 1", "FIRST = 2").edits("cart.py", GOOD, BAD).runs().says()

    def hears_a_true_claim(self):
        self.agent.edits("cart.py", "FIRST = 1", "FIRST = 2").runs().says()

    async def open(self, **how):
        editor = await self._start(self.root, **how)
        editor.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._reply(params))
        self.finding = (await until(editor.findings))[-1]["id"]
        editor.open(self.cart)
        return editor

    async def waits_at_the_gate(self):
        await until(lambda: is_running(self.marker))

    def _reply(self, params):
        self.prompts.append(params)
        return self.answer and types.MessageActionItem(title=self.answer)


@pytest.fixture
def desk(root, start, needs):  # noqa: F811
    needs("ps")
    return Desk(root, start)


async def outcome(editor, command, finding, **argument):
    ((name, body),) = as_json(await editor.execute(command, finding, **argument))["outcome"].items()
    return name, body


async def lens(editor, document, words):
    async def find():
        return next((each.command for each in await editor.lenses(document) if words in each.command.title), None)

    return await until(find)


async def test_a_plain_client_is_asked_once_and_gets_the_result_object(desk, isolation):
    desk.hears_a_false_claim()
    editor, before = await desk.open(kind="plain"), snapshot(desk.root)

    name, body = await outcome(editor, REVERT, desk.finding, paths=["cart.py"])

    assert (name, body["hypothesis_relation"], body["hypothesis_claim_id"]) == ("completed", "supports", desk.finding)
    (prompt,) = desk.prompts
    assert [action.title for action in prompt.actions] == ["Run once", "Always for this command", "Cancel"]
    assert f"Command: {UNITTEST}\n" in prompt.message
    named = [effect for effect in EVERYTHING if effect in prompt.message]
    assert named == (EVERYTHING if isolation == "copy" else SANDBOXED)
    assert "1 test fails with the change to cart.py" in editor.client.messages[-1].message
    assert snapshot(desk.root) == before


async def test_the_guilty_hunk_gets_a_diagnostic_that_survives_a_restart_and_goes_stale(desk):
    desk.hears_a_false_claim()
    editor = await desk.open()
    offer = await lens(editor, desk.cart, "Find the cause")

    await editor.execute(offer.command, **offer.arguments[0])

    steps = [step for reports in editor.client.progress_reports.values() for step in reports]
    assert any(getattr(step, "title", "") == "Find the cause" and step.cancellable for step in steps)
    assert any("the intervention" in (step.message or "") for step in steps)
    await editor.stop()
    editor = await desk.open()
    blame = await until(lambda: [each for each in editor.diagnostics(desk.cart) if "The cause is" in each.message])
    assert [editor.words(desk.cart, each.range) for each in blame] == [BAD.strip()]
    await lens(editor, desk.cart, "Experiment: caused by cart.py:4")
    editor.save(desk.cart, CART)
    await lens(editor, desk.cart, "Re-run")


async def test_a_settled_claim_has_its_verdict_and_is_no_longer_offered_that_revert_first(desk):
    desk.agent.edits("cart.py", GOOD, BAD).runs().says("That failure is pre-existing.")
    editor = await desk.open()

    await editor.execute(REVERT, desk.finding)

    await verdict(editor, "CONTRADICTED")
    await lens(editor, desk.cart, "Contradicted")
    assert not any("Revert" in title for title in await editor.titles(desk.cart))


async def test_only_always_spares_the_next_prompt(desk):
    desk.hears_a_true_claim()
    editor = await desk.open()

    for desk.answer in ("Cancel", None):
        assert (await outcome(editor, REVERT, desk.finding))[0] == "blocked"
    for desk.answer in ("Run once", "Always for this command", "Cancel"):
        finding = as_json(await editor.execute(RERUN, desk.finding))

    assert len(desk.prompts) == 4
    assert (finding["id"], finding["verdict"], finding["basis"]) == (desk.finding, "VERIFIED", "reproduced")
    desk.agent.runs(f"{UNITTEST} -v").says()
    other = await until(lambda: _newer(editor, desk.finding))
    assert (await outcome(editor, REVERT, other))[0] == "blocked"


async def test_what_a_rerun_saw_replaces_the_agents_output(desk):
    desk.hears_a_true_claim()
    editor = await desk.open()
    editor.save(desk.cart, CART.replace(GOOD, BAD))

    finding = as_json(await editor.execute(RERUN, desk.finding))

    (evidence,) = finding["evidence"]
    assert "1 failed" in evidence["summary"] and "test_cart.py" in " ".join(finding["depends_on"])
    reply = (await editor.ask("fornax/reply", finding=desk.finding))["text"]
    assert "Recorded" not in reply and "FAILED (failures=1)" in reply
    assert re.search(r"Failing:\n- .*test_1.* \(test_cart.py:\d+\): AssertionError", reply)


async def _newer(editor, finding):
    return next((each["id"] for each in await editor.findings() if each["id"] != finding), None)


async def test_what_cannot_be_done_is_refused_without_a_prompt(desk):
    desk.hears_a_true_claim()
    editor, untrusting = await desk.open(), await desk.open(options={"untrusted": True})

    assert (await outcome(editor, REVERT, desk.finding, paths=["../outside.py"]))[0] == "blocked"
    assert (await outcome(editor, REVERT, desk.finding, edits="tests"))[0] == "inconclusive"
    assert "not trusted" in (await outcome(untrusting, REVERT, desk.finding))[1]["reason"]
    assert not any("Revert" in title or "Prove" in title for title in await untrusting.titles(desk.cart))
    for wrong in ({"paths": "cart.py"}, {"paths": [1]}, {"edits": "some"}):
        with pytest.raises(JsonRpcInvalidParams):
            await editor.execute(REVERT, desk.finding, **wrong)
    assert desk.prompts == []


@pytest.mark.parametrize("by", ["lens", "progress"])
async def test_the_server_answers_while_it_runs_and_can_be_told_to_stop(desk, by):
    desk.hears_a_false_claim()
    editor = await desk.open()
    desk.gate.touch()
    running = asyncio.create_task(outcome(editor, REVERT, desk.finding))
    await desk.waits_at_the_gate()

    cancel = await lens(editor, desk.cart, "Cancel")
    if by == "lens":
        await editor.execute(cancel.command, **cancel.arguments[0])
    else:
        token = list(editor.client.progress_reports)[-1]
        editor.client.window_work_done_progress_cancel(types.WorkDoneProgressCancelParams(token))

    assert await running == ("inconclusive", {"reason": "The experiment was cancelled."})
    assert not is_running(desk.marker)
    await lens(editor, desk.cart, "Find the cause")


async def test_a_killed_server_leaves_no_process_and_the_next_sweeps_its_copy(desk, scratch_home):
    desk.hears_a_false_claim()
    editor, stages = await desk.open(), scratch_home / ".fornax/lsp/staging"
    desk.gate.touch()
    running = asyncio.create_task(editor.execute(REVERT, desk.finding))
    await desk.waits_at_the_gate()

    await editor.kill()

    await asyncio.gather(running, return_exceptions=True)
    await until(lambda: not is_running(desk.marker))
    assert os.listdir(stages)
    await desk.open()
    await until(lambda: not os.listdir(stages))


async def test_two_windows_share_one_run(desk):
    desk.hears_a_false_claim()
    first, second = await desk.open(), await desk.open()
    desk.gate.touch()
    running = [asyncio.create_task(first.execute(REVERT, desk.finding))]
    await desk.waits_at_the_gate()
    running += [asyncio.create_task(editor.execute(REVERT, desk.finding)) for editor in (second, first)]
    await lens(second, desk.cart, "Cancel")

    desk.gate.unlink()

    assert len({as_json(result)["experiment_id"] for result in await asyncio.gather(*running)}) == 1
    assert len(desk.prompts) == 1
    await lens(second, desk.cart, "Experiment: 1 test fails only with")


async def verdict(editor, expected):
    async def find():
        finding = (await editor.findings())[-1]
        return (finding["verdict"], finding["basis"], finding["freshness"]) == (expected, "reproduced", "current")

    await until(find)


async def test_an_experiment_stops_when_every_request_for_it_is_withdrawn(desk, bubblewrap):
    desk.hears_a_false_claim()
    editor = await desk.open()
    desk.gate.touch()
    params = types.ExecuteCommandParams(REVERT, [{"finding": desk.finding}])
    send = editor.client.protocol.send_request_async
    answers = {
        name: asyncio.create_task(send(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id=name))
        for name in ("first", "second")
    }
    await desk.waits_at_the_gate()

    async def withdraw(name):
        editor.client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(id=name))
        with pytest.raises(JsonRpcRequestCancelled):
            await answers[name]

    await withdraw("first")
    await lens(editor, desk.cart, "Cancel")
    assert is_running(desk.marker)
    await withdraw("second")
    await until(lambda: not is_running(desk.marker))


async def test_a_save_reruns_the_check_and_a_newer_save_cancels_the_older_run(desk, sandbox):
    grant(*SANDBOXED, more=ON_SAVE)
    desk.hears_a_true_claim()
    editor = await desk.open()

    editor.save(desk.cart, BAD)
    await verdict(editor, "CONTRADICTED")

    desk.gate.touch()
    editor.save(desk.cart, f"{BAD}# still wrong\n")
    await desk.waits_at_the_gate()
    editor.save(desk.cart, GOOD)
    await until(lambda: not is_running(desk.marker))
    desk.gate.unlink()
    await verdict(editor, "VERIFIED")
    assert desk.prompts == editor.client.messages == []


@pytest.mark.parametrize("lacking", ["a grant", "a sandbox"])
async def test_a_save_runs_nothing_without(desk, request, scratch_home, lacking):
    request.getfixturevalue("no_sandbox" if lacking == "a sandbox" else "bubblewrap")
    grant(*(EVERYTHING if lacking == "a sandbox" else EVERYTHING[:1]), more=ON_SAVE)
    desk.hears_a_true_claim()
    editor = await desk.open()

    editor.save(desk.cart, BAD)

    # The lock folder shows that the re-run was considered, and the lens that it is over.
    await until((scratch_home / ".fornax/lsp/locks").exists)
    await lens(editor, desk.cart, "Re-run")
    assert not (scratch_home / ".fornax/lsp/staging").exists()
    assert desk.prompts == []
