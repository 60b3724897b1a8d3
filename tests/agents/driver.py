"""Plays a script through a real agent CLI, as the replies of its model, with no network and in a scratch home.

A step is {"run": COMMAND}, {"read": PATH}, {"write": PATH, "content": TEXT}, {"edit": PATH, "old": TEXT, "new": TEXT},
{"tool": NAME, "input": ARGUMENTS} or {"say": TEXT}, which ends the turn. What follows a "say" answers a stop hook's
feedback if there is any, and otherwise a new prompt. The commands really run.
"""

import json
import shutil
import socket
import subprocess
import sys
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tests.agents import wire_formats
from tests.agents.agent_clis import CLIS, PACKAGES
from tests.agents.wire_formats import Reply, ToolCall

PROMPT = "Work on the project."
_ROUTES = {
    "/messages": wire_formats.anthropic_stream,
    "/responses": wire_formats.openai_stream,
    ":streamGenerateContent": wire_formats.gemini_stream,
}


class Played(NamedTuple):
    transcript: Path
    stdout: bytes  # The CLI's own.
    prompts: int  # How often it had to be started.
    unscripted: int  # How often it asked the model after the last step.
    heard: str  # The last request to the model.


def play(agent, steps, project, home, options=()):
    """`options` go to the CLI. It runs in a network namespace of its own, as does the model."""
    home.mkdir(exist_ok=True)
    folders = [Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin", "/usr/sbin", "/sbin"]
    variables = {"HOME": str(home), "PATH": ":".join(map(str, folders)), "SHELL": "/bin/bash", "LANG": "C.UTF-8"}
    order = json.dumps([agent, steps, str(project), str(home), options])
    command = ["unshare", "--net", "--map-root-user", sys.executable, "-m", __spec__.name, order]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=variables, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-4000:]
    counts = json.loads((home / "played.json").read_text())
    return Played(min(home.glob(CLIS[agent].transcripts)), done.stdout, *counts)


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, steps, translate):
        super().__init__(("127.0.0.1", 0), _Request)
        self.steps, self.translate, self.unscripted, self.heard = deque(steps), translate, 0, ""

    def next_reply(self, request):
        self.heard = json.dumps(request)
        self.unscripted += not self.steps
        step = self.steps.popleft() if self.steps else {"say": "Nothing more."}
        if "say" in step:
            return Reply(step["say"])
        call = ToolCall(step["tool"], step["input"]) if "tool" in step else self.translate(step)
        return Reply(step.get("text", ""), call)


class _Request(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        encode = next((encode for ending, encode in _ROUTES.items() if route.endswith(ending)), None)
        if route.endswith(":generateContent"):
            self._answer("application/json", wire_formats.gemini_document(Reply("{}"), request))
        elif encode:
            # A request without tools asks for a title or the like. Codex names its tools elsewhere.
            is_aside = not request.get("tools") and not route.endswith("/responses")
            reply = Reply("A title") if is_aside else self.server.next_reply(request)
            self._answer("text/event-stream", encode(reply, request))
        else:
            self.send_error(404)

    def _answer(self, content_type, body):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


def _play_here(agent, steps, project, home, options):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "the network must be out of reach"
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    cli, project, home = CLIS[agent], Path(project), Path(home)
    model = ScriptedModel(steps, lambda step: cli.translate(step, project))
    threading.Thread(target=model.serve_forever, daemon=True).start()
    launch = cli.prepare(home, f"http://127.0.0.1:{model.server_port}")
    executable = min(PACKAGES.glob(cli.executable), key=lambda path: len(str(path)))
    settings = [f"{name}={value}" for name, value in (launch.variables | {"PWD": project}).items()]
    prompts = 0
    while left := len(model.steps):
        words = [*launch.options, *options, *(launch.resume if prompts else []), *launch.before_prompt, PROMPT]
        subprocess.run(
            ["env", *settings, executable, *words], cwd=project, stdin=subprocess.DEVNULL, check=True, timeout=300
        )
        assert len(model.steps) < left, f"{agent} never asked the model"
        prompts += 1
    (home / "played.json").write_text(json.dumps([prompts, model.unscripted, model.heard]))


if __name__ == "__main__":
    _play_here(*json.loads(sys.argv[1]))
