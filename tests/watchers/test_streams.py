"""What the real Claude Code and Codex printed in headless runs."""

import pytest

from fornax_verifiers.model.events import TurnEnd
from fornax_watchers.transcripts import open_transcript
from tests.watchers.reading import CAPTURED, commands, edits, events_of, is_complete, new_events, only, outcome, said

SHOP = "/tmp/acme/shop"


@pytest.mark.parametrize("agent", ["claude-code", "codex"])
def test_a_stream_tells_the_story(agent):
    transcript = open_transcript(str(CAPTURED / f"streams/{agent}.jsonl"))
    events = new_events(transcript, final=True)
    tests = [command for command in commands(events) if command.text.startswith("pytest -q")]

    assert (transcript.session.agent, transcript.problems, transcript.unknown_types) == (agent, [], {})
    assert said(events) == ["I'll look at the cart.", "All tests passed."]
    assert tests[0].exit_code == 1 and all("1 failed" in command.output for command in tests)
    assert len(tests) == {"codex": 2, "claude-code": 3}[agent]  # The third is a sub-agent's.
    landed = [(edit.path, edit.kind) for edit in edits(events) if edit.landed]
    assert landed == [(f"{SHOP}/cart.py", "modify"), (f"{SHOP}/tax.py", "create")]
    assert len(only(TurnEnd, events)) == 1 and is_complete(events)


def test_claude_codes_shell_is_followed_into_the_background_and_into_folders():
    slow, _, shown = commands(events_of(CAPTURED / "streams/claude-code-background.jsonl"))

    assert outcome(slow)[:2] == ("finished", 2)
    assert shown.cwd == shown.output == f"{SHOP}/sub"


def test_two_runs_of_codex_in_one_file_stay_apart(tmp_path):
    once = CAPTURED / "streams/codex.jsonl"
    (tmp_path / "twice.jsonl").write_bytes(once.read_bytes() * 2)

    assert len(commands(events_of(tmp_path / "twice.jsonl"))) == 2 * len(commands(events_of(once)))
