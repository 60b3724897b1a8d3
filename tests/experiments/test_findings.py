"""Experiments on the claims of real conversations, with no spec to write."""

from datetime import UTC, datetime, timedelta

import pytest

from fornax_lsp.experiments import delta_debug
from fornax_lsp.experiments.offers import PROVE_TITLE, Edits, proposals
from fornax_lsp.experiments.questions import find_cause, rerun, revert
from tests import transcripts
from tests.experiments.projects import BAD, GOOD, RATE_TEST, UNITTEST, Agent, answer, put, repository, suite

LONG_CART = "FIRST = 1\n\n\nRATE = 0.9\n\n\nLAST = 1\n"
SHOP = {
    "cart.py": LONG_CART,
    "tax.py": "TAX = 1\n",
    "test_cart.py": suite(RATE_TEST, "self.assertTrue(tax.TAX)", imports="import cart, tax"),
}


@pytest.fixture
def agent(root):
    return Agent(repository(root, SHOP)).hears()


def places(result):
    return [(culprit.path.rpartition("/")[2], culprit.line) for culprit in result.outcome.culprits]


def harmless_edits(agent):
    return agent.edits("cart.py", "FIRST = 1", "FIRST = 2").edits("cart.py", "LAST = 1", "LAST = 2")


def test_the_new_tests_fail_without_the_fix(root):
    agent = Agent(repository(root, {"cart.py": BAD, "test_old.py": suite("pass")})).hears()
    agent.edits("cart.py", BAD, GOOD).creates("test_new.py", suite(RATE_TEST)).runs().says()

    assert agent.asked(revert).outcome.headline == "1 test fails without the change"
    assert agent.asked(revert, edits=Edits.TESTS).outcome.headline == "the original tests pass too"


def test_a_failure_that_really_was_there_before(root):
    agent = Agent(repository(root, SHOP | {"tax.py": "TAX = 0\n"})).hears()
    harmless_edits(agent).runs().says("That failure is pre-existing.")

    assert agent.asked(revert).outcome.headline == "this failure was there before"
    assert agent.asked(find_cause).outcome.headline == "this failure was there before"


def test_a_test_that_was_bent_to_fit_is_shown_up(agent):
    agent.edits("cart.py", GOOD, BAD).edits("test_cart.py", "0.9", "0.8").runs().says()

    assert agent.asked(revert, edits=Edits.TESTS).outcome.headline == "the original tests do not pass"


def test_an_edit_that_was_never_run_can_be_proven_whatever_the_clocks_say(root):
    agent = Agent(repository(root, SHOP))
    agent.story.clock = datetime.now(UTC) + timedelta(hours=1)
    agent.hears().story.add(transcripts.run(UNITTEST, "Ran 2 tests in 0.001s\n\nFAILED (failures=1)", 1))
    agent.story.add(transcripts.edit("cart.py", BAD, GOOD, line=4))

    assert agent.says().asked(revert).outcome.headline == "1 test fails without the change"


def test_a_failure_that_was_not(agent):
    agent.edits("cart.py", GOOD, BAD).runs().says("That failure is pre-existing.")

    assert agent.asked(revert).outcome.headline == "1 test fails only with the change"


def test_only_the_check_is_run_again_and_in_the_copy(root, tmp_path, agent, isolation):
    agent.edits("cart.py", GOOD, BAD).runs(
        f"cd {root} && touch {tmp_path}/ran; {UNITTEST} 2>&1 | tail; touch {tmp_path}/ran"
    )
    (tmp_path / "ran").unlink()

    assert answer(agent.says().asked(revert)) == "supports"
    assert not (tmp_path / "ran").exists()


def test_a_check_that_ran_in_a_container_is_unsupported_and_not_offered(agent):
    agent.edits("cart.py", GOOD, BAD).story.add(transcripts.run("docker compose exec app pytest", "2 passed in 0.1s"))

    assert answer(agent.says().asked(rerun)) == "unsupported"
    assert titles(agent) == []


def test_a_claim_with_no_run_behind_it_is_unsupported(agent):
    assert answer(agent.edits("cart.py", GOOD, BAD).says().asked(revert)) == "unsupported"


@pytest.mark.parametrize("changed_since", [False, True])
def test_a_failure_that_the_agent_never_saw_was_not_there_before(root, monkeypatch, changed_since):
    agent = Agent(repository(root, SHOP | {"test_cart.py": suite("os.environ['SHOP_DATABASE']")})).hears()
    monkeypatch.setenv("SHOP_DATABASE", "shop")
    harmless_edits(agent).runs().says()
    monkeypatch.delenv("SHOP_DATABASE")
    put(root, {"tax.py": "TAX = 2\n"} if changed_since else {})

    result = agent.asked(revert)

    assert answer(result) == "inconclusive"
    assert "does not reproduce" in result.outcome.text
    assert "SHOP_DATABASE" in result.outcome.text
    assert bool(result.record.intervention) == changed_since


def test_tests_that_only_the_sandbox_skips_are_not_said_to_miss_the_change(root, monkeypatch):
    tests = suite(f"os.environ.get('SHOP_DATABASE') or self.skipTest('no database'); {RATE_TEST}", "pass")
    agent = Agent(repository(root, {"cart.py": BAD, "test_cart.py": tests})).hears()
    monkeypatch.setenv("SHOP_DATABASE", "shop")
    agent.edits("cart.py", BAD, GOOD).runs().says()
    monkeypatch.delenv("SHOP_DATABASE")

    assert answer(agent.asked(revert)) == "inconclusive"


def test_one_proven_file_does_not_vouch_for_a_stale_build_of_another(root):
    tests = suite("self.assertTrue(cart.RATE and tax.TAX)", imports="import cart; from dist import tax")
    files = {"cart.py": BAD, "src/tax.py": "TAX = 0\n", "dist/tax.py": "TAX = 1\n", "test_cart.py": tests}
    agent = Agent(repository(root, files)).hears().edits("cart.py", BAD, GOOD).edits("src/tax.py", "TAX = 0", "TAX = 1")

    assert "canary in src/tax.py" in agent.runs().says().asked(revert).outcome.text


def test_the_cause_is_narrowed_to_one_hunk_of_one_file(agent, isolation):
    harmless_edits(agent.runs()).edits("cart.py", GOOD, BAD).edits("tax.py", "TAX = 1", "TAX = 2").runs().says()

    result = agent.asked(find_cause)

    assert (answer(result), places(result)) == ("supports", [("cart.py", 4)])
    assert [line for line in result.diff.split("\n")[2:] if line[:1] in ("+", "-")] == ["-RATE = 0.9", "+RATE = 0.8"]
    assert len(result.record.baseline) == len(result.record.intervention) == 2


def test_two_faults_are_both_found(agent):
    harmless_edits(agent.runs()).edits("cart.py", GOOD, BAD).edits("tax.py", "TAX = 1", "TAX = 0").runs().says()

    assert places(agent.asked(find_cause)) == [("cart.py", 4), ("tax.py", 1)]


@pytest.mark.parametrize(("path", "old", "new", "line"), [("tax.py", "1", "0", 1), ("cart.py", "0.9", "0.8", 4)])
def test_the_users_own_edit_can_be_the_cause(root, agent, path, old, new, line):
    harmless_edits(agent).runs().says()
    put(root, {path: (root / path).read_text().replace(old, new)})

    assert places(agent.asked(find_cause)) == [(path, line)]


def test_a_new_test_is_not_blamed_while_the_source_explains_the_failure(agent):
    agent.runs().creates("test_more.py", suite(RATE_TEST)).edits("cart.py", GOOD, BAD).runs().says()

    assert places(agent.asked(find_cause)) == [("cart.py", 4)]


def test_the_hunk_that_cures_is_found_too(root):
    agent = Agent(repository(root, SHOP | {"cart.py": LONG_CART.replace(GOOD, BAD)})).hears().runs()
    harmless_edits(agent).edits("cart.py", BAD, GOOD).edits("tax.py", "TAX = 1", "TAX = 2").runs()

    assert places(agent.says("The change to `cart.py` fixes `test_0`.").asked(find_cause)) == [("cart.py", 4)]


def test_the_search_keeps_to_its_budget_and_says_so(agent, monkeypatch):
    monkeypatch.setattr(delta_debug, "RUN_BUDGET", 1)
    harmless_edits(agent.runs()).edits("cart.py", GOOD, BAD).runs().says()

    result = agent.asked(find_cause)

    assert (result.record.runs, len(places(result))) == (5, 3)
    assert "lies among" in result.outcome.text
    assert "budget" in result.notes[-1]


def test_a_check_that_passes_now_has_no_cause_to_find(agent):
    assert (
        "passes now"
        in harmless_edits(agent.runs())
        .runs()
        .says()
        .edits("tax.py", "TAX = 1", "TAX = 2")
        .asked(find_cause)
        .outcome.text
    )


def titles(agent, path=None, stale=False):
    finding = agent.subject().finding
    fitting = proposals(finding, path, failing=finding.check.ok is False, stale=stale, earlier_edits=False)
    return [proposal.title.partition(" `")[0] for proposal in fitting]


def test_a_true_claim_is_offered_the_proof_of_its_tests_first(agent):
    harmless_edits(agent).creates("test_more.py", suite("pass")).runs().says()

    assert titles(agent)[:2] == [PROVE_TITLE, "Revert the agent's source edits, keep its tests"]
    assert "Find the cause" not in titles(agent)
    assert titles(agent, "cart.py")[:2] == [PROVE_TITLE, "Revert cart.py and re-run"]
    assert titles(agent, stale=True)[0] == "Re-run"


def test_a_false_claim_is_offered_the_cause_first_and_nothing_about_tests_that_were_not_edited(agent):
    agent.edits("cart.py", GOOD, BAD).runs().says()

    assert titles(agent) == ["Find the cause", "Revert cart.py and re-run", "Revert all the agent's edits", "Re-run"]


def test_without_edits_only_a_rerun_is_offered(agent):
    assert titles(agent.runs().says()) == ["Re-run"]
