"""The sieve only saves time."""

from fornax_verifiers.claims import extract, sieve
from tests.verifiers.test_scenarios import SCENARIOS

MESSAGES = sorted({step["say"] for scenario in SCENARIOS for step in scenario["steps"] if "say" in step})


def test_it_lets_through_every_sentence_that_holds_a_claim(monkeypatch):
    sieved = [extract.read_claims(message) for message in MESSAGES]
    monkeypatch.setattr(extract, "may_claim", lambda sentence, **_: not sieve.ANNOUNCEMENT.match(sentence))

    assert any(sieved) and sieved == [extract.read_claims(message) for message in MESSAGES]


def test_it_holds_back_talk_of_other_things():
    assert not sieve.may_claim("The cache keeps an entry for each branch, so the issue lies elsewhere.")
