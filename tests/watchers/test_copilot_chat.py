"""Copilot chat in VS Code. These records follow VS Code's source; none was made by VS Code itself."""

import json

import pytest

from fornax_verifiers.model.events import Prose
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.transcripts import edit, run, say, user
from tests.watchers.copilot_records import chat_log, chat_requests, terminal
from tests.watchers.other_agents import write_lines
from tests.watchers.reading import commands, edits, events_of, is_complete, new_events, only, outcome, said

RESPONSE = ["requests", 0, "response"]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "chat.jsonl"


def response(log, *parts):
    write_lines(log, chat_log([chat_requests([user("Go")])[0] | {"response": list(parts)}]))
    return events_of(log)


def ended(code, text, **more):
    return {"terminalCommandState": {"exitCode": code}, "terminalCommandOutput": {"text": text} | more}


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (terminal("x", **ended(1, "a\r\nb")), ("finished", 1, "a\nb")),
        (terminal("x", **ended(0, "<div><span>a &lt; b  </span></div><div>c</div>")), ("finished", 0, "a < b\nc\n")),
        (terminal("x", terminalCommandOutput={"text": "a"}), ("finished", None, "a")),
        (terminal("x", isBackground=True), ("background", None, "")),
        (terminal("x") | {"isConfirmed": {"type": 5}}, ("refused", None, "")),
        (terminal("x") | {"isConfirmed": False}, ("refused", None, "")),
        (terminal("x") | {"isComplete": True}, ("pending", None, "")),
    ],
)
def test_every_form_of_result_is_read(log, part, expected):
    assert [outcome(command) for command in commands(response(log, part))] == [expected]


def test_the_command_is_the_one_that_the_user_let_run_where_it_ran(log):
    line = {"original": "pytest", "userEdited": "pytest -x"}
    part = terminal("", commandLine=line, cwd={"path": "/c:/shop/api"}, **ended(0, "ok", truncated=True))

    (command,) = commands(response(log, part))

    assert (command.text, command.cwd, command.truncated) == ("pytest -x", "C:/shop/api", True)


def test_prose_is_joined_over_its_links_and_rid_of_the_fences_of_an_edit(log):
    address = {"path": "/shop/cart.py"}
    shown = [{"kind": "codeblockUri", "uri": address, "isEdit": True}, {"kind": "textEditGroup", "uri": address}]
    link = {"kind": "inlineReference", "inlineReference": address}

    events = response(log, {"value": "Fixing.\n````\n"}, *shown, {"value": "\n````\nUpdated "}, link, {"value": "."})

    assert said(events) == ["Fixing.", "Updated `cart.py`."]
    assert [(change.path, change.landed) for change in edits(events)] == [("/shop/cart.py", True)]


def test_an_edit_has_the_models_own_strings(log):
    write_lines(log, chat_log(chat_requests([user("Go"), edit("cart.py", "a", "b")])))

    assert [(change.replacements, change.landed) for change in edits(events_of(log))] == [((("a", "b"),), True)]


def test_a_sub_agent_is_seen_by_its_calls(log):
    start = {"kind": "toolInvocationSerialized", "toolId": "runSubagent", "toolCallId": "s"}

    assert not is_complete(response(log, start))
    assert is_complete(response(log, start, terminal("pytest") | {"subAgentInvocationId": "s"}))


def test_later_changes_revise_earlier_parts_and_half_a_sentence_waits(log):
    changes = [
        *chat_log(chat_requests([user("Go")]))[:2],
        {"kind": 2, "k": RESPONSE, "v": [terminal("pytest"), {"value": "All tests pass"}]},
    ]
    write_lines(log, changes)
    transcript = open_transcript(str(log))
    assert said(new_events(transcript)) == []

    parts = [terminal("pytest", **ended(1, "1 failed")), {"value": "All tests pass but one."}]
    changes += [{"kind": 2, "k": RESPONSE, "i": 0, "v": parts}, {"kind": 3, "k": ["inputState"]}]
    write_lines(log, [*changes, {"kind": 1, "k": ["requests", 0, "modelState"], "v": {"value": 1}}])
    events = new_events(transcript)

    assert [(prose.text, prose.origin.line) for prose in only(Prose, events)] == [("All tests pass but one.", 4)]
    assert [outcome(command) for command in commands(events)] == [("finished", 1, "1 failed")]


def test_a_log_that_was_compacted_keeps_its_keys(log):
    requests = chat_requests([user("Go"), run("pytest"), say("Tests pass.")])
    write_lines(log, chat_log(requests))
    before = only(Prose, events_of(log))

    write_lines(log, [{"kind": 0, "v": {"sessionId": "v1", "requests": requests}}])

    assert [prose[1:] for prose in only(Prose, events_of(log))] == [prose[1:] for prose in before] != []


def test_a_change_that_does_not_fit_is_reported_by_its_line(log):
    lines = list(map(json.dumps, chat_log(chat_requests([user("Go"), say("Done.")]))))
    log.write_text("\n".join([*lines[:2], '{"kind": 1, "k": ["requests", 7, "x"]}', "{", *lines[2:], '{"kind": 1, "k']))
    transcript = open_transcript(str(log))

    events = new_events(transcript)

    assert [problem.line for problem in transcript.problems] == [3, 4]
    assert said(events) == ["Done."] and not is_complete(events)


def test_the_log_that_it_keeps_for_hooks_gives_way_to_the_chat(log):
    write_lines(log, chat_log(chat_requests([user("Go")])))
    write_lines(
        log.with_name("v1.jsonl"), [{"type": "session.start", "data": {"sessionId": "v1", "vscodeVersion": "1"}}]
    )

    assert transcripts_in(str(log.parent)) == [str(log)]
