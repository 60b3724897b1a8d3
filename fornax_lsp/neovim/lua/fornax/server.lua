-- The life of the one server that a Neovim has. `vim.lsp.enable` would start a second one for the conversation view,
-- which lies outside the project, and would skip files that have no file type.

local settings = require("fornax.settings")

local M = {
  status = nil, -- The latest `fornax/status`.
  problem = nil, -- Why no server runs.
}

local MOST_CRASHES, CRASH_WINDOW_MS = 5, 3 * 60 * 1000

local client_id, handlers
local crashes, waiting = {}, {}

function M.client()
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  return client and client.initialized and not client:is_stopped() and client or nil
end

function M.notify(text, level)
  vim.notify(vim.startswith(text, "Fornax") and text or "Fornax: " .. text, level or vim.log.levels.INFO)
end

--- Runs `act` now, or once the server has started and read the transcripts.
function M.when_ready(act)
  if M.problem then
    M.notify(M.problem, vim.log.levels.WARN)
  elseif M.status and not M.status.loading then
    act()
  else
    table.insert(waiting, act)
  end
end

function M.take_status(status)
  M.status = status
  while not status.loading and #waiting > 0 do
    vim.schedule(table.remove(waiting, 1))
  end
end

local function give_up(problem)
  M.problem, waiting = problem, {}
  M.notify(problem, vim.log.levels.WARN)
end

local function on_exit(code, signal, exited)
  -- `exited` is an earlier server after a restart, and the status is 0 when the user stopped it.
  if exited ~= client_id or vim.v.exiting ~= vim.NIL then
    return
  end
  client_id, M.status = nil, nil
  vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(exited))
  if code == 0 and signal == 0 then
    M.problem = "The server was stopped."
    return
  end
  local now = vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < CRASH_WINDOW_MS
  end, crashes)
  table.insert(crashes, now)
  if #crashes < MOST_CRASHES then
    M.start(handlers)
  else
    give_up("The server keeps crashing. See :checkhealth fornax")
  end
end

function M.start(with_handlers)
  handlers = with_handlers
  local cmd, problem = settings.command()
  if not cmd then
    return give_up(problem)
  end
  M.status, M.problem = nil, nil
  client_id = vim.lsp.start({
    name = "fornax",
    cmd = cmd,
    root_dir = vim.fs.root(vim.fn.getcwd(), ".git") or vim.fn.getcwd(),
    init_options = settings.for_server(),
    handlers = handlers,
    on_exit = vim.schedule_wrap(on_exit),
    on_init = vim.schedule_wrap(function(client)
      if not client:is_stopped() then
        client_id, M.problem = client.id, nil -- Neovim's own `:lsp restart` comes this way too.
        -- Neovim would run a lens with its own handler, and drop the result.
        for _, command in ipairs(client.server_capabilities.executeCommandProvider.commands) do
          client.commands[command] = require("fornax.actions").run
        end
        M.send_settings() -- They may have changed while it started.
        vim.tbl_map(M.attach, vim.api.nvim_list_bufs())
      end
    end),
  }, { attach = false })
end

function M.restart()
  local old = client_id and vim.lsp.get_client_by_id(client_id)
  if old then
    old:stop()
    vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(old.id))
  end
  client_id, crashes = nil, {}
  M.start(handlers)
end

function M.send_settings()
  local client = M.client()
  if client then
    client:notify("workspace/didChangeConfiguration", { settings = settings.for_server() })
  end
end

function M.attach(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  local is_file = vim.bo[buffer].buftype == "" and name ~= "" and not name:find("://", 1, true)
  if M.client() and is_file and vim.api.nvim_buf_is_loaded(buffer) then
    M.cover(name)
    vim.lsp.buf_attach_client(buffer, client_id)
  end
end

--- Adds the repository around a path to the workspace, so that its agents are watched too.
function M.cover(path)
  local client, root = M.client(), vim.fs.root(path, ".git")
  -- A repository of dotfiles would bring in every project under the home folder.
  if not client or not root or root == vim.uv.os_homedir() then
    return
  end
  for _, folder in ipairs(client.workspace_folders) do
    if vim.fs.relpath(vim.uri_to_fname(folder.uri), root) then
      return
    end
  end
  local folder = { uri = vim.uri_from_fname(root), name = root }
  table.insert(client.workspace_folders, folder)
  client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
end

--- Sends a request, and hands its result to `on_result`. A failure is shown to the user.
function M.request(method, params, on_result)
  local client = M.client()
  if not client then
    return M.notify(M.problem or "The server is still starting.", vim.log.levels.WARN)
  end
  client:request(method, params, on_result and function(failure, result)
    if failure then
      M.notify(failure.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end)
end

function M.execute(command, argument)
  M.request("workspace/executeCommand", { command = command, arguments = { argument } })
end

return M
