"""A background check's output, read in a way that does not tie the file to its task."""

import pytest

from fornax_lsp.pipeline import Conversation
from tests.watchers.records import ClaudeFile

GO_OK = "ok  \texample.com/shop\t0.01s"


@pytest.fixture
def file(tmp_path):
    file = ClaudeFile(tmp_path / "story.jsonl")
    file.user("Test it.")
    return file


def ends(file, task):
    fields = f"<task-id>{task}</task-id><status>completed</status><summary>Background command (exit code 0)</summary>"
    file.user(f"<task-notification>{fields}</task-notification>")


def verdict_of(file, message):
    file.say(message)
    conversation = Conversation(str(file.path))
    conversation.catch_up()
    return conversation.judge.findings()[0].verdict


@pytest.mark.parametrize(
    ("check", "reader", "verdict"),
    [
        ("go test ./... | tail -20", "tail -20 /tmp/b1.output; git status -s", "VERIFIED"),
        ("go test ./... | tail -20", "grep ok /tmp/b1.output; git status -s", "REVIEW"),
        ("go test ./... | head -1", "cat /tmp/b1.output; git status -s", "REVIEW"),
    ],
)
def test_the_file_that_is_read_when_a_task_ends_is_its_output(file, check, reader, verdict):
    file.bash(check, backgroundTaskId="b1")
    ends(file, "b1")
    file.bash(reader, GO_OK)

    assert verdict_of(file, "Tests pass.") == verdict


def test_the_output_of_another_task_is_not_taken_for_it(file):
    file.bash("go test ./cart | tail", backgroundTaskId="b1")
    ends(file, "b1")
    file.bash("go test ./... | tail", backgroundTaskId="b2")
    ends(file, "b2")
    file.bash("cat /tmp/b1.output", GO_OK)

    assert verdict_of(file, "The full suite passes.") == "REVIEW"


def test_the_file_of_a_long_output_gives_its_result(file):
    file.bash("pytest", "<persisted-output>\nToo large. Full output saved to: /var/b1.txt\n\n...\n</persisted-output>")
    file.bash("tail -3 /var/b1.txt", "======== 42 passed in 0.61s ========")

    assert verdict_of(file, "All 42 tests pass.") == "VERIFIED"


def test_of_several_files_a_check_has_the_one_that_shows_its_kind(file):
    file.bash("go test ./... | tail", backgroundTaskId="b1")
    file.bash("ruff check | tail", backgroundTaskId="b2")
    ends(file, "b1")
    ends(file, "b2")
    file.bash("tail /tmp/b1.output /tmp/b2.output", f"==> b1 <==\n{GO_OK}\n==> b2 <==\nAll checks passed!")

    assert verdict_of(file, "Tests pass.") == "VERIFIED"
