local window = vim.wo[0][0]
window.wrap, window.linebreak, window.breakindent = true, true, true
window.number, window.relativenumber, window.spell = false, false, false

vim.treesitter.start(0, "markdown")
