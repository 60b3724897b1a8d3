-- Neovim ignores `workspace/codeLens/refresh` after a buffer's first edit or reload, so lenses are switched off and on.
-- That flickers, and shows other servers' lenses too. So it is done only where ours have changed.

local server = require("fornax.server")

local M = {}

local function redraw(buffer, any)
  local codelens, scope = vim.lsp.codelens, { bufnr = buffer }
  if not codelens.enable then
    return codelens.refresh(scope) -- Neovim 0.11
  end
  local users_choice = codelens.is_enabled(scope) and not vim.b[buffer].fornax_enabled_lenses
  vim.b[buffer].fornax_enabled_lenses = any and not users_choice
  codelens.enable(false, scope)
  codelens.enable(any or users_choice, scope)
end

function M.refresh(buffer)
  local client = server.client()
  if not client or not client.attached_buffers[buffer] then
    return
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(buffer) } }
  client:request("textDocument/codeLens", params, function(failure, lenses)
    if failure or not vim.api.nvim_buf_is_loaded(buffer) then
      return
    end
    lenses = lenses or {}
    local signature = #lenses > 0 and vim.inspect({ client.id, lenses }) or nil
    if signature ~= vim.b[buffer].fornax_lenses then
      vim.b[buffer].fornax_lenses = signature
      redraw(buffer, #lenses > 0)
    end
  end, buffer)
end

--- A hidden buffer gets its turn when it is next shown.
function M.refresh_all()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    M.refresh(vim.api.nvim_win_get_buf(window))
  end
end

return M
