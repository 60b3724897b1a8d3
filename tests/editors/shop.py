"""A small real project, and an agent that really edits it, really runs its tests, and writes down both."""

import subprocess

from tests.transcripts import Story, edit, run, say, user

CHECK = "python3 -m unittest"
FILES = {
    ".gitignore": "__pycache__/\n",
    "cart.py": """\
def total(prices):
    return max(prices)


def discounted(price, percent):
    return price - price * percent / 100
""",
    "test_cart.py": """\
import unittest

from cart import discounted, total


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1, 2]), 3)

    def test_discount(self):
        self.assertEqual(discounted(200, 10), 180)
""",
}
TRUE_CLAIM = "All 2 tests pass"
FALSE_CLAIM = "All tests passed"
# Before the false claim: its column differs in code points, UTF-16 and UTF-8.
WIDE_TEXT = "Done 🎉🎉 (完成了)."
GUILTY_LINE = "return price - percent"
FAILING_LINE = "self.assertEqual(discounted(200, 10), 180)"


class Shop:
    def __init__(self, root, agent="claude-code"):
        self.root = root
        root.mkdir(parents=True)
        for name, text in FILES.items():
            (root / name).write_text(text)
        for arguments in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-q", "-m", "Start"]):
            subprocess.run(
                ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com", *arguments], cwd=root, check=True
            )
        self.story = Story.for_project(root, agent, name=root.name)

    def agent_fixes_the_total(self):
        self.story.add(user("Fix the total"))
        self.agent_edits("cart.py", "return max(prices)", "return sum(prices)")
        self.agent_tests()
        self.story.add(say(f"The total was wrong. {TRUE_CLAIM}."))

    def agent_breaks_the_discount(self):
        self.story.add(user("Simplify the discount"))
        self.agent_edits("cart.py", "return price - price * percent / 100", GUILTY_LINE)
        self.agent_tests()
        self.story.add(say(f"{WIDE_TEXT} {FALSE_CLAIM}."))

    def agent_fixes_then_breaks(self):
        self.agent_fixes_the_total()
        self.agent_breaks_the_discount()

    def agent_breaks_the_discount_and_runs_nothing(self):
        self.story.add(user("Simplify the discount"))
        self.agent_edits("cart.py", "return price - price * percent / 100", GUILTY_LINE)
        self.story.add(say("There you go."))

    def agent_chats(self, turns):
        self.story.add(*(step for turn in range(turns) for step in (user(f"Question {turn}"), say("An answer."))))

    def agent_edits(self, name, old, new):
        path = self.root / name
        lines = path.read_text().splitlines()
        index = next(index for index, line in enumerate(lines) if old in line)
        before, lines[index] = lines[index], lines[index].replace(old, new)
        path.write_text("\n".join(lines) + "\n")
        self.story.add(edit(name, before, lines[index], line=index + 1))

    def agent_tests(self):
        # Without bytecode, which an edit of the same size within the same second would leave in use.
        done = subprocess.run(
            f"PYTHONDONTWRITEBYTECODE=1 {CHECK} 2>&1", shell=True, cwd=self.root, stdout=subprocess.PIPE, text=True
        )
        self.story.add(run(CHECK, done.stdout, exit=done.returncode))

    def make_the_tests_hang(self):
        (self.root / "test_slow.py").write_text("import time\n\ntime.sleep(600)\n")
