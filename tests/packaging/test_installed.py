"""Fornax as its users get it: installed outside the checkout, from a built wheel and from a local git URL."""

import json
import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from tests.cli.shell import FALSE_CLAIM, run_fornax, told
from tests.packaging.checkout import clone, succeed


def wheel(folder):
    """Built from the source distribution, which shows that to be complete too."""
    succeed(sys.executable, "-m", "build", "--outdir", folder / "dist", clone(folder))
    [built] = (folder / "dist").glob("*.whl")
    return built


def git_url(folder):
    return f"git+{clone(folder).as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def scripts(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    environment = folder / "my tools"
    venv.create(environment, symlinks=True)
    python = environment / "bin/python"
    succeed(sys.executable, "-m", "pip", "--python", python, "install", request.param(folder))
    shutil.rmtree(folder / "source")
    return environment / "bin"


@pytest.fixture
def fornax(scripts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return lambda *words: run_fornax(*words, command=[scripts / "fornax"])


def test_check_catches_a_false_claim(fornax):
    told("a.jsonl", *FALSE_CLAIM)

    done = fornax("check", "a.jsonl", "--format", "json")

    assert (done.code, done.json["transcripts"][0]["findings"][0]["verdict"]) == (1, "CONTRADICTED")


def test_the_demo_needs_nothing_more(fornax):
    done = fornax("demo", "--dir", "demo")

    assert (done.code, done.err) == (0, "")
    assert "CONTRADICTED" in done.out


def test_every_module_imports_with_the_declared_dependencies_alone(fornax, scripts):
    script = """
import importlib, pkgutil
for name in ("fornax_lsp", "fornax_watchers", "fornax_verifiers"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, name + "."):
        print(importlib.import_module(module.name).__file__)
"""
    done = run_fornax("-c", script, command=[scripts / "python"])

    assert (done.code, done.err) == (0, "")
    assert {Path(file).is_relative_to(scripts.parent) for file in done.out.splitlines()} == {True}


def test_the_neovim_plugin_is_shipped_and_its_server_answers(fornax, scripts):
    fornax("install", "neovim")
    plugin = Path(os.environ["XDG_DATA_HOME"], "nvim/site/pack/fornax/start/fornax")
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"processId": None, "capabilities": {}}}
    body = json.dumps(request).encode()

    assert (plugin / "plugin/fornax.lua").is_file()
    assert json.loads((plugin / "server.json").read_text())["cmd"] == [str(scripts / "fornax"), "serve"]
    for command in ([scripts / "fornax", "serve"], [scripts / "fornax-lsp", "--stdio"]):
        reply = run_fornax(command=command, stdin=b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        assert "fornax.showEvidence" in reply.out


def test_hooks_work_from_a_folder_with_a_space_in_its_name(fornax):
    fornax("install", "claude-code", "--gate")
    settings = json.loads(Path(os.environ["CLAUDE_CONFIG_DIR"], "settings.json").read_text())
    stop = {"hook_event_name": "Stop", "transcript_path": str(told("a.jsonl", *FALSE_CLAIM).path.resolve())}

    command = settings["hooks"]["Stop"][0]["hooks"][0]["command"]

    assert run_fornax(command=["sh", "-c", command], stdin=json.dumps(stop).encode()).json["decision"] == "block"
