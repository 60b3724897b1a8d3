-- The server's own files, conversation views and pages: read-only, reloaded, and shown beside the user's work.

local server = require("fornax.server")

local M = {}

local folders = {} -- Views first, then pages.

--- 1 for a conversation view, 2 for a page, nil for any other file.
local function kind_of(path)
  for kind, folder in ipairs(folders) do
    if vim.fs.relpath(folder, path) then
      return kind
    end
  end
end

function M.is_served(buffer)
  return kind_of(vim.api.nvim_buf_get_name(buffer)) ~= nil
end

-- As Markdown proper, an agent's words would go to linters, and to plugins that fetch and draw images.
vim.filetype.add({
  pattern = {
    [".*/lsp/.*%.md"] = function(path)
      return kind_of(path) and "fornax" or nil
    end,
  },
})

--- Each server has folders of its own. After a restart, an open view or page gives way to the new server's.
local function replace_orphan(buffer, key)
  server.request("fornax/page", { key = key }, function(page)
    if page and vim.api.nvim_buf_is_loaded(buffer) then
      for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
        local cursor = vim.api.nvim_win_get_cursor(window)
        vim.api.nvim_win_set_buf(window, vim.uri_to_bufnr(page.uri))
        pcall(vim.api.nvim_win_set_cursor, window, cursor) -- The new text may be shorter.
      end
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end)
end

--- Takes the folders that the server reports.
function M.follow(reported)
  folders = reported
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local key = vim.api.nvim_buf_is_loaded(buffer) and vim.b[buffer].fornax_key
    if key and not M.is_served(buffer) then
      vim.bo[buffer].buftype = "nowrite" -- Or Neovim would complain that its file is gone.
      vim.b[buffer].fornax_key = nil
      replace_orphan(buffer, key)
    end
  end
end

function M.protect(buffer)
  if not M.is_served(buffer) then
    return
  end
  local options = vim.bo[buffer]
  options.modeline = false -- Or a line of the transcript could set options.
  options.modifiable, options.swapfile, options.undofile, options.autoread = false, false, false, true
  if server.client() and not vim.b[buffer].fornax_key then
    server.request("fornax/page", { uri = vim.uri_from_bufnr(buffer) }, function(page)
      if page and vim.api.nvim_buf_is_loaded(buffer) then
        vim.b[buffer].fornax_key = page.key
      end
    end)
  end
end

--- An idle Neovim never looks at the disk by itself.
function M.reload()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and M.is_served(buffer) then
      vim.cmd("silent! checktime " .. buffer)
    end
  end
end

local function window_for(buffer)
  local kind = kind_of(vim.api.nvim_buf_get_name(buffer))
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    local name = vim.api.nvim_buf_get_name(vim.api.nvim_win_get_buf(window))
    if name == vim.api.nvim_buf_get_name(buffer) or (kind and kind_of(name) == kind) then
      return window
    end
  end
  for _, window in ipairs(kind and {} or vim.api.nvim_tabpage_list_wins(0)) do
    local shown = vim.api.nvim_win_get_buf(window)
    if vim.bo[shown].buftype == "" and not M.is_served(shown) and (vim.o.hidden or not vim.bo[shown].modified) then
      return window
    end
  end
  if vim.api.nvim_buf_get_name(0) == "" and vim.bo.buftype == "" and not vim.bo.modified then
    return vim.api.nvim_get_current_win()
  end
  local beside = kind == 1 and vim.o.columns >= 140
  return vim.api.nvim_open_win(0, false, { split = beside and "right" or "below", win = -1 })
end

--- Neovim's own `window/showDocument` would replace the file that the user is working on.
function M.show(uri, range, take_focus)
  local buffer = vim.uri_to_bufnr(uri)
  M.reload()
  local window = window_for(buffer)
  vim.api.nvim_win_set_buf(window, buffer)
  vim.bo[buffer].buflisted = vim.bo[buffer].buflisted or not M.is_served(buffer)
  if range then
    local item = vim.lsp.util.locations_to_items({ { uri = uri, range = range } }, server.client().offset_encoding)[1]
    vim.api.nvim_win_set_cursor(window, { math.min(item.lnum, vim.api.nvim_buf_line_count(buffer)), item.col - 1 })
  end
  if take_focus then
    vim.api.nvim_set_current_win(window)
  end
  return window
end

--- Follows the link under the cursor, or else the first on its line. Says whether there was one.
function M.follow_link()
  local column, found = vim.fn.col("."), nil
  for first, uri, last in vim.api.nvim_get_current_line():gmatch("()%b[]%((file://[^)]*)%)()") do
    found = (not found or first <= column and column < last) and uri or found
  end
  if found then
    local uri, line = found:match("^([^#]*)#?L?(%d*)$")
    local start = { line = math.max(tonumber(line) or 1, 1) - 1, character = 0 }
    M.show(uri, { start = start, ["end"] = start }, true)
  end
  return found ~= nil
end

function M.is_page(buffer)
  return kind_of(vim.api.nvim_buf_get_name(buffer)) == 2
end

return M
