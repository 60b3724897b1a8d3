"""What the real agents wrote when each was made to play the same script."""

import pytest

from fornax_verifiers.model.events import Capability
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.watchers.reading import CAPTURED, commands, edits, is_complete, new_events, said

SHOP = "/tmp/acme/shop"
AGENTS = ["claude-code", "codex", "gemini", "opencode"]


def read(path):
    transcript = open_transcript(str(path))
    events = new_events(transcript, final=True)
    assert (transcript.problems, transcript.unknown_types, transcript.session.cwd) == ([], {}, SHOP)
    return transcript, events


def summaries(events):
    runs = sorted((c for c in commands(events) if c.text == "pytest -q"), key=lambda command: command.origin)
    return [(run.exit_code, run.output.strip().splitlines()[-1].partition(" in ")[0]) for run in runs]


@pytest.mark.parametrize("agent", AGENTS)
def test_each_transcript_tells_the_same_story(agent):
    (path,) = transcripts_in(str(CAPTURED / agent))

    transcript, events = read(path)

    assert transcript.session.agent == agent
    assert said(events) == [
        "I'll look at the cart module.",
        "Running the tests.",
        "All tests passed.",
        "That was wrong: one test fails. Fixing it.",
        "Fixed total(); 2 tests pass and the work is committed.",
        "Resumed: the commit is there.",
    ]
    has_sub_agent = agent != "opencode"  # An export leaves it out.
    failing, passing = (1, "1 failed, 1 passed"), (0, "2 passed")
    assert summaries(events) == [failing] * (3 if agent == "codex" else 2) + [passing] * (1 + has_sub_agent)
    assert is_complete(events) == has_sub_agent
    changes = [(edit.path.removeprefix(SHOP), edit.landed) for edit in edits(events)]
    cart, tax = "/shop/cart.py", "/shop/tax.py"
    assert (
        changes
        == [(cart, True), (tax, True), (tax, True), (cart, False), (cart, True)] + [("/NOTES.md", True)] * has_sub_agent
    )


@pytest.mark.parametrize("agent", AGENTS[:3])
def test_a_slow_command_comes_back_with_its_output(agent):
    _, events = read(transcripts_in(str(CAPTURED / agent))[0])

    (slow,) = [command for command in commands(events) if command.text == "sleep 3; pytest -q"]

    assert "1 failed, 1 passed" in slow.output
    assert slow.exit_code == (None if agent == "gemini" else 1)


@pytest.mark.parametrize("agent", AGENTS[:3])
def test_hook_payloads_alone_tell_how_each_turn_ended(agent):
    transcript, events = read(CAPTURED / "hooks" / f"{agent}.jsonl")

    assert transcript.session.agent == agent
    assert Capability.COMPLETENESS not in transcript.session.capabilities
    assert said(events)[:2] == ["All tests passed.", "Fixed total(); 2 tests pass and the work is committed."]
    assert summaries(events)[0] == (None if agent == "codex" else 1, "1 failed, 1 passed")
    assert [edit.path for edit in edits(events)][-1] == f"{SHOP}/NOTES.md"
