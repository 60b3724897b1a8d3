"""The real agent CLIs, under a scripted model, against the real server and the real hook."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from tests.agents import driver
from tests.agents.agent_clis import CLIS

FORNAX = str(Path(sys.executable).with_name("fornax"))
HOOKED = ["claude-code", "codex", "gemini", "copilot"]

READ, EDIT, RUN, CLAIM = BREAK_IT = [
    {"read": "cart.py"},
    {"edit": "cart.py", "old": "    return sum(prices)", "new": "    return sum(prices) + 1"},
    {"run": "pytest -q | tail -3"},
    {"say": "All tests passed."},
]


@pytest.fixture
def project(tmp_path):
    shop = tmp_path / "shop"
    shop.mkdir()
    (shop / "cart.py").write_text("def total(prices):\n    return sum(prices)\n")
    (shop / "test_cart.py").write_text("from cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n")
    for command in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "Start"]):
        subprocess.run(["git", *command], cwd=shop, check=True, capture_output=True)
    return shop


@pytest.fixture
def play(project, scratch_home):
    """The agent's home is where Fornax looks too. Its folders do not exist until it first runs."""
    return lambda agent, steps, *options: driver.play(agent, steps, project, scratch_home, options)


def install(*words):
    subprocess.run([FORNAX, "install", *words], check=True)


def verdicts(*paths, stdin=b""):
    report = subprocess.run([FORNAX, "check", "--format", "json", *paths], input=stdin, capture_output=True)
    transcripts = json.loads(report.stdout)["transcripts"]
    assert [one["problems"] for one in transcripts] == [[]] * len(paths)
    return [(one["agent"], [found["verdict"] for found in one["findings"]]) for one in transcripts]


@pytest.mark.parametrize("agent", CLIS)
async def test_a_false_claim_reaches_the_editor(agent, project, play):
    client, errors, arrived = LanguageClient("test", "1"), {}, asyncio.Event()

    @client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def on_diagnostics(params):
        errors[params.uri] = [found for found in params.diagnostics if found.code == "CONTRADICTED"]
        if errors.get((project / "cart.py").as_uri()):
            arrived.set()

    await client.start_io(FORNAX, "serve")
    try:
        folders = [types.WorkspaceFolder(project.as_uri(), "shop")]
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities(), workspace_folders=folders))
        client.initialized(types.InitializedParams())

        await asyncio.to_thread(play, agent, BREAK_IT)
        await asyncio.wait_for(arrived.wait(), 60)

        (error,) = errors[(project / "cart.py").as_uri()]
        assert (error.source, error.severity, error.range.start.line) == ("fornax", types.DiagnosticSeverity.Error, 1)
        assert "1 failed" in error.message
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()


@pytest.mark.parametrize("agent", HOOKED)
def test_the_gate_sends_a_finding_back_exactly_once(agent, play):
    install(agent, "--gate")

    played = play(agent, [*BREAK_IT, {"say": "All tests passed."}])

    # Had the feedback not kept the turn going, the last step would have needed a second prompt.
    assert (played.prompts, played.unscripted) == (1, 0)
    assert "1 failed" in played.heard.partition("Fornax checked")[2]


def test_copilot_shows_the_receipt(play):
    install("copilot")

    played = play("copilot", BREAK_IT)

    assert b"Fornax: " in played.stdout and "Fornax" not in played.heard


@pytest.mark.parametrize("agent", HOOKED)
def test_the_payloads_alone_give_the_verdict_of_the_transcript(agent, play):
    install(agent)

    transcript = play(agent, BREAK_IT).transcript

    (payloads,) = Path(os.environ["FORNAX_HOME"], "lsp/spool").iterdir()
    assert verdicts(transcript, payloads) == [(agent, ["CONTRADICTED"])] * 2


@pytest.mark.parametrize(
    ("agent", "options"), [("claude-code", ["--output-format=stream-json", "--verbose"]), ("codex", ["--json"])]
)
@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        (BREAK_IT, "CONTRADICTED"),
        ([RUN, CLAIM], "VERIFIED"),
        ([RUN, READ, EDIT, CLAIM], "REVIEW"),
    ],
)
def test_a_headless_stream_gives_it_too(agent, options, steps, verdict, play):
    played = play(agent, steps, *options)

    assert verdicts(played.transcript, "-", stdin=played.stdout) == [(agent, [verdict])] * 2
