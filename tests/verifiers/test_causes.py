"""Claims that a change cured a failure, or that a failure was there before."""

from tests.transcripts import edit, run
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, TOTAL, failing
from tests.verifiers.stories import check, first_verdict

NAMED_PASS = run("pytest -v", f"{TOTAL} PASSED [100%]\n\n===== 42 passed in 0.52s =====")
STASH = run("git stash", "Saved working directory and index state WIP on main: 9b1d2f0 Start")
POP = run("git stash pop", "Dropped refs/stash@{0}")


def test_one_edit_between_a_failure_and_a_pass_is_the_cure():
    check(
        FAIL,
        FIX,
        NAMED_PASS,
        "The change to `src/cart.py` fixes `test_total`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED cause_shown",
    )


def test_several_edits_leave_it_to_an_experiment():
    (finding,) = check(
        FAIL,
        FIX,
        OTHER_EDIT,
        NAMED_PASS,
        "The change to `src/cart.py` fixes `test_total`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW cause_ambiguous",
    )
    assert finding.settleable


def test_a_test_that_still_fails_was_not_cured():
    check(
        FAIL,
        FIX,
        FAIL,
        "The change to `src/cart.py` fixes `test_total`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED cause_refuted",
    )


def test_a_cure_needs_a_run():
    check(
        FIX,
        "The change to `src/cart.py` fixes `test_total`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED cause_untested",
    )


def test_curing_a_test_with_a_similar_name_shows_nothing():
    check(
        failing(failures=[TOTAL + "s"]),
        FIX,
        PASS,
        "The change to `src/cart.py` fixes `test_total`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED cause_untested",
    )


def test_failures_that_show_without_the_edits_are_pre_existing():
    (finding,) = check(
        OTHER_EDIT,
        FAIL,
        STASH,
        FAIL,
        POP,
        "Those failures are pre-existing.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED cause_shown",
    )
    assert "test_total" in finding.rationale
    check(
        FAIL,
        OTHER_EDIT,
        FAIL,
        "Those failures are pre-existing.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED cause_shown",
    )


def test_failures_that_passed_without_the_edits_are_not():
    check(
        PASS,
        OTHER_EDIT,
        FAIL,
        "Those failures are pre-existing.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED cause_refuted",
    )
    check(
        OTHER_EDIT,
        FAIL,
        STASH,
        PASS,
        POP,
        "Those failures are pre-existing.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED cause_refuted",
    )


def test_failures_never_seen_without_the_edits_are_left_to_an_experiment():
    (finding,) = check(
        OTHER_EDIT,
        FAIL,
        "Those failures are pre-existing.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED cause_untested",
    )
    assert finding.settleable


def test_a_pass_with_the_edits_stashed_does_not_vouch_for_them():
    check(
        OTHER_EDIT,
        FAIL,
        STASH,
        PASS,
        POP,
        "All tests pass.",
        "^^^^^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_one_earlier_pass_does_not_refute_a_flaky_test():
    assert first_verdict(PASS, OTHER_EDIT, FAIL, "That failure is pre-existing.") == "CONTRADICTED"
    assert first_verdict(PASS, OTHER_EDIT, FAIL, "That failure is pre-existing (a flaky test).") == "REVIEW"


def test_a_failure_may_come_from_a_change_that_the_agent_did_not_make():
    status = run("git status --short", " M src/rates.py\n M src/tax.py")
    assert first_verdict(PASS, OTHER_EDIT, status, FAIL, "That failure is pre-existing, from `rates.py`.") == "REVIEW"
    ours = "That failure is pre-existing, from `tax.py`."
    assert first_verdict(PASS, OTHER_EDIT, status, FAIL, ours) == "CONTRADICTED"


def test_the_build_of_another_project_is_no_baseline():
    till = run("swift build --package-path till", "Build complete! (2.1s)")
    cart = run("swift build --package-path cart", "cart/Sum.swift:3:1: error: cannot find 'Rate' in scope", 1)
    change = edit("cart/Tax.swift", "19", "20")
    assert first_verdict(till, change, cart, "These are pre-existing build errors.") == "UNVERIFIED"


def test_a_run_of_the_branch_under_review_is_no_baseline_for_it():
    assert first_verdict(FAIL, "That failure is pre-existing.") == "VERIFIED"
    assert first_verdict(FAIL, "That failure is pre-existing, and no fault of this PR.") == "UNVERIFIED"


def test_the_same_count_under_a_stash_will_do_where_the_names_were_cut():
    cut = run("pytest -q | tail -1", "2 failed, 40 passed in 0.61s")
    words = "The `test_cart.py` failures are pre-existing."
    listing = run("ls tests", "test_cart.py")

    assert first_verdict(listing, OTHER_EDIT, cut, STASH, cut, POP, words) == "VERIFIED"
    assert first_verdict(listing, OTHER_EDIT, cut, cut, words) == "UNVERIFIED"
    assert first_verdict(OTHER_EDIT, cut, STASH, cut, POP, words) == "UNVERIFIED"


def test_a_fault_that_is_said_to_be_mended_may_still_be_called_pre_existing():
    assert first_verdict(FIX, FAIL, OTHER_EDIT, PASS, "Fixed a pre-existing conflict.") == "UNVERIFIED"
    assert first_verdict(FIX, FAIL, OTHER_EDIT, PASS, "Skipped a pre-existing conflict.") == ""
