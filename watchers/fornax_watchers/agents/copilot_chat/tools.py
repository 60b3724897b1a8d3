"""Copilot chat's tools. A chat knows one as `copilot_readFile`, the model and the hooks as `read_file`."""

import html
import re

from fornax_verifiers.model.events import FileEdit, Origin, ToolResult
from fornax_watchers.adapters.diffs import patch_edits, text_edit
from fornax_watchers.adapters.fields import Record, main_argument, mapping, mappings, resolve, string

_EDITING = frozenset({
    "replacestring", "replacestringinfile", "multireplacestring", "multireplacestringinfile", "createfile",
    "applypatch", "insertedit", "inserteditintofile", "editnotebook", "editnotebookfile", "editfileinternal",
})  # fmt: skip
_TALKING = frozenset({"runsubagent", "searchsubagent", "managetodolist", "think", "memory", "askquestions"})
_READING = frozenset({
    "readfile", "listdir", "listdirectory", "findfiles", "filesearch", "findtextinfiles", "grepsearch",
    "searchcodebase", "semanticsearch", "listcodeusages", "geterrors", "getchangedfiles", "fetchwebpage",
    "fetchwebpageinternal", "githubrepo", "toolsearch", "createdirectory",
})  # fmt: skip


def plain_name(tool: str) -> str:
    return re.sub(r"^(?:copilot|vscode)_|_", "", tool).lower()


def edits_files(tool: str) -> bool:
    return plain_name(tool) in _EDITING


def requested_edits(origin: Origin, call: str, arguments: Record, cwd: str) -> list[FileEdit]:
    """One for each file."""
    if patch := string(arguments.get("input")):
        return patch_edits(patch, origin, call, cwd)
    edits: dict[str, FileEdit] = {}
    for change in mappings(arguments.get("replacements")) or [arguments]:
        if string(change.get("filePath")):
            path, old, new = resolve(change["filePath"], cwd), change.get("oldString"), change.get("newString")
            edit = text_edit(origin, call, path, old, new, change.get("content"))
            earlier = edits[path].replacements if path in edits else ()
            edits[path] = edit._replace(replacements=earlier + edit.replacements)
    return list(edits.values())


def other_result(origin: Origin, call: str, tool: str, arguments: Record, output: str) -> ToolResult:
    talks = plain_name(tool) in _TALKING
    opaque = not talks and plain_name(tool) not in _READING
    return ToolResult(origin, call, tool, main_argument(arguments), "" if talks else output, opaque)


def path_of(address: object, cwd: str) -> str:
    """Of one of VS Code's serialised addresses. "" if there is none."""
    path = string(mapping(address).get("path", address))
    return path and resolve(path, cwd)


def terminal_text(shown: str) -> str:
    """Some versions keep a terminal's output as HTML."""
    if re.match(r"\s*<(?:html|pre|div|span)\b", shown):
        lines = re.sub(r"<[^<>]*>", "", re.sub(r"</div>|<br ?/?>", "\n", shown))
        shown = re.sub(r"(?m)(?<! ) +$", "", html.unescape(lines).replace("\xa0", " "))
    return shown.replace("\r\n", "\n")
