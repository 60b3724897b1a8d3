import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from fornax_lsp.board import followed_transcript
from fornax_lsp.board.wording import headline, message
from fornax_lsp.store import Culprit, Result, Store
from tests.board.shop import CART, FAILING, FALSE_CLAIM, FIX, PASSED, PASSING, TRUE_CLAIM, link_worktree
from tests.transcripts import Story, edit, run, say, user, write

CHEAPER = CART.replace("0.9", "0.8")
CHEAPEN = edit("cart.py", "RATE = 0.9", "RATE = 0.8")


def late(desk, *steps):
    """The conversation happened before Fornax started."""
    desk.story.clock = datetime.now(UTC) - timedelta(minutes=5)
    desk.story.add(*steps)
    desk.story.clock = None
    desk.restart()


def test_a_save_makes_a_receipt_stale_and_an_undo_brings_it_back(desk):
    desk.add(*TRUE_CLAIM)
    assert desk.freshness() == ["current"]

    desk.save("cart.py", CHEAPER)
    assert desk.last().code == "STALE"
    assert message(desk.last()).startswith("cart.py changed since `pytest -q` passed")

    desk.save("cart.py", CART)
    assert (desk.last().code, desk.freshness()) == ("VERIFIED", ["current"])


def test_saving_the_same_bytes_changes_nothing(desk):
    desk.add(*TRUE_CLAIM)
    desk.open("tax.py")

    desk.save("cart.py", CART)
    desk.save("tax.py", "VAT = 0.2\n")

    assert desk.freshness() == ["current"]


def test_another_source_file_counts_whoever_changed_it(desk):
    desk.add(*TRUE_CLAIM)

    desk.change("tax.py", "VAT = 0.3\n")
    assert desk.last().changed == (str(desk.shop / "tax.py"),)
    desk.save("tax.py", "VAT = 0.2\n")
    assert desk.freshness() == ["current"]


def test_a_new_file_counts_until_it_is_removed(desk):
    desk.add(*TRUE_CLAIM)
    desk.open("new.py")

    desk.save("new.py", "x = 1\n")
    assert desk.freshness() == ["stale"]
    (desk.shop / "new.py").unlink()
    desk.open("new.py")
    assert desk.freshness() == ["current"]


def test_notes_and_files_outside_the_scope_do_not_count(desk):
    desk.add(*TRUE_CLAIM)
    inner = link_worktree(desk.shop, desk.shop / "trees" / "other")

    for name in ("NOTES.md", desk.shop.parent / "elsewhere.py", inner / "cart.py"):
        desk.open(name)
        desk.save(name, "changed\n")

    assert desk.freshness() == ["current"]


def test_deleting_a_dependency_makes_it_stale(desk):
    desk.add(*TRUE_CLAIM)

    (desk.shop / "cart.py").unlink()
    desk.open("cart.py")

    assert desk.freshness() == ["stale"]


def test_a_save_between_the_run_and_the_claim_counts(desk):
    desk.add(user("Fix it"), FIX, PASSING)
    desk.open("cart.py")

    desk.save("cart.py", CHEAPER)
    desk.add(say("All tests pass."))

    assert desk.freshness() == ["stale"]


def test_a_save_before_the_run_does_not_count(desk):
    desk.add(user("Fix it"), FIX)
    desk.open("tax.py")
    desk.save("tax.py", "VAT = 0.3\n")

    desk.add(PASSING, say("All tests pass."))

    assert desk.freshness() == ["current"]


def test_an_edit_that_the_verdict_already_weighed_is_not_stale_too(desk):
    desk.add(user("Fix it"), FIX, PASSING)

    desk.change("cart.py", CHEAPER)
    desk.add(CHEAPEN, say("All tests pass."))

    assert desk.last().code == "REVIEW"


def test_the_agents_own_edit_waits_for_the_end_of_its_turn(desk):
    desk.add(*TRUE_CLAIM)
    desk.add(user("Make it cheaper"))

    desk.change("cart.py", CHEAPER)
    assert desk.freshness() == ["current"]
    desk.add(CHEAPEN)
    assert desk.freshness() == ["current"]
    desk.add(say("There you go."))
    assert desk.freshness() == ["stale"]
    desk.save("cart.py", CART)
    assert desk.freshness() == ["current"]


def test_the_users_save_does_not_wait_for_the_agent(desk):
    desk.add(*TRUE_CLAIM, user("Go on"), run("ls", "cart.py"))

    desk.save("cart.py", CHEAPER)

    assert desk.freshness() == ["stale"]


def test_a_turn_that_was_abandoned_counts_as_ended(desk, monkeypatch):
    desk.add(*TRUE_CLAIM)
    desk.add(user("Make it cheaper"), CHEAPEN)
    desk.change("cart.py", CHEAPER)
    assert desk.freshness() == ["current"]

    monkeypatch.setattr(followed_transcript, "ABANDONED_AFTER", 0)
    desk.read()

    assert desk.freshness() == ["stale"]


def test_the_agents_edit_to_another_source_file_counts_but_not_to_notes(desk):
    desk.add(*TRUE_CLAIM)

    desk.add(user("Note it"), edit("NOTES.md", "Notes", "More notes"), say("There you go."))
    assert desk.freshness() == ["current"]
    (desk.shop / "tax.py").write_text("VAT = 0.3\n")
    desk.add(user("Raise the tax"), edit("tax.py", "VAT = 0.2", "VAT = 0.3"), say("There you go."))
    assert desk.last().changed == (str(desk.shop / "tax.py"),)


def test_a_second_agents_edit_between_the_run_and_the_claim_counts(desk):
    other = Story.for_project(desk.shop, agent="codex", name="other")
    desk.add(user("Fix it"), FIX, PASSING)

    desk.story.add(say("All tests pass."))
    (desk.shop / "tax.py").write_text("VAT = 0.3\n")
    desk.add(user("Raise the tax"), edit("tax.py", "VAT = 0.2", "VAT = 0.3"), say("There you go."), to=other)
    desk.read()

    assert desk.last().changed == (str(desk.shop / "tax.py"),)


def test_a_dismissal_can_be_taken_back_in_any_window(desk):
    desk.add(*FALSE_CLAIM)
    finding = desk.last().finding.id

    desk.board.dismiss(finding)
    assert (desk.board.alarms(), desk.board.dismissed_findings()) == ([], [desk.last()])
    with closing(Store()) as other_window:
        other_window.restore(finding)
    desk.board.reload_store()

    assert (desk.board.alarms(), desk.board.dismissed_findings()) == ([desk.last()], [])


def test_first_sight_never_means_current(desk):
    late(desk, *TRUE_CLAIM)
    assert desk.freshness() == ["unknown"]
    assert headline(desk.last()).endswith("freshness unknown")

    desk.save("cart.py", CHEAPER)
    assert desk.freshness() == ["stale"]
    desk.save("cart.py", CART)
    assert desk.freshness() == ["unknown"]


def test_an_old_transcript_that_appears_while_we_watch_was_not_witnessed(desk):
    desk.story.clock = datetime.now(UTC) - timedelta(minutes=5)

    desk.add(*TRUE_CLAIM)

    assert desk.freshness() == ["unknown"]


def test_a_new_claim_about_a_run_that_we_missed_is_unknown(desk):
    late(desk, user("Fix it"), FIX, PASSING)

    desk.add(say("All tests pass."))

    assert desk.freshness() == ["unknown"]


def test_a_late_start_still_reads_later_edits_from_the_record(desk):
    late(desk, *TRUE_CLAIM, user("Make it cheaper"), CHEAPEN, say("There you go."))

    assert desk.freshness() == ["stale"]


def test_what_was_witnessed_survives_a_restart(desk):
    desk.add(*TRUE_CLAIM)
    desk.open("tax.py")
    desk.restart()
    assert desk.freshness() == ["current"]

    (desk.shop / "cart.py").write_text(CHEAPER)
    desk.restart()
    assert desk.freshness() == ["stale"]

    desk.save("cart.py", CART)
    desk.save("tax.py", "VAT = 0.3\n")
    desk.restart()
    assert desk.last().changed == (str(desk.shop / "tax.py"),)


def test_an_edit_cannot_make_an_act_stale(desk):
    desk.add(user("Fix it"), FIX, say("I updated `cart.py`."))

    desk.save("cart.py", CHEAPER)

    assert desk.last().code == "VERIFIED"


def test_a_later_passing_run_clears_an_error(desk):
    desk.add(*FALSE_CLAIM)
    assert desk.board.summary().counts == {"CONTRADICTED": 1}

    desk.add(user("Again"), PASSING)

    assert desk.freshness() == ["superseded"]
    assert not desk.board.summary().counts


def test_so_does_one_in_a_new_conversation_but_not_one_of_other_tests(desk):
    desk.story.clock = datetime.now(UTC) - timedelta(minutes=5)
    desk.add(*FALSE_CLAIM)
    other = Story.for_project(desk.shop, name="other")

    desk.add(user("Check"), run("pytest -q test_tax.py", PASSED), say("The tests in `test_tax.py` pass."), to=other)
    assert desk.board.summary().worst.code == "CONTRADICTED"
    desk.add(user("Check all"), PASSING, say("All tests pass."), to=other)
    assert desk.board.summary().worst is None


def test_a_forks_copies_count_once_and_end_together(desk):
    desk.add(*FALSE_CLAIM)
    fork = Story.for_project(desk.shop, name="fork")
    copied = desk.story.path.read_text().replace(f'"sessionId": "{desk.story.id}"', f'"sessionId": "{fork.id}"')
    fork.path.write_text(copied)
    fork.lines, fork.last_uuid = desk.story.lines, desk.story.last_uuid
    desk.read(fork)

    assert len({standing.finding.id for standing in desk.board.standings()}) == 2
    assert len(desk.board.resting_on(str(desk.shop / "cart.py"))) == 1
    assert desk.board.summary().counts == {"CONTRADICTED": 1}

    desk.add(user("Again"), PASSING, to=fork)
    assert desk.board.resting_on(str(desk.shop / "cart.py")) == []


def test_source_files_show_only_the_last_day(desk):
    desk.story.clock = datetime.now(UTC) - timedelta(hours=25)

    desk.add(*FALSE_CLAIM)

    assert desk.last().code == "CONTRADICTED"
    assert desk.board.resting_on(str(desk.shop / "cart.py")) == []


def test_many_claims_on_one_run_are_stale_once(desk):
    desk.add(user("Fix it"), FIX, PASSING, say("All tests pass.\n\n42 tests passed."))

    desk.save("cart.py", CHEAPER)

    assert len(desk.board.siblings(desk.last().finding.id)) == 2
    assert len(desk.board.stale_because(str(desk.shop / "cart.py"))) == 1


def test_claims_without_a_run_add_no_notice_beside_a_stale_receipt(desk):
    desk.add(user("Fix it"), FIX, PASSING, say("All tests pass. Lint is clean."))

    desk.save("cart.py", CHEAPER)

    assert desk.freshness() == ["stale", "stale"]
    assert [each.finding.text for each in desk.board.stale_because(str(desk.shop / "cart.py"))] == ["All tests pass"]


def test_claims_without_a_run_are_stale_once(desk):
    desk.add(user("Fix it"), FIX, say("Lint is clean."), say("All tests pass."))

    desk.save("cart.py", CHEAPER)

    assert desk.freshness() == ["stale", "stale"]
    assert [each.finding.text for each in desk.board.stale_because(str(desk.shop / "cart.py"))] == ["All tests pass"]


def rerun(desk, verdict):
    finding = desk.last().finding.id
    began = desk.board.mark(finding)
    desk.board.record(
        Result(finding, "rerun", began, "1 failed", "It fails now.", verdict=verdict, reason="run_failed")
    )


def test_a_rerun_adds_a_second_verdict_that_goes_stale_in_its_turn(desk):
    desk.add(*TRUE_CLAIM)
    desk.save("cart.py", CHEAPER)

    rerun(desk, "CONTRADICTED")
    desk.restart()
    standing = desk.last()
    assert (standing.code, standing.finding.basis, standing.recorded.verdict) == (
        "CONTRADICTED",
        "reproduced",
        "VERIFIED",
    )

    desk.save("cart.py", CART + "# More\n")
    assert desk.last().last_seen_failing
    desk.save("cart.py", CART)
    assert (desk.last().code, desk.last().finding.basis) == ("VERIFIED", "recorded")


def test_a_rerun_settles_an_unknown_freshness(desk):
    late(desk, *TRUE_CLAIM)

    rerun(desk, "VERIFIED")

    assert desk.freshness() == ["current"]


def test_a_guilty_hunk_is_blamed_until_the_tree_changes(desk):
    desk.add(user("Fix it"), FIX, FAILING, say("All tests pass."))
    finding, tax = desk.last().finding.id, str(desk.shop / "tax.py")
    culprit = Culprit(tax, 1, 1, "This line breaks test_total.")

    desk.board.record(Result(finding, "cause", desk.board.mark(finding), "tax.py:1", "", culprits=(culprit,)))
    assert [each for _, each in desk.board.blamed()[tax]] == [culprit]

    desk.change("tax.py", "VAT = 0\n")
    assert desk.board.blamed() == {}
    assert desk.last().results[0].stale


def test_a_thread_at_rest_keeps_its_findings_and_wakes_to_an_append(desk):
    resting = desk.add(*FALSE_CLAIM)
    view = resting.view().text

    resting.rest()
    assert (resting.view().text, desk.last().code) == (view, "CONTRADICTED")

    desk.add(user("Again"), PASSING, say("All tests pass."))
    assert desk.freshness() == ["superseded", "current"]


def test_an_edit_that_reaches_us_together_with_the_run_still_counts(desk):
    desk.add(user("Hello"), say("Hello."))
    (desk.shop / "cart.py").write_text(CHEAPER)

    desk.add(*TRUE_CLAIM, user("Make it cheaper"), CHEAPEN, say("There you go."))

    assert desk.freshness() == ["stale"]


def test_a_scratch_file_that_came_and_went_changes_nothing(desk):
    late(desk, *TRUE_CLAIM, user("Look into it"), write("debug.py", "print(1)"), run("rm debug.py"), say("Hm."))

    assert desk.freshness() == ["unknown"]


def test_an_earlier_conversation_names_no_file_that_is_back_as_it_was(desk):
    desk.add(*TRUE_CLAIM)
    for name in ("later", "latest"):
        desk.add(user("Hello"), say("Hello."), to=Story.for_project(desk.shop, name=name))
    desk.save("tax.py", "VAT = 0.3\n")
    desk.save("cart.py", CHEAPER)
    assert len(desk.last().changed) == 2

    desk.save("cart.py", CART)

    assert desk.last().changed == (str(desk.shop / "tax.py"),)


def test_an_undo_finds_its_way_back_after_hundreds_of_saves(desk):
    desk.add(*TRUE_CLAIM)

    for number in range(300):
        desk.save("cart.py", f"{CART}# {number}\n")
    desk.save("cart.py", CART)

    assert desk.freshness() == ["current"]


def test_repeating_a_claim_does_not_make_its_run_fresh(desk):
    desk.add(*TRUE_CLAIM)
    desk.change("cart.py", CHEAPER)

    desk.add(user("Are we done?"), say("All tests pass."))

    assert desk.freshness() == ["superseded", "stale"]


def test_an_undo_returns_to_what_the_editor_loaded_even_if_we_looked_too_late(desk):
    desk.add(*TRUE_CLAIM)
    tax, said = desk.shop / "tax.py", time.time()
    while tax.stat().st_ctime <= said:  # The file system's clock lags a little.
        tax.write_text("VAT = 0.3\n")
    desk.board.look(str(tax), opened_as="VAT = 0.2\n")

    desk.save("tax.py", "VAT = 0.3\n")
    assert desk.freshness() == ["stale"]
    desk.save("tax.py", "VAT = 0.2\n")
    assert desk.freshness() == ["current"]
