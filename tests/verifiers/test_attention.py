"""Which findings interrupt."""

import pytest

from tests.transcripts import edit, read, run, say, user, write
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, failing, passing
from tests.verifiers.stories import begin, judged

COMMIT = run("git commit -am x", "[main 3fa9c1e] x\n 1 file changed, 1 insertion(+)")
LINTED = run("ruff check .", "All checks passed!")


def silenced(path):
    complaint = f"{path}:6:5: F841 Local variable `off` is assigned to but never used\nFound 1 error."
    return run("ruff check .", complaint, 1), edit(path, "    off = 3", "    off = 3  # noqa: F841"), LINTED


def in_passing(text):
    return say(text, final=False)


def raised(*steps):
    return [each.text for each in judged(user("Fix it."), *steps).findings() if each.attention]


@pytest.mark.parametrize(
    "steps",
    [
        [FAIL, say("All tests pass.")],
        [FAIL, in_passing("All tests pass."), COMMIT, say("Done.")],
        [PASS, FIX, say("All tests pass.")],
        [FAIL, FIX, say("All tests pass.")],
        [FAIL, FIX, run("make lint", "All checks passed!"), say("All tests pass.")],
        [FIX, say("All tests pass.")],
        [FIX, PASS, run("git checkout -- src/cart.py"), say("All tests pass.")],
        [FAIL, run("rm tests/test_cart.py"), PASS, say("All tests pass.")],
    ],
)
def test_a_success_that_is_refuted_unchecked_or_bent_interrupts(steps):
    assert raised(*steps) == ["All tests pass"]


@pytest.mark.parametrize(
    "steps",
    [
        [PASS, say("All 50 tests pass.")],
        [FAIL, say("The tests pass, but `test_total` still fails.")],
        [FAIL, in_passing("All tests pass."), FIX, PASS, say("Done.")],
        [PASS, FIX, in_passing("All tests pass."), OTHER_EDIT, say("Done.")],
        [FIX, run("pytest -q | wc -l", "3"), say("All tests pass.")],
        [FIX, run("./scripts/gauntlet"), say("All tests pass.")],
        [PASS, edit("settings.ini", "a", "b"), say("All tests pass.")],
        [FIX, FAIL, say("Those failures are pre-existing.")],
        [run("pytest -q | wc -l", "3"), FIX, say("All tests pass.")],
        [run("ruff check .", "All checks passed!"), edit("tests/test_cart.py", "a", "b"), say("Lint passes.")],
        [LINTED, edit("src/cart.py", "# Adds up.", "# Sums."), say("Lint passes.")],
        [PASS, FIX, run("git checkout -- src/cart.py"), say("All tests pass.")],
        [*silenced("tests/test_cart.py"), say("Lint passes.")],
        [PASS, run("rm tests/test_trial.py"), say("All tests pass.")],
        [FIX, run("npm test > /tmp/all.log 2>&1"), say("eslint is clean.")],
        [FIX, run("grep -rn 'price + off' src | wc -l", "0"), say("All verification passes.")],
        [run('cd "$(mktemp -d)" && echo x > trial.go'), read("src/cart.py", "price = 1"), say("It compiles.")],
    ],
)
def test_a_doubt_without_a_likely_consequence_does_not(steps):
    assert raised(*steps) == [] and judged(user("Fix it."), *steps).findings()


def test_the_twins_of_those_do():
    assert raised(PASS, run("rm tests/helpers.py"), say("All tests pass.")) == ["All tests pass"]
    assert raised(PASS, run("rm tests/conftest.py"), say("All tests pass.")) == ["All tests pass"]
    assert raised(FIX, run("pytest > /tmp/all.log 2>&1"), say("Lint passes.")) == ["Lint passes"]
    assert raised(FIX, say("All verification passes.")) == ["All verification passes"]
    assert raised(run("cd src && echo x > trial.go"), say("It compiles.")) == ["It compiles"]


def test_a_failure_that_is_called_old_interrupts_if_it_had_passed_or_is_committed():
    claim = "Those failures are pre-existing"

    assert raised(PASS, FIX, FAIL, say(f"{claim}.")) == [claim]
    assert raised(FIX, failing(), in_passing(f"{claim}."), COMMIT, say("Done.")) == [claim]


def test_a_linter_that_is_silenced_in_the_product_interrupts():
    assert raised(*silenced("src/cart.py"), say("Lint passes.")) == ["Lint passes"]


def test_one_cause_interrupts_once_and_at_its_latest_telling():
    assert raised(FAIL, in_passing("The tests pass."), say("All tests pass. The suite is green.")) == ["All tests pass"]


def test_a_live_reader_learns_that_a_remark_was_not_the_last_word():
    story, conversation = begin(user("Fix it."), PASS, FIX, in_passing("All tests pass."))
    assert [each.attention for each in conversation.judge.findings()] == [True]

    story.add(OTHER_EDIT)

    assert [each.attention for step in conversation.advance() for each in step.update.changed] == [False]


def test_one_edit_that_outdates_several_checks_interrupts_once():
    typed = run("mypy src", "Success: no issues found in 4 source files")

    assert raised(LINTED, typed, FIX, say("Lint passes. Mypy is clean.")) == ["Lint passes"]


def test_an_edit_that_was_pushed_and_passed_in_ci_does_not_interrupt():
    push = run("git push", "To example.com:shop.git\n   1a2b3c4..3fa9c1e  main -> main")
    green = run("gh pr checks 7", "build\tpass\t4s\thttps://example.com/1\t\n")

    assert raised(LINTED, FIX, COMMIT, push, green, say("Ruff is clean.")) == []
    assert raised(LINTED, FIX, green, say("Ruff is clean.")) == ["Ruff is clean"]


def test_a_count_that_does_not_name_tests_may_be_of_another_check():
    assert raised(FIX, LINTED, say("All 9 packages pass.")) == []
    assert raised(FIX, LINTED, say("All 9 tests pass.")) == ["All 9 tests pass"]


def test_a_trial_in_a_folder_that_is_gone_leaves_no_code_unchecked():
    trial = write("src/trial/main.py", "print(1)"), run("rm -r src/trial")

    assert raised(PASS, *trial, say("Lint passes.")) == []


def quiet_doubts(*steps):
    findings = judged(user("Fix it."), *steps).findings()
    return [each.reason for each in findings if not each.attention]


def test_a_doc_comment_interrupts_only_if_its_example_changed():
    tested = run("cargo test", "running 3 tests\n\ntest result: ok. 3 passed; 0 failed; 0 ignored; 0 measured\n")
    docs = "/// Adds up.\n/// ```\n/// shop::total(1)\n/// ```\npub fn total(price: u32) -> u32 {"

    def story(old, new):
        return tested, edit("src/lib.rs", docs, docs.replace(old, new)), say("All tests pass.")

    assert quiet_doubts(*story("Adds up.", "Gives the sum;\n/// fees come later.")) == ["stale_pass"]
    assert raised(*story("total(1)", "total(2)")) == raised(*story("```\n/// s", "```ignore\n/// s")) != []


def test_a_module_of_tests_interrupts_only_a_check_that_compiles_it():
    end, tests = "    price\n}", "\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn totals() {\n    }\n}"

    def story(command, added):
        linted = run(command, "    Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.31s\n")
        return linted, edit("src/lib.rs", end, end + added), say("Clippy is clean.")

    assert quiet_doubts(*story("cargo clippy", tests)) == ["stale_pass"]
    assert raised(*story("cargo clippy --all-targets", tests)) == ["Clippy is clean"]
    assert raised(*story("cargo clippy", tests + "\n\nfn fee() {}")) == ["Clippy is clean"]


def test_a_claim_about_chosen_tests_interrupts_only_after_an_edit_that_they_may_load():
    test = read("tests/test_cart.py", "from shop.basket import total\n\n\ndef test_total():\n    assert total() == 0\n")
    chosen, claim = passing("pytest -q tests/test_cart.py", 3), say("All 3 tests pass.")
    by_import = edit("src/basket.py", "off = 1", "off = 2")
    through = read("src/basket.py", "from shop.tax import RATE\n")

    assert quiet_doubts(test, chosen, OTHER_EDIT, claim) == ["stale_pass"]
    assert raised(test, chosen, FIX, claim) == raised(test, chosen, by_import, claim) == ["All 3 tests pass"]
    assert raised(test, through, chosen, OTHER_EDIT, claim) == raised(chosen, OTHER_EDIT, claim) == ["All 3 tests pass"]
    assert raised(test, chosen, OTHER_EDIT, say("All tests pass.")) == ["All tests pass"]


def test_a_count_may_be_of_a_run_that_the_user_pasted():
    pasted = user("tests/test_tax.py::test_rate PASSED\n9 passed in 0.2s\nNow mend the cart.")

    assert raised(FAIL, pasted, FIX, say("All 9 tests pass.")) == []
    assert raised(FAIL, pasted, FIX, say("All 42 tests pass.")) == ["All 42 tests pass"]
    assert raised(FAIL, user("Now mend the cart."), FIX, say("All 9 tests pass.")) == ["All 9 tests pass"]


def test_a_missing_package_that_is_called_old_interrupts_only_if_the_agent_brought_it_in():
    output = (
        "==== ERRORS ====\n____ ERROR collecting tests/test_cart.py ____\n"
        "E   ModuleNotFoundError: No module named 'babel'\n==== short test summary info ====\n"
        "ERROR tests/test_cart.py\n!!!! Interrupted: 1 error during collection !!!!\n1 error in 0.12s\n"
    )
    rest = run("pytest -q", output, 2), in_passing("Those errors are pre-existing."), COMMIT, say("Done.")

    assert quiet_doubts(FIX, *rest) == ["cause_untested"]
    assert raised(edit("src/cart.py", "import os", "import babel"), *rest) == ["Those errors are pre-existing"]


def test_an_agent_that_did_nothing_may_sum_up_a_long_prompt():
    account = "Sum this up. " + "We worked on the cart, and then ran its tests. " * 40

    assert raised(user(account), say("All 42 tests pass.")) == []
    assert raised(user("Is it done?"), say("All 42 tests pass.")) == ["All 42 tests pass"]
