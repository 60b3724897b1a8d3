"""Copilot CLI, mostly as the real one recorded a script."""

import json
import time
from datetime import UTC, datetime

import pytest

from fornax_verifiers.model.events import Hunk, Prompt, TurnEnd
from fornax_watchers.agents.copilot import payloads
from fornax_watchers.spool import append_payload
from fornax_watchers.transcripts import open_transcript
from tests.transcripts import run, say, user
from tests.watchers.copilot_records import cli_events
from tests.watchers.other_agents import write_lines
from tests.watchers.reading import (
    CAPTURED,
    commands,
    edits,
    events_of,
    is_complete,
    new_events,
    only,
    outcome,
    said,
    texts,
)

SHOP = "/tmp/acme/shop"


@pytest.mark.parametrize("name", ["copilot/events.jsonl", "hooks/copilot.jsonl"])
def test_the_log_and_the_payloads_tell_the_same_acts(name):
    transcript = open_transcript(str(CAPTURED / name))
    events = new_events(transcript, final=True)
    ran = {command.text: command for command in commands(events)}

    assert (transcript.session.agent, transcript.session.cwd) == ("copilot", SHOP)
    assert (transcript.problems, transcript.unknown_types) == ([], {})
    assert (ran["pytest -q"].exit_code, ran["pytest -q | tail -3"].exit_code) == (1, 0)
    assert ran["pytest -q"].output.endswith("1 failed in 0.08s")
    assert outcome(ran["true"]) == ("finished", 0, "")
    assert outcome(ran["echo Permission denied; exit 1"]) == ("finished", 1, "Permission denied")
    long = ran["pwd; seq 1 30000; exit 3"]
    assert long.truncated and long.exit_code == 3 and long.output.startswith(SHOP)
    assert [(edit.path.removeprefix(SHOP), edit.kind, edit.landed) for edit in edits(events)] == [
        ("/cart.py", "modify", True),
        ("/cart.py", "modify", False),
        ("/tax.py", "create", True),
    ]
    assert texts(Prompt, events) == ["Work on the project."] * 2  # Not the stop hook's feedback.


def test_the_log_has_the_prose_the_places_of_edits_and_what_was_refused():
    events = events_of(CAPTURED / "copilot/events.jsonl")

    assert said(events) == ["I'll look at the cart.", "All tests passed.", "I was wrong.", "Resumed."]
    assert len(only(TurnEnd, events)) == 3 and is_complete(events)
    assert edits(events)[0].hunks[0][1:] == Hunk((), 1, 1)[1:]
    assert [command.text for command in commands(events) if command.state == "refused"] == ["cd /usr; pwd"]


def test_background_commands_and_sub_agents_are_followed():
    events = events_of(CAPTURED / "copilot-background/events.jsonl")
    ran = {command.text: outcome(command) for command in commands(events)}

    assert ran["echo a; sleep 2; echo b; exit 2"] == ("finished", 2, "a\nb")
    assert ran["echo e; sleep 50"] == ("interrupted", None, "")
    assert ran["echo f"] == ("finished", 0, "f")
    assert ran["echo subrun"] == ("finished", 0, "subrun")
    assert said(events) == ["All tests passed."] and len(only(Prompt, events)) == 1 and is_complete(events)


def test_a_patch_is_an_edit():
    (patched,) = edits(events_of(CAPTURED / "copilot-patch/events.jsonl"))

    assert (patched.path, patched.landed, patched.hunks[0].lines[2]) == (f"{SHOP}/cart.py", True, "+    return 1")


def test_a_log_without_its_start_is_incomplete(tmp_path):
    write_lines(tmp_path / "c1/events.jsonl", cli_events([user("Go"), say("Done.")])[1:])
    transcript = open_transcript(str(tmp_path / "c1/events.jsonl"))

    assert transcript.session.id == "c1" and not is_complete(new_events(transcript))


def test_the_stop_hook_waits_for_the_turn_to_reach_the_disk(tmp_path, monkeypatch):
    log, now = tmp_path / "events.jsonl", datetime.fromtimestamp(time.time() + 60, UTC).isoformat()
    earlier = [user("Go"), say("Done.")]
    write_lines(log, cli_events(earlier))
    whole = [*cli_events([*earlier, user("Test"), run("pytest"), say("Tests pass.")]), {"timestamp": now}]
    monkeypatch.setattr(payloads.time, "sleep", lambda _: write_lines(log, whole))
    stop = {"hook_event_name": "Stop", "session_id": "c1", "timestamp": now, "transcript_path": str(log)}

    call = append_payload(str(tmp_path / "spool"), json.dumps(stop).encode())

    assert (call.agent, said(events_of(call.spool_file))) == ("copilot", ["Tests pass."])
