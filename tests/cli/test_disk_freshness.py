"""No server runs in these: each command finds out afresh what has happened on disk."""

import shutil

import pytest

from tests.board.shop import CART, FALSE_CLAIM, FIX, PASSING, TRUE_CLAIM, commit, git
from tests.cli.shell import tick, told_in
from tests.transcripts import edit, say, user

GREEN, STALE = "✓ VERIFIED (1 claim)\n", "↻ STALE (1 claim)\n"


def sed(shop):
    (shop / "tax.py").write_text("VAT = 0.3\n")


def check_out_a_branch(shop):
    git(shop, "checkout", "-q", "other")


def pull(shop):
    git(shop, "pull", "-q", "--ff-only", ".", "other")


def remove(shop):
    (shop / "tax.py").unlink()


def add(shop):
    (shop / "new.py").write_text("x = 1\n")


@pytest.fixture
def shop(shop):
    git(shop, "checkout", "-qb", "other")
    sed(shop)
    commit(shop)
    git(shop, "checkout", "-q", "main")
    tick()
    return shop


@pytest.mark.parametrize("has_looked", [False, True], ids=["at first sight", "after an earlier look"])
@pytest.mark.parametrize("change", [sed, check_out_a_branch, pull, remove, add])
def test_a_change_by_anyone_makes_a_receipt_stale(fornax, shop, change, has_looked):
    told_in(shop, *TRUE_CLAIM)
    if has_looked:
        assert fornax("status").out == GREEN
    tick()

    change(shop)

    assert fornax("status").out == STALE


@pytest.mark.parametrize("change", [sed, remove])
def test_git_knows_what_an_undo_returns_to(fornax, shop, change):
    told_in(shop, *TRUE_CLAIM)
    tick()
    change(shop)
    assert fornax("status").out == STALE

    git(shop, "checkout", "tax.py")

    assert fornax("status").out == GREEN


def test_reverting_the_agents_own_edit_is_no_undo(fornax, shop):
    (shop / "cart.py").write_text(CART + "# The fix\n")
    told_in(shop, *TRUE_CLAIM)
    tick()
    (shop / "cart.py").write_text(CART + "# Another\n")
    assert fornax("status").out == STALE

    git(shop, "checkout", "cart.py")

    assert fornax("status").out == STALE


def test_a_run_on_another_branch_between_two_looks_does_not_speak_for_this_one(fornax, shop):
    fornax("status", told_in(shop, user("Hello"), say("Hello."), name="earlier").path)
    tick()
    check_out_a_branch(shop)
    told_in(shop, *TRUE_CLAIM)
    tick()

    git(shop, "checkout", "-q", "main")

    assert fornax("status").out == STALE


def test_what_leaves_the_sources_the_same_changes_nothing(fornax, shop):
    (shop / ".gitignore").write_text("generated/\n")
    (shop / "cart.py").write_text(CART + "# The fix\n")
    told_in(shop, *TRUE_CLAIM)
    assert fornax("status").out == GREEN
    tick()

    (shop / "generated").mkdir()
    for name in ("NOTES.md", "generated/client.py"):
        (shop / name).write_text("changed\n")
    (shop / "tax.py").touch()
    git(shop, "stash", "-q")
    git(shop, "stash", "pop", "-q")
    commit(shop)

    assert fornax("status").out == GREEN


def test_a_second_agents_edit_between_the_run_and_the_claim_counts(fornax, shop):
    story = told_in(shop, user("Fix it"), FIX, PASSING)
    tick()
    sed(shop)
    told_in(shop, user("Raise the tax"), edit("tax.py", "VAT = 0.2", "VAT = 0.3"), say("There."), agent="codex")
    story.add(say("All tests pass."))

    assert fornax("status").out == STALE
    assert "tax.py changed since `pytest -q` passed" in fornax("detail").out


def test_a_folder_without_git_is_followed_too(fornax, shop):
    shutil.rmtree(shop / ".git")
    told_in(shop, *TRUE_CLAIM)
    assert fornax("status").out == GREEN
    tick()

    sed(shop)

    assert fornax("status").out == STALE


def test_a_comment_does_not_silence_a_failure(fornax, shop):
    told_in(shop, *FALSE_CLAIM)
    tick()

    (shop / "cart.py").write_text(CART + "# A comment\n")

    assert fornax("status").out.startswith("✕ CONTRADICTED")
    assert "last seen failing" in fornax("detail").out
