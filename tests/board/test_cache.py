import os
from pathlib import Path

import pytest

from fornax_lsp.board import thread_cache
from fornax_lsp.state_paths import state_path
from tests.board.shop import FALSE_CLAIM, PASSED, PASSING, TRUE_CLAIM
from tests.cli.shell import SECRET, tick
from tests.platforms import HAS_MODES
from tests.transcripts import edit, run, say, user


def cached_files():
    return list(Path(state_path(thread_cache.FOLDER)).glob("*"))


def remembered(desk, *steps):
    desk.story.add(*steps)
    tick()
    return desk.restart()


def shown(desk, thread):
    def plain(finding):
        return finding._replace(claim=None)

    standings = [(plain(each.finding), each.freshness, each.changed) for each in desk.board.standings(thread)]
    turns = [turn._replace(findings=tuple(map(plain, turn.findings))) for turn in thread.turns()]
    return standings, turns, thread.view()._replace(receipts=list(thread.view().receipts)), thread.runs, thread.title


def test_a_transcript_that_has_not_changed_is_recalled_with_all_that_it_showed(desk):
    more = (user("More"), edit("tax.py", "VAT = 0.2", "VAT = 0.3"), say("I updated `tax.py`."))
    first = remembered(desk, *FALSE_CLAIM, *TRUE_CLAIM, *more)
    before = shown(desk, first)

    second = desk.restart()

    assert (first.is_cached, second.is_cached) == (False, True)
    assert shown(desk, second) == before
    assert desk.freshness() == ["superseded", "stale", "current"]


def append(desk, _):
    desk.story.add(user("Again"), PASSING)


def name_a_check(desk, _):
    (desk.shop / ".fornax.toml").write_text('[checks]\ntests = "./verify"\n')
    thread_cache._settings.cache_clear()


def upgrade(_, monkeypatch):
    monkeypatch.setattr(thread_cache, "_code_version", lambda: "the next")


def damage(*_):
    (file,) = cached_files()
    file.write_bytes(file.read_bytes().replace(b"Fix the discount", b"Fix the \xff\xffscount"))


def cut(*_):
    os.truncate(*cached_files(), 100)


@pytest.mark.parametrize("change", [append, name_a_check, upgrade, damage, cut])
def test_it_is_read_again_after(desk, monkeypatch, change):
    remembered(desk, *FALSE_CLAIM)

    change(desk, monkeypatch)

    assert not desk.restart().is_cached
    assert desk.last().recorded.verdict == "CONTRADICTED"


def test_no_secret_is_kept_and_a_rerun_still_gets_the_whole_command(desk):
    command = f"GITHUB_TOKEN={SECRET} pytest -q"
    leak = edit("cart.py", "RATE = 0.9", f"TOKEN = '{SECRET}'")
    remembered(
        desk, user(f"Use {SECRET}"), leak, run(command, f"{SECRET}\n{PASSED}"), say(f"Tests pass with {SECRET}.")
    )
    (file,) = cached_files()
    assert SECRET.encode() not in file.read_bytes()
    if HAS_MODES:
        assert file.stat().st_mode & 0o077 == 0

    assert desk.restart().is_cached
    whole = desk.board.standing(desk.last().finding.id).finding

    assert (whole.check.command, whole.claim.kind) == (command, "tests")


def test_a_turn_in_progress_is_not_kept(desk):
    remembered(desk, *TRUE_CLAIM, user("Go on"), run("ls", "cart.py"))

    assert cached_files() == []
