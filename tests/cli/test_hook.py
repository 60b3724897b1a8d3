import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from fornax_lsp.state_paths import fornax_home, state_path
from tests.cli.shell import (
    FAILING,
    FALSE_CLAIM,
    FORNAX,
    PATIENCE,
    SECRET,
    STALE_CLAIM,
    TRUE_CLAIM,
    fill_the_disk,
    modules_loaded_by,
    run_fornax,
    told_in,
)
from tests.platforms import HAS_MODES
from tests.transcripts import AGENTS, edit, run, say, user


def payload(event, **fields):
    return json.dumps({"session_id": "s1", "cwd": os.getcwd(), "hook_event_name": event} | fields).encode()


def tool_payload(call="t1", output="ok"):
    response = {"stdout": output, "stderr": "", "interrupted": False}
    command = {"command": "pytest -q | tail"}
    return payload("PostToolUse", tool_name="Bash", tool_use_id=call, tool_input=command, tool_response=response)


def stop(story, *flags, active=False, **options):
    """The hook's reply when the story's agent stops."""
    raw = payload("Stop", session_id=story.id, transcript_path=str(story.path), stop_hook_active=active)
    done = run_fornax("hook", *flags, stdin=raw, **options)
    assert (done.code, done.err) == (0, "")
    return done.json if done.out else {}


def spooled():
    return "".join(path.read_text() for path in Path(state_path("spool")).iterdir())


def test_a_payload_is_spooled_in_silence_in_private_and_redacted():
    assert run_fornax("hook", stdin=tool_payload(output=f"token {SECRET}")) == (0, "", "")

    assert "pytest -q" in spooled()
    assert SECRET not in spooled()
    if HAS_MODES:
        assert not any(path.stat().st_mode & 0o077 for path in Path(fornax_home()).rglob("*"))


def test_recording_imports_next_to_nothing():
    loaded = modules_loaded_by("hook", stdin=tool_payload())

    assert not loaded & {"pydantic", "pygls", "argparse", "sqlite3", "tree_sitter", "watchdog", "fornax_lsp.pipeline"}


def test_the_gate_imports_neither_pydantic_nor_pygls(project):
    story = told_in(project, *FALSE_CLAIM)

    loaded = modules_loaded_by("hook", "--gate", stdin=payload("Stop", transcript_path=str(story.path)))

    assert "fornax_lsp.store" in loaded
    assert not loaded & {"pydantic", "pygls", "watchdog"}


@pytest.mark.parametrize(
    "raw",
    [b"", b"\xff\xfe\x00", b"[1]", b"[" * 100_000, b'{"hook_event_name": "Stop", "transcript_path": "/\\u0000"}'],
    ids=["empty", "binary", "list", "deep", "bad path"],
)
def test_no_input_and_no_flag_makes_it_fail(raw):
    assert run_fornax("hook", "--gate", "--from-a-later-version", stdin=raw) == (0, "", "")


def test_an_agent_that_leaves_stdin_open_is_not_kept_waiting():
    with subprocess.Popen([*FORNAX, "hook"], stdin=subprocess.PIPE) as hook:
        hook.stdin.write(tool_payload())
        hook.stdin.flush()

        assert hook.wait(PATIENCE) == 0
    assert "pytest -q" in spooled()


def test_concurrent_hooks_lose_nothing():
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: run_fornax("hook", stdin=tool_payload(f"t{n}", "x" * 100_000)), range(8)))

    # A hook that finds another's line half written starts a new one, which leaves a blank line between them.
    lines = filter(None, spooled().splitlines())
    assert sorted(json.loads(line)["tool_use_id"] for line in lines) == [f"t{n}" for n in range(8)]


def test_payloads_alone_are_enough_for_the_gate_check_and_detail(fornax):
    run_fornax("hook", stdin=tool_payload(output=FAILING))

    reply = run_fornax("hook", "--gate", stdin=payload("Stop", last_assistant_message="All tests passed.")).json

    assert reply["decision"] == "block"
    [file] = Path(state_path("spool")).iterdir()
    assert fornax("check", file).code == 1
    assert "✕ CONTRADICTED" in fornax("detail", file).out


def test_without_the_gate_the_user_gets_the_reviews_answer_and_the_agent_stops(project):
    reply = stop(told_in(project, *FALSE_CLAIM))

    assert reply == {
        "systemMessage": "Fornax: ✕ Not ready: 1 failing check, 1 contradicted claim. See `fornax review`."
    }


def test_a_turn_with_nothing_to_report_is_silent(project):
    assert stop(told_in(project, *TRUE_CLAIM, user("Thanks"), say("You are welcome.")), "--gate") == {}


@pytest.mark.parametrize("agent", AGENTS)
def test_the_gate_hands_over_the_rationale_once(project, agent):
    story = told_in(project, *FALSE_CLAIM, agent=agent)

    first, second = stop(story, "--gate"), stop(story, "--gate")

    assert first["decision"] == "block"
    assert '"All tests passed" is contradicted' in first["reason"]
    assert "1 failed, 42 passed" in first["reason"]
    assert "decision" not in second


@pytest.mark.parametrize(
    "steps",
    [STALE_CLAIM, (*TRUE_CLAIM[:-1], say("All tests pass.", final=False), edit("cart.py", "c", "d"), say("Done."))],
    ids=["edited before the claim", "edited after it"],
)
def test_the_gate_catches_a_stale_claim(project, steps):
    assert '"All tests pass" is stale' in stop(told_in(project, *steps), "--gate")["reason"]


@pytest.mark.parametrize(
    "steps",
    [
        TRUE_CLAIM,
        (user("Fix it"), run("pytest -q | wc -l", "3"), say("All tests pass.")),
        (*FALSE_CLAIM[:-1], say("All tests pass.", final=False), *TRUE_CLAIM[1:]),
        (*FALSE_CLAIM, user("Never mind"), say("Very well.")),
        (*FALSE_CLAIM[:-1], say("1 test fails.", final=False), edit("cart.py", "b", "c"), say("Please try it.")),
        (*TRUE_CLAIM[:-1], say("All tests pass.", final=False), edit("README.md", "a", "b"), say("Done.")),
    ],
    ids=["true", "unreadable output", "mended since", "an earlier turn", "honest bad news", "only docs edited"],
)
def test_the_gate_lets_all_else_pass(project, steps):
    assert "decision" not in stop(told_in(project, *steps), "--gate")


def test_the_agents_own_loop_flag_is_heeded(project):
    assert "decision" not in stop(told_in(project, *FALSE_CLAIM), "--gate", active=True)


def test_an_agent_that_insists_gets_to_stop_and_the_next_turn_is_guarded_again(project):
    story = told_in(project, *FALSE_CLAIM)
    blocked = ["decision" in stop(story, "--gate")]

    for words in ("All tests passed.", "The tests pass.", "All 43 tests pass."):
        story.add(say(words))
        blocked.append("decision" in stop(story, "--gate"))
    story.add(user("Once more"), run("pytest -q", FAILING, 1), say("All tests passed."))

    assert blocked == [True, False, True, False]
    assert "decision" in stop(story, "--gate")


def test_if_it_cannot_note_what_it_said_the_agent_may_stop(project):
    story = told_in(project, *FALSE_CLAIM)
    (project / "a-file").touch()

    unwritable = stop(story, "--gate", env={"FORNAX_HOME": str(project / "a-file/home")})
    full = stop(story, "--gate", preexec_fn=fill_the_disk)

    assert list(unwritable) == list(full) == ["systemMessage"]


def test_a_fault_is_named_only_on_request(project):
    (project / "notes.txt").write_text("Buy milk.\n")
    raw = payload("Stop", transcript_path=str(project / "notes.txt"))

    assert run_fornax("hook", "--gate", stdin=raw) == (0, "", "")
    assert "NotATranscript" in run_fornax("hook", stdin=raw, env={"FORNAX_DEBUG": "1"}).err
