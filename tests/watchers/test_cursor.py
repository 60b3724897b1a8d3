"""Cursor. These records follow what others have published of its formats; none was made by Cursor itself."""

import json
import sqlite3
from contextlib import closing

import pytest

from fornax_verifiers.model.events import Prompt, TurnEnd
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.transcripts import ROOT, edit, run, say, user, write
from tests.watchers.cursor_records import payload, payloads, write_database, write_transcript
from tests.watchers.other_agents import write_lines
from tests.watchers.reading import commands, edits, events_of, new_events, only, outcome, said, texts

STORY = [user("Go"), run("pytest", "1 failed", 1), say("Tests pass.")]


@pytest.fixture
def database(tmp_path):
    return tmp_path / "state.vscdb"


def execute(path, script, *values):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(script, values)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"result": "1 failed"}, ("finished", None, "1 failed")),
        ({"result": '{"name": "shop"}'}, ("finished", None, '{"name": "shop"}')),
        ({"result": '{"output": "ok"}'}, ("finished", None, "ok")),
        ({"result": '{"output": "no", "exitCodeV2": 2}'}, ("finished", 2, "no")),
        ({"result": '{"rejected": true}'}, ("refused", None, "")),
        ({"status": "cancelled"}, ("interrupted", None, "")),
        ({"status": "started"}, ("pending", None, "")),
    ],
)
def test_every_form_of_result_is_read(database, fields, expected):
    call = {"name": "run_terminal_command_v2", "status": "completed", "params": '{"command": "pytest", "cwd": "api"}'}
    write_database(database, [{"type": 2, "toolFormerData": call | fields}])

    (command,) = commands(events_of(database))

    assert (command.cwd, outcome(command)) == (f"{ROOT}/api", expected)


def test_an_edit_has_the_whole_file_before_and_after(database):
    write_database(database, [edit("cart.py", "a\nb\n", "a\nc\n"), write("tax.py", "x\n")])

    changed, created = edits(events_of(database))

    assert (changed.before, changed.after, changed.hunks[0].lines) == ("a\nb\n", "a\nc\n", (" a", "-b", "+c"))
    assert (created.kind, created.after) == ("create", "x\n")


def test_a_live_conversation_is_read_on_and_half_a_sentence_waits(database):
    write_database(database, [*STORY[:2], say("Tests pass")], status="generating")
    transcript = open_transcript(f"{database}#k1")
    begun = new_events(transcript)
    assert (len(commands(begun)), said(begun), only(TurnEnd, begun)) == (1, [], [])

    write_database(database, [*STORY[:2], say("Tests pass but one.")])
    (batch,) = transcript.read()
    assert (batch.reset, said(batch.events), len(only(TurnEnd, batch.events))) == (False, ["Tests pass but one."], 1)

    write_database(database, STORY, name="other")
    assert list(transcript.read()) == []

    write_database(database, STORY[:1])  # The user went back to the prompt.
    assert [(batch.reset, said(batch.events)) for batch in transcript.read()] == [(True, []), (False, [])]


def test_conversations_are_listed_by_any_of_its_indexes_and_drafts_are_not(database):
    write_database(database, STORY)
    write_database(database, [], name="draft")
    assert transcripts_in(str(database)) == [f"{database}#k1"]

    execute(database, "DROP TABLE composerHeaders")
    assert transcripts_in(str(database)) == [f"{database}#k1"]

    index = {"allComposers": [{"composerId": "k1", "workspaceIdentifier": {"uri": {"fsPath": "c:\\shop"}}}]}
    execute(database, "INSERT INTO ItemTable VALUES ('composer.composerHeaders', ?)", json.dumps(index))
    assert open_transcript(str(database)).session.cwd == "C:/shop"


def test_a_sub_agents_acts_count(database):
    write_database(database, [user("Test"), run("mypy"), say("Clean.")], name="child")
    task = {"type": 2, "toolFormerData": {"name": "task_v2", "status": "completed"}}
    write_database(database, [*STORY, task], subagentComposerIds=["child"])

    events = events_of(f"{database}#k1")

    assert ({command.text for command in commands(events)}, said(events)) == ({"pytest", "mypy"}, ["Tests pass."])


def test_a_transcript_gives_the_prompt_and_the_prose_without_their_wrapping(tmp_path):
    write_transcript(tmp_path / "k1.jsonl", [*STORY[:2], say("Tests pass.\n\n[REDACTED]")])

    events = events_of(tmp_path / "k1.jsonl")

    assert (texts(Prompt, events), said(events), outcome(*commands(events))[0]) == (["Go"], ["Tests pass."], "pending")


@pytest.mark.parametrize("order", [list, reversed])
def test_an_act_that_fires_several_hooks_counts_once(tmp_path, order):
    ran, changed = (
        list(payloads([STORY[1]])),
        payload("afterFileEdit", file_path="cart.py", edits=[{"old_string": "a", "new_string": "b"}]),
    )
    whole = payload(
        "postToolUse", tool_name="Write", tool_use_id="w", tool_input={"file_path": "cart.py", "content": "b c"}
    )
    write_lines(tmp_path / "hooks.jsonl", [*order([*ran, ran[1]]), *order([changed, whole])])

    events = events_of(tmp_path / "hooks.jsonl")

    assert [outcome(command) for command in commands(events)] == [("finished", 1, "1 failed")]
    assert [(change.kind, change.replacements, change.after) for change in edits(events)] == [
        ("modify", (("a", "b"),), "b c")
    ]


def test_a_patch_keeps_its_hunks(database):
    patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch"
    call = {
        "name": "apply_patch",
        "status": "completed",
        "rawArgs": json.dumps({"file_path": "cart.py", "patch": patch}),
    }
    write_database(database, [{"type": 2, "toolFormerData": call}])

    assert [(change.path, change.hunks[0].lines) for change in edits(events_of(database))] == [
        (f"{ROOT}/cart.py", ("-a", "+b"))
    ]
