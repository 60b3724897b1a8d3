if vim.g.loaded_fornax then
  return
end
vim.g.loaded_fornax = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("Fornax needs Neovim 0.11 or later.", vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command("Fornax", function(call)
  require("fornax.commands").run(call.args)
end, {
  nargs = "?",
  desc = "What the agents claim, and what the evidence says",
  complete = function(typed)
    return require("fornax.commands").complete(typed)
  end,
})

-- Deferred, so that it costs the first screen nothing, and a plugin manager's call of setup() comes first.
vim.schedule(function()
  require("fornax").start()
end)
