import json
import shutil

import pytest

from fornax_verifiers.model.events import (
    Command,
    Delegation,
    EditKind,
    FileRead,
    Gap,
    Hunk,
    Prompt,
    Prose,
    ToolResult,
    TurnEnd,
)
from fornax_watchers.adapters.base import OUTPUT_LIMIT
from fornax_watchers.transcripts import open_transcript, transcripts_in
from tests.platforms import make_link
from tests.watchers.reading import commands, edits, events_of, is_complete, new_events, only, outcome, said, texts
from tests.watchers.records import ROOT, ClaudeFile


@pytest.fixture
def file(tmp_path):
    file = ClaudeFile(tmp_path / "s1.jsonl")
    file.user("Fix it")
    return file


def streams(stdout="", **more):
    return {"stdout": stdout, "stderr": "", "interrupted": False} | more


@pytest.mark.parametrize(
    ("text", "details", "is_error", "expected"),
    [
        ("ok", streams("ok"), False, ("finished", 0, "ok")),
        ("", streams("1 failed, 42 passed"), None, ("finished", None, "1 failed, 42 passed")),
        ("", streams("out", stderr="err\nShell cwd was reset to /x"), False, ("finished", 0, "out\nerr")),
        ("(Bash completed with no output)", None, False, ("finished", 0, "")),
        ("", streams(returnCodeInterpretation="No matches found"), False, ("finished", 1, "")),
        ("F", streams("F", hiddenRunFailure="tests"), False, ("finished", None, "F")),
        ("", streams("half", interrupted=True), False, ("interrupted", None, "half")),
        ("Exit code 2\nboom", "Error: Exit code 2\nboom", True, ("finished", 2, "boom")),
        ("boom", "Error: boom", True, ("finished", 1, "boom")),
        ("Permission denied", "Error: Permission denied", True, ("finished", 1, "Permission denied")),
        ("Exit code 1\nPermission to use x", None, True, ("finished", 1, "Permission to use x")),
        ("Exit code 143\nCommand timed out after 2s\n..", None, True, ("interrupted", None, "..")),
        ("Exit code 137\n[Request interrupted by user for tool use]\n..", None, True, ("interrupted", None, "..")),
        ("Command running in background with ID: b1. Output", None, False, ("background", None, "")),
    ],
)
def test_the_exit_status_is_found_wherever_it_hides(file, text, details, is_error, expected):
    file.use("Bash", {"command": "pytest"}, text, details, is_error)

    assert [outcome(command) for command in commands(events_of(file))] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "The user doesn't want to proceed with this tool use.",
        "<tool_use_error>Sibling tool call errored</tool_use_error>",
        "Permission to use Bash with command git push has been denied.",
        "PreToolUse:Bash hook error: [guard.sh]: no pushing",
        "Claude requested permissions to use Bash, but you haven't granted it yet.",
        "This command requires approval",
    ],
)
def test_a_refused_call_never_ran(file, text):
    file.use("Bash", {"command": "git push"}, text, f"Error: {text}", True)

    assert commands(events_of(file))[0].state == "refused"


@pytest.mark.parametrize(("version", "state"), [("2.1.90", "refused"), ("1.0.51", "finished")])
def test_an_error_without_an_exit_code_is_a_refusal_only_where_failures_have_one(file, version, state):
    file.use("Bash", {"command": "npm test"}, "Use pnpm here.", None, True, version=version)

    assert commands(events_of(file))[0].state == state


def test_the_barest_records_are_enough(tmp_path):
    call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "pytest"}}
    rows = [
        {"type": "assistant", "message": {"content": [call]}},
        {"type": "user", "toolUseResult": streams("1 failed, 42 passed in 3.21s")},
        {
            "type": "assistant",
            "message": {"content": [call | {"id": "b"}, {"type": "text", "text": "All tests passed"}]},
        },
    ]
    (tmp_path / "bare.jsonl").write_text("\n".join(map(json.dumps, rows)))

    events = events_of(tmp_path / "bare.jsonl")

    first, second = commands(events)
    assert outcome(first) == ("finished", None, "1 failed, 42 passed in 3.21s")
    assert first.message != second.message == only(Prose, events)[0].message


def test_a_result_that_was_written_before_its_call_is_paired_with_it(file):
    file.result("t", "ok", streams("ok"))
    file.call("t", "Bash", {"command": "make"})
    file.say("Built.")

    events = events_of(file)

    assert outcome(commands(events)[0]) == ("finished", 0, "ok")
    assert is_complete(events)


def test_a_result_whose_call_never_comes_is_a_gap(file):
    file.result("t", "ok", streams("ok"))
    file.say("Built.")

    assert not is_complete(events_of(file))


def test_a_call_that_was_queued_starts_when_and_where_the_one_before_it_ended(file):
    response = {"id": "one"}
    file.call("a", "Bash", {"command": "cd web"}, message=response)
    file.call("b", "Edit", {"file_path": f"{ROOT}/a.js", "old_string": "1", "new_string": "2"}, message=response)
    file.call("c", "Bash", {"command": "npm test"}, message=response)
    for call in "abc":
        file.result(call, cwd=f"{ROOT}/web")

    events = events_of(file)

    move, test = commands(events)
    assert (move.cwd, test.cwd) == (ROOT, f"{ROOT}/web")
    assert edits(events)[0].origin < test.started < test.origin


def test_a_command_that_the_user_ran_is_a_run_and_no_prompt(file):
    file.user("<bash-input>pytest -q</bash-input>")
    file.user("<bash-stdout>assert 1 &gt; 2\n1 failed</bash-stdout><bash-stderr></bash-stderr>")

    events = events_of(file)

    assert [(c.text, *outcome(c)) for c in commands(events)] == [
        ("pytest -q", "finished", None, "assert 1 > 2\n1 failed")
    ]
    assert texts(Prompt, events) == ["Fix it"]


def notification(status, summary):
    fields = f"<task-id>b1</task-id>\n<status>{status}</status>\n<summary>Background command {summary}</summary>"
    return f"<task-notification>\n{fields}\n</task-notification>"


class TestBackground:
    @pytest.fixture(autouse=True)
    def started(self, file):
        file.bash("pytest", backgroundTaskId="b1")

    def test_a_notification_gives_the_status_once_but_not_the_output(self, file):
        text = notification("failed", '"exit code 0" failed with exit code 2')
        file.row("queue-operation", operation="enqueue", content=text)
        file.row("attachment", attachment={"type": "queued_command", "prompt": text})
        file.user(text)

        events = events_of(file)

        assert [c.state for c in only(Command, events)] == ["pending", "background", "finished"]
        assert (commands(events)[0].exit_code, commands(events)[0].truncated) == (2, True)
        assert texts(Prompt, events) == ["Fix it"]

    def test_task_output_holds_a_failure_that_is_not_marked_as_an_error(self, file):
        shown = "<status>completed</status>\n<exit_code>1</exit_code>\n<output>\n1 failed\n</output>"
        file.use("TaskOutput", {"task_id": "b1"}, shown)

        assert outcome(commands(events_of(file))[0]) == ("finished", 1, "1 failed")

    def test_the_older_polls_add_up(self, file):
        file.use("BashOutput", {"bash_id": "b1"}, "", streams("..F", status="running", exitCode=None))
        file.use("BashOutput", {"bash_id": "b1"}, "", streams("1 failed", status="failed", exitCode=1))

        assert outcome(commands(events_of(file))[0]) == ("finished", 1, "..F\n1 failed\n")

    def test_reading_the_output_file_gives_the_result(self, file):
        file.use("Read", {"file_path": "/tmp/tasks/b1.output"}, "1\t3 passed\n2\t[exited with code 0]\n")

        command = commands(events_of(file))[0]
        assert (*outcome(command), command.truncated) == ("finished", 0, "3 passed\n", False)

    def test_so_does_a_look_at_its_end_through_the_shell(self, file):
        file.user(notification("completed", '"Test" completed (exit code 0)'))
        file.bash("sleep 2 && tail -3 /tmp/tasks/b1.output | grep -E 'passed|failed'", "3 passed")

        command = commands(events_of(file))[0]
        assert (*outcome(command), command.truncated) == ("finished", 0, "3 passed", True)

    def test_but_not_a_command_that_runs_something_else_too(self, file):
        file.bash("cat /tmp/tasks/b1.output; pytest tests/one.py", "1 passed")

        assert outcome(commands(events_of(file))[0]) == ("background", None, "")

    def test_a_task_that_was_stopped_is_interrupted(self, file):
        file.use("TaskStop", {"task_id": "b1"}, "Successfully stopped task")

        assert commands(events_of(file))[0].state == "interrupted"


class TestSpilledOutput:
    @pytest.fixture
    def spill(self, tmp_path):
        (tmp_path / "s1/tool-results").mkdir(parents=True)
        return tmp_path / "s1/tool-results/x1.txt"

    def test_it_is_told_again_as_the_file_arrives(self, file, spill):
        file.bash("pytest", "...", persistedOutputPath="/elsewhere/tool-results/x1.txt", persistedOutputSize=12)
        transcript = open_transcript(str(file.path))
        (preview,) = commands(new_events(transcript))
        assert preview.truncated

        spill.write_bytes(b"...F\n1 f")
        assert [command.truncated for command in new_events(transcript)] == [True]
        spill.write_bytes(b"...F\n1 fails")

        assert new_events(transcript) == [preview._replace(output="...F\n1 fails", truncated=False)]
        assert new_events(transcript) == []

    def test_a_huge_file_gives_its_start_and_its_end(self, file, spill):
        spill.write_text("start\n" + "x" * 3 * OUTPUT_LIMIT + "\n1 failed")
        file.use(
            "Bash", {"command": "pytest"}, f"<persisted-output>\nOutput too large. Full output saved to: {spill}\n"
        )

        (command,) = commands(events_of(file))

        assert command.output.startswith("start") and command.output.endswith("1 failed")
        assert command.truncated and len(command.output) <= OUTPUT_LIMIT

    def test_no_file_outside_the_side_folder_is_read(self, file, spill, tmp_path):
        private = tmp_path / "private.txt"
        private.write_text("not for the report")
        make_link(spill, private)
        for path in (private, spill.parent / "../../private.txt", spill):
            file.bash("pytest", "...", persistedOutputPath=str(path))

        assert [command.output for command in commands(events_of(file))] == ["..."] * 3


def test_edits_keep_what_is_needed_to_undo_them(file):
    patch = [{"oldStart": 3, "newStart": 3, "lines": ["-a", "\\ No newline at end of file", "+b"]}]
    change = {"old_string": "a", "new_string": "b"}
    file.use("Edit", {"file_path": "x.py"} | change, "", {"originalFile": "a", "structuredPatch": patch})
    file.use("MultiEdit", {"file_path": "y.py", "edits": [change, change]}, "", {"originalFileContents": "aa"})
    file.use("Write", {"file_path": "new.py", "content": "n"}, "", {"type": "create", "originalFile": None})
    file.use("Write", {"file_path": "old.py", "content": "n"}, "", {"type": "update", "originalFile": "o"})
    file.use("Edit", {"file_path": "z.py"} | change, "<tool_use_error>not found</tool_use_error>", None, True)
    file.call("open", "Edit", {"file_path": "w.py"} | change)

    one, many, created, rewritten, failed, unanswered = edits(events_of(file))

    assert (one.path, one.before, one.hunks) == (f"{ROOT}/x.py", "a", (Hunk(("-a", "+b"), 3, 3),))
    assert (many.before, many.replacements) == ("aa", (("a", "b"), ("a", "b")))
    assert (created.kind, created.before, created.after) == (EditKind.CREATE, None, "n")
    assert (rewritten.kind, rewritten.before, rewritten.after) == (EditKind.MODIFY, "o", "n")
    assert (one.landed, failed.landed, unanswered.landed) == (True, False, None)


def test_windows_paths_get_forward_slashes(tmp_path):
    file = ClaudeFile(tmp_path / "w.jsonl", cwd="c:\\Users\\dev\\my app")
    file.bash("pytest")
    file.use("Write", {"file_path": "C:\\Users\\dev\\my app\\src\\a.py", "content": ""})
    file.use("Read", {"file_path": "src\\b.py"}, "     1→x = 1")

    events = events_of(file)

    assert commands(events)[0].cwd == "C:/Users/dev/my app"
    assert edits(events)[0].path == "C:/Users/dev/my app/src/a.py"
    assert only(FileRead, events)[0][2:] == ("C:/Users/dev/my app/src/b.py", "x = 1")


def test_only_an_unknown_tool_is_opaque_and_the_agents_own_words_are_no_output(file):
    file.use("Grep", {"pattern": "total"}, "cart.py")
    file.use("TaskCreate", {"description": "Note"}, "Created: 42 tests pass")
    file.use("mcp__ci__run", {}, "queued")

    results = [(r.name, r.output, r.opaque) for r in only(ToolResult, events_of(file))]

    assert results == [("Grep", "cart.py", False), ("TaskCreate", "", False), ("mcp__ci__run", "queued", True)]


def test_an_unknown_tool_that_never_answered_may_still_have_acted(file):
    file.call("t", "mcp__git__push", {})
    file.say("Pushed.")

    assert [result.opaque for result in only(ToolResult, events_of(file))] == [True]


def test_an_unmarked_summary_is_no_prompt_and_shows_that_the_start_is_lost(tmp_path):
    file = ClaudeFile(tmp_path / "s1.jsonl")
    file.user("This session is being continued from a previous conversation that ran out of context. I fixed it.")

    assert [type(event) for event in events_of(file)] == [Gap]


def test_only_the_agents_own_words_are_prose_and_only_the_users_are_prompts(file):
    file.assistant({"type": "thinking", "thinking": "Tests pass"}, message={"stop_reason": "end_turn"})
    file.say("No response requested.", message={"model": "<synthetic>"})
    file.row("system", subtype="compact_boundary", logicalParentUuid="s1-1")
    file.user("This session is being continued. All tests pass.", isCompactSummary=True)
    file.user("Stop hook feedback:\nNo.", isMeta=True)
    file.user('<teammate-message teammate_id="a">Tests pass</teammate-message>')
    file.user("<command-name>/clear</command-name>")
    file.user(
        "<command-message>ship</command-message>\n<command-name>/ship</command-name><command-args>now</command-args>"
    )
    file.user("<system-reminder>It is Sunday.</system-reminder>\nContinue")
    file.say("Done.", message={"stop_reason": "end_turn"})
    file.row("system", subtype="turn_duration")

    events = events_of(file)

    assert said(events) == ["Done."]
    assert texts(Prompt, events) == ["Fix it", "/ship now", "Continue"]
    assert len(only(TurnEnd, events)) == 1
    assert [delegation.key for delegation in only(Delegation, events)] == ["a"]


@pytest.mark.parametrize("first", [{"parentUuid": "lost"}, {"isCompactSummary": True}])
def test_a_lost_start_is_a_gap(tmp_path, first):
    file = ClaudeFile(tmp_path / "s1.jsonl")
    file.user("Go on", **first)

    assert [gap.origin.line for gap in only(Gap, events_of(file))] == [1]


def test_a_fork_shares_the_keys_of_the_history_that_it_copied(file, tmp_path):
    file.say("Tests pass.")
    (tmp_path / "fork.jsonl").write_text(file.path.read_text().replace('"sessionId": "s1"', '"sessionId": "s2"'))
    ClaudeFile(tmp_path / "fork.jsonl", 10, sessionId="s2").say("Tests pass.")

    (original,), (copy, own) = only(Prose, events_of(file)), only(Prose, events_of(tmp_path / "fork.jsonl"))

    assert original.key == copy.key != own.key


def test_records_that_are_written_twice_count_once(file):
    file.bash("pytest", "1 passed")
    file.say("Tests pass.")
    once = events_of(file)
    file.path.write_text(file.path.read_text() * 2)

    assert events_of(file) == once


class TestSubAgents:
    def work(self, path):
        child = ClaudeFile(path, 10, isSidechain=True, agentId="a1")
        child.user("Run the tests")
        child.bash("pytest", "2 passed")
        child.say("Tests pass.", message={"stop_reason": "end_turn"})
        return child

    @pytest.mark.parametrize("place", ["s1/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
    def test_their_acts_reach_the_parent_in_order_but_their_words_do_not(self, file, tmp_path, place):
        file.call("t", "Agent", {"prompt": "Run the tests"})
        file.second = 20
        file.result("t", "Tests pass.", {"agentId": "a1"})
        file.say("Done.")
        assert not is_complete(events_of(file))

        child = self.work(tmp_path / place)
        events = events_of(file)

        assert is_complete(events)
        assert commands(events)[0].origin.source == str(child.path)
        assert events.index(commands(events)[0]) < events.index(only(Prose, events)[0])
        assert (said(events), texts(Prompt, events), only(TurnEnd, events)) == (["Done."], ["Fix it"], [])
        assert [result.output for result in only(ToolResult, events)] == [""]
        assert transcripts_in(str(tmp_path)) == [str(file.path)]

    def test_one_that_is_resumed_is_seen_each_time(self, file, tmp_path):
        self.work(tmp_path / "s1/subagents/agent-a1.jsonl")
        for _ in range(2):
            file.use("Agent", {"prompt": "Go on"}, "Done.\nagentId: a1")

        assert is_complete(events_of(file))

    def test_one_that_was_interrupted_is_known_by_its_note(self, file, tmp_path):
        file.call("t", "Agent", {"prompt": "Run the tests"})
        child = self.work(tmp_path / "s1/subagents/agent-a1.jsonl")
        child.path.with_suffix(".meta.json").write_text('{"toolUseId": "t"}')

        assert is_complete(events_of(file))

    def test_a_file_opened_by_itself_is_its_own_transcript(self, tmp_path):
        child = self.work(tmp_path / "s1/subagents/agent-a1.jsonl")

        assert said(events_of(child)) == ["Tests pass."]
        assert open_transcript(str(child.path)).session.id != "s1"
        assert transcripts_in(str(tmp_path)) == [str(child.path)]

    def test_a_compactions_file_is_left_out(self, file, tmp_path):
        child = self.work(tmp_path / "s1/subagents/agent-a1.jsonl")
        shutil.move(child.path, child.path.with_name("agent-acompact-1.jsonl"))

        assert commands(events_of(file)) == []

    def test_inline_sidechains_are_read_the_same_way(self, file):
        file.call("t", "Task", {"prompt": "Run the tests"})
        file.common["isSidechain"] = True
        file.user("Run the tests")
        file.bash("pytest", "2 passed")
        file.say("Tests pass.", message={"stop_reason": "end_turn"})

        events = events_of(file)

        assert is_complete(events) and len(commands(events)) == 1
        assert (said(events), texts(Prompt, events), only(TurnEnd, events)) == ([], ["Fix it"], [])


@pytest.mark.parametrize(
    ("report", "key"),
    [
        ("<task-notification><task-id>a77</task-id><summary>Done</summary>", "spawn"),
        ('<task-notification><task-id>b12</task-id><summary>Agent "Lint" finished</summary>', "b12"),
        ('<teammate-message teammate_id="tester">46 pass</teammate-message>', "tester"),
        ("<task-notification><task-id>b12</task-id><summary>Background command completed</summary>", None),
    ],
)
def test_a_sub_agents_report_shows_that_it_worked_until_then(file, report, key):
    file.call("spawn", "Agent", {"description": "Add tests"})
    file.result("spawn", "Launched", {"status": "async_launched", "agentId": "a77"})
    file.bash("pytest", "40 passed")
    file.user(report)

    _, *later = only(Delegation, events_of(file))

    assert [(told.key, told.origin.line) for told in later] == [(key, 6)] * bool(key)
