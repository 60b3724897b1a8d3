-- Runs the server's commands, whether a lens, a code action or :Fornax asked, and shows the menu behind a row of lenses.

local server = require("fornax.server")

local M = {}

local function select(items, prompt, format_item, act)
  vim.ui.select(items, { prompt = prompt, format_item = format_item }, function(choice)
    if choice then
      act(choice)
    end
  end)
end

local function choose_action(group)
  local finding = group.actions[1].arguments[1].finding
  if finding then
    local reply = { title = "Copy as a reply to the agent", command = "fornax.copyReply" }
    reply.arguments = { { finding = finding } }
    table.insert(group.actions, 2, reply)
  end
  select(group.actions, group.about, function(action)
    return action.title
  end, M.run)
end

function M.menu(about)
  server.request("fornax/actions", about, function(groups)
    if #groups < 2 then
      return groups[1] and choose_action(groups[1])
    end
    select(groups, "Which one?", function(group)
      return group.about .. "  " .. group.state
    end, choose_action)
  end)
end

function M.copy_reply(finding)
  server.request("fornax/reply", finding, function(reply)
    vim.fn.setreg('"', reply.text)
    if vim.fn.has("clipboard") == 1 then
      vim.fn.setreg("+", reply.text)
      server.notify("Reply copied: paste it to the agent.")
    else
      server.notify("Reply yanked. There is no clipboard tool: see :help clipboard")
    end
  end)
end

function M.choose_to_restore(entries)
  select(entries, "Restore", function(entry)
    return entry.message
  end, function(entry)
    M.run(vim.iter(entry.actions):find(function(action)
      return action.command == "fornax.restore"
    end))
  end)
end

local own = { ["fornax.chooseAction"] = M.menu, ["fornax.copyReply"] = M.copy_reply }

function M.run(action)
  if own[action.command] then
    own[action.command](action.arguments[1])
  else
    server.execute(action.command, action.arguments[1])
  end
end

return M
