"""The command line with the streams, the hooks and the settings of agents that differ from Claude Code."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fornax_lsp.cli.commented_json import rewritten, without_comments
from fornax_lsp.state_paths import state_path
from fornax_watchers.hook_setup import settings_file
from fornax_watchers.spool import append_payload
from tests.cli.shell import FAILING, FALSE_CLAIM, run_fornax
from tests.watchers import copilot_records, cursor_records
from tests.watchers.reading import CAPTURED


# Codex edited a file after its failing run, and only Claude Code ran the tests again.
@pytest.mark.parametrize(("agent", "code"), [("claude-code", 1), ("codex", 0)])
def test_a_stream_is_checked_from_stdin_as_from_a_file(fornax, agent, code):
    stream = CAPTURED / f"streams/{agent}.jsonl"
    (from_file,) = fornax("check", stream, "--format", "json").json["transcripts"]

    done = run_fornax("check", "-", "--format", "json", stdin=stream.read_bytes())

    assert done.json["transcripts"] == [from_file | {"path": "-"}]
    assert (done.code, from_file["agent"], from_file["findings"][0]["text"]) == (code, agent, "All tests passed")


def test_an_empty_stdin_is_no_transcript():
    done = run_fornax("check", "-")

    assert done.code == 2 and "-: it is empty" in done.err


def reply_to(*payloads):
    """The gate's answer to the last payload, and the spool's files."""
    *earlier, stop = (json.dumps(payload).encode() for payload in payloads)
    for raw in earlier:
        append_payload(state_path("spool"), raw)
    done = run_fornax("hook", "--gate", stdin=stop)
    return json.loads(done.out or "{}"), os.listdir(state_path("spool"))


def test_cursor_is_sent_back_on_its_payloads_but_not_twice_nor_when_the_user_stopped_it(project):
    *turn, stop = cursor_records.payloads(FALSE_CLAIM, str(project))

    assert reply_to(*turn, stop | {"status": "aborted"})[0] == reply_to(stop | {"loop_count": 1})[0] == {}
    reply, files = reply_to(stop)

    assert list(reply) == ["followup_message"] and "1 failed" in reply["followup_message"]
    assert files == ["cursor-k1.jsonl"]


@pytest.mark.parametrize("names", [("hook_event_name", "session_id"), ("hookEventName", "sessionId")])
def test_vs_code_is_known_behind_claude_codes_settings(project, tmp_path, names):
    log = tmp_path / "GitHub.copilot-chat/transcripts/v1.jsonl"
    copilot_records.write_cli_events(log, FALSE_CLAIM)

    def payload(event, **fields):
        common = {"timestamp": "2026-03-01T12:00:00Z", "cwd": str(project), "transcript_path": str(log)}
        return dict(zip(names, (event, "v1"), strict=True)) | common | fields

    ran = {"tool_name": "run_in_terminal", "tool_input": {"command": "pytest -q"}, "tool_response": FAILING}
    reply, files = reply_to(payload("UserPromptSubmit", prompt="Go"), payload("PostToolUse", **ran), payload("Stop"))

    assert "1 failed" in reply["hookSpecificOutput"]["reason"]
    assert files == ["copilot-chat-v1.jsonl"]


@pytest.mark.parametrize(
    "text",
    [
        '// Mine\n{\n  "theme": "a // b", // dark\n  /* "hooks": {}, */\n  "vim": true // for now\n}\n',
        "{\r\n\t// None yet\r\n}",
        '{"hooks": {"AfterTool": [ /* lint */ {"hooks": [{"command": "lint"}]}] // mine\n}}',
    ],
)
def test_comments_in_geminis_settings_survive_install_and_uninstall(fornax, text):
    path = Path(settings_file("gemini"))
    path.parent.mkdir()
    path.write_bytes(text.encode())

    assert fornax("install", "gemini").code == fornax("install", "gemini", "--gate").code == 0
    assert "with the gate on" in fornax("doctor").out
    assert all(mark in path.read_text() for mark in ("//", "BeforeAgent"))
    assert fornax("uninstall", "gemini").code == 0
    assert path.read_bytes() == text.encode()


def test_the_doctor_knows_them_all(fornax, project, scratch_home):
    copilot_records.write_cli_events(scratch_home / ".copilot/session-state/c1/events.jsonl", FALSE_CLAIM, str(project))
    fornax("install", "copilot", "--gate")
    fornax("install", "cursor")

    sections = {part.partition("\n")[0]: " ".join(part.split()) for part in fornax("doctor").out.split("\n\n")}

    assert "1 transcript" in sections["Copilot CLI"] and "with the gate on" in sections["Copilot CLI"]
    assert "with the gate off" in sections["Cursor"]
    assert "workspaceStorage" in sections["Copilot chat in VS Code"]


VALUES = st.recursive(
    st.sampled_from([1, "//", "a,", None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@given(old=VALUES, wanted=VALUES, comment=st.sampled_from([' // a, "b" ]\n', "/* }, */"]))
def test_any_change_to_commented_json_gives_the_wanted_value(old, wanted, comment):
    text = json.dumps({"x": old}, indent=1).replace("\n", comment)

    assert json.loads(without_comments(rewritten(text, {"x": wanted}))) == {"x": wanted}
