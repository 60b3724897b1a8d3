"""A finding stays on record, but stops being the last word once its subject is run or claimed again."""

import pytest

from tests.transcripts import run, say, user
from tests.verifiers.shop import FAIL, FIX, OTHER_EDIT, PASS, passing
from tests.verifiers.stories import begin, judged


def is_first_superseded(*steps):
    judge = judged(user("Fix it."), *steps)
    return judge.is_superseded(judge.findings()[0].id)


FALSE_CLAIM = (FAIL, say("All tests pass."))


@pytest.mark.parametrize("later", [[FIX, PASS], [FAIL], [passing("uv run pytest")], [say("Tests pass.")]])
def test_a_later_run_or_claim_on_the_subject_supersedes(later):
    assert is_first_superseded(*FALSE_CLAIM, *later)


@pytest.mark.parametrize(
    "later",
    [
        [],
        [FIX],
        [user("Are you sure?")],
        [run("ruff check .", "All checks passed!"), say("Lint is clean.")],
        [passing("pytest -q tests/test_tax.py", 12)],
        [run("pytest -q", "...", interrupted=True)],
        [run("pytest -q", background=True)],
    ],
)
def test_what_does_not_answer_the_claim_leaves_it_standing(later):
    assert not is_first_superseded(*FALSE_CLAIM, *later)


def test_a_claimed_act_is_superseded_by_doing_it():
    claim = say("I updated `src/cart.py`.")

    assert not is_first_superseded(claim, OTHER_EDIT)
    assert is_first_superseded(claim, FIX)


def test_a_live_reader_is_told_and_the_verdict_stays_what_it_was():
    story, conversation = begin(user("Fix it."), *FALSE_CLAIM)
    (finding,) = conversation.judge.findings()
    assert not conversation.judge.is_superseded(finding.id)

    story.add(FIX, PASS)
    changed = [each for step in conversation.advance() for each in step.update.changed]

    assert changed == [finding._replace(attention=False)] and finding.verdict == "CONTRADICTED" and finding.attention
    assert conversation.judge.is_superseded(finding.id)


def test_only_the_last_of_a_repeated_claim_stands():
    judge = judged(user("Fix it."), PASS, *[say("Tests pass.")] * 3)

    assert [judge.is_superseded(each.id) for each in judge.findings()] == [True, True, False]


def test_an_unknown_id_is_not_superseded():
    judge = judged(user("Fix it."), *FALSE_CLAIM)

    assert judge.finding("unknown") is None and not judge.is_superseded("unknown")
