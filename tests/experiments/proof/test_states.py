"""The states that a proof gives, and the guards that keep it from giving one that it has not earned."""

import json

import pytest

from fornax_lsp.config import SideEffect
from fornax_lsp.experiments.control import Control
from fornax_lsp.experiments.engine import conduct
from fornax_lsp.experiments.grants import Grants
from fornax_lsp.experiments.proof import trials
from fornax_lsp.experiments.proof.question import of_finding
from fornax_lsp.experiments.questions import Since
from tests.experiments.projects import EVERYTHING, FORNAX, PYTHON, UNITTEST, answer, grant, put, shell, suite
from tests.experiments.proof import shops
from tests.experiments.proof.proving import change, expected, proof, rewrites, states, worked_on

PYTEST = f"{PYTHON} -m pytest -q"
OLD, NEW = "def rate():\n    return 8\n", "def rate():\n    return 9\n"
HOLDS = "self.assertEqual(cart.rate(), 9)"


def of_cart(root, old, new, *tests, command=UNITTEST, more=None):
    return proof(root, {"cart.py": old} | (more or {}), {"cart.py": new, "test_cart.py": suite(*tests)}, command)


def only(result):
    (found,) = result.record.changes
    return found


def watched(agent, control):
    return conduct(of_finding(agent.subject()), Grants(frozenset(SideEffect)), control)


def test_each_change_of_a_python_project_gets_its_state(root, isolation):
    result = proof(root, *shops.PYTHON, UNITTEST)

    assert states(result) == expected(shops.PYTHON.after)
    assert change(result, "total").tests == ("test_cart.T.test_total",)
    assert result.outcome.headline == "2 tested, 3 exercised, 2 untested, 1 unknown"


@pytest.mark.parametrize("command", [UNITTEST, PYTEST])
def test_a_change_is_tried_on_the_tests_that_reach_it_and_no_further_than_a_failure(
    root, no_sandbox, tmp_path, command
):
    log = tmp_path / "ran"
    tests = [
        f"open({str(log)!r}, 'a').write('{name}'); {body}"
        for name, body in zip("abc", ["pass", HOLDS, HOLDS], strict=True)
    ]
    other = {"test_other.py": suite("pass", imports=f"open({str(log)!r}, 'a').write('-')")}
    agent = worked_on(root, {"cart.py": OLD} | other, {"cart.py": NEW, "test_cart.py": suite(*tests)}, command)
    log.write_text("")

    assert only(agent.asked(of_finding)).state == "tested"
    assert log.read_text() == "-abc" + "b" + "b" + "b"  # With probes, without the change twice, and with it.


def test_a_rename_is_a_refactoring(root):
    old = "class Cart:\n    def __init__(self):\n        self.n = 9\n    def rate(self):\n        return self.n\n"

    result = of_cart(root, old, old.replace("self.n", "self.tenths"), "self.assertEqual(cart.Cart().rate(), 9)")

    assert list(states(result).values()) == ["exercised", "exercised"]


def test_a_branch_that_is_never_taken_is_untested(root):
    old = "def rate(n):\n    if n < 5:\n        return 9\n    return 7\n"
    new = old.replace("    return 7", "    elif n < 9:\n        return 8\n    return 7")

    assert only(of_cart(root, old, new, "self.assertEqual(cart.rate(10), 7)")).state == "untested"


def test_a_test_can_hold_a_change_through_what_another_left_behind(root):
    cached = "import functools\n@functools.cache\n"

    result = of_cart(root, cached + OLD, cached + NEW, "cart.rate()", HOLDS)

    assert only(result).tests == ("test_cart.T.test_1",)


def test_a_test_that_only_passes_after_another_holds_nothing(root):
    result = of_cart(root, OLD, NEW, "T.ready = True", "cart.rate(); self.assertTrue(hasattr(T, 'ready'))")

    assert only(result).state == "exercised"


def test_a_change_that_a_child_process_executes_is_reached(root):
    child = "self.assertEqual(os.system(f'{sys.executable} -c \"import cart; assert cart.rate() == 9\"'), 0)"
    after = {"cart.py": NEW, "test_cart.py": suite(child, imports="import sys")}

    assert only(proof(root, {"cart.py": OLD}, after, UNITTEST)).state == "tested"


@pytest.mark.parametrize("failing", ["n == 2", "n >= 2", "n % 2 == 0", "n in (2, 3) or n == 4"])
def test_a_flaky_test_holds_nothing(root, no_sandbox, tmp_path, failing):
    """It counts its runs outside the copy, from the proof's first."""
    count = put(tmp_path, {"count": ""}) / "count"
    test = f"f = open({str(count)!r}, 'a'); n = f.tell(); f.write('x'); f.close(); cart.rate()"
    test += f"; assert not (n and ({failing}))"

    result = of_cart(root, OLD, NEW, test)

    assert only(result).state in ("unknown", "exercised")


@pytest.mark.parametrize("folder", ["build", "vendor/copy"])
def test_a_stale_copy_settles_nothing(root, folder):
    after = {
        "src/cart.py": NEW,
        "test_cart.py": suite("cart.rate()", imports=f"import sys; sys.path[:0] = ['{folder}']; import cart"),
    }

    result = proof(root, {"src/cart.py": OLD, f"{folder}/cart.py": OLD}, after, UNITTEST)

    assert (answer(result), only(result).state) == ("inconclusive", "unknown")
    assert "No test loaded src/cart.py" in only(result).reason


def test_a_loaded_neighbour_does_not_vouch_for_a_file_that_has_a_built_copy(root):
    tests = suite("cart.rate()", imports="import sys, tax; sys.path[:0] = ['build']; import cart")

    result = proof(
        root, {"cart.py": OLD, "tax.py": "", "build/cart.py": OLD}, {"cart.py": NEW, "test_cart.py": tests}, UNITTEST
    )

    assert "build/cart.py" in only(result).reason


def test_a_test_that_fails_already_holds_nothing(root):
    tax = "def tax():\n    return 1\n"
    after = {"cart.py": NEW + tax, "test_cart.py": suite(HOLDS, "self.assertEqual(cart.tax(), 2)")}

    result = proof(root, {"cart.py": OLD}, after, UNITTEST)

    assert states(result) == {"cart.py:2": "tested", "cart.py:3": "unknown"}


def test_a_test_that_the_copy_skips_may_be_the_one_that_reaches_a_change(root, monkeypatch):
    tests = suite("os.environ.get('DATABASE') or self.skipTest('no database'); cart.rate()", "pass")
    monkeypatch.setenv("DATABASE", "up")
    agent = worked_on(root, {"cart.py": OLD}, {"cart.py": NEW, "test_cart.py": tests}, UNITTEST)
    monkeypatch.delenv("DATABASE")
    put(root, {"other.py": ""})  # On an unchanged tree, the baseline's own guard would see it.

    assert "skipped" in only(agent.asked(of_finding)).reason


def test_a_loop_that_never_ends_costs_one_change(root, monkeypatch):
    monkeypatch.setattr(trials, "PATIENCE_SECONDS", 3)
    old = "def drain(n):\n    while n:\n        n -= 2\n"

    result = of_cart(root, old + OLD, old.replace("2", "1") + NEW, "cart.drain(1)", HOLDS)

    assert change(result, "rate").state == "tested"
    assert "did not end" in change(result, "drain").reason


def test_a_check_that_the_probes_disturb_can_still_show_what_is_tested(root):
    tests = HOLDS, "self.assertLess(os.path.getsize('cart.py'), 99)"

    result = of_cart(root, OLD, NEW + "def tax():\n    return 1\n", *tests)

    assert states(result) == {"cart.py:2": "tested", "cart.py:3": "unknown"}


def test_another_language_gets_its_hunks(root):
    old = "echo 8\n\n\nunused() { echo 1; }\n"
    after = {"rate.sh": "# Why.\n" + old.replace("8", "9").replace("1", "2")}
    after["test_cart.py"] = suite("self.assertEqual(os.popen('sh rate.sh').read(), '9\\n')", imports="")

    assert states(proof(root, {"rate.sh": old}, after, UNITTEST)) == {"rate.sh:1": "tested", "rate.sh:5": "unknown"}


def test_nothing_runs_if_no_code_has_changed(root):
    result = of_cart(root, NEW, "# Why.\n" + NEW, HOLDS)

    assert (answer(result), result.record.runs) == ("inconclusive", 0)


def test_a_file_that_the_user_has_edited_since_is_proven_against_git(root):
    agent = worked_on(root, {"cart.py": OLD}, {"cart.py": NEW, "test_cart.py": suite(HOLDS)}, UNITTEST)
    put(root, {"cart.py": NEW.replace("9", "4 + 5")})

    result = agent.asked(of_finding)

    assert only(result).state == "tested"
    assert "cart.py changed after" in result.notes[0]


def test_a_later_proof_repeats_only_what_was_touched(root):
    agent = worked_on(root, *shops.PYTHON, UNITTEST)
    agent.asked(of_finding)
    tests = suite("self.assertEqual(cart.shipping(31), 25)")
    rewrites(agent.hears("Add a test."), {"test_freight.py": tests}).edits("cart.py", "price * 0.9", "price * 9 / 10")
    steps = []

    result = watched(agent.runs().says(), Control(steps.append))

    assert states(result) == expected(shops.PYTHON.after) | {"cart.py:20": "tested"}
    tried = " ".join(steps)
    assert "cart.py:20" in tried
    assert "cart.py:24" in tried  # The discount.
    assert "cart.py:14" not in tried
    assert len(agent.asked(of_finding, Since.PROMPT).record.changes) == 1


@pytest.mark.parametrize(
    "files",
    [
        {"test_cart.py": suite("cart.rate()", imports="import cart, base")},
        {"base.py": "def check(rate):\n    return True\n"},
    ],
)
def test_an_answer_is_not_recalled_once_its_test_or_the_code_around_it_has_changed(root, files):
    tests = suite("self.assertTrue(base.check(cart.rate()))", imports="import cart, base")
    before = {"cart.py": OLD, "base.py": "def check(rate):\n    return rate == 9\n"}
    agent = worked_on(root, before, {"cart.py": NEW, "test_cart.py": tests}, UNITTEST)
    assert only(agent.asked(of_finding)).state == "tested"
    assert agent.asked(of_finding).record.runs == 1

    put(root, files)

    assert only(agent.asked(of_finding)).state == "exercised"


def test_answers_arrive_one_by_one_and_a_cancel_keeps_them(root):
    control, seen = Control(), []

    def note(changes):
        seen.append(sum(each.state != "unknown" for each in changes))
        if seen[-1] == 2:
            control.cancelled.set()

    control.on_changes = note

    result = watched(worked_on(root, *shops.PYTHON, UNITTEST), control)

    assert (answer(result), seen) == ("inconclusive", [0, 1, 2])
    assert {each.reason for each in result.record.changes} == {"", "The experiment was cancelled."}


def test_the_command_prints_a_table_or_json_and_needs_a_grant(root):
    agent = worked_on(
        root, {"cart.py": OLD}, {"cart.py": NEW + "def tax():\n    return 1\n", "test_cart.py": suite(HOLDS)}, UNITTEST
    )
    command = f"{FORNAX} experiment run --finding {agent.subject().finding.id} --prove"

    assert "BLOCKED" in shell(root, command, check=False).stdout
    grant(*EVERYTHING)
    printed, result = shell(root, command).stdout, json.loads(shell(root, f"{command} --format json").stdout)

    assert (
        "  ○ untested   cart.py:3-4 tax  no test executes it\n  ✓ tested     cart.py:2 rate   test_cart.T.test_0"
        in printed
    )
    assert [[row[key] for key in ("path", "line", "end_line", "state", "tests")] for row in result["changes"]] == [
        ["cart.py", 2, 2, "tested", ["test_cart.T.test_0"]],
        ["cart.py", 3, 4, "untested", []],
    ]
