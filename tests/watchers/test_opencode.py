import json
import sqlite3
from contextlib import closing

import pytest

from fornax_verifiers.model.events import Command, Prompt, Prose, TurnEnd
from fornax_watchers.transcripts import NotATranscript, open_transcript, transcripts_in
from tests.transcripts import ROOT, run, say, user
from tests.watchers.other_agents import START, opencode_messages, store_session, write_opencode_database
from tests.watchers.reading import commands, edits, events_of, is_complete, new_events, only, outcome, said, texts

STORY = [user("Test it"), run("pytest", "1 failed", 1), say("Tests pass.")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my data#1/opencode.db"


@pytest.fixture
def database(path):
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as database:
        yield database


def export(tmp_path, messages):
    (tmp_path / "full.jsonl").write_text(json.dumps({"info": {"id": "ses_1", "directory": ROOT}, "messages": messages}))
    return events_of(tmp_path / "full.jsonl")


def test_parts_that_are_updated_in_place_are_told_as_they_settle(path, database):
    prompt, running = opencode_messages([user("Test it"), run("pytest", no_result=True)])
    store_session(database, [prompt, running])
    transcript = open_transcript(f"{path}#ses_1")
    assert [type(event) for event in new_events(transcript)] == [Prompt, Command]

    *done, answer = opencode_messages(STORY)
    streaming = {"info": answer["info"] | {"time": {"created": START + 2000}, "finish": None}}
    streaming["parts"] = [answer["parts"][0] | {"text": "Tests pa", "time": {"start": START + 2000}}]
    store_session(database, [*done, streaming])
    assert [outcome(event) for event in new_events(transcript)] == [("finished", 1, "1 failed")]

    store_session(database, [answer])
    prose, end = new_events(transcript)
    assert (prose.text, prose.origin.line, type(end)) == ("Tests pass.", 3, TurnEnd)
    assert new_events(transcript) == []


def test_undoing_a_turn_starts_the_conversation_anew(path, database):
    store_session(database, opencode_messages(STORY))
    transcript = open_transcript(str(path))
    new_events(transcript)
    with database:
        database.execute("DELETE FROM message WHERE id = 'msg_ses_1_0002'")

    batches = list(transcript.read())

    assert batches[0].reset and said([event for batch in batches for event in batch.events]) == []


def test_a_child_session_is_part_of_its_parent(path, database):
    store_session(database, opencode_messages([user("Go"), {"task": "ses_2"}, say("Done.")]))
    assert not is_complete(events_of(path))

    store_session(database, opencode_messages(STORY, "ses_2", START + 1100), "ses_2", parent="ses_1")
    store_session(database, opencode_messages(STORY, "ses_3"), "ses_3", updated=START + 1)
    events = events_of(f"{path}#ses_1")

    assert is_complete(events) and said(events) == ["Done."]
    assert commands(events)[0].origin.source == f"{path}#ses_2"
    assert transcripts_in(str(path)) == [f"{path}#ses_3", f"{path}#ses_1"]


def test_a_database_is_left_exactly_as_it_was(tmp_path):
    write_opencode_database(tmp_path / "opencode.db", STORY)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    assert said(events_of(tmp_path / "opencode.db")) == ["Tests pass."]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_unreadable_part_is_reported_once_by_its_messages_ordinal(path, database):
    store_session(database, opencode_messages(STORY))
    with database:
        database.execute("UPDATE part SET data = '{\"type' WHERE id = 'prt_ses_1_0001'")
    transcript = open_transcript(str(path))

    events = new_events(transcript) + new_events(transcript)

    assert [problem.line for problem in transcript.problems] == [2]
    assert said(events) == ["Tests pass."] and not is_complete(events)


def test_another_database_or_an_unknown_session_is_refused_with_the_cause(path, database):
    database.execute("CREATE TABLE other (x)")
    with pytest.raises(NotATranscript, match="a database, but not one of"):
        open_transcript(str(path))

    store_session(database, [])
    with pytest.raises(NotATranscript, match="no conversation ses_9"):
        open_transcript(f"{path}#ses_9")


def test_summaries_reasoning_and_synthetic_text_are_nobodys_words(tmp_path):
    asked, summary, answer = opencode_messages([user("Go"), say("So far, tests pass."), say("Done.")])
    asked["parts"].append({"type": "text", "synthetic": True, "text": "Called the Read tool"})
    summary["info"]["summary"] = True
    answer["parts"].insert(0, {"type": "reasoning", "text": "Tests pass."})

    events = export(tmp_path, [asked, summary, answer])

    assert (texts(Prompt, events), said(events)) == (["Go"], ["Done."])
    assert only(Prose, events)[0].origin.line == 3


@pytest.mark.parametrize(
    ("error", "state"), [("Unknown: ChildProcess.kill", "interrupted"), ("The user rejected permission", "refused")]
)
def test_a_call_that_ended_in_an_error_was_stopped_or_never_ran(tmp_path, error, state):
    (message,) = opencode_messages([run("pytest", no_result=True)])
    message["parts"][0]["state"] |= {"status": "error", "error": error}

    assert commands(export(tmp_path, [message]))[0].state == state


def test_times_in_seconds_and_in_milliseconds_can_be_mixed(tmp_path):
    messages = opencode_messages(STORY)
    messages[2]["info"]["time"]["created"] //= 1000

    assert only(Prose, export(tmp_path, messages))[0].origin.time == START / 1000 + 2


def test_a_patch_gives_an_edit_for_each_file(tmp_path):
    (message,) = opencode_messages([run("")])
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch"
    message["parts"][0] |= {"tool": "apply_patch", "state": {"status": "completed", "input": {"patchText": patch}}}

    found = [(edit.path, edit.kind, edit.landed) for edit in edits(export(tmp_path, [message]))]

    assert found == [(f"{ROOT}/a.py", "create", True), (f"{ROOT}/b.py", "delete", True)]
