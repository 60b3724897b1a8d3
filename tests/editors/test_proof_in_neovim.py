"""A proof, from its lens to its signs, in real Neovim."""

from tests.editors.proof_shop import GAP, MISSING_TEST, agent_adds_shipping
from tests.editors.test_neovim import plugin, start_neovim  # noqa: F401
from tests.editors.waiting import eventually

SIGNS = """
local marks = vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace("fornax.proof"), 0, -1, { details = true })
return vim.tbl_map(function(it) return it[2] + 1 .. vim.trim(it[4].sign_text) end, marks)
"""


def test_neovim_shows_the_signs_and_copies_the_reply(start_neovim, shop):  # noqa: F811
    agent_adds_shipping(shop)
    nvim = start_neovim(shop, "cart.py")
    eventually(nvim.lenses, lambda titles: "Prove the changes" in titles)

    nvim.command(str(nvim.lua("return vim.lsp.codelens.get({ bufnr = 0 })[1].lens.range.start.line") + 1))
    nvim.command("Fornax actions")
    nvim.choose("Prove which changes")
    nvim.choose("Run once")

    eventually(lambda: nvim.lua(SIGNS), ["2✓", "6~", "9○", "10│", "11│", "12│"])
    eventually(nvim.lenses, lambda titles: "Proof: 1 tested" in titles)
    assert nvim.squiggles() == [("UNTESTED", "INFO", GAP)]
    nvim.go_to("return 25")
    nvim.command("Fornax reply")
    eventually(lambda: nvim.lua("return copied"), lambda lines: MISSING_TEST in lines)
