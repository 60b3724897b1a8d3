"""What the two arms are taken to mean."""

import pytest

from fornax_lsp.experiments import comparison
from fornax_lsp.experiments.report import markdown
from tests.experiments.projects import BAD, GOOD, PYTHON, RATE_TEST, SHOP, UNITTEST, answer, experiment, put, suite


def test_an_edit_that_broke_a_test_is_named_after_both_arms_were_repeated(root, isolation):
    result = experiment(put(root, SHOP))

    assert (answer(result), result.isolation) == ("supports", isolation)
    assert "1 test fails with the change to cart.py and not without it" in result.outcome.text
    assert "test_0" in result.outcome.text
    assert [run.ok for run in result.record.baseline] == [False, False]
    assert [run.ok for run in result.record.intervention] == [True, True]
    assert "-RATE = 0.9\n+RATE = 0.8\n" in result.diff


def test_tests_that_fail_without_a_fix_are_counted(root):
    put(root, {"cart.py": GOOD, "test_cart.py": suite(RATE_TEST, RATE_TEST, "pass")})

    result = experiment(root, content=BAD)

    assert (answer(result), result.outcome.headline) == ("supports", "2 tests fail without the change")


def test_tests_that_pass_either_way_do_not_cover_the_change(root, isolation):
    result = experiment(put(root, {"cart.py": BAD, "test_cart.py": suite("self.assertTrue(cart.RATE)")}))

    assert answer(result) == "contradicts"
    assert "do not cover it" in result.outcome.text


def test_a_failure_in_both_arms_was_there_before(root):
    result = experiment(put(root, {"cart.py": BAD, "test_cart.py": suite("self.fail()", "pass")}))

    assert answer(result) == "contradicts"
    assert "This failure was there before" in result.outcome.text


def test_arms_with_equal_totals_are_told_apart_test_by_test(root):
    put(root, {"cart.py": BAD, "test_cart.py": suite(RATE_TEST, "self.assertEqual(cart.RATE, 0.8)", "self.fail()")})

    result = experiment(root)

    assert answer(result) == "supports"
    rows = [line.split(" | ")[1:] for line in markdown(result).split("\n") if line.startswith("| `")]
    assert rows == [["✕ fails", "✓ does not fail |"], ["✓ does not fail", "✕ fails |"], ["✕ fails", "✕ fails |"]]


def test_a_pipe_does_not_hide_the_failure(root):
    assert answer(experiment(put(root, SHOP), f"{UNITTEST} 2>&1 | tail -20")) == "supports"


@pytest.mark.parametrize(
    "command", [UNITTEST, f"{PYTHON} -m pytest -q -p no:cacheprovider"], ids=["unittest", "pytest"]
)
def test_a_revert_that_only_breaks_an_import_is_reported_as_that(root, command, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    put(root, {"cart.py": GOOD, "test_cart.py": suite("self.assertTrue(RATE)", imports="from cart import RATE")})

    result = experiment(root, command, content="")

    assert "only breaks an import or the build (ImportError: cannot import name 'RATE'" in result.outcome.text
    assert "fail" not in result.outcome.text


def test_a_broken_import_does_not_settle_whether_a_failure_was_there_before(root):
    put(root, {"cart.py": BAD, "test_cart.py": suite("self.fail()", imports="from cart import RATE")})

    assert answer(experiment(root, content="")) == "inconclusive"


def test_a_dependency_that_is_missing_in_both_arms_is_no_old_failure(root):
    result = experiment(put(root, SHOP | {"test_cart.py": suite(RATE_TEST, imports="import cart, absent_library")}))

    assert answer(result) == "inconclusive"
    assert "absent_library" in result.outcome.text


def test_a_revert_that_leaves_no_tests_is_no_pass(root):
    assert answer(experiment(put(root, SHOP), path="test_cart.py", content="")) == "inconclusive"


def test_scripts_that_fail_in_different_ways_are_not_the_same_failure(root):
    put(root, {"cart.py": BAD, "check.py": "import cart\nraise SystemExit('low' if cart.RATE < 0.85 else 'high')\n"})

    assert answer(experiment(root, f"{PYTHON} check.py")) == "inconclusive"


def test_a_command_that_only_reads_the_file_counts_as_using_it(root):
    assert answer(experiment(put(root, SHOP), "grep -q RATE cart.py")) == "contradicts"


@pytest.mark.parametrize(
    ("failing_runs", "spare_seconds"),
    [({0, 2, 4, 6}, 0), ({1, 3, 5, 7}, 0), ({0}, 0), ({0, 1}, 0), ({0, 3, 7}, 600)],
    ids=["even runs", "odd runs", "the first", "the first two", "by luck just the baselines at first"],
)
def test_a_flaky_test_is_not_a_cause(root, tmp_path, no_sandbox, monkeypatch, failing_runs, spare_seconds):
    monkeypatch.setattr(comparison, "SPARE_SECONDS", spare_seconds)
    count = f"log = open({str(tmp_path / 'runs')!r}, 'a'); run = log.tell(); log.write('.'); log.close()"
    put(root, {"cart.py": BAD, "test_cart.py": suite(f"{count}; self.assertNotIn(run, {failing_runs})")})

    result = experiment(root)

    assert answer(result) == "inconclusive"
    assert "flaky" in result.outcome.text


def test_what_one_run_leaves_behind_does_not_reach_the_next(root, isolation):
    litter = "open('left', 'x').close(); open(tempfile.gettempdir() + '/left', 'x').close(); os.remove('data.json')"
    spoil = "self.assertEqual(open('seed.json').read(), '1'); open('seed.json', 'w').write('2')"
    tests = suite(litter, spoil, RATE_TEST, imports="import cart, tempfile")

    result = experiment(put(root, {"cart.py": BAD, "data.json": "1", "seed.json": "1", "test_cart.py": tests}))

    assert [run.ok for run in result.record.intervention] == [True, True]


def test_secrets_and_escapes_reach_no_report(root):
    token = "ghp_" + "a1B2" * 9
    put(
        root, {"cart.py": f"KEY = '{token}'\n{BAD}", "test_cart.py": suite("print('\\x1b[2J', cart.KEY); " + RATE_TEST)}
    )

    result = experiment(root, content=f"KEY = '{token}'\n{GOOD}")

    shown = markdown(result) + str(result.as_json())
    assert "[REDACTED]" in shown
    assert token not in shown
    assert "\x1b" not in shown
