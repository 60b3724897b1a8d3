"""Python reports every use of a socket to an audit hook, so these runs would show a connection or a look-up.

The demo's tests do the same for an experiment.
"""

import json
import subprocess
import sys

import pytest

from tests.cli.shell import AUDITED, AUDITED_FORNAX, FALSE_CLAIM, PATIENCE, read_until, run_fornax, told_in


def test_the_audit_notices_a_socket():
    assert "NETWORK" in run_fornax(command=[sys.executable, "-c", AUDITED + "socket.socket().close()"]).err


@pytest.mark.parametrize(
    ("words", "sign_of_work"),
    [
        ("check --format sarif", "run_failed"),
        ("detail", "CONTRADICTED"),
        ("doctor", "1 transcript"),
        ("hook --gate", "block"),
        ("install neovim", "Placed"),
    ],
)
def test_no_command_uses_the_network(project, words, sign_of_work):
    stop = {"hook_event_name": "Stop", "transcript_path": str(told_in(project, *FALSE_CLAIM).path)}

    done = run_fornax(*words.split(), command=AUDITED_FORNAX, stdin=json.dumps(stop).encode())

    assert sign_of_work in done.out
    assert "NETWORK" not in done.err


def test_nor_does_the_server(project):
    told_in(project, *FALSE_CLAIM)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*AUDITED_FORNAX, "serve", "--stdio"], **pipes) as server:

        def send(method, params, **more):
            body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()

        send("initialize", {"processId": None, "rootUri": project.as_uri(), "capabilities": {}}, id=1)
        read_until(server, "capabilities")
        send("initialized", {})
        read_until(server, "CONTRADICTED")

        assert b"NETWORK" not in server.communicate(timeout=PATIENCE)[1]
