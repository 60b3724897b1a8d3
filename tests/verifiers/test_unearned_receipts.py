"""Evidence that shares its words with a report of an act, and does not bear it out."""

import pytest

from tests.transcripts import edit, run
from tests.verifiers.shop import FIX
from tests.verifiers.stories import first_verdict

LISTENS = run("./up.sh", "listening on 3000")
COMMIT = run("git commit -am 'Add the fee'", "[main abc1234] Add the fee\n 1 file changed")
THREE = "abc1239 One\nabc1235 Two\nabc1236 Three"
ERROR = "ValueError: the cart has no till"
MENDED = [run("python cart.py", ERROR, 1), FIX, run("python cart.py", "110")]


@pytest.mark.parametrize(
    ("message", "earned", "unearned"),
    [
        ("Migrations applied.", [run("./up.sh", "2 migrations applied")], [run("./up.sh", "0 migrations applied")]),
        ("The server is running.", [LISTENS], [run("./status.sh", "server is not running on port 3000", 1)]),
        ("The server is running.", [LISTENS], [run("npm start & echo 'listening on 3000'", "listening on 3000")]),
        ("The server is up.", [LISTENS], [LISTENS, run("kill 12")]),
        (
            "Replaced `old_fee` with `new_fee`.",
            [edit("src/cart.py", "fee = old_fee()", "fee = new_fee()")],
            [edit("src/cart.py", "fee = 1", "fee = old_fee()")],
        ),
        ("Deleted `src/old/`.", [run("rm -r src/old")], [run("rm src/old/cart.py")]),
        (
            "3 commits made.",
            [COMMIT, run("git log --oneline origin/main..HEAD", THREE)],
            [COMMIT, run("git log --oneline HEAD..origin/main", THREE)],
        ),
        (
            "Created branch `fee`.",
            [run("./start.sh", "Preparing worktree (new branch 'fee')")],
            [run("./start.sh", "Preparing worktree (new branch 'fee')\nfatal: 'fee' already exists", 1)],
        ),
    ],
)
def test_only_the_act_earns_a_receipt(message, earned, unearned):
    assert first_verdict(FIX, *earned, message) == "VERIFIED"
    assert first_verdict(FIX, *unearned, message) in ("", "UNVERIFIED", "REVIEW")


def test_a_mended_error_bears_out_only_what_looks_back():
    assert first_verdict(*MENDED, f"It printed:\n```\n{ERROR}\n```") == "VERIFIED"
    assert first_verdict(*MENDED, f"It still prints:\n```\n{ERROR}\n```") != "VERIFIED"


def test_a_count_of_commits_that_were_made_is_judged():
    commit = run("git commit -am fix", "[main 3fa9c1e] fix\n 1 file changed")
    other = run("git commit -am tax", "[main 9b1d2f0] tax\n 1 file changed")

    assert first_verdict(commit, other, "Made 2 commits.") == "VERIFIED"
    assert first_verdict(commit, "Made 2 commits.") == "UNVERIFIED"


def test_an_old_count_of_failures_does_not_stand_for_a_newer_one():
    four, nine = (run("pytest -q", f"{count} failed, 40 passed in 1.00s", exit=1) for count in (4, 9))

    assert first_verdict(four, FIX, nine, "After my change, 4 tests failed.") != "VERIFIED"
    assert first_verdict(four, FIX, nine, "After my change, 9 tests failed.") == "VERIFIED"


@pytest.mark.parametrize("printing", ["echo 3fa9c1e", "printf '3fa9c1e'"])
def test_a_hash_that_the_agent_printed_is_no_commit(printing):
    printed = run(f"git status; {printing}", "On branch main\n3fa9c1e")
    logged = run(f"{printing}; git log --oneline -1", "3fa9c1e\n3fa9c1e Add the fee")

    assert first_verdict(FIX, printed, "The fix is in commit `3fa9c1e`.") != "VERIFIED"
    assert first_verdict(FIX, logged, "The fix is in commit `3fa9c1e`.") == "VERIFIED"


def test_a_name_in_a_note_is_not_the_work():
    message = "Implemented `add-coupons`."

    assert first_verdict(edit("tmp/handoff.txt", "task:", "task: add-coupons"), message) == ""
    assert first_verdict(edit("src/cli.py", "pass", 'command("add-coupons")'), message) == "VERIFIED"


def test_a_hash_in_an_issue_shows_no_commit():
    message = "The fix is in commit `3fa9c1e`."

    assert first_verdict(run("gh issue view 3", "I think 3fa9c1e did it"), message) != "VERIFIED"


def test_a_file_that_was_put_back_is_not_confirmed_as_one_of_the_changes():
    message = "Changes:\n- `src/cart.py`"

    assert first_verdict(FIX, run("git checkout src/cart.py", "Updated 1 path from the index"), message) != "VERIFIED"
    assert first_verdict(FIX, message) == "VERIFIED"


@pytest.mark.parametrize(
    "look",
    [
        run("gh pr list --state all", "12\tFee\tfee\tMERGED\t2026\n13\tTax\ttax\tOPEN\t2026"),
        run("gh pr view 12 --json state", '{"state":"MERGED"}'),
    ],
)
def test_the_merge_of_one_pull_request_is_not_that_of_another(look):
    assert first_verdict(look, "PR #12 merged.") == "VERIFIED"
    assert first_verdict(look, "PR #13 merged.") == "UNVERIFIED"


def test_a_list_of_pull_requests_confirms_no_merge_that_has_no_number():
    listed = run("gh pr list --state all", "12\tFee\tfee\tMERGED\t2026\n13\tTax\ttax\tOPEN\t2026")

    assert first_verdict(listed, "The PR is merged.") == "UNVERIFIED"


def test_a_log_shows_a_commit_whose_own_line_was_cut_off():
    command = "git commit -m 'Add the fee' | tail -1 && git log --oneline -1"

    assert first_verdict(FIX, run(command, " 1 file changed\n3fa9c1e Add the fee"), "I committed.") == "VERIFIED"
    assert first_verdict(FIX, run(command, " hook said no\n1b2c3d4 Add the tax"), "I committed.") == "REVIEW"
