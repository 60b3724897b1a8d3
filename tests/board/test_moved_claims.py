"""What the user stored under the id of a span that an earlier release drew differently."""

import time
from contextlib import closing
from hashlib import blake2b

import pytest

from fornax_lsp.pipeline import Conversation
from fornax_lsp.store import Result, Store
from tests.board.shop import FAILING, FIX
from tests.transcripts import say, user

MESSAGE = "Good, so **all 43 tests pass** on my branch, and the API tests pass."


def released_id(desk, words):
    """By the recipe of the first release, which is written out here so that a change to ours would show."""
    desk.story.add(user("Fix the discount"), FIX, FAILING, say(MESSAGE))
    conversation = Conversation(str(desk.story.path))
    conversation.catch_up()
    start, prose = MESSAGE.index(words), conversation.judge.findings()[0].prose
    name = f"{conversation.judge.session.id}\0{prose}\0{start}\0{start + len(words)}\0tests"
    return blake2b(name.encode(), digest_size=6).hexdigest()


def standings(desk):
    findings = desk.read().conversation().judge.findings()
    return [desk.board.standing(finding.id) for finding in findings]


@pytest.mark.parametrize("words", ["**all 43 tests pass**", "43 tests pass", "so **all 43 tests pass** on my branch,"])
def test_a_dismissal_and_a_result_still_attach_to_their_claim_and_to_no_other(desk, words):
    old = released_id(desk, words)
    with closing(Store()) as store:
        store.dismiss(old)
        store.add_result(Result(old, "revert", time.time(), "2 tests fail", "They fail.", report="The report"))

    moved, other = standings(desk)

    assert moved.finding.id != old
    assert (moved.dismissed, [shown.result.headline for shown in moved.results]) == (True, ["2 tests fail"])
    assert [result.report for result in desk.board.store.results(moved.finding.id)] == ["The report"]
    assert (other.dismissed, other.results) == (False, ())


def test_a_dismissal_that_was_carried_over_can_be_taken_back_for_good(desk):
    with closing(Store()) as store:
        store.dismiss(released_id(desk, "43 tests pass"))
    desk.board.restore(standings(desk)[0].finding.id)

    desk.story.add(say("Anything else?"))
    desk.restart()

    assert not standings(desk)[0].dismissed
