-- Signs beside each change in a source file, for what a proof found. The server gives the hover and the diagnostic.

local server = require("fornax.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("fornax.proof")
local SIGNS = {
  tested = { "✓", "FornaxTested", "DiagnosticSignOk" },
  exercised = { "~", "FornaxExercised", "DiagnosticSignInfo" },
  untested = { "○", "FornaxUntested", "DiagnosticSignWarn" },
  unknown = { "?", "FornaxUnknown", "Comment" },
}
local PRIORITY = 12 -- Above the sign of an informative diagnostic, and no higher than a warning's.

local function ask(buffer, on_marks)
  local client = server.client()
  if not client or not client.attached_buffers[buffer] then
    return on_marks({})
  end
  client:request("fornax/proof", { uri = vim.uri_from_bufnr(buffer) }, function(failure, marks)
    if not failure and vim.api.nvim_buf_is_loaded(buffer) then
      on_marks(marks)
    end
  end, buffer)
end

local function draw(buffer, mark)
  local sign, group, default = unpack(SIGNS[mark.state])
  vim.api.nvim_set_hl(0, group, { link = default, default = true })
  for line = mark.range.start.line, math.min(mark.range["end"].line, vim.api.nvim_buf_line_count(buffer) - 1) do
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, {
      sign_text = line == mark.range.start.line and sign or "│",
      sign_hl_group = mark.stale and "NonText" or group,
      priority = PRIORITY,
    })
  end
end

function M.refresh(buffer)
  local tick = vim.b[buffer].changedtick
  ask(buffer, function(marks)
    if tick == vim.b[buffer].changedtick then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
      for _, mark in ipairs(marks) do
        draw(buffer, mark)
      end
    end
  end)
end

--- Hands on the untested or merely exercised change under the cursor, or nil.
function M.with_gap(act)
  local line = vim.api.nvim_win_get_cursor(0)[1] - 1
  ask(vim.api.nvim_get_current_buf(), function(marks)
    act(vim.iter(marks):find(function(mark)
      local is_gap = not mark.stale and (mark.state == "untested" or mark.state == "exercised")
      return is_gap and mark.range.start.line <= line and line <= mark.range["end"].line
    end))
  end)
end

return M
