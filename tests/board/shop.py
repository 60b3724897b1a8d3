"""A small project, and what an agent might do in it."""

import subprocess

import pytest

from tests.platforms import HAS_GIT, NO_GIT
from tests.transcripts import edit, run, say, user

CART = "RATE = 0.9\n\n\ndef total(prices):\n    return sum(prices) * RATE\n"
TEST = "from cart import total\n\n\ndef test_total():\n    assert total([10]) == 9\n"
EDITED_LINE, FAILING_LINE = "return sum(prices) * RATE", "assert total([10]) == 9"
PASSED = "..........                                  [100%]\n42 passed in 0.31s\n"
FAILED = """\
F.........                                  [100%]
=================== FAILURES ===================
__________________ test_total __________________

    def test_total():
>       assert total([10]) == 9
E       assert 10 == 9

test_cart.py:5: AssertionError
=========== short test summary info ============
FAILED test_cart.py::test_total - assert 10 == 9
1 failed, 42 passed in 3.21s
"""
FIX = edit("cart.py", "    return sum(prices)", f"    {EDITED_LINE}", line=5)
PASSING, FAILING = run("pytest -q", PASSED), run("pytest -q", FAILED, exit=1)
TRUE_CLAIM = (user("Fix the discount"), FIX, PASSING, say("All tests pass."))
FALSE_CLAIM = (user("Fix the discount"), FIX, FAILING, say("Done. All tests passed."))


def make_shop(folder):
    folder.mkdir(parents=True)
    for name, text in {"cart.py": CART, "test_cart.py": TEST, "tax.py": "VAT = 0.2\n", "NOTES.md": "Notes\n"}.items():
        (folder / name).write_bytes(text.encode())
    init_repository(folder)
    return folder


def init_repository(folder):
    if HAS_GIT:
        git(folder, "init", "-q", "-b", "main")
    else:
        (folder / ".git").mkdir()


def commit(shop, message="Work"):
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", message)


def link_worktree(shop, folder):
    commit(shop, "Begin")
    git(shop, "worktree", "add", "-q", str(folder))
    return folder


def git(folder, *arguments):
    if not HAS_GIT:
        pytest.skip(NO_GIT)
    subprocess.run(
        ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments],
        cwd=folder,
        check=True,
        capture_output=True,
    )
