"""A proof, from its lens to its marks, in real VS Code."""

from playwright.sync_api import expect

from tests.editors.proof_shop import GAP, MISSING_TEST, STATES, agent_adds_shipping, gutter, prove
from tests.editors.test_vscode import installed, start_vscode  # noqa: F401
from tests.editors.vscode import insist
from tests.editors.waiting import eventually


def test_vscode_shows_the_marks_the_holding_tests_and_the_gap(start_vscode, shop):  # noqa: F811
    agent_adds_shipping(shop)
    code = start_vscode(shop.root)

    source = prove(code)

    assert gutter(source) == STATES
    eventually(lambda: code.underlined(source, "info"), GAP)
    hover = source.locator(".monaco-hover:visible")
    insist(lambda: source.get_by_text("round", exact=True).hover(), hover)
    expect(hover).to_contain_text("test_cart.CartTest.test_total")
    source.get_by_text("shipping", exact=True).click()
    reply = code.page.locator(".action-widget").get_by_text("Copy as a reply")
    insist(lambda: code.page.keyboard.press("Control+."), reply)
    reply.click(force=True)
    eventually(code.clipboard, lambda text: MISSING_TEST in text)
    code.type_in(source, "# mine\n")
    eventually(lambda: gutter(source), ["stale tested", *STATES[1:]])
