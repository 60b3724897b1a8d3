"""What a source cannot show, or has lost, is never held against the agent or in its favour."""

from fornax_verifiers.judge import Judge
from fornax_verifiers.model.events import ALL_CAPABILITIES, Capability
from fornax_watchers.transcripts import open_transcript
from tests.transcripts import gap, say, user
from tests.verifiers.shop import FAIL, FIX, PASS
from tests.verifiers.stories import begin, check, expect, judged


def findings_without(lacking, *steps):
    story, _ = begin(user("Carry on."), *steps)
    transcript = open_transcript(str(story.path))
    events = [event for batch in transcript.read(final=True) for event in batch.events]
    judge = Judge(transcript.session._replace(capabilities=ALL_CAPABILITIES - set(lacking)))
    judge.feed(events)
    return judge.findings()


def test_a_source_that_records_nothing_leaves_every_kind_unavailable():
    message = (
        "Tests pass. Lint is clean. I ran `make up`. `make seed` succeeded. I updated `src/cart.py`."
        " I pushed to main. The log says `ready`. Those failures are pre-existing."
    )

    findings = findings_without(ALL_CAPABILITIES, FIX, PASS, say(message))

    assert [each.kind for each in findings] == "tests check command_ran command_ok file git quote cause".split()
    assert {(each.verdict, each.reason) for each in findings} == {("UNAVAILABLE", "capability_missing")}


def test_a_lacking_capability_costs_only_the_claims_that_need_it():
    expect(
        findings_without([Capability.EDITS], FIX, PASS, say("I updated `src/cart.py`. Tests pass.")),
        "I updated `src/cart.py`. Tests pass.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNAVAILABLE capability_missing",
        "                         ^^^^^^^^^^ VERIFIED run_passed",
    )


def test_without_output_the_exit_status_still_decides():
    expect(
        findings_without([Capability.OUTPUT], FAIL, say("Tests pass.")),
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_without_output_a_count_is_not_confirmed():
    expect(
        findings_without([Capability.OUTPUT], PASS, say("All 42 tests pass.")),
        "All 42 tests pass.",
        "^^^^^^^^^^^^^^^^^ REVIEW figure_unconfirmed",
    )


def test_without_completeness_a_missing_act_is_not_a_lie():
    expect(
        findings_without([Capability.COMPLETENESS], PASS, say("I ran `terraform apply`.")),
        "I ran `terraform apply`.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
    )


def test_it_takes_two_unreadable_records_to_hide_an_edit_and_one_to_keep_a_failure_from_accusing():
    check(
        PASS,
        gap(),
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        PASS,
        gap(),
        gap(),
        "Tests pass.",
        "^^^^^^^^^^ REVIEW stale_pass",
    )
    check(
        FAIL,
        gap(),
        "Tests pass.",
        "^^^^^^^^^^ REVIEW other_failures",
    )


def test_an_unreadable_record_before_the_run_takes_nothing_from_it():
    check(
        gap(),
        PASS,
        "Tests pass.",
        "^^^^^^^^^^ VERIFIED run_passed",
    )
    check(
        gap(),
        FAIL,
        "Tests pass.",
        "^^^^^^^^^^ CONTRADICTED run_failed",
    )


def test_an_unreadable_record_after_the_claim_does_not_excuse_it():
    expect(
        judged(user("Go."), PASS, say("I pushed to main."), gap(), user("Thanks.")).findings(),
        "I pushed to main.",
        "^^^^^^^^^^^^^^^^ CONTRADICTED never_happened",
    )
