"""Which Claude Code records say nothing that we need, and which user records are not the user's."""

from __future__ import annotations

from fornax_watchers.adapters.fields import Record, mapping, tagged

SILENT_TYPES = frozenset({
    "summary", "file-history-snapshot", "file-history-delta", "last-prompt", "permission-mode", "mode", "ai-title",
    "custom-title", "pr-link", "bridge-session", "agent-name", "agent-setting", "atis-latch", "worktree-state",
    "frame-link", "api-request", "api-request-route", "api-request-shape", "api-request-blob", "call-started",
    "tools-used", "cost-state",
})  # fmt: skip

_INJECTED = (
    "<local-command-",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "Stop hook feedback:",
    "Caveat: The m",
)
_SUMMARY = "This session is being continued from a previous conversation"
_PREAMBLES = ("system-reminder", "system_instruction", "ide_opened_file", "ide_selection")


def is_a_summary(record: Record, text: str) -> bool:
    """Of the conversation so far, after a compaction. Early versions do not mark it."""
    return bool(record.get("isCompactSummary")) or text.startswith(_SUMMARY)


def typed_words(record: Record, text: str) -> str:
    """What the user typed to start a turn, or "" if this user record is something else."""
    if record.get("isMeta") or is_a_summary(record, text) or text.startswith(_INJECTED):
        return ""
    if mapping(record.get("origin")).get("kind", "human") != "human":
        return ""
    if text.startswith("<command-name>"):
        return ""  # In this order the tags mark a command that Claude Code handles itself, such as /clear.
    if text.startswith("<command-message>"):
        return f"{tagged(text, 'command-name')} {tagged(text, 'command-args')}".strip()
    for name in _PREAMBLES:
        if text.startswith(f"<{name}>"):
            text = text.rpartition(f"</{name}>")[2].lstrip()
    return text
