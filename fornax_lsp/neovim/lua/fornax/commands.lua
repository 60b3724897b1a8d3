-- The subcommands of :Fornax.

local actions = require("fornax.actions")
local proof = require("fornax.proof")
local server = require("fornax.server")
local views = require("fornax.views")

local M = {}

local subcommands = {}

function M.run(name)
  local subcommand = subcommands[name == "" and "conversation" or vim.trim(name)]
  if subcommand == server.restart or subcommand == subcommands.status and server.client() then
    subcommand()
  elseif subcommand then
    server.when_ready(subcommand)
  else
    server.notify(("%q is not one of: %s"):format(name, table.concat(M.complete(""), ", ")), vim.log.levels.ERROR)
  end
end

function M.complete(typed)
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, typed)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

local function worst_finding()
  local id = vim.tbl_get(server, "status", "worst", "id")
  return id and { finding = id }
end

--- Hands on the finding under the cursor or on its line, or else the worst.
local function with_nearest_finding(act)
  local client = server.client()
  local cursor = vim.lsp.util.make_position_params(0, client and client.offset_encoding or "utf-8")
  local line, column = cursor.position.line, cursor.position.character
  server.request("fornax/marks", { uri = cursor.textDocument.uri }, function(marks)
    local nearest
    for _, mark in ipairs(marks) do
      local first, last = mark.range.start, mark.range["end"]
      if first.line <= line and line <= last.line then
        local begun = first.line < line or first.character <= column
        local within = begun and (line < last.line or column < last.character)
        nearest = (within or not nearest) and { finding = mark.id } or nearest
      end
    end
    nearest = nearest or worst_finding()
    if nearest then
      act(nearest)
    else
      server.notify("There is no claim here.")
    end
  end)
end

local function with_conversations(act)
  server.request("fornax/claims", vim.empty_dict(), function(claims)
    local conversations = {}
    for _, worktree in ipairs(claims.worktrees) do
      for _, conversation in ipairs(worktree.conversations) do
        conversation.worktree = vim.fs.basename(worktree.path)
        table.insert(conversations, conversation)
      end
    end
    act(conversations)
  end)
end

function subcommands.conversation()
  server.execute("fornax.openConversation", worst_finding() or vim.empty_dict())
end

function subcommands.conversations()
  with_conversations(function(conversations)
    if #conversations < 2 then
      return subcommands.conversation()
    end
    vim.ui.select(conversations, {
      prompt = "Conversations",
      format_item = function(it)
        local when = it.working and "at work" or os.date("%b %d %H:%M", it.time)
        local mark = it.attention.CONTRADICTED and "✕ " or next(it.attention) and "! " or ""
        return ("%s%s (%s in %s, %s)"):format(mark, it.title, it.agent, it.worktree, when)
      end,
    }, function(choice)
      if choice then
        server.execute("fornax.openConversation", { transcript = choice.transcript })
      end
    end)
  end)
end

function subcommands.quickfix()
  local client = server.client()
  local namespace = client and vim.lsp.diagnostic.get_namespace(client.id)
  local items = vim.diagnostic.toqflist(namespace and vim.diagnostic.get(nil, { namespace = namespace }) or {})
  for _, item in ipairs(items) do
    if views.is_served(item.bufnr) then
      item.module = vim.fs.basename(vim.api.nvim_buf_get_name(item.bufnr))
    end
  end
  vim.fn.setqflist({}, " ", { title = "Fornax", items = items })
  vim.cmd("botright cwindow")
  if #items == 0 then
    subcommands.status()
  end
end

for name, command in pairs({
  actions = "fornax.chooseAction",
  dismiss = "fornax.dismiss",
  evidence = "fornax.showEvidence",
  failure = "fornax.showFailure",
  wrong = "fornax.reportWrongVerdict",
}) do
  subcommands[name] = function()
    with_nearest_finding(function(finding)
      actions.run({ command = command, arguments = { finding } })
    end)
  end
end

function subcommands.reply()
  proof.with_gap(function(gap)
    if gap then
      return actions.copy_reply({ finding = gap.id })
    end
    with_nearest_finding(actions.copy_reply)
  end)
end

local function children(parents, key)
  return vim.iter(parents):fold({}, function(all, parent)
    return vim.list_extend(all, parent[key])
  end)
end

local function with_reviews(act)
  server.request("fornax/review", vim.empty_dict(), function(review)
    act(review.worktrees)
  end)
end

--- The innermost worktree that holds the current file, or else the one that the status line is about.
local function with_worktree(command)
  with_reviews(function(reviews)
    local root
    for _, review in ipairs(reviews) do
      local holds = vim.api.nvim_buf_get_name(0) ~= "" and vim.fs.relpath(review.path, vim.api.nvim_buf_get_name(0))
      root = holds and #review.path > #(root or "") and review.path or root
    end
    root = root or reviews[1] and reviews[1].path
    server.execute(command, root and { root = root } or vim.empty_dict())
  end)
end

function subcommands.review()
  with_worktree("fornax.openReview")
end

function subcommands.suite()
  with_worktree("fornax.runSuite")
end

function subcommands.restore()
  with_reviews(function(reviews)
    local dismissed = children(reviews, "dismissed")
    if #dismissed == 0 then
      return server.notify("Nothing is dismissed.")
    end
    actions.choose_to_restore(dismissed)
  end)
end

function subcommands.cancel()
  with_reviews(function(reviews)
    with_conversations(function(conversations)
      local findings = children(children(conversations, "turns"), "findings")
      local holders = vim.list_extend(vim.list_extend(findings, children(conversations, "earlier")), reviews)
      local cancels = vim.tbl_filter(function(action)
        return action.command == "fornax.cancel"
      end, children(holders, "actions"))
      vim.tbl_map(actions.run, cancels)
      server.notify(#cancels > 0 and "Cancelled." or "Nothing is running.")
    end)
  end)
end

function subcommands.status()
  server.request("fornax/status", vim.empty_dict(), function(status)
    server.notify(status.text)
  end)
end

subcommands.restart = server.restart

return M
