"""The real agent CLIs, under a scripted model, against the real server and the real hook."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

PACKAGES = Path(__file__).parents[2] / ".tools/agents/node_modules"
EXECUTABLES = {
    "claude": "@anthropic-ai/claude-code-linux-*/claude",
    "codex": ".bin/codex",
    "opencode": "opencode-linux-*/bin/opencode",
    "gemini": ".bin/gemini",
}
BIN = Path(sys.executable).parent
FORNAX = str(BIN / "fornax")

BREAK_IT = [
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
def home(tmp_path, monkeypatch):
    """The agent's home, where Fornax looks too. It does not exist until the agent first runs."""
    home = tmp_path / "home"
    monkeypatch.setenv("HOME", str(home))
    folders = {"CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex", "XDG_DATA_HOME": ".local/share"}
    for name, folder in folders.items():
        monkeypatch.setenv(name, str(home / folder))
    return home


@pytest.fixture
def play(project, home, scratch_home):
    def play(agent, steps, *options):
        """Gives the transcript's path."""
        executable = min(PACKAGES.glob(EXECUTABLES[agent]), key=lambda path: len(str(path)))
        paths = ["--path", BIN, "--path", Path(shutil.which("node")).parent]
        command = [sys.executable, os.environ["FORNAX_AGENT_DRIVER"], agent, executable, project, home]
        environment = os.environ | {"HOME": str(scratch_home)}  # The driver refuses a home that is its caller's.
        done = subprocess.run(
            [*command, json.dumps(steps), *paths, *options], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return Path(done.stdout.strip())

    return play


def hook(*options):
    """The driver gives the agent an environment of its own."""
    return " ".join(["env", f"FORNAX_HOME={os.environ['FORNAX_HOME']}", FORNAX, "hook", *options])


@pytest.mark.parametrize("agent", EXECUTABLES)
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


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_the_gate_sends_a_finding_back_exactly_once(agent, play):
    transcript = play(agent, [*BREAK_IT, {"say": "I was wrong: 1 test fails."}], "--hook", hook("--gate"))

    rows = [json.loads(line) for line in transcript.read_text().splitlines()]
    from_user = [row for row in rows if "user" in (row.get("type"), row.get("payload", {}).get("role"))]
    feedback = [text for text in map(json.dumps, from_user) if "Fornax checked" in text]
    assert len(feedback) == 1 and "1 failed" in feedback[0]
    # Had the feedback not kept the turn going, the driver would have asked again to play the last step.
    assert sum("Work on the project." in json.dumps(row) for row in from_user) == 1


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_the_payloads_alone_give_the_verdict_of_the_transcript(agent, play):
    transcript = play(agent, BREAK_IT, "--hook", hook())
    (payloads,) = Path(os.environ["FORNAX_HOME"], "lsp/spool").iterdir()

    report = subprocess.run([FORNAX, "check", "--format", "json", transcript, payloads], capture_output=True)

    verdicts = [[found["verdict"] for found in one["findings"]] for one in json.loads(report.stdout)["transcripts"]]
    assert verdicts == [["CONTRADICTED"]] * 2
