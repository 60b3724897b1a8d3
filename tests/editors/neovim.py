"""A real headless Neovim with the installed plugin, seen and driven as its user would."""

import re
from contextlib import suppress
from typing import NamedTuple

import pynvim

from tests.editors.tools import EDITORS
from tests.editors.waiting import eventually

# The test's init.lua. It only listens in: the menus and messages are still Neovim's own.
EAVESDROP = """
_G.said, _G.menus, _G.copied = {}, {}, {}
local notify, select = vim.notify, vim.ui.select
vim.notify = function(text, level)
  table.insert(said, text)
  notify(text, level)
end
vim.ui.select = function(items, options, on_choice)
  table.insert(menus, { prompt = options.prompt, items = vim.tbl_map(options.format_item, items) })
  select(items, options, on_choice)
end
local function copy(lines) _G.copied = lines end
local function paste() return copied end
vim.g.clipboard = { name = "test", copy = { ["+"] = copy, ["*"] = copy }, paste = { ["+"] = paste, ["*"] = paste } }
"""

DIAGNOSTICS = """
local buffer = ...
return vim.tbl_map(function(it)
  local ok, words = pcall(vim.api.nvim_buf_get_text, buffer, it.lnum, it.col, it.end_lnum, it.end_col, {})
  return { it.code, vim.diagnostic.severity[it.severity], ok and vim.trim(table.concat(words, "\\n")) or "" }
end, vim.diagnostic.get(buffer))
"""

LENSES = """
return vim.tbl_map(function(it) return it.lens.command.title end, vim.lsp.codelens.get({ bufnr = ... }))
"""


class Squiggle(NamedTuple):
    code: str
    severity: str
    words: str


class Neovim:
    def __init__(self, init_file, lua, files):
        init_file.write_text(EAVESDROP + lua)
        argv = [EDITORS / "bin/nvim", "--embed", "--headless", "-n", "-i", "NONE", "-u", init_file, *files]
        self.api = pynvim.attach("child", argv=[str(part) for part in argv])
        self.lua, self.command, self.keys = self.api.exec_lua, self.api.command, self.api.input

    def close(self):
        self.keys("<Esc><Esc>")
        with suppress(EOFError):  # It ends without answering.
            self.api.quit()
        self.api.close()

    def status(self):
        return self.lua("return require('fornax').status()")

    def said(self):
        return "\n".join(self.lua("return said"))

    def file_name(self):
        return self.api.current.buffer.name

    def text(self, buffer=0):
        return "\n".join(self.api.api.buf_get_lines(buffer, 0, -1, False))

    def shown(self):
        """The text of every window."""
        return "\n".join(self.text(window.buffer.number) for window in self.api.windows)

    def squiggles(self, buffer=0):
        return sorted(Squiggle(*found) for found in self.lua(DIAGNOSTICS, buffer))

    def lenses(self, buffer=0):
        return " | ".join(self.lua(LENSES, buffer))

    def open_conversation(self):
        eventually(self.status, lambda text: re.search("[Rr]eady", text))
        self.command("Fornax")
        eventually(self.file_name, lambda name: "/views/" in name)
        return self.api.current.buffer.number

    def go_to(self, words):
        assert self.api.funcs.search(r"\V" + words, "cw")

    def run_lens(self, title):
        """In the current buffer's first row."""
        row = eventually(lambda: self.lua("return vim.lsp.codelens.get({ bufnr = 0 })[1]"))
        self.keys(f"{row['lens']['range']['start']['line'] + 1}Ggrx")
        self.choose(title)

    def choose(self, label):
        """Answers the next menu by its keys, and gives its prompt."""
        menu = eventually(lambda: self.lua("return table.remove(menus, 1)"))
        numbers = [number for number, item in enumerate(menu["items"], 1) if label in item]
        assert numbers, f"{label!r} is not among {menu['items']}"
        self.keys(f"{numbers[0]}<CR>")
        return menu["prompt"]
