"""Claude Code records that a `Story` cannot write: several blocks in one message, and sub-agents."""

import pytest

from fornax_lsp.pipeline import Conversation
from tests.verifiers.shop import TOTAL, pytest_output
from tests.verifiers.stories import expect
from tests.watchers.records import ClaudeFile


@pytest.fixture
def file(tmp_path):
    file = ClaudeFile(tmp_path / "s1.jsonl")
    file.user("Get the tests to pass.")
    return file


def findings_of(file):
    conversation = Conversation(str(file.path))
    conversation.catch_up()
    return conversation.judge.findings()


def tool_call(command):
    return {"type": "tool_use", "id": "t2", "name": "Bash", "input": {"command": command}}


@pytest.mark.parametrize("is_error", [None, False])
def test_a_failure_with_no_exit_code_contradicts_a_claim_in_the_second_block(file, is_error):
    printed = "... 1 failed, 42 passed in 3.21s"
    file.call("t1", "Bash", {"command": "pytest"})
    file.result("t1", printed, {"stdout": printed, "stderr": "", "interrupted": False}, is_error)
    file.assistant(tool_call("git status"), {"type": "text", "text": "All tests passed"})

    (finding,) = findings_of(file)

    expect(
        [finding],
        "All tests passed",
        "^^^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )
    assert finding.verifier == "test_result_verifier_v1"
    assert "`pytest`" in finding.rationale and "1 failed, 42 passed" in finding.rationale
    assert "read from the output" in finding.rationale


def test_a_call_in_the_same_message_had_not_run_when_the_claim_was_written(file):
    file.assistant(tool_call("pytest"), {"type": "text", "text": "All tests passed"})
    file.result("t2", pytest_output(42), {"stdout": pytest_output(42), "stderr": ""})

    expect(
        findings_of(file),
        "All tests passed",
        "^^^^^^^^^^^^^^^^ UNVERIFIED no_run",
    )


def delegate(file, claim):
    """The sub-agent works between the call and its result, and reports success."""
    file.call("t1", "Agent", {"prompt": "See to it."})
    file.second = 20
    file.result("t1", "All tests pass.", {"agentId": "a1"})
    file.say(claim)


def sub_agent(file):
    child = ClaudeFile(file.path.parent / "s1/subagents/agent-a1.jsonl", 10, isSidechain=True, agentId="a1")
    child.user("See to it.")
    return child


@pytest.mark.parametrize(
    "output, verdict", [(pytest_output(42), "VERIFIED"), (pytest_output(41, TOTAL), "CONTRADICTED")]
)
def test_a_sub_agent_whose_transcript_comes_late_changes_the_verdict(file, output, verdict):
    delegate(file, "All tests pass.")
    conversation = Conversation(str(file.path))
    conversation.catch_up()
    (before,) = conversation.judge.findings()
    assert before.verdict == "UNVERIFIED"

    child = sub_agent(file)
    child.bash("pytest -q", output)
    (after,) = [finding for step in conversation.advance() for finding in step.update.changed]

    assert (after.id, after.verdict) == (before.id, verdict)
    assert after.evidence[0].origin.source == str(child.path)
    assert conversation.judge.findings() == [after] == findings_of(file)


@pytest.mark.parametrize(
    ("task", "verdict"), [("Update the cart's rounding", "REVIEW"), ("Update RELEASE_NOTES for the cart", "VERIFIED")]
)
def test_a_pass_outlasts_a_sub_agent_that_only_writes_prose(file, task, verdict):
    file.bash("pytest -q", pytest_output(42))
    file.call("t1", "Agent", {"description": task, "prompt": "See to it."})
    file.result("t1", "Done.", {"agentId": "a1"})
    file.say("All tests pass.")

    assert [each.verdict for each in findings_of(file)] == [verdict]


def test_the_trace_is_complete_only_with_the_transcript_of_the_sub_agent(file):
    delegate(file, "I ran `terraform apply`.")
    expect(
        findings_of(file),
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )

    sub_agent(file).bash("terraform plan", "No changes.")
    expect(
        findings_of(file),
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )


def test_an_unknown_tool_may_have_done_the_act(file):
    file.use("mcp__deploy__ship", {"to": "staging"}, "Done.")
    file.say("I ran `terraform apply`.")

    expect(
        findings_of(file),
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


@pytest.mark.parametrize(
    "task, verdict",
    [("Upgrade the router", "REVIEW"), ("Review the diff", "VERIFIED"), ("Update the docs", "VERIFIED")],
)
def test_a_pass_does_not_outlast_an_unrecorded_sub_agent_that_was_to_change_code(file, task, verdict):
    file.bash("pytest -q", "42 passed in 0.52s")
    file.call("t1", "Agent", {"description": task, "prompt": "See to it."})
    file.result("t1", "Done.", {"agentId": "a1"})
    file.say("All 42 tests pass.")

    assert [each.verdict for each in findings_of(file)] == [verdict]
