import math
from datetime import UTC, datetime
from pathlib import Path

import pytest

from fornax_lsp.cli import last_turn
from fornax_lsp.cli.last_turn import read_last_turn
from fornax_lsp.pipeline import Conversation
from fornax_lsp.state_paths import state_folder, state_path
from fornax_watchers import sources
from tests.cli.shell import FALSE_CLAIM, TRUE_CLAIM
from tests.transcripts import AGENTS, Story, run, say, user

FILLER = run("cat big.log", "filler\n" * 500)
HISTORY = [*TRUE_CLAIM, FILLER] * 20


@pytest.fixture(params=AGENTS)
def story(request, project, monkeypatch):
    monkeypatch.setattr(last_turn, "TAIL_BYTES", 20_000)
    monkeypatch.setattr(sources, "_LEAD_IN", 2_000)
    story = Story(project / "long.jsonl", project, request.param, datetime(2026, 1, 1, tzinfo=UTC))
    story.add(*HISTORY)
    return story


def tail(story):
    return read_last_turn(str(story.path), math.inf).conversation().judge


def whole(story):
    conversation = Conversation(str(story.path))
    conversation.catch_up()
    return conversation.judge


def test_only_the_end_is_judged_and_its_findings_keep_their_ids_and_lines(story):
    story.add(*FALSE_CLAIM)

    found, every = tail(story).findings(), whole(story).findings()

    assert len(found) < len(every) / 3
    assert found[-1] == every[-1]
    assert found[-1].verdict == "CONTRADICTED"


def test_a_turn_that_is_longer_than_the_tail_is_read_whole(story):
    story.add(user("Again"), run("pytest -q", "1 failed in 0.1s", 1), *[FILLER] * 10, say("All tests pass."))

    (turn,) = tail(story).turns(last=1)

    assert (turn.prompt, turn.findings[-1].verdict) == ("Again", "CONTRADICTED")


def test_an_act_before_the_tail_is_not_said_to_be_missing(story):
    story.add(user("Deploy"), run("terraform apply", "Apply complete!"), *HISTORY)
    story.add(user("And?"), run("terraform plan", "No changes."), say("I ran `terraform apply`."))

    assert [judge.findings()[-1].verdict for judge in (whole(story), tail(story))] == ["VERIFIED", "UNVERIFIED"]


def test_it_gives_up_when_time_runs_out(story):
    assert read_last_turn(str(story.path), seconds=-1) is None


def test_nothing_is_kept_and_old_checkpoints_are_removed(story):
    Path(state_folder("checkpoints"), "old").write_bytes(b"fornax checkpoint 1\n")

    tail(story)

    assert list(Path(state_path()).iterdir()) == []
