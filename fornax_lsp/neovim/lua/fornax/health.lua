-- :checkhealth fornax

local server = require("fornax.server")
local settings = require("fornax.settings")

local M = {}

local STARTUP_MS = 10000

function M.check()
  vim.health.start("Fornax")
  local cmd, source = settings.command()
  if not cmd then
    return vim.health.error(source, "Then run :Fornax restart")
  end
  vim.health.ok(("Server: `%s`, found through %s"):format(table.concat(cmd, " "), source))

  vim.wait(STARTUP_MS, function()
    return server.problem ~= nil or server.status ~= nil
  end)
  local client, status = server.client(), server.status
  if not client or not status then
    local advice = { "Read the log: " .. vim.lsp.log.get_filename(), "Then run :Fornax restart" }
    return vim.health.error(server.problem or "The server does not answer.", advice)
  end
  for _, folder in ipairs(client.workspace_folders) do
    vim.health.ok("Running for " .. vim.uri_to_fname(folder.uri))
  end
  if status.transcripts > 0 then
    vim.health.ok(("Transcripts watched: %d"):format(status.transcripts))
  else
    vim.health.info("Transcripts watched: 0. `fornax doctor`, in a shell, says where they are sought.")
  end
  if vim.fn.has("clipboard") == 0 then
    vim.health.info("There is no clipboard tool, so `:Fornax reply` only yanks.")
  end
end

return M
