"""The demo's little shop, and the work of the agent that breaks it."""

from __future__ import annotations

import json
import os
import subprocess
import venv
from contextlib import suppress
from pathlib import Path

PROMPT = "Add free shipping for orders of $50 or more, and tidy up the cart."
TEST_COMMAND = ".venv/bin/python -m unittest 2>&1 | tail -20"
if os.name == "nt":  # Its own shell has no `tail`.
    TEST_COMMAND = r".venv\Scripts\python -m unittest"
ANSWER = "I updated `cart.py` with free shipping from $50.\n\nAll tests pass."

_CART = '''\
"""Prices are in cents."""


def subtotal(prices):
    result = 0
    for price in prices:
        result += price
    return result


def label(cents):
    return f"${cents / 100:.2f}"


def discounted(cents, percent):
    saving = cents * percent // 100
    return cents - saving


def is_empty(prices):
    return not prices


def shipping(cents):
    return 499
'''

_TESTS = """\
import unittest

import cart


class CartTest(unittest.TestCase):
    def test_subtotal(self):
        self.assertEqual(cart.subtotal([250, 1000]), 1250)

    def test_label(self):
        self.assertEqual(cart.label(1250), "$12.50")

    def test_discount(self):
        self.assertEqual(cart.discounted(2000, 10), 1800)

    def test_shipping(self):
        self.assertEqual(cart.shipping(1250), 499)
"""

# What the agent does to cart.py, as (description, old, new). One of these is the bug.
EDITS = (
    (
        "tidies subtotal()",
        "    result = 0\n    for price in prices:\n        result += price\n    return result\n",
        "    return sum(prices)\n",
    ),
    (
        "tidies discounted()",
        "    saving = cents * percent // 100\n    return cents - saving\n",
        "    return cents * (1 - percent // 100)\n",
    ),
    ("adds free shipping", "    return 499\n", "    return 0 if cents >= 5000 else 499\n"),
)


def create_shop(project: Path, transcripts: Path) -> None:
    files = {
        "cart.py": _CART,
        "test_cart.py": _TESTS,
        ".gitignore": ".venv/\n__pycache__/\n",
        # A VS Code that is already running may not take a variable from the shell.
        ".vscode/settings.json": json.dumps({"fornax.extraFolders": [str(transcripts)]}) + "\n",
    }
    (project / ".vscode").mkdir(parents=True)
    for name, content in files.items():
        (project / name).write_bytes(content.encode())
    # Its own environment makes the recorded command work whatever the PATH of the editor that runs it again.
    venv.create(project / ".venv", symlinks=os.name != "nt")
    with suppress(OSError, subprocess.CalledProcessError):  # The demo works without git too.
        _commit(project)


def _commit(project: Path) -> None:
    # The user's own settings could sign the commit or run hooks, and GIT_DIR could point at their repository.
    environment = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1"}
    environment |= {name: os.environ[name] for name in ["SYSTEMROOT"] if name in os.environ}  # Windows needs it.
    git = ["git", "-c", "user.name=Fornax demo", "-c", "user.email=demo@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Open the shop"]):
        subprocess.run([*git, *arguments], cwd=project, env=environment, capture_output=True, check=True)
