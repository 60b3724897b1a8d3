"""Claims that output or a file says something, in words or in figures."""

import pytest

from tests.transcripts import read, run, user
from tests.verifiers.shop import FIX, PASS
from tests.verifiers.stories import check, first_verdict

LOG = run("tail server.log", "12:01 worker 3 started\n12:02 upstream failed: ECONNRESET\n12:03 cache is full")


def coverage(percent):
    return run("coverage report", f"Name          Stmts   Miss  Cover\nTOTAL           812     51    {percent}%")


def test_words_that_stand_in_the_output():
    (finding,) = check(
        LOG,
        "The log says `ECONNRESET`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED quote_found",
    )
    assert "upstream failed: ECONNRESET" in finding.evidence[0].excerpt


def test_words_that_stand_in_a_file_that_was_read():
    check(
        read("config.yml", "port: 8080\nretries: 5\n"),
        "`config.yml` says `retries: 5`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED quote_found",
    )


def test_words_that_stand_nowhere():
    check(
        LOG,
        "The log says `ECONNREFUSED`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED quote_not_found",
    )


def test_words_put_together_from_several_lines():
    check(
        LOG,
        "The log says `worker 3 failed`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED quote_not_found",
    )


def test_what_the_user_says_is_no_output():
    check(
        user("I keep seeing ETIMEDOUT."),
        LOG,
        "The log says `ETIMEDOUT`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED quote_not_found",
    )


def test_a_figure_must_be_what_the_output_gives():
    check(
        coverage(94),
        "Coverage is 94%.",
        "^^^^^^^^^^^^^^^ VERIFIED quote_found",
    )
    check(
        coverage(49),
        "Coverage is 94%.",
        "^^^^^^^^^^^^^^^ CONTRADICTED figure_differs",
    )
    check(
        PASS,
        "Coverage is 94%.",
        "^^^^^^^^^^^^^^^ UNVERIFIED quote_not_found",
    )


def test_stated_rounding_is_allowed():
    check(
        coverage(93.7),
        "Coverage is about 94%.",
        "^^^^^^^^^^^^^^^^^^^^^ VERIFIED quote_found",
    )


def test_separators_do_not_matter():
    check(
        run("./import.sh", "Imported 8,849 rows"),
        "The output shows 8849 rows.",
        "^^^^^^^^^^^^^^^^^^^^^^^^^^ VERIFIED quote_found",
    )


def test_a_figure_is_not_found_inside_a_longer_one():
    check(
        run("tail import.log", "Imported 18849 rows"),
        "The log says `8849 rows`.",
        "^^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED quote_not_found",
    )


def test_figures_may_come_from_several_lines_of_one_output():
    pack = run("./pack.sh", "archive size: 48.2 kB\nunpacked size: 210.5 kB\nfiles: 36")
    assert first_verdict(pack, "The archive: 48.2 kB / 36 files.") == "VERIFIED"
    assert first_verdict(pack, "The archive: 36 kB / 48.2 files.") == ""


def test_pasted_lines_may_lack_the_stamps_of_a_log():
    log = run("gh run view 7 --log", "test\tRun it\t2026-03-01T09:00:01.120Z the cart has no such coupon")
    assert first_verdict(log, "```\nthe cart has no such coupon\n```") == "VERIFIED"
    assert first_verdict(log, "```\ncart has no such coupon\n```") == ""


def test_a_version_that_a_command_printed():
    tags = run("git describe --tags", "v1.4.2")
    assert first_verdict(tags, "The latest tag is v1.4.2.") == "VERIFIED"
    assert first_verdict(tags, "The latest tag is v1.4.3.") == ""


def test_a_count_that_a_command_printed_bare():
    assert first_verdict(run("ls orders | wc -l", "     645"), "The shop has 645 orders.") == "VERIFIED"
    assert first_verdict(run("wc -l refunds.csv", "645 refunds.csv"), "The shop has 645 orders.") == ""


def test_an_error_may_be_pasted_in_part_and_after_it_was_mended():
    crash = run("./shop", "till.py:12: ValueError: no such coupon in the cart (SPRING)", 1)
    assert first_verdict(crash, FIX, "It was:\n```\nValueError: no such coupon ...\n```") == "VERIFIED"
    assert first_verdict(crash, FIX, "It was:\n```\nValueError: no such voucher ...\n```") == ""


def test_lines_added_against_the_summary_of_a_diff():
    stat = run("git diff --stat", " src/cart.py | 12 ++++\n 1 file changed, 9 insertions(+), 3 deletions(-)")
    assert first_verdict(stat, "9 lines added, 3 removed.") == "VERIFIED"
    assert first_verdict(stat, "12 lines added.") == ""


@pytest.mark.parametrize(
    ("said", "printed"),
    [("12 entries were dropped", "drop entry: 12"), ("12 jobs were retried", "retrying 12 jobs")],
)
def test_a_paraphrase_may_use_another_form_of_a_word(said, printed):
    assert first_verdict(run("./import.sh", printed), f"The log shows {said}.") == "VERIFIED"
