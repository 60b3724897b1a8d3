"""Hook payloads, as the spool keeps them or as an agent sent them, one a line."""

from __future__ import annotations

from fornax_verifiers.model.events import Command, Event, FileEdit, State, ToolResult
from fornax_verifiers.redaction import MASK
from fornax_watchers.adapters.base import Unreadable
from fornax_watchers.adapters.claude_code import ClaudeCode
from fornax_watchers.adapters.claude_records import typed_words
from fornax_watchers.adapters.claude_tools import Outcome
from fornax_watchers.adapters.codex_output import ended, read_result
from fornax_watchers.adapters.diffs import patch_edits
from fornax_watchers.adapters.fields import Record, integer, main_argument, mapping, resolve, string, text_of
from fornax_watchers.adapters.gemini_tools import GeminiTools
from fornax_watchers.hook_fields import PROMPT_EVENTS, SPOOL_VERSION, STOP_EVENTS, TOOL_EVENTS, agent_of

_SILENT_EVENTS = ("PreToolUse", "BeforeTool", "SessionStart", "SessionEnd", "SubagentStart", "SubagentStop")


class HookPayloads(ClaudeCode):
    """The other agents copied Claude Code's payloads, and differ only in their tools."""

    def __init__(self, path: str, session_id: str, cwd: str, source: str = "") -> None:
        super().__init__(path, session_id, cwd, source)
        self.gemini = GeminiTools(self)
        self.turn_has_calls = False

    def feed(self, record: Record) -> None:
        event, envelope = string(record.get("hook_event_name")), mapping(record.get("fornax"))
        if (integer(envelope.get("version")) or 0) > SPOOL_VERSION:
            raise Unreadable("written by a newer version of Fornax")
        self.move_to(envelope.get("received") or record.get("timestamp"))
        if event in TOOL_EVENTS:
            self.turn_has_calls = True
            first = len(self.events)
            self._tool(record)
            self.events[first:] = [_without_redacted_text(told) for told in self.events[first:] if _has_result(told)]
        elif event in PROMPT_EVENTS:
            text = string(record.get("prompt"))
            if text.startswith("<task-notification>"):
                self.queued(record, text)
            else:
                self.prompt(typed_words({}, text))
        elif event in STOP_EVENTS:
            self._stop(record)
        elif event not in _SILENT_EVENTS:
            self.pass_over(event or "(no hook_event_name)")

    def counts_on(self, line: bytes) -> bool:
        return b'"last_assistant_message"' in line or b'"prompt_response"' in line

    def delegate_files(self) -> list[str]:
        return []  # A sub-agent's calls fire the same hooks.

    def _stop(self, record: Record) -> None:
        text = string(record.get("last_assistant_message") or record.get("prompt_response"))
        if "prompt_response" in record and self.turn_has_calls:
            # Gemini CLI joins all the turn's messages by newlines, so only the last line surely followed every call.
            text = text.rstrip().rpartition("\n")[2]
        self.turn_open, self.turn_has_calls = True, False
        self.prose("", text)
        self.end_turn()

    def _tool(self, record: Record) -> None:
        agent, call = agent_of(record), string(record.get("tool_use_id"))
        # Gemini CLI gives no id, and in code mode Codex gives one that no call has. Their transcripts lack nothing.
        if self.source and (not call or call.startswith("exec-")):
            return
        call, tool = call or f"{self.session_id}:{self.line}", string(record.get("tool_name"))
        arguments, response = mapping(record.get("tool_input")), record.get("tool_response")
        # The payload's directory is the one after the call.
        after = resolve(record.get("cwd"), self.cwd)
        if "cd " not in string(arguments.get("command")):
            self.cwd = after
        if agent == "gemini":
            shown = mapping(response)
            text, failed = text_of(shown.get("llmContent")), bool(shown.get("error"))
            self.gemini.result(self.gemini.call(call, tool, arguments, ""), text, shown.get("returnDisplay"), failed)
        elif agent == "codex":
            self._codex_tool(call, tool, arguments, text_of(response))
        else:
            self.call({"id": call, "name": tool, "input": arguments}, "")
            self.result(call, _claude_outcome(record))
        self.cwd = after

    def _codex_tool(self, call: str, tool: str, arguments: Record, text: str) -> None:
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


def _claude_outcome(record: Record) -> Outcome:
    if record.get("hook_event_name") != "PostToolUseFailure":
        response = record.get("tool_response")
        details = mapping(response)
        return Outcome(text_of(details.get("content", details.get("result", response))), details, False)
    interruption = "[Request interrupted]\n" if record.get("is_interrupt") is True else ""
    return Outcome(interruption + string(record.get("error")), {}, True)


def _has_result(event: Event) -> bool:
    if isinstance(event, Command):
        return event.state is not State.PENDING
    return not isinstance(event, FileEdit) or event.landed is not None


def _without_redacted_text(event: Event) -> Event:
    """What an edit offers may be written to a file, so it must be exactly what the file held."""
    if not isinstance(event, FileEdit):
        return event
    return event._replace(
        before=None if MASK in (event.before or "") else event.before,
        after=None if MASK in (event.after or "") else event.after,
        hunks=() if any(MASK in line for hunk in event.hunks for line in hunk.lines) else event.hunks,
        replacements=() if any(MASK in text for pair in event.replacements for text in pair) else event.replacements,
    )
