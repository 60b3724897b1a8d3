import math
from pathlib import Path

import pytest

from fornax_lsp.cli import checkpoint
from fornax_lsp.cli.checkpoint import read_conversation
from fornax_lsp.pipeline import Conversation
from fornax_lsp.state_paths import state_path
from fornax_verifiers.judge import Judge
from tests.cli.shell import FALSE_CLAIM, SECRET, TRUE_CLAIM, told
from tests.transcripts import run, say, user

HISTORY = [*TRUE_CLAIM, run(f"curl -H 'X-Key: {SECRET}' localhost", f"{SECRET}\n" + "filler\n" * 500)] * 10


@pytest.fixture
def story(project):
    return told(project / "long.jsonl", *HISTORY, cwd=project)


@pytest.fixture
def lines_judged(monkeypatch):
    lines, feed = [], Judge.feed
    monkeypatch.setattr(
        Judge, "feed", lambda self, events: lines.extend(event.origin.line for event in events) or feed(self, events)
    )
    return lines


def findings(story):
    return read_conversation(str(story.path), math.inf).judge.findings()


def read_afresh(story):
    conversation = Conversation(str(story.path))
    conversation.catch_up(final=True)
    return conversation.judge.findings()


def stored():
    [file] = Path(state_path("checkpoints")).iterdir()
    return file


def test_the_second_reading_takes_only_what_is_new_and_finds_the_same(story, lines_judged):
    findings(story)
    old_lines = story.lines
    story.add(*FALSE_CLAIM)
    lines_judged.clear()

    resumed = findings(story)

    assert min(lines_judged) > old_lines
    assert resumed == read_afresh(story)
    assert resumed[-1].verdict == "CONTRADICTED"


def test_it_is_private_and_holds_no_recorded_text(story):
    findings(story)

    assert stored().stat().st_mode & 0o077 == 0
    assert not any(text.encode() in stored().read_bytes() for text in (SECRET, "pytest", "filler"))


@pytest.mark.parametrize(
    "spoil",
    [lambda raw: b"", lambda raw: raw[:-9], lambda raw: raw[:-1] + bytes([raw[-1] ^ 1]), lambda raw: b"F" + raw[1:]],
    ids=["empty", "cut", "one bit", "another format"],
)
def test_a_spoilt_checkpoint_is_passed_over(story, lines_judged, spoil):
    expected = findings(story)
    stored().write_bytes(spoil(stored().read_bytes()))
    lines_judged.clear()

    assert findings(story) == expected
    assert min(lines_judged) == 1


def test_one_from_other_code_is_passed_over(story, lines_judged, monkeypatch):
    findings(story)
    monkeypatch.setattr(checkpoint, "_code_version", list)
    lines_judged.clear()

    findings(story)

    assert min(lines_judged) == 1


def test_new_project_settings_apply_to_what_was_already_read(story, project):
    story.add(run("./verify", "", 1), say("All tests pass."))
    before = findings(story)[-1].verdict
    (project / ".fornax.toml").write_text('checks.tests = "./verify"')

    assert (before, findings(story)[-1].verdict) == ("VERIFIED", "CONTRADICTED")


def test_a_replaced_transcript_is_read_afresh(story, project):
    findings(story)
    story.path.unlink()

    replacement = told(story.path, *FALSE_CLAIM, *HISTORY, cwd=project)

    assert findings(replacement) == read_afresh(replacement)


def test_a_half_written_line_is_read_whole_the_next_time(story):
    line = story.render(say("All 99 tests pass."))
    for part in (line[:40], line[40:]):
        with story.path.open("a") as file:
            file.write(part)
        resumed = findings(story)

    assert resumed == read_afresh(story)


def test_when_time_runs_out_the_next_stop_goes_on_from_there(story):
    story.add(*FALSE_CLAIM, *[user("Go on")] * 1200, *TRUE_CLAIM)

    attempts = (read_conversation(str(story.path), seconds=-1) for _ in range(50))

    assert next(attempts) is None
    assert next(filter(None, attempts)).judge.findings() == read_afresh(story)
