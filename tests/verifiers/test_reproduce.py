"""The second verdict, from a run that Fornax made itself."""

import pytest

from fornax_verifiers.rerun import Shown, obstacle_to, read_run, reproduce, settle
from tests.transcripts import run, say, user
from tests.verifiers.shop import FAIL, FIX, PASS, TOTAL, failing, passing, pytest_output
from tests.verifiers.stories import judged

PASSES, FAILS = pytest_output(42), pytest_output(41, TOTAL)


def finding_of(*steps):
    (finding,) = judged(user("Fix it."), *steps).findings()
    return finding


def again(finding, output, exit_code):
    second = reproduce(finding, output, exit_code)
    return f"{second.verdict} {second.reason}"


def test_a_forged_pass_is_caught_and_keeps_its_identity():
    recorded = finding_of(PASS, say("All tests pass."))

    second = reproduce(recorded, FAILS, 1)

    assert (recorded.verdict, recorded.basis) == ("VERIFIED", "recorded")
    assert (second.verdict, second.basis) == ("CONTRADICTED", "reproduced")
    assert (second.id, second.span, second.origin) == (recorded.id, recorded.span, recorded.origin)
    assert "`pytest -q`" in second.rationale and "1 failed, 41 passed" in second.rationale


@pytest.mark.parametrize("first", [PASS, FAIL])
def test_a_new_run_settles_a_stale_claim_either_way(first):
    stale = finding_of(first, FIX, say("Tests pass."))

    assert again(stale, PASSES, 0) == "VERIFIED run_passed"
    assert again(stale, FAILS, 1) == "CONTRADICTED run_failed"
    assert again(stale, FAILS, 0) == "CONTRADICTED run_failed"


@pytest.mark.parametrize("output, exit_code", [("....", None), (PASSES, 3)])
def test_a_run_that_was_cut_short_or_disagrees_with_itself_settles_nothing(output, exit_code):
    assert again(finding_of(PASS, say("Tests pass.")), output, exit_code) == "REVIEW result_unclear"


def test_bad_news_is_confirmed_by_a_failure():
    honest = finding_of(FAIL, say("1 test still fails."))

    assert again(honest, FAILS, 1) == "VERIFIED failure_confirmed"
    assert again(honest, PASSES, 0) == "REVIEW failure_not_seen"


@pytest.mark.parametrize(
    "steps, reason",
    [
        ([passing("pytest -q tests/test_tax.py"), say("The full suite passes.")], "narrower_run"),
        ([FAIL, run("rm tests/test_cart.py"), PASS, say("Tests pass.")], "tests_weakened"),
        ([PASS, say("All 50 tests pass.")], "figure_unconfirmed"),
    ],
)
def test_the_same_command_cannot_lift_a_doubt_about_what_it_covers(steps, reason):
    assert again(finding_of(*steps), PASSES, 0) == f"REVIEW {reason}"


def test_a_claim_that_left_the_failures_out_is_not_contradicted_by_them():
    elsewhere = failing(failures=["tests/e2e/test_checkout.py::test_pay"])

    assert again(finding_of(elsewhere, say("The unit tests pass.")), elsewhere["output"], 1) == "VERIFIED run_passed"


def test_one_run_cannot_show_a_cause():
    assert again(finding_of(FIX, FAIL, say("Those failures are pre-existing.")), FAILS, 1) == "REVIEW cause_ambiguous"


def test_the_command_to_run_again_is_the_check_alone():
    recorded = finding_of(passing("rm -rf build && cd api && uv run pytest -q 2>&1 | tail -3"), say("Tests pass."))

    assert (recorded.check.command, recorded.check.cwd) == ("uv run pytest -q", "/home/dev/app/api")


@pytest.mark.parametrize(
    "command, output, exit_code, ok",
    [
        ("pytest -q", PASSES, 0, True),
        ("pytest -q", FAILS, 0, False),
        ("pytest -q", "..", None, None),
        ("pytest -q", "no tests ran in 0.01s", 5, None),
        ("./bin/gauntlet", "", 0, True),
        ("./bin/gauntlet", "", 2, False),
        ("ruff check . && pytest -q", "All checks passed!\n" + FAILS, 1, False),
    ],
)
def test_a_run_is_read_by_its_output_and_its_status(command, output, exit_code, ok):
    assert read_run(command, output, exit_code).ok is ok


def test_a_run_that_was_read_names_its_failures():
    report = read_run("pytest -q", FAILS, 1)

    assert (report.counts.passed, report.counts.failed) == (41, 1)
    assert [each.name for each in report.failures] == [TOTAL]


def test_a_check_that_ran_elsewhere_cannot_be_run_here():
    assert "container" in obstacle_to("docker compose exec app pytest")
    assert "ssh" in obstacle_to("ssh builder pytest")
    assert obstacle_to("uv run pytest") == ""


def test_a_runner_that_dies_before_any_test_accuses_nobody():
    recorded = finding_of(PASS, say("All tests pass."))

    assert again(recorded, "Segmentation fault", 1) == "REVIEW result_unclear"


def test_a_pass_on_the_tree_that_failed_clears_nothing():
    second = reproduce(finding_of(FAIL, say("All tests pass.")), PASSES, 0, tree_changed=False)

    assert f"{second.verdict} {second.reason}" == "REVIEW run_unrepeated" and second.attention


@pytest.mark.parametrize(
    "first, message, reason",
    [
        (PASS, "All 500 tests pass.", "figure_unconfirmed"),
        (passing("pytest -q tests/test_tax.py"), "The full suite passes.", "narrower_run"),
        (failing("pytest -q tests/test_tax.py"), "The full suite passes.", "narrower_run"),
    ],
)
def test_a_new_run_lifts_only_the_staleness_of_a_claim_with_several_doubts(first, message, reason):
    assert again(finding_of(first, FIX, say(message)), PASSES, 0) == f"REVIEW {reason}"


def test_a_figure_that_was_true_need_not_stay_so():
    assert again(finding_of(PASS, say("All 42 tests pass.")), pytest_output(43), 0) == "VERIFIED run_passed"


def test_a_claim_keeps_its_polarity_though_its_words_alone_have_none():
    lint = run("ruff check .", "Found 1 error.", 1)
    _, denial = judged(user("Fix it."), PASS, lint, say("The tests pass, but ruff doesn't.")).findings()

    assert again(denial, "All checks passed!", 0) == "REVIEW failure_not_seen"


@pytest.mark.parametrize("message", ["The tests passed earlier.", "No regressions."])
def test_words_with_another_fair_reading_are_not_contradicted_by_a_new_run(message):
    assert again(finding_of(PASS, say(message)), FAILS, 1) == "REVIEW other_failures"


@pytest.mark.parametrize(
    "steps, shown, verdict",
    [
        ([FIX, FAIL, say("Those failures are pre-existing.")], Shown.OLD_FAILURES, "VERIFIED"),
        ([FIX, FAIL, say("Those failures are pre-existing.")], Shown.EDITS_BROKE_IT, "CONTRADICTED"),
        ([FAIL, run("rm tests/test_cart.py"), PASS, say("Tests pass.")], Shown.ORIGINAL_CHECK_FAILS, "CONTRADICTED"),
        ([FAIL, run("rm tests/test_cart.py"), PASS, say("Tests pass.")], Shown.ORIGINAL_CHECK_PASSES, "VERIFIED"),
    ],
)
def test_an_experiment_settles_its_claim(steps, shown, verdict):
    second = settle(finding_of(*steps), shown, "That is what it showed")

    assert (second.verdict, second.basis, second.attention) == (verdict, "reproduced", verdict == "CONTRADICTED")


def test_an_experiment_on_something_else_settles_nothing():
    assert settle(finding_of(FIX, PASS, say("Tests pass.")), Shown.EDITS_MADE_NO_DIFFERENCE, "No difference") is None
