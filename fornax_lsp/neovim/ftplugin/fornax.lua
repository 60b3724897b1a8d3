local window = vim.wo[0][0]
window.wrap, window.linebreak, window.breakindent = true, true, true
window.number, window.relativenumber, window.spell = false, false, false

vim.treesitter.start(0, "markdown")

-- A page's links are long. A conversation has none, and hides nothing that was said.
if require("fornax.views").is_page(0) then
  window.conceallevel, window.concealcursor = 2, "nc"
  vim.keymap.set("n", "<CR>", require("fornax.views").follow_link, { buffer = true, desc = "Follow the link" })
else
  vim.keymap.set("n", "<CR>", "<Cmd>Fornax failure<CR>", { buffer = true, desc = "Go to the failing line" })
end
