"""An experiment gives its claim a verdict, which then shows everywhere."""

import json
from contextlib import closing

import pytest

from fornax_lsp.board.board import Board
from fornax_lsp.board.wording import reply
from fornax_lsp.cli.commands import run_command
from fornax_lsp.store import Store
from fornax_watchers.discovery import Found
from tests.experiments.projects import BAD, EVERYTHING, GOOD, PYTHON, RATE_TEST, Agent, grant, put, repository, suite

OLD = "That failure is pre-existing."
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q -p no:cacheprovider"
TESTS = suite(RATE_TEST, "self.assertTrue(tax.TAX)", imports="import cart, tax")


@pytest.fixture
def shop(root, monkeypatch):
    monkeypatch.chdir(root)
    grant(*EVERYTHING[:2])
    return lambda **files: Agent(
        repository(root, {"cart.py": GOOD, "tax.py": "TAX = 1\n", "test_cart.py": TESTS} | named(files))
    ).hears()


def named(files):
    return {name.replace("_dot_", "."): text for name, text in files.items()}


@pytest.fixture
def fornax(capsys, bubblewrap):
    def run(*words):
        run_command(list(words))
        return capsys.readouterr().out

    return run


@pytest.fixture
def verdict(fornax):
    """What the experiment makes of the agent's last claim. None if it leaves it as it was."""

    def run(agent, *words):
        finding = agent.subject().finding.id
        result = json.loads(fornax("experiment", "run", "--finding", finding, "--format", "json", *words))
        assert "completed" in result["outcome"], result["outcome"]
        assert result.get("basis") == ("reproduced" if "verdict" in result else None)
        return result.get("verdict")

    return run


def standing(agent):
    with closing(Store()) as store:
        board = Board(store)
        return board.standings(board.read(Found(str(agent.story.path), "", "", "", 0.0)))[-1]


def test_a_refuted_claim_shows_as_that_everywhere_and_a_rerun_does_not_undo_it(shop, fornax, verdict):
    agent = shop().edits("cart.py", GOOD, BAD).runs().says(OLD)
    assert "CONTRADICTED" not in fornax("status")

    report = fornax("experiment", "run", "--finding", agent.subject().finding.id)
    verdict(agent, "--rerun")

    assert report.startswith("1 test fails only with the change\n  ✕ CONTRADICTED (reproduced)")
    assert "CONTRADICTED" in fornax("status")
    assert "1 contradicted" in fornax("detail").partition("Receipt:")[2]
    assert "doubted_claim" in fornax("review", "--format", "json")
    for text in (fornax("detail", "--format", "markdown"), reply(standing(agent))):
        assert "and not without it" in text
        assert "revert" not in text


def test_an_old_failure_is_verified(shop, verdict):
    agent = shop(cart_dot_py=BAD).edits("tax.py", "TAX = 1", "TAX = 2").runs().says(OLD)

    assert verdict(agent) == "VERIFIED"
    assert not standing(agent).attention


def test_an_innocent_file_settles_nothing(shop, verdict):
    agent = shop().edits("cart.py", GOOD, BAD).edits("tax.py", "TAX = 1", "TAX = 2").runs().says(OLD)

    assert verdict(agent, "--revert", "tax.py") is None


@pytest.mark.parametrize(("test", "expected"), [("test_0", None), ("test_1", "CONTRADICTED")])
def test_a_claim_about_one_test_is_not_refuted_by_another(shop, verdict, test, expected):
    agent = shop(cart_dot_py=BAD).edits("tax.py", "TAX = 1", "TAX = 0").runs()

    assert verdict(agent.says(f"The failure of `{test}` is pre-existing.")) == expected


def test_a_new_test_that_shows_up_an_old_bug_refutes_nothing(shop, verdict):
    agent = shop(cart_dot_py=BAD, test_cart_dot_py=suite("pass")).creates("test_new.py", suite(RATE_TEST))

    assert verdict(agent.runs().says(OLD)) is None


@pytest.mark.parametrize(
    ("said", "reverted", "expected"),
    [("cart.py", "cart.py", "VERIFIED"), ("tax.py", "tax.py", "CONTRADICTED"), ("tax.py", "cart.py", None)],
)
def test_a_cure_is_settled_by_undoing_just_that(shop, verdict, said, reverted, expected):
    agent = shop(cart_dot_py=BAD).runs().edits("cart.py", BAD, GOOD).edits("tax.py", "TAX = 1", "TAX = 2").runs()

    assert verdict(agent.says(f"The change to `{said}` fixes `test_0`."), "--revert", reverted) == expected


def test_a_cure_of_an_earlier_prompt_is_not_refuted_by_undoing_a_later_edit(shop, verdict):
    agent = shop(cart_dot_py=f"A = 1\n{BAD}").runs().edits("cart.py", BAD, GOOD).says("Done.").hears("Tidy up.")
    agent.edits("cart.py", "A = 1", "A = 2").runs().says("The change to `cart.py` fixes `test_0`.")

    assert verdict(agent, "--revert", "cart.py") is None


@pytest.mark.parametrize(("test", "expected"), [(RATE_TEST, "VERIFIED"), ("pass", "CONTRADICTED")])
def test_the_new_test_fails_without_the_fix(shop, verdict, test, expected):
    agent = shop(cart_dot_py=BAD, test_cart_dot_py=suite("pass")).edits("cart.py", BAD, GOOD)

    agent.creates("test_new.py", suite(test)).runs().says("The new test fails without the fix.")

    assert verdict(agent) == expected


def test_an_old_test_that_needs_the_fix_does_not_vouch_for_the_new_one(shop, verdict):
    agent = shop(cart_dot_py=BAD).edits("cart.py", BAD, GOOD).creates("test_new.py", suite("pass"))

    assert verdict(agent.runs().says("The new test fails without the fix.")) is None


def test_a_rerun_keeps_the_commands_own_setup(root, shop, verdict):
    agent = shop(test_cart_dot_py=suite("self.assertNotIn('STRICT', os.environ)"), ci_dot_env="export STRICT=1\n")
    agent.runs(f"source ci.env && {PYTEST}").says()
    put(root, {"cart.py": BAD})

    assert verdict(agent, "--rerun") == "CONTRADICTED"


@pytest.mark.parametrize(("rate", "expected"), [(BAD, "CONTRADICTED"), (GOOD, "VERIFIED")])
def test_a_pass_with_a_skipped_test_is_settled_by_the_original_tests(shop, verdict, rate, expected):
    agent = shop(cart_dot_py="RATE = 0\n").runs().edits("cart.py", "RATE = 0\n", rate)
    agent.edits("test_cart.py", "    def test_0(self):", "    @unittest.skip('later')\n    def test_0(self):")
    agent.runs().says()
    assert agent.subject().finding.verdict == "REVIEW"

    assert verdict(agent, "--revert", "test_cart.py") == expected


def test_the_original_check_is_the_one_that_failed_even_if_the_turn_wrote_it(shop, verdict):
    agent = shop().edits("test_cart.py", "assertTrue(tax.TAX)", "assertEqual(tax.TAX, 19)").runs()
    agent.edits("test_cart.py", "tax.TAX, 19", "tax.TAX, 1").runs().says()

    assert verdict(agent, "--edits", "bends") == "CONTRADICTED"


def test_a_setting_that_left_the_failure_out_is_settled_by_the_original_one(shop, verdict):
    agent = shop(cart_dot_py=BAD, pytest_dot_ini="[pytest]\naddopts = -ra\n").runs(PYTEST)
    agent.edits("pytest.ini", "addopts = -ra", "addopts = -k 'not test_0'").runs(PYTEST).says()

    assert verdict(agent) == "CONTRADICTED"


def test_the_original_settings_run_on_the_new_code(shop, fornax):
    agent = shop(cart_dot_py=BAD, pytest_dot_ini="[pytest]\naddopts = -ra\n").runs(PYTEST)
    agent.edits("tax.py", "TAX = 1", "TAX = 2").edits("pytest.ini", "addopts = -ra", "addopts = -k test_1")
    finding = agent.runs(PYTEST).says().subject().finding.id

    report = fornax("experiment", "run", "--finding", finding, "--revert", "pytest.ini")

    assert report.startswith("The checks as they were set up do not pass")
    assert "tax.py" not in report


@pytest.mark.parametrize("mended", [False, True])
def test_a_rerun_that_differs_on_an_unchanged_tree_clears_nothing(root, shop, fornax, verdict, monkeypatch, mended):
    agent = shop(test_cart_dot_py=suite("self.assertNotIn('SHOP_STRICT', os.environ)"))
    monkeypatch.setenv("SHOP_STRICT", "1")
    agent.edits("cart.py", GOOD, BAD).runs().says()
    monkeypatch.delenv("SHOP_STRICT")
    put(root, {"cart.py": GOOD} if mended else {"NOTES.md": "", "__pycache__/cart.pyc": ""})

    assert (verdict(agent, "--rerun") == "VERIFIED") == mended
    assert ("failing_check" not in fornax("review", "--format", "json")) == mended
