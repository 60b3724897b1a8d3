"""What `codex exec --json` prints: each item when it starts and when it ends, with no time, directory or diff."""

import shlex

from fornax_verifiers.model.events import Command, EditKind, FileEdit, Session, State, ToolResult
from fornax_watchers.adapters.base import Adapter, Recent, Unreadable
from fornax_watchers.adapters.fields import (
    Record,
    integer,
    main_argument,
    mapping,
    mappings,
    resolve,
    string,
    text_of,
)
from fornax_watchers.agents.codex.output import Result, ended, shell_source

_EDIT_KINDS = {"add": EditKind.CREATE, "delete": EditKind.DELETE}
_SILENT_ITEMS = ("reasoning", "todo_list", "web_search", "error")


class CodexStream(Adapter):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.runs = 0  # Each numbers its items from 0, and a file may hold several.
        self.commands: Recent[str, Command] = Recent(128)

    def feed(self, record: Record) -> None:
        kind = string(record.get("type"))
        if kind == "thread.started":
            self.runs += 1
        elif kind in ("item.started", "item.completed"):
            if not (item := mapping(record.get("item"))):
                raise Unreadable(f"this {kind} record has no item")
            self._item(f"{self.runs}:{string(item.get('id')) or self.line}", item, kind == "item.completed")
        elif kind in ("turn.completed", "turn.failed"):
            self.end_turn()
        elif kind not in ("turn.started", "item.updated", "error"):
            self.pass_over(kind or "(no type)")

    def _item(self, key: str, item: Record, done: bool) -> None:
        kind = string(item.get("type"))
        if kind == "command_execution":
            self._command(key, item, done)
        elif not done or kind in _SILENT_ITEMS:
            return
        elif kind == "agent_message":
            self.prose(key, string(item.get("text")))
        elif kind == "file_change":
            for change in mappings(item.get("changes")):
                path, how = resolve(change.get("path")), _EDIT_KINDS.get(string(change.get("kind")), EditKind.MODIFY)
                self.events.append(FileEdit(self.here(), key, path, how, item.get("status") == "completed"))
        elif kind == "collab_tool_call":
            self.delegate(key, string(item.get("tool")))  # A sub-agent's acts are not streamed.
        else:
            if kind != "mcp_tool_call":
                self.pass_over(f"item/{kind}")
            tool, summary = string(item.get("tool")) or kind, main_argument(mapping(item.get("arguments")))
            output, failed = text_of(mapping(item.get("result")).get("content")), item.get("status") == "failed"
            self.events.append(ToolResult(self.here(), key, tool, summary, output, True, failed))

    def _command(self, key: str, item: Record, done: bool) -> None:
        origin, output = self.here(), string(item.get("aggregated_output"))
        command = self.commands.pop(key, None) or Command(origin, key, origin, _source(item), "", State.PENDING)
        if not done:
            self.commands.put(key, command)
            self.events.append(command)
            return
        result = ended(output, integer(item.get("exit_code")))
        if item.get("status") == "declined":
            result = Result(State.REFUSED, output)
        elif result.exit_code is None:
            result = result._replace(state=State.INTERRUPTED)  # It was still running when the turn ended.
        state, output, code, truncated, _ = result
        self.events.append(
            command._replace(origin=origin, state=state, output=output, exit_code=code, truncated=truncated)
        )


def _source(item: Record) -> str:
    """The command is an argv joined with shell quoting."""
    text = string(item.get("command"))
    try:
        argv = shlex.split(text)
    except ValueError:
        return text
    return script if (script := shell_source(argv)) != shlex.join(argv) else text
