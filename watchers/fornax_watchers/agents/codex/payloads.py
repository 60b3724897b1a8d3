"""Codex's hook payloads, which give a command's output but not its exit status."""

from fornax_verifiers.model.events import Command, State, ToolResult
from fornax_watchers.adapters.diffs import patch_edits
from fornax_watchers.adapters.fields import Record, main_argument, mapping, string, text_of
from fornax_watchers.adapters.payloads import Payloads
from fornax_watchers.agents.codex.output import ended, read_result


class CodexPayloads(Payloads):
    def tool_used(self, call: str, tool: str, payload: Record) -> None:
        if self.source and call.startswith("exec-"):
            return  # In code mode no call of the transcript has this id, and the transcript lacks nothing.
        arguments, text = mapping(payload.get("tool_input")), text_of(payload.get("tool_response"))
        origin, source = self.here(), string(arguments.get("command"))
        if tool == "Bash":
            result = ended(text, None)
            command = Command(origin, call, origin, source, self.cwd, State.FINISHED, result.output)
            self.events.append(command._replace(truncated=result.truncated))
        elif tool == "apply_patch":
            landed = read_result(text).exit_code == 0 or text.startswith("Success.")
            self.events += [edit._replace(landed=landed) for edit in patch_edits(source, origin, call, self.cwd)]
        else:
            output = "" if tool.endswith("_agent") else text
            self.events.append(ToolResult(origin, call, tool, main_argument(arguments), output, opaque=True))
