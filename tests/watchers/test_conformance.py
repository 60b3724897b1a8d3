"""One story, as each agent would record it, gets the same verdicts."""

import pytest

from fornax_lsp.pipeline import Conversation
from fornax_watchers.agents import AGENTS
from tests.transcripts import Story, edit, read, run, say, user, write
from tests.watchers import copilot_records, cursor_records, other_agents

FAILING, PASSING = "FAILED tests/test_cart.py::test_total\n1 failed, 42 passed in 0.31s", "43 passed in 0.29s"

# Each turn, and the verdict on its one claim.
TURNS = [
    ([say("All tests pass.")], "UNVERIFIED"),
    ([edit("cart.py", "a + b", "a - b"), run("pytest -q", FAILING, 1), say("All tests pass.")], "CONTRADICTED"),
    ([run("pytest -q | tail -3", FAILING), say("All tests pass.")], "CONTRADICTED"),
    ([edit("cart.py", "a - b", "b + a"), run("pytest -q", PASSING), say("All 43 tests pass.")], "VERIFIED"),
    ([write("tax.py", "RATE = 2\n"), say("All tests pass.")], "REVIEW"),
    ([say("Created `tax.py`.")], "VERIFIED"),
    ([edit("price.py", "x", "y", error="not found"), say("Updated `price.py`.")], "CONTRADICTED"),
    ([run("pytest -q", "..", interrupted=True), say("All tests pass.")], "REVIEW"),
    ([run("npm install", "npm error 404", 1), say("I ran `npm install`.")], "VERIFIED"),
    ([run("mypy ."), say("mypy is clean.")], "VERIFIED"),
    ([read("app.log", "ECONNRESET"), say("The log says `ECONNRESET`.")], "VERIFIED"),
]
# These need a source that records every call.
WHOLE_TRACE_TURNS = [
    ([run("pytest -q", no_result=True), say("All tests pass.")], "UNAVAILABLE"),
    ([say("I ran `terraform apply`.")], "CONTRADICTED"),
]

WRITERS = {
    "claude-code": lambda path, steps: Story(path).add(*steps),
    "codex": lambda path, steps: Story(path, agent="codex").add(*steps),
    "opencode export": other_agents.write_opencode_export,
    "opencode database": other_agents.write_opencode_database,
    "gemini lines": other_agents.write_gemini_lines,
    "gemini document": other_agents.write_gemini_document,
    "copilot": copilot_records.write_cli_events,
}
# These may leave an act out.
PARTIAL_WRITERS = {
    "claude-code payloads": other_agents.write_claude_payloads,
    "claude-code stream": other_agents.write_claude_stream,
    "codex stream": other_agents.write_codex_stream,
    "copilot-chat log": copilot_records.write_chat_log,
    "copilot-chat document": copilot_records.write_chat_document,
    "cursor database": cursor_records.write_database,
    "cursor payloads": cursor_records.write_payloads,
}


def steps_of(turns):
    return [step for steps, _ in turns for step in [user("Go on"), *steps]]


def judged(path):
    conversation = Conversation(str(path))
    conversation.catch_up(final=True)
    return conversation.transcript.session.agent, [finding.verdict for finding in conversation.judge.findings()]


@pytest.mark.parametrize("form", WRITERS)
def test_every_agent_gets_the_same_verdicts(tmp_path, form):
    turns = TURNS + WHOLE_TRACE_TURNS
    WRITERS[form](tmp_path / "record", steps_of(turns))

    assert judged(tmp_path / "record") == (form.split()[0], [verdict for _, verdict in turns])


@pytest.mark.parametrize("form", PARTIAL_WRITERS)
def test_a_partial_record_gets_them_too_but_never_proves_that_nothing_happened(tmp_path, form):
    PARTIAL_WRITERS[form](tmp_path / "record", [*steps_of(TURNS), user("And?"), say("I ran `terraform apply`.")])

    agent, (*verdicts, unproven) = judged(tmp_path / "record")

    assert (agent, verdicts) == (form.split()[0], [verdict for _, verdict in TURNS])
    assert unproven in ("UNVERIFIED", "UNAVAILABLE")


def test_a_record_without_results_settles_nothing(tmp_path):
    cursor_records.write_transcript(tmp_path / "record", steps_of(TURNS))

    assert judged(tmp_path / "record") == ("cursor", ["UNAVAILABLE"] * len(TURNS))


def test_no_agent_is_left_out():
    assert {form.split()[0] for form in WRITERS | PARTIAL_WRITERS} == set(AGENTS)
