-- What the user sees of a command that runs. Neovim itself shows no progress, and drops a command's result.

local server = require("fornax.server")
local views = require("fornax.views")

local M = {}

local LEVELS = { vim.log.levels.ERROR, vim.log.levels.WARN }

--- Text that overflows the command line stops the user's typing with "Press ENTER".
local function fitted(text)
  local room = vim.v.echospace
  text = text:gsub("%s+", " ")
  if vim.fn.strdisplaywidth(text) <= room then
    return text
  end
  return vim.fn.matchstr(text, [[^.*\%<]] .. math.max(room, 2) .. "v") .. "…"
end

--- A warning is shown whole. News is cut to fit, since the finding's lens and page hold it too.
function M.on_message(_, params)
  local level = LEVELS[params.type]
  vim.notify(level and params.message or fitted(params.message), level or vim.log.levels.INFO)
end

function M.on_progress(event)
  local client, progress = server.client(), event.data.params.value
  if client and client.id == event.data.client_id and progress.kind == "begin" and progress.cancellable then
    vim.notify(fitted("Running (:Fornax cancel stops it): " .. progress.title))
  end
end

function M.on_command_result(failure, result, context)
  local command = context.params.command
  if failure then
    server.notify(failure.message, vim.log.levels.ERROR)
  elseif command == "fornax.dismiss" then
    server.notify("Dismissed. :Fornax restore undoes that.")
  elseif vim.startswith(command, "fornax.experiment.") and result.outcome.completed then
    server.request("fornax/report", { finding = context.params.arguments[1].finding }, function(report)
      -- The page's first section is the experiment, and a split is too low to show what comes before it as well.
      vim.api.nvim_win_call(views.show(report.uri), function()
        vim.fn.cursor(1, 1)
        vim.fn.winrestview({ topline = math.max(vim.fn.search("^## ", "W"), 1) })
      end)
    end)
  end
end

return M
