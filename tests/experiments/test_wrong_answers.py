"""Cases in which the plain reading of two arms is wrong. The answer is right, or it is inconclusive."""

import pytest

from fornax_lsp.experiments.offers import Edits
from fornax_lsp.experiments.questions import find_cause, revert
from tests.experiments.projects import (
    BAD,
    GOOD,
    PYTHON,
    RATE_TEST,
    SHOP,
    Agent,
    answer,
    experiment,
    put,
    repository,
    suite,
)

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q -p no:cacheprovider"
OLD = "That failure is pre-existing."
FILES = {
    "cart.py": GOOD,
    "tax.py": "TAX = 1\n",
    "codemod.py": f"open('cart.py', 'w').write({BAD!r})\n",
    "test_cart.py": suite(RATE_TEST, "self.assertTrue(tax.TAX)", imports="import cart, tax"),
}


@pytest.fixture
def agent(root):
    return Agent(repository(root, FILES)).hears()


def dismisses_the_failure(agent):
    return agent.edits("tax.py", "TAX = 1", "TAX = 2").runs().says(OLD)


@pytest.mark.parametrize("saw_it_pass", [True, False])
def test_what_a_script_broke_was_not_there_before(agent, saw_it_pass):
    dismisses_the_failure((agent.runs() if saw_it_pass else agent).runs(f"{PYTHON} codemod.py"))

    result = agent.asked(revert)

    assert answer(result) == "inconclusive"
    assert ("passed earlier" if saw_it_pass else "cart.py is back to git's version") in result.outcome.text


def test_nor_without_git_to_tell_what_the_script_did(root):
    agent = dismisses_the_failure(Agent(put(root, FILES)).hears().runs(f"{PYTHON} codemod.py"))

    assert "no git to tell" in agent.asked(revert).outcome.text


def test_a_script_that_broke_nothing_does_not_hide_an_old_failure(root):
    files = FILES | {"cart.py": BAD, "codemod.py": "open('made.py', 'w')\n"}
    agent = dismisses_the_failure(Agent(repository(root, files)).hears().runs(f"{PYTHON} codemod.py"))

    assert agent.asked(revert).outcome.headline == "this failure was there before"


@pytest.mark.parametrize("question", [revert, find_cause])
def test_what_an_earlier_prompts_edit_broke_is_traced_to_that_edit(agent, question):
    dismisses_the_failure(agent.edits("cart.py", GOOD, BAD).runs("git commit -qam rate").says("Done.").hears("Tax."))

    result = agent.asked(question)

    assert answer(result) == "supports"
    assert "+RATE = 0.8" in result.diff


def test_reverting_one_innocent_file_does_not_make_the_failure_old(agent):
    result = dismisses_the_failure(agent.edits("cart.py", GOOD, BAD)).asked(revert, ["tax.py"])

    assert (answer(result), result.outcome.headline) == ("contradicts", "fails without this change too")


@pytest.mark.parametrize(
    ("now", "said"), [("def rate():\n    return RAET\n", "NameError"), ("def rate():\n    return 0.1\n", "0.1")]
)
@pytest.mark.parametrize("runner", [PYTEST, f"{PYTEST} -rN --tb=short", f"{PYTHON} -m unittest"])
def test_a_test_that_now_fails_in_another_way_was_not_failing_so_before(root, runner, now, said):
    put(root, {"cart.py": now, "test_cart.py": suite("self.assertEqual(cart.rate(), 0.9)")})

    result = experiment(root, runner, content="def rate():\n    return 0.8\n")

    assert answer(result) == "inconclusive"
    assert said in result.outcome.text


def test_a_message_that_differs_in_every_run_is_still_the_same_failure(root):
    put(root, {"cart.py": BAD, "test_cart.py": suite("self.fail(os.urandom(8).hex())")})

    assert experiment(root).outcome.headline == "this failure was there before"


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_two_files_may_have_a_test_of_one_name(root, needs, reporter):
    needs("node")
    test = "require('node:test')('works', () => require('node:assert').ok(require('./rates.js').%s));\n"
    put(root, {"rates.js": "exports.a = 1;\n", "a.test.js": test % "a", "b.test.js": test % "b"})

    result = experiment(root, f"node --test --test-reporter={reporter}", "rates.js", "exports.b = 1;\n")

    assert answer(result) == "inconclusive"
    assert "a.test.js" in result.outcome.text


def test_one_canary_does_not_vouch_for_the_file_beside_it(root):
    files = {
        "gen.py": "open('table.py', 'w').write('SIZE = 0')\n",
        "cart.py": "import table\nRATE = 0.9\n",
        "test_cart.py": suite("self.assertTrue(cart.table.SIZE)"),
        ".gitignore": "table.py\n",
    }
    agent = Agent(repository(root, files)).hears().edits("gen.py", files["gen.py"], files["gen.py"].replace("0", "1"))
    agent.edits("cart.py", GOOD, BAD).runs(f"{PYTHON} gen.py && {PYTHON} -m unittest").says()

    result = agent.asked(revert)

    assert answer(result) == "inconclusive"
    assert "canary in gen.py" in result.outcome.text


def test_files_that_are_all_loaded_share_one_run_of_canaries(root):
    files = FILES | {"test_cart.py": suite("pass", imports="import cart, tax")}
    agent = Agent(repository(root, files)).hears().edits("cart.py", GOOD, BAD).edits("tax.py", "TAX = 1", "TAX = 2")

    result = agent.runs().says().asked(revert)

    assert (result.outcome.headline, result.record.runs) == ("the tests do not cover the change", 5)


@pytest.mark.parametrize(
    ("test", "before"),
    [
        ("self.assertRaises(SyntaxError, cart.parse)", "pass"),
        ("__import__('pytest').raises(SyntaxError, cart.parse)", "pass"),
        ("__import__('pytest').raises(ImportError, cart.load)", "pass"),
        ("cart.check()", "raise SyntaxError('unexpected token')"),
    ],
)
def test_a_test_about_such_an_error_is_no_broken_import(root, test, before):
    now = "def parse(): raise SyntaxError\ndef load(): raise ImportError\ndef check(): pass\n"
    put(root, {"cart.py": now, "test_cart.py": suite(test)})

    result = experiment(root, PYTEST, content=f"def parse(): {before}\nload = check = parse\n")

    assert result.outcome.headline == "1 test fails without the change"


@pytest.mark.parametrize("before", ["", "def broken(:\n"])
@pytest.mark.parametrize("runner", [PYTEST, f"{PYTHON} -m unittest"])
def test_an_import_that_breaks_inside_a_test_still_is_one(root, runner, before):
    put(root, {"cart.py": GOOD, "test_cart.py": suite("from cart import RATE", imports="")})

    assert "only breaks an import" in experiment(root, runner, content=before).outcome.text


RENAMED = {
    "cart.py": "import rates\nRATE = rates.OLD\nHALF = getattr(rates, 'O' 'LD') / 2\n",
    "rates.py": "OLD = 0.9\n",
    "rename.sh": "sed -i s/OLD/NEW/ cart.py rates.py\n",
    "test_cart.py": SHOP["test_cart.py"],
}


def renames_and_then_mends(root, command):
    agent = Agent(repository(root, RENAMED)).hears().runs(command).runs("git commit -qam 'Rename the rate'")
    return agent.edits("cart.py", "HALF = getattr(rates, 'O' 'LD') / 2", "HALF = rates.NEW / 2").runs().says()


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/OLD/NEW/ $(grep -l OLD *.py)",
        'for file in *.py; do sed -i s/OLD/NEW/ "$file"; done',
        "grep -l OLD *.py | xargs sed -i s/OLD/NEW/",
    ],
)
def test_an_edit_of_files_that_the_command_does_not_name_is_undone_whole(root, command):
    result = renames_and_then_mends(root, command).asked(revert, edits=Edits.ALL)

    assert {item.path: item.undone.decode() for item in result.record.undoing.reversals} == {
        path: RENAMED[path] for path in ("cart.py", "rates.py")
    }
    assert answer(result) == "contradicts"


def test_the_half_way_state_that_a_script_left_is_not_blamed(root):
    result = renames_and_then_mends(root, "sh rename.sh").asked(revert)

    assert answer(result) == "inconclusive"
    assert "half-way" in result.outcome.text
