import json

import pytest

from fornax_verifiers.model.events import Command, Prompt, Prose
from fornax_watchers.transcripts import open_transcript
from tests.transcripts import run, say, user
from tests.watchers.other_agents import GEMINI_HEADER, gemini_messages, write_gemini_document, write_gemini_lines
from tests.watchers.reading import commands, events_of, new_events, only, outcome, said, texts

STORY = [user("Test it"), run("pytest", "1 failed", 1), say("Tests pass.")]
BARE_HEADER = {"sessionId": "g1", "projectHash": "0"}


def lines(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in [GEMINI_HEADER, *rows]))
    return events_of(path)


@pytest.mark.parametrize(
    ("status", "text", "expected"),
    [
        ("success", "Output: Exit Code: 0\nok\nProcess Group PGID: 7", ("finished", 0, "Exit Code: 0\nok")),
        ("success", "Output: x\nError: boom\nExit Code: 2\nProcess Group PGID: 7", ("finished", 2, "x\nError: boom")),
        (
            "success",
            "Command: a\nDirectory: (root)\nOutput: x\nError: (none)\nExit Code: 3\nSignal: (none)\n"
            "Background PIDs: (none)\nProcess Group PGID: 7",
            ("finished", 3, "x"),
        ),
        ("success", "Output: x\nSignal: 9\nProcess Group PGID: 7", ("interrupted", None, "x")),
        (
            "cancelled",
            "[Operation Cancelled] Reason: User denied",
            ("refused", None, "[Operation Cancelled] Reason: User denied"),
        ),
    ],
)
def test_a_commands_status_is_read_from_the_end_of_its_text(tmp_path, status, text, expected):
    (message,) = gemini_messages([run("pytest")])
    message["toolCalls"][0] |= {"status": status, "result": [{"functionResponse": {"response": {"output": text}}}]}

    assert [outcome(command) for command in commands(lines(tmp_path / "g.jsonl", message))] == [expected]


def test_a_message_that_is_written_again_is_told_again_only_where_it_changed(tmp_path):
    asked, ran, answer = gemini_messages(STORY)
    as_list = answer | {"content": [{"text": "Hmm.", "thought": True}, {"text": "Tests pass."}]}
    patch = {"$patch": {"updates": [{"id": answer["id"], "content": as_list["content"]}]}}

    events = lines(tmp_path / "g.jsonl", asked, asked, ran, ran, answer, as_list, patch, answer | {"content": "No."})

    assert (texts(Prompt, events), said(events)) == (["Test it"], ["Tests pass.", "No."])
    assert len({prose.key for prose in only(Prose, events)}) == 1
    assert [command.state for command in only(Command, events)] == ["pending", "finished"]


def test_our_own_feedback_starts_no_turn(tmp_path):
    write_gemini_lines(tmp_path / "g.jsonl", [*STORY, user("Fornax checked your claims.")])

    assert texts(Prompt, events_of(tmp_path / "g.jsonl")) == ["Test it"]


def test_a_document_that_grew_is_read_on_and_one_that_changed_is_read_anew(tmp_path):
    write_gemini_document(path := tmp_path / "g.json", STORY[:2])
    transcript = open_transcript(str(path))
    new_events(transcript)
    assert list(transcript.read()) == []

    path.write_text('{\n  "sessionId": "g1", "mess')
    assert list(transcript.read()) == []
    write_gemini_document(path, STORY)

    (grown,) = transcript.read()
    assert not grown.reset
    assert [(prose.text, prose.origin.line) for prose in only(Prose, grown.events)] == [("Tests pass.", 3)]

    write_gemini_document(path, STORY[1:])
    reset, batch = transcript.read()
    assert reset.reset and batch.events == events_of(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [("tmp/shop/.project_root", "/srv/shop\n"), ("projects.json", '{"projects": {"/srv/shop": "shop"}}')],
)
def test_the_directory_comes_from_the_files_around_the_conversation(tmp_path, name, content):
    (tmp_path / "tmp/shop/chats").mkdir(parents=True)
    (tmp_path / name).write_text(content)
    write_gemini_lines(path := tmp_path / "tmp/shop/chats/session-1.jsonl", STORY, BARE_HEADER)

    assert commands(events_of(path))[0].cwd == "/srv/shop"
