-- What the user chose in `vim.g.fornax`, and where the server is.

local M = {}

local PLUGIN = vim.fs.normalize(debug.getinfo(1, "S").source:sub(2) .. "/../../..")

local function chosen()
  return type(vim.g.fornax) == "table" and vim.g.fornax or {}
end

--- The same keys as in VS Code. The server checks them, and warns of a wrong value.
function M.for_server()
  return { fornax = chosen() }
end

--- `fornax install neovim` leaves the path of its own executable beside the plugin.
local function installed_command()
  local ok, recorded = pcall(function()
    return vim.json.decode(table.concat(vim.fn.readfile(PLUGIN .. "/server.json"))).cmd
  end)
  return ok and recorded or nil
end

local function can_run(cmd)
  return type(cmd) == "table" and type(cmd[1]) == "string" and vim.fn.executable(cmd[1]) == 1
end

--- The server's command and where it was found; or nil, and what to do about it.
function M.command()
  local cmd = chosen().cmd
  if cmd then
    if can_run(cmd) then
      return cmd, "vim.g.fornax.cmd"
    end
    return nil, "vim.g.fornax.cmd is not a list that starts with an executable: " .. vim.inspect(cmd)
  end
  for _, candidate in ipairs({
    { installed_command(), "fornax install neovim" },
    { { "fornax-lsp" }, "PATH" },
    { { vim.fs.normalize("~/.local/bin/fornax-lsp") }, "the folder of uv tool and pipx" },
  }) do
    if can_run(candidate[1]) then
      return candidate[1], candidate[2]
    end
  end
  return nil, "The server was not found. In a clone of fornax-lsp, run `uv tool install .`"
end

return M
