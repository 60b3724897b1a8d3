"""`fornax review --prove`, and what the review makes of a proof afterwards."""

import json

import pytest

from tests.experiments.projects import EVERYTHING, FORNAX, UNITTEST, Agent, grant, put, repository, shell, suite
from tests.experiments.proof.proving import rewrites

CART = "def rate():\n    return 9\n\n\ndef tax():\n    return 1\n"


@pytest.fixture
def agent(root):
    """It makes no claim."""
    agent = Agent(repository(root, {"cart.py": "def rate():\n    return 8\n"})).hears()
    after = {"cart.py": CART, "test_cart.py": suite("self.assertEqual(cart.rate(), 9)")}
    return rewrites(agent, after).runs(UNITTEST).says("Over to you.")


def review(root, options="--format json"):
    return shell(root, f"{FORNAX} review {options}", check=False)


def gaps(root, options=""):
    report = json.loads(review(root, f"--format json {options}").stdout)
    return [(item["path"], item["line"]) for item in report["open"] if item["reason"] == "untested_change"]


def test_an_untested_change_is_open_until_it_is_dismissed_edited_or_a_test_changes(root, agent):
    grant(*EVERYTHING)
    assert review(root).returncode == 0

    printed = review(root, "--prove")

    assert printed.returncode == 1
    assert "Not ready: 1 untested change" in printed.stdout
    assert "Proof: 1 tested, 1 untested\n  ○ untested   cart.py:5-6 tax" in printed.stdout
    assert "| ✓ tested | `cart.py:2` `rate` | `test_cart.T.test_0` |" in review(root, "--format markdown").stdout
    assert gaps(root, "--dismiss untested_change") == []
    put(root, {"cart.py": "# Mine.\n" + CART})
    assert gaps(root, "--restore untested_change") == [("cart.py", 6)]
    put(root, {"cart.py": CART.replace("1", "2")})
    assert gaps(root) == []
    put(root, {"cart.py": CART, "test_tax.py": suite("cart.tax()")})
    assert gaps(root) == []


def test_nothing_is_proven_without_a_grant(root, agent):
    printed = review(root, "--prove").stdout

    assert "the proof gave no result (blocked)" in printed
    assert "Proof:" not in printed
