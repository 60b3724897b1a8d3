-- The plugin's public functions, and the wiring between the editor's events and the server.

local lenses = require("fornax.lenses")
local messages = require("fornax.messages")
local proof = require("fornax.proof")
local server = require("fornax.server")
local views = require("fornax.views")

local M = {}

local function refresh()
  views.reload()
  lenses.refresh_all()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    proof.refresh(vim.api.nvim_win_get_buf(window))
  end
end

local handlers = {
  ["fornax/status"] = function(_, status)
    server.take_status(status)
    views.follow(status.folders)
    refresh()
    vim.api.nvim_exec_autocmds("User", { pattern = "FornaxStatus", modeline = false })
    vim.cmd("redrawstatus!")
  end,
  ["workspace/codeLens/refresh"] = function()
    refresh()
    return vim.NIL
  end,
  ["window/showDocument"] = function(_, params)
    views.show(params.uri, params.selection, params.takeFocus)
    return { success = true }
  end,
  ["window/showMessage"] = messages.on_message,
  ["workspace/executeCommand"] = messages.on_command_result,
}

--- Called by the plugin itself. One server takes every file, whatever its type or place.
function M.start()
  local group = vim.api.nvim_create_augroup("fornax", {})
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        callback(event) -- A callback that returned true would be deleted.
      end,
    })
  end
  on({ "BufReadPre", "BufReadPost" }, function(event)
    views.protect(event.buf)
  end)
  on({ "BufReadPost", "BufNewFile", "BufWritePost" }, function(event)
    server.attach(event.buf)
  end)
  on({ "LspAttach", "BufWinEnter" }, function(event)
    lenses.refresh(event.buf)
  end)
  on({ "LspAttach", "BufWinEnter", "TextChanged", "InsertLeave" }, function(event)
    proof.refresh(event.buf)
  end)
  on("DirChanged", function()
    server.cover(vim.fn.getcwd())
  end)
  on({ "FocusGained", "VimResume", "ShellCmdPost", "TermLeave" }, function()
    local client = server.client()
    if client then
      client:notify("fornax/rescan", vim.empty_dict())
    end
  end)
  on("LspProgress", messages.on_progress)
  server.start(handlers)
end

--- Replaces the settings, at once if the server is running. The plugin works without this call.
function M.setup(options)
  vim.g.fornax = options or {}
  server.send_settings()
end

--- A few words for a status line: the review's answer.
function M.status()
  return "Fornax: " .. (server.status and server.status.text or server.problem and "not running" or "starting")
end

return M
