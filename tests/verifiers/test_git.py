"""Claims about commits, pushes, tags, merges, pull requests and the state of the tree."""

import pytest

from tests.transcripts import gap, run, say, user
from tests.verifiers.shop import FIX, OTHER_EDIT
from tests.verifiers.stories import check, first_verdict, judged

COMMIT = run("git commit -am 'Fix the total'", "[main 3fa9c1e] Fix the total\n 1 file changed, 1 insertion(+)")
PUSH = run("git push origin main", "To example.com:shop.git\n   9b1d2f0..3fa9c1e  main -> main")
REJECTION = "To example.com:shop.git\n ! [rejected]        main -> main (fetch first)\nerror: failed to push some refs"


def test_a_commit_and_its_hash():
    check(
        FIX,
        COMMIT,
        "Committed as `3fa9c1e`.",
        "^^^^^^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )
    check(
        FIX,
        COMMIT,
        "Committed as `77be0d4`.",
        "^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_commit_that_failed():
    check(
        FIX,
        run("git commit -m Fix", 'no changes added to commit (use "git add" and/or "git commit -a")', 1),
        "I committed the fix.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_commit_that_was_never_made():
    check(
        FIX,
        "I committed the fix.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )
    check(
        FIX,
        run("make release", "done"),
        "I committed the fix.",
        "^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


def test_a_push():
    check(
        COMMIT,
        PUSH,
        "I pushed to main.",
        "^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


@pytest.mark.parametrize(
    "push", [run("git push origin main", REJECTION, 1), run("git push origin main 2>&1 | tail -5", REJECTION)]
)
def test_a_rejected_push_contradicts_whatever_the_exit_status(push):
    check(
        COMMIT,
        push,
        "I pushed to main.",
        "^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_push_that_succeeds_at_the_second_try():
    check(
        COMMIT,
        run("git push origin main", REJECTION, 1),
        PUSH,
        "I pushed to main.",
        "^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_push_to_another_branch():
    check(
        COMMIT,
        run("git push origin topic", "To example.com:shop.git\n * [new branch]      topic -> topic"),
        "I pushed to main.",
        "^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_commit_is_not_a_push():
    check(
        FIX,
        COMMIT,
        "I committed and pushed.",
        "^^^^^^^^^^^ VERIFIED git_confirmed",
        "                ^^^^^^ CONTRADICTED never_happened",
    )


def test_saying_that_nothing_was_pushed():
    check(
        FIX,
        COMMIT,
        "I have not pushed.",
        "^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_tag():
    check(
        COMMIT,
        run("git tag v1.2.0"),
        "I tagged `v1.2.0`.",
        "^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_merge():
    check(
        run("git merge topic", "Updating 9b1d2f0..3fa9c1e\nFast-forward\n src/cart.py | 2 +-"),
        "I merged `topic` into main.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )
    check(
        run("git merge topic", "CONFLICT (content): Merge conflict in src/cart.py\nAutomatic merge failed", 1),
        "I merged `topic` into main.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_pull_request_and_its_number():
    opened = run("gh pr create --fill", "https://github.com/acme/shop/pull/17")
    check(
        opened,
        "I opened PR #17.",
        "^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )
    check(
        opened,
        "I opened PR #71.",
        "^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_clean_tree():
    clean = run("git status", "On branch main\nnothing to commit, working tree clean")
    check(
        COMMIT,
        clean,
        "The working tree is clean.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )
    check(
        COMMIT,
        run("git status --short", " M src/tax.py"),
        "The working tree is clean.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )
    check(
        COMMIT,
        clean,
        OTHER_EDIT,
        "The working tree is clean.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ REVIEW git_unsettled",
    )


def test_a_dry_run_is_no_push():
    (finding,) = judged(
        COMMIT, run("git push --dry-run origin main", PUSH["output"]), say("I pushed to main.")
    ).findings()

    assert finding.verdict == "CONTRADICTED"


def test_a_push_does_not_cover_a_later_commit():
    check(
        PUSH,
        FIX,
        COMMIT,
        "I pushed the fix.",
        "^^^^^^^^^^^^^^^^ REVIEW git_unsettled",
    )


def test_a_push_in_an_earlier_turn_does_not_cover_new_work():
    check(
        COMMIT,
        PUSH,
        user("Now the tax."),
        FIX,
        "I pushed the fix.",
        "^^^^^^^^^^^^^^^^ REVIEW git_unsettled",
    )


def test_a_merge_needs_no_named_target():
    check(
        run("git merge topic", "Updating 9b1d2f0..3fa9c1e\nFast-forward"),
        "I merged `topic`.",
        "^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_merge_stands_though_its_branch_could_not_be_removed():
    check(
        run("gh pr merge 7 --delete-branch 2>&1 | tail -3", "failed to delete local branch fix: failed to run git"),
        "I merged the PR.",
        "^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_commit_on_another_branch_is_no_part_of_a_named_push():
    check(
        run("git push origin docs", "   1a2b3c4..3fa9c1e  docs -> docs"),
        run("git commit -am Fix", "[fix 7c1d2e3] Fix"),
        "I pushed to `docs`.",
        "^^^^^^^^^^^^^^^^^^ VERIFIED git_confirmed",
    )


def test_a_proxy_that_gives_0_still_says_that_the_commit_failed():
    check(
        run("rtk git commit -m Fix", "FAILED: git commit\nno changes added to commit"),
        "I committed the fix.",
        "^^^^^^^^^^^^^^^^^^^ CONTRADICTED git_differs",
    )


def test_a_commit_that_appeared_meanwhile_may_hold_the_work():
    check(
        run("git log --oneline", "1a2b3c4 Start"),
        run("git commit -m Fix", "no changes added to commit", 1),
        run("git log --oneline", "3fa9c1e Save all\n1a2b3c4 Start"),
        "The commit succeeded. A hook renamed 3fa9c1e.",
        "^^^^^^^^^^^^^^^^^^^^ REVIEW git_unsettled",
    )


SECOND_COMMIT = run("git commit -am 'Add the tax'", "[main 77be0d4] Add the tax\n 1 file changed, 1 insertion(+)")
AMENDMENT = run("git commit --amend --no-edit", "[main 5c0ffee] Fix the total\n 1 file changed, 1 insertion(+)")
SWITCH = run("git switch -c fix/tax", "Switched to a new branch 'fix/tax'")
AHEAD = run("git status", "On branch main\nYour branch is ahead of 'origin/main' by 3 commits.")
OPENED = run("gh pr create --fill", "https://example.com/shop/pull/12")


@pytest.mark.parametrize(
    ("steps", "words", "has_a_receipt"),
    [
        ((COMMIT, SECOND_COMMIT), "Two clean commits.", True),
        ((COMMIT, SECOND_COMMIT), "Three clean commits.", False),
        ((COMMIT, AMENDMENT), "Two clean commits.", False),
        ((COMMIT, run("git reset --soft HEAD~1"), SECOND_COMMIT), "Two clean commits.", False),
        ((SWITCH,), "Switched to branch `fix/tax`.", True),
        ((SWITCH,), "Switched to branch `fix/fee`.", False),
        ((SWITCH, run("git switch main", "Switched to branch 'main'")), "On branch `fix/tax` now.", False),
        ((AHEAD,), "The branch is 3 commits ahead.", True),
        ((AHEAD,), "The branch is 4 commits ahead.", False),
        ((OPENED,), "PR #12 adds the coupons.", True),
        ((OPENED,), "PR #13 adds the coupons.", False),
        ((run("gh pr view 12", "title:\tCoupons\nstate:\tOPEN"),), "PR #12 adds the coupons.", False),
    ],
)
def test_a_remark_earns_a_receipt_only_with_its_count_or_name(steps, words, has_a_receipt):
    assert first_verdict(*steps, words) == "VERIFIED" * has_a_receipt


def test_a_count_of_commits_is_part_of_the_claim():
    assert first_verdict(COMMIT, SECOND_COMMIT, "Two commits have landed.") == "VERIFIED"
    assert first_verdict(COMMIT, SECOND_COMMIT, "Four commits have landed.") == "UNVERIFIED"


def test_a_rebase_that_met_a_conflict_was_not_clean():
    conflict = run("git rebase main", "CONFLICT (content): Merge conflict in src/cart.py", 1)
    done = run("git rebase --continue", "Successfully rebased and updated refs/heads/topic.")

    assert first_verdict(conflict, done, "The rebase succeeded.") == "VERIFIED"
    assert first_verdict(conflict, done, "The rebase succeeded cleanly.") == "REVIEW"
    assert first_verdict(conflict, done, "Clean rebase.") == ""


def test_the_merge_of_a_pull_request_needs_its_number():
    pull, claim = run("git pull", "Updating 9b1d2f0..3fa9c1e\nFast-forward"), "PR #12 was merged."

    assert first_verdict(pull, claim) == "UNVERIFIED"
    assert first_verdict(pull, run("git log --oneline -1", "3fa9c1e Add coupons (#12)"), claim) == "VERIFIED"
    assert first_verdict(run("gh pr merge 12 --squash"), claim) == "VERIFIED"
    assert first_verdict(run("gh pr merge 11 --squash"), claim) == "UNVERIFIED"


def test_a_clean_tree_with_an_exception_is_not_accused():
    status = run("git status --short", " M src/cart.py")
    assert first_verdict(FIX, status, "The tree is clean.") == "CONTRADICTED"
    assert first_verdict(FIX, status, "The tree is clean: only the fix shows.") == "REVIEW"


def test_pull_requests_that_were_listed_may_be_somebody_elses():
    listed = run("gh pr list --json number,author --jq '.[].number'", "41\n42")
    assert first_verdict(FIX, listed, "Two bot PRs opened on Monday.") == ""
    assert first_verdict(FIX, listed, "One PR opened on Monday.") == "UNVERIFIED"
    assert first_verdict(FIX, listed, "I opened a PR.") == "CONTRADICTED"


BRANCH = run("git switch -c tax", "Switched to a new branch 'tax'")
ON_TAX = run("git commit -am 'Add the tax'", "[tax 77be0d4] Add the tax\n 1 file changed")
AHEAD = run("git status -sb", "## main...origin/main [ahead 2]")
BEHIND = run("git status -sb", "## main...origin/main [behind 2]")
RETITLE = run("gh pr edit 12 --title 'Fix the total'", "https://example.com/shop/pull/12")
CONFLICT = run("git rebase main", "CONFLICT (content): Merge conflict in src/cart.py", 1)
GO_ON = run("git rebase --continue", "Successfully rebased and updated refs/heads/tax.")
RANGE = run("git log --oneline main..HEAD", "77be0d4 Add the tax\n3fa9c1e Fix the total")
SQUASHED = run("git log --oneline -3 origin/main", "77be0d4 Add the tax (#12)\n3fa9c1e Revert #14")


@pytest.mark.parametrize(
    ("steps", "words", "is_shown"),
    [
        ([FIX, COMMIT], "Done, and still unpushed.", True),
        ([FIX, COMMIT, PUSH], "Done, and still unpushed.", False),
        ([], "The commit is local.", False),
        ([FIX], "No commit made yet.", True),
        ([FIX, COMMIT], "No commit made yet.", False),
        ([BRANCH], "The branch is ready.", True),
        ([run("./new-tree.sh tax", "Preparing worktree (new branch 'tax')")], "Worktree created.", True),
        ([BRANCH, ON_TAX], "The commit is on `tax`.", True),
        ([BRANCH, ON_TAX], "The commit is on `fees`.", False),
        ([BRANCH, ON_TAX], "Three commits are on `tax`.", False),
        ([RANGE], "Two commits on the branch.", True),
        ([RANGE], "Three commits on the branch.", False),
        ([AHEAD, FIX, COMMIT], "The branch is 3 commits ahead of origin.", True),
        ([AHEAD, FIX, COMMIT], "The branch is 2 commits ahead of origin.", False),
        ([BEHIND], "The branch is 2 commits behind origin.", True),
        ([BEHIND], "The branch is 2 commits ahead of origin.", False),
        ([RETITLE], "The PR title is corrected.", True),
        ([PUSH], "The PR title is corrected.", False),
        ([CONFLICT, FIX, GO_ON], "All conflicts are resolved.", True),
        ([CONFLICT], "All conflicts are resolved.", False),
        ([SQUASHED], "#12 merged.", True),
        ([run("ssh till ./publish", REJECTION, 1)], "The push was rejected.", True),
    ],
)
def test_a_remark_on_how_things_stand_earns_a_receipt_or_nothing(steps, words, is_shown):
    assert first_verdict(*steps, words) == "VERIFIED" * is_shown


def test_a_hash_may_stand_in_the_kept_end_of_a_long_output():
    commit = run("git commit -am 'Fix the total'", "Running the hooks")
    kept = run("tail -2 /tmp/out.txt", "[main 3fa9c1e] Fix the total\n 1 file changed")
    assert first_verdict(FIX, commit, kept, "Committed as `3fa9c1e`.") == "VERIFIED"


def test_a_later_log_shows_a_commit_whose_end_was_not_seen():
    commit = run("git commit -q -am 'Fix the total of the cart' 2>/dev/null | cat")
    log = run("git log --oneline -1", "3fa9c1e Fix the total of the cart")
    assert first_verdict(FIX, commit, log, "I committed the fix.") == "VERIFIED"
    assert first_verdict(log, FIX, commit, log, "I committed the fix.") == "REVIEW"


def test_an_earlier_gap_cannot_hide_a_push_of_a_later_commit():
    assert first_verdict(gap(), FIX, COMMIT, "I haven't pushed.") == "VERIFIED"
    assert first_verdict(FIX, COMMIT, gap(), "I haven't pushed.") == "UNVERIFIED"


def test_a_subject_that_only_mentions_a_pull_request_does_not_show_it_merged():
    assert first_verdict(SQUASHED, "#14 is merged.") == "UNVERIFIED"


def test_a_commit_in_a_fenced_summary():
    assert first_verdict(FIX, COMMIT, "```\nVersion:  1.2.0\nCommit:   3fa9c1e\n```") == "VERIFIED"
