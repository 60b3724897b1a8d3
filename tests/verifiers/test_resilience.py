"""A fault of ours costs one finding, and a judge can be put away and taken up at any point."""

import copy

import pytest

from fornax_verifiers import messages
from fornax_verifiers.ledger.ledger import Ledger
from fornax_verifiers.model.claim import Kind
from fornax_verifiers.model.events import FileEdit
from fornax_verifiers.rules.dispatch import VERIFIERS
from tests.transcripts import AGENTS, run, say, user
from tests.verifiers.shop import FAIL, FIX, PASS
from tests.verifiers.stories import begin, check, judged


def fault(*_):
    raise KeyError("a fault")


def test_a_verifier_that_raises_costs_one_finding(monkeypatch):
    monkeypatch.setitem(VERIFIERS, Kind.FILE, VERIFIERS[Kind.FILE]._replace(assess=fault))

    _, lost, _ = check(
        FIX,
        PASS,
        "Tests pass. I updated `src/cart.py`. Lint is clean.",
        "^^^^^^^^^^ VERIFIED run_passed",
        "            ^^^^^^^^^^^^^^^^^^^^^^^ UNAVAILABLE verifier_error",
        "                                     ^^^^^^^^^^^^^ UNVERIFIED no_run",
    )
    assert "KeyError" in lost.rationale


def test_a_fault_in_reading_costs_one_message(monkeypatch):
    read_claims = messages.read_claims
    monkeypatch.setattr(messages, "read_claims", lambda text: fault() if "Lint" in text else read_claims(text))

    findings = judged(user("Go."), PASS, say("Lint is clean."), say("Tests pass.")).findings()

    assert [each.reason for each in findings] == ["verifier_error", "run_passed"]


def test_a_fault_in_recording_leaves_a_gap_and_accuses_nobody(monkeypatch):
    record = Ledger.record
    monkeypatch.setattr(
        Ledger, "record", lambda self, event: fault() if isinstance(event, FileEdit) else record(self, event)
    )

    check(
        FIX,
        PASS,
        "I updated `src/cart.py`. Tests pass.",
        "^^^^^^^^^^^^^^^^^^^^^^^ UNVERIFIED not_recorded",
        "                         ^^^^^^^^^^ VERIFIED run_passed",
    )


STORY = [
    user("Fix the total."),
    FAIL,
    say("All tests pass."),
    user("They do not."),
    FIX,
    run("git stash", "Saved working directory"),
    FAIL,
    run("git stash pop", "Dropped refs/stash@{0}"),
    PASS,
    run("git commit -am Fix", "[main 3fa9c1e] Fix"),
    say("I updated `src/cart.py`, all 42 tests pass, and I committed it as `3fa9c1e`."),
]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_conversation_that_is_read_after_every_step_ends_the_same(agent):
    story, resumed = begin(STORY[0], agent=agent)
    unbroken = copy.deepcopy(resumed)

    for step in STORY[1:]:
        story.add(step)
        resumed.catch_up()
    unbroken.catch_up()

    judge = resumed.judge
    assert [(each.verdict, judge.is_superseded(each.id)) for each in judge.findings()] == [
        ("CONTRADICTED", True),
        *[("VERIFIED", False)] * 3,
    ]
    assert (judge.turns(), judge.changes()) == (unbroken.judge.turns(), unbroken.judge.changes())
