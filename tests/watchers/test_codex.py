import json

import pytest

from fornax_lsp.pipeline import Conversation
from fornax_verifiers.model.events import Command, Delegation, EditKind, Hunk, Prompt, Prose, ToolResult, TurnEnd
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.watchers.reading import CAPTURED, commands, edits, events_of, is_complete, only, outcome, said, texts
from tests.watchers.records import ROOT, CodexFile, chunk

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@ def f():\n-x\n+y\n\n z\n*** End Patch"
PATCHED = "Success. Updated the following files:\nM a.py\n"


@pytest.fixture
def file(tmp_path):
    return CodexFile(tmp_path / "rollout.jsonl")


def as_json(output, code):
    return json.dumps({"output": output, "metadata": {"exit_code": code}})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (as_json("boom", 2), ("finished", 2, "boom")),
        ("Exit code: 1\nWall time: 0.1 seconds\nOutput:\nExit code: 0", ("finished", 1, "Exit code: 0")),
        ("Exit code: 1\r\nWall time: 1 seconds\r\nOutput:\r\nboom", ("finished", 1, "boom")),
        (chunk("exited with code 0", "Process exited with code 9"), ("finished", 0, "Process exited with code 9")),
        ("Command: /bin/zsh -lc pytest\n" + chunk("exited with code 3", "boom"), ("finished", 3, "boom")),
        (chunk("running with session ID 5", ".."), ("background", None, "..")),
        (
            "failed in sandbox Seatbelt with execution error: sandbox denied, exit code: 4, stdout: a, stderr: b",
            ("finished", 4, "a\nb"),
        ),
        ("failed in sandbox: 1 failed", ("finished", 1, "1 failed")),
        ("failed in sandbox None with execution error: command timed out", ("interrupted", None, "")),
        (
            as_json("command timed out after 9 milliseconds", 124),
            ("interrupted", None, "command timed out after 9 milliseconds"),
        ),
        ("aborted by user after 12.0s", ("interrupted", None, "")),
        ("exec command rejected by user", ("refused", None, "exec command rejected by user")),
        ("failed to parse function arguments: x", ("refused", None, "failed to parse function arguments: x")),
    ],
)
def test_every_form_of_result_is_read(file, text, expected):
    file.use("shell", {"command": ["bash", "-lc", "pytest"], "workdir": "api"}, text)

    (command,) = commands(events_of(file))

    assert (command.text, command.cwd, outcome(command)) == ("pytest", f"{ROOT}/api", expected)


@pytest.mark.parametrize(
    "output",
    ["Total output lines: 900\n\nend", "a…12 tokens truncated…b", "a\n[... omitted 9 of 300 lines ...]\nb"],
)
def test_cut_output_is_marked(file, output):
    file.use("exec_command", {"cmd": "pytest"}, chunk("exited with code 0", output))

    assert commands(events_of(file))[0].truncated


def test_the_branch_is_given_only_while_it_is_known(tmp_path):
    file = CodexFile(tmp_path / "rollout.jsonl", git={"branch": "main"})
    for text in ("git switch -c fix", "pytest"):
        file.call("exec_command", {"cmd": text})

    assert [command.branch for command in commands(events_of(file))] == ["main", ""]


def test_an_argv_is_quoted(file):
    file.use("shell", {"command": ["pwsh", "-NoProfile", "-Command", "npm.cmd test"]}, as_json("", 0))

    assert commands(events_of(file))[0].text == "pwsh -NoProfile -Command 'npm.cmd test'"


def test_polls_add_up_under_the_first_call(file):
    call = file.use("exec_command", {"cmd": "pytest"}, chunk("running with session ID 5", ".."))
    file.use("write_stdin", {"session_id": 5}, chunk("running with session ID 5", "F\n"))
    file.use("write_stdin", {"session_id": 5, "chars": "y"}, "write_stdin failed: stdin is closed")
    file.use("write_stdin", {"session_id": 5}, chunk("exited with code 1", "1 failed"))

    assert [(c.call, *outcome(c)) for c in commands(events_of(file))] == [(call, "finished", 1, "..F\n1 failed")]


def test_control_c_interrupts(file):
    file.use("exec_command", {"cmd": "pytest"}, chunk("running with session ID 5", ".."))
    file.use("write_stdin", {"session_id": 5, "chars": "\x03"}, chunk("exited with code 130", "^C"))

    assert commands(events_of(file))[0].state == "interrupted"


def test_an_end_event_is_the_same_run_with_its_whole_output(file):
    call = file.call("exec_command", {"cmd": "pytest"})
    file.event("exec_command_end", call_id=call, command=["zsh", "-lc", "pytest"], exit_code=1, aggregated_output="all")
    file.output(call, chunk("exited with code 1", "a…9 tokens truncated…l"))

    assert [outcome(command) for command in only(Command, events_of(file))][1:] == [("finished", 1, "all")]


@pytest.mark.parametrize("output", ["", "whole"])
def test_an_end_event_settles_a_command_that_was_never_polled(file, output):
    call = file.use("exec_command", {"cmd": "pytest"}, chunk("running with session ID 5", "so far"))
    file.event("exec_command_end", call_id=call, exit_code=1, aggregated_output=output)

    assert [outcome(command) for command in commands(events_of(file))] == [("finished", 1, output or "so far")]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("apply_patch", PATCH),
        ("shell", {"command": ["apply_patch", PATCH]}),
        ("shell", {"command": ["bash", "-lc", f"apply_patch << 'PATCH'\n{PATCH}\nPATCH"]}),
        ("shell_command", {"command": f"cd {ROOT} && apply_patch <<EOF\n{PATCH}\nEOF\n", "workdir": "/"}),
    ],
)
@pytest.mark.parametrize("landed", [True, False])
def test_a_patch_is_an_edit_by_whichever_route(file, tool, arguments, landed):
    file.use(tool, arguments, as_json(PATCHED, 0) if landed else "apply_patch verification failed: no such lines")

    events = events_of(file)

    assert [(e.path, e.landed, e.hunks) for e in edits(events)] == [
        (f"{ROOT}/a.py", landed, (Hunk(("-x", "+y", " ", " z")),))
    ]
    assert commands(events) == []


def test_a_command_after_a_patch_in_one_script_starts_after_it(file):
    file.use("shell_command", {"command": f"apply_patch <<EOF\n{PATCH}\nEOF\npytest"}, as_json(PATCHED + "1 failed", 1))

    events = events_of(file)

    assert edits(events)[0].landed and edits(events)[0].origin < commands(events)[0].started


def test_a_patch_may_add_delete_and_move(file):
    body = "*** Add File: new.py\n+n\n*** Delete File: old.py\n*** Update File: a.py\n*** Move to: b.py\n@@\n-x\n+y"
    file.use("apply_patch", f"*** Begin Patch\n{body}\n*** End Patch", as_json(PATCHED, 0))

    added, deleted, moved = edits(events_of(file))

    assert (added.kind, added.after, deleted.kind) == (EditKind.CREATE, "n\n", EditKind.DELETE)
    assert (moved.kind, moved.moved_from, moved.path) == (EditKind.RENAME, f"{ROOT}/a.py", f"{ROOT}/b.py")


def printed(*parts, status="completed", seconds=0.5):
    texts = [f"Script {status}\nWall time {seconds} seconds\nOutput:\n", *parts]
    return [{"type": "input_text", "text": text} for text in texts]


class TestCodeModeWithoutItems:
    def test_printing_only_the_output_leaves_the_status_unknown(self, file):
        script = """const dir = 'api'; // tools.exec_command({cmd: "no"})
            const r = await tools.exec_command({"cmd": "pytest -k \\"a b\\"", workdir: dir}); text(r.output)"""
        file.use("exec", script, printed("1 failed"))

        (command,) = commands(events_of(file))

        assert (command.text, command.cwd) == ('pytest -k "a b"', f"{ROOT}/api")
        assert (*outcome(command), command.truncated) == ("finished", None, "1 failed", False)

    def test_printed_results_go_to_their_commands(self, file):
        script = (
            "const r = await Promise.all([tools.exec_command({cmd: `a`}), tools.exec_command({cmd: 'b'})]); text(r)"
        )
        file.use(
            "exec", script, printed('[{"exit_code":1,"output":"x\\n"},{"chunk_id":"c","exit_code":0,"output":"y"}]')
        )

        found = [(command.text, *outcome(command)) for command in commands(events_of(file))]

        assert found == [("a", "finished", 1, "x\n"), ("b", "finished", 0, "y")]

    @pytest.mark.parametrize(
        ("template", "text"),
        [
            ("--- ${i} exit=${r.exit_code} ---\\n${r.output}", "--- 0 exit=1 ---\nx\n--- 1 exit=0 ---\ny\n"),
            ("${r.output}EXIT: ${r.exit_code}", "x\nEXIT: 1\ny\nEXIT: 0"),
        ],
    )
    def test_a_status_that_is_printed_beside_each_output_goes_to_its_command(self, file, template, text):
        calls = "await Promise.all([tools.exec_command({cmd: 'a'}), tools.exec_command({cmd: 'b'})])"
        file.use("exec", f"({calls}).forEach((r, i) => text(`{template}`))", printed(text))

        found = [(command.text, *outcome(command)) for command in commands(events_of(file))]

        assert found == [("a", "finished", 1, "x\n"), ("b", "finished", 0, "y\n")]

    @pytest.mark.parametrize("text", ["x\nexit=undefined", "exit=0\nexit=1"])
    def test_a_printed_status_counts_only_if_there_is_one_for_each_command(self, file, text):
        script = "const r = await tools.exec_command({cmd: 'a'}); text(r.output); text(`exit=${r.exit_code}`)"
        file.use("exec", script, printed(text))

        assert commands(events_of(file))[0].exit_code is None

    def test_a_result_that_was_cut_in_the_middle_keeps_its_status_and_its_end(self, file):
        text = (
            'Total output lines: 1\n\n{"chunk_id":"c","exit_code":1,"output":"a\\…9 tokens truncated…\\n1 failed\\n"}'
        )
        file.use("exec", "text(await tools.exec_command({cmd: 'pytest'}))", printed(text))

        (command,) = commands(events_of(file))

        assert (command.exit_code, command.truncated, command.output[-10:]) == (1, True, "\n1 failed\n")

    def test_commands_that_share_one_text_are_told_as_one_script(self, file):
        script = """const [a, b] = await Promise.all([tools.exec_command({cmd: "pytest"}),
            tools.exec_command({cmd: "tsc", workdir: "web"})]); text("A\\n" + a.output + "B\\n" + b.output)"""
        file.use("exec", script, printed("A\n2 passed\nB\n"))

        (command,) = commands(events_of(file))

        assert command.text == f"pytest\n(cd {ROOT}/web && tsc\n)"
        assert outcome(command) == ("finished", None, "A\n2 passed\nB\n")

    def test_output_that_the_script_did_not_print_whole_is_cut(self, file):
        file.use("exec", "const r = await tools.exec_command({cmd: 'tsc'}); text(r.output.slice(-9))", printed(""))

        assert commands(events_of(file))[0].truncated

    def test_a_waiting_cell_and_a_polled_process_end_the_first_command(self, file):
        file.use("exec", "text(await tools.exec_command({cmd: 'pytest'}))", "Script running with cell ID 9\nOutput:\n")
        file.use("wait", {"cell_id": "9"}, printed('{"chunk_id":"c","session_id":44,"output":".."}'))
        poll = "text(await tools.write_stdin({session_id: 44, chars: ''}))"
        file.use("exec", poll, printed('{"chunk_id":"d","exit_code":1,"output":"F"}'))

        assert [outcome(command) for command in commands(events_of(file))] == [("finished", 1, "..F")]

    @pytest.mark.parametrize(("first", "is_cut"), [("..", False), ("a…9 tokens truncated…l", True)])
    def test_polls_of_a_printed_session_make_the_output_whole(self, file, first, is_cut):
        script = "const r = await tools.exec_command({cmd: 'pytest'}); text(r.output); text(`SESSION=${r.session_id}`)"
        file.use("exec", script, printed(f"{first}\nSESSION=44"))
        assert commands(events_of(file))[0].truncated

        file.use("exec", "const r = await tools.write_stdin({session_id: 44}); text(r.output)", printed("F"))

        assert [(c.output, c.truncated) for c in commands(events_of(file))] == [(f"{first}F", is_cut)]

    def test_a_command_that_outlived_its_wait_has_not_passed_in_silence(self, file):
        script = "const r = await tools.exec_command({cmd: 'tsc', yield_time_ms: 1000}); text(r.output)"
        file.use("exec", script, printed("", seconds=1.1))

        assert commands(events_of(file))[0].state == "background"

    def test_a_patch_is_matched_with_its_end_event(self, file):
        script = (
            f"const p = {json.dumps(PATCH)}; await tools.apply_patch(p); await tools.exec_command({{cmd: 'pytest'}})"
        )
        call = file.call("exec", script)
        change = {"type": "update", "unified_diff": "@@ -7,1 +7,1 @@\n-x\n+y\n"}
        file.event("patch_apply_end", call_id="exec-1", success=True, changes={f"{ROOT}/a.py": change})
        file.output(call, printed(""))

        events = events_of(file)

        assert [(edit.landed, edit.hunks[0].new_start) for edit in edits(events)] == [(True, 7)]
        assert edits(events)[0].origin < commands(events)[0].started

    def test_a_failed_patch_ends_the_script(self, file):
        script = f"await tools.apply_patch({json.dumps(PATCH)}); await tools.exec_command({{cmd: 'pytest'}})"
        file.use("exec", script, printed("Script error:\napply_patch verification failed: x", status="failed"))

        events = events_of(file)

        assert (edits(events)[0].landed, commands(events)[0].state) == (False, "refused")

    def test_but_what_came_before_it_did_run(self, file):
        script = f"await tools.exec_command({{cmd: 'git add .'}}); await tools.apply_patch({json.dumps(PATCH)})"
        file.use("exec", script, printed("Script error:\napply_patch verification failed: x", status="failed"))

        assert outcome(commands(events_of(file))[0])[:2] == ("finished", None)

    def test_a_command_that_a_hook_blocked_never_ran(self, file):
        error = "Script error:\nCommand blocked by PreToolUse hook: not today"
        file.use("exec", "text(await tools.exec_command({cmd: 'git push'}))", printed(error, status="failed"))

        assert commands(events_of(file))[0].state == "refused"

    def test_a_command_that_is_computed_makes_the_script_opaque(self, file):
        file.use("exec", "for (const c of all) text(await tools.exec_command({cmd: `git ${c}`}))", printed("ok"))

        events = events_of(file)

        assert commands(events) == []
        assert [(result.opaque, result.output) for result in only(ToolResult, events)] == [(True, "ok")]


def test_an_unknown_tool_that_never_answered_may_still_have_acted(file):
    file.call("_create_pull_request", {})
    file.use("update_plan", {}, "Plan updated")
    file.message("assistant", "Opened the pull request.")

    assert [result.name for result in only(ToolResult, events_of(file)) if result.opaque] == ["_create_pull_request"]


def test_each_message_is_told_once_and_the_same_words_later_are_new(file):
    for _ in range(2):
        file.message("user", "<environment_context>\n</environment_context>")
        file.message("user", "# AGENTS.md instructions")
        file.message("user", "Again")
        file.event("user_message", message="Again")
        file.item("reasoning", summary=[{"text": "Tests pass"}])
        for _ in range(2):
            file.event("agent_message", message="Tests pass.")
            file.message("assistant", "Tests pass.\n<oai-mem-citation>x</oai-mem-citation>")
        file.item("agent_message", author="/child", content=[{"type": "input_text", "text": "Lint is clean."}])
        file.event("task_complete", last_agent_message="Tests pass.")

    events = events_of(file)

    # A fuller record of a message is told under the same key, and so replaces the first.
    last_told = {prose.key: prose.text for prose in only(Prose, events)}
    assert list(last_told.values()) == ["Tests pass.\n<oai-mem-citation>x</oai-mem-citation>"] * 4
    assert (texts(Prompt, events), len(only(TurnEnd, events))) == (["Again"] * 2, 2)


@pytest.mark.parametrize("marks_turns", [False, True])
def test_where_turns_are_not_marked_a_message_after_calls_ends_one(file, marks_turns):
    if marks_turns:
        file.event("task_started")
    file.message("user", "Fix it")
    file.message("assistant", "Looking.")
    file.item("custom_tool_call", name="apply_patch", call_id="c1", input=PATCH)
    file.item("custom_tool_call_output", call_id="c1", output=PATCHED)
    file.message("assistant", "Done.")

    events = events_of(file)

    assert only(TurnEnd, events) == ([] if marks_turns else events[-1:])


def test_a_message_that_only_ends_the_turn_is_told_too(file):
    file.event("task_complete", last_agent_message="Tests pass.")

    assert said(events_of(file)) == ["Tests pass."]


def test_the_first_format_has_no_envelope(tmp_path):
    context = "<environment_context>\n<cwd>/srv/app</cwd></environment_context>"
    rows = [
        {"id": "old", "timestamp": "2025-08-01T10:00:00Z", "instructions": None},
        {"record_type": "state"},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": context}]},
        {"type": "function_call", "name": "shell", "call_id": "c", "arguments": '{"command": ["pytest"]}'},
        {"type": "function_call_output", "call_id": "c", "output": as_json("1 failed", 1)},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Tests pass."}]},
    ]
    (path := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, rows)))

    events = events_of(path)

    assert open_transcript(str(path)).session[:3] == ("codex", "old", "/srv/app")
    assert (outcome(commands(events)[0]), said(events)) == (("finished", 1, "1 failed"), ["Tests pass."])
    assert is_complete(events)


def test_a_compaction_is_a_gap_only_where_the_history_is_gone(file, tmp_path):
    history = {"message": "Tests pass.", "replacement_history": []}
    file.message("user", "Go")
    file.write({"type": "compacted", "payload": history})
    cut = CodexFile(tmp_path / "cut.jsonl")
    cut.write({"type": "compacted", "payload": history})
    (tmp_path / "headless.jsonl").write_text(file.path.read_text().partition("\n")[2])

    assert is_complete(events_of(file)) and said(events_of(file)) == []
    assert not is_complete(events_of(cut))
    assert not is_complete(events_of(tmp_path / "headless.jsonl"))


SPAWNED = {"id": "thread-2", "source": {"subagent": {"thread_spawn": {"parent_thread_id": "thread-1"}}}}


@pytest.mark.parametrize(
    "place", ["2026/02/27/rollout-x-thread-2.jsonl", "2026/03/02/rollout-x-thread-2.jsonl", "2026/02/27/kid.jsonl"]
)
def test_a_child_is_found_beside_its_parent_or_on_the_day_that_it_began(tmp_path, place):
    parent = CodexFile(tmp_path / "2026/02/27/rollout-x-thread-1.jsonl")
    parent.use("spawn_agent", {"message": "Test"}, '{"agent_id": "thread-2"}')
    assert not is_complete(events_of(parent))

    child = CodexFile(tmp_path / place, 10, **SPAWNED)
    child.use("exec_command", {"cmd": "pytest"}, chunk("exited with code 0", "2 passed"))
    child.message("assistant", "Tests pass.")
    events = events_of(parent)

    assert is_complete(events) and said(events) == []
    assert commands(events)[0].origin.source == str(child.path)
    assert transcripts_in(str(tmp_path)) == [str(parent.path)]


def test_the_history_that_a_child_replays_is_not_told_again():
    parent, child = sorted((CAPTURED / "codex-replay").iterdir())

    assert [c.text for c in commands(events_of(parent))] == ["pytest -q nosuch.py", "touch .git/x", "pytest -q"]
    assert said(events_of(child)) == ["Sub-agent report: 2 tests pass."]


def test_nor_is_it_where_no_ordinal_marks_its_end(tmp_path):
    child = CodexFile(tmp_path / "child.jsonl", **SPAWNED)
    burst = {"timestamp": json.loads(child.path.read_text())["timestamp"]}
    child.write(burst | {"type": "session_meta", "payload": {"id": "thread-1"}})
    child.write(burst | {"type": "event_msg", "payload": {"type": "agent_message", "message": "The parent's."}})
    child.write(burst | {"type": "event_msg", "payload": {"type": "task_started", "turn_id": "thread-3"}})
    child.write(burst | {"type": "event_msg", "payload": {"type": "agent_message", "message": "Its own."}})

    assert said(events_of(child)) == ["Its own."]


@pytest.mark.parametrize("claim", ["I ran `terraform apply`.", "Created `tax.py`.", "Committed as 3f2a9c1."])
def test_what_was_done_before_a_revert_is_not_denied(tmp_path, claim):
    base = {"thread_id": "thread-1", "end_ordinal_exclusive": 40, "end_byte_offset": 9000}
    file = CodexFile(tmp_path / "rollout.jsonl", history_base=base)
    file.message("user", "Sum up")
    file.use("exec_command", {"cmd": "ls"}, chunk("exited with code 0", "cart.py"))
    file.message("assistant", claim)
    conversation = Conversation(str(file.path))

    conversation.catch_up(final=True)

    assert not is_complete(events_of(file))
    assert [finding.verdict for finding in conversation.judge.findings()] in (["UNVERIFIED"], ["UNAVAILABLE"])


def test_a_sub_agents_report_shows_that_it_worked_until_then(file):
    spawn = file.use("spawn_agent", {}, json.dumps({"agent_id": "t2", "task_name": "/root/tests"}))
    file.use("wait_agent", {}, json.dumps({"status": {"t2": {"completed": "Done"}}}))
    file.message("user", '<subagent_notification>{"agent_path": "t2"}</subagent_notification>')
    file.item("agent_message", author="/root/tests")
    file.item("agent_message", author="/root")

    assert [(told.key, told.origin.line) for told in only(Delegation, events_of(file))] == [
        (spawn, line) for line in (2, 5, 6, 7)
    ]


def test_the_calls_of_an_imported_conversation_are_no_prose_and_leave_the_trace_incomplete(file):
    file.message(
        "assistant", "Now the cart.\n\n[external_agent_tool_call: Edit]\nfile: cart.py\n[/external_agent_tool_call]"
    )
    file.message(
        "assistant", "[external_agent_tool_result]\nThe file cart.py has been updated.\n[/external_agent_tool_result]"
    )

    events = events_of(file)

    assert [each.text.strip() for each in only(Prose, events)] == ["Now the cart."]
    assert not is_complete(events)


def test_another_agents_message_is_no_prose(file):
    file.message("assistant", json.dumps({"author": "/root/tax", "recipient": "/root", "content": "Tests pass."}))

    assert only(Prose, events_of(file)) == []
