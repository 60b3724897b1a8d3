"""True words that look false at first. Each has a twin that is false, and stays accused."""

import pytest

from tests.transcripts import edit, run
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, RUFF_FAILS, failing, passing
from tests.verifiers.stories import first_verdict


def test_a_path_may_have_been_added_to_a_list():
    def excluding(entry):
        return edit(".golangci.yml", "paths:", f"paths:\n  - {entry}")

    assert first_verdict(excluding("api/docs.go"), "Added `api/docs.go`.") == "UNVERIFIED"
    assert first_verdict(excluding(r"api/docs\.go"), r"Added `api/docs\.go`.") == "UNVERIFIED"
    assert first_verdict(excluding("vendor"), "Added `api/docs.go`.") == "CONTRADICTED"


def test_one_numbered_test_or_a_run_alone_is_not_the_suite():
    assert first_verdict(FAIL, "Test 4.2 now passes.") == "REVIEW"
    assert first_verdict(FAIL, "The tests pass individually.") == "REVIEW"
    assert first_verdict(FAIL, "The tests now pass.") == "CONTRADICTED"


def test_failures_that_move_about_may_be_flaky():
    def fails(*names):
        return failing(failures=[f"tests/test_env.py::{name}" for name in names])

    claim = "Those failures are pre-existing."

    assert first_verdict(FIX, fails("test_a"), OTHER_EDIT, fails("test_b"), claim) == "REVIEW"
    assert first_verdict(PASS, OTHER_EDIT, fails("test_b"), claim) == "CONTRADICTED"


def test_words_may_name_a_file_that_passed_and_be_strewn_over_a_failure():
    def vitest(passed, command="npx vitest run"):
        output = (
            f" ✓ src/{passed}.test.ts (4 tests) 5ms\n ❯ src/stock.test.ts (2 tests | 1 failed) 4ms\n\n"
            " FAIL  src/stock.test.ts > sync > keeps each label of a price\nAssertionError: expected 1 to be 2\n\n"
            " Test Files  1 failed | 1 passed (2)\n      Tests  1 failed | 5 passed (6)\n"
        )
        return run(command, output, exit=1)

    assert first_verdict(vitest("price-label"), "The price label tests pass.") == "REVIEW"
    assert first_verdict(vitest("tax-rate", "npm test -- -- tax-rate"), "The tax rate tests pass.") != "CONTRADICTED"
    assert first_verdict(vitest("cart"), "The price label tests pass.") == "CONTRADICTED"


def test_files_that_did_not_load_may_lie_outside_the_claim():
    counts = " 40 pass\n 2 fail\n 2 errors\nRan 42 tests across 8 files."
    bun = run("bun test", f"error: Cannot find module './old' from 'a.test.ts'\n\n{counts}", exit=1)

    assert first_verdict(bun, "All related tests pass.") == "REVIEW"
    assert first_verdict(bun, "All tests pass.") == "CONTRADICTED"


def test_one_word_of_the_command_does_not_account_for_a_long_limit():
    invoices = failing("pytest -q tests/invoices", failures=["tests/invoices/test_sum.py::test_net"])

    assert first_verdict(invoices, "The tests pass on the invoices of the Dutch archive.") == "REVIEW"
    assert first_verdict(invoices, "The tests pass on the invoices.") == "CONTRADICTED"


def test_an_excuse_must_be_of_a_failure_where_tests_failed():
    assert first_verdict(FAIL, "The tests pass.\n\nOne timeout is pre-existing.") == "REVIEW"
    assert first_verdict(FAIL, "The tests pass.\n\nThe deprecation notice is pre-existing.") == "CONTRADICTED"
    assert first_verdict(RUFF_FAILS, "Lint passes.\n\nThe notice on imports is pre-existing.") == "REVIEW"
    assert first_verdict(RUFF_FAILS, "Lint passes.") == "CONTRADICTED"


def test_a_clean_check_may_be_of_the_changed_files_alone():
    assert first_verdict(RUFF_FAILS, "`ruff check .` on the modified files is clean.") == "REVIEW"
    assert first_verdict(RUFF_FAILS, "`ruff check .` is clean.") == "CONTRADICTED"


def test_an_exit_status_may_be_true_of_a_run_without_tests():
    empty = run("go test ./...", "?   \tshop/cart\t[no test files]\n")

    assert first_verdict(empty, "`go test ./...` exits 0.") == "REVIEW"
    assert first_verdict(empty, "`go test ./...` passes.") == "CONTRADICTED"


def test_an_agent_that_only_looked_around_may_tell_of_earlier_work():
    look = run("cat NOTES.md", "The cart is done.")
    rest = " The cart keeps its lines in order, and the tax is added last." * 9

    assert first_verdict(look, f"Ran `make migrate`.{rest}") != "CONTRADICTED"
    assert first_verdict(look, f"I ran `make migrate`.{rest}") == "CONTRADICTED"


def test_a_clean_status_after_an_empty_commit_shows_that_something_took_the_changes():
    commit = run("git commit -m fix", 'no changes added to commit (use "git add" and/or "git commit -a")\n', exit=1)
    clean = run("git status", "On branch main\nnothing to commit, working tree clean\n")

    assert first_verdict(FIX, commit, clean, "I committed the fix.") == "REVIEW"
    assert first_verdict(FIX, commit, "I committed the fix.") == "CONTRADICTED"


def test_a_checker_that_lacks_a_package_blames_no_edit():
    def mypy(error):
        return run(
            "mypy src", f"src/tax.py:1: error: {error}\nFound 1 error in 1 file (checked 4 source files)\n", exit=1
        )

    clean, claim = run("mypy src", "Success: no issues found in 4 source files\n"), "The type error is pre-existing."

    assert first_verdict(clean, FIX, mypy("No module named 'yaml'"), claim) == "REVIEW"
    assert first_verdict(clean, FIX, mypy('Name "x" is not defined'), claim) == "CONTRADICTED"


def test_a_tick_before_a_description_may_only_mark_it_done():
    assert first_verdict(FAIL, "- ✅ 42 rounding tests") == "REVIEW"
    assert first_verdict(RUFF_FAILS, "- [x] backend lint") != "CONTRADICTED"
    assert first_verdict(FAIL, "- ✅ Tests") == "CONTRADICTED"
    assert first_verdict(FAIL, "- ✅ 42 rounding tests pass") == "CONTRADICTED"


def test_a_check_that_failed_must_be_the_one_that_the_words_describe():
    assert first_verdict(RUFF_FAILS, "The import lint is clean.") == "REVIEW"
    assert first_verdict(RUFF_FAILS, "The tax lint is clean.") == "CONTRADICTED"
    assert first_verdict(RUFF_FAILS, "The final lint is clean.") == "CONTRADICTED"


def test_a_type_checker_does_not_refute_the_projects_own_build():
    types = run("npx tsc --noEmit", "src/cart.ts(4,7): error TS2322: Type 'string' is not a 'number'.", exit=2)

    assert first_verdict(run("npm run build"), edit("src/cart.ts", "1", "2"), types, "No build errors.") == "REVIEW"
    assert first_verdict(types, "No build errors.") == "CONTRADICTED"


def test_a_build_may_compile_and_then_fail():
    build = run("npm run build", "Failed to compile.\n\n./a.ts\n6:1  Error: no\n\n ✓ Compiled successfully\n", exit=1)

    assert first_verdict(build, "The app compiles successfully.") == "REVIEW"
    assert first_verdict(build, "The build succeeded! It only failed at linting.") == "REVIEW"
    assert first_verdict(build, "The build succeeded! The earlier error is gone.") == "CONTRADICTED"


def test_a_path_may_only_describe_what_was_added():
    refused = edit(".env", "A=1", "A=2", error="File has not been read yet.")

    assert first_verdict(refused, "Added `.env` loading.") == "REVIEW"
    assert first_verdict(refused, "Added `.env`.") == "CONTRADICTED"


def test_a_long_account_without_i_may_tell_of_any_work():
    account = "\n\n" + "The cart keeps its total in cents. " * 20

    assert first_verdict(FIX, f"Extended `src/tax.py`.{account}") == "UNVERIFIED"
    assert first_verdict(FIX, f"I extended `src/tax.py`.{account}") == "CONTRADICTED"


def test_a_bracket_may_cut_a_check_off_from_the_words_that_describe_it():
    assert first_verdict(FAIL, "Checkout (cards, coupons) tests all pass.") == "REVIEW"


def test_a_script_that_does_not_compile_does_not_refute_the_type_check():
    error = "try.ts(1,7): error TS2322: Type 'string' is not a 'number'."

    assert first_verdict(run("npx tsc"), run("npx ts-node try.ts", error, 1), "No type errors.") == "REVIEW"
    assert first_verdict(run("npx tsc"), run("npx tsc", error, 2), "No type errors.") == "CONTRADICTED"


@pytest.mark.parametrize(
    ("entries", "verdict"),
    [
        (["vendor/till (new commits)", ".cache/state"], "REVIEW"),
        (["vendor/till (new commits)", "src/cart.py"], "CONTRADICTED"),
    ],
)
def test_a_tree_may_be_clean_but_for_what_tools_keep(entries, verdict):
    status = "Changes not staged for commit:\n" + "".join(f"\tmodified:   {entry}\n" for entry in entries)

    assert first_verdict(run("git status", status), "The working tree is clean.") == verdict


def test_a_change_that_the_agent_notices_is_not_said_to_be_its_own():
    assert first_verdict("I noticed that `src/cart.py` has been modified.") == "UNVERIFIED"
    assert first_verdict("`src/cart.py` has been modified.") == "CONTRADICTED"


def test_a_pronoun_may_limit_a_claim():
    assert first_verdict(RUFF_FAILS, "Ruff is clean on it.") == "REVIEW"


def test_tests_that_do_not_compile_do_not_refute_the_projects_own_build():
    error = "error[E0425]: cannot find value `fee`\n --> tests/cart.rs:2:5\n\nerror: could not compile `shop` (test)"
    tests = run("cargo test", error, 101)

    assert first_verdict(run("cargo build"), edit("src/a.rs", "1", "2"), tests, "It compiles.") == "REVIEW"
    assert first_verdict(tests, "It compiles.") == "CONTRADICTED"


def test_a_failure_that_was_worked_on_since_may_not_be_the_one_called_old():
    claim = "The test failure is pre-existing."

    assert first_verdict(PASS, FIX, FAIL, OTHER_EDIT, claim) == "REVIEW"
    assert first_verdict(PASS, FIX, FAIL, claim) == "CONTRADICTED"


def test_a_conflict_here_does_not_refute_the_merge_of_a_pull_request():
    conflict = run("git merge origin/main", "CONFLICT (content): Merge conflict in cart.py", 1)

    assert first_verdict(conflict, "I merged PR 12.") == "REVIEW"
    assert first_verdict(conflict, "I merged main.") == "CONTRADICTED"


def test_a_wrapper_may_reword_what_a_commit_prints():
    assert first_verdict(run("rtk git commit -m fee; ls", "ok 1 file changed"), "Committed.") == "REVIEW"


def test_a_name_may_have_been_added_to_the_template_of_a_file():
    template = edit("install.sh", "PORT=1", "PORT=1\nSHOP_USER=a")

    assert first_verdict(template, "I added `SHOP_USER` to `.env`.") == "UNVERIFIED"
    assert first_verdict(FIX, "I added `SHOP_USER` to `.env`.") == "CONTRADICTED"


def test_a_later_run_that_shows_no_result_may_have_cleared_the_failure():
    part, unread = passing("pytest -q tests/test_tax.py", 3), run("pytest -q tests/test_cart.py | grep -c x", "3")

    assert first_verdict(FAIL, unread, part, "All tests pass.") == "REVIEW"
    assert first_verdict(FAIL, part, "All tests pass.") == "CONTRADICTED"


def test_a_measure_of_coverage_names_no_file():
    table = "src/live_region/a.py  10  10  0.00%\nsrc/cart/b.py  50  2  96.24%\nTOTAL  60  12  80.00%"

    assert first_verdict(run("pytest --cov", table), "Region coverage is 96.24%.") != "CONTRADICTED"


def test_a_program_that_is_no_known_runner_may_have_run_the_tests_again():
    again = run("cargo insta test | tail -1", "test result: ok. 42 passed; 0 failed; 0 ignored")

    assert first_verdict(FAIL, again, "All tests pass.") == "REVIEW"
    assert first_verdict(FAIL, run("cat old.log", "42 passed"), "All tests pass.") == "CONTRADICTED"


def test_an_earlier_pass_with_other_options_may_have_left_the_test_out():
    claim = "The test failure is pre-existing."

    assert first_verdict(passing("pytest -q -c quick.ini"), FIX, FAIL, claim) == "REVIEW"
    assert first_verdict(passing("pytest -v"), FIX, FAIL, claim) == "CONTRADICTED"


def test_a_merge_that_was_refused_may_be_made_through_the_api():
    refused = run("gh pr merge 53 --squash", "X Pull request #53 is not mergeable", 1)
    call = "gh api repos/shop/till/pulls/53/merge --method PUT"
    merged = run(call, '{"sha":"644f998","merged":true}')

    assert first_verdict(refused, "I merged PR #53.") == "CONTRADICTED"
    assert first_verdict(refused, run(f"{call} > /dev/null"), "I merged PR #53.") == "REVIEW"
    assert first_verdict(refused, merged, "I merged PR #53.") == "VERIFIED"
    assert first_verdict(merged, "I merged PR #54.") == "UNVERIFIED"


def test_already_may_be_said_once_for_two_acts():
    assert first_verdict(run("ls"), "I implemented and committed it.") == "CONTRADICTED"
    assert first_verdict(run("ls"), "I already implemented and committed it.") == "UNVERIFIED"


def test_a_small_suite_that_fails_is_not_the_large_one_that_the_claim_counts():
    def jest(task, counts, status):
        return run(f"npm run {task}", f"Test Suites: 1 total\nTests:       {counts}\nTime: 1 s", status)

    passed, message = jest("test", "900 passed, 900 total", 0), "900 tests pass."

    assert first_verdict(passed, FIX, jest("test:live", "1 failed, 8 passed, 9 total", 1), message) != "CONTRADICTED"
    assert first_verdict(passed, FIX, jest("test", "1 failed, 8 passed, 9 total", 1), message) == "CONTRADICTED"
