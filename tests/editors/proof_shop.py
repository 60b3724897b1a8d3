"""An agent's turn whose changes a proof finds in three states, and the way to that proof in VS Code."""

import base64
import re

from playwright.sync_api import expect

from tests.editors.vscode import insist
from tests.editors.waiting import eventually
from tests.transcripts import edit, say, user

CART = """\
def total(prices):
    return round(sum(prices), 2)


def discounted(price, percent):
    return price * (100 - percent) / 100


def shipping(weight):
    if weight > 30:
        return 25
    return 5
"""
STATES = ["tested", "exercised", "untested"]
GAP = "def shipping(weight):"
MISSING_TEST = "- `cart.py:9-12`: the new function `shipping`"


def agent_adds_shipping(shop, text=CART):
    cart = shop.root / "cart.py"
    before = cart.read_text()
    cart.write_text(text)
    shop.story.add(user("Fix the total, and add shipping"), edit("cart.py", before, text, line=1))
    shop.agent_tests()
    shop.story.add(say("The total is fixed, and shipping is in. All 2 tests pass."))


def prove(code):
    """Gives the editor of the source file, once it shows the proof."""
    source = code.open_file("cart.py")
    insist(code.lens(source, "Prove the changes").click, code.dialog)
    code.answer("Run once")
    expect(code.lens(source, "Proof: 1 tested")).to_be_visible()
    eventually(lambda: sorted(gutter(source)), sorted(STATES))
    return source


def gutter(editor):
    """The titles of the images in its gutter, from the top."""
    marks = editor.locator(".glyph-margin-widgets [class*=TextEditorDecorationType]")
    styles = marks.evaluate_all(
        "(marks) => marks.sort((a, b) => a.offsetTop - b.offsetTop).map((it) => getComputedStyle(it).background)"
    )
    images = (base64.b64decode(data).decode() for data in re.findall(r"base64,([\w+/=]+)", " ".join(styles)))
    return re.findall("<title>(.*?)</title>", " ".join(images))
