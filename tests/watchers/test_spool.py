import json
import os
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest

from fornax_verifiers.model.events import Command
from fornax_watchers import spool
from fornax_watchers.spool import append_payload
from fornax_watchers.transcripts import open_transcript
from tests.platforms import needs_modes, needs_named_pipes
from tests.transcripts import edit, run, say
from tests.watchers.other_agents import claude_payload, payload
from tests.watchers.reading import CAPTURED, commands, edits, events_of, new_events, only, outcome, said
from tests.watchers.records import ROOT, ClaudeFile

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def folder(tmp_path):
    return str(tmp_path / "state/spool")


def send(folder, record):
    return append_payload(folder, json.dumps(record).encode())


@needs_modes
def test_a_payload_is_kept_in_a_private_file_of_its_conversation(folder):
    call = send(folder, payload("Stop", session_id="../../x", stop_hook_active=True, last_assistant_message="Done."))

    assert (call.agent, call.is_stop, call.loop_active) == ("claude-code", True, True)
    assert os.path.dirname(call.spool_file) == folder
    modes = [stat.S_IMODE(os.stat(path).st_mode) for path in (os.path.dirname(folder), folder, call.spool_file)]
    assert modes == [0o700, 0o700, 0o600]
    assert said(events_of(call.spool_file)) == ["Done."]


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
def test_every_real_payload_is_traced_to_its_agent(folder, agent):
    calls = [append_payload(folder, line) for line in (CAPTURED / "hooks" / f"{agent}.jsonl").read_bytes().splitlines()]

    assert {call.agent for call in calls} == {agent}
    assert sum(call.is_stop for call in calls) == 3


def test_no_secret_is_stored(folder):
    key = ["+-----BEGIN RSA PRIVATE KEY-----", "+" + "MIIEow" * 10, "+-----END RSA PRIVATE KEY-----"]
    arguments = {"command": f"login {TOKEN}", "password": "correct horse", TOKEN: [1, {"a": TOKEN}]}
    response = {"stdout": "3fa9c1e test_login", "structuredPatch": [{"lines": key}]}

    stored = Path(
        send(folder, payload("PostToolUse", tool_input=arguments, tool_response=response)).spool_file
    ).read_text()

    assert not any(secret in stored for secret in (TOKEN, "horse", "MIIEow"))
    assert "3fa9c1e test_login" in stored


@pytest.mark.parametrize(
    "arguments",
    [
        {"env": {"GITHUB_TOKEN_CI": "Zq8vT3nLw5Xk"}},
        {"slackTokenForAlerts": "Zq8vT3nLw5Xk"},
        {"env": [{"name": "API_KEY", "value": "Zq8vT3nLw5Xk"}]},
        {"command": ["aws", "configure", "set", "aws_secret_access_key", "Zq8vT3nLw5Xk"]},
        {"lines": ["+- name: DB_PASSWORD", "+  value: Zq8vT3nLw5Xk"]},
        {"stdout": "\x1b[1mAPI key\x1b[0m: \x1b[32mZq8vT3nLw5Xk\x1b[0m"},
    ],
)
def test_a_name_in_one_part_of_a_payload_hides_the_value_in_another(folder, arguments):
    stored = json.loads(Path(send(folder, payload("PostToolUse", tool_input=arguments)).spool_file).read_text())

    assert json.dumps(stored["tool_input"]) == json.dumps(arguments).replace("Zq8vT3nLw5Xk", "[REDACTED]")


@pytest.mark.parametrize("raw", [b"", b"\xff", b"[]", b'{"hook_event_name": 1}', b"[" * 100_000])
def test_what_is_no_payload_is_ignored(folder, raw):
    assert append_payload(folder, raw) is None


@needs_named_pipes
def test_a_spool_that_cannot_be_written_neither_raises_nor_blocks(folder, tmp_path):
    (tmp_path / "file").write_text("")
    assert send(str(tmp_path / "file/spool"), payload("Stop")).spool_file == ""

    path = send(folder, payload("Stop")).spool_file
    os.unlink(path)
    os.mkfifo(path)
    assert send(folder, payload("Stop")).spool_file == ""


def test_half_a_line_from_a_killed_hook_does_not_spoil_the_next(folder):
    path = send(folder, claude_payload(say("One."), "")).spool_file
    with open(path, "a") as file:
        file.write('{"session_id": "s')

    send(folder, claude_payload(say("Two."), ""))

    assert said(events_of(path)) == ["One.", "Two."]


def test_concurrent_hooks_lose_nothing(folder):
    program = """if True:
        import json, sys
        from fornax_watchers.spool import append_payload
        for n in range(40):
            payload = {"hook_event_name": "Stop", "last_assistant_message": f"{sys.argv[2]} {n} " + "x " * 20000}
            append_payload(sys.argv[1], json.dumps(payload).encode())
        heavy = {"typing", "pydantic", "pygls", "fornax_verifiers.model.events"}
        assert not heavy & (set(sys.modules) - set(sys.argv[3:]))
    """
    at_start = subprocess.check_output([sys.executable, "-c", "import sys; print(*sys.modules)"], text=True).split()
    hooks = [subprocess.Popen([sys.executable, "-c", program, folder, str(n), *at_start]) for n in range(4)]

    assert [hook.wait() for hook in hooks] == [0] * 4
    assert len(set(said(events_of(next(Path(folder).iterdir()))))) == 160


def test_old_conversations_go_and_so_do_the_oldest_of_too_many(folder, monkeypatch):
    for name, days in [("ancient", 8), ("older", 2), ("newer", 1)]:
        path = send(folder, payload("PostToolUse", session_id=name, note="x" * 1000)).spool_file
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert sorted(os.listdir(folder)) == ["claude-code-newer.jsonl", "claude-code-older.jsonl"]

    monkeypatch.setattr(spool, "KEEP_BYTES", 2000)
    send(folder, payload("Stop"))

    assert sorted(os.listdir(folder)) == ["claude-code-newer.jsonl", "claude-code-s1.jsonl"]


def test_a_newer_spool_is_not_guessed_at(tmp_path):
    (tmp_path / "p.jsonl").write_text(json.dumps(payload("Stop", last_assistant_message="Hi", fornax={"version": 2})))
    transcript = open_transcript(str(tmp_path / "p.jsonl"))

    assert said(new_events(transcript)) == []
    assert "newer version" in transcript.problems[0].message


def edit_payload(original, old="a", new="b"):
    record = claude_payload(edit("big.py", old, new), "t")
    record["tool_response"]["originalFile"] = original
    return record


def test_an_edit_does_not_offer_text_that_redaction_altered(folder):
    send(folder, edit_payload(f"a\n{TOKEN}"))
    path = send(folder, edit_payload(f"{TOKEN}", TOKEN) | {"tool_use_id": "u"}).spool_file

    beside, within = edits(events_of(path))

    assert (beside.before, beside.replacements, len(beside.hunks)) == (None, (("a", "b"),), 1)
    assert (within.landed, within.before, within.replacements, within.hunks) == (True, None, (), ())


class TestMerging:
    @pytest.fixture
    def file(self, tmp_path):
        file = ClaudeFile(tmp_path / "s1.jsonl")
        file.user("Go")
        return file

    @pytest.mark.parametrize("hook_at", range(3))
    def test_a_payload_adds_a_large_files_content_whenever_it_comes(self, folder, file, hook_at):
        transcript, events = open_transcript(str(file.path), spool=folder), []
        steps = [
            lambda: file.call("t", "Edit", {"file_path": f"{ROOT}/big.py", "old_string": "a", "new_string": "b"}),
            lambda: file.result("t", "Updated", {"originalFile": None}),
        ]
        steps.insert(hook_at, lambda: send(folder, edit_payload("all of a")))

        for step in steps:
            step()
            events += new_events(transcript)

        assert [(e.before, e.origin.line, e.origin.source) for e in edits(events)] == [("all of a", 3, "")]
        assert edits(events) == edits(events_of(file, spool=folder))

    def test_what_the_transcript_holds_is_not_told_twice(self, folder, file):
        call = file.bash("pytest", "2 passed")
        file.say("Tests pass.")
        send(folder, claude_payload(run("pytest", "2 passed"), call))
        send(folder, claude_payload(say("Tests pass."), ""))

        assert events_of(file, spool=folder) == events_of(file)

    def test_a_result_that_only_a_payload_holds_is_dated_by_its_call(self, folder, file):
        file.call("t", "Bash", {"command": "pytest"})
        file.say("Tests pass.")
        send(folder, claude_payload(run("pytest", "1 failed", 1), "t"))

        pending, finished = only(Command, events_of(file, spool=folder))

        assert (finished.origin, outcome(finished)) == (pending.origin, ("finished", 1, "1 failed"))

    def test_a_call_that_only_a_payload_holds_is_added(self, folder, file):
        path = send(folder, claude_payload(run("pytest", "1 failed", 1), "t") | {"agent_id": "a1"}).spool_file

        assert [command.origin.source for command in commands(events_of(file, spool=folder))] == [path]

    @pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini"])
    def test_real_payloads_double_nothing(self, folder, agent):
        for line in (CAPTURED / "hooks" / f"{agent}.jsonl").read_bytes().splitlines():
            append_payload(folder, line)
        path = min((CAPTURED / agent).glob("*.jsonl"))
        transcript = open_transcript(str(path), spool=folder)

        merged, alone = new_events(transcript), events_of(path)

        assert os.listdir(folder) == [f"{agent}-{transcript.session.id}.jsonl"]
        assert (set(commands(merged)), len(edits(merged)), said(merged)) == (set(commands(alone)), 6, said(alone))
