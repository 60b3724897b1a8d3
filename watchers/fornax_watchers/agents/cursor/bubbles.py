"""The messages in Cursor's database, which it calls bubbles. One is a prompt, prose, or a call with its result."""

from difflib import unified_diff

from fornax_verifiers.model.events import Command, EditKind, FileEdit, FileRead, State
from fornax_watchers.adapters.base import Adapter
from fornax_watchers.adapters.diffs import unified_hunks
from fornax_watchers.adapters.fields import Record, embedded, main_argument, mapping, optional_string, string
from fornax_watchers.agents.cursor import tools
from fornax_watchers.hook_fields import FEEDBACK_OPENING

USER = 1
_MOST_LINES_COMPARED = 5000  # Comparing takes quadratic time at worst.


class CursorBubbles(Adapter):
    def feed(self, record: Record) -> None:
        """An empty record ends a turn."""
        if not record:
            self.part = 1 << 20
            self.end_turn()
            return
        self.move_to(record.get("createdAt"))
        text, call = string(record.get("text")), mapping(record.get("toolFormerData"))
        if record.get("type") == USER:
            if not text.startswith(FEEDBACK_OPENING):
                self.prompt(text)
            return
        self.prose(record["bubbleId"], text)
        if call.get("name"):
            self.turn_open = True
            self._tool(record["bubbleId"], call, record)

    def _tool(self, key: str, call: Record, bubble: Record) -> None:
        origin, tool, status, result = self.here(), string(call["name"]), call.get("status"), call.get("result")
        arguments = embedded(call.get("rawArgs")) | embedded(call.get("params"))
        rejected = call.get("userDecision") == "rejected"
        failed = rejected or status in ("error", "cancelled")
        acts = tools.requested(origin, key, tool, arguments, self.cwd)
        for act in acts:
            if isinstance(act, Command):
                self.events.append(act._replace(state=State.REFUSED) if rejected else _ended(act, status, result))
            elif status == "completed" and not failed:
                self.events.append(_landed(act, bubble))
            else:
                self.events.append(act._replace(landed=False if failed else None))
        if acts:
            return
        if tool in tools.AGENT_TOOLS:
            self.delegate(key, main_argument(arguments))
        elif tool in tools.READ_TOOLS and (content := string(embedded(result).get("contents"))):
            self.events.append(FileRead(origin, key, tools.path_in(arguments, self.cwd), content))
        else:
            self.events.append(tools.other_result(origin, key, tool, arguments, string(result))._replace(failed=failed))


def _ended(command: Command, status: object, result: object) -> Command:
    if status not in ("completed", "error", "cancelled"):
        return command
    command = tools.with_result(command, result)
    is_cut_short = status != "completed" and command.state is State.FINISHED and not command.exit_code
    return command._replace(state=State.INTERRUPTED, exit_code=None) if is_cut_short else command


def _landed(edit: FileEdit, bubble: Record) -> FileEdit:
    before, after = optional_string(bubble.get("before")), optional_string(bubble.get("after"))
    edit = edit._replace(landed=True, after=edit.after if after is None else after)
    if before is None or after is None or edit.kind is EditKind.DELETE:
        return edit
    if not before:
        return edit._replace(kind=EditKind.CREATE)
    old, new = before.splitlines(), after.splitlines()
    diff = unified_diff(old, new, lineterm="") if len(old) + len(new) <= _MOST_LINES_COMPARED else ()
    return edit._replace(kind=EditKind.MODIFY, before=before, hunks=unified_hunks("\n".join(diff)))
