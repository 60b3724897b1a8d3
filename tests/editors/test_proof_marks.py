"""A proof, from its lens to its marks, in both real editors."""

from playwright.sync_api import expect

from tests.editors.proof_shop import GAP, STATES, agent_adds_shipping, gutter, prove
from tests.editors.test_neovim import plugin, start_neovim  # noqa: F401
from tests.editors.test_vscode import installed, start_vscode  # noqa: F401
from tests.editors.vscode import insist
from tests.editors.waiting import eventually

SIGNS = """
local marks = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace("fornax.proof"), 0, -1, { details = true })
return vim.tbl_map(function(it) return it[2] + 1 .. vim.trim(it[4].sign_text) end, marks)
"""
MISSING_TEST = "- `cart.py:9-12`: the new function `shipping`"


def test_vscode_shows_the_marks_the_holding_tests_and_the_gap(start_vscode, shop):  # noqa: F811
    agent_adds_shipping(shop)
    code = start_vscode(shop.root)

    source = prove(code)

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


def test_neovim_shows_the_signs_and_copies_the_reply(start_neovim, shop):  # noqa: F811
    agent_adds_shipping(shop)
    nvim = start_neovim(shop, "cart.py")
    eventually(nvim.lenses, lambda titles: "Prove the changes" in titles)

    nvim.go_to("round")
    nvim.command("Fornax actions")
    nvim.choose("Prove which changes")
    nvim.choose("Run once")

    eventually(lambda: nvim.lua(SIGNS), ["2✓", "6~", "9○", "10│", "11│", "12│"])
    eventually(nvim.lenses, lambda titles: "Proof: 1 tested" in titles)
    assert nvim.squiggles() == [("UNTESTED", "INFO", GAP)]
    nvim.go_to("return 25")
    nvim.command("Fornax reply")
    eventually(lambda: nvim.lua("return copied"), lambda lines: MISSING_TEST in lines)
