"""What `claude -p --output-format stream-json` prints: a transcript's messages under other names, sub-agents' too."""

from fornax_verifiers.model.events import Command, DelegateSeen, Session
from fornax_verifiers.shell.script import read_script
from fornax_watchers.adapters.fields import Record, resolve, string
from fornax_watchers.agents.claude_code.adapter import ClaudeCode
from fornax_watchers.agents.claude_code.tools import Outcome

_SILENT_TYPES = ("stream_event", "rate_limit_event", "tool_progress", "tool_use_summary", "auth_status")


class ClaudeStream(ClaudeCode):
    def __init__(self, path: str, session: Session, delegated: bool) -> None:
        super().__init__(path, session, delegated)
        self.version = ""
        self.root = self.cwd
        self.in_sub_agent = False

    def feed(self, record: Record) -> None:
        kind = string(record.get("type"))
        if kind in ("user", "assistant"):
            self._streamed_message(record)
        elif kind == "system":
            self._system(record)
        elif kind == "result":
            self.end_turn()
        elif kind not in _SILENT_TYPES:
            self.pass_over(kind or "(no type)")

    def delegate_files(self) -> list[str]:
        return []

    def result(self, key: str, outcome: Outcome) -> None:
        """No record names the directory, though the shell stays where a successful command left it."""
        call = self.calls.get(key)
        if call and isinstance(call.told, Command) and not (outcome.is_error or self.in_sub_agent):
            if "Shell cwd was reset to " in outcome.text[-1000:]:
                self.cwd = self.root
            elif not outcome.details.get("backgroundTaskId"):
                self.cwd = _directory_after(call.told.text, call.told.cwd)
        super().result(key, outcome)

    def inline_task(self, prompt: str) -> None:
        """That a sub-agent was given its task does not show that its acts will be streamed."""

    def _streamed_message(self, record: Record) -> None:
        parent = string(record.get("parent_tool_use_id"))
        self.in_sub_agent = bool(parent)
        if parent and record["type"] == "assistant" and (delegation := self.delegates.pop(parent, None)):
            self.events.append(DelegateSeen(delegation.origin, parent))
        row = {"isSidechain": bool(parent), "version": self.version, "isMeta": record.get("isSynthetic")}
        if record.get("tool_use_result") is not None:
            row["toolUseResult"] = record["tool_use_result"]
        super().feed(record | row)

    def _system(self, record: Record) -> None:
        if record.get("subtype") == "init":
            self.cwd = self.root = resolve(record.get("cwd"), self.cwd)
            self.version = string(record.get("claude_code_version"))
        elif record.get("subtype") == "task_notification":
            self.task_ended(*(string(record.get(name)) for name in ("task_id", "tool_use_id", "status", "summary")))


def _directory_after(source: str, cwd: str) -> str:
    calls = read_script(source + "\ntrue", cwd) if "cd " in source else None
    return calls[-1].cwd if calls else cwd
